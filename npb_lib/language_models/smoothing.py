r"""Discount and interpolate: the formula that all of chapter 11's models share.

.. math::

    p(w \mid u) = \frac{n_{uw} - D_{uw}}{\alpha + n_u}
                + \frac{\alpha + \sum_v D_{uv}}{\alpha + n_u} \, p(w \mid u')

The models differ in what is taken from a count. In each, :math:`D_{uw} = \sum_k d_k t_{kuw}`,
where :math:`t_{kuw}` counts the *units* that pay discount :math:`k`. A Pitman-Yor model has one
kind of unit, the table. Modified Kneser-Ney has three: counts of one, of two, and of more.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from npb_lib.language_models._matching import make_matcher, suffixes_by_level
from npb_lib.language_models._ngrams import NgramIndex
from npb_lib.language_models._table import BackoffTable


class Counts(NamedTuple):
    """Each n-gram's ``customers``, shape (n-grams,), and ``units``, shape (kinds, n-grams)."""

    customers: np.ndarray
    units: np.ndarray


class HeldOut(NamedTuple):
    """The dish and the restaurant of each held-out token (column) at each level (row).

    Both are -1 where the training text has no such n-gram.
    """

    dishes: np.ndarray
    restaurants: np.ndarray


def interpolate(index: NgramIndex, counts: Counts, discounts: np.ndarray) -> BackoffTable:
    """Apply the formula with concentration 0 to every n-gram. ``discounts`` is (levels, kinds)."""
    taken = np.zeros(len(counts.customers))
    for level in range(index.order):
        dishes = index.dishes(level)
        taken[dishes] = discounts[level] @ counts.units[:, dishes]
    totals = index.sum_by_context(counts.customers)
    backoff = np.divide(
        index.sum_by_context(taken), totals, out=np.ones(len(totals)), where=totals > 0
    )
    probability = np.full(len(taken), 1 / index.n_words)
    for level in range(index.order):
        dishes = index.dishes(level)
        context = index.context[dishes]
        own = (counts.customers[dishes] - taken[dishes]) / totals[context]
        probability[dishes] = own + backoff[context] * probability[index.suffix[dishes]]
    return BackoffTable(probability, backoff)


def locate(index: NgramIndex, stream: np.ndarray) -> HeldOut:
    """Find the chain of restaurants that predicts each token of a stream."""
    suffixes = suffixes_by_level(index, make_matcher(index).longest(stream))
    predicted = np.flatnonzero(stream != index.n_words)
    return HeldOut(suffixes[1:, predicted], suffixes[:-1, predicted - 1])


class HeldOutLoss:
    """The mean negative log probability of held-out text, as a function of hyperparameters.

    The counts that each token needs are gathered once, so a call touches nothing else.
    """

    def __init__(self, index: NgramIndex, counts: Counts, held_out: HeldOut) -> None:
        def gather(values: np.ndarray, ids: np.ndarray) -> np.ndarray:
            return np.where(ids >= 0, values[ids], 0.0)

        def in_restaurant(values: np.ndarray) -> np.ndarray:
            return gather(index.sum_by_context(values), held_out.restaurants)

        self.uniform = 1 / index.n_words
        self.customers = gather(counts.customers, held_out.dishes)
        self.all_customers = in_restaurant(counts.customers)
        self.units = np.stack([gather(kind, held_out.dishes) for kind in counts.units], axis=1)
        self.all_units = np.stack([in_restaurant(kind) for kind in counts.units], axis=1)

    def __call__(self, parameters: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the loss and its gradient. A level's row is (concentration, *discounts)."""
        probability = np.full(self.customers.shape[1], self.uniform)
        steps = []
        for level, row in enumerate(parameters):
            discounts = row[1:]
            concentration = row[0] + (self.all_customers[level] == 0)  # so an empty one backs off
            total = concentration + self.all_customers[level]
            backoff = (concentration + discounts @ self.all_units[level]) / total
            parent = probability
            own = (self.customers[level] - discounts @ self.units[level]) / total
            probability = own + backoff * parent
            steps.append((total, backoff, parent, probability))
        gradient = np.empty_like(parameters)
        slope = -1 / (probability * len(probability))  # of the loss, in this level's probability
        for level, (total, backoff, parent, child) in reversed(list(enumerate(steps))):
            weight = slope / total
            gradient[level, 1:] = self.all_units[level] @ (weight * parent)
            gradient[level, 1:] -= self.units[level] @ weight
            gradient[level, 0] = weight @ (parent - child)
            slope *= backoff
        return -float(np.log(probability).mean()), gradient

    def minimise(self, start: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        """Return the best parameters within the bounds. Equal bounds hold a parameter fixed.

        The search is over log(1 + x), since concentrations can run into the thousands.
        """

        def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
            loss, gradient = self(np.expm1(point).reshape(start.shape))
            return loss, gradient.ravel() * np.exp(point)

        bounds = np.log1p(np.column_stack([low.ravel(), high.ravel()]))
        found = minimize(objective, np.log1p(start).ravel(), jac=True, bounds=bounds, tol=1e-8)
        return np.clip(np.expm1(found.x).reshape(start.shape), low, high)
