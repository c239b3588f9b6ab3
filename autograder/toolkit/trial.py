"""A criterion's view of an answer: inputs go in, plain data comes out."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.results import Failure
from autograder.student.explaining import NOT_DONE
from autograder.student.wire import PRINTS, pack_request, unpack_result
from autograder.toolkit.calls import written_result
from autograder.toolkit.wording import Words, plainly

#: Calls the answer, wherever it runs: ``(cases, repeats, seed)``, as for ``call_answer``.
Answer = Callable[[list[tuple], int, int], list[list[bytes] | str]]

#: A notebook has at most this many statistical criteria, and they share its chance of a false
#: failure equally. docs/checks.md derives the bound.
MAX_STATISTICAL_CRITERIA = 40
LEVEL = 1e-6 / MAX_STATISTICAL_CRITERIA

UNDERFLOW = (
    "A product of many small numbers, or exp of a very negative one, underflows to 0. If that "
    "happened here, add logarithms instead, and subtract the largest before exponentiating."
)
#: What to add to an error that begins with each pattern.
ADVICE = {
    r"ValueError: (math domain|expected a positive input|.*contain NaN)": (
        f"A number may have been 0. {UNDERFLOW}"
    ),
    r"ZeroDivisionError": (
        "Either this input is an edge case in which the divisor really is 0, or a long product "
        "became too small for a float, and needs logarithms."
    ),
    r"TypeError: .*complex": "A negative number was raised to a power. Did a count go below 0?",
    r"ValueError: .*not non-negative": (
        "A weight is negative, so a count may have gone below 0. Take an item out of the counts "
        "under the label that it has now, and put it back into every count after the draw."
    ),
}
#: How much of what an answer prints is shown.
MAX_LINES, MAX_COLUMNS = 16, 200


class Failed(Exception):
    """Ends a criterion that is not met, on the arguments ``case`` if any are to blame."""

    def __init__(self, message: str, case: tuple | None = None, **details: Any) -> None:
        self.failure, self.case = Failure(message, **details), case


@dataclass
class Trial:
    """One criterion being tried on one answer."""

    name: str
    answer: Answer
    rng: np.random.Generator
    #: Scales the numbers of random inputs and draws. Only tests of the checks' power lower it.
    effort: float = 1.0
    level: float = LEVEL
    #: These two are as for ``Exercise``.
    brackets: str = "["
    words: Words = plainly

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
            advice = [text for pattern, text in ADVICE.items() if re.match(pattern, outcome)]
            raise Failed("\n".join([outcome, *advice]), case=case)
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
                case=case,
                got=self.show(result),
            ) from error

    def printed(self, case: tuple) -> str:
        """Call the answer once more, and return what it prints, as a few lines of plain text."""
        lines: list[str] = []
        with suppress(Failed):  # as when it has run away, and is not called again
            [outcome] = self.answer([(*case, PRINTS)], 1, self.new_seed())
            if isinstance(outcome, list):
                lines = outcome[0].decode(errors="replace").expandtabs().rstrip().splitlines()
        if len(lines) > MAX_LINES:
            lines[MAX_LINES // 2 : -MAX_LINES // 2] = ["[some lines are left out]"]
        cut = (line[:MAX_COLUMNS] + " ..." * (len(line) > MAX_COLUMNS) for line in lines)
        return "\n".join("".join(filter(str.isprintable, line)) for line in cut)

    def show(self, result: Any) -> str:
        """Write out a result as the exercise's statement would, shortened if it is long."""
        return written_result(result, self.brackets)
