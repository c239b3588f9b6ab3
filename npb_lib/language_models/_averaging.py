"""Averaging predictions over samples without keeping the samples (chapter 11).

A seen n-gram gets exactly the mean of its probabilities, and so the words that were never seen
after a context get exactly their mean total. One back-off weight shares that total among them in
proportion to the averaged parent. That last step is the only approximation, and in return the
average is a single table, as small and as quick as one sample.
"""

from typing import NamedTuple

import numpy as np

from npb_lib.compiled import lean
from npb_lib.language_models._ngrams import EMPTY, NgramIndex
from npb_lib.language_models._table import BackoffTable
from npb_lib.language_models.smoothing import Counts
from npb_lib.restaurant import Restaurants, predictive


class Sums(NamedTuple):
    """Totals over the samples so far.

    Each n-gram has a ``probability``, ``customers`` and ``tables``. Each context has the mass of
    the words never seen after it, ``unseen``, and the mass that its parent gives those words.
    """

    probability: np.ndarray
    customers: np.ndarray
    tables: np.ndarray
    unseen: np.ndarray
    unseen_in_parent: np.ndarray


class Average:
    """The running average of the predictions of several seatings."""

    def __init__(self, index: NgramIndex) -> None:
        self.index = index
        self.n_samples = 0
        self.levels = np.zeros((index.order, 2))
        self.sums = Sums(*np.zeros((3, len(index.tokens))), *np.zeros((2, index.n_contexts)))

    def add(self, restaurants: Restaurants) -> None:
        """Count the present seating as one more sample."""
        _add_sample(self.index, restaurants, self.sums, *np.ones((2, self.index.n_contexts)))
        self.levels += restaurants.levels.tolist()
        self.n_samples += 1

    def hyperparameters(self) -> np.ndarray:
        """Return each level's mean (concentration, discount)."""
        return self.levels / self.n_samples

    def counts(self) -> Counts:
        """Return the mean numbers of customers and tables."""
        customers, tables = self.sums.customers, self.sums.tables[None]
        return Counts(customers / self.n_samples, tables / self.n_samples)

    def table(self) -> BackoffTable:
        """Return the averaged model."""
        backoff = self.sums.unseen / self.sums.unseen_in_parent
        return BackoffTable(self.sums.probability / self.n_samples, backoff)


@lean
def _add_sample(
    index: NgramIndex, restaurants: Restaurants, sums: Sums, parents: np.ndarray, left: np.ndarray
) -> None:
    """``parents`` is a buffer for the shorter n-grams' probabilities. ``left`` starts as ones."""
    parents[EMPTY] = 1 / (index.levels[1] - 2)
    sums.probability[EMPTY] += parents[EMPTY]
    for ngram in range(1, len(index.tokens)):
        context, base = index.context[ngram], parents[index.suffix[ngram]]
        probability = predictive(restaurants, context, ngram, base)
        if ngram < len(parents):
            parents[ngram] = probability
        left[context] -= base
        sums.probability[ngram] += probability
        sums.customers[ngram] += restaurants.slots[ngram].customers
        sums.tables[ngram] += restaurants.slots[ngram].tables
    for context in range(len(left)):
        in_parent = max(left[context], 1e-30)  # 0, but for rounding, if every word was seen here
        sums.unseen[context] += predictive(restaurants, context, -1, in_parent)
        sums.unseen_in_parent[context] += in_parent
