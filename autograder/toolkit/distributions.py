"""Working out exact distributions, mostly as dicts from outcomes to probabilities."""

import functools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy import special

Distribution = dict[Any, float]


class Continuous(NamedTuple):
    """A distribution on an interval. ``scipy.stats`` has these too, but is slow to import."""

    quantile: Callable[[Any], Any]
    cdf: Callable[[Any], Any]
    low: float = -math.inf
    high: float = math.inf


def beta(a: float, b: float, scale: float = 1.0) -> Continuous:
    """Return the distribution of a Beta(``a``, ``b``) variable times ``scale``."""
    return Continuous(
        lambda p: scale * special.betaincinv(a, b, p),
        lambda x: special.betainc(a, b, x / scale),
        0.0,
        scale,
    )


def normal(mean: float = 0.0, deviation: float = 1.0) -> Continuous:
    """Return a Gaussian distribution."""
    return Continuous(
        lambda p: mean + deviation * special.ndtri(p),
        lambda x: special.ndtr((x - mean) / deviation),
    )


def poisson(mean: float, most: int) -> Distribution:
    """Return the distribution of the smaller of a Poisson count and ``most``."""
    counts = np.arange(most)
    chances = np.exp(special.xlogy(counts, mean) - mean - special.gammaln(counts + 1))
    return dict(enumerate([*chances, special.pdtrc(most - 1, mean)]))


def from_logs(log_weighted: Iterable[tuple[Any, float]]) -> Distribution:
    """Return the distribution that is proportional to the exponentials of some log weights."""
    pairs = list(log_weighted)
    largest = max(log for _, log in pairs)
    return normalised((outcome, math.exp(log - largest)) for outcome, log in pairs)


def summed(weighted: Iterable[tuple[Any, float]]) -> Distribution:
    """Add up the weights of equal outcomes, and leave out those of weight 0."""
    totals: Distribution = defaultdict(float)
    for outcome, weight in weighted:
        totals[outcome] += weight
    return {outcome: weight for outcome, weight in totals.items() if weight}


def normalised(weighted: Iterable[tuple[Any, float]]) -> Distribution:
    """Return the distribution that is proportional to the outcomes' summed weights."""
    weights = summed(weighted)
    whole = sum(weights.values())
    return {outcome: weight / whole for outcome, weight in weights.items()}


def marginal(distribution: Mapping[Any, float], statistic: Callable[[Any], Any]) -> Distribution:
    """Return the distribution of ``statistic(outcome)``."""
    return summed((statistic(outcome), chance) for outcome, chance in distribution.items())


def total(counts: Iterable[Any]) -> Distribution:
    """Return the distribution of a sum of independent counts, given their chances of 0, 1, ..."""
    return dict(enumerate(functools.reduce(np.convolve, counts, np.ones(1))))


def then(states: Mapping[Any, float], move: Callable[..., Distribution], *how: Any) -> Distribution:
    """Return the distribution after one more move, which has ``move(state, *how)``."""
    return summed((b, p * q) for a, p in states.items() for b, q in move(a, *how).items())


def after_visits(start: Any, order: Iterable, move: Callable[..., Distribution]) -> Distribution:
    """Return where a sweep can end, if each visit has the distribution ``move(state, visit)``."""
    states = {start: 1.0}
    for visit in order:
        states = then(states, move, visit)
    return states


def sequences(length: int, weigh: Callable[[tuple], Iterable[tuple[Any, float]]]) -> Distribution:
    """Return the distribution of a sequence, given each next item's ``weigh(those before it)``."""
    return after_visits(
        (), range(length), lambda past, _: normalised(((*past, x), w) for x, w in weigh(past))
    )


def replaced(items: tuple, index: int, item: Any) -> tuple:
    """Return a state with one item changed."""
    return *items[:index], item, *items[index + 1 :]
