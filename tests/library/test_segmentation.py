"""The segmenters as their users meet them, and the parts that are not random."""

import pickle
from collections import Counter
from itertools import chain, pairwise
from math import exp, log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from npb_lib._core.slots import find_slot
from npb_lib.datasets import load_brent
from npb_lib.segmentation import (
    BigramSegmenter,
    MBDPSegmenter,
    NGSSegmenter,
    PenalisedEMSegmenter,
    UnigramSegmenter,
    glued_words,
    score_segmentation,
    unigram_log_joint,
)
from npb_lib.segmentation._scorer import EDGE_WORD, NOVEL, score_after
from npb_lib.segmentation._stream import read_stream
from npb_lib.segmentation._text import index_substrings
from npb_lib.segmentation.baselines.penalised import expected_counts
from npb_lib.testing import assert_never_falls
from tests.library.test_segmentation_samplers import cuts_of, random_text, unigram_by_chain_rule

SAMPLED = [
    model(n_sweeps=10, sampler=sampler, random_state=0)
    for model in (UnigramSegmenter, BigramSegmenter)
    for sampler in ("boundary", "blocked")
]
ALL = [*SAMPLED, NGSSegmenter(), NGSSegmenter(2), MBDPSegmenter(), PenalisedEMSegmenter(1.4)]
each_model = pytest.mark.parametrize("model", ALL, ids=repr)
texts = st.lists(st.text("ab $\0é😀\n", max_size=12), min_size=1, max_size=6).filter(any)


def test_scores_of_an_example():
    gold = [["look", "at", "the", "dog"], [], ["a", "dog"]]
    scores = score_segmentation(gold, [["lookat", "the", "d", "og"], [], ["a", "dog"]])
    assert scores.token == (50, 50, 50)
    assert scores.boundary == (75, 75, 75)
    assert scores.lexicon == pytest.approx((50, 60, 600 / 11))


def test_a_token_is_right_only_in_its_own_place():
    assert score_segmentation([["a", "aa"]], [["aa", "a"]]).token.f == 0


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        ([["a", "c"]], "spell different"),
        ([], "has 0"),
        ([["ab", ""]], "one or more"),
        (["ab"], "str"),
    ],
)
def test_scores_refuse_a_mismatch(predicted, message):
    with pytest.raises((TypeError, ValueError), match=message):
        score_segmentation([["a", "b"]], predicted)


def test_glued_words_keep_their_form():
    gold = [[["DH", "AH"], ["K"]], [], ["a", "b", "c", "de"]]
    predicted = [[("DH", "AH", "K")], [], ["ab", "cd", "e"]]
    assert glued_words(gold, predicted) == {(("DH", "AH"), ("K",)): 1, ("a", "b"): 1}


@given(st.lists(st.lists(st.text("ab", min_size=1, max_size=4), min_size=1), max_size=5))
def test_the_closed_form_is_the_chain_rule(segmentation):
    counts = Counter({"unused": 0, **Counter(chain.from_iterable(segmentation))})
    expected = unigram_by_chain_rule(segmentation, 3, 0.4, 2)
    assert unigram_log_joint(counts, len(segmentation), 3, 0.4, 2) == pytest.approx(expected)


@given(texts, st.integers(1, 5))
def test_equal_substrings_and_no_others_share_an_id(utterances, longest):
    text, ids = index_substrings(read_stream(utterances), longest), set()
    for edge, utterance in zip(text.edges[:-1], filter(None, utterances), strict=True):
        for start in range(len(utterance)):
            for size in range(1, min(longest, len(utterance) - start) + 1):
                ids.add((utterance[start : start + size], text.words[size, edge + 1 + start]))
    assert len(dict(ids)) == len(ids)
    assert sorted(number for _, number in ids) == list(range(1, text.n_words))


@each_model
@given(training=texts, new=st.lists(st.text(max_size=8), max_size=3), longest=st.integers(1, 6))
def test_words_spell_any_text(model, training, new, longest):
    model = clone(model).set_params(max_word_length=longest).fit(training)
    for utterances, found in (training, model.segmentation_), (new, model.segment(new)):
        assert ["".join(words) for words in found] == utterances
        assert all(0 < len(word) <= longest for words in found for word in words)
    assert model.lexicon_ == Counter(chain.from_iterable(model.segmentation_))
    assert np.isfinite(getattr(model, "log_joint_", 0)).all()


