"""A notebook that is run in another process, where its answers can be called."""

import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from autograder.engine.program import Placed, Program
from autograder.engine.readings import Reading
from autograder.engine.supervision import ENDED, Stopped, Supervised, supervised
from autograder.student.explaining import MISSING_NAME, TOO_SLOW, ran_away
from autograder.toolkit.exercise import CPU_SECONDS
from autograder.toolkit.trial import Answer, Failed

#: A statement on which no answer depends is stopped after this much CPU time. One that calls an
#: answer's helper gets more, since it may be filling the helper's cache.
SCRATCH_SECONDS, WARMING_SECONDS = 0.3, 2.0
#: A reading is given up once this many statements have been stopped, or it has taken this many
#: times the limit.
MAX_STOPPED, MAX_RUNNING = 30, 4
#: The share of the limit by which a call may overrun while it stops itself and names its line.
GRACE = 1 / 4
#: Errors that come of being graded, and that the student's kernel would not have met.
_OURS = re.compile(r"This answer uses |PermissionError|.*(Unavailable|to unpack)")


@dataclass(frozen=True)
class Limits:
    """How students' code is run."""

    sandbox: bool = True
    cpu_seconds: float = CPU_SECONDS


#: Model answers to use instead of the student's, each with the statements that it needs.
Borrowed = Mapping[str, Sequence[Placed]]


class Session(ExitStack):
    """Runs the readings of one notebook. A reading that continues the last shares its process."""

    def __init__(self, limits: Limits, program: Program) -> None:
        super().__init__()
        self._limits, self._program = limits, program
        self._runner: Supervised | None = None
        self._reading = Reading([], "")
        self._borrowed: Borrowed = {}
        #: Statements that are not run again, and why.
        self._slow: dict[Placed, str] = {}
        #: The statements that this process has tried, each with its error or with "".
        self.outcomes: dict[Placed, str] = {}
        #: For each name that a failed statement would have defined, the error.
        self._causes: dict[str, str] = {}
        #: The cells that an error has cut short, and the error.
        self._ended_cells: dict[int, str] = {}

    def answer(self, name: str, reading: Reading, borrowed: Borrowed, cpu_seconds: float) -> Answer:
        """Return the function ``name``, as it stands after a reading, for one exercise's check."""
        spent, given_up = 0.0, ""

        def call(cases: list[tuple], repeats: int, seed: int) -> list[list[bytes] | str]:
            nonlocal spent, given_up
            if given_up:
                raise Failed(given_up)
            try:
                runner, left = self._load(reading, borrowed), cpu_seconds - spent
                before, most = runner.used, left + GRACE * self._limits.cpu_seconds
                try:
                    outcomes = runner.request(most, "call", name, cases, repeats, seed, left)
                finally:
                    spent += runner.used - before
                if not _well_formed(outcomes, len(cases), repeats):
                    raise Stopped(ENDED)
            except Stopped as stopped:
                if str(stopped) != ENDED or not self._runner:  # a crash may concern one input
                    given_up = str(stopped)
                self._stop()
                raise Failed(str(stopped)) from stopped
            given_up = ran_away(outcomes, cpu_seconds - spent)
            return [self._with_cause(o) if isinstance(o, str) else o for o in outcomes]

        return call

    def _with_cause(self, error: str) -> str:
        if (missing := MISSING_NAME.match(error)) and missing[1] in self._causes:
            return f"{error}\n{missing[1]} could not be defined. {self._causes[missing[1]]}"
        return error

    def _load(self, reading: Reading, borrowed: Borrowed) -> Supervised:
        """Bring a runner to the end of a reading, without the statements that would kill it."""
        done = self._reading.steps
        continues = reading.after_error == self._reading.after_error and borrowed == self._borrowed
        if not (continues and reading.steps[: len(done)] == done):
            self._stop()
        fatal: dict[Placed, str] = {}
        while len(fatal) <= MAX_STOPPED:
            runner = self._runner or self._start(borrowed)
            if self._run_all(reading, fatal):
                self._reading = reading
                return runner
        raise Stopped(TOO_SLOW)

    def _start(self, borrowed: Borrowed) -> Supervised:
        runner = self._runner = self.enter_context(supervised(self._limits.sandbox))
        self._reading, self._borrowed = Reading([], ""), borrowed
        self.outcomes, self._causes, self._ended_cells = {}, {}, {}
        for name, needed in borrowed.items():
            for placed in needed:
                runner.request(self._limits.cpu_seconds, "run", "model", placed.statement.source)
            runner.request(self._limits.cpu_seconds, "borrow", name)
        return runner

    def _stop(self) -> None:
        self.close()
        self._runner = None

    def _run_all(self, reading: Reading, fatal: dict[Placed, str]) -> bool:
        """Run what is left of a reading. If a statement kills the runner, add it to ``fatal``."""
        assert self._runner
        waiting, started = reading.steps[len(self._reading.steps) :], self._runner.used
        while waiting:
            for placed in waiting:
                if cause := self._ended_cells.get(placed.cell):
                    self._causes.update(dict.fromkeys(placed.statement.binds, cause))
                    continue
                if self._runner.used - started > MAX_RUNNING * self._limits.cpu_seconds:
                    raise Stopped(TOO_SLOW)
                skipped = self._slow.get(placed) or fatal.get(placed)
                try:
                    error = skipped or self._run(placed)
                except Stopped as stopped:
                    fatal[placed] = str(stopped)
                    if str(stopped) != ENDED:
                        self._slow[placed] = str(stopped)
                    self._stop()
                    return False
                self._note(placed, error, reading.after_error == "next cell" and not skipped)
            lacking = [p for p in waiting if MISSING_NAME.match(self.outcomes.get(p, ""))]
            again = reading.after_error == "retry" and len(lacking) < len(waiting)
            waiting = lacking if again else []
        return True

    def _run(self, placed: Placed) -> str:
        assert self._runner
        statement, relevant = placed.statement, self._program.relevant
        seconds = self._limits.cpu_seconds / (1 + len(self._slow.keys() & relevant))
        if statement.kind == "other" and placed not in relevant:
            seconds = (
                WARMING_SECONDS if statement.reads & self._program.helpers else SCRATCH_SECONDS
            )
        return str(self._runner.request(seconds, "run", "student", statement.source) or "")[:1000]

    def _note(self, placed: Placed, error: str, ends_cell: bool) -> None:
        self.outcomes[placed] = error
        if not error:
            return
        missing = MISSING_NAME.match(error)
        cause = self._causes.get(missing[1], error) if missing else error
        self._causes.update(dict.fromkeys(placed.statement.binds, cause))
        if ends_cell and not _OURS.match(cause) and cause != TOO_SLOW:
            self._ended_cells[placed.cell] = cause


def _well_formed(outcomes: Any, n_cases: int, repeats: int) -> bool:
    """Say whether a reply has the promised shape. Students' code can write anything to the pipe."""
    return (
        isinstance(outcomes, list)
        and len(outcomes) == n_cases
        and all(
            (isinstance(outcome, str) and len(outcome) < 2000)
            or (
                isinstance(outcome, list)
                and len(outcome) == repeats
                and set(map(type, outcome)) == {bytes}
            )
            for outcome in outcomes
        )
    )
