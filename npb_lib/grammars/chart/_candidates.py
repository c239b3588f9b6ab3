"""The edges that a chart implies, listed one item at a time.

Here an item's number is its place in an array of shape (width, start, label), so that children
come before their parents. The last place is no real item, and so can stand for ``NONE``.
"""

import math
from typing import NamedTuple

import numpy as np

from npb_lib.compiled import inlined, jit
from npb_lib.grammars.chart._spans import set_gains
from npb_lib.grammars.chart.structures import (
    EDGE,
    ITEM,
    NONE,
    Chart,
    Forest,
    Readings,
    Rules,
    make_forest,
    make_records,
    record,
)

#: An edge, with its ``share`` of its parent's inside weight.
CANDIDATE = record("parent", "rule", "left", "right", floats=("factor", "share"))


class Search(NamedTuple):
    """What pruning has found so far."""

    root: int
    #: For each item, the probability that has reached it, and whether a kept edge leads to it.
    posterior: np.ndarray
    kept: np.ndarray
    #: Buffers for the edges of the item in hand, and for all the edges that are kept.
    candidates: np.ndarray
    kept_edges: np.ndarray


def start_search(rules: Rules, readings: Readings, chart: Chart, capacity: int) -> Search:
    """Return a search that has reached the root, and can keep ``capacity`` edges."""
    n_words = len(chart.scale) - 1
    root = n_words * (n_words + 1) * rules.n_labels + rules.root
    posterior, kept = np.zeros(chart.inside.size), np.zeros(chart.inside.size, bool)
    posterior[root], kept[root] = 1.0, True
    most = np.diff(rules.first_by_parent).max() * n_words + len(readings.rule)
    return Search(root, posterior, kept, np.empty(most, CANDIDATE), np.empty(capacity, CANDIDATE))


def as_forest(chart: Chart, found: np.ndarray) -> Forest:
    """Return the forest of some candidates, which are in order of parent."""
    numbers, parent = np.unique(found["parent"], return_inverse=True)
    width, start, label = np.unravel_index(numbers, chart.inside.shape[::-1])
    items = make_records(ITEM, label=label, start=start, end=start + width)
    edges = make_records(EDGE, parent=parent, rule=found["rule"], factor=found["factor"])
    for side in ("left", "right"):
        edges[side] = np.where(found[side] == NONE, NONE, np.searchsorted(numbers, found[side]))
    return make_forest(items, edges, roots=[len(items) - 1])


@jit(inline="always")
def list_edges(rules: Rules, readings: Readings, chart: Chart, item: int, out: np.ndarray) -> int:
    """Write every way to build an item into ``out``, and return how many there are."""
    inside = chart.inside
    n_labels, gaps, _ = inside.shape
    label, i = item % n_labels, item // n_labels % gaps
    j = i + item // n_labels // gaps
    set_gains(chart, i, j)
    count = 0
    for n in range(rules.first_by_parent[label], rules.first_by_parent[label + 1]):
        rule = rules.by_parent[n]
        left, right, weight = rules.left[rule], rules.right[rule], rules.weight[rule]
        if right == NONE:
            share = weight * inside[left, i, j] / inside[label, i, j]
            count = _append(out, count, item, rule, item - label + left, right, 1.0, share)
            continue
        for k in range(
            max(i + 1, chart.first_start[j, right]), min(j, chart.last_end[i, left] + 1)
        ):
            share = weight * inside[left, i, k] * inside[right, j, k] * chart.gain[k]
            one = ((k - i) * gaps + i) * n_labels + left
            other = ((j - k) * gaps + k) * n_labels + right
            count = _append(out, count, item, rule, one, other, 1.0, share / inside[label, i, j])
    if j == i + 1:
        whole = inside[label, i, j] * math.exp(chart.scale[i, j])
        count = _append_emissions(rules, readings, item, label, i, whole, out, count)
    return count


@inlined
def _append_emissions(
    rules: Rules,
    readings: Readings,
    item: int,
    label: int,
    i: int,
    whole: float,
    out: np.ndarray,
    count: int,
) -> int:
    """Give each reading the share of them all, so that a word and its class are kept together."""
    own, weight = range(readings.first[i], readings.first[i + 1]), 0.0
    for n in own:
        if rules.parent[readings.rule[n]] == label:
            weight += rules.weight[readings.rule[n]] * readings.factor[n]
    for n in own:
        rule, factor = readings.rule[n], readings.factor[n]
        if rules.parent[rule] == label:
            count = _append(out, count, item, rule, NONE, NONE, factor, weight / whole)
    return count


@inlined
def _append(
    out: np.ndarray,
    count: int,
    parent: int,
    rule: int,
    left: int,
    right: int,
    factor: float,
    share: float,
) -> int:
    if share == 0:
        return count
    edge = out[count]
    edge.parent, edge.rule, edge.left, edge.right = parent, rule, left, right
    edge.factor, edge.share = factor, share
    return count + 1


@inlined
def heaviest(candidates: np.ndarray, count: int) -> int:
    """Return which of the first ``count`` candidates has the largest share."""
    best = 0
    for n in range(count):
        if candidates[n].share > candidates[best].share:
            best = n
    return best
