"""From expected counts to new weights: EM for Model 1, and variational Bayes for the HMM."""

import unicodedata
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
from scipy.special import digamma

from npb_lib.alignment.words._bitext import Bitext
from npb_lib.alignment.words.expectation import NO_JUMP, Tables
from npb_lib.vocabulary import Vocabulary

#: The pseudocount of each jump.
JUMP_PRIOR = 0.5
#: No weight falls below this, so that no sentence becomes impossible.
TINY = 1e-30


def vocabulary_sizes(bitext: Bitext) -> tuple[int, int]:
    """Return the number of source words and of target words."""
    return int(bitext.source.ids.max()) + 1, int(bitext.target.ids.max()) + 1


def empty_tables(bitext: Bitext) -> Tables:
    """Return tables of zeros."""
    return Tables(
        np.zeros((bitext.word_pairs.shape[1], 2), np.float32),
        np.zeros((2, max(vocabulary_sizes(bitext)))),
        np.zeros((2, 2 * NO_JUMP + 1)),
    )


def first_weights(bitext: Bitext, p_null: float) -> Tables:
    """Return uniform translation tables, and jumps that mildly prefer the next word."""
    weights = empty_tables(bitext)
    sizes = np.array(vocabulary_sizes(bitext)[::-1])
    weights.words[:], weights.nulls[:] = (1 - p_null) / sizes, p_null / sizes[:, None]
    jumps = 0.7 ** np.abs(np.arange(-NO_JUMP, NO_JUMP + 1) - 1) + 1e-3
    weights.jumps[:] = jumps / jumps.sum()
    return weights


def find_cognates(vocabularies: tuple[Vocabulary, Vocabulary], bitext: Bitext) -> np.ndarray:
    """Return the word pairs that share their first three letters, ignoring accents and case."""
    ids: dict[Hashable, int] = {}
    source, target = (
        np.array([ids.setdefault(_beginning(word), len(ids)) for word in words], np.int32)
        for words in vocabularies
    )
    return np.flatnonzero(source[bitext.word_pairs[0]] == target[bitext.word_pairs[1]])


def _beginning(word: Hashable) -> Hashable:
    if not isinstance(word, str):
        return object()  # equal ids in two languages mean nothing
    letters = unicodedata.normalize("NFD", word.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))[:3]


def update(bitext: Bitext, counts: Tables, weights: Tables, p_null: float, eta: float) -> None:
    r"""Set ``weights`` from ``counts``.

    With ``eta=0`` they are relative frequencies, and the jumps are left alone. Otherwise each word
    has that pseudocount, and a weight is :math:`\exp \mathbb{E}[\log \theta]` under the posterior.
    """
    for direction, n_words in enumerate(vocabulary_sizes(bitext)[::-1]):
        given, seen = bitext.word_pairs[direction], counts.words[:, direction]
        totals, nulls = np.bincount(given, seen), counts.nulls[direction]
        words = _weigh(seen, eta) * ((1 - p_null) / _weigh(totals, eta * n_words))[given]
        weights.words[:, direction] = np.maximum(words, TINY)
        nulls = p_null * _weigh(nulls, eta) / _weigh(nulls.sum(keepdims=True), eta * n_words)
        weights.nulls[direction] = np.maximum(nulls, TINY)
    if eta > 0:
        jumps = counts.jumps + JUMP_PRIOR
        weights.jumps[:] = np.exp(digamma(jumps) - digamma(jumps.sum(axis=1, keepdims=True)))


class Unseen(NamedTuple):
    """What is needed to weigh a translation that the training pairs never offered."""

    #: In each direction, every generating word's total count. An unknown word's, 0, comes last.
    totals: list[np.ndarray]
    null_totals: np.ndarray
    p_null: float
    eta: float
    cognates: float


def unseen_weights(
    unseen: Unseen, bitext: Bitext, fitted_ids: tuple[np.ndarray, np.ndarray], alike: np.ndarray
) -> Tables:
    """Return the weights that :func:`update` gives to counts of 0, for the words of new pairs."""
    weights, (totals, null_totals, p_null, eta, cognates) = empty_tables(bitext), unseen
    counts = np.zeros(len(weights.words))
    counts[alike] = cognates
    for direction in 0, 1:
        row_prior = eta * (len(totals[1 - direction]) - 1)
        scales = (1 - p_null) / _weigh(totals[direction][fitted_ids[direction]], row_prior)
        words = _weigh(counts, eta) * scales[bitext.word_pairs[direction]]
        weights.words[:, direction] = np.maximum(words, TINY)
        null = p_null * np.exp(digamma(eta) - digamma(null_totals[direction] + row_prior))
        weights.nulls[direction] = max(null, TINY)
    return weights


def _weigh(counts: np.ndarray, pseudocount: float) -> np.ndarray:
    if pseudocount == 0:
        return np.maximum(counts, TINY)
    weights = np.full(len(counts), np.exp(digamma(pseudocount)))
    seen = np.flatnonzero(counts > 1e-7 * pseudocount)  # most word pairs are not translations
    weights[seen] = np.exp(digamma(counts[seen].astype(float) + pseudocount))
    return weights
