"""What every n-gram model must do, and Kneser-Ney against its definition."""

import math
import pickle
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV

from npb_lib.datasets import load_lm1b_heldout, load_ptb_lm, load_sotu
from npb_lib.language_models import DirichletLM, KneserNeyLM, PitmanYorLM, _ngrams
from npb_lib.language_models.smoothing import HeldOutLoss, locate
from npb_lib.testing import assert_matches_exact

MODELS = {
    "interpolated": lambda order: KneserNeyLM(order, modified=False),
    "modified": KneserNeyLM,
    "pitman-yor": lambda order: PitmanYorLM(order, n_sweeps=4, random_state=0),
    "dirichlet": lambda order: DirichletLM(order, n_sweeps=4, random_state=0),
}
every_model = pytest.mark.parametrize("make", MODELS.values(), ids=MODELS)


def split(*lines):
    return [line.split() for line in lines]


FOUR_LINES = split("the cat sat", "the cat ran", "a dog sat", "the dog sat down")
AWKWARD = {
    "four lines": FOUR_LINES,
    "no singletons": FOUR_LINES * 5,
    "only singletons": split("a b c d"),
    "empty sentences": split("", "the cat", ""),
    "shorter than the order": split("the", "cat", "the"),
    "literal unk": split("the <unk> sat", "<unk> <unk>"),
    "every word after one context": split("a a", "a <unk>"),
}
sentences = st.lists(st.lists(st.sampled_from(["a", "b", "c", "<unk>"]), max_size=6), min_size=1)
corpora = sentences.filter(any)


@pytest.fixture(scope="module")
def speeches():
    text = [sentence for speech in load_sotu(1990, 1996) for sentence in speech.sentences()]
    return text[::2], text[1::2]


def token_by_token(model, sentence):
    marked = ["<s>", *sentence, "</s>"]
    return [math.log(model.prob(marked[i], marked[:i])) for i in range(1, len(marked))]


def chain_rule(model, sentence):
    return sum(token_by_token(model, sentence))


def assert_coherent(model, text):
    """Every way of asking gives one distribution, in contexts both seen and unseen."""
    contexts = [[], ["zebra"], ["zebra", *text[0][:1]], ["</s>"], ["<s>", "<s>"]]
    contexts += [["<s>", *sentence[:n]] for sentence in text[:2] for n in range(len(sentence) + 1)]
    for context in contexts:
        probabilities = np.array([model.prob(word, context) for word in model.vocabulary_])
        assert probabilities.min() > 0
        assert probabilities.sum() == pytest.approx(1, abs=1e-9)
        np.testing.assert_allclose(model.distribution(context), probabilities)
    trial = [*text, [], ["zebra"], *(sentence[::-1] for sentence in text)]
    np.testing.assert_allclose(model.score_samples(trial), [chain_rule(model, s) for s in trial])
    for scores, sentence in zip(model.score_tokens(trial), trial, strict=True):
        assert scores.tolist() == pytest.approx(token_by_token(model, sentence))


@every_model
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_corpora_give_proper_distributions(make, name):
    for order, validation in [(1, None), (2, None), (5, None), (3, split("the zebra sat", ""))]:
        model = make(order).fit(AWKWARD[name], validation=validation)
        assert model.discounts_.min() >= 0
        assert_coherent(model, AWKWARD[name])


@given(corpora, st.integers(1, 4), st.sampled_from(list(MODELS)), st.none() | sentences)
def test_any_corpus_gives_proper_distributions(text, order, kind, validation):
    assert_coherent(MODELS[kind](order).fit(text, validation=validation), text)


def textbook_kneser_ney(text, order, discounts, n_words):
    """Chen and Goodman's definition, in dictionaries."""
    raw = Counter(
        tuple(marked[start:stop])
        for marked in (["<s>", *sentence, "</s>"] for sentence in text)
        for stop in range(2, len(marked) + 1)
        for start in range(max(0, stop - order), stop)
    )
    continuations = Counter(ngram[1:] for ngram in raw)
    counts = {g: raw[g] if len(g) == order or g[0] == "<s>" else continuations[g] for g in raw}

    def probability(word, context):
        lower = probability(word, context[1:]) if context else 1 / n_words
        seen = {ngram[-1]: count for ngram, count in counts.items() if ngram[:-1] == context}
        if not seen:
            return lower
        row = np.atleast_1d(discounts[len(context)])
        taken = {w: row[min(count, len(row)) - 1] for w, count in seen.items()}
        own = seen.get(word, 0) - taken.get(word, 0)
        return (own + sum(taken.values()) * lower) / sum(seen.values())

    return probability


