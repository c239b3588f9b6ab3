"""Criteria that ask a little more than the toolkit's, where a statement does."""

import math
from collections import Counter
from typing import Any

from autograder.toolkit import Formula, UsesRng
from autograder.toolkit.formulas import watch
from autograder.toolkit.trial import Trial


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
        def is_restored(_: Any, now: dict, given: dict) -> bool:
            return Counter(now) == Counter(given)  # a count of 0 is as good as none

        super().test(trial)
        message = "The call left counts changed. Work on a copy."
        watch(trial, self.inputs(trial), 2, is_restored, message)


class UsesOnlyRng(UsesRng):
    """The answer draws from its last argument, ``rng``, and changes no other."""

    def test(self, trial: Trial) -> None:
        super().test(trial)
        message = "The call changed one of its arguments. Work on a copy."
        watch(trial, self.inputs(trial), slice(-1), lambda _, now, given: now == given, message, 30)
