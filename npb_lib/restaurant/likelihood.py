r"""The probability of a seating.

A restaurant with :math:`N` customers at :math:`T` tables of sizes :math:`n_k` has probability

.. math:: \frac{\prod_{i=1}^{T-1} (\alpha + i d)}{(\alpha + 1)^{(N-1)}} \prod_k (1 - d)^{(n_k - 1)}.

So a level of a million restaurants is summed up by three short histograms: of :math:`N`, of
:math:`T` and of :math:`n_k`.
"""

import math
from typing import NamedTuple

import numpy as np

from npb_lib.compiled import formula, lean
from npb_lib.dirichlet import log_rising
from npb_lib.restaurant._layout import Restaurants
from npb_lib.restaurant._summaries import Histograms, count_histograms


class Summary(NamedTuple):
    """Three histograms, each with rows of (a value above 1, how often it occurs)."""

    customers: np.ndarray
    tables: np.ndarray
    table_sizes: np.ndarray


@formula
def _log_product(histogram: np.ndarray, start: float, step: float) -> float:
    """Sum the log of ``start * (start + step) * ...``, with one factor fewer than each value."""
    total = 0.0
    for row in range(len(histogram)):
        n_factors, times = histogram[row, 0] - 1, histogram[row, 1]
        if step > 1e-40 * start:
            total += times * (n_factors * math.log(step) + log_rising(start / step, n_factors))
        else:
            total += times * n_factors * math.log(start)
    return total


@formula
def log_likelihood(summary: Summary, concentration: float, discount: float) -> float:
    """Return the log probability of the seating that ``summary`` sums up."""
    return (
        _log_product(summary.tables, concentration + discount, discount)
        + _log_product(summary.table_sizes, 1 - discount, 1.0)
        - _log_product(summary.customers, concentration + 1, 1.0)
    )


@formula
def summary_of(histograms: Histograms, level: int) -> Summary:
    """Return the summary of one level."""
    rows, bounds = histograms.rows, histograms.bounds
    return Summary(
        rows[bounds[0, level] : bounds[0, level + 1]],
        rows[bounds[1, level] : bounds[1, level + 1]],
        rows[bounds[2, level] : bounds[2, level + 1]],
    )


def log_seating_probability(restaurants: Restaurants) -> float:
    """Return the log probability of who sits with whom, over all the restaurants.

    The dishes are not included. For a model's log joint, add the log base probability of the dish
    on each table that has no parent restaurant.
    """
    return sum_over_levels(count_histograms(restaurants), restaurants.levels)


@lean
def sum_over_levels(histograms: Histograms, levels: np.ndarray) -> float:
    """Return the log probability of the seatings of all the levels."""
    total = 0.0
    for index, level in enumerate(levels):
        total += log_likelihood(summary_of(histograms, index), level.concentration, level.discount)
    return total
