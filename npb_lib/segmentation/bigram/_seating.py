"""The bigram model's restaurants, and how the words of a path come and go.

Each word has a restaurant, whose customers are the words that follow it. Each table there is a
customer of the shared restaurant, whose base is fixed, so that it needs only counts.

The first word of a path is only context. Each of the others is a customer.
"""

from typing import NamedTuple

import numpy as np

from npb_lib._core.slots import Slots, claim_slot, find_slot, make_slots, release_slot
from npb_lib._core.substrings import EDGE
from npb_lib.compiled import inlined, lean
from npb_lib.restaurant import (
    Restaurants,
    make_restaurants,
    predictive,
    seat,
    seat_at,
    unseat,
    unseat_from,
)
from npb_lib.segmentation._paths import Path, read_path
from npb_lib.segmentation._text import Text, base_by_length


class Prior(NamedTuple):
    """The concentrations of the shared restaurant and of each word's own, and the base."""

    shared_concentration: float
    concentration: float
    p_stop: float
    p_end: float


class Seating(NamedTuple):
    """Everything that the bigram model counts.

    ``tables[w]`` counts the tables that serve word ``w``, and ``all_tables[0]`` is their total.
    ``pseudocounts[k]`` is the shared concentration times the base probability of a word of ``k``
    symbols, and entry 0 is that of the edge mark.
    """

    restaurants: Restaurants
    pairs: Slots
    tables: np.ndarray
    all_tables: np.ndarray
    pseudocounts: np.ndarray
    prior: Prior


def empty_seating(text: Text, prior: Prior) -> Seating:
    """Return restaurants that can hold any segmentation of the text."""
    capacity = text.words.shape[1]
    levels = np.zeros(text.n_words, np.int8)
    restaurants = make_restaurants(levels, capacity + 1, capacity, strength=prior.concentration)
    base = (1 - prior.p_end) * base_by_length(text, prior.p_stop)
    base[0] = prior.p_end
    tables, all_tables = np.zeros(text.n_words, np.int32), np.zeros(1, np.int64)
    pseudocounts = prior.shared_concentration * base
    return Seating(restaurants, make_slots(capacity), tables, all_tables, pseudocounts, prior)


@inlined
def pseudocount(seating: Seating, word: int, length: int) -> float:
    """Return the pseudocount of a word, or of the edge mark, in the shared restaurant."""
    return seating.pseudocounts[np.uint64(0 if word == EDGE else length)]


@inlined
def shared_probability(seating: Seating, word: int, length: int) -> float:
    """Return the probability that a new table, in any word's restaurant, serves ``word``."""
    weight = seating.tables[word] + pseudocount(seating, word, length)
    return weight / (seating.all_tables[0] + seating.prior.shared_concentration)


@inlined
def _count_table(seating: Seating, customer: np.record, change: int) -> None:
    """Tell the shared restaurant, if the customer who came (1) or went (-1) sat alone."""
    if customer.table_size == 1:
        seating.tables[customer.id] += change
        seating.all_tables[0] += change


@inlined
def _note_factor(seating: Seating, customer: np.record, n_others: int, shared: float) -> None:
    """Note the probability that the customer chose its word and its table, after the others."""
    concentration = seating.prior.concentration
    weight = customer.table_size - 1 if customer.table_size > 1 else concentration * shared
    customer.factor = weight / (n_others + concentration)


@inlined
def _arrive(
    seating: Seating, context: int, customer: np.record, power: float, rng: np.random.Generator
) -> float:
    """Seat a customer, with the odds of a new table raised to ``power``.

    Returns the probability that the word had.
    """
    restaurants, concentration = seating.restaurants, seating.prior.concentration
    slot = claim_slot(seating.pairs, context, customer.id)
    shared = base = shared_probability(seating, customer.id, customer.length)
    probability = predictive(restaurants, context, slot, shared)
    n_others, n_alike = restaurants.totals[context].customers, restaurants.slots[slot].customers
    if n_alike > 0 and power < 1:
        base = (concentration * shared / n_alike) ** power * n_alike / concentration
    customer.table_size = seat(restaurants, context, slot, base, rng)
    _note_factor(seating, customer, n_others, shared)
    _count_table(seating, customer, 1)
    return probability


@inlined
def _leave(seating: Seating, context: int, customer: np.record, rng: np.random.Generator) -> float:
    """Unseat a customer, and return the probability that the word has without it."""
    restaurants = seating.restaurants
    slot = find_slot(seating.pairs, context, customer.id)
    customer.table_size = unseat(restaurants, context, slot, rng)
    _count_table(seating, customer, -1)
    shared = shared_probability(seating, customer.id, customer.length)
    _note_factor(seating, customer, restaurants.totals[context].customers, shared)
    if restaurants.slots[slot].customers == 0:
        release_slot(seating.pairs, slot)
    return predictive(restaurants, context, slot, shared)


@inlined
def seat_path(seating: Seating, path: Path, power: float, rng: np.random.Generator) -> float:
    """Seat the customers from first to last, and return the log probability of their words."""
    log_q = 0.0
    for index in range(1, path.size[0]):
        log_q += np.log(_arrive(seating, path.steps[index - 1].id, path.steps[index], power, rng))
    return log_q


@inlined
def unseat_path(seating: Seating, path: Path, rng: np.random.Generator) -> float:
    """Remove the customers from last to first. Return what :func:`seat_path` would have."""
    log_q = 0.0
    for index in range(path.size[0] - 1, 0, -1):
        log_q += np.log(_leave(seating, path.steps[index - 1].id, path.steps[index], rng))
    return log_q


@inlined
def restore(seating: Seating, old: Path, new: Path) -> None:
    """Take the ``new`` customers from their tables, and return the ``old`` ones to theirs."""
    for index in range(new.size[0] - 1, 0, -1):
        context, customer = new.steps[index - 1].id, new.steps[index]
        slot = find_slot(seating.pairs, context, customer.id)
        unseat_from(seating.restaurants, context, slot, customer.table_size)
        _count_table(seating, customer, -1)
        if seating.restaurants.slots[slot].customers == 0:
            release_slot(seating.pairs, slot)
    for index in range(1, old.size[0]):
        context, customer = old.steps[index - 1].id, old.steps[index]
        slot = claim_slot(seating.pairs, context, customer.id)
        seat_at(seating.restaurants, context, slot, customer.table_size)
        _count_table(seating, customer, 1)


@inlined
def log_factor(path: Path) -> float:
    """Return what the customers add to the log joint, at the tables that they last had."""
    total = 0.0
    for index in range(1, path.size[0]):
        total += np.log(path.steps[index].factor)
    return total


@lean
def seat_utterances(
    seating: Seating,
    text: Text,
    lengths: np.ndarray,
    path: Path,
    numbers: tuple[int, int],
    again: bool,
    power: float,
    rng: np.random.Generator,
) -> float:
    """Seat each word of a range of utterances, and return the change in the log joint.

    With ``again``, it first leaves the table that it has, which makes this a Gibbs step.
    """
    change = 0.0
    for number in range(*numbers):
        read_path(path, text, lengths, text.edges[number], text.edges[number + 1] + 1)
        for index in range(1, path.size[0]):
            context, customer, before = path.steps[index - 1].id, path.steps[index], 1.0
            if again:
                slot = find_slot(seating.pairs, context, customer.id)
                if seating.restaurants.slots[slot].customers == 1:
                    continue  # it has no other table to choose
                _leave(seating, context, customer, rng)
                before = customer.factor
            _arrive(seating, context, customer, power, rng)
            if customer.factor != before:
                change += np.log(customer.factor / before)
    return change
