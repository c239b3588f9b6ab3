"""LDA and HDP as their users meet them."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from npb_lib.datasets import load_ap
from npb_lib.topics import (
    HDP,
    LDA,
    bar_topics,
    completion_perplexity,
    draw_documents,
    infer_proportions,
)

TINY = [["tax", "debt"], ["war"], [], ["war", "navy", "tax"]]
MODELS = {
    "lda": partial(LDA, n_sweeps=10),
    "direct": partial(HDP, n_sweeps=10),
    "franchise": partial(HDP, n_sweeps=10, inference="franchise"),
}
every_model = pytest.mark.parametrize("make", MODELS.values(), ids=MODELS)
BLOCKS = np.eye(4).repeat(10, axis=1) / 10


def assert_distributions(rows):
    assert (rows > 0).all()
    assert rows.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("model", [LDA(8), HDP(), HDP(inference="franchise", n_sweeps=100)])
def test_planted_topics_predict_nearly_as_well_as_the_truth(rng, model):
    counts = draw_documents(BLOCKS, 0.2, 300, 40, rng)
    model = clone(model).set_params(random_state=rng).fit(counts[:200])
    truth = completion_perplexity(BLOCKS * 0.9999 + 0.0001 / 40, 0.2, counts[200:])
    assert model.perplexity(counts[200:]) < 1.12 * truth  # one topic gives twice the truth
    assert (model.topic_word_ @ (BLOCKS > 0).T).max(axis=0).min() > 0.9


@every_model
@given(
    documents=st.lists(st.lists(st.sampled_from("abcde"), max_size=12), max_size=5).filter(any),
    alpha=st.sampled_from([1e-8, 0.1, 1e8]),
    eta=st.sampled_from([1e-8, 0.1, 1e8]),
    size=st.sampled_from([1, 2, 30]),
)
def test_any_small_corpus_gives_distributions(make, documents, alpha, eta, size):
    model = make(alpha=alpha, eta=eta, random_state=0)
    if isinstance(model, LDA):
        model.set_params(n_topics=size).fit(documents)
    else:
        model.set_params(gamma={1: 1e-8, 2: None, 30: 1e8}[size]).fit(documents)
    new = model.transform([*documents, ["unseen"]])
    for rows in (model.topic_word_, model.doc_topic_, new):
        assert_distributions(rows)
    assert new[-1] == pytest.approx(model.topic_prior_ / model.topic_prior_.sum())
    assert model.topic_sizes_.sum() == sum(map(len, documents))
    assert model.n_topics_ == sum(map(bool, model.top_words()))
    assert np.isfinite(model.log_joint_).all()
    assert 1 - 1e-9 <= model.perplexity(documents) < np.inf


@every_model
def test_documents_of_unseen_words_have_nothing_to_score(make):
    model = make().fit(TINY)
    with pytest.warns(UserWarning, match="no word that the model knows"):
        assert model.perplexity([["zeppelin"], []]) == 4
    assert model.perplexity([["zeppelin", "war"]]) == model.perplexity([["war"]])
    assert model.transform([]).shape == (0, len(model.topic_word_))


def test_the_default_hdp_of_news_is_short_enough_to_read(corpus, rng):
    corpus("ap")
    assert 30 < HDP(n_sweeps=50, random_state=rng).fit(load_ap()[:500]).n_topics_ < 120


def test_n_topics_counts_topics_in_use():
    lda, hdp = LDA(50).fit(TINY), HDP(n_initial_topics=50).fit(TINY)
    assert lda.n_topics_ <= 6 < len(lda.topic_word_) == 50
    assert hdp.n_topics_ == len(hdp.topic_word_) == hdp.traces_["n_topics"][-1] <= 6


@every_model
def test_a_seed_fixes_the_result_and_the_model_pickles(make):
    first = make(random_state=3).fit(TINY)
    second = pickle.loads(pickle.dumps(clone(first).fit(iter(TINY))))
    assert len(first.log_joint_) == 10
    assert np.array_equal(first.log_joint_, second.log_joint_)
    assert np.array_equal(first.transform(TINY)[::-1], second.transform(TINY[::-1]))


@every_model
def test_tokens_and_counts_give_the_same_model(make):
    vectorizer = CountVectorizer(analyzer=list)
    counts = vectorizer.fit_transform(TINY)
    from_tokens, from_counts = (make(random_state=1).fit(data) for data in (TINY, counts))
    assert np.array_equal(from_tokens.topic_word_, from_counts.topic_word_)
    assert from_tokens.perplexity(TINY) == from_counts.perplexity(counts)
    for names in (vectorizer.get_feature_names_out(), vectorizer.vocabulary_):
        assert from_tokens.top_words() == from_counts.top_words(names=names)


def test_a_grid_search_over_a_pipeline_prefers_enough_topics(rng):
    texts = ["tax debt " * 10, "war navy " * 10, "farm corn " * 10] * 6
    pipeline = make_pipeline(CountVectorizer(), LDA(n_sweeps=30, random_state=rng))
    search = GridSearchCV(pipeline, {"lda__n_topics": [1, 6]}, cv=2).fit(texts)
    assert search.transform(["tax war"]).shape == (1, 6)


@every_model
def test_misuse_is_explained(make):
    for method in ("transform", "perplexity"):
        with pytest.raises(NotFittedError):
            getattr(make(), method)(TINY)
    with pytest.raises(NotFittedError):
        make().top_words()
    fitted = make().fit(TINY)
    for method in (make().fit, fitted.transform, fitted.perplexity):
        for text in ("war and tax", ["war and tax"]):
            with pytest.raises(TypeError, match="tokens"):
                method(text)
    with pytest.raises(ValueError, match="no words"):
        make().fit([[], []])
    with pytest.raises(ValueError, match="whole numbers"):
        make().fit(np.array([[0.5, 1.0]]))
    with pytest.raises(ValueError, match="names"):
        fitted.top_words(names=["tax"])


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        (LDA, "n_topics", 0),
        (LDA, "n_topics", 2.5),
        (LDA, "n_topics", 10**6),
        (LDA, "alpha", 0),
        (LDA, "eta", np.nan),
        (LDA, "n_sweeps", 0),
        (HDP, "gamma", -1),
        (HDP, "alpha", 1e-300),
        (HDP, "eta", None),
        (HDP, "inference", "variational"),
        (HDP, "n_initial_topics", 10**6),
    ],
)
def test_a_bad_setting_is_named(kind, name, value):
    with pytest.raises((TypeError, ValueError), match=name):
        kind(**{name: value}).fit(TINY)


@pytest.mark.parametrize("inference", ["direct", "franchise"])
def test_an_hdp_that_outgrows_memory_says_so(monkeypatch, inference):
    monkeypatch.setattr("npb_lib.topics._counts.MAX_CELLS", 201 * 30)
    with pytest.raises(ValueError, match="most topics that fit"):
        HDP(1e6, 1e6, inference=inference).fit([list(range(200))])


def test_proportions_are_the_peak_that_an_optimiser_finds(rng):
    topics, prior = rng.dirichlet(np.ones(8), size=3), np.array([0.1, 0.5, 2.0])
    counts = rng.integers(6, size=8)

    def loss(logits):
        return -counts @ np.log(softmax(logits) @ topics) - prior @ np.log(softmax(logits))

    peak = softmax(minimize(loss, np.zeros(3)).x)
    assert infer_proportions(topics, prior, counts[None])[0] == pytest.approx(peak, abs=5e-3)


def test_named_topics_are_matched_to_named_counts():
    topics = pd.DataFrame({"tax": [0.9, 0.1], "war": [0.1, 0.9]})
    counts = pd.DataFrame({"war": [9], "zeppelin": [4], "tax": [1]})
    for function in (infer_proportions, completion_perplexity):
        assert function(topics, 0.5, counts) == pytest.approx(function(topics, 0.5, [[1, 9]]))


@every_model
def test_topics_have_scikit_learns_names_and_components(make):
    pipeline = make_pipeline(CountVectorizer(), make(random_state=0))
    pipeline[-1].set_output(transform="pandas")
    texts = ["tax debt tax", "war navy", "war"]
    for proportions in (pipeline.fit_transform(texts), pipeline.transform(texts)):
        assert list(proportions.columns) == list(pipeline.get_feature_names_out())
    model = pipeline[-1]
    assert proportions.columns[0] == f"{type(model).__name__.lower()}0"
    assert (model.components_ - model.eta_).sum(axis=0) == pytest.approx([1, 1, 2, 2])
    assert (model.components_ - model.eta_).sum(axis=1) == pytest.approx(model.topic_sizes_)


def test_completion_does_not_see_the_scored_half():
    topics = np.eye(2) * 0.98 + 0.01
    assert completion_perplexity(topics, 0.1, np.array([[1, 0]])) == pytest.approx(2)
    assert completion_perplexity(topics, 0.1, np.array([[1, 1]])) > 10


def test_documents_follow_their_topics(rng):
    counts = draw_documents(bar_topics(3), [1e-9] * 5 + [1e3], 4, 300, rng)
    assert np.array_equal(counts > 0, np.tile(bar_topics(3)[5] > 0, (4, 1)))


def test_the_associated_press_corpus_has_its_published_size(corpus):
    corpus("ap")
    articles = load_ap()
    assert (len(articles), sum(map(len, articles))) == (2246, 435_838)
    assert len({word for article in articles for word in article}) == 10_473


def test_documents_are_drawn_from_topics_that_sum_to_just_over_1(rng):
    assert draw_documents([[0.5, 0.500001, 0.0]], 1.0, 2, 9, rng).sum() == 18


def test_named_columns_are_never_matched_to_topics_by_position():
    topics, counts = [[0.9, 0.1], [0.1, 0.9]], pd.DataFrame({"b": [6], "a": [0]})
    with pytest.raises(ValueError, match="have none to match"):
        completion_perplexity(topics, 1.0, counts)
    named = pd.DataFrame(topics, columns=["a", "b"])
    assert completion_perplexity(named, 1.0, counts) == completion_perplexity(topics, 1.0, [[0, 6]])
