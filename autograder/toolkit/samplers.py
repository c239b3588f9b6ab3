"""Criteria for answers that are random."""

import copy
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from autograder.toolkit.exercise import Criterion
from autograder.toolkit.statistics import Tally, tally
from autograder.toolkit.trial import Failed, Trial
from autograder.toolkit.wording import Words, plainly

#: A mistake fits the results if its p-value is above the first. Above the second, none fits better.
FITS, FITS_WELL = 1e-4, 0.1


class Aspect(NamedTuple):
    """One statistic of a result that is too big to enumerate, and its exact distribution."""

    #: Completes "The distribution of ... is wrong".
    label: str
    statistic: Callable[[Any], Any]
    distribution: Any
    #: ``words(value, *case)`` labels a bar of the chart.
    words: Words = plainly


@dataclass
class Sampler(Criterion):
    """Repeated calls follow the distribution ``exact(*case)``.

    ``exact`` returns a dict from outcomes to probabilities, a ``Continuous`` distribution, or a
    list of :class:`Aspect`. It receives ``RNG`` where the answer gets ``rng``.

    Parameters
    ----------
    draws
        How many times to call the answer on each case.
    glances, glance, n_glanced, glance_draws
        Further cases, fixed and drawn, that get only a few calls each. Many draws on a few cases
        find a small bias. A glance at many cases finds a gross error on an unusual input.
    view
        ``view(result, *case)`` is the outcome, for example with its labels put in order.
    mistakes
        For each known mistake, what to tell the student, and the ``exact`` that it leads to.
    signs
        For mistakes whose ``exact`` is hard to give, a test ``sign(outcomes, *case)``. The student
        is told if no mistake fits, and it holds of the case that failed and of none that passed.
    """

    exact: Callable[..., Any]
    draws: int = field(default=4000, kw_only=True)
    n_drawn: int = field(default=1, kw_only=True)
    glances: Sequence[tuple] = field(default=(), kw_only=True)
    glance: Callable[..., tuple] | None = field(default=None, kw_only=True)
    n_glanced: int = field(default=12, kw_only=True)
    glance_draws: int = field(default=100, kw_only=True)
    view: Callable[..., Any] | None = field(default=None, kw_only=True)
    mistakes: Mapping[str, Any] = field(default_factory=dict, kw_only=True)
    signs: Mapping[str, Any] = field(default_factory=dict, kw_only=True)

    def test(self, trial: Trial) -> None:
        cases, glances = self.inputs(trial), self.glanced(trial)
        level = trial.level / (len(cases) + len(glances))
        tried = []
        for case, results in self._results(trial, cases, glances):
            tried.append((case, results))
            aspect, counted, p_value = self._worst(trial, case, results, self.exact, level)
            if p_value < level:
                cause = self._mistake(trial, tried) or self._sign(trial, tried)
                raise _explained(trial, case, aspect, counted, cause)

    def glanced(self, trial: Trial) -> list[tuple]:
        """Return this trial's cases that get only a few calls."""
        return trial.inputs(self.glances, self.glance, self.n_glanced)

    def _results(self, trial: Trial, cases: list, glances: list) -> Iterator[tuple[tuple, Counter]]:
        """Yield each case with its counted results, and call the answer only as they are needed."""
        for case in cases:
            yield case, Counter(trial.results(case, trial.scaled(self.draws), trial.new_seed()))
        if glances:
            outcomes = trial.answer(glances, trial.scaled(self.glance_draws), trial.new_seed())
            for case, outcome in zip(glances, outcomes, strict=True):
                yield case, Counter(trial.unless_error(outcome, case))

    def _worst(
        self, trial: Trial, case: tuple, results: Counter, exact: Callable[..., Any], level: float
    ) -> tuple[Aspect, Tally, float]:
        """Return the first aspect whose p-value is below ``level``, or else the worst.

        With it come its counts, and its p-value multiplied by the number of aspects.
        """
        aspects = exact(*copy.deepcopy(case))
        if not isinstance(aspects, list):
            aspects = [Aspect("the result", lambda outcome: outcome, aspects, trial.words)]
        aspects = aspects or [Aspect("the result", lambda _: 0, {0: 1.0})]  # only its form counts

        def statistics(result: Any, *case: Any) -> list[Any]:
            outcome = self.view(result, *case) if self.view else result
            return [aspect.statistic(outcome) for aspect in aspects]

        rows = [trial.read(encoded, case, statistics) for encoded in results]
        fits = []
        for aspect, column in zip(aspects, zip(*rows, strict=True), strict=True):
            counted = tally(zip(column, results.values(), strict=True), aspect.distribution)
            fits.append((aspect, counted, counted.p_value() * len(aspects)))
            if fits[-1][2] < level:
                break
        return min(fits, key=lambda fit: fit[2])

    def _mistake(self, trial: Trial, tried: list[tuple[tuple, Counter]]) -> str:
        """Name the mistake that best explains the last case tried, if no other rules it out."""

        def fit(mistaken: Callable[..., Any], case: tuple, results: Counter) -> float:
            try:
                with np.errstate(all="ignore"):
                    return min(self._worst(trial, case, results, mistaken, FITS)[2], FITS_WELL)
            except (Failed, ArithmeticError, ValueError, LookupError):  # undefined on this input
                return float(results is not tried[-1][1])

        fits = {message: fit(mistaken, *tried[-1]) for message, mistaken in self.mistakes.items()}
        for message in sorted(fits, key=lambda message: -fits[message]):
            earlier = (fit(self.mistakes[message], *pair) for pair in reversed(tried[:-1]))
            if fits[message] >= FITS and all(p_value >= FITS for p_value in earlier):
                return message
        return ""

    def _sign(self, trial: Trial, tried: list[tuple[tuple, Counter]]) -> str:
        """Name a sign that the last case tried is the only one to show."""

        def shows(sign: Callable[..., Any], case: tuple, results: Counter) -> bool:
            outcomes = [trial.read(encoded, case, self.view) for encoded in results]
            with suppress(Exception):  # a sign may assume the stated form
                return bool(sign(outcomes, *case))
            return False

        for message, sign in self.signs.items():
            if shows(sign, *tried[-1]) and not any(shows(sign, *pair) for pair in tried[:-1]):
                return message
        return ""


