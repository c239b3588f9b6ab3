"""The CKY algorithm, which weighs every label over every span of a sentence (chapter 13)."""

import numpy as np

from npb_lib.compiled import inlined, jit
from npb_lib.grammars.chart._dense import VECTORISE
from npb_lib.grammars.chart._spans import choose_scale, make_chart, store, sum_over_splits
from npb_lib.grammars.chart._terms import combine
from npb_lib.grammars.chart.structures import NONE, Chart, Readings, Rules


def fill_chart(rules: Rules, readings: Readings, best: bool = False) -> Chart:
    """Sum over the trees of every span, or with ``best`` find the weight of the heaviest."""
    chart = make_chart(rules.n_labels, n_words=len(readings.first) - 1)
    cky(rules, readings, chart, np.zeros(rules.n_labels), best)
    return chart


@jit(fastmath=VECTORISE)
def cky(
    rules: Rules,
    words: Readings,
    chart: Chart,
    cell: np.ndarray,
    best: bool,
) -> None:
    """Fill the chart. ``cell`` holds one span's weight for each label."""
    n_words = len(words.first) - 1
    for width in range(1, n_words + 1):
        for i in range(n_words - width + 1):
            j = i + width
            if width == 1:
                _apply_emissions(rules, words, i, cell)
            else:
                _apply_binary_rules(rules, chart, i, j, cell, best)
            _apply_unary_rules(rules, cell, best)
            store(chart, i, j, cell)


@inlined
def _apply_emissions(rules: Rules, words: Readings, i: int, cell: np.ndarray) -> None:
    for n in range(words.first[i], words.first[i + 1]):
        rule = words.rule[n]
        cell[rules.parent[rule]] += rules.weight[rule] * words.factor[n]


@jit(inline="always")
def _apply_binary_rules(
    rules: Rules, chart: Chart, i: int, j: int, cell: np.ndarray, best: bool
) -> None:
    choose_scale(chart, i, j)
    for left in range(len(cell)):
        if chart.last_end[i, left] == 0:  # nothing with this label starts here
            continue
        right, below = NONE, 0.0
        for rule in range(rules.first_by_left[left], rules.first_by_left[left + 1]):
            if rules.right[rule] != right:  # rules with the same children share the sum
                right = rules.right[rule]
                below = sum_over_splits(chart, i, j, left, right, best)
            if below > 0:
                parent = rules.parent[rule]
                cell[parent] = combine(cell[parent], rules.weight[rule] * below, best)


@inlined
def _apply_unary_rules(rules: Rules, cell: np.ndarray, best: bool) -> None:
    for rule in range(rules.first_by_left[-1], len(rules.by_parent)):
        parent, child = rules.parent[rule], rules.left[rule]
        cell[parent] = combine(cell[parent], rules.weight[rule] * cell[child], best)
