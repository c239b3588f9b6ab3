"""Chapter 10: adapters to the library, the forms of results, and known mistakes."""

import functools
import math
from collections import Counter
from collections.abc import Callable
from itertools import accumulate, chain, pairwise
from typing import Any

import numpy as np
from scipy.special import expit

from autograder.checks.adapting import log_draws
from autograder.toolkit import Aspect
from autograder.toolkit.distributions import after_visits, from_logs, marginal, normalised, replaced
from npb_lib.segmentation import log_base_probability, score_segmentation, unigram_log_joint
from npb_lib.segmentation.enumeration import all_segmentations

Words = list[list[str]]


def counted(segmentation: Any) -> dict[str, int]:
    return dict(Counter(chain.from_iterable(segmentation)))


def cut_at(utterance: str, cuts: Any) -> tuple[str, ...]:
    return tuple(utterance[a:b] for a, b in pairwise(sorted({0, *cuts, len(utterance)})))


def scores(gold: Words, predicted: Words) -> tuple[float, ...]:
    return tuple(score_segmentation(gold, predicted).token)


def mean_scores(gold: Words, predicted: Words) -> list[float]:
    return np.mean([scores([g], [p]) for g, p in zip(gold, predicted, strict=True)], 0).tolist()


def spelling(word: str, p_stop: float, n_symbols: int) -> float:
    return math.exp(log_base_probability(len(word), n_symbols, p_stop))


def log_words(words: list[str], counts: dict, alpha: float, *speller: Any) -> float:
    """The log probability of further words alone, without the ends of utterances."""
    return log_draws(words, [spelling(word, *speller) for word in words], counts, alpha)


def next_word(word: str, counts: dict[str, int], _: int, *prior: Any) -> float:
    return math.exp(log_words([word], counts, *prior))


def respelt(factor: Callable[..., float], word: str, counts: dict, n: int, *prior: Any) -> float:
    """The next word's probability if its base probability were off by ``factor``."""
    novel = next_word(word, {"": n}, n, *prior)
    return next_word(word, counts, n, *prior) + (factor(word, *prior) - 1) * novel


def joint(segmentation: Any, *prior: Any) -> float:
    return unigram_log_joint(counted(segmentation), len(segmentation), *prior)


def boundary(*case: Any, log_error: Callable[..., float] = lambda *_: 0) -> float:
    """A mistake adds ``log_error(*case)`` to the log odds, before they are annealed."""
    left, right, counts, _, ends, *prior, power = case
    apart, joined = (
        unigram_log_joint(Counter(counts) + Counter(words), ends, *prior)
        for words in ([left, right], [left + right])
    )
    return float(expit(power * (apart - joined + log_error(*case))))


def without_endings(
    left: str, right: str, counts: dict, _: int, ends: int, *settings: Any
) -> float:
    apart, joined = (log_words(w, counts, *settings[:3]) for w in ([left, right], [left + right]))
    return float(expit(settings[3] * (apart - joined)))


def without_twin(left: str, right: str, counts: dict, n: int, _: int, *settings: Any) -> float:
    unseen, seen = (Counter(counts) + Counter([first]) for first in ("", left))
    return log_words([right], unseen, *settings[:3]) - log_words([right], seen, *settings[:3])


def bigram(previous: str, word: str, tables: list, *settings: Any) -> float:
    gamma, alpha, p_end, *speller = settings
    base = p_end if word == "$" else (1 - p_end) * spelling(word, *speller)
    shared = math.exp(log_draws([word], [base], Counter(w for _, w, _ in tables), gamma))
    own = Counter(w for v, w, size in tables if v == previous for _ in range(size))
    return math.exp(log_draws([word], [min(shared, 1)], own, alpha))


def proposals(utterance: str, weights: dict[str, float], _: Any = None) -> dict[tuple, float]:
    options = all_segmentations(utterance, weights.__contains__)
    return normalised((words, math.prod(map(weights.__getitem__, words))) for words in options)


def greedy(utterance: str, weights: dict[str, float], _: Any, end: int, best: bool = False) -> dict:
    """Draw each word from one ``end``, 0 or -1, by its weight, or that of its ``best`` path."""
    chances = {}
    for word in sorted({words[end] for words in proposals(utterance, weights)}):
        rest = utterance.removesuffix(word) if end else utterance.removeprefix(word)
        ends = greedy(rest, weights, _, end, best) if rest else {(): 1}
        ahead = max(math.prod(map(weights.__getitem__, words)) for words in ends) if best else 1
        for words, chance in ends.items():
            chances[(*words, word) if end else (word, *words)] = chance * weights[word] * ahead
    return normalised(chances.items())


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


def either_way(state: tuple, site: tuple[int, int]) -> list[tuple]:
    """The text with a boundary at the site, and without one."""
    j, i = site
    cuts, text = set(accumulate(map(len, state[j]))), "".join(state[j])
    return [replaced(state, j, cut_at(text, c)) for c in (cuts | {i}, cuts - {i})]


def transitions(segmentation: Words, sites: list, *settings: Any) -> dict[tuple, float]:
    *prior, power, _ = settings
    score = functools.cache(lambda state: (state, power * joint(state, *prior)))
    start = tuple(map(tuple, segmentation))
    return after_visits(start, sites, lambda *visit: from_logs(map(score, either_way(*visit))))


def boundaries(state: tuple, _: Words, sites: list, *rest: Any) -> str:
    found = {(j, i): i in accumulate(map(len, state[j])) for j, i in sorted(sites)}
    return ", ".join(f"{'split' if cut else 'joined'} at {site}" for site, cut in found.items())


def miscounted(in_counts: bool, segmentation: Words, sites: list, *settings: Any) -> dict:
    """The distribution if each stretch stays in the total, and perhaps in the counts."""

    def move(state: tuple, site: tuple[int, int]) -> dict:
        apart, joined = either_way(state, site)
        k = list(accumulate(map(len, apart[site[0]]))).index(site[1])
        left, right = apart[site[0]][k : k + 2]
        counts = Counter(counted(state))
        if not in_counts:
            counts = Counter(counted(joined)) - Counter([left + right])
            counts["?"] = 1 + (state == apart)
        chance = boundary(left, right, counts, 0, len(state), *settings[:4])
        return {apart: chance, joined: 1 - chance}

    return after_visits(tuple(map(tuple, segmentation)), sites, move)


def keeps_the_rest(result: Any, segmentation: Words, sites: list, *_: Any) -> None:
    assert isinstance(result, tuple) and len(result) == len(segmentation), (
        "Return the new segmentation: a list of words for each utterance."
    )
    for j, (new, old) in enumerate(zip(result, segmentation, strict=True)):
        spells(new, "".join(old))
        changed = set(accumulate(map(len, new))) ^ set(accumulate(map(len, old)))
        assert all((j, i) in sites for i in changed), "A gap that is not among the sites changed."