@given(corpora, st.integers(1, 4), st.booleans(), st.lists(st.sampled_from("abc"), max_size=3))
def test_kneser_ney_follows_its_definition(text, order, modified, words):
    model = KneserNeyLM(order, modified, vocabulary=["a", "b", "c"]).fit(text)
    expected = textbook_kneser_ney(text, order, model.discounts_, n_words=5)
    context = ("<s>", *words)
    for word in model.vocabulary_:
        recent = context[max(0, len(context) - order + 1) :]
        assert model.prob(word, context) == pytest.approx(expected(word, recent))


@pytest.mark.parametrize("modified", [False, True])
def test_held_out_loss_is_the_models_own_and_has_the_right_gradient(speeches, modified):
    train, test = speeches
    model = KneserNeyLM(3, modified).fit(train)
    stream = model._symbols.encode_sentences(test, "test")
    loss = HeldOutLoss(model._index, model._counts, locate(model._index, stream))
    point = np.column_stack([np.zeros(3), model.discounts_])
    assert loss(point)[0] == pytest.approx(-model.score(test))
    point[:, 0] = 2.0
    numeric = approx_fprime(point.ravel(), lambda flat: loss(flat.reshape(3, -1))[0])
    np.testing.assert_allclose(loss(point)[1].ravel(), numeric, atol=1e-5)


@pytest.mark.parametrize("modified", [False, True])
def test_tuning_helps_on_the_validation_text(speeches, modified):
    train, validation = speeches
    plain = KneserNeyLM(3, modified).fit(train)
    tuned = clone(plain).fit(train, validation=validation)
    assert tuned.perplexity(validation) < plain.perplexity(validation)
    assert tuned.vocabulary_ == plain.vocabulary_


def test_a_strength_may_be_as_low_as_in_any_other_restaurant():
    model = PitmanYorLM(discount=0.5, strength=-0.4, n_sweeps=4, random_state=0).fit(FOUR_LINES)
    assert np.isfinite(model.log_joint_).all()
    assert_coherent(model, FOUR_LINES)


@every_model
def test_an_unknown_word_is_unk(make):
    model = make(2).fit(AWKWARD["literal unk"])
    assert list(model.vocabulary_) == ["</s>", "<unk>", "the", "sat"]
    assert model.perplexity(split("the zebra sat")) == model.perplexity(split("the <unk> sat"))
    assert model.prob("sat", ["zebra"]) == model.prob("sat", ["<unk>"]) > model.prob("sat")


@every_model
def test_a_fixed_vocabulary_applies_to_the_training_text(make):
    fixed = make(2).set_params(vocabulary={"the", "cat", "zebra"})
    by_hand = [[w if w in ("the", "cat") else "<unk>" for w in line] for line in FOUR_LINES]
    assert fixed.fit(FOUR_LINES).score(FOUR_LINES) == clone(fixed).fit(by_hand).score(by_hand)
    assert list(fixed.vocabulary_) == ["</s>", "<unk>", "cat", "the", "zebra"]
    assert_coherent(fixed, FOUR_LINES)


def test_perplexity_counts_the_end_of_each_sentence():
    model = KneserNeyLM(2).fit(FOUR_LINES)
    total = chain_rule(model, ["the", "cat"]) + chain_rule(model, [])
    assert model.perplexity(iter([("the", "cat"), ()])) == pytest.approx(math.exp(-total / 4))


def test_generated_sentences_follow_the_model(rng):
    model = KneserNeyLM(3).fit(split("a b", "a a b", "b"))
    exact = {("a",): model.prob("</s>", ["<s>", "a"])}
    for word in model.vocabulary_[1:]:
        for last in model.vocabulary_:
            sentence = ("a", word) if last == "</s>" else ("a", word, last)
            exact[sentence] = model.prob(word, ["<s>", "a"]) * model.prob(last, ["a", word])
    assert_matches_exact(
        lambda: tuple(model.generate(["a"], max_words=2, random_state=rng)), exact, 6000
    )


def test_explain_shows_the_terms_of_the_formula():
    model = KneserNeyLM(3, modified=False, discount=0.5).fit(FOUR_LINES)
    steps = model.explain("sat", ["see", "the", "cat"])
    assert [step[:5] for step in steps] == [
        ((), 2, 1, 12, 8),
        (("cat",), 1, 1, 2, 2),
        (("the", "cat"), 1, 1, 2, 2),
    ]
    assert steps[2].probability == pytest.approx(0.5 / 2 + steps[2].backoff * steps[1].probability)
    assert model.explain("sat", ["ran", "cat"])[2][1:] == (0, 0, 0, 0, 1, steps[1].probability)
    counts, taken = model.effective_discounts(2)
    assert (counts.sum(), set(taken)) == (13, {0.5})


@every_model
def test_clone_pickle_and_refit(make):
    model = make(3).fit(split("x y"))
    model.generate()
    expected = clone(model).fit(FOUR_LINES).distribution(["the"])
    np.testing.assert_array_equal(model.fit(FOUR_LINES).distribution(["the"]), expected)
    assert pickle.loads(pickle.dumps(model)).score(FOUR_LINES) == model.score(FOUR_LINES)


