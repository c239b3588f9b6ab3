"""An integer id for every n-gram of a corpus (chapter 11).

An n-gram plays two parts. It is a *dish*: its last word, served in the restaurant of its other
words. It is also the *restaurant* for the words that follow it. One id serves for both.
"""

from typing import NamedTuple

import numpy as np

from npb_lib.compiled import inlined, jit

#: The id of the n-gram of no words, whose restaurant is at the top of the hierarchy.
EMPTY = 0
#: The most that the number of tokens times the order may be. Ids are 32-bit integers.
MAX_NGRAMS = 1_000_000_000
BUCKET = np.dtype(
    (np.record, [("ngram", "i4"), ("suffix", "i4"), ("first_word", "i4")]), align=True
)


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
    buckets
        A hash table of ids, in which an n-gram is found by its suffix and its first word.
    levels
        The ids ``levels[m]:levels[m + 1]`` are those whose context has ``m`` words.
    """

    first_word: np.ndarray
    context: np.ndarray
    suffix: np.ndarray
    tokens: np.ndarray
    buckets: np.ndarray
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


def index_ngrams(stream: np.ndarray, n_words: int, order: int) -> NgramIndex:
    """Find the n-grams of up to ``order`` words in a stream of marked sentences.

    Each round lengthens the n-gram that ends at each token by one word to the left, unless it
    already reaches the start of its sentence.

    >>> index = index_ngrams(np.array([3, 2, 2, 0]), n_words=3, order=2)
    >>> index.first_word[index.dishes(1)].tolist(), index.last_words()[index.dishes(1)].tolist()
    ([2, 2, 3], [0, 2, 2])
    """
    if len(stream) * order > MAX_NGRAMS:
        raise ValueError(f"The number of tokens times the order must be at most {MAX_NGRAMS:,}.")
    n_symbols = n_words + 1
    first_word = [np.arange(-1, n_symbols, dtype=np.int32)]
    context, suffix = [np.zeros_like(first_word[0])], [np.zeros_like(first_word[0])]
    levels = [1, 1 + n_symbols]
    ending_at = (stream + 1).astype(np.int32)
    growing = np.arange(len(stream), dtype=np.int32)
    for level in range(1, order):
        growing = growing[stream[growing - (level - 1)] != n_words]
        keys = ending_at[growing].astype(np.int64) * n_symbols + stream[growing - level]
        keys, ranks = np.unique(keys, return_inverse=True)
        suffix.append((keys // n_symbols).astype(np.int32))
        first_word.append((keys % n_symbols).astype(np.int32))
        context.append(np.empty(len(keys), dtype=np.int32))
        context[-1][ranks] = ending_at[growing - 1]
        ending_at[growing] = levels[-1] + ranks
        levels.append(levels[-1] + len(keys))
    index = NgramIndex(
        np.concatenate(first_word),
        np.concatenate(context),
        np.concatenate(suffix),
        np.bincount(ending_at[stream != n_words], minlength=levels[-1]).astype(np.int32),
        np.zeros(2 * levels[-1], dtype=BUCKET),
        np.array(levels),
    )
    _fill_buckets(index)
    return index


@inlined
def _bucket(suffix: int, first_word: int, probe: int, n_buckets: int) -> int:
    """Return where an n-gram goes if the ``probe`` buckets that it tried before were taken."""
    mixed = (int(suffix) * 0x9E3779B1 + int(first_word) * 0x6A09E667) & 0xFFFFFFFF
    bucket = (mixed * n_buckets >> 32) + probe
    return bucket - n_buckets * (bucket >= n_buckets)


@jit
def _fill_buckets(index: NgramIndex) -> None:
    buckets = index.buckets
    for ngram in range(index.levels[1], len(index.suffix)):
        suffix, word, probe = index.suffix[ngram], index.first_word[ngram], 0
        while buckets[_bucket(suffix, word, probe, len(buckets))].ngram != EMPTY:
            probe += 1
        bucket = buckets[_bucket(suffix, word, probe, len(buckets))]
        bucket.ngram, bucket.suffix, bucket.first_word = ngram, suffix, word


@jit
def longest_matches(index: NgramIndex, stream: np.ndarray) -> np.ndarray:
    """Return, for each token, the longest n-gram of the index that ends there.

    All the tokens fetch a bucket before any looks inside it. With a loop that does nothing but
    fetch, the processor waits for many of them at once, which is several times faster.
    """
    matches = stream + np.int32(1)
    pending, places = np.empty(len(stream), np.uint32), np.empty(len(stream), np.uint32)
    fetched = np.empty(len(stream), BUCKET)
    for length in range(1, len(index.levels) - 1):
        n_pending, probe = 0, 0
        for position in range(length, len(stream)):
            pending[n_pending] = position
            n_pending += min(matches[position - 1], matches[position]) >= index.levels[length - 1]
        while n_pending:
            trying, n_pending = n_pending, 0
            for k in range(trying):
                suffix, word = matches[pending[k]], stream[pending[k] - length]
                places[k] = _bucket(suffix, word, probe, len(index.buckets))
            for k in range(trying):
                fetched[k] = index.buckets[places[k]]
            for k in range(trying):
                position, bucket = pending[k], fetched[k]
                suffix, word = matches[position], stream[position - length]
                found = (bucket.suffix == suffix) & (bucket.first_word == word)
                matches[position] = max(suffix, found * bucket.ngram)
                pending[n_pending] = position
                n_pending += (bucket.ngram != EMPTY) & (not found)
            probe += 1
    return matches


def suffixes_by_level(index: NgramIndex, ngrams: np.ndarray) -> np.ndarray:
    """Return, in row ``n``, each n-gram's suffix of ``n`` words, or -1 if it is too short."""
    rows = np.full((index.order + 1, len(ngrams)), EMPTY, dtype=np.int32)
    for length in range(index.order, 0, -1):
        long_enough = ngrams >= index.levels[length - 1]
        rows[length] = np.where(long_enough, ngrams, -1)
        ngrams = np.where(long_enough, index.suffix[ngrams], ngrams)
    return rows
