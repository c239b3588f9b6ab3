"""The state of a fit of the linear-Gaussian model, which a warm start continues (chapter 15)."""

import math

import numpy as np

from npb_lib.features import gibbs, search
from npb_lib.features.model import Hyperparameters, Hyperprior, log_joint, resample_hyperparameters


class Chain:
    """The present sample and the best one, for data ``X`` that were divided by ``unit``."""

    def __init__(
        self,
        X: np.ndarray,
        unit: float,
        hyper: Hyperparameters,
        rates: Hyperprior,
        max_features: int,
        rng: np.random.Generator,
    ) -> None:
        self.X, self.unit, self.hyper, self.rates = X, unit, hyper, rates
        self.max_features, self.rng = max_features, rng
        self.Z = np.zeros((len(X), 0), dtype=bool)
        #: The most probable sample from the sweep ``half_way`` on, after its log joint.
        self.best, self.half_way = (-math.inf, self.Z, hyper), 0
        #: The number of features after each sweep.
        self.sizes: list[int] = []

    def move(self, _: int) -> float:
        """Try one change of whole features. Return the log joint."""
        self.Z, score = search.improve(self.X, self.Z, self.hyper, self.max_features, self.rng)
        self.hyper = resample_hyperparameters(self.X, self.Z, self.hyper, self.rates, self.rng)
        return score

    def sweep(self, number: int) -> float:
        """Redraw the rows and the hyperparameters. Return the log joint, in the data's units."""
        self.Z = gibbs.sweep(self.X, self.Z, self.hyper, self.max_features, self.rng)
        self.hyper = resample_hyperparameters(self.X, self.Z, self.hyper, self.rates, self.rng)
        score = log_joint(self.X, self.Z, self.hyper) - self.X.size * math.log(self.unit)
        if number <= self.half_way or score > self.best[0]:
            self.best = score, self.Z, self.hyper
        self.sizes.append(self.Z.shape[1])
        return score
