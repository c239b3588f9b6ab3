"""What the Gaussian and the multinomial estimator share: settings, and running a chain."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin

from npb_lib._core.validation import check_choice, check_concentration, check_count
from npb_lib.fitting import Run, start_or_continue
from npb_lib.mixtures.auxiliary import check_labels
from npb_lib.mixtures.collapsed import CollapsedChain
from npb_lib.mixtures.summaries import by_size, central_sample
from npb_lib.restaurant import resample_concentration

#: Split-merge proposals in a sweep. Each costs about as much as reseating the points it involves.
N_PROPOSALS = 5
#: The most samples among which the central one is sought. Every pair of them is compared.
N_CANDIDATES = 100


def check_switch(name: str, value: Any) -> None:
    """Refuse a number, which someone may have meant as the parameter's value or prior."""
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {value!r}.")


@dataclass
class Progress:
    """What a warm start goes on from."""

    rng: np.random.Generator
    #: None for variational inference.
    chain: Any
    n_clusters_trace: list[int] = field(default_factory=list)
    alpha_trace: list[float] = field(default_factory=list)


class BaseDPMixture(ClusterMixin, BaseEstimator):
    """The base of :class:`DPGaussianMixture` and :class:`DPMultinomialMixture`."""

    inference: str
    alpha: float
    learn_alpha: bool
    n_sweeps: int
    n_samples: int
    start: Any
    progress: bool

    def _check_settings(self, inferences: tuple[str, ...], starts: tuple[str, ...]) -> None:
        check_choice("inference", self.inference, inferences)
        if isinstance(self.start, str) and self.start not in starts:
            raise ValueError(f"start must be labels or one of {starts}, not {self.start!r}.")
        check_switch("learn_alpha", self.learn_alpha)
        check_concentration("alpha", self.alpha)
        check_count("n_sweeps", self.n_sweeps, minimum=1)
        check_count("n_samples", self.n_samples, minimum=1)

    def _start_or_continue(self, start: Callable[[], Any], data: Any) -> Run:
        run = start_or_continue(self, start, data, may_change=["n_samples"])
        for name in ("lower_bound_", "log_joint_", "n_clusters_trace_", "alpha_trace_", "samples_"):
            self.__dict__.pop(name, None)  # another inference may have left one that this one lacks
        return run

    def _given_labels(self, n_observations: int) -> np.ndarray:
        if isinstance(self.start, str):
            return np.zeros(n_observations, np.int64)
        return np.unique_inverse(check_labels("start", self.start, n_observations)).inverse_indices

    def _move(self, chain: CollapsedChain, state: Any) -> None:
        """Resample the partition."""
        if self.inference == "split-merge":
            chain.split_merge(N_PROPOSALS, state.rng)
        chain.gibbs_sweep(state.rng)

    def _sample(self, run: Run) -> np.ndarray:
        """Run the chain, set the traces and samples, and return the central sample's labels."""
        state, chain = run.state, run.state.chain
        first, end = len(run.trace), len(run.trace) + self.n_sweeps
        spacing = max(1, min(self.n_sweeps, end // 2) // self.n_samples)
        kept: deque[tuple[int, np.ndarray]] = deque(maxlen=int(self.n_samples))

        def sweep(number: int) -> float:
            self._move(chain, state)
            n_clusters = len(chain.sizes)
            if self.learn_alpha:
                chain.concentration = resample_concentration(
                    chain.concentration, len(chain.labels), n_clusters, state.rng
                )
            state.n_clusters_trace.append(n_clusters)
            state.alpha_trace.append(chain.concentration)
            if number == first or (end - 1 - number) % spacing == 0:
                kept.append((number, by_size(chain.labels).astype(np.min_scalar_type(-n_clusters))))
            return chain.log_joint()

        self.log_joint_ = run.extend(sweep, self.n_sweeps, progress=self.progress)
        self.n_clusters_trace_ = np.array(state.n_clusters_trace)
        self.alpha_trace_ = np.array(state.alpha_trace)
        burn_in = min(len(run.trace) // 2, kept[-1][0])  # Ctrl-C may have cut the chain short
        self.samples_ = np.array([labels for number, labels in kept if number >= burn_in])
        self._sample_alphas = self.alpha_trace_[[n for n, _ in kept if n >= burn_in]]
        candidates = self.samples_[:: math.ceil(len(self.samples_) / N_CANDIDATES)]
        return candidates[central_sample(candidates)].astype(np.int64)
