"""The ways in which a notebook is run for one exercise. docs/grading.md states the rules.

First it is run as Python would run it. The others repair damage, and can only add points.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from autograder.engine.program import GIVEN, Placed, Program
from autograder.engine.statements import statements

# From Python 3.14, an annotation may name what does not exist.
_LAZY_ANNOTATIONS = Placed(statements("from __future__ import annotations")[0], GIVEN)


class Reading(NamedTuple):
    """Statements to run before an answer is checked."""

    steps: list[Placed]
    #: What follows an error: "next cell", "next statement", or that and a later "retry".
    after_error: str
    #: For a repair, what was done, as the student will read it.
    repair: str = ""


def as_run(program: Program, name: str) -> Iterator[Reading]:
    """Yield what Restart and Run All has run at each ``check`` of the exercise."""
    steps = [p for p in _runnable(program) if p.is_code and p.cell != GIVEN]
    broken = {placed.cell for placed in program.placed if placed.statement.kind == "broken"}
    steps = [placed for placed in steps if placed.cell not in broken]
    for index, placed in enumerate(steps):
        if placed.statement.checks & {name, "*"}:
            yield Reading(steps[: index + 1], "next cell")


def repairs(program: Program, name: str) -> Iterator[Reading]:
    """Yield the repaired readings, from the lightest to the most thorough."""

    def is_meant(placed: Placed) -> bool:
        if placed.is_code and placed.statement.kind != "stub":
            return True
        return any(placed in program.definitions(n) for n in placed.statement.binds - {"*"})

    steps = [_LAZY_ANNOTATIONS, *filter(is_meant, _runnable(program))]
    if definitions := program.definitions(name):
        above = [placed for placed in steps if placed.cell <= definitions[-1].cell]
        yield Reading(above, "next statement", "down to the answer, passing over errors")
    yield Reading(steps, "next statement", "to its end, passing over errors")
    yield Reading(
        [_LAZY_ANNOTATIONS, *definitions_only(program.needed(name))],
        "retry",
        "with only the imports and definitions that the answer needs",
    )


def definitions_only(needed: Iterable[Placed]) -> list[Placed]:
    """Return what can run of the statements that an answer needs, imports first."""
    whole = [placed for placed in needed if placed.statement.kind != "broken"]
    return sorted(whole, key=lambda placed: placed.statement.kind != "import")


def _runnable(program: Program) -> Iterator[Placed]:
    """Leave out syntax errors, and all of a demonstration that no answer depends on."""
    for placed in program.placed:
        statement = placed.statement
        if statement.kind != "broken" and (not statement.in_demo or placed in program.relevant):
            yield placed
