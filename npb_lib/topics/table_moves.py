"""Giving a whole table a new dish, the second half of the franchise sampler (chapter 8)."""

import numpy as np

from npb_lib.compiled import inlined, jit
from npb_lib.franchise import Franchise, seat_customer, slot_of, unseat_customer
from npb_lib.restaurant import seat_at, unseat, unseat_from
from npb_lib.sampling import draw_index
from npb_lib.topics.counts import Rows, State, decrement, entry_for

#: The restaurant whose customers are the documents' tables.
TOP = 0


@inlined
def set_prior(franchise: Franchise, prior: np.ndarray) -> int:
    """Set ``prior`` to alpha times the top restaurant's probability of each dish.

    The first free number gets that of a new dish, and is returned. It is -1 if none is free.
    """
    restaurants, fresh = franchise.restaurants, -1
    gamma, alpha = restaurants.levels[0].concentration, restaurants.levels[1].concentration
    scale = alpha / (restaurants.totals[TOP].customers + gamma)
    for k in range(len(prior)):
        prior[k] = scale * restaurants.slots[slot_of(franchise, TOP, k)].customers
        if fresh < 0 and prior[k] == 0:
            fresh, prior[k] = k, scale * gamma
    return fresh


@jit
def clear_tables(
    state: State, franchise: Franchise, tokens: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Empty the documents' restaurants, but not the top one. List the tables that they had.

    ``tokens`` is sorted by document and then by topic. Each row of the result is a table's
    document, and the start and the stop of its run in ``tokens``.
    """
    restaurants = franchise.restaurants
    tables, n_tables = np.zeros((restaurants.totals[TOP].customers, 3), np.int64), 0
    for j in range(len(state.offsets) - 1):
        start = state.offsets[j]
        while start < state.offsets[j + 1]:
            slot = slot_of(franchise, j + 1, int(state.topics[tokens[start]]))
            size = unseat(restaurants, j + 1, slot, rng)
            for left in range(size - 1, 0, -1):
                unseat_from(restaurants, j + 1, slot, left)
            tables[n_tables, 0], tables[n_tables, 1], tables[n_tables, 2] = j, start, start + size
            start, n_tables = start + size, n_tables + 1
    return tables


@inlined
def _count(rows: Rows, row: int, topic: int, change: int) -> None:
    entry = entry_for(rows, row, topic)
    if change > 0:
        rows.counts[entry] += 1
    else:
        decrement(rows, row, entry)


@inlined
def _count_table(state: State, j: int, table: np.ndarray, topic: int, change: int) -> None:
    """Put a table's tokens into a topic's counts (``change=1``), or take them out (``-1``)."""
    for i in table:
        _count(state.by_word, state.words[i], topic, change)
        _count(state.by_document, j, topic, change)
        state.topics[i] = topic
    state.totals[topic] += change * len(table)


@inlined
def _multiply_by_likelihoods(
    state: State, table: np.ndarray, eta: float, repeats: np.ndarray, weights: np.ndarray
) -> None:
    """Multiply each topic's weight by its probability of a table's words, up to a shared factor.

    Each word is predicted from the topic's counts and the table's earlier words. A topic that
    lacks the word has the numerator ``eta + repeats``, which is part of the shared factor.
    """
    rows, totals, n_words = state.by_word, state.totals, len(repeats)
    for seen, i in enumerate(table):
        word, scale = state.words[i], 1.0
        if seen % 8 == 7:  # against overflow and underflow
            scale = sum(weights)
        for k in range(len(weights)):
            weights[k] /= (totals[k] + seen + n_words * eta) * scale
        for entry in range(rows.start[word], rows.end[word]):
            weights[rows.topics[entry]] *= 1 + rows.counts[entry] / (eta + repeats[word])
        repeats[word] += 1
    for i in table:
        repeats[state.words[i]] = 0


@jit
def redish_tables(
    state: State,
    franchise: Franchise,
    tables: np.ndarray,
    tokens: np.ndarray,
    eta: float,
    rng: np.random.Generator,
) -> int:
    """Draw each cleared table's dish, and seat it again. Return how many were done.

    That is all of them, unless the menu needs more room.
    """
    repeats, weights = np.zeros(len(state.by_word.end)), np.zeros(franchise.n_dishes)
    for number in range(len(tables)):
        j, table = tables[number, 0], tokens[tables[number, 1] : tables[number, 2]]
        old = int(state.topics[table[0]])
        _count_table(state, j, table, old, -1)
        unseat_customer(franchise, TOP, old, rng)
        fresh = set_prior(franchise, weights)
        _multiply_by_likelihoods(state, table, eta, repeats, weights)
        new = draw_index(weights, rng)
        seat_customer(franchise, TOP, new, 0.0, rng)
        _count_table(state, j, table, new, 1)
        for size in range(1, len(table) + 1):
            seat_at(franchise.restaurants, j + 1, slot_of(franchise, j + 1, new), size)
        if new == fresh and set_prior(franchise, weights) < 0:
            return number + 1
    return len(tables)
