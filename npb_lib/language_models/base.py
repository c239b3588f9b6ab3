"""Fitting an n-gram model, whichever way it is smoothed, and looking inside it (chapter 11)."""

from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from npb_lib._core.validation import check_count, check_number
from npb_lib.language_models._matching import suffixes_by_level
from npb_lib.language_models._ngrams import EMPTY, NgramIndex, index_ngrams
from npb_lib.language_models._table import BackoffTable
from npb_lib.language_models.backoff import BackoffModel
from npb_lib.language_models.sentences import (
    END_ID,
    Symbols,
    check_words,
    encode_training,
)
from npb_lib.language_models.smoothing import Counts, HeldOut, locate

MAX_ORDER = 50


class Step(NamedTuple):
    """One restaurant's part in a prediction: see :meth:`NgramModel.explain`.

    ``customers`` and ``tables`` are those of the word, and ``all_customers`` and ``all_tables``
    those of the whole restaurant. ``backoff`` is the weight that it gives to its parent.
    """

    context: tuple[Hashable, ...]
    customers: float
    tables: float
    all_customers: float
    all_tables: float
    backoff: float
    probability: float


class NgramModel(BackoffModel, BaseEstimator):
    """A :class:`~npb_lib.language_models.backoff.BackoffModel` that is fitted to text.

    A subclass supplies the smoothing.
    """

    vocabulary: Iterable[Hashable] | None
    discounts_: np.ndarray

    def _smooth(
        self, symbols: Symbols, index: NgramIndex, held_out: HeldOut | None
    ) -> tuple[Counts, BackoffTable]:
        raise NotImplementedError

    def fit(self, sentences: Any, y: None = None, *, validation: Any = None) -> Self:
        """Learn from ``sentences``, which are lists of tokens.

        ``validation`` is other text of the same kind. It adds no counts, but the model's
        hyperparameters are chosen to predict it well. ``y`` is there for scikit-learn.
        """
        if y is not None:
            raise TypeError("A language model takes no labels. For held-out text, use validation=.")
        order = check_count("order", self.order, 1, MAX_ORDER)
        symbols, stream = encode_training(sentences, self.vocabulary)
        index = index_ngrams(stream, stream == END_ID, len(symbols) - 1, order)
        held_out = None
        if validation is not None:
            held_out = locate(index, symbols.encode_sentences(validation, "validation"))
        self._counts, table = self._smooth(symbols, index, held_out)
        self._keep(symbols, index, table)
        return self

    def explain(self, word: Hashable, context: Iterable[Hashable] = ()) -> list[Step]:
        """Follow a prediction from the empty context to the longest, one restaurant a step.

        A sampled model reports its counts averaged over samples.
        """
        index, context = self._fitted(), check_words("context", context)
        ids = self._ids(word, context)
        chains = suffixes_by_level(index, self._matcher.longest(ids))
        steps = []
        for length in range(len(ids)):
            words = tuple(context[len(context) - length :])
            dish, restaurant = chains[length + 1, -1], chains[length, -2] if length else EMPTY
            menu = self._menus[[restaurant]].data if restaurant >= 0 else []
            counts = [
                float(column[..., dishes].sum())
                for dishes in ([dish] if dish >= 0 else [], menu)
                for column in self._counts
            ]
            backoff = float(self._table.backoff[restaurant]) if restaurant >= 0 else 1.0
            steps.append(Step._make([words, *counts, backoff, self.prob(word, words)]))
        return steps

    def effective_discounts(self, level: int) -> tuple[np.ndarray, np.ndarray]:
        """Return two arrays: the count of each seen n-gram, and what the model takes from it.

        The n-grams are those whose contexts have ``level`` words.
        """
        index = self._fitted()
        if check_count("level", level) >= index.order:
            raise ValueError(f"level must be less than the order, {index.order}, not {level}.")
        customers, units = (column[..., index.dishes(level)] for column in self._counts)
        taken = np.atleast_1d(self.discounts_[level]) @ units
        return customers[customers > 0], taken[customers > 0]

    def _fitted(self) -> NgramIndex:
        if "_index" not in vars(self):  # scikit-learn's check is too slow for every call of prob
            check_is_fitted(self, "_index")
        return self._index


def per_level(
    name: str, value: Any, order: int, low: float = -np.inf, high: float = np.inf
) -> np.ndarray:
    """Return a setting for each length of context, from one number or ``order`` of them."""
    values = list(value) if np.ndim(value) else [value] * order
    if len(values) != order:
        raise ValueError(f"{name} must be one number, or {order}: one for each length of context.")
    return np.array([check_number(name, number, low, high) for number in values])
