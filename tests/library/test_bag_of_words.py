"""What every model of documents promises about its input, its words and its chain."""

import math
import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from npb_lib.bag_of_words import top_words
from npb_lib.finite_mixture import MultinomialMixture
from npb_lib.mixtures import DPMultinomialMixture
from npb_lib.topics import HDP, LDA

TEXTS = ["war navy war " * 5, "tax debt tax " * 4, "war " * 6] * 4
TOKENS = [text.split() for text in TEXTS]
WORDS = ["debt", "navy", "tax", "war"]
MATRIX = CountVectorizer().fit_transform(TEXTS)
FRAME = pd.DataFrame(MATRIX.toarray(), columns=WORDS)
PAIRS = [[(w, n) for w, n in enumerate(row) if n] for row in MATRIX.toarray().tolist()]
MIXTURES = [MultinomialMixture(2, anneal=False), DPMultinomialMixture()]


@pytest.fixture(params=[LDA(2), HDP(), HDP(inference="franchise"), *MIXTURES], ids=repr)
def model(request, rng):
    return clone(request.param).set_params(n_sweeps=30, random_state=int(rng.integers(1000)))


@pytest.fixture(params=MIXTURES, ids=repr)
def mixture(request, rng):
    return clone(request.param).set_params(n_sweeps=30, random_state=rng)


def answer(model, documents):
    return (model.transform if hasattr(model, "transform") else model.predict_proba)(documents)


def test_every_form_of_the_documents_gives_the_same_model(model):
    expected = model.fit(TOKENS).log_joint_, answer(model, TOKENS), model.score(TOKENS)
    backward = tuple(tokens[::-1] for tokens in TOKENS)
    for documents in (MATRIX, FRAME, PAIRS, backward, list(map(Counter, TOKENS))):
        found = model.fit(documents).log_joint_, answer(model, documents), model.score(documents)
        np.testing.assert_equal(found, expected)


def test_columns_are_matched_by_name_or_refused(model):
    expected = answer(model.fit(FRAME), FRAME)
    assert (list(model.feature_names_in_), model.n_features_in_) == (WORDS, 4)
    for documents in (FRAME[WORDS[::-1]], TOKENS):
        assert np.array_equal(answer(model, documents), expected)
    with pytest.raises(ValueError, match="any order"):
        answer(model.fit(TOKENS), MATRIX)
    assert not hasattr(model.fit(MATRIX), "feature_names_in_")


def test_top_words_are_words_by_every_road(model):
    expected = model.fit(TOKENS).top_words(2)
    assert top_words(model, 2) == model.top_words(2, WORDS) == expected
    with pytest.raises(ValueError, match="knows its words"):
        model.top_words(2, WORDS[::-1])
    pipeline = make_pipeline(CountVectorizer(), clone(model))
    with pytest.raises(NotFittedError):
        top_words(pipeline)
    assert top_words(pipeline.fit(TEXTS), 2) == expected
    assert model.fit(PAIRS).top_words(2, dict(reversed(list(enumerate(WORDS))))) == expected
    with pytest.raises(ValueError, match="Expected 4 names, not 5"):
        model.fit(MATRIX).top_words(2, [*WORDS, "zeppelin"])


def test_a_warm_start_continues_the_chain(model):
    whole = clone(model).fit(TOKENS)
    model.set_params(n_sweeps=15, warm_start=True).fit(TOKENS)
    model = pickle.loads(pickle.dumps(model)).fit(TOKENS)
    assert np.array_equal(model.log_joint_, whole.log_joint_)
    with pytest.raises(ValueError, match="data changed"):
        model.fit(TOKENS[1:])
    assert np.array_equal(answer(model, TOKENS), answer(whole, TOKENS))


def test_coherence_by_hand():
    model = LDA(1).fit([["a"] * 3 + ["b"] * 2 + ["c"]])
    documents = [["a", "b", "a"], ["a"], ["c"], []]
    a_with_b = math.log((1 / 4) / (1 / 2 * 1 / 4)) / math.log(4)
    assert model.coherence(documents, 2) == pytest.approx([a_with_b])
    assert model.coherence(documents) == pytest.approx([(a_with_b - 1 - 1) / 3])
    assert model.coherence([["a", "b"], []], 2) == pytest.approx([1])
    assert model.coherence([["a", "b"]]).tolist() == [0]
    with pytest.raises(ValueError, match="no word"):
        model.coherence([["zeppelin"]])


def test_each_list_of_top_words_has_a_coherence(model):
    scores = model.fit(TOKENS).coherence(TOKENS)
    assert scores.shape == (len(model.top_words()),)
    assert (np.abs(scores) <= 1 + 1e-12).all()


def test_the_two_mixtures_have_the_same_methods():
    finite, infinite = ({name for name in dir(type(m)) if name[0] != "_"} for m in MIXTURES)
    assert finite == infinite >= {"predict_proba", "sample", "score", "score_samples", "top_words"}


@pytest.mark.parametrize("alpha", [1e-30, 1.0, 1e30])
def test_a_mixtures_documents_of_one_length_sum_to_one(mixture, alpha):
    mixture.set_params(alpha=alpha).fit(TOKENS)
    pairs = [[first, second] for first in WORDS for second in WORDS]
    assert np.exp(mixture.score_samples(pairs)).sum() == pytest.approx(1)


@pytest.mark.parametrize("documents", [TOKENS, MATRIX], ids=["tokens", "matrix"])
def test_sampled_documents_follow_the_components(mixture, documents):
    new, labels = mixture.fit(documents).sample(4000)
    counts = mixture.vocabulary_.count_matrix(new).toarray()
    assert (counts.sum(axis=1) == 11).all()
    shares = np.bincount(labels, minlength=len(mixture.weights_)) / 4000
    assert shares == pytest.approx(mixture.weights_, abs=0.05)
    k = shares.argmax()
    found = counts[labels == k].mean(axis=0) / 11
    assert found == pytest.approx(mixture.word_probabilities_[k], abs=0.03)
