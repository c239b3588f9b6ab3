"""The arrays that hold any number of restaurants."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from npb_lib._core.validation import check_count, check_process

#: Counts are 32-bit integers.
MAX_COUNT = 2**31 - 1


def _record(kind: type, *fields: str) -> np.dtype:
    return np.dtype((np.record, [(field, kind) for field in fields]), align=True)


SLOT = _record(np.int32, "customers", "tables", "first_bin", "level")
TOTAL = _record(np.int32, "customers", "tables", "level")
LEVEL = _record(np.float64, "concentration", "discount")
BIN = _record(np.int32, "table_size", "tables", "next_bin")


class Restaurants(NamedTuple):
    """Arrays of records. Build them with :func:`make_restaurants`."""

    #: For each dish in each restaurant, its ``customers`` and ``tables``.
    slots: np.ndarray
    #: For each restaurant, its ``customers`` and ``tables`` over all dishes, and its ``level``.
    totals: np.ndarray
    #: For each level, its ``concentration`` and ``discount``.
    levels: np.ndarray
    #: The sizes of the tables, in a pool that all the slots share.
    bins: np.ndarray


def make_restaurants(
    levels: ArrayLike,
    n_slots: int,
    max_customers: int,
    *,
    strength: ArrayLike = 1.0,
    discount: ArrayLike = 0.0,
) -> Restaurants:
    """Return empty restaurants.

    Parameters
    ----------
    levels
        The level of each restaurant, from 0. Its length is the number of restaurants.
    n_slots
        How many (restaurant, dish) pairs to hold, at 16 bytes each.
    max_customers
        A bound on the customers seated at one time, over all restaurants of all levels. Be
        generous: it reserves 5 bytes a customer, of which few are ever touched.
    strength
        The concentration: one number for all levels, or one for each.
    discount
        One number for all levels, or one for each.
    """
    levels = np.asarray(levels)
    if levels.ndim != 1 or (levels.size and (levels.dtype.kind not in "iu" or levels.min() < 0)):
        raise ValueError("levels must list one integer, 0 or more, for each restaurant.")
    needed = int(levels.max(initial=0)) + 1
    given = {np.size(values) for values in (strength, discount) if np.ndim(values)} or {needed}
    if len(given) > 1 or min(given) < needed:
        raise ValueError(f"Give one strength and discount, or one for each of {needed} levels.")
    columns = (np.broadcast_to(values, min(given)).tolist() for values in (strength, discount))
    parameters = [check_process(c, d, "strength") for c, d in zip(*columns, strict=True)]
    totals = np.zeros(len(levels), TOTAL)
    totals["level"] = levels
    empty = Restaurants(np.zeros(0, SLOT), totals, np.array(parameters, LEVEL), np.zeros(0, BIN))
    return enlarged(empty, n_slots=n_slots, max_customers=max_customers)


def enlarged(
    restaurants: Restaurants,
    *,
    n_slots: int = 0,
    max_customers: int = 0,
    n_restaurants: int = 0,
    level: int = 0,
) -> Restaurants:
    """Return the same seating with at least this capacity, to be used in place of the old one.

    Any new restaurants belong to ``level``.
    """
    slots, totals, levels, bins = restaurants
    if check_count("level", level) >= len(levels):
        raise ValueError(f"level must be less than {len(levels)}, not {level}.")
    capacity = {"n_slots": n_slots, "max_customers": max_customers, "n_restaurants": n_restaurants}
    for name, count in capacity.items():
        check_count(name, count, maximum=MAX_COUNT)
    more_totals = _padded(totals, n_restaurants)
    more_totals["level"][len(totals) :] = level
    # Bins are densest when every dish has a table of 2 and a table of 3: two bins to five
    # customers. One more bin is the pool's header, and one is spare for a table that is changing.
    n_bins = 2 * int(max_customers) // 5 + 3
    return Restaurants(_padded(slots, n_slots), more_totals, levels, _padded(bins, n_bins))


def _padded(records: np.ndarray, length: int) -> np.ndarray:
    if length <= len(records):
        return records
    longer = np.zeros(length, records.dtype)
    longer[: len(records)] = records
    return longer
