"""Chapter 10: exact answers, the forms of results, and known mistakes."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import accumulate, chain, pairwise
from typing import Any

import numpy as np
from scipy.special import betaln, expit, logit

from autograder.toolkit import Aspect
from autograder.toolkit.distributions import after_visits, marginal, normalised, replaced
from npb_lib.segmentation import log_base_probability, score_segmentation, unigram_log_joint

Words = list[list[str]]


def counted(segmentation: Any) -> dict[str, int]:
    return dict(Counter(chain.from_iterable(segmentation)))


def cut_at(utterance: str, cuts: Any) -> tuple[str, ...]:
    return tuple(utterance[a:b] for a, b in pairwise(sorted({0, *cuts, len(utterance)})))


def scores(gold: Words, predicted: Words) -> tuple[float, ...]:
    return tuple(score_segmentation(gold, predicted).token)


def mean_scores(gold: Words, predicted: Words) -> list[float]:
    return np.mean([scores([g], [p]) for g, p in zip(gold, predicted, strict=True)], 0).tolist()


def log_words(counts: dict[str, int], *prior: Any) -> float:
    """The log probability of the words alone, without the ends of utterances."""
    return unigram_log_joint(counts, 0, *prior) + math.log(sum(counts.values()) + 1)


def next_word(word: str, counts: dict[str, int], _: int, *prior: Any) -> float:
    more = {**counts, word: counts.get(word, 0) + 1}
    return math.exp(log_words(more, *prior) - log_words(counts, *prior))


def respelt(factor: Callable[..., float], word: str, counts: dict, n: int, *prior: Any) -> float:
    """The next word's probability if its base probability were off by ``factor``."""
    novel = next_word(word, {"z" * 30: n}, n, *prior)
    return next_word(word, counts, n, *prior) + (factor(word, *prior) - 1) * novel


def joint(segmentation: Any, *prior: Any) -> float:
    return unigram_log_joint(counted(segmentation), len(segmentation), *prior)


def boundary(left: str, right: str, counts: dict, _: int, ends: int, *settings: Any) -> float:
    *prior, power = settings
    apart, joined = (
        unigram_log_joint(Counter(counts) + Counter(words), ends, *prior)
        for words in ([left, right], [left + right])
    )
    return float(expit(power * (apart - joined)))


def misjudged(log_error: Callable[..., float], *case: Any) -> float:
    """The boundary's probability if its untempered log odds were off by ``log_error``."""
    return float(expit(logit(boundary(*case)) + case[-1] * log_error(*case)))


def without_endings(left: str, right: str, counts: dict, n: int, ends: int, *_: Any) -> float:
    return betaln(ends + 1, n - ends + 2) - betaln(ends + 1, n - ends + 3)


def without_twin(left: str, right: str, counts: dict, n: int, _: int, *settings: Any) -> float:
    unseen, seen = (Counter(counts) + Counter([first]) for first in ("z" * 30, left))
    chances = [next_word(right, others, n + 1, *settings[:3]) for others in (unseen, seen)]
    return math.log(chances[0] / chances[1])


def bigram(previous: str, word: str, tables: list, *settings: Any) -> float:
    gamma, alpha, p_end, p_stop, n_symbols = settings
    spelling = math.exp(log_base_probability(len(word), n_symbols, p_stop))
    probability = p_end if word == "$" else (1 - p_end) * spelling
    own = [w for v, w, size in tables if v == previous for _ in range(size)]
    for dishes, concentration in ([w for _, w, _ in tables], gamma), (own, alpha):
        weights = [1.0] * len(dishes) + [concentration]
        probability = np.average([*(w == word for w in dishes), probability], weights=weights)
    return float(probability)


def all_cuts(utterance: str) -> Iterator[tuple[str, ...]]:
    for bits in range(2 ** (len(utterance) - 1)):
        yield cut_at(utterance, [i for i in range(1, len(utterance)) if bits >> (i - 1) & 1])


def proposals(utterance: str, weights: dict[str, float], _: Any = None) -> dict[tuple, float]:
    return normalised((ws, math.prod(weights.get(w, 0) for w in ws)) for ws in all_cuts(utterance))


def long_proposal(_: str, weights: dict[str, float], rng: Any) -> list[Aspect]:
    """No word spans two copies of "abcd", so the copies are cut independently."""
    statistics = {
        "the first word": lambda words: words[0],
        "the length of the last word": lambda words: len(words[-1]),
    }
    copy = proposals("abcd", weights)
    return [Aspect(label, of, marginal(copy, of)) for label, of in statistics.items()]


def spells(words: Any, utterance: str, *_: Any) -> None:
    assert isinstance(words, tuple), "Return a list of words."
    assert "".join(words) == utterance, "The words, in this order, do not spell the utterance."
    assert all(words), "A word cannot be empty."


def transitions(segmentation: Words, sites: list, *settings: Any) -> dict[tuple, float]:
    """The exact distribution after visiting the sites, from the joint probability alone."""
    *prior, power, _ = settings

    def move(state: tuple, site: tuple[int, int]) -> dict:
        j, i = site
        cuts, text = set(accumulate(map(len, state[j]))), "".join(state[j])
        apart, joined = (replaced(state, j, cut_at(text, c)) for c in (cuts | {i}, cuts - {i}))
        log_odds = power * (joint(apart, *prior) - joint(joined, *prior))
        return {apart: expit(log_odds), joined: expit(-log_odds)}

    return after_visits(tuple(map(tuple, segmentation)), sites, move)


def miscounted(in_counts: bool, segmentation: Words, sites: list, *settings: Any) -> dict:
    """One site's distribution if its stretch stays in the total, and perhaps in the counts.

    The stretch must be the whole of the first utterance.
    """
    (alpha, p_stop, n_symbols, *_), [(_, i)] = settings, sites
    text, rest = "".join(segmentation[0]), tuple(map(tuple, segmentation[1:]))
    left, right, n = text[:i], text[i:], sum(map(len, segmentation))
    counts = counted(segmentation if in_counts else rest)
    one, first, second = (
        counts.get(w, 0) + alpha * math.exp(log_base_probability(len(w), n_symbols, p_stop))
        for w in (text, left, right)
    )
    goes_on = (n - len(segmentation) + 2) / (n + 3)
    two = first * (second + (left == right)) / (n + 1 + alpha) * goes_on
    return {((left, right), *rest): two / (one + two), ((text,), *rest): one / (one + two)}


def keeps_the_rest(result: Any, segmentation: Words, sites: list, *_: Any) -> None:
    assert isinstance(result, tuple) and len(result) == len(segmentation), (
        "Return the new segmentation: a list of words for each utterance."
    )
    for j, (new, old) in enumerate(zip(result, segmentation, strict=True)):
        spells(new, "".join(old))
        changed = set(accumulate(map(len, new))) ^ set(accumulate(map(len, old)))
        assert all((j, i) in sites for i in changed), "A gap that is not among the sites changed."
