"""The sizes of one dish's tables.

Tables of the same size are interchangeable, so a dish keeps a histogram: a linked list of bins,
largest size first, each saying how many tables have that size. Two cases need no bin, and in text
they are nearly all the cases. Tables of one customer are whatever the bins leave over, and a dish's
only table holds all its customers.

Bin 0 ends every list, since its size is 0. It is also the pool's header: its ``next_bin`` starts
the list of bins to be reused, and its ``tables`` counts the bins that have ever been handed out.
"""

import numpy as np

from npb_lib.compiled import inlined
from npb_lib.restaurant._layout import Restaurants


@inlined
def table_at(restaurants: Restaurants, slot: int, position: float, discount: float) -> int:
    """Return the size of the table at ``position``, if each spans its size less ``discount``."""
    dish, bins = restaurants.slots[slot], restaurants.bins
    if dish.tables == 1:
        return dish.customers
    index, tables_left = dish.first_bin, dish.tables
    while index != 0:
        position -= bins[index].tables * (bins[index].table_size - discount)
        tables_left -= bins[index].tables
        if position < 0 or tables_left == 0:  # so that rounding cannot pass the last table
            return bins[index].table_size
        index = bins[index].next_bin
    return 1


@inlined
def seat_at(restaurants: Restaurants, restaurant: int, slot: int, size: int) -> None:
    """Seat a customer so that their table has ``size`` customers. This undoes :func:`unseat`."""
    dish, total = restaurants.slots[slot], restaurants.totals[restaurant]
    if size == 1:
        if dish.tables == 1 and dish.customers > 1:  # no longer the only table, so it needs a bin
            _resize(restaurants.bins, dish, 0, dish.customers)
        dish.level = total.level
        dish.tables += 1
        total.tables += 1
    elif dish.tables > 1:
        _resize(restaurants.bins, dish, size - 1, size)
    dish.customers += 1
    total.customers += 1


@inlined
def unseat_from(restaurants: Restaurants, restaurant: int, slot: int, size: int) -> None:
    """Remove a customer from a table of ``size`` customers. This undoes :func:`seat`."""
    dish, total = restaurants.slots[slot], restaurants.totals[restaurant]
    if dish.customers == 0:
        raise ValueError("No customer is eating that dish.")
    dish.customers -= 1
    total.customers -= 1
    if size == 1:
        dish.tables -= 1
        total.tables -= 1
        if dish.tables == 1 and dish.customers > 1:  # now the only table, so it gives up its bin
            _resize(restaurants.bins, dish, dish.customers, 0)
    elif dish.tables > 1:
        _resize(restaurants.bins, dish, size, size - 1)


@inlined
def _resize(bins: np.ndarray, dish: np.record, old_size: int, new_size: int) -> None:
    """Move a table from one bin of the dish's histogram to another. Sizes below 2 have no bin."""
    previous, index = 0, dish.first_bin
    for size in (max(old_size, new_size), min(old_size, new_size)):  # in the order of the list
        if size < 2:
            return
        while bins[index].table_size > size:
            previous, index = index, bins[index].next_bin
        if bins[index].table_size != size:
            if size == old_size:
                raise ValueError("The dish has no table of that size.")
            index = _new_bin(bins, size, index)
            _link(bins, dish, previous, index)
        bins[index].tables += 1 if size == new_size else -1
        if bins[index].tables == 0:
            empty, index = index, bins[index].next_bin
            _link(bins, dish, previous, index)
            bins[empty].next_bin, bins[0].next_bin = bins[0].next_bin, empty


@inlined
def _link(bins: np.ndarray, dish: np.record, previous: int, index: int) -> None:
    if previous == 0:
        dish.first_bin = index
    else:
        bins[previous].next_bin = index


@inlined
def _new_bin(bins: np.ndarray, size: int, next_bin: int) -> int:
    header = bins[0]
    index = header.next_bin
    if index != 0:
        header.next_bin = bins[index].next_bin
    elif header.tables + 1 < len(bins):
        header.tables += 1
        index = header.tables
    else:
        raise ValueError("The restaurants are full: make them with a larger max_customers.")
    bins[index].table_size = size
    bins[index].next_bin = next_bin
    return index


def table_sizes(restaurants: Restaurants, slot: int) -> list[int]:
    """Return the sizes of the tables that serve a slot's dish, largest first."""
    dish = restaurants.slots[slot]
    if dish.tables == 1:
        return [int(dish.customers)]
    sizes: list[int] = []
    index = dish.first_bin
    while index != 0:
        size, tables, index = restaurants.bins[index].item()
        sizes += [size] * tables
    return sizes + [1] * (int(dish.tables) - len(sizes))
