"""Seating and unseating fragments, and the Metropolis-Hastings step that ends both samplers.

Each list of fragments is an array of records, with the ``fragment``'s number and the
``table_size`` at which it sits or sat. That size lets a rejected move be undone.
"""

import math

import numpy as np

from npb_lib.compiled import inlined, jit, lean
from npb_lib.grammars.substitution._state import State
from npb_lib.restaurant import predictive, seat, seat_at, unseat, unseat_from


@jit(inline="always")
def metropolis_hastings_step(
    state: State,
    old: np.ndarray,
    log_p_old: float,
    new: np.ndarray,
    rng: np.random.Generator,
) -> bool:
    """Seat the new fragments or else the old, and say if the new won."""
    log_q_old, log_q_new = log_frozen(state, old), log_frozen(state, new)
    log_p_new = seat_fragments(state, new, rng)
    log_ratio = (log_p_new - log_p_old) + (log_q_old - log_q_new)
    if log_ratio >= 0 or rng.random() < math.exp(log_ratio):
        return True
    _undo_seating(state, new)
    _undo_unseating(state, old)
    return False


@inlined
def log_add(first: float, second: float) -> float:
    """Return ``log(exp(first) + exp(second))``. One of the two must be finite."""
    high, low = (first, second) if first > second else (second, first)
    return high if low < high - 37 else high + math.log(1 + math.exp(low - high))


@inlined
def old_share(state: State, fragment: int) -> float:
    """Return the probability that its label's next customer joins a table with this fragment."""
    label = state.pieces.entries[fragment].label
    return predictive(state.restaurants, label, fragment, 0.0)


@inlined
def new_share(state: State, label: int) -> float:
    """Return the probability that a label's next customer opens a table."""
    return predictive(state.restaurants, label, -1, 1.0)


@inlined
def log_predictive(state: State, fragment: int) -> float:
    """Return the log probability that a fragment is the next one drawn for its label."""
    piece = state.pieces.entries[fragment]
    if state.restaurants.slots[fragment].customers == 0:  # the base alone might underflow
        return math.log(new_share(state, piece.label)) + piece.log_base
    return math.log(predictive(state.restaurants, piece.label, fragment, math.exp(piece.log_base)))


@inlined
def log_frozen(state: State, customers: np.ndarray) -> float:
    """Return the log probability of the fragments, if none of them saw the others."""
    total = 0.0
    for customer in customers:
        total += log_predictive(state, customer.fragment)
    return total


@lean
def seat_fragments(state: State, customers: np.ndarray, rng: np.random.Generator) -> float:
    """Seat the fragments in turn, and return their log probability."""
    total = 0.0
    for customer in customers:
        total += log_predictive(state, customer.fragment)
        piece = state.pieces.entries[customer.fragment]
        base = math.exp(piece.log_base)
        customer.table_size = seat(state.restaurants, piece.label, customer.fragment, base, rng)
    return total


@inlined
def unseat_fragments(state: State, customers: np.ndarray, rng: np.random.Generator) -> float:
    """Run :func:`seat_fragments` backwards, and return what it would have returned."""
    total = 0.0
    for n in range(len(customers) - 1, -1, -1):
        customer = customers[n]
        piece = state.pieces.entries[customer.fragment]
        customer.table_size = unseat(state.restaurants, piece.label, customer.fragment, rng)
        total += log_predictive(state, customer.fragment)
    return total


@inlined
def _undo_seating(state: State, customers: np.ndarray) -> None:
    for n in range(len(customers) - 1, -1, -1):
        fragment, size = customers[n].fragment, customers[n].table_size
        unseat_from(state.restaurants, state.pieces.entries[fragment].label, fragment, size)


@inlined
def _undo_unseating(state: State, customers: np.ndarray) -> None:
    for customer in customers:
        fragment, size = customer.fragment, customer.table_size
        seat_at(state.restaurants, state.pieces.entries[fragment].label, fragment, size)
