"""The bigram model's restaurants, and the move that both of its samplers make (chapter 10).

Each word has a restaurant, whose customers are the words that follow it. Each table there is a
customer of the shared restaurant, whose base is fixed, so that it needs only counts.

A *path* is an array of consecutive words. The first is only context. Each of the others is a
customer, and remembers the size of its table so that a move can be undone.
"""

from typing import NamedTuple

import numpy as np

from npb_lib._core.slots import Slots, claim_slot, find_slot, make_slots, release_slot
from npb_lib.compiled import inlined, jit
from npb_lib.restaurant import (
    Restaurants,
    make_restaurants,
    predictive,
    seat,
    seat_at,
    unseat,
    unseat_from,
)
from npb_lib.segmentation.text import EDGE, Text, at, base_by_length, word_at

STEP = np.dtype(
    (np.record, [("pseudocount", np.float64), ("word", np.uint32), ("table_size", np.int32)])
)


class Seating(NamedTuple):
    """Everything that the bigram model counts.

    ``tables[w]`` counts the tables that serve word ``w``, and ``all_tables[0]`` is their total.
    ``pseudocounts[k]`` is ``gamma`` times the base probability of a word of ``k`` symbols, and
    entry 0 is that of the edge mark.
    """

    restaurants: Restaurants
    pairs: Slots
    tables: np.ndarray
    all_tables: np.ndarray
    pseudocounts: np.ndarray
    gamma: float
    alpha: float


def empty_seating(text: Text, gamma: float, alpha: float, p_stop: float, p_end: float) -> Seating:
    """Return restaurants with room for any segmentation of the text."""
    room = text.words.shape[1]
    levels = np.zeros(text.n_words, np.int8)
    restaurants = make_restaurants(levels, room + 1, room, strength=alpha)
    base = (1 - p_end) * base_by_length(text, p_stop)
    base[0] = p_end
    tables, all_tables = np.zeros(text.n_words, np.int32), np.zeros(1, np.int64)
    return Seating(restaurants, make_slots(room), tables, all_tables, gamma * base, gamma, alpha)


@inlined
def set_step(step: np.record, text: Text, seating: Seating, start: int, stop: int) -> None:
    """Make one step of a path the word from ``start`` up to ``stop``."""
    step.word = word_at(text, start, stop)
    step.pseudocount = at(seating.pseudocounts, 0 if step.word == EDGE else stop - start)


@jit(inline="always")  # an inlined function may not return a slice
def read_path(
    room: np.ndarray, text: Text, lengths: np.ndarray, seating: Seating, first: int, last: int
) -> np.ndarray:
    """Return the path of the words that start from ``first`` to ``last``, written in ``room``."""
    size = 0
    while first <= last:
        set_step(room[size], text, seating, first, first + lengths[first])
        first += lengths[first]
        size += 1
    return room[:size]


@inlined
def shared_probability(seating: Seating, word: int, pseudocount: float) -> float:
    """Return the probability that a new table, in any word's restaurant, serves ``word``."""
    return (seating.tables[word] + pseudocount) / (seating.all_tables[0] + seating.gamma)


@inlined
def count_table(seating: Seating, word: int, table_size: int, change: int) -> None:
    """Tell the shared restaurant, if the customer who came (1) or went (-1) sat alone."""
    if table_size == 1:
        seating.tables[word] += change
        seating.all_tables[0] += change


@inlined
def table_weight(seating: Seating, table_size: int, shared: float) -> float:
    """Return the weight with which a customer chose a table that now has this size."""
    return table_size - 1 if table_size > 1 else seating.alpha * shared


@inlined
def choose_table(
    seating: Seating, context: int, slot: int, shared: float, power: float, rng: np.random.Generator
) -> int:
    """Seat a customer, with the odds of a new table raised to ``power``. Return its size."""
    others = seating.restaurants.slots[slot].customers
    if others and power < 1:
        shared = (seating.alpha * shared / others) ** power * others / seating.alpha
    return seat(seating.restaurants, context, slot, shared, rng)


@inlined
def seat_path(
    seating: Seating, path: np.ndarray, power: float, rng: np.random.Generator
) -> tuple[float, float]:
    """Seat the customers from first to last.

    Returns the sum of the words' log probabilities, each given all who were
    seated before it, and the rise in the log joint, which includes the tables.
    """
    log_words = log_joint = 0.0
    for index in range(1, len(path)):
        context, step = path[index - 1].word, path[index]
        slot = claim_slot(seating.pairs, context, step.word)
        shared = shared_probability(seating, step.word, step.pseudocount)
        log_words += np.log(predictive(seating.restaurants, context, slot, shared))
        total = seating.restaurants.totals[context].customers + seating.alpha
        step.table_size = choose_table(seating, context, slot, shared, power, rng)
        log_joint += np.log(table_weight(seating, step.table_size, shared) / total)
        count_table(seating, step.word, step.table_size, 1)
    return log_words, log_joint


@inlined
def unseat_path(
    seating: Seating, path: np.ndarray, rng: np.random.Generator
) -> tuple[float, float]:
    """Remove the customers from last to first. Return what :func:`seat_path` would have."""
    log_words = log_joint = 0.0
    for index in range(len(path) - 1, 0, -1):
        context, step = path[index - 1].word, path[index]
        slot = find_slot(seating.pairs, context, step.word)
        step.table_size = unseat(seating.restaurants, context, slot, rng)
        count_table(seating, step.word, step.table_size, -1)
        shared = shared_probability(seating, step.word, step.pseudocount)
        log_words += np.log(predictive(seating.restaurants, context, slot, shared))
        total = seating.restaurants.totals[context].customers + seating.alpha
        log_joint += np.log(table_weight(seating, step.table_size, shared) / total)
        if seating.restaurants.slots[slot].customers == 0:
            release_slot(seating.pairs, slot)
    return log_words, log_joint


@inlined
def undo(seating: Seating, old: np.ndarray, new: np.ndarray) -> None:
    """Take the ``new`` customers from their tables, and return the ``old`` ones to theirs."""
    for index in range(len(new) - 1, 0, -1):
        context, step = new[index - 1].word, new[index]
        slot = find_slot(seating.pairs, context, step.word)
        unseat_from(seating.restaurants, context, slot, step.table_size)
        count_table(seating, step.word, step.table_size, -1)
        if seating.restaurants.slots[slot].customers == 0:
            release_slot(seating.pairs, slot)
    for index in range(1, len(old)):
        context, step = old[index - 1].word, old[index]
        slot = claim_slot(seating.pairs, context, step.word)
        seat_at(seating.restaurants, context, slot, step.table_size)
        count_table(seating, step.word, step.table_size, 1)


@inlined
def reseat_path(
    seating: Seating, path: np.ndarray, power: float, rng: np.random.Generator
) -> float:
    """Let each customer in turn choose a table again. Return the change in the log joint."""
    change = 0.0
    for index in range(1, len(path)):
        context, step = path[index - 1].word, path[index]
        slot = find_slot(seating.pairs, context, step.word)
        if seating.restaurants.slots[slot].customers > 1:
            old = unseat(seating.restaurants, context, slot, rng)
            count_table(seating, step.word, old, -1)
            shared = shared_probability(seating, step.word, step.pseudocount)
            new = choose_table(seating, context, slot, shared, power, rng)
            count_table(seating, step.word, new, 1)
            if new != old:
                weights = table_weight(seating, new, shared), table_weight(seating, old, shared)
                change += np.log(weights[0] / weights[1])
    return change
