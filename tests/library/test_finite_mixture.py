import itertools
import math
import pickle
import signal
from collections import Counter

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import adjusted_rand_score

from npb_lib.components import add_log_predictives
from npb_lib.finite_mixture import MultinomialMixture
from npb_lib.finite_mixture.em import EM
from npb_lib.finite_mixture.gibbs import CollapsedGibbs, Gibbs, collapsed_sweep, uncollapsed_sweep
from npb_lib.finite_mixture.model import Prior, log_joint
from npb_lib.testing import (
    assert_geweke,
    assert_matches_exact,
    assert_never_falls,
    normalise_logs,
)

METHODS = ["collapsed", "gibbs", "em"]
COUNTS = np.array([[3, 0, 0], [1, 1, 0], [0, 2, 1]])
PRIOR = Prior(n_components=2, alpha=1.6, eta=0.7)
NOTES = [["rum", "parrot"] * 5, ["smoke", "star"] * 5, [], ["rum"] * 8]


def log_joint_by_urn(counts, labels, prior):
    """The generative story, one draw at a time. It shares no code with the library."""
    n_components, alpha, eta = prior
    sizes, totals, seen, result = Counter(), Counter(), Counter(), 0.0
    for j, (row, k) in enumerate(zip(counts, labels, strict=True)):
        result += math.log((sizes[k] + alpha / n_components) / (j + alpha))
        sizes[k] += 1
        for word in np.repeat(np.arange(len(row)), row):
            result += math.log((seen[k, word] + eta) / (totals[k] + len(row) * eta))
            seen[k, word] += 1
            totals[k] += 1
    return result


def exact_posterior(prior):
    labellings = itertools.product(range(prior.n_components), repeat=len(COUNTS))
    return normalise_logs({z: log_joint_by_urn(COUNTS, z, prior) for z in labellings})


def synthetic(rng, n_documents, n_components, length):
    labels = np.arange(n_documents) % n_components
    topics = rng.dirichlet(np.full(200, 0.1), size=n_components)
    return rng.multinomial(length, topics[labels]), labels


@pytest.mark.parametrize(("method", "n_components"), [(CollapsedGibbs, 3), (Gibbs, 2)])
def test_samplers_visit_the_exact_posterior(rng, method, n_components):
    prior = PRIOR._replace(n_components=n_components)
    sampler = method(sparse.csr_array(COUNTS), np.zeros(3, dtype=int), prior, rng)

    def step():
        sampler.sweep()
        return tuple(sampler.labels.tolist())

    assert_matches_exact(step, exact_posterior(prior), 20_000)


@pytest.mark.parametrize(
    ("method", "function", "right", "wrong"),
    [
        (
            CollapsedGibbs,
            collapsed_sweep,
            "sizes[k] + pseudocount",
            "sizes[k] + 3 * pseudocount",
        ),
        (
            CollapsedGibbs,
            add_log_predictives,
            "rising[seen[k] + count] - rising[seen[k]]",
            "count * (rising[seen[k] + 1] - rising[seen[k]])",
        ),
        (Gibbs, uncollapsed_sweep, "n + eta", "n + 4 * eta"),
    ],
)
def test_enumeration_catches_bugs(catches_bug, method, function, right, wrong):
    test = test_samplers_visit_the_exact_posterior
    catches_bug(test, function, right, wrong, method=method, n_components=2)


def test_gibbs_draws_its_parameters_rightly(rng):
    def with_documents(weights, word_probabilities, labels):
        return weights, word_probabilities, labels, rng.multinomial(2, word_probabilities[labels])

    def forward():
        weights = rng.dirichlet([PRIOR.alpha / 2] * 2)
        word_probabilities = rng.dirichlet([PRIOR.eta] * 2, size=2)
        return with_documents(weights, word_probabilities, rng.choice(2, size=2, p=weights))

    def step(state):
        sampler = Gibbs(state[3], state[2], PRIOR, rng)
        sampler.sweep()
        return with_documents(sampler.weights, sampler.word_probabilities, sampler.labels)

    def statistics(state):
        weights, word_probabilities, labels, counts = state
        fit = word_probabilities[labels[0]] @ counts[0]
        return {"weight": weights[0], "own weight": weights[labels[0]], "fit": fit}

    assert_geweke(forward, step, statistics, 8000)


def test_geweke_catches_a_bug(catches_bug):
    test = test_gibbs_draws_its_parameters_rightly
    catches_bug(
        test, uncollapsed_sweep, "concentration / n_components", "concentration * n_components"
    )


def test_the_estimator_samples_the_posterior_once_annealing_ends(rng):
    model = MultinomialMixture(**PRIOR._asdict(), n_sweeps=16_000, n_chains=1, keep_samples=True)
    samples = iter(model.set_params(random_state=rng).fit(COUNTS).samples_[0, 8000:].tolist())
    assert_matches_exact(lambda: tuple(next(samples)), exact_posterior(PRIOR), 8000, burn_in=0)


@pytest.mark.parametrize("inference", ["collapsed", "gibbs"])
def test_traces_hold_the_log_joint_of_the_samples(rng, inference):
    settings = {"inference": inference, "n_sweeps": 6, "keep_samples": True, "random_state": rng}
    model = MultinomialMixture(**PRIOR._asdict(), **settings).fit(COUNTS)
    expected = [[log_joint_by_urn(COUNTS, z, PRIOR) for z in chain] for chain in model.samples_]
    assert model.traces_ == pytest.approx(np.array(expected))
    assert model.log_joint_[-1] == pytest.approx(log_joint(COUNTS, model.labels_, PRIOR))


