"""Chapter 5: exact answers, the forms of results, and known mistakes."""

import itertools
import math
from collections import Counter
from collections.abc import Callable
from operator import itemgetter
from typing import Any

import numpy as np
from scipy import stats

from autograder.checks.common import CHANCES, TWO_WORDS
from autograder.toolkit import RNG, Aspect, Code
from npb_lib.dirichlet import log_marginal_likelihood, log_rising
from npb_lib.dirichlet_process import mass_moments
from npb_lib.sticks import expected_weights

UNIFORM = Code("lambda rng: rng.random()")
#: Counts above this are pooled, so that a distribution has finitely many outcomes.
MANY = 12


def moments(observations: list, low: float, high: float, alpha: float) -> tuple:
    below_low, below_high = np.searchsorted(sorted(observations), [low, high], side="right")
    return mass_moments(alpha, high - low, below_high - below_low, len(observations))


def with_variance(change: Callable[..., float]) -> Callable[..., tuple]:
    return lambda *case: (moments(*case)[0], change(moments(*case)[1], len(case[0]), case[3]))


def text(words: list, alpha: float, stop: float, *, shift: int = 0) -> float:
    """Merge all the strings that do not occur, and the process is a finite Dirichlet."""
    counts = Counter(words)
    lengths = np.array([len(word) for word in counts])
    base = stats.geom.pmf(lengths + shift, stop) / 26.0**lengths
    return log_marginal_likelihood([*counts.values(), 0], alpha * np.append(base, 1 - base.sum()))


def pooled(distribution: Any) -> dict[int, float]:
    return {**dict(enumerate(distribution.pmf(range(MANY)))), MANY: distribution.sf(MANY - 1)}


def stick(alpha: float, tolerance: float, _: Any) -> list[Aspect]:
    """Minus the logs of the remainders are the arrivals of a Poisson process of rate alpha."""
    count = stats.poisson(-alpha * math.log(tolerance), loc=1)
    return [
        Aspect("the first weight", itemgetter(0), stats.beta(1, alpha)),
        Aspect(f"the number of weights (up to {MANY})", lambda w: min(len(w), MANY), pooled(count)),
        Aspect("what is left", lambda w: 1 - sum(w), stats.beta(alpha, 1, scale=tolerance)),
    ]


def stops_in_time(weights: Any, alpha: float, tolerance: float, _: Any) -> None:
    assert isinstance(weights, tuple) and min(weights) >= 0, "Return a list of lengths."
    left = 1 - sum(weights)
    assert left > -1e-9, "The weights sum to more than 1. Break each from what is left."
    assert left < tolerance + 1e-9, "Too much of the stick is left."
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


def walk(weights: list, atoms: list, alpha: float, *_: Any, skip: bool = False) -> list[Aspect]:
    known, left = len(weights), 1 - sum(weights)
    new = left * (np.eye(MANY)[0] if skip else expected_weights(alpha, MANY))
    hits = dict(enumerate([*weights, *new, max(left - new.sum(), 0)]))

    def quarters(share: Callable[[Any], float], distribution: Any) -> tuple[Callable, dict]:
        edges = distribution.ppf([0.25, 0.5, 0.75])
        names = [f"{a:.2f} to {b:.2f}" for a, b in itertools.pairwise([0, *edges, 1])]
        return (
            lambda r: names[edges.searchsorted(share(r))] if len(r[1]) > known else "no new piece",
            {"no new piece": 1 - left, **dict.fromkeys(names, left / 4)},
        )

    # The piece that a dart hits has the same distribution as the first that is broken off.
    beta = stats.beta(1, alpha)
    return [
        Aspect("the index of the piece hit", lambda r: min(r[2].index(r[0]), known + MANY), hits),
        Aspect("the first new fraction", *quarters(lambda r: r[1][known] / left, beta)),
        Aspect("the last piece's share of the gap", *quarters(lambda r: r[1][-1] / left, beta)),
        Aspect("the last new atom", *quarters(lambda r: r[2][-1], stats.uniform())),
    ]


