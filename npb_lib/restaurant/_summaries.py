"""Counting the histograms of every level in one pass over the restaurants."""

from typing import NamedTuple

import numpy as np

from npb_lib.compiled import jit
from npb_lib.restaurant._layout import Restaurants


class Histograms(NamedTuple):
    """Histogram ``k`` of a level is ``rows[bounds[k, level] : bounds[k, level + 1]]``."""

    rows: np.ndarray
    bounds: np.ndarray


def count_histograms(restaurants: Restaurants) -> Histograms:
    """Return each level's histograms of customers, of tables and of table sizes, in that order."""
    largest = np.zeros(len(restaurants.levels), np.int32)
    np.maximum.at(largest, restaurants.totals["level"], restaurants.totals["customers"])
    starts = np.concatenate([[0], np.cumsum(largest + np.int64(2))])
    tallies = np.zeros((3, starts[-1]), np.int32)
    _tally(restaurants, starts, *tallies)
    tallies[:, starts[:-1]] = tallies[:, starts[:-1] + 1] = 0  # the values 0 and 1
    # The histograms lie end to end, and there may be thousands. Find all their rows at once.
    origins = starts[-1] * np.arange(3)[:, None] + starts
    places = np.flatnonzero(tallies > 0)
    bounds = places.searchsorted(origins)
    values = places - origins[:, :-1].ravel().repeat(np.diff(bounds).ravel())
    return Histograms(np.column_stack([values, tallies.take(places)]), bounds)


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
