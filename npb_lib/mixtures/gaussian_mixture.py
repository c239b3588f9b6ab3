"""The Dirichlet process mixture of Gaussians, as a scikit-learn estimator."""

import copy
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp, softmax
from sklearn.utils.validation import check_is_fitted

from npb_lib._core.columns import check_rows, record_columns
from npb_lib._core.validation import Seed, as_rng, check_count
from npb_lib.fitting import Run
from npb_lib.mixtures._base import BaseDPMixture, Progress
from npb_lib.mixtures._explicit_gaussian import ExplicitGaussian
from npb_lib.mixtures._gaussians import empty_gaussians
from npb_lib.mixtures._units import Units, choose_units, undo_rounding
from npb_lib.mixtures.auxiliary import auxiliary_sweep
from npb_lib.mixtures.collapsed import CollapsedChain
from npb_lib.mixtures.normal_wishart import (
    NormalInverseWishart,
    check_prior,
    cluster_statistics,
    log_predictive,
    posterior,
)
from npb_lib.mixtures.search import search
from npb_lib.mixtures.variational import Approximation, expected_weights, largest_first

#: Each cluster has a full covariance matrix, so time and memory grow with the square of this.
MAX_COLUMNS = 500
#: The largest magnitude of a value, so that a variance can be stored.
LARGEST = 1e150


