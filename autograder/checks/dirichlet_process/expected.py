"""Chapter 5: exact answers, the forms of results, and known mistakes."""

import itertools
import math
from collections import Counter
from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

from autograder.checks.common import Base
from autograder.toolkit import Aspect, distributions
from autograder.toolkit.distributions import Continuous, beta, marginal, poisson, summed, total
from npb_lib.coin import Belief
from npb_lib.dirichlet import log_marginal_likelihood
from npb_lib.dirichlet_process import log_predictive, mass_moments
from npb_lib.sticks import expected_weights

UNIFORM = Base("lambda rng: rng.random()")
#: Later pieces than this are pooled, so that a distribution has finitely many outcomes.
MANY = 12


def moments(observations: list, low: float, high: float, alpha: float) -> tuple:
    below_low, below_high = np.searchsorted(sorted(observations), [low, high], side="right")
    return mass_moments(alpha, high - low, below_high - below_low, len(observations))


def with_variance(change: Callable[..., float]) -> Callable[..., tuple]:
    return lambda *case: (moments(*case)[0], change(moments(*case)[1], len(case[0]), case[3]))


def text(words: list, alpha: float, stop: float, *, goes_on: int = -1) -> float:
    """Merge all the strings that do not occur, and the process is a finite Dirichlet."""
    counts = Counter(words)
    base = np.array([stop * (1 - stop) ** (len(w) + goes_on) / 26 ** len(w) for w in counts])
    return log_marginal_likelihood([*counts.values(), 0], alpha * np.append(base, 1 - base.sum()))


def stick(alpha: float, tolerance: float, _: Any) -> list[Aspect]:
    """Minus the logs of the remainders are the arrivals of a Poisson process of rate alpha."""
    mean = -alpha * math.log(tolerance)
    most = MANY + int(2 * mean)
    counts = {count + 1: chance for count, chance in poisson(mean, most - 1).items()}
    return [
        Aspect("the first weight", itemgetter(0), beta(1, alpha)),
        Aspect(f"the number of weights (up to {most})", lambda w: min(len(w), most), counts),
        Aspect("what is left", lambda w: 1 - sum(w), beta(alpha, 1, scale=tolerance)),
    ]


def stops_in_time(weights: Any, alpha: float, tolerance: float, _: Any) -> None:
    assert isinstance(weights, tuple) and min(weights) >= 0, "Return a list of lengths."
    left = 1 - sum(weights)
    assert left > -1e-9, "The weights sum to more than 1. Break each from what is left."
    assert left < tolerance + 1e-9, "Too much is left. Break until it is below tolerance."
    assert left + weights[-1] > tolerance - 1e-9, "The last piece was not needed. Stop sooner."


def extends(result: Any, weights: list, atoms: list, *_: Any) -> None:
    assert isinstance(result, tuple) and len(result) == 3, "Return (value, weights, atoms)."
    value, new_weights, new_atoms = result
    known = len(weights)
    assert len(new_weights) == len(new_atoms), "Every piece needs both a weight and an atom."
    kept = list(new_weights[:known]) == weights and list(new_atoms[:known]) == atoms
    assert kept, "Keep the known pieces as they are, and add new ones at the end."
    assert value in new_atoms, "The value must be one of the atoms returned."
    assert min(new_weights) >= 0 and sum(new_weights) < 1 + 1e-9, "The pieces overrun the stick."
    if len(new_atoms) > known:
        assert value == new_atoms[-1], "Break no more once the dart is covered."


