"""One of the estimator's runs: a sampler or EM, its annealing, and what it has recorded."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from npb_lib.fitting import annealing_power, run_sweeps


@dataclass
class Chain:
    """Chains share nothing that they change, so they can run side by side."""

    sampler: Any
    #: How many sweeps are annealed, and the mean length of a document, at least 1.
    n_annealed: int
    mean_length: float
    keep_samples: bool
    trace: np.ndarray = field(default_factory=lambda: np.empty(0))
    samples: list[np.ndarray] = field(default_factory=list)

    def run_until(self, n_sweeps: int, progress: bool) -> None:
        """Sweep until the trace is ``n_sweeps`` long."""
        n_more = n_sweeps - len(self.trace)
        self.trace = run_sweeps(self._sweep, n_more, earlier=self.trace, progress=progress)

    def _sweep(self, number: int) -> float:
        value = self.sampler.sweep(self._power(number))
        if self.keep_samples:
            self.samples.append(self.sampler.labels.astype(np.int32))
        return value

    def _power(self, number: int) -> float:
        """Climb from where a whole document counts as one word, by equal factors, to 1."""
        if number >= self.n_annealed:
            return 1.0
        return self.mean_length ** (annealing_power(number, self.n_annealed, self.n_annealed) - 1)
