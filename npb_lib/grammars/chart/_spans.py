"""How a chart holds its weights. Each span has a scale of its own, so that none underflows."""

import math

import numpy as np

from npb_lib.compiled import inlined
from npb_lib.grammars.chart._terms import combine
from npb_lib.grammars.chart.structures import Chart

#: The log scale of a span that no label fits. It is finite, so that scales can be subtracted.
EMPTY = -1e200


def make_chart(n_labels: int, n_words: int) -> Chart:
    """Return a chart with no span filled."""
    gaps = n_words + 1
    return Chart(
        inside=np.zeros((n_labels, gaps, gaps)),
        scale=np.zeros((gaps, gaps)),
        last_end=np.zeros((gaps, n_labels), np.int64),
        first_start=np.full((gaps, n_labels), gaps, np.int64),
        gain=np.empty(gaps),
    )


@inlined
def choose_scale(chart: Chart, i: int, j: int) -> None:
    """Give a span the scale of its largest split, for as long as it is being filled."""
    scale = chart.scale
    scale[i, j] = 2 * EMPTY
    for k in range(i + 1, j):
        if scale[i, k] + scale[k, j] > scale[i, j]:
            scale[i, j] = scale[i, k] + scale[k, j]
    set_gains(chart, i, j)


@inlined
def set_gains(chart: Chart, i: int, j: int) -> None:
    """Work out ``chart.gain`` for a span."""
    for k in range(i + 1, j):
        chart.gain[k] = math.exp(chart.scale[i, k] + chart.scale[k, j] - chart.scale[i, j])


@inlined
def sum_over_splits(chart: Chart, i: int, j: int, left: int, right: int, best: bool) -> float:
    """Return the weight of two labels side by side over a span.

    Parsing spends its time here. The loop passes over splits that neither label can reach, and
    its index is unsigned so that the compiler may use vector instructions.
    """
    first, last = max(i + 1, chart.first_start[j, right]), chart.last_end[i, left]
    total = 0.0
    for k in range(np.uint64(first), np.uint64(last + 1)):
        pair = chart.inside[left, i, k] * chart.inside[right, j, k]
        total = combine(total, pair * chart.gain[k], best)
    return total


@inlined
def store(chart: Chart, i: int, j: int, cell: np.ndarray) -> None:
    """Move a span's weights from ``cell`` to the chart, divided by the largest of them."""
    largest = 0.0
    for label in range(len(cell)):
        if cell[label] > largest:
            largest = cell[label]
    chart.scale[i, j] = chart.scale[i, j] + math.log(largest) if largest > 0 else EMPTY
    for label in range(len(cell)):
        if cell[label] > 0:
            chart.inside[label, i, j] = chart.inside[label, j, i] = cell[label] / largest
            chart.last_end[i, label], chart.first_start[j, label] = j, i
            cell[label] = 0.0
