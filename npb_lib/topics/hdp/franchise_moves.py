"""The two moves of the franchise sampler of Teh, Jordan, Beal and Blei (2006) (chapter 8).

A dish is a topic. Seating passes a base probability of 0, which is right for an old dish and does
not matter for a new one, since that opens a table in any case.
"""

import numpy as np

from npb_lib.compiled import inlined
from npb_lib.franchise import Franchise, seat_customer, unseat_customer
from npb_lib.sampling import draw_index
from npb_lib.topics._counts import State
from npb_lib.topics._document import Document
from npb_lib.topics.hdp._tables import (
    TOP,
    Table,
    add_tokens,
    multiply_by_likelihoods,
    remove_tokens,
    topic_of,
    update_pseudocounts,
    weigh_by_root,
)
from npb_lib.topics.sweep import resample_token


@inlined
def move_token(
    state: State,
    document: Document,
    franchise: Franchise,
    restaurant: int,
    i: int,
    u: float,
    rng: np.random.Generator,
) -> None:
    """Reseat token ``i``, where ``u`` is uniform in [0, 1)."""
    old = topic_of(state, i)
    tables_closed = unseat_customer(franchise, restaurant, old, rng)
    if tables_closed:
        update_pseudocounts(state, document, franchise)
    resample_token(state, document, i, u)
    new = topic_of(state, i)
    tables_opened = seat_customer(franchise, restaurant, new, 0.0, rng)
    if tables_opened:
        update_pseudocounts(state, document, franchise)


@inlined
def move_table(
    state: State,
    franchise: Franchise,
    table: Table,
    weights: np.ndarray,
    rng: np.random.Generator,
) -> int:
    """Draw a dish for a table, and return it. ``weights`` is a buffer."""
    old = topic_of(state, table.tokens[0])
    unseat_customer(franchise, TOP, old, rng)
    remove_tokens(state, table, old)
    weigh_by_root(weights, franchise)
    multiply_by_likelihoods(weights, state, table)
    new = draw_index(weights, rng)
    seat_customer(franchise, TOP, new, 0.0, rng)
    add_tokens(state, table, new)
    return new
