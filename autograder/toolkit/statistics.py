"""Exact tests of whether counted draws come from a stated distribution."""

import numbers
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import bdtr, bdtrc

from autograder.toolkit.distributions import Continuous

N_BINS = 10
MAX_BARS = 12


@dataclass
class Tally:
    """Draws counted by outcome, beside each outcome's exact probability."""

    outcomes: list[Any]
    probabilities: np.ndarray
    counts: np.ndarray
    #: Draws that the distribution cannot produce.
    impossible: list[Any]

    def p_value(self) -> float:
        """Bound the chance that a right sampler strays this far.

        The count of any event fixed in advance is binomial. The events here are each outcome,
        and each outcome together with all before it. The smallest of their exact tail
        probabilities is multiplied by the number of tails (Bonferroni's bound).
        """
        if self.impossible:
            return 0.0
        chances = np.concatenate([self.probabilities, self.probabilities.cumsum()[1:-1]])
        counts = np.concatenate([self.counts, self.counts.cumsum()[1:-1]])
        total, chances = self.counts.sum(), chances.clip(0, 1)
        tails = np.minimum(bdtr(counts, total, chances), bdtrc(counts - 1, total, chances))
        return min(1.0, 2 * len(tails) * float(tails.min()))

    def chart(self, words: Callable[[Any], str]) -> list[tuple[str, float, float]]:
        """Return the label, probability and frequency of the outcomes that differ most."""
        frequencies = self.counts / self.counts.sum()
        shown = np.sort(np.argsort(-abs(frequencies - self.probabilities))[:MAX_BARS])
        return [
            (words(self.outcomes[k]), float(self.probabilities[k]), float(frequencies[k]))
            for k in shown
        ]


def tally(draws: Iterable[tuple[Any, int]], exact: Any) -> Tally:
    """Count ``(draw, how often)`` pairs against a discrete or a continuous distribution."""
    return (_tally_outcomes if isinstance(exact, Mapping) else _tally_bins)(draws, exact)


def _tally_outcomes(draws: Iterable[tuple[Any, int]], exact: Mapping[Any, float]) -> Tally:
    if not abs(sum(exact.values()) - 1) < 1e-8:
        raise ValueError(f"The exact probabilities sum to {sum(exact.values())}, not 1.")
    outcomes = [outcome for outcome in exact if exact[outcome] > 0]
    if all(isinstance(outcome, numbers.Real) for outcome in outcomes):
        outcomes.sort()
    else:
        outcomes.sort(key=lambda outcome: -exact[outcome])
    counts: Counter = Counter()
    impossible = []
    for draw, times in draws:
        try:
            possible = exact.get(draw, 0) > 0
        except TypeError:  # a dict, say, where an outcome was expected
            possible = False
        if possible:
            counts[draw] += times
        else:
            impossible.append(draw)
    probabilities = np.array([exact[outcome] for outcome in outcomes], dtype=float)
    observed = np.array([counts[outcome] for outcome in outcomes])
    return Tally(outcomes, probabilities / probabilities.sum(), observed, impossible)


def _tally_bins(draws: Iterable[tuple[Any, int]], exact: Continuous) -> Tally:
    """Count continuous draws between the distribution's exact quantiles."""
    if not isinstance(exact, Continuous):  # a frozen distribution of scipy.stats will do too
        exact = Continuous(exact.ppf, exact.cdf, *exact.support())
    low, high = exact.low, exact.high
    edges = exact.quantile(np.arange(1, N_BINS) / N_BINS)
    # Rounding could move a right draw across an edge that lies very near an end of the support.
    edges = edges[(edges - low > 1e-7) & (high - edges > 1e-7)]
    values, weights, impossible = [], [], []
    for draw, times in draws:
        if isinstance(draw, int | float | np.number) and low - 1e-9 <= draw <= high + 1e-9:
            values.append(draw)
            weights.append(times)
        else:
            impossible.append(draw)
    counts = np.bincount(np.searchsorted(edges, np.array(values)), weights, len(edges) + 1).astype(
        int
    )
    ends = [low, *edges, high]
    labels = [f"{start:.3g} to {stop:.3g}" for start, stop in zip(ends, ends[1:], strict=False)]
    return Tally(labels, np.diff([0, *exact.cdf(edges), 1]), counts, impossible)
