"""Customers arriving and leaving. Every size counts the customer who comes or goes."""

import numpy as np

from npb_lib.compiled import inlined
from npb_lib.restaurant._layout import Restaurants
from npb_lib.restaurant._tables import seat_at, table_at, unseat_from


@inlined
def seating_weights(
    restaurants: Restaurants, restaurant: int, slot: int, base: float
) -> tuple[float, float]:
    """Return the weights of getting a dish at an old table and at a new one."""
    total = restaurants.totals[restaurant]
    level = restaurants.levels[total.level]
    old = 0.0
    if slot >= 0:
        dish = restaurants.slots[slot]
        old = dish.customers - level.discount * dish.tables
    new = (level.concentration + level.discount * total.tables) * base
    return old, new


@inlined
def predictive(restaurants: Restaurants, restaurant: int, slot: int, base: float) -> float:
    """Return the probability that the next customer eats a dish whose base probability is ``base``.

    Pass a ``slot`` of -1 for a dish that has none in this restaurant.
    """
    total = restaurants.totals[restaurant]
    if total.customers == 0:
        return base
    old, new = seating_weights(restaurants, restaurant, slot, base)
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
    dish, size = restaurants.slots[slot], 1
    if dish.customers > 0:
        old, new = seating_weights(restaurants, restaurant, slot, base)
        position = rng.random() * (old + new)
        if position < old:
            discount = restaurants.levels[dish.level].discount
            size = table_at(restaurants, slot, position, discount) + 1
    seat_at(restaurants, restaurant, slot, size)
    return size


@inlined
def unseat(
    restaurants: Restaurants,
    restaurant: int,
    slot: int,
    rng: np.random.Generator,
) -> int:
    """Remove a random customer of the dish. Return their table's old size."""
    dish, position = restaurants.slots[slot], 0.0
    if 1 < dish.tables < dish.customers:  # or else all its tables are alike
        position = rng.random() * dish.customers
    size = table_at(restaurants, slot, position, discount=0.0)
    unseat_from(restaurants, restaurant, slot, size)
    return size
