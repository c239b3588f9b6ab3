"""Finding a text's n-grams in the index, through a hash table (chapter 11)."""

from typing import NamedTuple

import numpy as np

from npb_lib._core.prefetch import prefetch
from npb_lib.compiled import inlined, lean
from npb_lib.language_models._ngrams import EMPTY, NgramIndex

BUCKET = np.dtype(
    (np.record, [("ngram", "i4"), ("suffix", "i4"), ("first_word", "i4")]), align=True
)
#: A bucket is asked for from memory this many look-ups before it is needed.
AHEAD = 24


class Matcher(NamedTuple):
    """A hash table in which an n-gram is found by its suffix and first word; the index's levels."""

    buckets: np.ndarray
    levels: np.ndarray

    def longest(self, stream: np.ndarray) -> np.ndarray:
        """Return, for each token, the longest n-gram of the index that ends there."""
        matches, buffers = stream + np.int32(1), np.empty((2, len(stream)), np.uint32)
        _lengthen(self.buckets, self.levels, stream, matches, buffers[0], buffers[1])
        return matches


def make_matcher(index: NgramIndex) -> Matcher:
    """Return the hash table of an index."""
    buckets = np.zeros(2 * len(index.suffix), dtype=BUCKET)
    _fill(buckets, index.suffix, index.first_word, index.levels[1])
    return Matcher(buckets, index.levels)


def suffixes_by_level(index: NgramIndex, ngrams: np.ndarray) -> np.ndarray:
    """Return, in row ``n``, each n-gram's suffix of ``n`` words, or -1 if it is too short."""
    rows = np.full((index.order + 1, len(ngrams)), EMPTY, dtype=np.int32)
    for length in range(index.order, 0, -1):
        long_enough = ngrams >= index.levels[length - 1]
        rows[length] = np.where(long_enough, ngrams, -1)
        ngrams = np.where(long_enough, index.suffix[ngrams], ngrams)
    return rows


@inlined
def _home(buckets: np.ndarray, suffix: int, first_word: int) -> int:
    """Return where the search for an n-gram begins."""
    mixed = (np.int64(suffix) * 0x9E3779B1 + np.int64(first_word) * 0x6A09E667) & 0xFFFFFFFF
    return int(mixed * len(buckets) >> 32)


@inlined
def _search(buckets: np.ndarray, place: int, suffix: int, first_word: int) -> int:
    """Return the first place from here on that holds the n-gram or is empty."""
    while True:
        bucket = buckets[np.uint64(place)]
        found = (bucket.suffix == suffix) & (bucket.first_word == first_word)
        if found | (bucket.ngram == EMPTY):
            return place
        place = place + 1 if place + 1 < len(buckets) else 0


@lean
def _fill(buckets: np.ndarray, suffixes: np.ndarray, first_words: np.ndarray, first: int) -> None:
    for ngram in range(first, len(suffixes)):
        suffix, word = suffixes[ngram], first_words[ngram]
        bucket = buckets[_search(buckets, _home(buckets, suffix, word), suffix, word)]
        bucket.ngram, bucket.suffix, bucket.first_word = ngram, suffix, word


@lean
def _lengthen(
    buckets: np.ndarray,
    levels: np.ndarray,
    stream: np.ndarray,
    matches: np.ndarray,
    positions: np.ndarray,
    homes: np.ndarray,
) -> None:
    """Add one word at a time to the left of each match, for as long as the index has the result.

    A match can grow only if it and the match before it both grew in the last round. Each round
    lists those ``positions`` and their ``homes`` first, so that it knows what to prefetch.
    """
    for length in range(1, len(levels) - 1):
        n, shortest, firsts = 0, levels[length - 1], stream[:-length]
        before, suffixes = matches[length - 1 : -1], matches[length:]
        for i in range(len(suffixes)):
            positions[n], homes[n] = i, _home(buckets, suffixes[i], firsts[i])
            n += (before[i] >= shortest) & (suffixes[i] >= shortest)
        for k in range(n):
            if k + AHEAD < n:
                prefetch(buckets, homes[k + AHEAD])
            at = positions[k]
            place = _search(buckets, homes[k], suffixes[at], firsts[at])
            ngram = buckets[place].ngram  # above its suffix's id, or else EMPTY
            suffixes[at] = max(ngram, suffixes[at])