@each_model
def test_lists_of_symbols_are_treated_as_strings_are(model, rng):
    text, sounds = random_text(rng), {"a": "AH0", "b": "CH"}
    as_strings = clone(model).fit(text)
    as_lists = clone(model).fit([[sounds[letter] for letter in u] for u in text])
    expected = [[tuple(map(sounds.get, word)) for word in u] for u in as_strings.segmentation_]
    assert as_lists.segmentation_ == expected
    assert as_strings.segment([list("abaab")]) == [[*map(tuple, as_strings.segment(["abaab"])[0])]]


@each_model
def test_a_model_survives_pickling(model, rng):
    text = random_text(rng)
    with pytest.raises(NotFittedError):
        clone(model).segment(text)
    fitted = clone(model).fit(text)
    assert pickle.loads(pickle.dumps(fitted)).segment(text) == fitted.segment(text)


@each_model
def test_one_long_utterance(model, rng):
    utterance = "".join(rng.choice(["look", "at", "the", "doggy"], 1500))
    fitted = clone(model).fit([utterance])
    assert "".join(fitted.segmentation_[0]) == "".join(fitted.segment([utterance])[0]) == utterance
    assert np.isfinite(getattr(fitted, "log_joint_", getattr(fitted, "objective_", 0))).all()


@each_model
@pytest.mark.parametrize("bad", ["lookhere", [], ["", ""], [None], [b"ab"], [[["a"]]], [[0.5]], 3])
def test_bad_text_is_refused(model, bad):
    with pytest.raises((TypeError, ValueError), match="utterance"):
        clone(model).fit(bad)


