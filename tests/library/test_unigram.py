import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from npb_lib.dirichlet import draw_dirichlet, log_marginal_likelihood
from npb_lib.unigram import UnigramModel, best_concentration

TEXTS = st.lists(st.lists(st.sampled_from(["a", "b", "c", "d", "<unk>"]), max_size=8)).filter(any)


@given(TEXTS, st.none() | st.floats(1e-6, 1e6), st.sampled_from([None, ["z"], ["c", "<unk>", "z"]]))
def test_probabilities_sum_to_one(texts, alpha, vocabulary):
    model = UnigramModel(alpha, vocabulary=vocabulary).fit(texts)
    assert sum(map(model.prob, model.vocabulary_)) == pytest.approx(1)
    assert model.prob("never seen") == model.prob("<unk>") > 0
    assert model.counts_.sum() == sum(map(len, texts))
    assert 1 <= model.perplexity(texts) <= len(model.vocabulary_) * (1 + 1e-9)


def test_a_small_case_by_hand():
    model = UnigramModel(4, vocabulary=["a", "b"], base=[0.5, 0.25, 0.25])
    model.fit([["a", "x"], [], ["y", "a"]])
    assert model.probabilities_ == pytest.approx([4 / 8, 1 / 8, 3 / 8])
    assert model.perplexity([["a"], ["b"]]) == pytest.approx(4)
    assert np.exp(model.log_marginal_likelihood_) == pytest.approx(2 / 4 * 1 / 5 * 2 / 6 * 3 / 7)


def test_the_concentration_is_recovered(rng):
    base = np.full(200, 1 / 200)
    counts = rng.multinomial(500, draw_dirichlet(50 * base, size=100, random_state=rng))
    assert best_concentration(counts, base) == pytest.approx(50, rel=0.15)


@given(st.lists(st.integers(0, 50), min_size=3, max_size=3))
def test_no_concentration_beats_the_best(counts):
    base = np.array([0.9, 0.09, 0.01])
    others = [log_marginal_likelihood(counts, alpha * base) for alpha in np.logspace(-2, 6, 30)]
    best = log_marginal_likelihood(counts, best_concentration(counts, base) * base)
    assert best >= max(others) - 1e-3


def test_it_clones_and_pickles():
    model = UnigramModel(vocabulary=["a", "b"]).fit([["a", "a", "c"]])
    assert clone(model).fit([["a", "a", "c"]]).alpha_ == model.alpha_
    assert pickle.loads(pickle.dumps(model)).prob("b") == model.prob("b")


@pytest.mark.parametrize(
    ("settings", "error", "message"),
    [
        ({"alpha": 0}, ValueError, "alpha must be"),
        ({"vocabulary": "abc"}, TypeError, "list of words"),
        ({"base": [0.5, 0.5]}, ValueError, "vocabulary too"),
        ({"vocabulary": ["a", "b"], "base": [0.5, 0.5]}, ValueError, "3 probabilities"),
        ({"vocabulary": ["a"], "base": [1, 0]}, ValueError, "above 0"),
    ],
)
def test_bad_settings_are_refused(settings, error, message):
    with pytest.raises(error, match=message):
        UnigramModel(**settings).fit([["a"]])


def test_scoring_needs_a_fit_and_some_words():
    with pytest.raises(NotFittedError):
        UnigramModel().perplexity([["a"]])
    with pytest.raises(ValueError, match="no words"):
        UnigramModel().fit([["a"]]).perplexity([[]])
    with pytest.raises(TypeError, match="not a list of tokens"):
        UnigramModel().fit([["a"]]).perplexity(["a", "b"])
