"""The sums of inside-outside at one edge, a refined rule at a time.

Given a ``scratch`` array, each hands a dense grammar's edge to :mod:`._dense`, which makes the same
sums a row at a time. numba compiles only the branch that the type of ``scratch`` selects.
"""

import numpy as np

from npb_lib.compiled import inlined, jit
from npb_lib.grammars.chart import _dense
from npb_lib.grammars.chart._vectors import Inside, Outside, vectors_at
from npb_lib.grammars.chart.structures import Forest, Grammar


@inlined
def combine(one: float, other: float, best: bool) -> float:
    """Return the sum of two weights, or with ``best`` the larger."""
    if best:
        return one if one > other else other
    return one + other


@inlined
def subsymbols_of(grammar: Grammar, rule: int, n: int, n_left: int, n_right: int) -> tuple:
    """Return the subsymbols (parent, left, right) of weight ``n``, which refines ``rule``."""
    if len(grammar.entries):
        entry = grammar.entries[n]
        return entry.parent, entry.left, entry.right
    place = n - grammar.first[rule]
    return place // (n_left * n_right), place // n_right % n_left, place % n_right


@jit(inline="always")
def add_inside_terms(
    grammar: Grammar,
    forest: Forest,
    edge: int,
    below: Inside,
    best: bool,
    scratch: np.ndarray | None,
) -> None:
    """Add to each subsymbol of an edge's parent the weight of building it by this edge."""
    if scratch is not None:
        _dense.add_inside_terms(grammar, forest, edge, below, scratch)
    else:
        rule, gain = forest.edges[edge].rule, below.gain[edge]
        parent, left, right = vectors_at(forest, edge, below, below.values)
        for n in range(grammar.first[rule], grammar.first[rule + 1]):
            x, y, z = subsymbols_of(grammar, rule, n, len(left), len(right))
            parent[x] = combine(parent[x], gain * grammar.weights[n] * left[y] * right[z], best)


@jit(inline="always")
def add_outside_terms(
    grammar: Grammar,
    forest: Forest,
    edge: int,
    below: Inside,
    above: Outside,
    scratch: np.ndarray | None,
) -> None:
    """Pass outside weight down an edge, count its rule's uses, and find its posterior."""
    if scratch is not None:
        _dense.add_outside_terms(grammar, forest, edge, below, above, scratch)
    else:
        rule, gain = forest.edges[edge].rule, below.gain[edge]
        _, left, right = vectors_at(forest, edge, below, below.values)
        above_parent, above_left, above_right = vectors_at(forest, edge, below, above.values)
        for n in range(grammar.first[rule], grammar.first[rule + 1]):
            x, y, z = subsymbols_of(grammar, rule, n, len(left), len(right))
            top, weight = gain * above_parent[x], grammar.weights[n]
            above_left[y] += top * weight * right[z]
            above_right[z] += top * weight * left[y]
            above.posterior[edge] += top * weight * left[y] * right[z]
            if len(above.gradient):
                above.gradient[n] += top * left[y] * right[z]
