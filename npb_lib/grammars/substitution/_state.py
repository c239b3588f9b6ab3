"""What both samplers work on: trees with cuts, and a restaurant of fragments for each label."""

from typing import NamedTuple

import numpy as np

from npb_lib._core.slots import Slots, make_slots
from npb_lib.grammars.chart.structures import NONE, make_records, record
from npb_lib.grammars.treebank import Treebank
from npb_lib.restaurant import Restaurants, make_restaurants

#: A labelled node. Its ``parent``, ``left`` and ``right`` count from its tree's ``root``, which
#: counts from the start of the treebank. The samplers change whether it is ``cut``, as a root
#: always is, and its ``piece``. While a move is in doubt, the old values are kept beside them.
NODE = np.dtype(
    (
        np.record,
        [(name, np.int32) for name in ("label", "rule", "root", "parent", "left", "right")]
        + [("log_rule", np.float64), ("piece", np.uint32), ("old_piece", np.uint32)]
        + [("cut", np.bool_), ("old_cut", np.bool_)],
    ),
    align=True,
)
#: What the table of pieces holds beside each key: how many nodes have the piece, the label at its
#: top, and its log probability under the base distribution.
PIECE = [("uses", np.int32), ("label", np.int32), ("log_base", np.float64)]
#: The log probability that the base distribution stops at a node, and that it goes on.
STOP = record(floats=("log_stop", "log_grow"))
#: A fragment in a derivation, and the size of the table at which it sits or sat.
CUSTOMER = record("fragment", "table_size")


class State(NamedTuple):
    """A derivation of every tree, and the seating of its fragments."""

    #: Each tree's ``NODE`` records, parents first.
    nodes: np.ndarray
    #: Where each tree starts in ``nodes``, and where the last one ends.
    starts: np.ndarray
    pieces: Slots
    #: Restaurants and levels are labels, and slots are pieces.
    restaurants: Restaurants
    #: A ``STOP`` for each label.
    stops: np.ndarray


class Move(NamedTuple):
    """Buffers of ``CUSTOMER`` records, for the fragments that leave and for those proposed."""

    old: np.ndarray
    new: np.ndarray


class Checkpoint(NamedTuple):
    """The part of a state that the treebank does not determine, which is a tenth of its size."""

    cuts: np.ndarray
    #: Pieces may be numbered afresh, so here the slots are those of the cut nodes, in order.
    restaurants: Restaurants
    stops: np.ndarray


def make_state(treebank: Treebank, concentration: float, discount: float) -> State:
    """Return trees that are cut only at their roots, with no pieces yet and nobody seated."""
    nodes, starts = _parents_first(treebank), np.append(0, treebank.nodes.roots + 1)
    n_labels = len(treebank.labels)
    capacity = len(nodes) + int(np.diff(starts).max())  # one tree may have two derivations
    restaurants = make_restaurants(
        np.arange(n_labels),
        n_slots=capacity + 1,
        max_customers=len(nodes),
        strength=concentration,
        discount=discount,
    )
    return State(nodes, starts, make_slots(capacity, PIECE), restaurants, np.zeros(n_labels, STOP))


def make_move(capacity: int) -> Move:
    """Return buffers for up to ``capacity`` fragments on each side."""
    return Move(np.zeros(capacity, CUSTOMER), np.zeros(capacity, CUSTOMER))


def _parents_first(treebank: Treebank) -> np.ndarray:
    """Return the treebank's nodes, with the order reversed inside each tree."""
    forest = treebank.nodes
    sizes = np.diff(forest.roots, prepend=-1)
    last = np.repeat(forest.roots, sizes)
    root = last + 1 - np.repeat(sizes, sizes)
    place = np.arange(len(root)) - root
    edges = forest.edges[last - place]
    nodes = make_records(NODE, rule=edges["rule"], root=root, parent=NONE, cut=place == 0)
    nodes["label"] = treebank.rules.parent[edges["rule"]]
    nodes["log_rule"] = np.log(treebank.rules.weight[edges["rule"]])
    for side in ("left", "right"):
        present = edges[side] != NONE
        nodes[side] = np.where(present, last - edges[side], NONE)
        nodes["parent"][(root + nodes[side])[present]] = place[present]
    return nodes
