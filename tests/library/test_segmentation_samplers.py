"""Both samplers of both models, against joints that are written here from the models' stories."""

from collections import Counter, defaultdict
from itertools import pairwise, product
from math import exp, lgamma, log

import numpy as np
import pytest

from npb_lib.restaurant import log_seating_probability
from npb_lib.segmentation import BigramSegmenter, UnigramSegmenter
from npb_lib.segmentation._paths import new_path
from npb_lib.segmentation._text import word_at
from npb_lib.segmentation.bigram import _seating
from npb_lib.segmentation.bigram import boundaries as bigram_boundaries
from npb_lib.segmentation.bigram import utterances as bigram_utterances
from npb_lib.segmentation.bigram._bound import odds_bound
from npb_lib.segmentation.enumeration import all_segmentations
from npb_lib.segmentation.sites import site_at
from npb_lib.segmentation.unigram import boundaries as unigram_boundaries
from npb_lib.segmentation.unigram import utterances as unigram_utterances
from npb_lib.testing import assert_matches_exact, normalise_logs

SAMPLERS = ["boundary", "blocked"]
TINY = ("abab", "", "aaa", "b")


def cuts_of(utterance, longest=99):
    return all_segmentations(utterance, lambda word: len(word) <= longest)


def segmentations(utterances, longest=99):
    return product(*(cuts_of(utterance, longest) for utterance in utterances))


def spelling(word, p_stop, n_symbols):
    return p_stop * (1 - p_stop) ** (len(word) - 1) / n_symbols ** len(word)


def unigram_by_chain_rule(segmentation, alpha, p_stop, n_symbols):
    words, endings, total = Counter(), Counter(), 0.0
    for utterance in segmentation:
        for place, word in enumerate(utterance, start=1):
            is_last, so_far = place == len(utterance), words.total()
            total += log(
                (words[word] + alpha * spelling(word, p_stop, n_symbols)) / (so_far + alpha)
            )
            total += log((endings[is_last] + 1) / (so_far + 2))
            words[word] += 1
            endings[is_last] += 1
    return total


def bigram_joint_by_tables(segmentation, gamma, alpha, p_stop, p_end, n_symbols):
    """Sum over who opens a table, keeping apart the totals of tables that result."""
    path = ["$", *(word for words in segmentation if words for word in [*words, "$"])]
    pairs = list(pairwise(path))
    ways = {(): 1.0}  # the sorted dishes of all the tables
    for index, (context, word) in enumerate(pairs):
        base = p_end if word == "$" else (1 - p_end) * spelling(word, p_stop, n_symbols)
        total, joined = path[:index].count(context) + alpha, pairs[:index].count((context, word))
        later = defaultdict(float)
        for dishes, probability in ways.items():
            shared = (dishes.count(word) + gamma * base) / (len(dishes) + gamma)
            later[tuple(sorted([*dishes, word]))] += probability * alpha * shared / total
            if joined:
                later[dishes] += probability * joined / total
        ways = later
    by_tables = defaultdict(float)
    for dishes, probability in ways.items():
        by_tables[len(dishes)] += probability
    return by_tables


def frozen(chain):
    return tuple(map(tuple, chain.segmentation()))


@pytest.mark.parametrize(("longest", "power"), [(20, 1), (2, 1), (20, 0.4)])
@pytest.mark.parametrize("sampler", SAMPLERS)
def test_unigram_is_exact(rng, sampler, longest, power, text=TINY, n_steps=20_000):
    chain = UnigramSegmenter(2, 0.3, max_word_length=longest, random_state=rng).start(text)
    n_symbols = len(set("".join(text)))
    logs = {
        s: power * unigram_by_chain_rule(s, 2, 0.3, n_symbols) for s in segmentations(text, longest)
    }

    def step():
        chain.sweep(power, sampler)
        return frozen(chain)

    assert_matches_exact(step, normalise_logs(logs), n_steps, burn_in=20)


@pytest.mark.parametrize("longest", [20, 2])
@pytest.mark.parametrize("sampler", SAMPLERS)
def test_bigram_is_exact(rng, sampler, longest, text=TINY, n_steps=30_000):
    settings = 3.0, 1.5, 0.6, 0.3
    chain = BigramSegmenter(*settings, max_word_length=longest, random_state=rng).start(text)
    n_symbols = len(set("".join(text)))
    logs = {
        (words, tables): log(probability)
        for words in segmentations(text, longest)
        for tables, probability in bigram_joint_by_tables(words, *settings, n_symbols).items()
    }

    def step():
        chain.sweep(1, sampler)
        return frozen(chain), int(chain.seating.all_tables[0])

    assert_matches_exact(step, normalise_logs(logs), n_steps, burn_in=20)


