"""Where each item of a forest keeps its subsymbols' weights, and how they escape underflow."""

import math
from typing import NamedTuple

import numpy as np

from npb_lib.compiled import inlined
from npb_lib.grammars.chart.structures import Forest, Grammar, make_records, record

#: An item's weights are ``values[start:end] * exp(scale)``.
VECTOR = record("start", "end", floats=("scale",))


class Inside(NamedTuple):
    """The inside weight of each subsymbol of each item of a forest."""

    values: np.ndarray
    #: A ``VECTOR`` for each item. One more stands last, with weight 1, for a child ``NONE``.
    vectors: np.ndarray
    #: For each edge: its factor, times the scales of its children over that of its parent.
    gain: np.ndarray
    #: For each root: the log of its weight, which is ``-inf`` if the grammar has no tree for it.
    log_weight: np.ndarray


class Outside(NamedTuple):
    """What the outside pass finds."""

    #: Laid out like the inside values, and scaled so that the two multiply to a probability.
    values: np.ndarray
    #: The posterior probability of each edge.
    posterior: np.ndarray
    #: For each refined rule, its expected count over its weight. Empty if that is not wanted.
    gradient: np.ndarray


def make_inside(grammar: Grammar, forest: Forest) -> Inside:
    """Return a weight of 0 for each subsymbol of each item."""
    sizes = np.append(grammar.sizes[forest.items["label"]], 1)
    ends = np.cumsum(sizes)
    values = np.zeros(ends[-1])
    values[-1] = 1.0
    vectors = make_records(VECTOR, start=ends - sizes, end=ends)
    return Inside(values, vectors, np.zeros(len(forest.edges)), np.empty(len(forest.roots)))


@inlined
def vectors_at(forest: Forest, edge: int, below: Inside, values: np.ndarray) -> tuple:
    """Return the parts of ``values`` that belong to an edge's parent, left and right items.

    The views hold no reference, so only a function that counts none may call this one.
    """
    items, vectors = forest.edges[edge], below.vectors
    parent, left, right = vectors[items.parent], vectors[items.left], vectors[items.right]
    return (
        values[parent.start : parent.end],
        values[left.start : left.end],
        values[right.start : right.end],
    )


@inlined
def choose_scale(forest: Forest, item: int, below: Inside) -> None:
    """Give an item the scale of its largest edge, for as long as it is being summed."""
    edges, vectors = (
        range(forest.items[item].first_edge, forest.items[item].end_edge),
        below.vectors,
    )
    scale = -1e300  # finite, so that it can be subtracted from -inf
    for n in edges:
        below.gain[n] = vectors[forest.edges[n].left].scale + vectors[forest.edges[n].right].scale
        if below.gain[n] > scale:
            scale = below.gain[n]
    for n in edges:
        below.gain[n] = forest.edges[n].factor * math.exp(below.gain[n] - scale)
    vectors[item].scale = scale


@inlined
def rescale(forest: Forest, item: int, below: Inside) -> None:
    """Divide an item's weights by the largest of them, and add its logarithm to their scale."""
    vector, largest = below.vectors[item], 0.0
    for n in range(vector.start, vector.end):
        if below.values[n] > largest:
            largest = below.values[n]
    shrink = 1 / largest if largest > 1e-300 else 0.0
    vector.scale = vector.scale + math.log(largest) if shrink > 0 else -math.inf
    for n in range(vector.start, vector.end):
        below.values[n] *= shrink
    for n in range(forest.items[item].first_edge, forest.items[item].end_edge):
        below.gain[n] *= shrink
