"""Chapter 2: exact answers, the forms of results, and known mistakes."""

import itertools
import math
from operator import itemgetter
from typing import Any

import numpy as np
from scipy.special import gammaln

from autograder.checks.common import Base, log_loss
from autograder.toolkit import Aspect
from autograder.toolkit.distributions import beta, marginal, sequences, total
from npb_lib.coin import Belief
from npb_lib.dirichlet import log_marginal_likelihood, predictive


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
        Aspect(f"entry {group}", itemgetter(group), beta(mass, merged.sum() - mass))
        for group, mass in enumerate(merged)
    ]
    label = "entry 0 as a share of entries 0 and 1"
    return [*aspects, Aspect(label, lambda p: p[0] / (p[0] + p[1]), beta(*merged[:2]))]


def last_of_group(seen: list, pseudocounts: list, groups: list, _: Any) -> list[Aspect]:
    kept = [a * (groups[k] not in groups[k + 1 :]) for k, a in enumerate(pseudocounts)]
    return group_shares(seen, kept, groups, _)


def is_distribution(shares: Any, seen: list, pseudocounts: list, groups: list, _: Any) -> None:
    assert len(shares) == max(groups) + 1, "Return one number for each group."
    assert min(shares) >= 0 and abs(sum(shares) - 1) < 1e-6, "Return probabilities that sum to 1."


def urn(seen: list, n_draws: int, pseudocounts: list, _: Any = None) -> dict[tuple, float]:
    paths = list(itertools.product(range(len(pseudocounts)), repeat=n_draws))
    counts = [tally(sequence, pseudocounts) for sequence in paths]
    logs = log_marginal_likelihood(counts, tally(seen, pseudocounts) + pseudocounts)
    return dict(zip(paths, np.exp(logs), strict=True))


def frozen_urn(seen: list, n_draws: int, pseudocounts: list, _: Any) -> dict[tuple, float]:
    return sequences(n_draws, lambda _: enumerate(next_throw(seen, pseudocounts)))


def long_urn(seen: list, n_draws: int, pseudocounts: list, _: Any) -> list[Aspect]:
    balls = tally(seen, pseudocounts) + pseudocounts
    zeros = Belief(balls[0], balls[1:].sum()).future_heads(n_draws)
    return [
        Aspect("the count of colour 0", lambda draws: draws.count(0), dict(enumerate(zeros))),
        Aspect("the first and last draws", itemgetter(0, -1), urn(seen, 2, pseudocounts)),
    ]


def is_colours(draws: Any, seen: list, n_draws: int, pseudocounts: list, _: Any) -> None:
    assert isinstance(draws, tuple), "Return a list of colours."
    assert len(draws) == n_draws, f"Return the {n_draws} new draws, and no others."
    assert set(draws) <= set(range(len(pseudocounts))), "Colours are integers from 0 to K - 1."


def games(n_turns: int, alpha: float, base: Base, _: Any) -> dict[tuple, float]:
    """A game's probability is the urn's, times each turn's chance of its route given its word."""
    words, balls, exact = list(base.chances), [alpha * p for p in base.chances.values()], {}
    for colours, whole in urn([], n_turns, balls).items():
        fresh = [balls[k] / (balls[k] + colours[:i].count(k)) for i, k in enumerate(colours)]
        for jokers in itertools.product([True, False], repeat=n_turns):
            routes = (p if joker else 1 - p for p, joker in zip(fresh, jokers, strict=True))
            turns = zip([words[k] for k in colours], jokers, strict=True)
            exact[tuple(turns)] = whole * math.prod(routes)
    return exact


def jokers_cards(n_turns: int, alpha: float, base: Base, _: Any) -> dict[tuple, float]:
    fresh = [((word, True), alpha * p) for word, p in base.chances.items()]
    return sequences(n_turns, lambda turns: fresh + [((w, False), joker) for w, joker in turns])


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


def long_game(n_turns: int, alpha: float, base: Base, _: Any) -> list[Aspect]:
    belief = Belief(*(alpha * p for p in base.chances.values()))
    said = dict(enumerate(belief.future_heads(n_turns)))
    jokers = total([[0, 1], *(predictive([0, 0], [cards, alpha]) for cards in range(1, n_turns))])
    return [
        Aspect("how often 'a' is said", lambda turns: sum(w == "a" for w, _ in turns), said),
        Aspect("the number of jokers", lambda turns: sum(joker for _, joker in turns), jokers),
    ]


def is_game(turns: Any, n_turns: int, *_: Any) -> None:
    assert isinstance(turns, tuple) and len(turns) == n_turns, f"Return {n_turns} pairs in a list."
    said = set()
    for word, joker in turns:
        assert isinstance(word, str) and joker in (True, False), "Each pair is (word, joker)."
        assert joker or word in said, "Only a joker can bring a word that has not been said."
        said.add(word)


def unigram(train: list, test: list, vocabulary: list, eta: float) -> float:
    numbers = {word: number for number, word in enumerate(vocabulary, 1)}
    seen, scored = ([numbers.get(word, 0) for word in text] for text in (train, test))
    return math.exp(-np.log(next_throw(seen, [eta] * (len(numbers) + 1))[scored]).mean())


def only(known: list, tokens: list) -> list:
    return [token for token in tokens if token in known]


UNIGRAM_MISTAKES = {
    "The denominator leaves out the pseudocount of <unk>.": (
        lambda train, test, words, eta: (
            unigram(train, test, words, eta) * (1 - eta / (len(train) + (len(words) + 1) * eta))
        )
    ),
    "eta is the pseudocount of each type, not their total.": (
        lambda train, test, words, eta: unigram(train, test, words, eta / (len(words) + 1))
    ),
    **log_loss(unigram),
    "Unknown test tokens are skipped. Score them as <unk>.": (
        lambda train, test, words, eta: unigram(train, only(words, test) or test, words, eta)
    ),
    "Unknown training tokens are dropped. Count them as <unk>.": (
        lambda train, test, words, eta: unigram(only(words, train), test, words, eta)
    ),
}