def _explained(trial: Trial, case: tuple, aspect: Aspect, counted: Tally, mistake: str) -> Failed:
    if counted.impossible:
        got = trial.show(counted.impossible[0])
        if aspect.words is not plainly:
            with suppress(Exception):  # the words may assume a possible outcome
                got = f"{got} ({aspect.words(counted.impossible[0], *case)[:300]})"
        message = f"This is not a possible value of {aspect.label}."
        return Failed(message, case, got=got, mistake=mistake)
    calls, chart = counted.counts.sum(), counted.chart(lambda value: aspect.words(value, *case))
    message = f"Over {calls} calls, the distribution of {aspect.label} is not the exact one."
    left_out = len(counted.outcomes) - len(chart)
    return Failed(message, case, chart=chart, left_out=left_out, mistake=mistake)


@dataclass
class UsesRng(Criterion):
    """The answer is random, and all its randomness comes from the ``rng`` that it is given.

    Use a case on which no one result has probability above 0.7.
    """

    def test(self, trial: Trial) -> None:
        for case in self.inputs(trial):
            seed = trial.new_seed()
            first, second = (trial.results(case, 100, seed) for _ in range(2))
            if len(set(first)) == 1:
                raise Failed("100 calls all gave the same result.", case=case)
            if first != second:
                raise Failed(
                    "Two generators with the same seed gave different results. Draw everything "
                    "from rng, the argument, and pass it to your helpers. Do not use np.random, "
                    "random or the notebook's own rng, and keep nothing between calls.",
                    case=case,
                )