def test_grid_search_prefers_some_context(speeches):
    search = GridSearchCV(KneserNeyLM(), {"order": [1, 2]}, cv=2).fit(speeches[0])
    assert search.best_params_ == {"order": 2}


@pytest.mark.parametrize(
    ("model", "text", "validation", "message"),
    [
        (KneserNeyLM(), ["the cat"], None, "not a list of tokens"),
        (KneserNeyLM(), [[]], None, "no words"),
        (KneserNeyLM(), split("<s> a"), None, "Remove <s>"),
        (KneserNeyLM(), split("a", "", "a </s>", "b"), None, r"from sentences\[2\]"),
        (KneserNeyLM(), FOUR_LINES, [["a"], [["b"]]], r"validation\[1\]"),
        (KneserNeyLM(), FOUR_LINES, [[(0, 2), (1, 1)], [(0, 1)]], "pairs"),
        (KneserNeyLM(), FOUR_LINES, split("<s> a"), "from validation"),
        (KneserNeyLM(), FOUR_LINES, [], "validation is empty"),
        (KneserNeyLM(), FOUR_LINES, ["the cat"], "not a list of tokens"),
        (KneserNeyLM(0), FOUR_LINES, None, "at least 1"),
        (KneserNeyLM(10**9), FOUR_LINES, None, "at most"),
        (KneserNeyLM(3, "no"), FOUR_LINES, None, "True or False"),
        (KneserNeyLM(discount=0.5), FOUR_LINES, None, "modified=False"),
        (KneserNeyLM(3, False, discount=0), FOUR_LINES, None, "discount must be"),
        (KneserNeyLM(vocabulary="the cat"), FOUR_LINES, None, "list of words"),
        (KneserNeyLM(vocabulary=[]), FOUR_LINES, None, "vocabulary is empty"),
        (PitmanYorLM(discount=[0.5, 0.5]), FOUR_LINES, None, "one for each length"),
        (PitmanYorLM(discount=1), FOUR_LINES, None, "discount must be"),
        (PitmanYorLM(strength=math.nan), FOUR_LINES, None, "strength must be"),
        (PitmanYorLM(n_sweeps=5, burn_in=5), FOUR_LINES, None, "burn_in must be less"),
        (DirichletLM(strength=0), FOUR_LINES, None, "strength must be greater than 0"),
        (DirichletLM(strength=1e-9), FOUR_LINES, None, "nothing is left"),
        (DirichletLM(strength=1), FOUR_LINES, FOUR_LINES, "nothing to tune"),
    ],
)
def test_bad_input_to_fit_is_explained(model, text, validation, message):
    with pytest.raises((TypeError, ValueError), match=message):
        model.fit(text, validation=validation)


def test_other_mistakes_are_explained(monkeypatch):
    model = KneserNeyLM()
    with pytest.raises(NotFittedError):
        model.prob("the")
    with pytest.raises(TypeError, match="validation="):
        model.fit(FOUR_LINES, FOUR_LINES)
    model.fit(FOUR_LINES)
    with pytest.raises(TypeError, match="list of words"):
        model.prob("cat", "the")
    with pytest.raises(TypeError, match="one word and then its context"):
        model.prob(["the", "cat"])
    with pytest.raises(TypeError, match="one flat list of words"):
        model.generate([["the"]])
    with pytest.raises(TypeError, match="no order"):
        model.prob("sat", {"the", "cat"})
    with pytest.raises(ValueError, match="never predicted"):
        model.prob("<s>")
    with pytest.raises(TypeError, match="not a list of tokens"):
        model.perplexity(["the", "cat"])
    monkeypatch.setattr(_ngrams, "MAX_NGRAMS", 10)
    with pytest.raises(ValueError, match="tokens times the order"):
        model.fit(FOUR_LINES)


def test_penn_treebank_perplexities(corpus, rng):
    corpus("ptb-lm")
    train, validation, test = load_ptb_lm()
    assert sum(map(len, test)) + len(test) == 82_430
    assert KneserNeyLM(3).fit(train).perplexity(test) == pytest.approx(148.28, abs=0.01)  # KenLM's
    assert KneserNeyLM(5).fit(train).perplexity(test) == pytest.approx(141.19, abs=0.01)
    tuned = PitmanYorLM(3, random_state=rng).fit(train, validation=validation)
    assert tuned.perplexity(test) <= 147.2


def test_billion_word_reader_closes_the_vocabulary(corpus):
    corpus("lm1b-heldout")
    train, validation, test = load_lm1b_heldout()
    words = set().union(*train)
    assert len(words) == 18_001
    assert set().union(*validation, *test) <= words
    assert sum(map(len, train)) > 7_000_000
