"""Criteria that look at one result at a time."""

import copy
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from autograder.student.wire import WATCH, as_result, unpack_result
from autograder.toolkit.exercise import Criterion
from autograder.toolkit.trial import UNDERFLOW, Failed, Trial

NAN = " A nan usually comes from 0 / 0, 0 * inf or inf - inf."


@dataclass
class Formula(Criterion):
    """The answer returns what ``reference(*case)`` returns, up to rounding.

    Parameters
    ----------
    view
        ``view(result, *case)`` is compared instead of the result, for example to sort it.
    mistakes
        For each known mistake, what to tell the student, and a reference that makes it.
    slack
        An absolute error that is always allowed. A logarithm needs one: it may be near 0, while
        the terms that were summed to get it, and their rounding errors, are large.
    keeps
        The name and position of each argument that the answer must leave as it found it.
    """

    reference: Callable[..., Any]
    view: Callable[..., Any] | None = field(default=None, kw_only=True)
    mistakes: Mapping[str, Any] = field(default_factory=dict, kw_only=True)
    tolerance: float = field(default=1e-6, kw_only=True)
    slack: float = field(default=0.0, kw_only=True)
    keeps: Mapping[str, int] = field(default_factory=dict, kw_only=True)

    def test(self, trial: Trial) -> None:
        cases = self.inputs(trial)
        outcomes = trial.answer(cases, 1, trial.new_seed())
        for case, outcome in zip(cases, outcomes, strict=True):
            got = self._got(trial, case, outcome)
            expected = as_result(self.reference(*copy.deepcopy(case)))
            if not self._same(expected, got):
                raise Failed(
                    f"The result is not the expected one.{_advice(expected, got)}",
                    case=case,
                    expected=trial.show(expected),
                    got=trial.show(got),
                    mistake=self._mistake(trial, case, list(zip(cases, outcomes, strict=True))),
                )
        for name, position in self.keeps.items():
            message = f"The result is right, but the call changed {name}. Work on a copy."
            watch(trial, cases, position, lambda _, now, given: now == given, message)

    def _got(self, trial: Trial, case: tuple, outcome: list[bytes] | str) -> Any:
        got = trial.read(trial.unless_error(outcome, case)[0], case, self.view)
        return as_result(got) if self.view else got

    def _same(self, expected: Any, got: Any) -> bool:
        if isinstance(expected, int) and isinstance(got, int | float):
            return abs(expected - got) <= 1e-9 * max(1, abs(expected))
        if isinstance(expected, float) and isinstance(got, int | float):
            # The absolute allowance is for results that are zero but for rounding. A tiny
            # probability has to be right in its own scale.
            slack = 1e-9 if expected == 0 else min(1e-9, max(1e-3 * abs(expected), 1e-12))
            return math.isclose(expected, got, rel_tol=self.tolerance, abs_tol=slack + self.slack)
        if isinstance(expected, tuple) and isinstance(got, tuple):
            return len(expected) == len(got) and all(map(self._same, expected, got))
        if isinstance(expected, dict) and isinstance(got, dict):
            return expected.keys() == got.keys() and all(
                self._same(expected[key], got[key]) for key in expected
            )
        return bool(expected == got)

    def _mistake(self, trial: Trial, failing: tuple, outcomes: list[tuple]) -> str:
        """Name a mistake that explains the failing case and is contradicted by no other."""

        def explains(mistaken: Callable[..., Any], case: tuple, outcome: Any) -> bool:
            try:
                with np.errstate(all="ignore"):
                    expected = as_result(mistaken(*copy.deepcopy(case)))
                return self._same(expected, self._got(trial, case, outcome))
            except (Failed, ArithmeticError, ValueError, LookupError):  # undefined on this input
                return case is not failing

        for message, mistaken in self.mistakes.items():
            if all(explains(mistaken, *pair) for pair in outcomes):
                return message
        return ""


@dataclass
class Property(Criterion):
    """Every result passes ``holds(result, *case)``, which asserts with a message for the student.

    It must be true of a right answer *always*. What is only likely belongs in a ``Sampler``.

    Parameters
    ----------
    repeats
        How many times to call a random answer on each case.
    in_place
        The name and position of an argument that the answer must change into what it returns.
    """

    holds: Callable[..., object]
    repeats: int = field(default=1, kw_only=True)
    in_place: Mapping[str, int] = field(default_factory=dict, kw_only=True)

    def test(self, trial: Trial) -> None:
        cases = self.inputs(trial)
        outcomes = trial.answer(cases, trial.scaled(self.repeats), trial.new_seed())
        for case, outcome in zip(cases, outcomes, strict=True):
            for encoded in dict.fromkeys(trial.unless_error(outcome, case)):
                if complaint := trial.read(encoded, case, self._complaint):
                    got = trial.show(unpack_result(encoded))
                    raise Failed(complaint, case=case, got=got)
        for name, position in self.in_place.items():
            message = f"The call returned a changed copy of {name}. Change {name} itself."
            watch(trial, cases, position, lambda result, now, _: now == result, message)

    def _complaint(self, result: Any, *case: Any) -> str:
        try:
            self.holds(result, *case)
        except AssertionError as error:
            return str(error)[:500] or "The result breaks a rule of the exercise."
        return ""


def _advice(expected: Any, got: Any) -> str:
    """Return what to say of a nan, an infinity or a 0 that stands where it should not."""
    match expected, got:
        case dict(), dict():
            return max((_advice(expected.get(key), got[key]) for key in got), key=len, default="")
        case _, tuple():
            wanted = expected if isinstance(expected, tuple) else [None] * len(got)
            return max(map(_advice, wanted, got), key=len, default="")
        case _, float() if math.isnan(got):
            return f"{NAN} {UNDERFLOW}"
        case float() | int(), float() if math.isinf(got) and math.isfinite(expected):
            return f" An infinity usually comes from log(0) or an overflow. {UNDERFLOW}"
        case float(), float() | int() if got == 0 and 1e-300 < expected < 1e-9:
            return f" It has 0 in the place of a tiny number. {UNDERFLOW}"
    return ""


def watch(
    trial: Trial, cases: list, which: int | slice, holds: Callable, message: str, repeats: int = 1
) -> None:
    """Fail unless ``holds(result, the argument as the call left it, the argument as given)``."""

    def is_as_wanted(pair: tuple, *case: Any) -> bool:
        result, afterwards = pair
        return holds(result, afterwards[which], as_result(case[which]))

    outcomes = trial.answer([(*case, WATCH) for case in cases], repeats, trial.new_seed())
    for case, outcome in zip(cases, outcomes, strict=True):
        for encoded in trial.unless_error(outcome, case):
            if not trial.read(encoded, case, is_as_wanted):
                raise Failed(message, case=case)
