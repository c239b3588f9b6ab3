"""Phrase pairs as customers.

Restaurant 0 serves pairs. Under the HDP, each of its tables sends one customer to restaurant 1,
which serves source phrases, and one to restaurant 2, which serves target phrases.
"""

from typing import NamedTuple

import numpy as np

from npb_lib._core.slots import Slots, claim_slot, find_slot, make_slots, release_slot
from npb_lib.alignment.operators import Span, is_linked
from npb_lib.alignment.phrase_model import Model, fixed_base, phrase_priors, source_first
from npb_lib.compiled import inlined
from npb_lib.restaurant import (
    Restaurants,
    make_restaurants,
    predictive,
    seat,
    seat_at,
    unseat,
    unseat_from,
)

PAIRS, SOURCES, TARGETS = range(3)


class Seating(NamedTuple):
    """The restaurants. The slots that pairs borrow come first, and then one for each phrase."""

    restaurants: Restaurants
    pair_slots: Slots


class Order(NamedTuple):
    """What a phrase pair asks for: its slot in each restaurant, and the fixed base of each."""

    slot: int
    source: int
    target: int
    base: float
    source_base: float
    target_base: float


#: A null phrase asks for nothing. No phrase has the slot 0.
NO_ORDER = Order(0, 0, 0, 0.0, 0.0, 0.0)
#: The size of a customer's table in each restaurant, or 0.
Sizes = tuple[int, int, int]


def make_seating(model: Model) -> Seating:
    """Return empty restaurants, with room for any alignment of the corpus."""
    n_pairs, settings = int(model.sentences[-1, 1]) + 4, model.settings
    n_phrases = int(model.phrase_ids.max()) + 1 if settings.hierarchical else 0
    strength = [settings.alpha, settings.gamma]
    restaurants = make_restaurants(
        [0, 1, 1], n_pairs + 1 + n_phrases, 3 * n_pairs, strength=strength
    )
    return Seating(restaurants, make_slots(n_pairs))


@inlined
def order_of(model: Model, seating: Seating, span: Span) -> Order:
    """Look up a phrase pair."""
    if not is_linked(span):
        return NO_ORDER
    pair, first = source_first(span), len(seating.pair_slots.entries)
    source = first + int(model.phrase_ids[pair.start, pair.stop - pair.start - 1])
    n_target = pair.partner_stop - pair.partner_start
    target = first + int(model.phrase_ids[pair.partner_start, n_target - 1])
    slot = int(np.int64(find_slot(seating.pair_slots, source, target)))
    source_base, target_base = phrase_priors(model, pair)
    base = fixed_base(model, pair)
    return Order(slot, source, target, base, source_base, target_base)


@inlined
def _base(model: Model, restaurants: Restaurants, order: Order) -> float:
    if not model.settings.hierarchical:
        return order.base
    source = predictive(restaurants, SOURCES, order.source, order.source_base)
    return order.base * source * predictive(restaurants, TARGETS, order.target, order.target_base)


@inlined
def probability(model: Model, seating: Seating, order: Order) -> float:
    """Return the probability that the next customer orders this."""
    if order.source == 0:
        return 1.0
    restaurants = seating.restaurants
    return predictive(restaurants, PAIRS, order.slot, _base(model, restaurants, order))


@inlined
def arrive(
    model: Model, seating: Seating, order: Order, rng: np.random.Generator
) -> tuple[Order, Sizes]:
    """Seat a customer. Return the order, which now has a slot, and the sizes of the tables."""
    if order.source == 0:
        return order, (0, 0, 0)
    restaurants, slot = seating.restaurants, order.slot
    if slot == 0:
        slot = claim_slot(seating.pair_slots, order.source, order.target)
    size, source, target = (
        seat(restaurants, PAIRS, slot, _base(model, restaurants, order), rng),
        0,
        0,
    )
    if size == 1 and model.settings.hierarchical:
        source = seat(restaurants, SOURCES, order.source, order.source_base, rng)
        target = seat(restaurants, TARGETS, order.target, order.target_base, rng)
    return Order(slot, *order[1:]), (size, source, target)


@inlined
def leave(model: Model, seating: Seating, order: Order, rng: np.random.Generator) -> Sizes:
    """Unseat a customer, and return the sizes that the tables had."""
    if order.source == 0:
        return 0, 0, 0
    restaurants = seating.restaurants
    size, source, target = unseat(restaurants, PAIRS, order.slot, rng), 0, 0
    if size == 1 and model.settings.hierarchical:
        source = unseat(restaurants, SOURCES, order.source, rng)
        target = unseat(restaurants, TARGETS, order.target, rng)
    return size, source, target


@inlined
def undo_leave(seating: Seating, order: Order, sizes: Sizes) -> None:
    """Put a customer back at the same tables."""
    for restaurant, slot in enumerate((order.slot, order.source, order.target)):
        if sizes[restaurant] > 0:
            seat_at(seating.restaurants, restaurant, slot, sizes[restaurant])


@inlined
def undo_arrive(seating: Seating, order: Order, sizes: Sizes) -> None:
    """Take a customer away from the tables that they just joined."""
    for restaurant, slot in enumerate((order.slot, order.source, order.target)):
        if sizes[restaurant] > 0:
            unseat_from(seating.restaurants, restaurant, slot, sizes[restaurant])


@inlined
def tidy(seating: Seating, order: Order) -> None:
    """Free the slot of a pair that has no customers left."""
    if order.slot and seating.restaurants.slots[order.slot].customers == 0:
        release_slot(seating.pair_slots, order.slot)
