"""Customers arriving and leaving. Every size counts the customer who comes or goes."""

import numpy as np

from npb_lib.compiled import inlined
from npb_lib.restaurant.layout import Restaurants
from npb_lib.restaurant.tables import count_table, pick_table


@inlined
def _weights(
    restaurants: Restaurants, restaurant: int, slot: int, base: float
) -> tuple[float, float]:
    """Return the weights of getting the dish at an old table, and at a new one."""
    total = restaurants.totals[restaurant]
    level = restaurants.levels[total.level]
    old = 0.0
    if slot >= 0:
        old = restaurants.slots[slot].customers - level.discount * restaurants.slots[slot].tables
    return old, (level.concentration + level.discount * total.tables) * base


@inlined
def predictive(restaurants: Restaurants, restaurant: int, slot: int, base: float) -> float:
    """Return the probability that the next customer eats a dish whose base probability is ``base``.

    Pass a ``slot`` of -1 for a dish that has none in this restaurant.
    """
    total = restaurants.totals[restaurant]
    if total.customers == 0:
        return base
    old, new = _weights(restaurants, restaurant, slot, base)
    return (old + new) / (total.customers + restaurants.levels[total.level].concentration)


@inlined
def seat(
    restaurants: Restaurants,
    restaurant: int,
    slot: int,
    base: float,
    rng: np.random.Generator,
) -> int:
    """Seat a customer who eats the slot's dish. Return their table's size."""
    dish = restaurants.slots[slot]
    company = bookmark = 0
    if dish.customers > 0:
        old, new = _weights(restaurants, restaurant, slot, base)
        position = rng.random() * (old + new)
        if position < old:
            bins, discount = restaurants.bins, restaurants.levels[dish.level].discount
            company, bookmark = pick_table(bins, dish, discount, position)
    _join(restaurants, restaurant, slot, company + 1, bookmark)
    return company + 1


@inlined
def unseat(restaurants: Restaurants, restaurant: int, slot: int, rng: np.random.Generator) -> int:
    """Remove one of the dish's customers at random, and return the size that their table had."""
    dish = restaurants.slots[slot]
    if dish.tables == dish.customers:
        size, bookmark = 1, 0
    elif dish.tables == 1:
        size, bookmark = dish.customers, 0
    else:
        size, bookmark = pick_table(restaurants.bins, dish, 0.0, rng.random() * dish.customers)
    _leave(restaurants, restaurant, slot, size, bookmark)
    return size


@inlined
def seat_at(restaurants: Restaurants, restaurant: int, slot: int, size: int) -> None:
    """Seat a customer so that their table has ``size`` customers. This undoes :func:`unseat`."""
    _join(restaurants, restaurant, slot, size, 0)


@inlined
def unseat_from(restaurants: Restaurants, restaurant: int, slot: int, size: int) -> None:
    """Remove a customer from a table of ``size`` customers. This undoes :func:`seat`."""
    _leave(restaurants, restaurant, slot, size, 0)


@inlined
def _join(restaurants: Restaurants, restaurant: int, slot: int, size: int, bookmark: int) -> None:
    dish, total, bins = restaurants.slots[slot], restaurants.totals[restaurant], restaurants.bins
    if size == 1:
        if dish.tables == 1:  # no longer the only table, so it needs a bin
            count_table(bins, dish, dish.customers, 1, bookmark)
        dish.level = total.level
        dish.tables += 1
        total.tables += 1
    elif dish.tables > 1:
        count_table(bins, dish, size - 1, -1, bookmark)
        count_table(bins, dish, size, 1, bookmark)
    dish.customers += 1
    total.customers += 1


@inlined
def _leave(restaurants: Restaurants, restaurant: int, slot: int, size: int, bookmark: int) -> None:
    dish, total, bins = restaurants.slots[slot], restaurants.totals[restaurant], restaurants.bins
    if dish.customers == 0:
        raise ValueError("No customer is eating that dish.")
    dish.customers -= 1
    total.customers -= 1
    if size == 1:
        dish.tables -= 1
        total.tables -= 1
        if dish.tables == 1:  # now the only table, so it gives up its bin
            count_table(bins, dish, dish.customers, -1, bookmark)
    elif dish.tables > 1:
        count_table(bins, dish, size, -1, bookmark)
        count_table(bins, dish, size - 1, 1, bookmark)
