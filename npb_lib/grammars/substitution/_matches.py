"""Finding the known pieces that fit at each node of a tree, for the blocked sampler."""

from typing import NamedTuple

import numpy as np

from npb_lib._core.slots import find_slot
from npb_lib.compiled import inlined
from npb_lib.grammars.chart.structures import record
from npb_lib.grammars.substitution._pieces import FRONTIER
from npb_lib.grammars.substitution._state import State

#: For a node, the log probability of its subtree if the base distribution expands it (``fresh``),
#: or has yet to decide whether to (``either``). Its matches are ``first:end``. While a derivation
#: is drawn, its ``plan`` is the piece that the fragment above it requires.
CELL = record("first", "end", "plan", floats=("fresh", "either"))
#: A ``piece`` that fits at a node, the matches at its ``left`` and ``right`` children, and the log
#: probability of all that lies below its frontier.
MATCH = record("piece", "left", "right", floats=("inside",))


class Chart(NamedTuple):
    """The log probabilities of one tree's subtrees."""

    #: A ``CELL`` for each node. The last stands for a child ``NONE``.
    cells: np.ndarray
    #: ``MATCH`` records. A node's first is ``FRONTIER``: it starts a fragment of its own.
    matches: np.ndarray


def make_chart(n_nodes: int, n_matches: int) -> Chart:
    """Return a chart in which an absent child has one match, a frontier with probability 1."""
    cells = np.zeros(n_nodes + 1, CELL)
    cells["end"][-1] = 1
    return Chart(cells, np.zeros(n_matches, MATCH))


@inlined
def find_matches(state: State, tree: np.ndarray, chart: Chart) -> bool:
    """List the matches from the words up. Return False if the chart cannot hold them."""
    cells, matches, count = chart.cells, chart.matches, 1
    for v in range(len(tree) - 1, -1, -1):
        node = tree[v]
        left, right = cells[node.left], cells[node.right]
        if count + (left.end - left.first) * (right.end - right.first) >= len(matches):
            return False
        cells[v].first, matches[count].piece = count, FRONTIER
        count += 1
        for i in range(left.first, left.end):
            for j in range(right.first, right.end):
                piece = find_slot(state.pieces, node.rule, matches[i].piece, matches[j].piece)
                if piece != 0:
                    matches[count].piece, matches[count].left, matches[count].right = piece, i, j
                    count += 1
        cells[v].end = count
    return True
