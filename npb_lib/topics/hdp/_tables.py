"""The bookkeeping of the franchise sampler: who sits at a table, and what the root predicts.

Restaurant 0 is the root, and document ``j`` is restaurant ``j + 1``.
"""

from typing import NamedTuple

import numpy as np

from npb_lib.compiled import formula, inlined, jit, lean
from npb_lib.franchise import Franchise, slot_of
from npb_lib.restaurant import seat_at, unseat, unseat_from
from npb_lib.topics._counts import State, decrement, entry_for, increment
from npb_lib.topics._document import Document, set_shares

#: The root, whose customers are the documents' tables.
TOP = 0


class Table(NamedTuple):
    """One table's tokens, and what it takes to predict their words."""

    document: int
    tokens: np.ndarray
    eta: float
    #: A buffer of zeros, one for each word of the vocabulary.
    repeats: np.ndarray


@inlined
def topic_of(state: State, i: int) -> int:
    """Return token ``i``'s topic in the type of other dishes, so that seating compiles once."""
    return int(np.int64(state.topics[i]))


@formula
def is_full(franchise: Franchise) -> bool:
    """Return whether no number is free for a new dish. Each dish has one table at the root."""
    return franchise.restaurants.totals[TOP]["tables"] >= franchise.n_dishes


@inlined
def weigh_by_root(weights: np.ndarray, franchise: Franchise) -> None:
    """Set ``weights`` to alpha times the root's probability of each dish.

    The first free number gets that of a new dish.
    """
    restaurants, new_is_weighed = franchise.restaurants, False
    gamma, alpha = restaurants.levels[0].concentration, restaurants.levels[1].concentration
    scale = alpha / (restaurants.totals[TOP].customers + gamma)
    for k in range(franchise.n_dishes):
        weights[k] = scale * restaurants.slots[slot_of(franchise, TOP, k)].customers
        if weights[k] == 0 and not new_is_weighed:
            weights[k], new_is_weighed = scale * gamma, True


@lean
def update_pseudocounts(state: State, document: Document, franchise: Franchise) -> None:
    """Bring the topics' pseudocounts, and so their shares, up to date with the root."""
    document.n_topics[0] = franchise.n_dishes
    weigh_by_root(document.prior, franchise)
    set_shares(state, document)


def deal_tokens(state: State, n_dishes: int, rng: np.random.Generator) -> np.ndarray:
    """Return the tokens sorted by document, then by topic, and then at random.

    The franchise keeps the tables' sizes, but not who sits where. Every way to deal a document's
    tokens of one topic to its tables is equally likely.
    """
    lengths = np.diff(state.offsets)
    documents = np.repeat(np.arange(len(lengths)), lengths)
    shuffled = rng.permutation(len(documents))
    keys = (documents * n_dishes + state.topics)[shuffled]
    return shuffled[np.argsort(keys, kind="stable")]


@jit
def clear_tables(
    state: State, franchise: Franchise, tokens: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Empty the documents' restaurants, but not the root. List the tables that they had.

    ``tokens`` comes from :func:`deal_tokens`. Each row of the result is a table's document, and
    the start and the stop of its run in ``tokens``.
    """
    restaurants = franchise.restaurants
    tables, n_tables = np.zeros((restaurants.totals[TOP].customers, 3), np.int64), 0
    for j in range(len(state.offsets) - 1):
        start = state.offsets[j]
        while start < state.offsets[j + 1]:
            slot = slot_of(franchise, j + 1, topic_of(state, tokens[start]))
            size = unseat(restaurants, j + 1, slot, rng)
            for left in range(size - 1, 0, -1):
                unseat_from(restaurants, j + 1, slot, left)
            tables[n_tables, 0], tables[n_tables, 1], tables[n_tables, 2] = j, start, start + size
            start, n_tables = start + size, n_tables + 1
    return tables


@inlined
def restore_table(franchise: Franchise, table: Table, dish: int) -> None:
    """Seat a cleared table's tokens together again, in their document's restaurant."""
    restaurant = table.document + 1
    slot = slot_of(franchise, restaurant, dish)
    for size in range(1, len(table.tokens) + 1):
        seat_at(franchise.restaurants, restaurant, slot, size)


@inlined
def remove_tokens(state: State, table: Table, topic: int) -> None:
    """Take a table's tokens out of a topic's counts."""
    by_word, by_document, j = state.by_word, state.by_document, table.document
    for i in table.tokens:
        decrement(by_word, state.words[i], entry_for(by_word, state.words[i], topic))
        decrement(by_document, j, entry_for(by_document, j, topic))
    state.totals[topic] -= len(table.tokens)


@inlined
def add_tokens(state: State, table: Table, topic: int) -> None:
    """Give a table's tokens a topic, and count them."""
    for i in table.tokens:
        increment(state.by_word, state.words[i], topic)
        increment(state.by_document, table.document, topic)
        state.topics[i] = topic
    state.totals[topic] += len(table.tokens)


@inlined
def multiply_by_likelihoods(weights: np.ndarray, state: State, table: Table) -> None:
    """Multiply each topic's weight by its probability of a table's words, up to a shared factor.

    Each word is predicted from the topic's counts and the table's earlier words. A topic that
    lacks the word has the numerator ``eta + repeats``, which is part of the shared factor.
    """
    rows, totals, eta, repeats = state.by_word, state.totals, table.eta, table.repeats
    for seen, i in enumerate(table.tokens):
        word, scale = state.words[i], 1.0
        if seen % 8 == 7:  # against overflow and underflow
            scale = sum(weights)
        for k in range(len(weights)):
            weights[k] /= (totals[k] + seen + len(repeats) * eta) * scale
        for entry in range(rows.start[word], rows.end[word]):
            weights[rows.topics[entry]] *= 1 + rows.counts[entry] / (eta + repeats[word])
        repeats[word] += 1
    for i in table.tokens:
        repeats[state.words[i]] = 0