def walk(weights: list, atoms: list, alpha: float, base: Base, _: Any, skip: bool = False) -> list:
    known, left = len(weights), 1 - sum(weights)
    if base.chances:
        fresh = [(value, left * chance) for value, chance in base.chances.items()]
        values = summed([*zip(atoms, weights, strict=True), *fresh])
        return [Aspect("the value drawn", itemgetter(0), values)]
    new = left * (np.eye(MANY)[0] if skip else expected_weights(alpha, MANY))
    pieces = [*map(atoms.index, atoms), *range(known, known + MANY + 1)]
    hits = summed(zip(pieces, [*weights, *new, max(left - new.sum(), 0)], strict=True))

    def quarters(share: Callable[[Any], float], distribution: Continuous) -> tuple[Callable, dict]:
        edges = distribution.quantile(np.array([0.25, 0.5, 0.75]))
        names = [f"{a:.4g} to {b:.4g}" for a, b in itertools.pairwise([0, *edges, 1])]
        return (
            lambda r: names[edges.searchsorted(share(r))] if len(r[1]) > known else "no new piece",
            {"no new piece": 1 - left, **dict.fromkeys(names, left / 4)},
        )

    # The piece that a dart hits has the same distribution as the first that is broken off.
    fraction = beta(1, alpha)
    return [
        Aspect("the index of the atom hit", lambda r: min(r[2].index(r[0]), known + MANY), hits),
        Aspect("the first new fraction", *quarters(lambda r: r[1][known] / left, fraction)),
        Aspect("the last piece's share of the gap", *quarters(lambda r: r[1][-1] / left, fraction)),
        Aspect("the last new atom", *quarters(lambda r: r[2][-1], beta(1, 1))),
    ]


def is_values(values: Any, *case: Any) -> None:
    n_draws, _, base, _ = case[-4:]
    assert isinstance(values, tuple) and len(values) == n_draws, f"Return {n_draws} values."
    for value in values:
        possible = value in base.chances if base.chances else 0 <= value <= 1
        assert possible, f"{value!r} is neither an observation nor a value of the base."


def pattern(values: Any, known: list) -> tuple:
    """Keep the values that are known, and name the others in order of appearance."""
    new = [value for value in dict.fromkeys(values) if value not in known]
    return tuple(f"new value {new.index(value) + 1}" if value in new else value for value in values)


def future(seen: list, n_draws: int, alpha: float, base: Base, *_: Any, mass: float = 0) -> list:
    """The values come from a process around the posterior's base, of concentration ``mass``."""

    def move(drawn: tuple, _: int) -> dict:
        fresh = base.chances or {f"new value {len(set(drawn) - set(seen)) + 1}": 1.0}
        values = [*dict.fromkeys([*seen, *drawn, *fresh])]
        logs = log_predictive(values, seen, alpha, lambda v: math.log(fresh.get(v, 1e-300)))
        log_base = dict(zip(values, np.minimum(logs, 0), strict=True)).__getitem__
        chances = np.exp(log_predictive(values, drawn, mass or alpha + len(seen), log_base))
        return {(*drawn, value): chance for value, chance in zip(values, chances, strict=True)}

    ties = partial(pattern, known=[*seen, *base.chances])
    return [
        Aspect("the pattern of repeats", ties, distributions.after_visits((), range(n_draws), move))
    ]


def grouped(*case: Any) -> list[Aspect]:
    [(label, ties, exact, _)] = future([], *case)
    return [Aspect(label, ties, marginal(exact, lambda drawn: (*Counter(drawn).elements(),)))]


def long_future(seen: list, n_draws: int, alpha: float, base: Base, _: Any) -> list[Aspect]:
    if base.chances:
        belief = Belief(*(alpha * p + seen.count(word) for word, p in base.chances.items()))
        said = dict(enumerate(belief.future_heads(n_draws)))
        return [Aspect("how often 'a' occurs", lambda drawn: drawn.count("a"), said)]
    new = [mass_moments(alpha, 1, 0, len(seen) + i)[0] for i in range(n_draws)]
    counts, [ends] = total([1 - p, p] for p in new), future(seen, 2, alpha, base)
    copies = seen.count(seen[0]) if seen else 1  # by exchangeability, the last value will do
    others = Belief(copies, alpha + len(seen[copies:])).future_heads(n_draws - (not seen))
    label = f"how often {seen[0] if seen else 'the last value'} occurs"
    return [
        Aspect(label, lambda d: d.count([*seen, d[-1]][0]), dict(enumerate(others, int(not seen)))),
        Aspect("the number of distinct new values", lambda d: len(set(d) - set(seen)), counts),
        Aspect("the first and last", lambda d: pattern([d[0], d[-1]], seen), ends.distribution),
    ]
