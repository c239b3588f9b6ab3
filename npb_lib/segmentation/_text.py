"""Unspaced text as the samplers see it: every substring has an integer id (chapter 10).

The utterances are laid end to end with an edge mark, written ``$``, around each. A segmentation
is an array ``lengths`` beside them, which holds a word's length where it starts and 0 elsewhere.
The edge mark is a word of length 1::

    position   0 1 2 3 4 5 6 7 8 9
    text       $ l o o k a t $ a $
    lengths    1 4 0 0 0 2 0 1 1 1
"""

from typing import NamedTuple

import numpy as np

from npb_lib._core.substrings import EDGE, number_substrings
from npb_lib.compiled import inlined
from npb_lib.segmentation._stream import Stream, lay_out, longest_word
from npb_lib.segmentation.spelling import log_base_probability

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


def index_substrings(stream: Stream, max_word_length: int) -> Text:
    """Number the substrings of up to ``max_word_length`` symbols. Equal ones share theirs."""
    words = number_substrings(stream.symbols, longest_word(stream, max_word_length))
    return Text(words, stream.edges, int(words.max()) + 1, len(stream.alphabet))


def distinct_words(text: Text, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return where each different word first starts, and its count. Edge marks are left out."""
    starts = np.flatnonzero((lengths > 0) & (text.words[1] != EDGE))
    _, firsts, counts = np.unique(text.words[lengths[starts], starts], True, return_counts=True)
    return starts[firsts], counts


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


def random_lengths(text: Text, rng: np.random.Generator, chance: float = 0.5) -> np.ndarray:
    """Put a boundary at each site with this chance."""
    return lengths_from_starts(text, rng.random(size=len(text.words[1])) < chance)


def lengths_from_starts(text: Text, is_start: np.ndarray) -> np.ndarray:
    """Start a word wherever ``is_start`` says, and cut up any word that is then too long."""
    is_start = is_start.copy()
    is_start[text.edges] = is_start[text.edges[:-1] + 1] = True
    positions = np.arange(len(is_start))
    depth = positions - np.maximum.accumulate(np.where(is_start, positions, 0))
    starts = np.flatnonzero(depth % text.longest == 0)
    return lay_out(np.diff(starts, append=len(is_start)))
