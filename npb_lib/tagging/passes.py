"""Expected counts and best tags, from chapter 12's forward and backward passes (chapter 16)."""

from collections.abc import Iterator

import numpy as np

from npb_lib.compiled import jit
from npb_lib.hmm import forward_backward
from npb_lib.tagging.chain import BOUNDARY, Tables

#: Sentences go through the passes together, in stretches of at least this many words.
STRETCH = 200


@jit
def _next_stretch(words: np.ndarray, start: int, weights: Tables) -> tuple:
    """Run both passes from just after a boundary, up to and including a later one."""
    stop, size = min(start + STRETCH, len(words)), len(weights.moves)
    while words[stop - 1] != BOUNDARY:
        stop += 1
    initial, emission = np.zeros(size), np.empty((stop - start, size))
    initial[BOUNDARY] = 1.0
    for i in range(start, stop):
        for k in range(size):
            emission[i - start, k] = weights.emissions[words[i], k]
    return forward_backward(initial, weights.moves, emission, np.zeros(stop - start), initial)


@jit
def expected_counts(words: np.ndarray, weights: Tables) -> tuple[Tables, float]:
    """Return the expected counts, and the log of the total weight of all taggings."""
    counts = Tables(np.zeros(weights.moves.shape), np.zeros(weights.emissions.shape))
    start, log_total, size = 1, 0.0, len(weights.moves)
    while start < len(words):
        shares, moves, _, log_weight = _next_stretch(words, start, weights)
        for i in range(len(shares)):
            for k in range(size):
                counts.emissions[words[start + i], k] += shares[i, k]
        for j in range(size):
            for k in range(size):
                counts.moves[j, k] += moves[j, k]
        start, log_total = start + len(shares), log_total + log_weight
    return counts, log_total


def _stretches(words: np.ndarray, weights: Tables) -> Iterator[tuple[np.ndarray, float]]:
    """Yield the posterior of each position's state, and the log total weight, of each stretch."""
    start = 1
    while start < len(words):
        shares, _, _, log_weight = _next_stretch(words, start, weights)
        yield shares, log_weight
        start += len(shares)


def decode(words: np.ndarray, weights: Tables) -> np.ndarray:
    """Return the most probable state of each position, given its whole sentence."""
    best = [shares.argmax(axis=1) for shares, _ in _stretches(words, weights)]
    return np.concatenate([[BOUNDARY], *best], dtype=np.int32)


def log_total_weight(words: np.ndarray, weights: Tables) -> float:
    """Return the log total weight of all taggings: log p(words), if these are probabilities."""
    return sum(log_weight for _, log_weight in _stretches(words, weights))
