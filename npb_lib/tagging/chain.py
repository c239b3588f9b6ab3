"""A corpus as one long chain, and the two tables that describe an HMM on it (chapter 16).

A boundary stands before, between and after the sentences. It is word 0, and it is emitted by
state 0, which emits nothing else. The real words and states count from 1. So the start and the end
of a sentence are transitions like any other.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from npb_lib.vocabulary import UNKNOWN, Corpus

BOUNDARY = 0
#: The least weight of a transition or a word. No sentence is impossible, and nothing underflows.
FLOOR = 1e-50


class Tables(NamedTuple):
    """Counts, probabilities or weights, for K states and V words."""

    #: ``moves[j, k]`` is for state ``k`` following state ``j``. The shape is (K + 1, K + 1).
    moves: np.ndarray
    #: ``emissions[w, k]`` is for state ``k`` emitting word ``w``. The shape is (V + 1, K + 1).
    emissions: np.ndarray


def join_sentences(corpus: Corpus, n_words: int) -> np.ndarray:
    """Return the chain of words. Empty sentences are left out, and an unknown word is V + 1.

    >>> join_sentences(Corpus(np.array([0, 1, -1]), np.array([0, 2, 2, 3])), n_words=2).tolist()
    [0, 1, 2, 0, 3, 0]
    """
    words = np.where(corpus.ids == UNKNOWN, n_words, corpus.ids).astype(np.int32) + 1
    return np.insert(words, np.unique(corpus.offsets), BOUNDARY)


def split_tags(states: np.ndarray, corpus: Corpus) -> list[list[int]]:
    """Return a chain's states as a list of tags for each sentence. Tags count from 0."""
    tags = (states[states != BOUNDARY] - 1).tolist()
    return [tags[start:stop] for start, stop in pairwise(corpus.offsets.tolist())]


def random_states(words: np.ndarray, n_states: int, rng: np.random.Generator) -> np.ndarray:
    """Return a state for each position, drawn uniformly but for the boundaries."""
    return rng.integers(1, n_states + 1, len(words), dtype=np.int32) * (words != BOUNDARY)


def normalise(counts: Tables, prior: np.ndarray | float = 0.0, eta: float = 0.0) -> Tables:
    """Return the posterior mean of the parameters, or with no pseudocounts the ratios of counts."""
    moves, emissions = counts.moves + (prior + FLOOR), counts.emissions + (eta + FLOOR)
    emissions /= emissions[1:].sum(axis=0)
    return as_weights(moves / moves.sum(axis=1, keepdims=True), emissions)


def as_weights(moves: np.ndarray, emissions: np.ndarray) -> Tables:
    """Raise both to :data:`FLOOR` in place, and tie the boundary's word to its state."""
    np.maximum(moves, FLOOR, out=moves)
    np.maximum(emissions, FLOOR, out=emissions)
    emissions[BOUNDARY], emissions[:, BOUNDARY] = 0.0, 0.0
    emissions[BOUNDARY, BOUNDARY] = 1.0
    return Tables(moves, emissions)
