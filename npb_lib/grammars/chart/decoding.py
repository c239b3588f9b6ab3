"""Choosing trees from a forest: the best derivation, random ones, or by edge (chapter 13)."""

import math
from typing import NamedTuple

import numpy as np

from npb_lib.compiled import inlined, jit, lean
from npb_lib.grammars.chart._terms import subsymbols_of
from npb_lib.grammars.chart._vectors import Inside, vectors_at
from npb_lib.grammars.chart.inside_outside import inside
from npb_lib.grammars.chart.structures import NONE, Forest, Grammar


class Derivation(NamedTuple):
    """The nodes of a refined tree, each before its children, and left before right."""

    edges: np.ndarray
    subsymbols: np.ndarray
    #: Each node's refined rule, numbered as the weights were when the grammar was made.
    refinements: np.ndarray


def viterbi(grammar: Grammar, forest: Forest) -> Derivation | None:
    """Return the heaviest derivation of a sentence, or None if the grammar has none."""
    found = _derivations(grammar, forest, inside(grammar, forest, best=True), 1, None)
    return found[0] if found else None


def sample(
    grammar: Grammar, forest: Forest, below: Inside, n_samples: int, rng: np.random.Generator
) -> list[Derivation]:
    """Draw derivations in proportion to their weights. The list is empty if there are none."""
    return _derivations(grammar, forest, below, n_samples, rng)


def best_edges(forest: Forest, scores: np.ndarray) -> np.ndarray:
    """Return the edges of the tree with the greatest total score, each before its children.

    With log posteriors for scores this is max-rule decoding.
    """
    scores = np.ascontiguousarray(scores, float)
    if scores.shape != forest.edges.shape:
        raise ValueError(f"Expected a score for each of {len(forest.edges)} edges.")
    totals = np.append(np.full(len(forest.items), -np.inf), 0.0)  # a child NONE scores 0
    best = forest.items["first_edge"].copy()
    _choose_edges(forest.edges, scores, totals, best)
    lefts, rights = forest.edges["left"], forest.edges["right"]
    edges, waiting = [], [forest.roots[-1]]
    while waiting:
        edges.append(edge := best[waiting.pop()])
        waiting += [child for child in (rights[edge], lefts[edge]) if child != NONE]
    return np.array(edges)


@lean
def _choose_edges(
    edges: np.ndarray, scores: np.ndarray, totals: np.ndarray, best: np.ndarray
) -> None:
    for n in range(len(edges)):
        edge = edges[n]
        total = scores[n] + totals[edge.left] + totals[edge.right]
        if total > totals[edge.parent]:
            totals[edge.parent], best[edge.parent] = total, n


@jit
def draw_derivation(
    grammar: Grammar,
    forest: Forest,
    below: Inside,
    rng: np.random.Generator | None,
) -> list[tuple[int, int, int]]:
    """Return each node's (edge, subsymbol, refined rule), from the top."""
    nodes, waiting = [], [(forest.roots[-1], 0)]
    while waiting:
        item, x = waiting.pop()
        edge, rule, y, z = _draw_term(grammar, forest, below, item, x, rng)
        nodes.append((edge, x, rule))
        children = forest.edges[edge]
        if children.right != NONE:
            waiting.append((children.right, z))
        if children.left != NONE:
            waiting.append((children.left, y))
    return nodes


@inlined
def _draw_term(
    grammar: Grammar,
    forest: Forest,
    below: Inside,
    item: int,
    x: int,
    rng: np.random.Generator | None,
) -> tuple[int, int, int, int]:
    """Draw a term of a subsymbol's inside weight, or with no ``rng`` take the largest.

    Return its edge, its refined rule, and the subsymbols of its children.
    """
    total = below.values[below.vectors[item].start + x]
    remaining = math.inf if rng is None else rng.random() * total
    to_beat, chosen = 0.0, (0, 0, 0, 0)
    for edge in range(forest.items[item].first_edge, forest.items[item].end_edge):
        rule = forest.edges[edge].rule
        _, left, right = vectors_at(forest, edge, below, below.values)
        first = _first_refinement(grammar, rule, x, len(left), len(right))
        for n in range(first, grammar.first[rule + 1]):
            parent, y, z = subsymbols_of(grammar, rule, n, len(left), len(right))
            if parent != x:
                break
            term = below.gain[edge] * grammar.weights[n] * left[y] * right[z]
            if term > to_beat:  # so that rounding can never choose an impossible term
                to_beat, chosen = term if rng is None else 0.0, (edge, n, y, z)
                remaining -= term
                if remaining < 0:
                    return chosen
    return chosen


@inlined
def _first_refinement(grammar: Grammar, rule: int, x: int, n_left: int, n_right: int) -> int:
    """Bisect a rule's refinements for the first whose parent has subsymbol ``x`` or more."""
    low, high = grammar.first[rule], grammar.first[rule + 1]
    while low < high:
        middle = (low + high) // 2
        if subsymbols_of(grammar, rule, middle, n_left, n_right)[0] < x:
            low = middle + 1
        else:
            high = middle
    return low


@jit
def _draw_many(
    grammar: Grammar, forest: Forest, below: Inside, count: int, rng: np.random.Generator | None
) -> np.ndarray:
    """Loop here, since handing ``rng`` over from Python takes longer than a draw."""
    return np.array(
        [node for _ in range(count) for node in draw_derivation(grammar, forest, below, rng)]
    )


def _derivations(
    grammar: Grammar, forest: Forest, below: Inside, count: int, rng: np.random.Generator | None
) -> list[Derivation]:
    if count < 1 or not np.isfinite(below.log_weight[-1]):
        return []
    edges, subsymbols, refinements = _draw_many(grammar, forest, below, count, rng).T.copy()
    if len(grammar.entries):
        refinements = grammar.entries["number"][refinements]
    starts = np.flatnonzero(forest.edges["parent"][edges] == forest.roots[-1]).tolist()
    parts = map(slice, starts, [*starts[1:], None])
    return [Derivation(edges[part], subsymbols[part], refinements[part]) for part in parts]
