"""Unspaced text as the samplers see it: every substring has an integer id (chapter 10).

The utterances are laid end to end with an edge mark, written ``$``, around each. A segmentation
is an array ``lengths`` beside them, which holds a word's length where it starts and 0 elsewhere.
The edge mark is a word of length 1::

    position   0 1 2 3 4 5 6 7 8 9
    text       $ l o o k a t $ a $
    lengths    1 4 0 0 0 2 0 1 1 1
"""

from collections.abc import Hashable, Iterable, Mapping
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from npb_lib._core.substrings import EDGE, number_substrings
from npb_lib._core.validation import check_count, check_token_lists
from npb_lib.compiled import inlined
from npb_lib.segmentation.spelling import log_base_probability
from npb_lib.vocabulary import Corpus, Vocabulary, encode_tokens

#: An utterance or a word: a string of one-character symbols, or a tuple of any symbols.
Symbols = str | tuple[Hashable, ...]
#: The most substrings that a text may have, counted as symbols times ``max_word_length``.
MAX_SUBSTRINGS = 200_000_000
#: No word's base probability may be below this, so that the samplers' products do not underflow.
SMALLEST_BASE = 1e-200


class Text(NamedTuple):
    """``words[k, i]`` is the id of the ``k`` symbols from position ``i``, if no edge splits them.

    ``edges`` holds the positions of the edge marks. Empty utterances are left out. Ids run from
    0 to ``n_words - 1``.
    """

    words: np.ndarray
    edges: np.ndarray
    n_words: int
    n_symbols: int

    @property
    def longest(self) -> int:
        """The length of the longest substrings that have ids."""
        return len(self.words) - 1


class Word(NamedTuple):
    """A substring's id, and its place in the text."""

    id: int
    start: int
    length: int


@inlined
def word_at(text: Text, start: int, length: int) -> Word:
    """Return the ``length`` symbols from ``start``."""
    # Unsigned indices spare numba its test for negative ones.
    return Word(text.words[np.uint64(length), np.uint64(start)], start, length)


def check_utterances(utterances: Any, name: str = "utterances") -> list[Symbols]:
    """Return each utterance as a string or a tuple, so that its slices can be dictionary keys."""
    table = isinstance(utterances, Mapping) or hasattr(utterances, "columns")
    if table or isinstance(utterances, str | bytes) or not isinstance(utterances, Iterable):
        raise TypeError(
            f"{name} must be a list of strings or of lists of symbols, for example "
            f"['lookatthis', 'lookhere'], not a {type(utterances).__name__}."
        )
    given = list(utterances)
    lists = check_token_lists(name, ([] if isinstance(u, str) else u for u in given))
    return [u if isinstance(u, str) else tuple(s) for u, s in zip(given, lists, strict=True)]


def encode_symbols(utterances: list[Symbols]) -> tuple[Vocabulary, Corpus]:
    """Return the alphabet, and the ids of the symbols of each utterance that has any."""
    if not any(utterances):
        raise ValueError("There is nothing to segment: at least one utterance must have a symbol.")
    return encode_tokens([list(utterance) for utterance in utterances if utterance], "utterances")


def index_substrings(utterances: list[Symbols], max_word_length: int) -> Text:
    """Number the substrings of up to ``max_word_length`` symbols. Equal ones share theirs."""
    alphabet, corpus = encode_symbols(utterances)
    longest = min(check_count("max_word_length", max_word_length, 1), int(corpus.lengths.max()))
    symbols = np.insert(corpus.ids + 1, corpus.offsets, EDGE)
    if len(symbols) * longest > MAX_SUBSTRINGS:
        raise ValueError(
            f"{len(symbols):,} symbols times a max_word_length of {longest} is more than "
            f"{MAX_SUBSTRINGS:,} substrings. Lower max_word_length, or use part of the text."
        )
    words = number_substrings(symbols, longest)
    return Text(words, np.flatnonzero(symbols == EDGE), int(words.max()) + 1, len(alphabet))


def base_by_length(text: Text, p_stop: float) -> np.ndarray:
    """Return the base probability of a word of each length up to the longest. Entry 0 is 0."""
    base = np.zeros(text.longest + 1)
    base[1:] = np.exp(log_base_probability(np.arange(1, len(base)), text.n_symbols, p_stop))
    if base[-1] < SMALLEST_BASE:
        raise ValueError(
            f"With {text.n_symbols} symbols and p_stop={p_stop}, a word of {text.longest} symbols "
            f"has a probability below {SMALLEST_BASE}. Set max_word_length to "
            f"{np.count_nonzero(base >= SMALLEST_BASE)} or less."
        )
    return base


def random_lengths(text: Text, rng: np.random.Generator) -> np.ndarray:
    """Toss a fair coin for each boundary."""
    return lengths_from_starts(text, rng.random(size=len(text.words[1])) < 0.5)


def lengths_from_starts(text: Text, is_start: np.ndarray) -> np.ndarray:
    """Start a word wherever ``is_start`` says, and cut up any word that is then too long."""
    is_start = is_start.copy()
    is_start[text.edges] = is_start[text.edges[:-1] + 1] = True
    positions = np.arange(len(is_start))
    depth = positions - np.maximum.accumulate(np.where(is_start, positions, 0))
    starts = np.flatnonzero(depth % text.longest == 0)
    return _lay_out(np.diff(starts, append=len(is_start)))


def given_lengths(text: Text, utterances: list[Symbols], segmentation: Any) -> np.ndarray:
    """Return the ``lengths`` array of a segmentation that is given as lists of words."""
    segmentation = check_token_lists("initial", segmentation)
    if [list(chain.from_iterable(words)) for words in segmentation] != list(map(list, utterances)):
        raise ValueError("The words of the initial segmentation do not spell the utterances.")
    sizes = np.array([1, *(n for words in segmentation if words for n in [*map(len, words), 1])])
    if not 1 <= sizes.min() <= sizes.max() <= text.longest:
        raise ValueError("Each initial word must have from 1 to max_word_length symbols.")
    return _lay_out(sizes)


def _lay_out(sizes: np.ndarray) -> np.ndarray:
    lengths = np.zeros(sizes.sum(), dtype=np.int32)
    lengths[sizes.cumsum() - sizes] = sizes
    return lengths


def read_words(utterances: list[Symbols], lengths: np.ndarray) -> list[list[Symbols]]:
    """Cut the utterances into the words that ``lengths`` marks."""
    sizes = iter(lengths[lengths > 0].tolist())
    segmentation = []
    for utterance in utterances:
        cuts = [0]
        if utterance:
            next(sizes)  # the edge mark
        while cuts[-1] < len(utterance):
            cuts.append(cuts[-1] + next(sizes))
        segmentation.append([utterance[start:stop] for start, stop in pairwise(cuts)])
    return segmentation
