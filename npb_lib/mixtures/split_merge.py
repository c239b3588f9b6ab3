"""Splitting a cluster or merging two, by Dahl's (2003) sequential allocation."""

import math
from typing import Any

import numpy as np

from npb_lib.compiled import jit
from npb_lib.mixtures._chain import Partition
from npb_lib.mixtures._families import Family, add, add_log_predictives

#: The three components that a proposal fills: the two sides, and their union.
A, B, BOTH = np.arange(3)


def split_or_merge(chain: Partition, rng: np.random.Generator) -> bool:
    """Make one proposal. Return whether it changed ``chain.labels``."""
    labels = chain.labels
    i, j = rng.choice(len(labels), 2, replace=False)
    order = np.append([i, j], rng.permutation(_companions(labels, i, j)))
    splitting = bool(labels[i] == labels[j])
    sides = np.where(labels[order] == labels[i], A, B)

    three, x = chain.empty(3), chain.data
    # In a split, dealing overwrites sides with those that it draws.
    log_q, log_apart, log_joined = deal(three, x, order, sides, splitting, rng)
    log_r = math.log(chain.concentration) + log_apart - log_joined - log_q

    accepted = -rng.exponential() < (log_r if splitting else -log_r)
    if accepted:
        new_table = labels.max() + 1
        labels[order[sides == B]] = new_table if splitting else labels[i]
    return accepted


def _companions(labels: np.ndarray, i: int, j: int) -> np.ndarray:
    """Return the other observations at the table or tables of ``i`` and ``j``."""
    involved = (labels == labels[i]) | (labels == labels[j])
    involved[[i, j]] = False
    return np.flatnonzero(involved)


@jit
def deal(
    tables: Family,
    data: Any,
    order: np.ndarray,
    sides: np.ndarray,
    splitting: bool,
    rng: np.random.Generator,
) -> tuple[float, float, float]:
    """Deal observations in ``order`` to three empty ``tables``: each to a side, and all to one.

    The first two found the sides. A split draws the others' ``sides``, and a merge follows those
    given. Return the logs of the probability q of those choices, of the product of
    (n - 1)! p(x) over the two sides, and of the same for their union.
    """
    log_q = log_apart = log_joined = 0.0
    logs = np.empty(3)
    for position in range(len(order)):
        i = order[position]
        for k in range(3):
            logs[k] = math.log(max(tables.sizes[k], 1))
        add_log_predictives(logs, tables, data, i, A)
        if position < 2:
            sides[position] = A if position == 0 else B
        else:
            log_either = np.logaddexp(logs[A], logs[B])
            if splitting:
                sides[position] = B if rng.random() < math.exp(logs[B] - log_either) else A
            log_q += logs[sides[position]] - log_either
        log_apart += logs[sides[position]]
        log_joined += logs[BOTH]
        add(tables, sides[position], data, i)
        add(tables, BOTH, data, i)
    return log_q, log_apart, log_joined
