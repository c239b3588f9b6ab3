"""``npb grade``: a folder or zip of submissions, from intake to ``grades.csv``.

Each student is settled in steps that can be repeated, so a run that was killed is finished by
running it again.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, wait
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from autograder.chapters import chapter_names, version_digest
from autograder.classroom.course import Attempt, Course, Record
from autograder.classroom.intake import Submission, intake
from autograder.classroom.ledger import Ledger
from autograder.classroom.people import Roster
from autograder.classroom.workers import run_job, workers
from autograder.engine.grading import Job
from autograder.engine.reading import (
    SubmittedCell,
    UnreadableError,
    UnrecognisedError,
    parse_notebook,
    recognise,
)
from autograder.engine.remote import Limits
from autograder.errors import CourseError


@dataclass
class Entry:
    """A file on its way through grading."""

    submission: Submission
    attempt: Attempt
    cells: Sequence[SubmittedCell] = ()
    future: Future | None = None


@dataclass
class Batch:
    """One run of ``npb grade``."""

    course: Course
    source: Path
    sandbox: bool = True
    #: The chapters to grade, if not all.
    chapters: Sequence[str] = ()
    n_graded: int = 0
    n_unchanged: int = 0

    def run(
        self, jobs: int | None = None, scheduler: str | None = None
    ) -> list[tuple[str, Attempt]]:
        """Grade everything, and return the students and files that need the instructor's eye."""
        attention = []
        with (
            self.course.locked(),
            intake(self.source, self.course.root) as download,
            workers(jobs, scheduler) as (executor, width),
            Ledger(self.course) as ledger,
        ):
            students = Roster(self.course.root).enrol(download.submissions)
            for group in self._finished(students, executor, window=16 * width):
                for record, entries in group:
                    attention += [
                        (record.student, a) for a in self._settle(record, entries, ledger)
                    ]
                ledger.commit()
            ledger.write_summaries()
        return sorted(attention, key=lambda pair: pair[0])

    def _finished(
        self, students: dict[str, list[Submission]], executor: Executor, window: int
    ) -> Iterator[list[tuple[Record, list[Entry]]]]:
        """Yield groups of students whose files are done, holding only ``window`` in memory."""
        waiting = list(reversed(students))
        started: list[tuple[Record, list[Entry]]] = []
        with tqdm(total=len(students), unit="student", disable=None) as progress:
            while waiting or started:
                while waiting and len(started) < window:
                    record = self.course.record(waiting.pop())
                    entries = [self._start(record, s, executor) for s in students[record.student]]
                    started.append((record, entries))
                wait([f for _, entries in started[: window // 2] for f in _running(entries)], 0.5)
                done = [index for index, pair in enumerate(started) if not _running(pair[1])]
                yield [started.pop(index) for index in reversed(done)]
                progress.update(len(done))

    def _start(self, record: Record, submission: Submission, executor: Executor) -> Entry:
        label = str(submission.path)
        attempt = Attempt(label, str(self.source.resolve()), "", "graded")
        try:
            cells = parse_notebook(submission.read())
            chapter = attempt.chapter = recognise(cells, hint=label)
            if self.chapters and chapter not in self.chapters:
                raise UnrecognisedError(f"This is {chapter}, which was not asked for.")
            if chapter not in self.course.settings["released"]:
                raise UnrecognisedError(f"This is {chapter}, which is not released.")
        except UnreadableError as error:
            attempt.status, attempt.note = error.status, str(error)
            named = (name for name in chapter_names() if name in label)
            attempt.chapter = attempt.chapter or next(named, "")
            return Entry(submission, attempt)
        limits = Limits(self.sandbox, self.course.settings["cpu_seconds"])
        job = Job(chapter, cells, self.course.seed(record.student, chapter), limits)
        depends_on = [version_digest(), job.seed, limits.sandbox, limits.cpu_seconds, cells]
        attempt.fingerprint = hashlib.sha256(json.dumps(depends_on).encode()).hexdigest()
        before = record.graded.get(chapter)
        if before and before.fingerprint == attempt.fingerprint:
            attempt.results = before.results
            self.n_unchanged += 1
            return Entry(submission, attempt, cells)
        self.n_graded += 1
        return Entry(submission, attempt, cells, executor.submit(run_job, job, version_digest()))

    def _settle(self, record: Record, entries: list[Entry], ledger: Ledger) -> list[Attempt]:
        """Choose the attempts that count, and write them down. Returns those worth a look."""
        batch, files = entries[0].attempt.batch, {entry.attempt.file for entry in entries}
        earlier = [p for p in record.problems if p.batch != batch and p.file not in files]
        problems, candidates = [], defaultdict(list)
        for entry in entries:
            _collect(entry)
            if entry.attempt.status == "graded":
                candidates[entry.attempt.chapter].append(entry)
            else:
                problems.append(entry.attempt)
        chosen = []
        for chapter, rivals in candidates.items():
            best, before = _best(rivals), record.graded.get(chapter)
            if best.attempt.blank and before and not before.blank:
                best.attempt.status, best.attempt.results = "duplicate", []
                best.attempt.note = f"It is blank, so the grade for {before.file} stands."
                problems.append(best.attempt)
            else:
                record.graded[chapter] = best.attempt
                chosen.append(best)
        record.problems = [p for p in earlier if p.chapter not in candidates] + problems
        for entry in chosen:
            ledger.enter(record.student, entry.attempt, entry.submission, entry.cells)
        self.course.save_record(record)
        return problems + [e.attempt for e in chosen if e.attempt.status != "graded"]


def _running(entries: list[Entry]) -> list[Future]:
    return [entry.future for entry in entries if entry.future and not entry.future.done()]


def _collect(entry: Entry) -> None:
    if entry.future is None:
        return
    try:
        outcome = entry.future.result()
    except BrokenExecutor as error:
        raise CourseError("A worker process died. Run the command again to carry on.") from error
    if isinstance(outcome, str):
        entry.attempt.status, entry.attempt.note = "error", outcome
    else:
        entry.attempt.results = outcome


def _best(rivals: list[Entry]) -> Entry:
    """Return the highest-scoring of a student's files for one chapter, and report the others."""
    best = max(rivals, key=lambda entry: (entry.attempt.score, not entry.submission.late))
    if len(rivals) > 1:
        listed = ", ".join(f"{entry.attempt.file} ({entry.attempt.score})" for entry in rivals)
        best.attempt.status = "duplicate"
        best.attempt.note = f"{len(rivals)} files claim this grade: {listed}. The best counts."
    elif best.attempt.blank:
        best.attempt.note = "No exercise was attempted."
    return best