def is_values(values: Any, *case: Any) -> None:
    n_draws, _, base, _ = case[-4:]
    assert isinstance(values, tuple) and len(values) == n_draws, f"Return {n_draws} values."
    for value in values:
        possible = value in CHANCES if base == TWO_WORDS else 0 <= value <= 1
        assert possible, f"{value!r} is neither an observation nor a value of the base."


def pattern(values: Any, observations: list) -> tuple:
    """Keep the values that were observed, and name the others in order of appearance."""
    new = [value for value in dict.fromkeys(values) if value not in observations]
    return tuple(f"new {new.index(value) + 1}" if value in new else value for value in values)


def log_ties(values: list, alpha: float) -> float:
    """Return the log probability of these ties under a continuous base."""
    sizes = Counter(values).values()
    log_orders = sum(map(math.lgamma, sizes)) - log_rising(alpha, np.array(len(values)))
    return len(sizes) * math.log(alpha) + log_orders


def future(observations: list, n_draws: int, alpha: float, base: Code, _: Any) -> Any:
    if base == TWO_WORDS:
        pseudocounts = [alpha * CHANCES[word] + observations.count(word) for word in CHANCES]
        sequences = list(itertools.product(CHANCES, repeat=n_draws))
        counts = [[sequence.count(word) for word in CHANCES] for sequence in sequences]
        logs = log_marginal_likelihood(counts, pseudocounts)
        return dict(zip(sequences, np.exp(logs), strict=True))
    options = [*dict.fromkeys(observations), *range(2, 2 + n_draws)]
    sequences = list(itertools.product(options, repeat=n_draws))
    exact = {
        ties: math.exp(log_ties([*observations, *ties], alpha) - log_ties(observations, alpha))
        for ties in dict.fromkeys(pattern(sequence, observations) for sequence in sequences)
    }
    return [Aspect("the pattern of repeats", lambda draws: pattern(draws, observations), exact)]


def independent(observations: list, n_draws: int, *rest: Any) -> Any:
    """What comes of a new G for every value: each follows the posterior's base."""
    single = future(observations, 1, *rest)
    chances = single if isinstance(single, dict) else single[0].distribution
    exact: Counter = Counter()
    for values in itertools.product(chances, repeat=n_draws):
        distinct = [i if value == "new 1" else value for i, (value,) in enumerate(values, 2)]
        outcome = tuple(distinct) if isinstance(single, dict) else pattern(distinct, observations)
        exact[outcome] += math.prod(chances[value] for value in values)
    return exact if isinstance(single, dict) else [single[0]._replace(distribution=exact)]


def prior_concentration(observations: list, n_draws: int, alpha: float, *_: Any) -> Any:
    """What comes of the posterior's base with the prior's concentration, for two values."""
    [aspect] = independent(observations, 2, alpha, UNIFORM, RNG)
    exact = Counter({pair: p * alpha / (1 + alpha) for pair, p in aspect.distribution.items()})
    for (first, _second), chance in aspect.distribution.items():
        exact[first, first] += chance / (1 + alpha)
    return [Aspect("", lambda draws: pattern(draws[:2], observations), exact)]


def long_future(observations: list, n_draws: int, alpha: float, *_: Any) -> list[Aspect]:
    counts = np.ones(1)
    for before in range(len(observations), len(observations) + n_draws):
        counts = np.convolve(counts, [before / (before + alpha), alpha / (before + alpha)])
    ends = future(observations, 2, alpha, UNIFORM, RNG)[0].distribution
    return [
        Aspect(
            "the number of distinct new values",
            lambda draws: len(set(draws) - set(observations)),
            dict(enumerate(counts)),
        ),
        Aspect("the first and last", lambda d: pattern([d[0], d[-1]], observations), ends),
    ]


def prior(exact: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *case: exact([], *case)
