"""The blocked sampler: a new derivation for a whole tree at once.

With the other trees' counts frozen, an inside pass sums over all the tree's derivations, and a pass
from the root down draws one. Metropolis-Hastings then corrects for the freezing.
"""

import math
from typing import NamedTuple

import numpy as np

from npb_lib._core.slots import find_slot
from npb_lib.compiled import inlined, lean
from npb_lib.grammars.structures import NONE
from npb_lib.grammars.substitution.pieces import FRONTIER, release
from npb_lib.grammars.substitution.state import (
    State,
    hang,
    log_add,
    new_share,
    old_share,
    settle,
    take_out,
)
from npb_lib.restaurant import seat_at

#: In place of a piece: the node is inside a fragment that the base distribution is growing.
FRESH = -1

CELL = np.dtype(
    (
        np.record,
        [(name, np.float64) for name in ("fresh", "either")]
        + [(name, np.int32) for name in ("first", "end", "plan", "cut", "piece")],
    ),
    align=True,
)
MATCH = np.dtype((np.record, [("inside", np.float64), ("piece", np.int32)]), align=True)


class Chart(NamedTuple):
    """The log probabilities of one tree's subtrees."""

    #: For each node, the subtree's probability if the base distribution expands it (``fresh``), or
    #: has yet to decide whether to (``either``). Its matches run from ``first`` to ``end``. The
    #: last cell stands for an absent child.
    cells: np.ndarray
    #: The pieces that fit at each node, with the probability of all that lies below their
    #: frontier. A node's first match is ``FRONTIER``: the node starts a fragment of its own.
    matches: np.ndarray


@inlined
def _cell(chart: Chart, start: int, index: int) -> np.record:
    return chart.cells[len(chart.cells) - 1 if index == NONE else index - start]


@lean
def _inside(state: State, start: int, end: int, chart: Chart) -> bool:
    """Fill the chart from the words up. Return False if there is no room for the matches."""
    matches, used = chart.matches, 1
    for index in range(end - 1, start - 1, -1):
        node, cell = state.nodes[index], _cell(chart, start, index)
        left, right = _cell(chart, start, node.left), _cell(chart, start, node.right)
        if used + (left.end - left.first) * np.int64(right.end - right.first) >= len(matches):
            return False
        cell.fresh = node.log_rule + left.either + right.either
        total = math.log(new_share(state, node.label)) + cell.fresh
        cell.first, used = used, used + 1
        for i in range(left.first, left.end):
            for j in range(right.first, right.end):
                piece = find_slot(state.pieces, node.rule, matches[i].piece, matches[j].piece)
                if piece != 0:
                    inside = matches[i].inside + matches[j].inside
                    matches[used].piece, matches[used].inside = piece, inside
                    used += 1
                    if state.restaurants.slots[piece].customers > 0:
                        total = log_add(total, math.log(old_share(state, piece)) + inside)
        cell.end = used
        matches[cell.first].piece, matches[cell.first].inside = FRONTIER, total
        stopped = state.log_stop[node.label] + total
        cell.either = log_add(stopped, state.log_grow[node.label] + cell.fresh)
    return True


@inlined
def _draw_table(state: State, cell: np.record, matches: np.ndarray, remaining: float) -> int:
    """Return the fragment that starts at a node, or ``FRESH`` for one from the base."""
    for match in matches[cell.first + 1 : cell.end]:
        if state.restaurants.slots[match.piece].customers > 0:
            below = math.exp(match.inside - matches[cell.first].inside)
            remaining -= old_share(state, match.piece) * below
            if remaining < 0:
                return match.piece
    return FRESH


@lean
def _draw_cuts(state: State, start: int, end: int, chart: Chart, rng: np.random.Generator) -> None:
    """Draw a derivation from the root down. Each node tells its children what they are part of."""
    chart.cells[0].plan = FRONTIER
    for index in range(start, end):
        node, cell = state.nodes[index], _cell(chart, start, index)
        plan = cell.plan
        if plan == FRESH:
            log_growing = state.log_grow[node.label] + cell.fresh - cell.either
            plan = FRESH if rng.random() < math.exp(log_growing) else FRONTIER
        node.cut = plan == FRONTIER
        if node.cut:
            plan = _draw_table(state, cell, chart.matches, rng.random())
        left, right = _cell(chart, start, node.left), _cell(chart, start, node.right)
        if plan == FRESH:
            left.plan = right.plan = FRESH
        else:
            left.plan = state.pieces.entries[plan].second
            right.plan = state.pieces.entries[plan].third


@inlined
def _list_fragments(nodes: np.ndarray, room: np.ndarray) -> int:
    """Write a tree's fragments at the start of ``room``, and return how many there are."""
    count = 0
    for node in nodes:
        room[count] = node.piece
        count += node.cut
    return count


@lean
def _sweep(
    state: State, order: np.ndarray, chart: Chart, room: np.ndarray, rng: np.random.Generator
) -> tuple[int, int]:
    """Return how many trees were done before the chart ran out of room, and how many accepted."""
    accepted, sizes = 0, room[2:]
    for done in range(len(order)):
        start, end = state.starts[order[done]], state.starts[order[done] + 1]
        nodes = state.nodes[start:end]
        old = room[0, : _list_fragments(nodes, room[0])]
        log_old = take_out(state, old, sizes[0], rng)
        if not _inside(state, start, end, chart):
            for i in range(len(old)):
                seat_at(state.restaurants, state.pieces.entries[old[i]].label, old[i], sizes[0, i])
            return done, accepted
        for i in range(len(nodes)):
            chart.cells[i].cut, chart.cells[i].piece = nodes[i].cut, nodes[i].piece
        _draw_cuts(state, start, end, chart, rng)
        for index in range(end - 1, start - 1, -1):
            hang(state, index)
        new = room[1, : _list_fragments(nodes, room[1])]
        won = settle(state, old, log_old, new, sizes, rng)
        accepted += won
        for i in range(len(nodes)):
            release(state.pieces, chart.cells[i].piece if won else nodes[i].piece)
            if not won:
                nodes[i].cut, nodes[i].piece = chart.cells[i].cut, chart.cells[i].piece
    return len(order), accepted


def blocked_sweep(state: State, rng: np.random.Generator) -> float:
    """Visit every tree, in random order. Return the share of proposals accepted."""
    order = rng.permutation(len(state.starts) - 1)
    largest = int(np.diff(state.starts).max())
    cells, room = np.zeros(largest + 1, CELL), np.empty((4, largest), np.int32)
    cells["end"][-1] = 1  # an absent child has one match: match 0, a frontier with probability 1
    accepted, n_matches = 0, 2 * largest
    while len(order):
        n_matches *= 4
        done, won = _sweep(state, order, Chart(cells, np.zeros(n_matches, MATCH)), room, rng)
        order, accepted = order[done:], accepted + won
    return accepted / (len(state.starts) - 1)
