"""Chapter 14: exact answers, the forms of results, and known mistakes."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from scipy.special import expit

from autograder.toolkit import Aspect
from autograder.toolkit.distributions import after_visits, marginal, replaced
from npb_lib.grammars.substitution.fragments import (
    Address,
    Fragment,
    elementary_trees,
    log_joint,
    nodes,
    rule_at,
)
from npb_lib.grammars.substitution.voting import commonest, expected_rules

Cuts = tuple[frozenset[Address], ...]


def sites(tree: Fragment) -> list[Address]:
    return [address for address, _ in nodes(tree) if address]


def parses(samples: list[tuple], score: Callable = expected_rules) -> tuple:
    trees = [tree for tree, _ in samples]
    scores = score(trees)
    derivation = commonest((tree, frozenset(cuts)) for tree, cuts in samples)
    return derivation[0], commonest(trees), max(scores, key=scores.__getitem__)


def votes_by_span(trees: list[Fragment]) -> dict[Fragment, int]:
    """Score the trees as if a rule were anchored by its two ends alone."""

    def spans(tree: Fragment) -> list[tuple]:
        found = []

        def end_of(node: Fragment, start: int) -> int:
            end = start
            for child in node[1:]:
                end = end + 1 if isinstance(child, str) else end_of(child, end)
            found.append((rule_at(node), start, end))
            return end

        end_of(tree, 0)
        return found

    votes = Counter(span for tree in trees for span in spans(tree))
    return {tree: sum(votes[span] for span in spans(tree)) for tree in trees}


def split_chance(same: bool = True, seated: bool = True, pooled: bool = False) -> Callable:
    """Return the conditional as a ratio of joint probabilities, or as a mistake would have it."""

    def chance(
        joined: Fragment, upper: Fragment, lower: Fragment, counts: dict, base: dict, alpha: float
    ) -> float:
        def weight(added: list[Fragment]) -> float:
            product = 1.0
            for fragment, n in Counter(added).items():
                start = counts.get(fragment, 0) + alpha * base[fragment]
                product *= math.prod(start + i * same for i in range(n))
            for label, n in Counter("" if pooled else f[0] for f in added).items():
                start = alpha + sum(m for f, m in counts.items() if pooled or f[0] == label)
                product /= math.prod(start + i * seated for i in range(n))
            return product

        return 1 / (1 + weight([joined]) / weight([upper, lower]))

    return chance


def as_cuts(result: Any, trees: list[Fragment], *_: Any) -> tuple:
    assert isinstance(result, tuple), "Return a list, with a set of cuts for each tree."
    assert len(result) == len(trees), "Return a list, with a set of cuts for each tree."
    return tuple(map(frozenset, result))


def after_sweep(
    trees: list[Fragment], cuts: Sequence[set], order: list[tuple], *model: Any
) -> dict[tuple, float]:
    """Follow every branch of the sweep, with conditionals from the joint probability."""

    def score(state: Cuts) -> float:
        pairs = zip(trees, state, strict=True)
        return log_joint([f for pair in pairs for f in elementary_trees(*pair)], *model[:3])

    def move(state: Cuts, visit: tuple[int, Address]) -> dict:
        j, address = visit
        flipped = replaced(state, j, state[j] ^ {address})
        chance = float(expit(score(flipped) - score(state)))
        return {flipped: chance, state: 1 - chance}

    return after_visits(tuple(map(frozenset, cuts)), order, move)


def ends_of_sweep(trees: list, cuts: list, order: list, *model: Any) -> list[Aspect]:
    """The first nodes are not visited again, and the last tree shares no label with the others."""

    def aspect(label: str, visits: list[tuple]) -> Aspect:
        def statistic(state: tuple) -> tuple:
            return tuple(address in state[j] for j, address in visits)

        exact = marginal(after_sweep(trees, cuts, visits, *model), statistic)
        return Aspect(f"whether the {label} two nodes visited are cut", statistic, exact)

    return [aspect("first", order[:2]), aspect("last", order[-2:])]
