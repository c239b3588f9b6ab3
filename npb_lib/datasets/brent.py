"""Speech to small children, recorded by Bernstein Ratner and spelled in phonemes by Brent."""

from npb_lib._core.text import read_lines, split_tokens
from npb_lib.datasets.downloads import corpus_files


def load_brent() -> list[list[str]]:
    """Return the words of each of the 9,790 utterances. Each character is one phoneme.

    The first is ``['yu', 'want', 'tu', 'si', 'D6', 'bUk']``: "you want to see the book". Join
    each utterance's words to get the text that a segmenter is given.
    """
    return [split_tokens(line) for line in read_lines(corpus_files("brent")["br-phono.txt"])]