@pytest.mark.parametrize(
    "setting",
    [{"alpha": 0}, {"gamma": np.nan}, {"p_stop": 1}, {"p_end": 0}, {"n_sweeps": 0}]
    + [{"sampler": "gibbs"}, {"first_power": 0}, {"max_word_length": 0}]
    + [{"n_chains": 0}, {"n_jobs": 0}, {"gamma": 1e300}],
    ids=str,
)
def test_bad_settings_are_refused(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        BigramSegmenter(**setting).fit(["abc"])


@pytest.mark.parametrize(
    ("longest", "message"), [(1000, "max_word_length to 332 or less"), (20_000, "Lower max_word")]
)
def test_words_too_long_to_handle_are_refused(longest, message):
    with pytest.raises(ValueError, match=message):
        UnigramSegmenter(max_word_length=longest).fit(["ab" * (longest // 2)])


def test_a_chain_starts_where_it_is_told():
    words = [["look", "at"], [], ["a"]]
    assert BigramSegmenter().start(["lookat", "", "a"], words).segmentation() == words
    for wrong in [["look"], [], ["a"]], [["lookat", ""], [], ["a"]], [["lookat"], [], ["a"]]:
        with pytest.raises(ValueError, match="initial"):
            UnigramSegmenter(max_word_length=5).start(["lookat", "", "a"], wrong)


@pytest.mark.parametrize("model", [UnigramSegmenter(), BigramSegmenter(20, 1000)], ids=repr)
def test_independent_words_are_recovered(model, rng):
    vocabulary = ["look", "doggy", "the", "nice", "what", "cup", "hi", "mummy"]
    gold = [rng.choice(vocabulary, rng.integers(1, 5)).tolist() for _ in range(150)]
    model = clone(model).set_params(n_sweeps=1000, n_chains=1, first_power=0.1, random_state=rng)
    assert score_segmentation(gold, model.fit(map("".join, gold)).segmentation_).token.f > 75


def scores_of(model, words):
    """Return the score of each word and of the end, by plain look-ups in the model's tables."""
    scorer, previous, scores = model._scorer, EDGE_WORD, []
    for word in words:
        symbols, slot = read_stream([word], model._alphabet).symbols[1:-1], 0
        for symbol in symbols:
            if not (slot := find_slot(scorer.words, slot, symbol)):
                break
        slot = int(slot) if scorer.words.entries["known"][slot] else NOVEL
        scores.append(
            score_after(scorer, previous, slot) + scorer.symbols[symbols].sum() * (not slot)
        )
        previous = slot
    return [*scores, score_after(scorer, previous, EDGE_WORD)]


def total_score(model, words):
    return sum(scores_of(model, words))


@each_model
def test_segment_finds_the_best_words(model, rng):
    model = clone(model).set_params(max_word_length=4).fit(random_text(rng))
    for utterance in [*filter(None, random_text(rng, 10)), "abcab"]:
        best = max(total_score(model, words) for words in cuts_of(utterance, 4))
        assert total_score(model, model.segment([utterance])[0]) == pytest.approx(best)


def test_frozen_unigrams_give_the_ratio_of_joints(rng):
    model = UnigramSegmenter(3, 0.4, n_sweeps=5, random_state=rng).fit(random_text(rng))
    for word in [*model.lexicon_, "b" * 9]:
        without, plus = (
            unigram_by_chain_rule([*model.segmentation_, words], 3, 0.4, 2)
            for words in (["a" * 30], [word, "a" * 30])
        )
        assert total_score(model, [word]) == pytest.approx(plus - without)


@pytest.mark.parametrize("n_chains", [1, 3])
def test_frozen_bigrams_sum_to_one(rng, n_chains):
    model = BigramSegmenter(5, 2, 0.9, n_sweeps=5, n_chains=n_chains, random_state=rng)
    known = list(model.fit(random_text(rng)).lexicon_)
    all_spellings = 0.1 / (1 - 0.1)  # the sum over lengths k of (2 symbols * 0.1 / 2) ** k
    unused = all_spellings - sum(0.05 ** len(word) for word in known)
    for before in [], ["c"], *([word] for word in known):
        seen = sum(exp(scores_of(model, [*before, word])[-2]) for word in known)
        novel = exp(scores_of(model, [*before, "c"])[-2]) / 0.05 * unused
        assert seen + novel + exp(scores_of(model, before)[-1]) == pytest.approx(1)


def test_ngs_scores_follow_from_its_counts():
    model = NGSSegmenter(2, max_word_length=20).fit(["ab", "c", "abc", "abc"])
    assert model.segmentation_[2:] == [["ab", "c"]] * 2
    # 2 types and 6 tokens; 1 type of pair and 2 pairs; a, b and c each count 2 of the 9 spelt.
    paired, unpaired, novel = 2 / 3 * 2 / 3, 1 / 3 * 3 / 8, 1 / 3 * 2 / 8 * (2 / 9) ** 2 * 3 / 6
    found = scores_of(model, ["ab", "c", "ab", "ba"])[1:4]
    assert np.exp(found) == pytest.approx([paired, unpaired, novel])


def test_expected_counts_match_enumeration(rng):
    utterances, text = ["abaab", "ba"], index_substrings(read_stream(["abaab", "ba"]), 3)
    probabilities, penalties = rng.random(text.n_words), rng.random(4)
    expected, log_weight = np.zeros(text.n_words), 0.0
    for edge, utterance in zip(text.edges, utterances, strict=False):
        counts, total = np.zeros(text.n_words), 0.0
        for words in cuts_of(utterance, 3):
            cuts = np.cumsum([edge + 1, *map(len, words)])
            ids = [text.words[stop - start, start] for start, stop in pairwise(cuts)]
            weight = probabilities[ids].prod() * penalties[np.diff(cuts)].prod()
            np.add.at(counts, ids, weight)
            total += weight
        expected, log_weight = expected + counts / total, log_weight + log(total)
    objective = expected_counts(text, probabilities, penalties, counts)
    assert counts == pytest.approx(expected)
    assert objective == pytest.approx(log_weight)


@pytest.mark.parametrize("exponent", [1, 1.6, 4])
def test_em_never_falls(rng, exponent):
    assert_never_falls(PenalisedEMSegmenter(exponent).fit(random_text(rng)).objective_)


@pytest.mark.parametrize(
    ("model", "token_f", "lexicon_f"),
    [(NGSSegmenter(1), 68.9, 52.0), (NGSSegmenter(2), 68.3, 55.7), (MBDPSegmenter(), 68.2, 52.4)],
)
def test_baselines_reproduce_the_published_scores(corpus, model, token_f, lexicon_f):
    corpus("brent")
    gold = load_brent()
    assert (len(gold), sum(map(len, gold))) == (9790, 33399)
    found = clone(model).set_params(max_word_length=53).fit(map("".join, gold)).segmentation_
    scores = score_segmentation(gold, found)
    assert (scores.token.f, scores.lexicon.f) == pytest.approx((token_f, lexicon_f), abs=1)
