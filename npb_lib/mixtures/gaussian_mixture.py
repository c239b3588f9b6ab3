"""The Dirichlet process mixture of Gaussians, as a scikit-learn estimator."""

from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp, softmax
from sklearn.utils.validation import check_is_fitted, validate_data

from npb_lib._core.validation import Seed, as_rng
from npb_lib.mixtures.auxiliary import ExplicitGaussian, auxiliary_sweep
from npb_lib.mixtures.base import BaseDPMixture
from npb_lib.mixtures.collapsed import CollapsedChain
from npb_lib.mixtures.gaussians import empty_gaussians
from npb_lib.mixtures.normal_wishart import (
    NormalInverseWishart,
    check_prior,
    cluster_statistics,
    log_predictive,
    posterior,
)
from npb_lib.mixtures.search import search
from npb_lib.mixtures.units import choose_units, undo_rounding
from npb_lib.mixtures.variational import Approximation, expected_weights, largest_first

#: Each cluster has a full covariance matrix, so time and memory grow with the square of this.
MAX_COLUMNS = 500
#: The largest magnitude of a value, so that a variance can be stored.
LARGEST = 1e150


class DPGaussianMixture(BaseDPMixture):
    """A mixture of as many Gaussians as the data call for, each with a full covariance matrix.

    Parameters
    ----------
    inference
        ``"variational"`` is by far the fastest, and finds one good clustering. The others sample
        from the posterior: ``"gibbs"`` is Neal's algorithm 3, ``"split-merge"`` adds moves of
        whole clusters to it, and ``"auxiliary"`` is algorithm 8.
    alpha
        The concentration.
    learn_alpha
        Whether a sampler resamples the concentration, under a Gamma(1, 1) prior.
    prior
        The base distribution, a :class:`NormalInverseWishart` in the units of the data. By
        default it is fitted to the data, by maximising the variational bound. Redundant columns
        are then set aside, and rounded values are spread over their intervals.
    n_sweeps
        A sampler's sweeps, of which the first half are burn-in; or the most rounds of
        variational search.
    n_samples
        The most partitions that a sampler keeps.
    start
        ``"one"`` cluster, or an array of labels. With ``"auto"``, the variational search starts
        from one cluster, and a sampler from the result of that search.
    random_state
        A seed or a generator.
    progress
        Whether to show a progress bar.

    Attributes
    ----------
    labels_
        The cluster of each point, as :meth:`predict` gives it. Larger clusters come first.
    n_clusters_
        How many clusters ``labels_`` has.
    weights_, means_, covariances_
        Each cluster's share, its mean, and the inverse of its expected precision.
    prior_
        The base distribution that was used, in the units of the data.
    lower_bound_
        Variational inference: the bound on the log evidence after each round.
    log_joint_, n_clusters_trace_, alpha_trace_
        Samplers: log p(partition, data), the number of clusters and alpha after each sweep.
    samples_
        Samplers: the kept partitions, one a row. The clusters above are those of the
        :func:`central_sample`, less any that is the likeliest for no point.

    Examples
    --------
    >>> heights = [[151], [153], [150], [154], [188], [191], [190]]
    >>> model = DPGaussianMixture(random_state=0).fit(heights)
    >>> model.labels_.tolist(), model.predict([[185]]).tolist()
    ([0, 0, 0, 0, 1, 1, 1], [1])
    """

    def __init__(
        self,
        inference: str = "variational",
        *,
        alpha: float = 1.0,
        learn_alpha: bool = False,
        prior: NormalInverseWishart | None = None,
        n_sweeps: int = 200,
        n_samples: int = 100,
        start: Any = "auto",
        random_state: Seed = None,
        progress: bool = False,
    ) -> None:
        self.inference = inference
        self.alpha = alpha
        self.learn_alpha = learn_alpha
        self.prior = prior
        self.n_sweeps = n_sweeps
        self.n_samples = n_samples
        self.start = start
        self.random_state = random_state
        self.progress = progress

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Cluster the rows of ``X``. ``y`` is ignored."""
        self._check_settings(("variational", "gibbs", "split-merge", "auxiliary"), ("auto", "one"))
        if self.learn_alpha and self.inference == "variational":
            raise ValueError('learn_alpha needs a sampler, such as inference="split-merge".')
        X, rng = self._check_points(X, reset=True), as_rng(self.random_state)
        self._units = choose_units(X, drop_redundant=self.prior is None)
        points = self._units.standardise(X)
        state = self._first_state(points, rng)
        change_of_units = self._units.log_density_change(X).sum()
        if self.inference == "variational":
            state, bounds = search(state, points, self.n_sweeps, rng, self.progress)
            self.lower_bound_ = bounds + change_of_units
            statistics = state.statistics
            self._set_density(state.prior, [statistics], [expected_weights(state)])
        else:
            state, statistics = self._sample(state, points, rng)
            self.log_joint_ += change_of_units
        del points
        self.prior_ = self._units.restore(state.prior)
        self._set_clusters(state.prior, largest_first(statistics), self._units.standardise(X))
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the likeliest of the fitted clusters for each row."""
        return self._likeliest(self._units_of(X))

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return the probability of each fitted cluster (column) for each row."""
        points = self._units_of(X)
        blocks = log_predictive(self._clusters, self.weights_, points)
        return np.concatenate([softmax(scores, axis=0).T for scores in blocks])

    def score_samples(self, X: ArrayLike) -> np.ndarray:
        """Return the log posterior predictive density at each row. It allows for new clusters."""
        X = self._check_points(X, reset=False)
        blocks = log_predictive(*self._density, self._units.standardise(X))
        log_densities = np.concatenate([logsumexp(scores, axis=0) for scores in blocks])
        return log_densities + self._units.log_density_change(X)

    def score(self, X: ArrayLike, y: None = None) -> float:
        """Return the mean of :meth:`score_samples`."""
        return float(self.score_samples(X).mean())

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "labels_")

    def _check_points(self, X: ArrayLike, reset: bool) -> np.ndarray:
        if not reset:
            check_is_fitted(self)
        points = validate_data(self, X, dtype=np.float64, reset=reset)
        if points.shape[1] > MAX_COLUMNS:
            raise ValueError(
                f"X has {points.shape[1]} columns, and the limit is {MAX_COLUMNS}. "
                "Reduce it first, for example with sklearn.decomposition.PCA."
            )
        if max(points.max(), -points.min()) > LARGEST:
            raise ValueError(f"X has a value beyond {LARGEST:g}. Use larger units.")
        return points

    def _units_of(self, X: ArrayLike) -> np.ndarray:
        points = self._check_points(X, reset=False)
        return self._units.standardise(points)

    def _first_state(self, points: np.ndarray, rng: np.random.Generator) -> Approximation:
        n_dims = points.shape[1]
        if self.prior is None:
            least_scale = np.maximum(undo_rounding(points, rng) ** 2, 1e-10)
            prior = NormalInverseWishart(np.zeros(n_dims), 0.1, 2.0 * n_dims + 2, np.eye(n_dims))
        else:
            least_scale = None
            prior = self._units.standardise_prior(check_prior(self.prior, n_dims))
        statistics = largest_first(cluster_statistics(points, self._given_labels(len(points))))
        return Approximation(statistics, prior, float(self.alpha), least_scale)

    def _sample(
        self, state: Approximation, points: np.ndarray, rng: np.random.Generator
    ) -> tuple[Approximation, np.ndarray]:
        """Run a sampler. Return the state that holds its prior, and the central statistics."""
        labels = self._given_labels(len(points))
        automatic = isinstance(self.start, str) and self.start == "auto"
        if automatic or self.prior is None:
            state, _ = search(state, points, 200, rng, progress=False)
        if automatic:
            self._set_clusters(state.prior, state.statistics, points)
            labels = self.labels_
        chain = CollapsedChain(partial(empty_gaussians, state.prior), points, labels, state.alpha)
        component = ExplicitGaussian(state.prior)

        def auxiliary_move(chain: CollapsedChain, rng: np.random.Generator) -> None:
            phi = component.update(chain.sizes, points, chain.labels, rng)
            chain.relabel(
                auxiliary_sweep(component, points, chain.labels, phi, chain.alpha, rng)[0]
            )

        move = auxiliary_move if self.inference == "auxiliary" else self._collapsed_move
        central = self._run(chain, move, rng)
        statistics = [cluster_statistics(points, sample) for sample in self.samples_]
        weights = [
            rows[:, 0] / (len(points) + alpha)
            for rows, alpha in zip(statistics, self._sample_alphas, strict=True)
        ]
        self._set_density(state.prior, statistics, weights)
        return state, cluster_statistics(points, central)

    def _set_density(
        self, prior: NormalInverseWishart, statistics: list[np.ndarray], weights: list[np.ndarray]
    ) -> None:
        """Average some mixtures. The weight that they leave over goes to a new cluster."""
        shares = np.concatenate(weights) / len(weights)
        rows = np.concatenate([*statistics, np.zeros_like(statistics[0][:1])])
        self._density = posterior(prior, rows), np.append(shares, max(1 - shares.sum(), 1e-300))

    def _set_clusters(
        self, prior: NormalInverseWishart, statistics: np.ndarray, points: np.ndarray
    ) -> None:
        """Keep the components that are the likeliest for some point."""
        self._clusters, self.weights_ = posterior(prior, statistics), statistics[:, 0] + 1e-300
        winners, self.labels_ = np.unique_inverse(self._likeliest(points))
        self.n_clusters_ = len(winners)
        self._clusters = posterior(prior, statistics[winners])
        self.weights_ = self.weights_[winners] / self.weights_[winners].sum()
        self.means_, _, nu, scales = self._units.restore(self._clusters)
        self.covariances_ = scales / nu[:, None, None]

    def _likeliest(self, points: np.ndarray) -> np.ndarray:
        blocks = log_predictive(self._clusters, self.weights_, points)
        return np.concatenate([scores.argmax(axis=0) for scores in blocks])
