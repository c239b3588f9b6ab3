"""Chapter 7's estimators as they are used: good data, awkward data and bad data."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score, homogeneity_score
from sklearn.utils.estimator_checks import check_estimator

from npb_lib.datasets import load_faithful, load_galaxies, load_sotu
from npb_lib.dirichlet import log_marginal_likelihood
from npb_lib.mixtures import (
    DPGaussianMixture,
    DPMultinomialMixture,
    NormalInverseWishart,
    auxiliary_sweep,
    central_sample,
    coclustering,
)
from npb_lib.mixtures._explicit_gaussian import ExplicitGaussian
from npb_lib.mixtures.normal_wishart import cluster_statistics, expected_log_likelihood, posterior
from npb_lib.mixtures.variational import Approximation, expected_log_weights, update
from npb_lib.testing import assert_never_falls

INFERENCES = ["variational", "gibbs", "split-merge", "auxiliary"]
each_inference = pytest.mark.parametrize("inference", INFERENCES)
PRIOR = NormalInverseWishart(np.zeros(2), 0.1, 4.0, np.eye(2))


def blobs(means, n, rng):
    means = np.asarray(means, float)
    truth = rng.permutation(n) % len(means)
    return means[truth] + rng.normal(size=(n, means.shape[1])), truth


def fit(X, rng, inference="variational", **settings):
    return DPGaussianMixture(inference, n_sweeps=20, random_state=rng, **settings).fit(X)


@pytest.mark.parametrize("shape", [(100_000, 2), (20_000, 10)])
def test_the_defaults_find_ten_gaussians(rng, shape):
    grid = [(6 * i, 6 * j) for i in range(5) for j in range(2)]
    means = grid if shape[1] == 2 else rng.normal(0, 2, (10, 10))
    X, truth = blobs(means, shape[0], rng)
    model = DPGaussianMixture(random_state=rng).fit(X)
    best = adjusted_rand_score(truth, cdist(X, means).argmin(axis=1))
    assert adjusted_rand_score(truth, model.labels_) > best - 0.01
    assert cdist(means, model.means_).min(axis=1).max() < 0.3
    assert np.abs(model.covariances_ - np.eye(shape[1])).max() < 0.3
    assert_never_falls(model.lower_bound_)


def test_memory_is_a_small_multiple_of_the_data(rng):
    X, _ = blobs([(9 * i, 0) for i in range(10)], 200_000, rng)
    tracemalloc.start()
    fit(X, rng)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12 * X.nbytes


@pytest.mark.parametrize("least_scale", [None, np.full(2, 1e-3)])
def test_no_update_lowers_the_bound(rng, least_scale):
    X, _ = blobs([(0, 0), (2, 1), (5, 5)], 200, rng)
    state = Approximation(cluster_statistics(X, rng.integers(8, size=200)), PRIOR, 2.5, least_scale)
    bounds = [(state := update(state, X)).bound for _ in range(150)]
    assert_never_falls(bounds)
    assert bounds[-1] > bounds[0] + 10


def test_the_expectations_match_simulation(rng):
    X, n = rng.normal(size=(6, 2)), 4000
    clusters = posterior(PRIOR, cluster_statistics(X, np.zeros(6, int)))
    mean, kappa, nu, scale = (field[0] for field in clusters)
    covariances = stats.invwishart.rvs(nu, scale, n, random_state=rng)
    noise = np.linalg.cholesky(covariances / kappa) @ rng.normal(size=(n, 2, 1))
    shifts = X[0, :, None] - mean[:, None] - noise
    distances = (shifts.mT @ np.linalg.solve(covariances, shifts)).ravel()
    draws = -(distances + np.linalg.slogdet(2 * np.pi * covariances).logabsdet) / 2
    expected = expected_log_likelihood(clusters) @ cluster_statistics(X[:1], np.zeros(1, int))[0]
    assert abs(draws.mean() - expected[0]) < 6 * stats.sem(draws)

    draws = np.log(rng.beta(4 + 2.5, 6, n) * rng.beta(4, 1 + 2.5, n))
    expected = expected_log_weights(np.array([5.0, 3.0, 1.0]), 2.5)[1]
    assert abs(draws.mean() - expected) < 6 * stats.sem(draws)


@pytest.mark.parametrize("inference", ["variational", "split-merge"])
def test_scikit_learns_estimator_checks(inference):
    check_estimator(DPGaussianMixture(inference, n_sweeps=6), on_skip=None)


@each_inference
def test_the_density_integrates_to_one(rng, inference):
    X = 100 * blobs([[0], [8]], 12, rng)[0]
    angles, width = np.linspace(-np.pi / 2, np.pi / 2, 20_001, retstep=True)
    grid = 1000 * np.tan(angles[1:-1])
    density = np.exp(fit(X, rng, inference, alpha=3).score_samples(grid[:, None]))
    assert (density * (1000 + grid**2 / 1000)).sum() * width == pytest.approx(1, abs=1e-3)


@each_inference
def test_labels_agree_and_repeat(rng, inference):
    X, _ = blobs([(0, 0), (3, 0), (0, 9)], 90, rng)
    model = fit(X, 5, inference)
    assert (model.labels_ == model.predict(X)).all()
    assert (model.labels_ == model.predict_proba(X).argmax(axis=1)).all()
    assert (model.labels_ == pickle.loads(pickle.dumps(model)).fit_predict(X)).all()
    assert set(model.labels_) == set(range(model.n_clusters_))


@each_inference
@pytest.mark.parametrize("n_copies", [1, 40])
def test_one_distinct_point_is_one_cluster(rng, inference, n_copies):
    model = fit([[3.0, -7.0]] * n_copies, rng, inference)
    assert model.n_clusters_ == 1
    assert model.means_[0] == pytest.approx([3, -7])
    near, far = model.score_samples([[3, -7], [30, -7]])
    assert near > far > -np.inf


@each_inference
def test_duplicates_stay_together(rng, inference):
    truth = np.repeat([0, 1, 2], 30)
    model = fit(np.array([[0, 0], [5, 5], [10, 0]])[truth], rng, inference)
    assert adjusted_rand_score(truth, model.labels_) == 1


AWKWARD = {
    "constant columns": lambda X, rng: np.c_[X, np.full((len(X), 6), 0.1)],
    "a sum of columns": lambda X, rng: np.c_[X, X.sum(axis=1) + 5, 2 * X],
    "scales": lambda X, rng: X * [1e-120, 1e120],
    "offset": lambda X, rng: X + 1e12,
    "rounded": lambda X, rng: X.round(),
    "an outlier": lambda X, rng: np.r_[X[:-1], [[1e9, 1e9]]],
    "distant groups": lambda X, rng: X + 1e4 * (X[:, :1] > 15),
    "loud noise": lambda X, rng: np.c_[X, rng.normal(0, 1000, (len(X), 5))],
}


@pytest.mark.parametrize("inference", ["variational", "split-merge"])
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_columns_do_not_hide_clusters(rng, inference, case):
    X, truth = blobs([(0, 0), (10, 0), (20, 0)], 900, rng)
    X = AWKWARD[case](X, rng)
    model = fit(X, rng, inference)
    # A sample from the posterior may well spend two tables on one cloud.
    assert adjusted_rand_score(truth, model.labels_) > (0.97 if inference == "variational" else 0.5)
    assert homogeneity_score(truth, model.labels_) > 0.97
    assert np.isfinite(model.score_samples(X)).all()
    first = model.labels_ == 0
    assert (np.abs(model.means_[0] - X[first].mean(axis=0)) <= X[first].std(axis=0) + 1e-9).all()


@pytest.mark.parametrize("case", ["constant columns", "a sum of columns", "one-hot"])
def test_covariances_are_not_singular(rng, case):
    X, truth = blobs([(0, 0), (10, 0), (20, 0)], 150, rng)
    X = np.c_[X, np.eye(3)[truth]] if case == "one-hot" else AWKWARD[case](X, rng)
    model = fit(X, rng)
    for k, (mean, covariance) in enumerate(zip(model.means_, model.covariances_, strict=True)):
        assert stats.multivariate_normal(mean, covariance).logpdf(X[model.labels_ == k]).min() > -99
    assert np.isfinite(fit(X, rng, prior=model.prior_).lower_bound_).all()


def test_samples_follow_the_fitted_gaussians(rng):
    X, _ = blobs([(0, 0), (0, 0), (20, 0)], 600, rng)
    model = fit(X @ [[1, 2], [0, 1]], rng)
    points, labels = model.sample(40_000)
    assert np.bincount(labels) / 40_000 == pytest.approx(model.weights_, abs=0.02)
    assert points[labels == 0].mean(axis=0) == pytest.approx(model.means_[0], abs=0.1)
    assert np.cov(points[labels == 0].T) == pytest.approx(model.covariances_[0], rel=0.1)


@pytest.mark.parametrize("prior", [None, PRIOR])
@pytest.mark.parametrize("inference", INFERENCES[1:])
def test_a_warm_start_continues_the_chain(rng, inference, prior):
    X = blobs([(0, 0), (4, 0)], 40, rng)[0].round()
    whole = fit(X, 3, inference, prior=prior, learn_alpha=True)
    halves = clone(whole).set_params(n_sweeps=10, warm_start=True).fit(X)
    halves = pickle.loads(pickle.dumps(halves)).fit(X)
    for name in ("log_joint_", "alpha_trace_", "samples_", "covariances_"):
        assert np.array_equal(getattr(halves, name), getattr(whole, name))
    with pytest.raises(ValueError, match="data changed"):
        halves.fit(X[1:])
    assert halves.score(X) == whole.score(X)


def test_a_warm_start_continues_the_search(rng):
    X = blobs([(10 * i, 0) for i in range(6)], 600, rng)[0].round()
    model = DPGaussianMixture(n_sweeps=1, warm_start=True, random_state=rng).fit(X)
    first = model.lower_bound_[0]
    assert model.set_params(n_sweeps=50).fit(X).lower_bound_[0] == first
    assert_never_falls(model.lower_bound_)
    assert len(model.lower_bound_) > 1


def test_a_rare_cluster_is_found(rng):
    X = rng.normal(size=(50_000, 2))
    X[:20] += 12
    assert np.bincount(fit(X, rng).labels_).tolist() == [49_980, 20]


def test_a_crowd_of_components_on_one_gaussian_is_merged(rng):
    X = rng.normal(size=(50_000, 2))
    assert fit(X, rng, start=cdist(X, X[:7]).argmin(axis=1)).n_clusters_ == 1


SHAPES = st.tuples(st.integers(1, 14), st.integers(1, 4))


@given(arrays(float, SHAPES, elements=st.floats(-1e9, 1e9)), st.sampled_from(INFERENCES))
def test_any_array_gives_a_finite_answer_or_a_clear_refusal(X, inference):
    try:
        model = DPGaussianMixture(inference, n_sweeps=4, random_state=0).fit(X)
    except ValueError as error:
        assert "from its column's median" in str(error)
        return
    trace = model.lower_bound_ if inference == "variational" else model.log_joint_
    for values in (trace, model.score_samples(X), model.means_, model.covariances_):
        assert np.isfinite(values).all()
    assert model.predict_proba(X).sum(axis=1) == pytest.approx(1)
    assert np.isfinite(model.sample(5)[0]).all()  # by Cholesky factors of the covariances


@pytest.mark.parametrize(
    ("X", "settings", "message"),
    [
        ([[1.0], [np.nan]], {}, "NaN"),
        ([[1.0], [1e200]], {}, "larger units"),
        ([[1.0], [2.0], [3.0], [1e99]], {}, "missing value"),
        (np.zeros((2, 501)), {}, "limit is 500"),
        ([[1.0]], {"inference": "em"}, "inference must be"),
        ([[1.0]], {"alpha": 0}, "alpha must be"),
        ([[1.0]], {"learn_alpha": True}, "needs a sampler"),
        ([[1.0]], {"start": [0, 1]}, "one for each"),
        ([[1.0]], {"start": [-1]}, "0 or more"),
        ([[1.0]], {"prior": PRIOR}, "prior.mean"),
        ([[1.0, 2.0]], {"prior": PRIOR._replace(scale=np.ones((2, 2)))}, "positive definite"),
        ([[1.0, 2.0]], {"prior": PRIOR._replace(nu=1)}, "prior.nu"),
        ([[1.0, 2.0]], {"prior": PRIOR._replace(mean=1e20)}, "different scale"),
    ],
)
def test_bad_input_is_refused(X, settings, message):
    with pytest.raises(ValueError, match=message):
        DPGaussianMixture(**settings).fit(X)


def test_auxiliary_sweep_refuses_what_it_cannot_use(rng):
    component, X = ExplicitGaussian(PRIOR), np.zeros((2, 2))
    phi = component.draw_prior(1, rng)
    with pytest.raises(ValueError, match="only 1 rows"):
        auxiliary_sweep(component, X, [0, 1], phi, 1.0, rng)
    with pytest.raises(ValueError, match="NaN"):
        auxiliary_sweep(component, X * np.nan, [0, 0], phi, 1.0, rng)


@pytest.mark.parametrize("columns", [["height", "age"], [0, 1], [1990, 2000]])
def test_reordered_columns_are_refused(rng, columns):
    frame = pd.DataFrame(rng.normal(size=(20, 2)), columns=columns)
    with pytest.raises(ValueError, match="order"):
        fit(frame, rng).predict(frame[columns[::-1]])


def test_a_refit_forgets_the_last_inference(rng):
    model = fit([[1.0], [2.0]], rng, "gibbs")
    assert not hasattr(model.set_params(inference="variational").fit([[1.0]]), "samples_")


def test_documents_are_clustered(rng):
    topics, truth = rng.dirichlet(np.full(200, 0.1), 5), np.arange(160) % 5
    counts = rng.multinomial(80, topics[truth])
    model = DPMultinomialMixture(n_sweeps=40, random_state=rng).fit(counts[:150])
    assert adjusted_rand_score(truth, np.r_[model.labels_, model.predict(counts[150:])]) > 0.95
    assert model.word_probabilities_.sum(axis=1) == pytest.approx(1)
    assert model.predict(np.zeros((1, 200), int)).tolist() == [0]


def test_the_defaults_separate_eras_though_function_words_are_left_in(rng):
    """From one cluster, the chain may not make a single split in 200 sweeps."""
    speeches = load_sotu()
    openings = [speech.words()[:500] for speech in speeches]
    model = DPMultinomialMixture(n_sweeps=20, random_state=rng).fit(openings)
    years = np.array([speech.year for speech in speeches])
    assert not set(model.labels_[years < 1850]) & set(model.labels_[years > 1980])
    assert model.n_clusters_ < 10


def test_the_default_eta_makes_the_whole_corpus_most_probable(rng):
    counts = rng.multinomial(100, rng.dirichlet(np.full(500, 0.2)), size=50)
    eta = DPMultinomialMixture(n_sweeps=1).fit(counts).eta_
    fits = [log_marginal_likelihood(counts.sum(axis=0), eta * scale) for scale in (0.95, 1, 1.05)]
    assert np.argmax(fits) == 1


@given(arrays(int, st.tuples(st.integers(1, 6), st.integers(1, 15)), elements=st.integers(-1, 14)))
def test_the_central_sample_is_nearest_to_the_coclustering_matrix(samples):
    together = coclustering(samples)
    losses = [((coclustering([labels]) - together) ** 2).sum() for labels in samples]
    assert losses[central_sample(samples)] == pytest.approx(min(losses))


def test_summaries_refuse_bad_samples():
    with pytest.raises(ValueError, match="a row for each sample"):
        central_sample([0, 1])
    with pytest.raises(ValueError, match="limited to"):
        coclustering(np.zeros((1, 10_001), int))


def test_galaxies(corpus):
    corpus("galaxies")
    velocities = load_galaxies()
    assert velocities.shape == (82, 1)
    assert 26960 in velocities and 26690 not in velocities


def test_old_faithful_has_short_and_long_eruptions(corpus, rng):
    corpus("faithful")
    X = load_faithful()
    assert X.shape == (272, 2)
    labels = fit(X, rng).labels_
    assert not set(labels[X[:, 0] < 2.2]) & set(labels[X[:, 0] > 4])


def test_the_galaxies_outlying_groups_are_found(corpus, rng):
    """One narrow and one wide Gaussian about the same centre are a local optimum."""
    corpus("galaxies")
    X = load_galaxies()
    labels = fit(X, rng).labels_
    assert not set(labels[X[:, 0] < 11_000]) & set(labels[X[:, 0] > 11_000])
