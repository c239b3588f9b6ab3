r"""The probability of a seating.

A restaurant with :math:`N` customers at :math:`T` tables of sizes :math:`n_k` has probability

.. math:: \frac{\prod_{i=1}^{T-1} (\alpha + i d)}{(\alpha + 1)^{(N-1)}} \prod_k (1 - d)^{(n_k - 1)}.

So a level of a million restaurants is summed up by three short histograms: of :math:`N`, of
:math:`T` and of :math:`n_k`.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from npb_lib.compiled import inlined, jit
from npb_lib.dirichlet import log_rising
from npb_lib.restaurant.layout import Restaurants


class Summary(NamedTuple):
    """Three histograms, each with rows of (a value above 1, how often it occurs)."""

    customers: np.ndarray
    tables: np.ndarray
    table_sizes: np.ndarray


@inlined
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


@jit
def log_likelihood(summary: Summary, concentration: float, discount: float) -> float:
    """Return the log probability of the seating that ``summary`` sums up."""
    return (
        _log_product(summary.tables, concentration + discount, discount)
        + _log_product(summary.table_sizes, 1 - discount, 1.0)
        - _log_product(summary.customers, concentration + 1, 1.0)
    )


def summarise(restaurants: Restaurants) -> list[Summary]:
    """Return the summary of each level."""
    largest = np.zeros(len(restaurants.levels), np.int64)
    _find_largest(restaurants.totals, largest)
    starts = np.concatenate([[0], np.cumsum(largest + 2)])
    tallies = np.zeros((3, starts[-1]), np.int32)
    _tally(restaurants, starts, *tallies)
    tallies[:, starts[:-1]] = tallies[:, starts[:-1] + 1] = 0  # the values 0 and 1
    # The histograms lie end to end, and there may be thousands. Find all their rows at once.
    origins = (starts[-1] * np.arange(3)[:, None] + starts[:-1]).ravel()
    places = np.flatnonzero(tallies > 0)
    bounds = np.append(places.searchsorted(origins), len(places))
    rows = np.column_stack([places - origins.repeat(np.diff(bounds)), tallies.take(places)])
    histograms = [rows[first:stop] for first, stop in pairwise(bounds.tolist())]
    return [Summary(*histograms[level :: len(largest)]) for level in range(len(largest))]


@jit
def _find_largest(totals: np.ndarray, largest: np.ndarray) -> None:
    for total in totals:
        if total.customers > largest[total.level]:
            largest[total.level] = total.customers


@jit(boundscheck=True)
def _tally(
    restaurants: Restaurants,
    starts: np.ndarray,
    customers: np.ndarray,
    tables: np.ndarray,
    sizes: np.ndarray,
) -> None:
    """Count each value of each level at ``starts[level] + value``."""
    bins = restaurants.bins
    for total in restaurants.totals:
        customers[starts[total.level] + total.customers] += 1
        tables[starts[total.level] + total.tables] += 1
    for dish in restaurants.slots:
        sizes[starts[dish.level] + dish.customers * (dish.tables == 1)] += 1
        index = dish.first_bin
        while index != 0:
            sizes[starts[dish.level] + bins[index].table_size] += bins[index].tables
            index = bins[index].next_bin


def log_seating_probability(restaurants: Restaurants) -> float:
    """Return the log probability of who sits with whom, over all the restaurants.

    The dishes are not included. For a model's log joint, add the log base probability of the dish
    on each table that has no parent restaurant.
    """
    levels = zip(summarise(restaurants), restaurants.levels.tolist(), strict=True)
    return sum(log_likelihood(summary, *parameters) for summary, parameters in levels)
