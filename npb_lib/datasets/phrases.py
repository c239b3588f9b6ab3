"""Short, plain phrases from the State of the Union addresses, for word segmentation."""

import re
from collections import Counter

from npb_lib._core.validation import check_count
from npb_lib.datasets.speeches import load_sotu, tokenize


def load_phrases(n_words: int = 300) -> list[list[str]]:
    """Return the words of each phrase since 1961 that uses only the ``n_words`` commonest words.

    A phrase is what stands between two punctuation marks, if that is one to six words. Words are
    ranked by their counts in all such phrases.

    >>> ["thank", "you"] in load_phrases(50)
    True
    """
    pieces = (piece for speech in load_sotu(1961) for piece in re.split("[,.;:?!]", speech.text))
    phrases = [words for words in map(tokenize, pieces) if 1 <= len(words) <= 6]
    counts = Counter(word for words in phrases for word in words)
    common = {word for word, _ in counts.most_common(check_count("n_words", n_words, 1))}
    return [words for words in phrases if common.issuperset(words)]
