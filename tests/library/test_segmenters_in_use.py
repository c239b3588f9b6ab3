"""The segmenters in a project: containers, scores, chains and defaults on other kinds of text."""

import pickle
from collections import Counter
from itertools import accumulate
from math import log

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

from npb_lib.datasets import load_phrases, load_sotu
from npb_lib.fitting import spawn_rngs
from npb_lib.segmentation import (
    BigramSegmenter,
    MBDPSegmenter,
    NGSSegmenter,
    PenalisedEMSegmenter,
    UnigramSegmenter,
    description_length,
    score_segmentation,
)
from tests.library.test_segmentation import SAMPLED, each_model
from tests.library.test_segmentation_samplers import random_text


@each_model
def test_the_container_does_not_matter(model, rng):
    text = sorted(set(random_text(rng)))
    expected = clone(model).fit(text).segmentation_
    for container in tuple, set, iter, np.array, lambda u: dict.fromkeys(u).keys():
        assert clone(model).fit(container(text)).segmentation_ == expected


@each_model
def test_an_error_names_the_utterance(model):
    with pytest.raises(TypeError, match=r"utterances\[3\]"):
        clone(model).fit(["ab", "", [], ["a", 0.5]])
    with pytest.raises(TypeError, match=r"utterances\[2\]"):
        clone(model).fit(["ab"]).segment(["ab", "", [["a"]]])


@each_model
def test_score_prefers_text_like_the_training_text(model, rng):
    gold = [
        rng.choice(["look", "dog", "the", "cup"], rng.integers(1, 4)).tolist() for _ in range(200)
    ]
    text = list(map("".join, gold))
    model = clone(model).fit(text[:150])
    assert model.score([utterance[::-1] for utterance in text[150:]]) < model.score(text[150:]) < 0
    assert model.score(text, gold) == score_segmentation(gold, model.segment(text)).token.f
    with pytest.raises(ValueError, match="true words as its second argument"):
        model.score(gold)
    with pytest.raises(ValueError, match="nothing to score"):
        model.score([""])


def test_a_grid_search_can_choose_the_exponent():
    gold = load_phrases()[:600]
    search = GridSearchCV(PenalisedEMSegmenter(), {"exponent": [1, 1.4, 3]}, cv=2)
    assert search.fit(list(map("".join, gold))).best_params_ == {"exponent": 1.4}


def test_description_length_of_an_example():
    # Two tokens at one table (certain as the concentration falls), then a, b, and the two ends.
    probability = 1 / (1 + 0.01) * (1 / 2 * 1 / 3) * (1 / 2 * 1 / 3) * (1 / 2 * 1 / 3)
    assert description_length({"ab": 2}, 1, 2) == pytest.approx(-log(probability))


@pytest.mark.parametrize("model", SAMPLED, ids=repr)
@pytest.mark.parametrize("n_chains", [1, 3])
def test_a_warm_start_continues_the_chains_on_any_number_of_cores(model, n_chains, rng):
    text, model = random_text(rng), clone(model).set_params(first_power=1, n_chains=n_chains)
    whole = clone(model).fit(text)
    model = pickle.loads(pickle.dumps(model.set_params(n_sweeps=4, n_jobs=2).fit(text)))
    model.set_params(n_sweeps=6, warm_start=True).fit(text)
    assert model.segmentation_ == whole.segmentation_
    np.testing.assert_array_equal(model.traces_, whole.traces_)
    with pytest.raises(ValueError, match="the data"):
        model.fit([*text, "a"])


def test_a_warm_start_does_not_heat_the_chain_again(rng):
    text, model = random_text(rng), UnigramSegmenter(n_sweeps=10, warm_start=True, random_state=0)
    chain = model.start(text)
    for power in [*np.arange(1, 11) / 10, *[1] * 50]:
        chain.sweep(power)
    model.fit(text).set_params(n_sweeps=50).fit(text)
    assert model.segmentation_ == chain.segmentation()


def test_the_chains_vote_on_each_boundary(rng):
    text = random_text(rng)
    model = BigramSegmenter(n_sweeps=10, n_chains=2, random_state=0).fit(text)
    samples = []
    first, second = spawn_rngs(0, 2)
    second.random(len(model.start(text).lengths))  # the tosses of a coin that always cuts
    for seed, initial in (first, None), (second, list(map(list, text))):
        chain = BigramSegmenter(random_state=seed).start(text, initial)
        for stage, power in enumerate(np.linspace(0.4, 1, 10)):
            chain.sweep(power)
            samples += [chain.segmentation()] if stage >= 7 else []
    assert samples[0] != samples[1]
    for words, *ballots in zip(model.segmentation_, *samples, strict=True):
        votes = Counter(cut for ballot in ballots for cut in accumulate(map(len, ballot)))
        assert set(accumulate(map(len, words))) == {cut for cut in votes if votes[cut] > 3}


def large_alphabet():
    """Long utterances of short words over many symbols, as in Chinese."""
    rng = np.random.default_rng(0)
    symbols = [chr(0x4E00 + k) for k in range(800)]
    words = ["".join(rng.choice(symbols, size)) for size in rng.integers(1, 3, 1200)]
    chances = 1 / np.arange(5, 1205)
    return [rng.choice(words, 25, p=chances / chances.sum()).tolist() for _ in range(120)]


def letters():
    return [s for speech in load_sotu(1950, 1951) for s in speech.sentences() if s][:100]


@pytest.mark.parametrize("load", [large_alphabet, letters])
@pytest.mark.parametrize(
    "model",
    [UnigramSegmenter(random_state=0), BigramSegmenter(random_state=0)]
    + [PenalisedEMSegmenter(), NGSSegmenter(), NGSSegmenter(2), MBDPSegmenter()],
    ids=repr,
)
def test_no_default_falls_below_the_trivial_baselines(model, load):
    gold = load()
    text = list(map("".join, gold))
    trivial = [list(map(list, text)), [[utterance] for utterance in text]]
    best = max(score_segmentation(gold, words).token.f for words in trivial)
    assert score_segmentation(gold, clone(model).fit(text).segmentation_).token.f >= best


@pytest.mark.parametrize(
    "untidy",
    [
        lambda gold: gold[:20],
        lambda gold: gold + gold[:30],
        lambda gold: gold + [words[1:] for words in gold[:40]],
    ],
    ids=["short", "repeats", "near repeats"],
)
@pytest.mark.parametrize("model", [PenalisedEMSegmenter, NGSSegmenter, MBDPSegmenter])
def test_a_default_is_not_chosen_for_keeping_whole_sentences(model, untidy):
    gold = untidy(large_alphabet())
    text = list(map("".join, gold))
    baseline = score_segmentation(gold, list(map(list, text))).token.f
    assert score_segmentation(gold, model().fit(text).segmentation_).token.f >= baseline


def test_a_column_of_utterances_is_not_read_as_single_symbols():
    with pytest.raises(TypeError, match="one column"):
        NGSSegmenter().fit(np.array([["lookhere"], ["look"]]))
