"""Chapter 2: exact answers, the forms of results, and known mistakes."""

import itertools
import math
from operator import itemgetter
from typing import Any

import numpy as np
from scipy import stats
from scipy.special import gammaln

from autograder.checks.common import CHANCES, log_loss
from autograder.toolkit import Aspect
from autograder.toolkit.distributions import marginal
from npb_lib.dirichlet import log_marginal_likelihood, log_rising, predictive
from npb_lib.unigram import UnigramModel


def tally(seen: Any, pseudocounts: Any) -> np.ndarray:
    return np.bincount(np.array(seen, dtype=int), minlength=len(pseudocounts))


def next_throw(seen: list, pseudocounts: list) -> np.ndarray:
    return predictive(tally(seen, pseudocounts), pseudocounts)


def evidence(seen: list, pseudocounts: list) -> float:
    return log_marginal_likelihood(tally(seen, pseudocounts), pseudocounts)


def log_orders(seen: list) -> float:
    return gammaln(len(seen) + 1) - gammaln(tally(seen, []) + 1).sum()


def group_shares(seen: list, pseudocounts: list, groups: list, _: Any) -> list[Aspect]:
    merged = np.bincount(groups, tally(seen, pseudocounts) + pseudocounts)
    aspects = [
        Aspect(f"entry {group}", itemgetter(group), stats.beta(mass, merged.sum() - mass))
        for group, mass in enumerate(merged)
    ]
    if len(merged) > 2:
        label = "entry 0 as a share of entries 0 and 1"
        aspects.append(Aspect(label, lambda p: p[0] / (p[0] + p[1]), stats.beta(*merged[:2])))
    return aspects


def is_distribution(shares: Any, seen: list, pseudocounts: list, groups: list, _: Any) -> None:
    assert len(shares) == max(groups) + 1, "Return one number for each group."
    assert min(shares) >= 0 and abs(sum(shares) - 1) < 1e-6, "Return probabilities that sum to 1."


def urn(seen: list, n_draws: int, pseudocounts: list, _: Any) -> dict[tuple, float]:
    sequences = list(itertools.product(range(len(pseudocounts)), repeat=n_draws))
    counts = [tally(sequence, pseudocounts) for sequence in sequences]
    logs = log_marginal_likelihood(counts, tally(seen, pseudocounts) + pseudocounts)
    return dict(zip(sequences, np.exp(logs), strict=True))


def frozen_urn(seen: list, n_draws: int, pseudocounts: list, _: Any) -> dict[tuple, float]:
    chances = next_throw(seen, pseudocounts)
    return {draws: chances[list(draws)].prod() for draws in urn(seen, n_draws, pseudocounts, _)}


def long_urn(seen: list, n_draws: int, pseudocounts: list, _: Any) -> list[Aspect]:
    balls = tally(seen, pseudocounts) + pseudocounts
    zeros = stats.betabinom.pmf(range(n_draws + 1), n_draws, balls[0], balls[1:].sum())
    return [
        Aspect("the count of colour 0", lambda draws: draws.count(0), dict(enumerate(zeros))),
        Aspect("the first and last draws", itemgetter(0, -1), urn(seen, 2, pseudocounts, _)),
    ]


def is_colours(draws: Any, seen: list, n_draws: int, pseudocounts: list, _: Any) -> None:
    assert isinstance(draws, tuple), "Return a list of colours."
    assert len(draws) == n_draws, f"Return the {n_draws} new draws, and no others."
    assert set(draws) <= set(range(len(pseudocounts))), "Colours are integers from 0 to K - 1."


def games(n_turns: int, alpha: float, *_: Any) -> dict[tuple, float]:
    """A game's probability is the urn's, times each turn's chance of its route given its word."""
    exact = {}
    for words in itertools.product(CHANCES, repeat=n_turns):
        pseudocounts = [alpha * chance for chance in CHANCES.values()]
        whole = math.exp(log_marginal_likelihood([words.count(w) for w in CHANCES], pseudocounts))
        routes = [
            np.array([alpha * CHANCES[word], words[:i].count(word)]) for i, word in enumerate(words)
        ]
        for jokers in itertools.product([True, False], repeat=n_turns):
            shares = (
                ways[1 - joker] / ways.sum() for ways, joker in zip(routes, jokers, strict=True)
            )
            exact[tuple(zip(words, jokers, strict=True))] = whole * math.prod(shares)
    return exact


def fourth_word(*case: Any, per_type: bool = False) -> list[Aspect]:
    """Only after three turns can one word have more cards than another."""

    def choice(turns: tuple) -> str:
        copies = [word for word, _ in turns[:3]].count(turns[3][0])
        return "neither" if turns[3][1] or copies == 3 else f"a word said {copies} of 3 times"

    exact = marginal(games(*case), choice)
    if per_type:
        once, twice = (f"a word said {copies} of 3 times" for copies in (1, 2))
        exact[once] = exact[twice] = (exact[once] + exact[twice]) / 2
    return [Aspect("which of two words the fourth turn repeats", choice, exact)]


def long_game(n_turns: int, alpha: float, *_: Any) -> list[Aspect]:
    balls = [alpha * chance for chance in CHANCES.values()]
    said = stats.betabinom.pmf(range(n_turns + 1), n_turns, *balls)
    stirling = np.abs(np.poly(np.arange(n_turns)))[::-1]
    logs = np.arange(n_turns + 1) * np.log(alpha) - log_rising(alpha, np.array(n_turns))
    jokers = stirling * np.exp(logs)
    return [
        Aspect(
            "the number of times that 'a' is said",
            lambda turns: sum(word == "a" for word, _ in turns),
            dict(enumerate(said)),
        ),
        Aspect(
            "the number of jokers",
            lambda turns: sum(joker for _, joker in turns),
            dict(enumerate(jokers)),
        ),
    ]


def is_game(turns: Any, n_turns: int, *_: Any) -> None:
    assert isinstance(turns, tuple) and len(turns) == n_turns, f"Return {n_turns} pairs in a list."
    said = set()
    for word, joker in turns:
        assert isinstance(word, str) and joker in (True, False), "Each pair is (word, joker)."
        assert joker or word in said, "Only a joker can bring a word that has not been said."
        said.add(word)


def unigram(train: list, test: list, vocabulary: list, eta: float) -> float:
    if not train:
        return len(vocabulary) + 1.0
    model = UnigramModel((len(vocabulary) + 1) * eta, vocabulary=vocabulary)
    return model.fit([train]).perplexity([test])


def only(known: list, tokens: list) -> list:
    return [token for token in tokens if token in known]


UNIGRAM_MISTAKES = {
    "The denominator leaves out the pseudocount of <unk>.": lambda train, test, words, eta: (
        unigram(train, test, words, eta)
        * (len(train) + len(words) * eta)
        / (len(train) + (len(words) + 1) * eta)
    ),
    "eta is the pseudocount of each type, not their total.": lambda train, test, words, eta: (
        unigram(train, test, words, eta / (len(words) + 1))
    ),
    **log_loss(unigram),
    "Unknown test tokens are skipped. Score them as <unk>.": lambda train, test, words, eta: (
        unigram(train, only(words, test), words, eta)
    ),
    "Unknown training tokens are dropped. Count them as <unk>.": lambda train, test, words, eta: (
        unigram(only(words, train), test, words, eta)
    ),
}