@dataclass(kw_only=True)
class _Progress(Progress):
    #: The prior that is in use, and for variational inference the best state so far.
    approximation: Approximation
    #: A copy of the generator as it first was, with which rounding can be undone alike again.
    first_rng: np.random.Generator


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
    warm_start
        Whether ``fit`` goes on with the last run, on the same data, for ``n_sweeps`` more.

    Attributes
    ----------
    labels_
        The cluster of each point, as :meth:`predict` gives it. Larger clusters come first.
    n_clusters_
        How many clusters ``labels_`` has.
    weights_
        Each cluster's share of the points.
    means_
        Each cluster's mean.
    covariances_
        The inverse of each cluster's expected precision. A column that was set aside varies about
        its expected value by a thousandth of its typical deviation, so none is singular.
    prior_
        The base distribution that was used, in the units of the data.
    lower_bound_
        Variational inference: the bound on the log evidence after each round.
    log_joint_
        Samplers: log p(partition, data) after each sweep.
    n_clusters_trace_
        Samplers: the number of clusters after each sweep.
    alpha_trace_
        Samplers: the concentration after each sweep.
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
        warm_start: bool = False,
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
        self.warm_start = warm_start

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Cluster the rows of ``X``. ``y`` is ignored."""
        self._check_settings(("variational", "gibbs", "split-merge", "auxiliary"), ("auto", "one"))
        if self.learn_alpha and self.inference == "variational":
            raise ValueError('learn_alpha needs a sampler, such as inference="split-merge".')
        continuing = self.warm_start and self.__sklearn_is_fitted__()
        given, X = X, self._check_points(X, fitted=continuing)
        units = choose_units(X, drop_redundant=self.prior is None)
        run = self._start_or_continue(partial(self._start, X, units), X)
        if not continuing:
            record_columns(self, given, X)
        self._units = units
        change_of_units = units.log_density_change(X).sum()
        if self.inference == "variational":
            statistics = self._search(run, units.standardise(X))
            self.lower_bound_ = run.trace + change_of_units
        else:
            statistics = self._sample_partitions(run)
            self.log_joint_ = run.trace + change_of_units
        prior = run.state.approximation.prior
        # Each column that was set aside takes one from nu in the others' marginal distribution.
        self.prior_ = units.restore(prior)._replace(nu=prior.nu + (X.shape[1] - len(units.kept)))
        self._set_clusters(prior, largest_first(statistics), units.standardise(X))
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the likeliest of the fitted clusters for each row."""
        points = self._units_of(X)
        return _likeliest(self._clusters, self.weights_, points)

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return the probability of each fitted cluster (column) for each row."""
        points = self._units_of(X)
        blocks = log_predictive(self._clusters, self.weights_, points)
        return np.concatenate([softmax(scores, axis=0).T for scores in blocks])

    def score_samples(self, X: ArrayLike) -> np.ndarray:
        """Return the log posterior predictive density at each row. It allows for new clusters."""
        X = self._check_points(X)
        blocks = log_predictive(*self._density, self._units.standardise(X))
        log_densities = np.concatenate([logsumexp(scores, axis=0) for scores in blocks])
        return log_densities + self._units.log_density_change(X)

    def score(self, X: ArrayLike, y: None = None) -> float:
        """Return the mean of :meth:`score_samples`."""
        return float(self.score_samples(X).mean())

    def sample(
        self, n_samples: int = 1, random_state: Seed = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Draw points from the fitted clusters' Gaussians. Return them, and their labels.

        ``random_state`` is by default the model's own.
        """
        check_is_fitted(self)
        rng = as_rng(self.random_state if random_state is None else random_state)
        n_samples = check_count("n_samples", n_samples, minimum=1)
        labels = rng.choice(self.n_clusters_, n_samples, p=self.weights_)
        X = rng.standard_normal((n_samples, self.n_features_in_))
        for k, root in enumerate(np.linalg.cholesky(self.covariances_)):
            X[labels == k] = self.means_[k] + X[labels == k] @ root.T
        return X, labels

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "labels_")

    def _check_points(self, X: ArrayLike, fitted: bool = True) -> np.ndarray:
        points = check_rows(self, X, fitted)
        if points.shape[1] > MAX_COLUMNS:
            raise ValueError(
                f"X has {points.shape[1]} columns, and the limit is {MAX_COLUMNS}. "
                "Reduce it first, for example with sklearn.decomposition.PCA."
            )
        if max(points.max(), -points.min()) > LARGEST:
            raise ValueError(f"X has a value beyond {LARGEST:g}. Use larger units.")
        return points

    def _units_of(self, X: ArrayLike) -> np.ndarray:
        points = self._check_points(X)
        return self._units.standardise(points)

    def _start(self, X: np.ndarray, units: Units) -> _Progress:
        rng, n_dims = as_rng(self.random_state), len(units.kept)
        first_rng, points = copy.deepcopy(rng), units.standardise(X)
        if self.prior is None:
            least_scale = np.maximum(undo_rounding(points, rng) ** 2, 1e-10)
            prior = NormalInverseWishart(np.zeros(n_dims), 0.1, 2.0 * n_dims + 2, np.eye(n_dims))
        else:
            least_scale, prior = None, units.standardise_prior(check_prior(self.prior, n_dims))
        labels, chain = self._given_labels(len(points)), None
        statistics = largest_first(cluster_statistics(points, labels))
        state = Approximation(statistics, prior, float(self.alpha), least_scale)
        if self.inference != "variational":
            automatic = isinstance(self.start, str) and self.start == "auto"
            if automatic or self.prior is None:
                state, _ = search(state, points, 200, rng, progress=False)
            if automatic:
                clusters = posterior(state.prior, state.statistics)
                labels = _likeliest(clusters, state.statistics[:, 0] + 1e-300, points)
            empty = partial(empty_gaussians, state.prior)
            chain = CollapsedChain(empty, points, labels, state.alpha)
        return _Progress(rng, chain, approximation=state, first_rng=first_rng)

    def _search(self, run: Run[_Progress], points: np.ndarray) -> np.ndarray:
        """Run the variational search, and return the statistics of the components that it finds."""
        if self.prior is None:
            undo_rounding(points, copy.deepcopy(run.state.first_rng))
        state, bounds = search(
            run.state.approximation, points, self.n_sweeps, run.state.rng, self.progress
        )
        run.state.approximation, run.trace = state, np.append(run.trace, bounds)
        self._set_density(state.prior, [state.statistics], [expected_weights(state)])
        return state.statistics

    def _sample_partitions(self, run: Run[_Progress]) -> np.ndarray:
        """Run a sampler, and return the statistics of the central sample's clusters."""
        central, points = self._sample(run), run.state.chain.data
        statistics = [cluster_statistics(points, sample) for sample in self.samples_]
        weights = [
            rows[:, 0] / (len(points) + concentration)
            for rows, concentration in zip(statistics, self._sample_alphas, strict=True)
        ]
        self._set_density(run.state.approximation.prior, statistics, weights)
        return cluster_statistics(points, central)

    def _move(self, chain: CollapsedChain, state: _Progress) -> None:
        if self.inference != "auxiliary":
            super()._move(chain, state)
            return
        component, points, rng = ExplicitGaussian(state.approximation.prior), chain.data, state.rng
        phi = component.update(chain.sizes, points, chain.labels, rng)
        labels, _ = auxiliary_sweep(component, points, chain.labels, phi, chain.concentration, rng)
        chain.relabel(labels)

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
        sizes = statistics[:, 0] + 1e-300
        likeliest = _likeliest(posterior(prior, statistics), sizes, points)
        winners, self.labels_ = np.unique_inverse(likeliest)
        self.n_clusters_ = len(winners)
        self._clusters = posterior(prior, statistics[winners])
        self.weights_ = sizes[winners] / sizes[winners].sum()
        self.means_, _, nu, scales = self._units.restore(self._clusters)
        self.covariances_ = scales / nu[:, None, None]


def _likeliest(clusters: NormalInverseWishart, weights: np.ndarray, X: np.ndarray) -> np.ndarray:
    blocks = log_predictive(clusters, weights, X)
    return np.concatenate([scores.argmax(axis=0) for scores in blocks])