def test_em_never_falls(rng):
    counts, _ = synthetic(rng, 60, 4, length=3)
    model = MultinomialMixture(5, inference="em", anneal=False, random_state=rng).fit(counts)
    for trace in model.traces_:
        assert_never_falls(trace)
        assert trace[-1] > trace[0]


def test_one_em_step_by_hand(rng):
    em = EM(np.array([[2, 0], [0, 1]]), np.array([0, 1]), Prior(2, 2.0, 1.0), rng)
    em.sweep()  # the components are (3/4, 1/4) and (1/3, 2/3), with equal weights
    assert em.shares[:, 0] == pytest.approx([81 / 97, 3 / 11])


@pytest.mark.parametrize("inference", METHODS)
@pytest.mark.parametrize("length", [40, 1000])
def test_defaults_recover_separate_components(rng, inference, length):
    counts, truth = synthetic(rng, 150, 3, length)
    model = MultinomialMixture(3, inference=inference, random_state=rng).fit(counts[:120])
    labels = np.concatenate([model.labels_, model.predict(counts[120:])])
    assert adjusted_rand_score(truth, labels) > 0.95


@pytest.mark.filterwarnings("error")
@given(
    arrays(int, array_shapes(min_dims=2, max_dims=2), elements=st.sampled_from([0, 1, 2, 900])),
    st.sampled_from(METHODS),
    st.integers(1, 6),
    st.sampled_from([1e-100, 0.5, 1e100]),
    st.sampled_from([1e-100, 0.5, 1e100]),
)
def test_any_counts_give_proper_distributions(counts, inference, n_components, alpha, eta):
    assume(counts.any())
    settings = {"alpha": alpha, "eta": eta, "inference": inference, "n_sweeps": 4}
    model = MultinomialMixture(n_components, **settings, random_state=0).fit(counts)
    assert np.isfinite(model.traces_).all()
    assert model.predict_proba(counts).sum(axis=1) == pytest.approx(1)
    words = np.eye(counts.shape[1], dtype=int)
    pairs = (words[:, None] + words).reshape(-1, len(words))
    assert np.exp(model.score_samples(pairs)).sum() == pytest.approx(1)


@pytest.mark.parametrize("inference", METHODS)
def test_clone_and_pickle_give_the_same_model(inference):
    model = MultinomialMixture(2, inference=inference, n_sweeps=10, random_state=3).fit(NOTES)
    for other in clone(model).fit(NOTES), pickle.loads(pickle.dumps(model)):
        assert (other.traces_ == model.traces_).all()
        assert other.score(NOTES) == model.score(NOTES)


def test_unknown_words_are_ignored(rng):
    model = MultinomialMixture(2, random_state=rng).fit(NOTES)
    assert model.predict_proba([["gold"]])[0] == pytest.approx(model.weights_)
    assert model.score([["rum", "gold"]]) == model.score([["rum"]])
    with pytest.raises(ValueError, match="no word"):
        model.score([["gold"]])


def test_ctrl_c_leaves_a_usable_model(monkeypatch):
    monkeypatch.setattr(EM, "sweep", lambda *_: signal.raise_signal(signal.SIGINT) or 0.0)
    with pytest.warns(UserWarning, match="Interrupted"):
        model = MultinomialMixture(inference="em", n_chains=3).fit(NOTES)
    assert model.traces_.shape == (1, 1)
    assert len(model.predict(NOTES)) == len(NOTES)
    monkeypatch.undo()
    assert model.set_params(warm_start=True, n_sweeps=5).fit(NOTES).traces_.shape == (3, 6)


@pytest.mark.parametrize("inference", METHODS)
def test_any_number_of_jobs_gives_the_same_chains(rng, inference):
    counts, _ = synthetic(rng, 60, 4, length=3)
    settings = {"inference": inference, "n_sweeps": 20, "keep_samples": True, "random_state": 1}
    one, two = (MultinomialMixture(**settings, n_jobs=n).fit(counts) for n in (1, 2))
    assert np.array_equal(one.samples_, two.samples_)
    assert np.array_equal(one.traces_, two.traces_)


@pytest.mark.parametrize(
    "settings",
    [
        {"n_components": 0},
        {"n_components": 2.5},
        {"n_components": 10**9},
        {"alpha": 0},
        {"eta": np.nan},
        {"eta": 1e-320},
        {"inference": "variational"},
        {"n_sweeps": 0},
        {"n_chains": 0},
        {"keep_samples": True, "n_sweeps": 10**9},
    ],
)
def test_bad_settings_are_named(settings):
    with pytest.raises((TypeError, ValueError), match=next(iter(settings))):
        MultinomialMixture(**settings).fit(NOTES)


@pytest.mark.parametrize("documents", [[], [[]], ["a text"], np.array([[0.5]]), np.array([[-1]])])
def test_bad_documents_are_refused(documents):
    with pytest.raises((TypeError, ValueError), match="documents"):
        MultinomialMixture().fit(documents)


def test_predicting_needs_a_fit():
    with pytest.raises(NotFittedError):
        MultinomialMixture().predict(NOTES)
