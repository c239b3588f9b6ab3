"""An integer id for every n-gram of a corpus (chapter 11).

An n-gram plays two parts. It is a *dish*: its last word, served in the restaurant of its other
words. It is also the *restaurant* for the words that follow it. One id serves for both.
"""

from typing import NamedTuple

import numpy as np

from npb_lib.compiled import lean

#: The id of the n-gram of no words, whose restaurant is at the top of the hierarchy.
EMPTY = 0
#: The most that the number of tokens times the order may be. Ids are 32-bit integers.
MAX_NGRAMS = 1_000_000_000


class NgramIndex(NamedTuple):
    """The n-grams of a corpus, shortest first. Word ``w`` alone is the n-gram ``1 + w``.

    N-grams that differ only in their first word have consecutive ids. A loop over ids therefore
    finishes with one dish of a parent restaurant before it turns to the next.

    Attributes
    ----------
    first_word
        For "a b c", the id of the word "a".
    context
        For "a b c", the id of "a b": the restaurant that serves it.
    suffix
        For "a b c", the id of "b c": the same word in the parent restaurant.
    tokens
        How many tokens have this as the longest n-gram that ends at them.
    levels
        The ids ``levels[m]:levels[m + 1]`` are those whose context has ``m`` words.
    """

    first_word: np.ndarray
    context: np.ndarray
    suffix: np.ndarray
    tokens: np.ndarray
    levels: np.ndarray

    @property
    def order(self) -> int:
        """The greatest length that an n-gram may have."""
        return len(self.levels) - 1

    @property
    def n_words(self) -> int:
        """The size of the vocabulary, which is also the id of the start mark."""
        return int(self.levels[1]) - 2

    @property
    def n_contexts(self) -> int:
        """How many n-grams are short enough to be contexts. They have the lowest ids."""
        return int(self.levels[-2])

    def dishes(self, level: int) -> slice:
        """Return the ids of the n-grams whose contexts have ``level`` words."""
        return slice(int(self.levels[level]), int(self.levels[level + 1]))

    def restaurants(self, level: int) -> slice:
        """Return the ids of the contexts of ``level`` words."""
        return self.dishes(level - 1) if level else slice(EMPTY, EMPTY + 1)

    def last_words(self) -> np.ndarray:
        """Return the id of the last word of each n-gram."""
        words = self.first_word.copy()
        for level in range(1, self.order):
            words[self.dishes(level)] = words[self.suffix[self.dishes(level)]]
        return words

    def sum_by_context(self, values: np.ndarray) -> np.ndarray:
        """Add up one value for each n-gram, to give one total for each restaurant."""
        return np.bincount(self.context[1:], values[1:], self.n_contexts)


def index_ngrams(stream: np.ndarray, is_last: np.ndarray, n_words: int, order: int) -> NgramIndex:
    """Find the n-grams of up to ``order`` words in texts laid end to end.

    ``is_last`` marks the last token of each text. Each round pairs the n-gram that starts at a
    token with the word before it.

    >>> stream = np.array([3, 2, 2, 0], np.int32)
    >>> index = index_ngrams(stream, stream == 0, n_words=3, order=2)
    >>> index.first_word[index.dishes(1)].tolist(), index.last_words()[index.dishes(1)].tolist()
    ([2, 2, 3], [0, 2, 2])
    """
    if len(stream) * order > MAX_NGRAMS:
        raise ValueError(f"The number of tokens times the order must be at most {MAX_NGRAMS:,}.")
    levels, starting_at = [1, 2 + n_words], stream + np.int32(1)
    rounds = [np.zeros((4, levels[1]), np.int32)]
    rounds[0][0], rounds[0][3] = (
        np.arange(-1, n_words + 1),
        np.bincount(starting_at, None, levels[1]),
    )
    by_word = _sorted_by(starting_at, np.flatnonzero(~is_last).astype(np.int32), levels[1])
    for _ in range(1, order):
        positions = _sorted_by(starting_at[1:], by_word, levels[-1])
        longer, found = np.zeros_like(starting_at), np.zeros((4, len(positions)), np.int32)
        size = _number_pairs(stream, starting_at, positions, levels[-1], longer, found)
        rounds.append(found[:, :size])
        levels.append(levels[-1] + size)
        starting_at = longer
    first_word, context, suffix, tokens = np.concatenate(rounds, axis=1)
    short = slice(levels[-2])  # these are the longest only at the start of a sentence
    tokens[short] *= first_word[short] == n_words
    tokens[1 + n_words] = 0
    return NgramIndex(first_word, context, suffix, tokens, np.array(levels))


def _sorted_by(ngrams: np.ndarray, positions: np.ndarray, n_ngrams: int) -> np.ndarray:
    """Sort positions by their n-grams, keeping the order of ties. Drop those that have none."""
    result, starts = np.empty_like(positions), np.zeros(n_ngrams + 1, np.int32)
    _counting_sort(ngrams, positions, starts, result)
    return result[starts[EMPTY] :]


@lean
def _counting_sort(
    keys: np.ndarray, positions: np.ndarray, starts: np.ndarray, result: np.ndarray
) -> None:
    """``starts`` begins as zeros, and ends with where each key's positions stop in ``result``."""
    for i in range(len(positions)):
        starts[keys[positions[i]] + 1] += 1
    for key in range(1, len(starts)):
        starts[key] += starts[key - 1]
    for i in range(len(positions)):
        key = keys[positions[i]]
        result[starts[key]] = positions[i]
        starts[key] += 1


@lean
def _number_pairs(
    stream: np.ndarray,
    starting_at: np.ndarray,
    positions: np.ndarray,
    first_id: int,
    longer: np.ndarray,
    found: np.ndarray,
) -> int:
    """Give an id to each distinct word and suffix at the sorted ``positions``. Return how many.

    The ids go in ``longer``. The rows of ``found`` are each n-gram's first word, context, suffix
    and number of occurrences.
    """
    new, last_word, last_suffix = -1, -1, -1
    for i in range(len(positions)):
        at = positions[i]
        word, suffix = stream[at], starting_at[at + 1]
        new += (word != last_word) | (suffix != last_suffix)
        found[0, new], found[1, new], found[2, new] = word, starting_at[at], suffix
        found[3, new] += 1
        longer[at], last_word, last_suffix = first_id + new, word, suffix
    return new + 1
