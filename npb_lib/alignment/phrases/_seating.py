"""Phrase pairs as customers. A null phrase is no customer, and these functions pass it over.

Restaurant 0 serves pairs. Under the HDP, each of its tables sends one customer to restaurant 1,
which serves source phrases, and one to restaurant 2, which serves target phrases.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from npb_lib._core.slots import Slots, claim_slot, find_slot, make_slots, release_slot
from npb_lib.alignment.phrases._model import Model
from npb_lib.alignment.phrases.operators import Span, is_linked, span_at, write
from npb_lib.alignment.phrases.weights import fixed_base, log_fixed, phrase_priors, source_first
from npb_lib.compiled import inlined, lean
from npb_lib.restaurant import (
    Restaurants,
    log_seating_probability,
    make_restaurants,
    predictive,
    seat,
    seat_at,
    unseat,
    unseat_from,
)

PAIRS, SOURCES, TARGETS = range(3)


class Seating(NamedTuple):
    """The restaurants. The slots that pairs borrow come first, and then one for each phrase.

    ``bases`` has the fixed base of the dish in each slot that is in use, and ``sizes`` is a buffer.
    """

    restaurants: Restaurants
    pair_slots: Slots
    bases: np.ndarray
    sizes: np.ndarray


class Order(NamedTuple):
    """What a phrase pair asks for: the slots of its two phrases, and its three fixed bases."""

    source: int
    target: int
    base: float
    source_base: float
    target_base: float


class Seat(NamedTuple):
    """Where a customer sits or sat, and the log probability of its order given all the others.

    ``sizes`` are those of its tables in the three restaurants, or 0 where it has none.
    """

    order: Order
    sizes: tuple[int, int, int]
    log_probability: float


NO_SEAT = Seat(Order(0, 0, 0.0, 0.0, 0.0), (0, 0, 0), 0.0)


def make_seating(model: Model) -> Seating:
    """Return empty restaurants that can hold any alignment of the corpus."""
    capacity, settings = len(model.rows), model.settings
    n_slots = capacity + 1 + (int(model.phrase_ids.max()) + 1 if settings.hierarchical else 0)
    concentrations = [settings.concentration, settings.phrase_concentration]
    restaurants = make_restaurants([0, 1, 1], n_slots, 3 * capacity, strength=concentrations)
    return Seating(restaurants, make_slots(capacity), np.ones(n_slots), np.zeros(3, np.int64))


def log_draws(seating: Seating) -> float:
    """Return the log probability of who sits with whom, and of the dish on every table."""
    tables = seating.restaurants.slots["tables"]
    used = np.flatnonzero(tables)
    log_dishes = tables[used] @ np.log(seating.bases[used])
    return float(log_seating_probability(seating.restaurants) + log_dishes)


@inlined
def _depth(model: Model) -> int:
    """Return how many restaurants a customer who opens a table reaches."""
    return 3 if model.settings.hierarchical else 1


@inlined
def _order(model: Model, seating: Seating, piece: Span) -> Order:
    pair, n_pair_slots = source_first(piece), len(seating.pair_slots.entries)
    source = model.phrase_ids[pair.stop - pair.start, pair.start]
    target = model.phrase_ids[pair.partner_stop - pair.partner_start, pair.partner_start]
    source_base, target_base = phrase_priors(model, pair)
    base = fixed_base(model, pair)
    return Order(n_pair_slots + source, n_pair_slots + target, base, source_base, target_base)


@inlined
def _base(model: Model, seating: Seating, order: Order) -> float:
    """Return the probability that a new table in the restaurant of pairs serves the order."""
    if not model.settings.hierarchical:
        return order.base
    source = predictive(seating.restaurants, SOURCES, order.source, order.source_base)
    target = predictive(seating.restaurants, TARGETS, order.target, order.target_base)
    return order.base * source * target


@inlined
def _find(seating: Seating, order: Order) -> Any:
    # Signed, as the phrases' slots are, so that the restaurant is compiled for only one type.
    return np.int64(find_slot(seating.pair_slots, order.source, order.target))


@inlined
def _log_probability(model: Model, seating: Seating, order: Order) -> float:
    slot = _find(seating, order)
    return math.log(predictive(seating.restaurants, PAIRS, slot, _base(model, seating, order)))


@inlined
def _claim(seating: Seating, order: Order) -> Any:
    slot = np.int64(claim_slot(seating.pair_slots, order.source, order.target))
    seating.bases[slot] = order.base
    return slot


@inlined
def _release_if_empty(seating: Seating, slot: int) -> None:
    if seating.restaurants.slots[slot].customers == 0:
        release_slot(seating.pair_slots, slot)


@inlined
def log_predictive(model: Model, seating: Seating, piece: Span) -> float:
    """Return the log probability that the next customer is this piece."""
    if not is_linked(piece):
        return 0.0
    return _log_probability(model, seating, _order(model, seating, piece))


@inlined
def seat_piece(model: Model, seating: Seating, piece: Span, rng: np.random.Generator) -> Seat:
    """Seat a piece at random, by the restaurants' own rule."""
    if not is_linked(piece):
        return NO_SEAT
    order, restaurants = _order(model, seating, piece), seating.restaurants
    slot, base = _claim(seating, order), _base(model, seating, order)
    log_probability = math.log(predictive(restaurants, PAIRS, slot, base))
    sizes, dishes = seating.sizes, (slot, order.source, order.target)
    sizes[:], bases = 0, (base, order.source_base, order.target_base)
    for restaurant in range(_depth(model)):
        sizes[restaurant] = seat(
            restaurants, restaurant, dishes[restaurant], bases[restaurant], rng
        )
        if restaurant != PAIRS:
            seating.bases[dishes[restaurant]] = bases[restaurant]
        if sizes[PAIRS] > 1:
            break
    return Seat(order, (sizes[0], sizes[1], sizes[2]), log_probability)


