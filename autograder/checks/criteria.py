"""Criteria that ask a little more than the toolkit's, where a statement does."""

import math
from collections import Counter
from collections.abc import Callable
from typing import Any

from autograder.student.wire import WATCH, as_result
from autograder.toolkit import Formula, UsesRng
from autograder.toolkit.trial import Failed, Trial


class Product(Formula):
    """A ``Formula`` whose result is made of sums and products of positive numbers.

    No digits cancel in it, so even a result of 1e-200 must be right in its own scale.
    """

    def _same(self, expected: Any, got: Any) -> bool:
        if isinstance(expected, float) and isinstance(got, int | float) and expected > 1e-280:
            return math.isclose(expected, got, rel_tol=self.tolerance)
        return super()._same(expected, got)


class RestoresCounts(Formula):
    """A ``Formula`` that may change its third argument, a dict of counts, but must put it back."""

    def test(self, trial: Trial) -> None:
        def is_restored(afterwards: tuple, case: tuple) -> bool:
            return Counter(afterwards[2]) == Counter(case[2])  # a count of 0 is as good as none

        super().test(trial)
        _watch(trial, self.inputs(trial), 1, is_restored, "The call left counts changed.")


class UsesOnlyRng(UsesRng):
    """The answer draws from its last argument, ``rng``, and changes no other."""

    def test(self, trial: Trial) -> None:
        def is_same(afterwards: tuple, case: tuple) -> bool:
            return afterwards[:-1] == as_result(case[:-1])

        super().test(trial)
        _watch(trial, self.inputs(trial), 30, is_same, "The call changed one of its arguments.")


def _watch(trial: Trial, cases: list[tuple], repeats: int, holds: Callable, message: str) -> None:
    outcomes = trial.answer([(*case, WATCH) for case in cases], repeats, trial.new_seed())
    for case, outcome in zip(cases, outcomes, strict=True):
        for encoded in trial.unless_error(outcome, case):
            if not trial.read(encoded, case, lambda pair, *given: holds(pair[1], given)):
                raise Failed(f"{message} Work on a copy.", case=case)
