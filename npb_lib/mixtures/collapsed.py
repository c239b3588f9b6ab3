"""A Markov chain on the partition alone: Neal's (2000) algorithm 3, and split-merge moves."""

import math
from typing import Any

import numpy as np

from npb_lib.compiled import inlined, lean
from npb_lib.mixtures._chain import Partition
from npb_lib.mixtures._families import Family, add, add_log_predictives, remove
from npb_lib.mixtures.split_merge import split_or_merge
from npb_lib.sampling import draw_from_logs

#: The first table to ask for a prediction, so that all are asked.
FROM_TABLE_0 = np.int64(0)


@inlined
def reseat(
    tables: Family,
    data: Any,
    labels: np.ndarray,
    i: int,
    new: int,
    concentration: float,
    log_weights: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Redraw the table of observation ``i``. ``new`` is an empty one."""
    remove(tables, labels[i], data, i)
    for k, size in enumerate(tables.sizes):
        log_weights[k] = math.log(size) if size > 0 else -math.inf
    log_weights[new] = math.log(concentration)
    add_log_predictives(log_weights, tables, data, i, FROM_TABLE_0)
    labels[i] = draw_from_logs(log_weights, rng)
    add(tables, labels[i], data, i)


class CollapsedChain(Partition):
    """A partition of the data, and the moves that keep its posterior.

    The estimators check their input and then run this class, which trusts it.

    Parameters
    ----------
    empty
        Returns the given number of empty components, Gaussian or multinomial.
    data
        The points or the documents.
    labels
        The cluster of each, to start from.
    alpha
        The concentration.
    """

    def gibbs_sweep(self, rng: np.random.Generator) -> None:
        """Reseat every observation once, in order."""
        done = 0
        while done < len(self.labels):
            tables, buffer = self.components, np.empty(len(self.components.sizes))
            done = _reseat_from(
                done, tables, self.data, self.labels, self.concentration, buffer, rng
            )
            self.relabel(self.labels)  # which adds empty components

    def split_merge(self, n_proposals: int, rng: np.random.Generator) -> None:
        """Propose splits and merges."""
        if len(self.labels) > 1 and sum(split_or_merge(self, rng) for _ in range(n_proposals)):
            self.relabel(self.labels)


@lean
def _reseat_from(
    start: int,
    tables: Family,
    data: Any,
    labels: np.ndarray,
    concentration: float,
    buffer: np.ndarray,
    rng: np.random.Generator,
) -> int:
    """Reseat observations until no empty table is left, and return the next to visit."""
    for i in range(start, len(labels)):
        new = len(tables.sizes) - 1
        while tables.sizes[new] > 0:
            new -= 1
            if new < 0:
                return i
        reseat(tables, data, labels, i, new, concentration, buffer, rng)
    return len(labels)
