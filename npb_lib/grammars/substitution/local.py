"""The local sampler: split or join at one node at a time."""

import math

import numpy as np

from npb_lib.compiled import jit, lean
from npb_lib.grammars.chart.structures import NONE
from npb_lib.grammars.substitution._pieces import list_options, set_cut
from npb_lib.grammars.substitution._state import Move, State, make_move
from npb_lib.grammars.substitution.seating import (
    log_add,
    log_frozen,
    metropolis_hastings_step,
    unseat_fragments,
)


def local_sweep(state: State, rng: np.random.Generator) -> float:
    """Visit every node but the roots, in random order. Return the share of proposals accepted."""
    order = rng.permutation(np.flatnonzero(state.nodes["parent"] != NONE))
    return _visit(state, order, make_move(3), rng) / len(order) if len(order) else 1.0


@jit(inline="always")
def local_step(
    state: State,
    tree: np.ndarray,
    node: np.record,
    move: Move,
    rng: np.random.Generator,
) -> bool:
    """Resample one node's cut, and say if the proposal was accepted."""
    was_cut = node.cut
    current, joined, split = list_options(state, tree, node, move)
    log_p_old = unseat_fragments(state, current, rng)
    log_join, log_split = log_frozen(state, joined), log_frozen(state, split)
    cut = rng.random() < math.exp(log_split - log_add(log_join, log_split))
    new = split if cut else joined
    accepted = metropolis_hastings_step(state, current, log_p_old, new, rng)
    set_cut(state, tree, node, cut if accepted else was_cut)
    return accepted


@lean
def _visit(state: State, order: np.ndarray, move: Move, rng: np.random.Generator) -> int:
    accepted = 0
    for index in order:
        node = state.nodes[index]
        accepted += local_step(state, state.nodes[node.root :], node, move, rng)
    return accepted
