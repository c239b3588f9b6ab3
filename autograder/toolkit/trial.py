"""A criterion's view of an answer: inputs go in, plain data comes out."""

import itertools
import math
import reprlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.results import Failure
from autograder.student.explaining import NOT_DONE
from autograder.student.wire import pack_request, unpack_result

#: Calls the answer, wherever it runs: ``(cases, repeats, seed)``, as for ``call_answer``.
Answer = Callable[[list[tuple], int, int], list[list[bytes] | str]]

#: A notebook has at most this many statistical criteria, and they share its chance of a false
#: failure equally. docs/checks.md derives the bound.
MAX_STATISTICAL_CRITERIA = 40
LEVEL = 1e-6 / MAX_STATISTICAL_CRITERIA


class Failed(Exception):
    """Ends a criterion that is not met."""

    def __init__(self, message: str, **details: Any) -> None:
        self.failure = Failure(message, **details)


@dataclass
class Trial:
    """One criterion being tried on one answer."""

    name: str
    answer: Answer
    rng: np.random.Generator
    #: Scales the numbers of random inputs and draws. Only tests of the checks' power lower it.
    effort: float = 1.0
    level: float = LEVEL
    #: As for ``Exercise``.
    brackets: str = "["

    def scaled(self, number: int) -> int:
        """Return how many of ``number`` inputs or draws to make."""
        return math.ceil(number * self.effort)

    def inputs(self, cases: Sequence[tuple], draw: Callable | None, n_drawn: int) -> list[tuple]:
        """Return fixed and fresh cases, smallest first, so that the simplest failure is shown."""
        drawn = [draw(self.rng) for _ in range(self.scaled(n_drawn)) if draw]
        return sorted([*cases, *drawn], key=lambda case: len(pack_request(case)))

    def new_seed(self) -> int:
        """Return a seed for the answer's generator."""
        return int(self.rng.integers(2**63))

    def results(self, case: tuple, repeats: int, seed: int) -> list[bytes]:
        """Return the encoded results of calling the answer ``repeats`` times."""
        return self.unless_error(self.answer([case], repeats, seed)[0], case)

    def unless_error(self, outcome: list[bytes] | str, case: tuple) -> list[bytes]:
        """Return the results of a call, or fail if it raised."""
        if outcome == NOT_DONE:
            raise Failed(NOT_DONE)
        if isinstance(outcome, str):
            raise Failed(outcome, call=self.call(case))
        return outcome

    def read(self, encoded: bytes, case: tuple, view: Callable[..., Any] | None = None) -> Any:
        """Decode a result and pass it through ``view``, or fail if it has the wrong form."""
        result = None
        try:
            result = unpack_result(encoded)
            return view(result, *case) if view else result
        except Exception as error:  # a view may assume the stated form, and fail in any way
            detail = f" {error}" if isinstance(error, AssertionError) else ""
            raise Failed(
                f"The result does not have the form that the exercise asks for.{detail}",
                call=self.call(case),
                got=self.show(result),
            ) from error

    def call(self, case: tuple) -> str:
        """Write out the call of the answer on a case."""
        return written_call(self.name, case)

    def show(self, result: Any) -> str:
        """Write out a result as the exercise's statement would, shortened if it is long."""
        return _Result(self.brackets).repr(result)[:1500]


def written_call(name: str, case: tuple) -> str:
    """Write out a call so that a student can paste it into a cell, or else outline it."""
    arguments = ", ".join(map(_ARGUMENTS.repr, case))
    if "..." in arguments and len(arguments) > 500:  # it is already too long to write whole
        arguments = ", ".join(map(_Brief(4).repr, case))
    return f"{name}({arguments})"


class _Brief(reprlib.Repr):
    def __init__(self, items: int) -> None:
        super().__init__()
        self.maxlist = self.maxtuple = self.maxdict = self.maxset = self.maxfrozenset = items
        self.maxstring = self.maxother = 200
        self.maxlevel = 12

    def repr_ndarray(self, array: np.ndarray, level: int) -> str:
        kind = f", dtype={array.dtype.name}" if array.size == 0 else ""
        return f"np.array({self.repr1(array.tolist(), level)}{kind})"

    def repr_dict(self, mapping: dict, level: int) -> str:  # in its own order, not sorted
        if level <= 0:
            return "{...}"
        shown = itertools.islice(mapping.items(), self.maxdict)
        items = [f"{k!r}: {self.repr1(v, level - 1)}" for k, v in shown]
        return "{" + ", ".join(items + ["..."] * (len(mapping) > self.maxdict)) + "}"

    def repr1(self, value: Any, level: int) -> str:
        return super().repr1(value.item() if isinstance(value, np.generic) else value, level)


class _Result(_Brief):
    def __init__(self, brackets: str) -> None:
        super().__init__(24)
        self._brackets = brackets

    def repr_tuple(self, items: tuple, level: int) -> str:
        if self._brackets[: self.maxlevel - level + 1][-1] == "(":
            return super().repr_tuple(items, level)
        return self.repr_list(list(items), level)

    def repr_frozenset(self, items: frozenset, level: int) -> str:  # a set cannot hold a list
        return _Result("(").repr_set(set(items), level)

    def repr_float(self, number: float, level: int) -> str:
        return repr(float(f"{number:.9g}"))


_ARGUMENTS = _Brief(40)
