"""A partition with its components' counts, as the samplers keep it. Nothing here is checked."""

from collections.abc import Callable
from typing import Any

import numpy as np

from npb_lib.compiled import jit
from npb_lib.mixtures._families import Family, add, add_log_predictives
from npb_lib.partitions import log_partition_probability


class Partition:
    """The state of a chain. The parameters are those of :class:`.CollapsedChain`."""

    def __init__(
        self, empty: Callable[[int], Family], data: Any, labels: np.ndarray, alpha: float
    ) -> None:
        self.empty, self.data, self.concentration = empty, data, alpha
        self.relabel(labels)

    def relabel(self, labels: np.ndarray) -> None:
        """Number the clusters from 0 and count them afresh, which also sheds rounding errors."""
        self.labels = (np.cumsum(np.bincount(labels) > 0) - 1)[labels]
        self.sizes = np.bincount(self.labels)
        self.components = self.empty(len(self.sizes) * 5 // 4 + 3)
        self.log_likelihood = _fill(self.components, self.data, self.labels, np.zeros(1))

    def log_joint(self) -> float:
        """Return the log probability of the partition and the data."""
        return log_partition_probability(self.sizes, self.concentration) + self.log_likelihood


@jit
def _fill(components: Family, data: Any, labels: np.ndarray, total: np.ndarray) -> float:
    """Add each observation to its component. By the chain rule, return their log probability."""
    for i in range(len(labels)):
        add_log_predictives(total, components, data, i, labels[i])
        add(components, labels[i], data, i)
    return total[0]
