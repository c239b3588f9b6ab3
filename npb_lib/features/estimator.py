"""The linear-Gaussian latent feature model, as a scikit-learn estimator."""

import math
import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from npb_lib._core.columns import check_rows, check_same_columns, record_columns
from npb_lib._core.validation import Seed, as_rng, check_count, check_number, check_positive
from npb_lib.features import search
from npb_lib.features._chain import Chain
from npb_lib.features.buffet import check_binary
from npb_lib.features.model import (
    LEAST_NOISE,
    Hyperparameters,
    Hyperprior,
    residuals,
    weight_posterior,
)
from npb_lib.fitting import run_sweeps, start_or_continue

#: The most numbers that the sampler's arrays may hold.
MAX_CELLS = 500_000_000
#: The largest magnitude of a value, and of a given hyperparameter relative to the data.
LARGEST, LARGEST_RATIO = 1e150, 1e12


class LinearGaussianIBP(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Explains each row as a sum of features plus noise, and learns how many features there are.

    A search finds a good start, and a collapsed Gibbs sampler goes on from it. A row with no
    features is zero apart from noise, so centre columns in which zero means nothing special.

    Parameters
    ----------
    alpha
        The number of features that a row is expected to have. None learns it.
    sigma_x
        The standard deviation of the noise. None learns it.
    sigma_a
        The standard deviation of the features' weights. None learns it.
    n_moves
        How many changes of whole features the search tries. With 0 the sampler starts from none.
    n_sweeps
        The sampler's passes over the rows.
    max_features
        The most features. Time grows with the square of those in use. Reaching it gives a warning.
    warm_start
        Whether ``fit`` continues the last chain, on the same rows. The search is not repeated.
    progress
        Whether to show progress bars.
    random_state
        A seed or a generator.

    Attributes
    ----------
    assignments_ : shape (N, K)
        Which rows have which features, in the most probable sample of the last half of the
        sweeps, less any feature that it is more probable without. Commoner features come first.
    components_ : shape (K, D)
        The posterior mean of each feature's weights, given those assignments.
    n_components_
        K.
    alpha_, sigma_x_, sigma_a_
        The hyperparameters of that sample.
    log_joint_, n_components_trace_ : shape (n_sweeps,)
        log p(X, Z) given the hyperparameters, and the number of features, after each sweep.

    Examples
    --------
    >>> rows = [[5, 5, 0, 0], [0, 0, 3, 3], [5, 5, 3, 3], [5, 5, 0, 0], [0, 0, 0, 0]] * 10
    >>> model = LinearGaussianIBP(random_state=0).fit(rows)
    >>> model.components_.round().astype(int).tolist()
    [[5, 5, 0, 0], [0, 0, 3, 3]]
    >>> model.transform([[4.8, 5.1, 2.9, 3.2], [0.1, 0, 3, 2.7]]).tolist()
    [[1.0, 1.0], [0.0, 1.0]]
    """

    def __init__(
        self,
        *,
        alpha: float | None = None,
        sigma_x: float | None = None,
        sigma_a: float | None = None,
        n_moves: int = 500,
        n_sweeps: int = 200,
        max_features: int = 300,
        warm_start: bool = False,
        progress: bool = False,
        random_state: Seed = None,
    ) -> None:
        self.alpha = alpha
        self.sigma_x = sigma_x
        self.sigma_a = sigma_a
        self.n_moves = n_moves
        self.n_sweeps = n_sweeps
        self.max_features = max_features
        self.warm_start = warm_start
        self.progress = progress
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Find the features of the rows of ``X``. ``y`` is ignored."""
        continuing = self.warm_start and self.__sklearn_is_fitted__()
        rows = self._check_rows(X, fitted=continuing)
        self._check_settings(rows)
        run = start_or_continue(self, lambda: self._start(rows), rows, may_change=["n_moves"])
        if not continuing:
            record_columns(self, X, rows)
        chain = run.state
        chain.half_way = (len(run.trace) + self.n_sweeps) // 2
        self.log_joint_ = run.extend(chain.sweep, self.n_sweeps, progress=self.progress)
        self.n_components_trace_ = np.array(chain.sizes)
        self._keep(chain.X, *chain.best[1:])
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Return 0 or 1 for each row and fitted feature: a local maximum of their probability."""
        return self._assign(self._check_rows(X)).astype(float)

    def score_samples(self, X: ArrayLike) -> np.ndarray:
        """Return the log density of each row together with the features that ``transform`` finds.

        That is a lower bound on the row's own log density under the fitted features, which is a
        sum over all 2^K choices. It is close when the noise leaves little doubt about them.
        """
        X = self._check_rows(X)
        Z, popularities = self._assign(X), self._popularities
        log_prior = np.log(np.where(Z, popularities, 1 - popularities)).sum(axis=1)
        errors = residuals(X, Z, self.components_) / self.sigma_x_
        log_scale = X.shape[1] * math.log(math.sqrt(2 * math.pi) * self.sigma_x_)
        return log_prior - np.square(errors).sum(axis=1) / 2 - log_scale

    def score(self, X: ArrayLike, y: None = None) -> float:
        """Return the mean of :meth:`score_samples`. ``y`` is ignored."""
        return float(self.score_samples(X).mean())

    def inverse_transform(self, X: ArrayLike) -> np.ndarray:
        """Return the sum of the features that each row of zeros and ones marks, without noise."""
        check_is_fitted(self)
        check_same_columns(X, self.get_feature_names_out().tolist(), named=False)
        Z = check_binary(X)
        if Z.shape[1] != self.n_components_:
            raise ValueError(f"Z must have {self.n_components_} columns, not {Z.shape[1]}.")
        return Z @ self.components_

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "components_")

    def _start(self, X: np.ndarray) -> Chain:
        self._unit = float(abs(X).max()) or 1.0
        X, rng = X / self._unit, as_rng(self.random_state)
        chain = Chain(X, self._unit, *self._first_hyperparameters(X), self.max_features, rng)
        if self.n_moves:
            run_sweeps(chain.move, self.n_moves, progress=self.progress)
        return chain

    def _assign(self, X: np.ndarray) -> np.ndarray:
        if abs(X).max() > LARGEST_RATIO * self._unit:
            raise ValueError(f"X has values over {LARGEST_RATIO:g} times the largest fitted one.")
        start = np.tile(self._popularities > 0.5, (len(X), 1))
        A, sigma_x = self.components_ / self._unit, self.sigma_x_ / self._unit
        return search.assign(X / self._unit, A, self._popularities, sigma_x, start)

    def _keep(self, X: np.ndarray, Z: np.ndarray, hyper: Hyperparameters) -> None:
        self.alpha_, sigma_x, sigma_a = hyper
        self.sigma_x_, self.sigma_a_ = sigma_x * self._unit, sigma_a * self._unit
        self.assignments_ = search.prune(X, Z, hyper).astype(int)
        self.components_ = weight_posterior(X, self.assignments_, sigma_x, sigma_a)[0] * self._unit
        self._popularities = self.assignments_.sum(axis=0) / (len(X) + 1)
        self.n_components_ = self._n_features_out = len(self.components_)
        if self.n_components_trace_.max() == self.max_features:
            message = f"The sampler reached max_features={self.max_features}, and may want more."
            warnings.warn(message, stacklevel=3)

    def _first_hyperparameters(self, X: np.ndarray) -> tuple[Hyperparameters, Hyperprior]:
        """Return values and broad priors that suit data whose largest magnitude is 1."""
        size = float(np.mean(X**2)) or 1.0
        variance = max(float(X.var(axis=0).mean()), LEAST_NOISE**2 * size)
        alpha = self._given("alpha", 1.0)
        sigma_x, sigma_a = self._given("sigma_x", self._unit), self._given("sigma_a", self._unit)
        if sigma_x and sigma_a and sigma_x < LEAST_NOISE * sigma_a:
            raise ValueError(f"sigma_x must be at least {LEAST_NOISE} times sigma_a.")
        rates = Hyperprior(
            None if alpha else 1.0,
            None if sigma_x else variance / 10,
            None if sigma_a else size / 10,
        )
        sigma_x = sigma_x or max(math.sqrt(variance), LEAST_NOISE * (sigma_a or 0))
        sigma_a = sigma_a or min(math.sqrt(size), sigma_x / LEAST_NOISE)
        return Hyperparameters(alpha or 1.0, sigma_x, sigma_a), rates

    def _given(self, name: str, unit: float) -> float | None:
        if (value := getattr(self, name)) is None:
            return None
        check_positive(name, value)
        return check_number(name, value, unit / LARGEST_RATIO, unit * LARGEST_RATIO) / unit

    def _check_settings(self, X: np.ndarray) -> None:
        check_count("n_moves", self.n_moves)
        check_count("n_sweeps", self.n_sweeps, minimum=1)
        capacity = check_count("max_features", self.max_features, minimum=1)
        if capacity * (sum(X.shape) + capacity) > MAX_CELLS:
            raise ValueError(
                f"max_features * (rows + columns + max_features) is over {MAX_CELLS:,}. "
                "Lower max_features, or fit a sample of the rows."
            )

    def _check_rows(self, X: ArrayLike, fitted: bool = True) -> np.ndarray:
        rows = check_rows(self, X, fitted)
        if abs(rows).max() > LARGEST:
            raise ValueError(f"X has values beyond {LARGEST:g}. Rescale it.")
        return rows
