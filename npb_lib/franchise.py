"""The Chinese restaurant franchise, at any depth (chapter 8).

A franchise is a tree of restaurants with one menu. Each table of a restaurant is a customer of its
parent. Dishes are numbered from 0, and the caller passes a dish's probability under the base of
the root, so that a franchise serves both kinds of base:

- **Discrete**, such as a vocabulary: pass the dish's probability.
- **Continuous**, such as a prior over topics: no draw repeats, so pass 0 for a dish that someone is
  eating. A number that no one is eating stands for "a new dish": pass 1.

>>> rng = np.random.default_rng(0)
>>> franchise = make_franchise([ROOT, 0, 0], n_dishes=2, max_customers=10, concentration=1.0)
>>> seat_customer(franchise, 1, 0, 1.0, rng)  # opens a table in restaurant 1, and one in 0
2
>>> [float(dish_probability(franchise, restaurant, 0, 0.0)) for restaurant in (0, 1, 2)]
[0.5, 0.75, 0.5]
>>> unseat_customer(franchise, 1, 0, rng)
2

Every dish has a slot in every restaurant, at 16 bytes each. Like the restaurant's, the
compiled functions trust their indices. ``franchise.restaurants`` is what
:func:`~npb_lib.restaurant.resample_hyperparameters` takes; a restaurant's level is its depth.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from npb_lib._core.validation import check_count
from npb_lib.compiled import inlined
from npb_lib.restaurant import (
    Restaurants,
    enlarged,
    make_restaurants,
    predictive,
    seat,
    unseat,
)

#: The parent of a restaurant that orders straight from the base distribution.
ROOT = -1


class Franchise(NamedTuple):
    """Build one with :func:`make_franchise`."""

    restaurants: Restaurants
    parents: np.ndarray
    #: How many dishes have slots.
    n_dishes: int

    def counts(self, field: str) -> np.ndarray:
        """Return the ``"customers"`` or ``"tables"`` of each restaurant (row) and dish (column)."""
        return self.restaurants.slots[field].reshape(len(self.parents), self.n_dishes)


def make_franchise(
    parents: ArrayLike, n_dishes: int, max_customers: int, concentration: ArrayLike
) -> Franchise:
    """Return an empty franchise.

    Parameters
    ----------
    parents
        The parent of each restaurant, which must come before it, or :data:`ROOT`.
    n_dishes
        How many dishes to make slots for. :func:`with_capacity` adds more.
    max_customers
        A bound on the customers that the caller will have seated at one time.
    concentration
        One number, or one for each depth from the root down.
    """
    parents = np.asarray(parents)
    depths = _depths(parents)
    n_slots = check_count("n_dishes", n_dishes) * len(parents)
    everyone = check_count("max_customers", max_customers) * (int(depths.max()) + 1)
    restaurants = make_restaurants(depths, n_slots, everyone, strength=concentration)
    return Franchise(restaurants, parents.astype(np.int64), int(n_dishes))


def _depths(parents: np.ndarray) -> np.ndarray:
    if parents.ndim != 1 or parents.size == 0 or parents.dtype.kind not in "iu":
        raise ValueError("parents must list one integer for each restaurant.")
    depths: list[int] = []
    for restaurant, parent in enumerate(parents.tolist()):
        if not ROOT <= parent < restaurant:
            raise ValueError(
                f"The parent of restaurant {restaurant} must be an earlier one or {ROOT}, "
                f"not {parent}."
            )
        depths.append(0 if parent == ROOT else depths[parent] + 1)
    return np.array(depths)


def with_capacity(franchise: Franchise, n_dishes: int, new_parents: ArrayLike = ()) -> Franchise:
    """Return the same seating with a greater capacity, to be used in place of the old franchise.

    ``new_parents`` adds empty restaurants below those parents, at depths that already exist.
    """
    old, n_old = franchise.restaurants, len(franchise.parents)
    n_dishes = max(check_count("n_dishes", n_dishes), franchise.n_dishes)
    parents = np.append(
        franchise.parents, new_parents if np.size(new_parents) else np.empty(0, int)
    )
    depths = _depths(parents)
    if depths.max() >= len(old.levels):
        raise ValueError("New restaurants cannot be deeper than the old ones.")
    restaurants = enlarged(
        old._replace(slots=old.slots[:0]),
        n_slots=n_dishes * len(parents),
        n_restaurants=len(parents),
    )
    restaurants.totals["level"] = depths
    grid = restaurants.slots.reshape(len(parents), n_dishes)
    grid[:n_old, : franchise.n_dishes] = old.slots.reshape(n_old, franchise.n_dishes)
    return Franchise(restaurants, parents, n_dishes)


@inlined
def slot_of(franchise: Franchise, restaurant: int, dish: int) -> int:
    """Return the slot of ``franchise.restaurants`` that holds a dish in a restaurant."""
    return restaurant * franchise.n_dishes + dish


@inlined
def dish_probability(franchise: Franchise, restaurant: int, dish: int, base: float) -> float:
    """Return the probability that a restaurant's next customer eats the dish.

    The customer finds it at a table here, or else the order goes up to the parent, and so on.
    """
    restaurants, probability, gets_this_far = franchise.restaurants, 0.0, 1.0
    while restaurant != ROOT:
        slot = slot_of(franchise, restaurant, dish)
        probability += gets_this_far * predictive(restaurants, restaurant, slot, 0.0)
        gets_this_far *= predictive(restaurants, restaurant, -1, 1.0)
        restaurant = franchise.parents[restaurant]
    return probability + gets_this_far * base


@inlined
def seat_customer(
    franchise: Franchise, restaurant: int, dish: int, base: float, rng: np.random.Generator
) -> int:
    """Seat a customer who is known to eat the dish. Return how many tables that opened."""
    opened = 0
    while restaurant != ROOT:
        parent, slot = franchise.parents[restaurant], slot_of(franchise, restaurant, dish)
        from_parent = dish_probability(franchise, parent, dish, base)
        if seat(franchise.restaurants, restaurant, slot, from_parent, rng) > 1:
            break
        restaurant, opened = parent, opened + 1
    return opened


@inlined
def unseat_customer(
    franchise: Franchise, restaurant: int, dish: int, rng: np.random.Generator
) -> int:
    """Remove one of a dish's customers at random. Return how many tables that closed."""
    closed = 0
    while restaurant != ROOT:
        slot = slot_of(franchise, restaurant, dish)
        if unseat(franchise.restaurants, restaurant, slot, rng) > 1:
            break
        restaurant, closed = franchise.parents[restaurant], closed + 1
    return closed
