"""What the Gaussian and the multinomial estimator share: settings, and running a chain."""

import math
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin

from npb_lib._core.validation import check_choice, check_count, check_number
from npb_lib.fitting import run_sweeps
from npb_lib.mixtures.auxiliary import check_labels
from npb_lib.mixtures.collapsed import CollapsedChain
from npb_lib.mixtures.summaries import by_size, central_sample
from npb_lib.restaurant import resample_concentration

#: Split-merge proposals in a sweep. Each costs about as much as reseating the points it involves.
N_PROPOSALS = 5
#: The most samples among which the central one is sought. Every pair of them is compared.
N_CANDIDATES = 100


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
        if not isinstance(self.learn_alpha, bool | np.bool_):
            raise TypeError(f"learn_alpha must be True or False, not {self.learn_alpha!r}.")
        check_number("alpha", self.alpha, 1e-12, 1e12)
        check_count("n_sweeps", self.n_sweeps, minimum=1)
        check_count("n_samples", self.n_samples, minimum=1)
        for name in [name for name in vars(self) if name.endswith("_") and name[0] != "_"]:
            delattr(self, name)  # another inference may have left attributes that this one lacks

    def _given_labels(self, n_observations: int) -> np.ndarray:
        if isinstance(self.start, str):
            return np.zeros(n_observations, np.int64)
        return np.unique_inverse(check_labels("start", self.start, n_observations)).inverse_indices

    def _collapsed_move(self, chain: CollapsedChain, rng: np.random.Generator) -> None:
        if self.inference == "split-merge":
            chain.split_merge(N_PROPOSALS, rng)
        chain.gibbs_sweep(rng)

    def _run(
        self,
        chain: CollapsedChain,
        move: Callable[[CollapsedChain, np.random.Generator], None],
        rng: np.random.Generator,
    ) -> np.ndarray:
        """Run the chain, set the traces and samples, and return the central sample's labels."""
        spacing = max(1, self.n_sweeps // (2 * self.n_samples))
        n_kept = min(self.n_samples, (self.n_sweeps + 1) // 2)
        kept: deque[tuple[int, np.ndarray]] = deque(maxlen=n_kept)
        counts, alphas = [], []

        def sweep(number: int) -> float:
            move(chain, rng)
            n_clusters = len(chain.sizes)
            if self.learn_alpha:
                chain.alpha = resample_concentration(
                    chain.alpha, len(chain.labels), n_clusters, rng
                )
            counts.append(n_clusters)
            alphas.append(chain.alpha)
            if number == 0 or (self.n_sweeps - 1 - number) % spacing == 0:
                kept.append((number, by_size(chain.labels).astype(np.min_scalar_type(-n_clusters))))
            return chain.log_joint()

        self.log_joint_ = run_sweeps(sweep, self.n_sweeps, progress=self.progress)
        self.n_clusters_trace_, self.alpha_trace_ = np.array(counts), np.array(alphas)
        burn_in = min(len(counts) // 2, kept[-1][0])  # Ctrl-C may have cut the chain short
        self.samples_ = np.array([labels for number, labels in kept if number >= burn_in])
        self._sample_alphas = [alphas[number] for number, _ in kept if number >= burn_in]
        candidates = self.samples_[:: math.ceil(len(self.samples_) / N_CANDIDATES)]
        return candidates[central_sample(candidates)].astype(np.int64)