@inlined
def unseat_piece(model: Model, seating: Seating, piece: Span, rng: np.random.Generator) -> Seat:
    """Remove a random one of the customers who are this piece."""
    if not is_linked(piece):
        return NO_SEAT
    order, restaurants = _order(model, seating, piece), seating.restaurants
    slot = _find(seating, order)
    sizes, dishes = seating.sizes, (slot, order.source, order.target)
    sizes[:] = 0
    for restaurant in range(_depth(model)):
        sizes[restaurant] = unseat(restaurants, restaurant, dishes[restaurant], rng)
        if sizes[PAIRS] > 1:
            break
    _release_if_empty(seating, slot)
    return Seat(order, (sizes[0], sizes[1], sizes[2]), _log_probability(model, seating, order))


@inlined
def restore(seating: Seating, trial: Seat, old_1: Seat, old_2: Seat) -> None:
    """Take away the customer who sat down last, and return two who had left to their tables."""
    order, sizes, _ = trial
    if sizes[PAIRS] > 0:
        slot = _find(seating, order)
        for restaurant, dish in enumerate((slot, order.source, order.target)):
            if sizes[restaurant] > 0:
                unseat_from(seating.restaurants, restaurant, dish, sizes[restaurant])
        _release_if_empty(seating, slot)
    for order, sizes, _ in old_1, old_2:
        if sizes[PAIRS] > 0:
            slot = _claim(seating, order)
            for restaurant, dish in enumerate((slot, order.source, order.target)):
                if sizes[restaurant] > 0:
                    seat_at(seating.restaurants, restaurant, dish, sizes[restaurant])


@lean
def force_moves(
    model: Model, seating: Seating, spans: np.ndarray, moves: np.ndarray, rng: np.random.Generator
) -> float:
    """Make some moves for certain, and return the sum of their log odds.

    Each has five rows: its sentence pair, two pieces to take out, and two to put in.
    """
    log_odds = 0.0
    for index in range(len(moves)):
        rows = moves[index]
        sentence = span_at(rows, 0)
        for row in range(2, 0, -1):
            piece = span_at(rows, row)
            log_odds -= log_fixed(model, sentence, piece)
            log_odds -= unseat_piece(model, seating, piece, rng).log_probability
        for row in range(3, 5):
            piece = span_at(rows, row)
            log_odds += log_fixed(model, sentence, piece)
            log_odds += seat_piece(model, seating, piece, rng).log_probability
            write(spans, piece)
    return log_odds