@pytest.mark.parametrize(
    ("sampler", "function", "right", "wrong"),
    [
        ("boundary", unigram_boundaries.weight_split, "1 if left.id == right.id else 0", "0"),
        ("blocked", unigram_utterances.resample_utterance, "proposal.power * log_ratio", "0.0"),
    ],
)
def test_unigram_test_catches_a_bug(catches_bug, sampler, function, right, wrong):
    settings = {"longest": 20, "power": 1, "text": ("abab", "b"), "n_steps": 8000}
    catches_bug(test_unigram_is_exact, function, right, wrong, sampler=sampler, **settings)


@pytest.mark.parametrize(
    ("sampler", "function", "right", "wrong"),
    [
        (
            "boundary",
            bigram_boundaries.resample_boundary,
            "log_q_new - log_q_old",
            "log_factor(new) - log_factor(old)",
        ),
        ("blocked", bigram_utterances.resample_utterance, "proposal.power * log_ratio", "0.0"),
    ],
)
def test_bigram_test_catches_a_bug(catches_bug, sampler, function, right, wrong):
    settings = {"longest": 20, "text": ("abab", "b"), "n_steps": 8000}
    catches_bug(test_bigram_is_exact, function, right, wrong, sampler=sampler, **settings)


def random_text(rng, n_utterances=30):
    return ["".join(rng.choice(list("aab"), rng.integers(9))) for _ in range(n_utterances)] + ["ab"]


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_unigram_log_joint_stays_true(rng, sampler):
    chain = UnigramSegmenter(3, 0.4, max_word_length=5, random_state=rng).start(random_text(rng))
    for power in np.linspace(0.1, 1, 20):
        assert chain.log_joint == pytest.approx(unigram_by_chain_rule(frozen(chain), 3, 0.4, 2))
        chain.sweep(power, sampler)


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_bigram_log_joint_and_counts_stay_true(rng, sampler):
    model = BigramSegmenter(5, 2, 0.4, 0.3, max_word_length=5, random_state=rng)
    chain = model.start(random_text(rng))
    for power in np.linspace(0.1, 1, 20):
        chain.sweep(power, sampler)
        state, starts = chain.seating, np.flatnonzero(chain.lengths)
        ids = chain.text.words[chain.lengths[starts], starts].tolist()
        slots, entries = state.restaurants.slots, state.pairs.entries
        used = np.flatnonzero(slots["customers"])
        pairs = entries[["first", "second"]][used].tolist()
        assert dict(zip(pairs, slots["customers"][used], strict=True)) == Counter(pairwise(ids))
        tables = np.bincount(entries["second"][used], slots["tables"][used], len(state.tables))
        assert (tables == state.tables).all()
        expected = log_seating_probability(state.restaurants) + lgamma(5) - lgamma(5 + tables.sum())
        for word, length in dict(zip(ids, chain.lengths[starts], strict=True)).items():
            prior = 5 * (0.7 * spelling("a" * length, 0.4, 2) if word else 0.3)
            expected += lgamma(prior + tables[word]) - lgamma(prior)
        assert chain.log_joint == pytest.approx(expected)


@pytest.mark.parametrize(("gamma", "alpha"), [(0.1, 0.1), (3, 1.5), (1, 50), (3000, 100)])
@pytest.mark.parametrize("n_utterances", [1, 30])
def test_the_bound_is_never_below_the_odds(rng, gamma, alpha, n_utterances):
    chain = BigramSegmenter(gamma, alpha, random_state=rng).start(random_text(rng, n_utterances))
    text, lengths, state = chain.text, chain.lengths, chain.seating
    sites = np.setdiff1d(np.arange(len(lengths)), [text.edges, text.edges + 1])
    for cut in rng.choice(sites, 300):
        chain.sweep(0.3)
        starts = np.flatnonzero(lengths)
        (before, start), stop = starts[starts < cut][-2:], starts[starts > cut][0]
        site = site_at(text, lengths, start, cut)
        previous = word_at(text, before, start - before)
        following = word_at(text, stop, int(lengths[stop]))
        bound = odds_bound(state, previous, site, following)
        old, new = new_path(text), new_path(text)
        bigram_boundaries.write_path(old, previous, site, following, site.split)
        bigram_boundaries.write_path(new, previous, site, following, not site.split)
        log_odds = -_seating.unseat_path(state, old, rng) + _seating.seat_path(state, new, 1.0, rng)
        _seating.restore(state, old, new)
        assert exp(log_odds) <= bound * (1 + 1e-9)
