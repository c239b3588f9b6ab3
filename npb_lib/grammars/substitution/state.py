"""What both samplers work on: trees with cuts, and a restaurant of fragments for each label."""

import math
from typing import NamedTuple

import numpy as np

from npb_lib._core.slots import Slots
from npb_lib.compiled import inlined, lean
from npb_lib.grammars.structures import NONE
from npb_lib.grammars.substitution.pieces import FRONTIER, acquire, release
from npb_lib.restaurant import Restaurants, predictive, seat, seat_at, unseat, unseat_from

_INTEGERS = ("label", "rule", "parent", "left", "right", "cut", "piece")
NODE = np.dtype(
    (np.record, [*((name, np.int32) for name in _INTEGERS), ("log_rule", np.float64)]), align=True
)


class State(NamedTuple):
    """A derivation of every tree, and the seating of its fragments."""

    #: Each tree's labelled nodes, parents first. A node has a ``label``, a ``rule`` with its
    #: ``log_rule`` probability, a ``parent``, and children ``left`` and ``right``. The samplers
    #: change whether it is ``cut``, as a root always is, and the ``piece`` that hangs from it.
    nodes: np.ndarray
    #: Where each tree starts in ``nodes``, and where the last one ends.
    starts: np.ndarray
    pieces: Slots
    #: Restaurants and levels are labels, and slots are pieces.
    restaurants: Restaurants
    #: For each label, the log probability that the base distribution stops at it, or goes on.
    log_stop: np.ndarray
    log_grow: np.ndarray


@inlined
def log_add(first: float, second: float) -> float:
    """Return ``log(exp(first) + exp(second))``. One of the two must be finite."""
    high, low = max(first, second), min(first, second)
    return high if low < high - 37 else high + math.log(1 + math.exp(low - high))


@inlined
def _child(state: State, child: int) -> tuple[int, float]:
    """Return what a child is in its parent's piece, and what it adds to the log base."""
    if child == NONE:
        return FRONTIER, 0.0
    node = state.nodes[child]
    if node.cut:
        return FRONTIER, state.log_stop[node.label]
    return node.piece, state.log_grow[node.label] + state.pieces.entries[node.piece].log_base


@inlined
def hang(state: State, index: int) -> None:
    """Work out a node's piece from its children. The caller must release the one that it had."""
    node = state.nodes[index]
    left, log_left = _child(state, node.left)
    right, log_right = _child(state, node.right)
    node.piece = acquire(state.pieces, node.rule, left, right)
    piece = state.pieces.entries[node.piece]
    piece.label, piece.log_base = node.label, node.log_rule + log_left + log_right


@lean
def rehang(state: State) -> None:
    """Bring every piece up to date, at the start or when the base distribution has changed."""
    for index in range(len(state.nodes) - 1, -1, -1):
        old = state.nodes[index].piece
        hang(state, index)
        if old != 0:
            release(state.pieces, old)


@inlined
def old_share(state: State, fragment: int) -> float:
    """Return the probability that its label's next customer joins a table with this fragment."""
    return predictive(state.restaurants, state.pieces.entries[fragment].label, fragment, 0.0)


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


@lean
def log_frozen(state: State, fragments: np.ndarray) -> float:
    """Return the log probability of the fragments, if none of them saw the others."""
    total = 0.0
    for fragment in fragments:
        total += log_predictive(state, fragment)
    return total


@lean
def put_in(
    state: State, fragments: np.ndarray, sizes: np.ndarray, rng: np.random.Generator
) -> float:
    """Seat the fragments in turn. Note their tables' sizes, and return their log probability."""
    total = 0.0
    for i in range(len(fragments)):
        total += log_predictive(state, fragments[i])
        piece = state.pieces.entries[fragments[i]]
        sizes[i] = seat(state.restaurants, piece.label, fragments[i], math.exp(piece.log_base), rng)
    return total


@lean
def take_out(
    state: State, fragments: np.ndarray, sizes: np.ndarray, rng: np.random.Generator
) -> float:
    """Run :func:`put_in` backwards, and return what it would have returned."""
    total = 0.0
    for i in range(len(fragments) - 1, -1, -1):
        label = state.pieces.entries[fragments[i]].label
        sizes[i] = unseat(state.restaurants, label, fragments[i], rng)
        total += log_predictive(state, fragments[i])
    return total


@lean
def settle(
    state: State,
    old: np.ndarray,
    log_old: float,
    new: np.ndarray,
    sizes: np.ndarray,
    rng: np.random.Generator,
) -> bool:
    """Seat the new fragments or else the old, and say if the new won.

    The new ones must have been proposed from the frozen counts.
    ``log_old`` and ``sizes[0]`` come from :func:`take_out`.
    """
    log_ratio = log_frozen(state, old) - log_frozen(state, new)
    log_ratio += put_in(state, new, sizes[1], rng) - log_old
    if log_ratio >= 0 or rng.random() < math.exp(log_ratio):
        return True
    records, restaurants = state.pieces.entries, state.restaurants
    for i in range(len(new) - 1, -1, -1):
        unseat_from(restaurants, records[new[i]].label, new[i], sizes[1, i])
    for i in range(len(old)):
        seat_at(restaurants, records[old[i]].label, old[i], sizes[0, i])
    return False
