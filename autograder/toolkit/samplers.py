"""Criteria for answers that are random."""

import copy
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from autograder.toolkit.exercise import Criterion
from autograder.toolkit.statistics import Tally, tally
from autograder.toolkit.trial import Failed, Trial


class Aspect(NamedTuple):
    """One statistic of a result that is too big to enumerate, and its exact distribution."""

    #: Completes "The distribution of ... is wrong".
    label: str
    statistic: Callable[[Any], Any]
    distribution: Any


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
    legend
        Tells the student how to read an outcome, if ``view`` changes its form.
    mistakes
        For each known mistake, what to tell the student, and the ``exact`` that it leads to.
    """

    exact: Callable[..., Any]
    draws: int = field(default=4000, kw_only=True)
    n_drawn: int = field(default=1, kw_only=True)
    glances: Sequence[tuple] = field(default=(), kw_only=True)
    glance: Callable[..., tuple] | None = field(default=None, kw_only=True)
    n_glanced: int = field(default=12, kw_only=True)
    glance_draws: int = field(default=100, kw_only=True)
    view: Callable[..., Any] | None = field(default=None, kw_only=True)
    legend: str = field(default="", kw_only=True)
    mistakes: Mapping[str, Any] = field(default_factory=dict, kw_only=True)

    def test(self, trial: Trial) -> None:
        cases, glances = self.inputs(trial), self.glanced(trial)
        level = trial.level / (len(cases) + len(glances))
        tried = []
        for case, results in self._results(trial, cases, glances):
            tried.append((case, results))
            if not (misfit := self._misfit(trial, case, results, self.exact, level)):
                continue
            label, counted = misfit
            details: dict[str, Any] = {
                "call": trial.call(case),
                "mistake": self._mistake(trial, tried),
            }
            if counted.impossible:
                message = f"This is not a possible value of {label}. {self.legend}".strip()
                raise Failed(message, got=trial.show(counted.impossible[0]), **details)
            calls = results.total()
            message = f"Over {calls} calls, the distribution of {label} is not the exact one."
            message = f"{message} {self.legend}".strip()
            raise Failed(message, chart=counted.chart(trial.show), **details)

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

    def _misfit(
        self, trial: Trial, case: tuple, results: Counter, exact: Callable[..., Any], level: float
    ) -> tuple[str, Tally] | None:
        """Return the first aspect of the results that does not fit ``exact``, with its counts."""
        aspects = exact(*copy.deepcopy(case))
        if not isinstance(aspects, list):
            aspects = [Aspect("the result", lambda outcome: outcome, aspects)]

        def statistics(result: Any, *case: Any) -> list[Any]:
            outcome = self.view(result, *case) if self.view else result
            return [aspect.statistic(outcome) for aspect in aspects]

        rows = [trial.read(encoded, case, statistics) for encoded in results]
        for aspect, column in zip(aspects, zip(*rows, strict=True), strict=True):
            counted = tally(zip(column, results.values(), strict=True), aspect.distribution)
            if counted.p_value() < level / len(aspects):
                return aspect.label, counted
        return None

    def _mistake(self, trial: Trial, tried: list[tuple[tuple, Counter]]) -> str:
        """Name a mistake that explains the last case tried and is contradicted by no other."""

        def explains(mistaken: Callable[..., Any], case: tuple, results: Counter) -> bool:
            try:
                with np.errstate(all="ignore"):
                    return not self._misfit(trial, case, results, mistaken, level=1e-5)
            except (Failed, ArithmeticError, ValueError, LookupError):  # undefined on this input
                return results is not tried[-1][1]

        for message, mistaken in self.mistakes.items():
            if all(explains(mistaken, *pair) for pair in reversed(tried)):
                return message
        return ""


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
                raise Failed("100 calls all gave the same result.", call=trial.call(case))
            if first != second:
                raise Failed(
                    "Two generators with the same seed gave different results. Draw everything "
                    "from rng, not from np.random or random, and keep nothing between calls.",
                    call=trial.call(case),
                )
