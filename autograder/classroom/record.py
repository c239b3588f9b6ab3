"""What a student has handed in, and what the checks made of it. Nothing is ever taken out."""

import dataclasses
import functools
import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from autograder.classroom.course import FORMAT, Course, read_json
from autograder.classroom.times import parse_time
from autograder.engine.reading import SubmittedCell, parse_notebook
from autograder.errors import CourseError
from autograder.files import write_file
from autograder.results import ExerciseResult


def digest(content: Any) -> str:
    """Return a hash of bytes, or of plain data."""
    data = content if isinstance(content, bytes) else json.dumps(content, default=_plain).encode()
    return hashlib.sha256(data).hexdigest()[:20]


@dataclass
class Received:
    """A file as it arrived. One that arrives by two routes is received twice."""

    #: Its path inside the folder or zip, and that folder or zip.
    file: str
    batch: str
    #: Hashes of its bytes, which names the copy, and of its chapter and cells. Either is "" if
    #: there was nothing to read.
    content: str = ""
    code: str = ""
    chapter: str = ""
    #: "unreadable" or "unrecognised" if it cannot be graded, and then ``note`` says why.
    problem: str = ""
    note: str = ""
    #: The text of its ``timestamp.txt``.
    stamp: str = ""
    #: The system that it was downloaded from, and whether that marked it late.
    lms: str = ""
    late: bool = False
    #: Canvas's number for it, which is greater for a later upload.
    upload: int = field(default=0, compare=False)
    #: The chapter of the download that it came in, if that is another.
    strayed_into: str = ""
    #: Whether it was rebuilt from a course of format 1, which kept no copies.
    rebuilt: bool = False
    #: Whether it came together with another notebook of the same student and chapter.
    duplicate: bool = field(default=False, compare=False)
    #: When the file was last saved. Students control that, so it never makes a file late or not.
    modified: float = field(default=0, compare=False)

    @functools.cached_property
    def time(self) -> datetime | None:
        """When it was handed in, if that is known."""
        with suppress(ValueError):
            return parse_time(self.stamp) if self.stamp else None
        return None

    @property
    def dated(self) -> bool:
        """Whether anything vouches that it was, or was not, on time."""
        return bool(self.time) or self.lms == "canvas" or self.late or self.rebuilt

    @property
    def doubtful(self) -> bool:
        """Whether it could be late without our knowing, so that the instructor must decide."""
        return bool(self.strayed_into or (self.stamp and not self.time))

    @property
    def submission(self) -> tuple[str, datetime | None, bool]:
        """What all the copies of one submission have in common."""
        return self.code, self.time, self.late

    @property
    def order(self) -> tuple[bool, float]:
        """A key that sorts files from the earliest to the latest."""
        return self.late, self.time.timestamp() if self.time else self.modified


@dataclass
class Marking:
    """What the checks made of one notebook's code."""

    results: list[ExerciseResult] = field(default_factory=list)
    #: A hash of each exercise's answer, by which an override knows the answer that it was for.
    answers: dict[str, str] = field(default_factory=dict)
    #: A hash of all else that the results depend on.
    grader: str = ""
    confined: bool = True
    #: The grader's own error, if its last try failed.
    error: str = ""

    @property
    def points(self) -> dict[str, float]:
        """The points that were on offer for each exercise."""
        return {result.name: result.max_score for result in self.results}


@dataclass
class Record:
    """One student's ``records/STUDENT.json``, and their copies in ``kept/STUDENT``."""

    course: Course
    student: str
    files: list[Received] = field(default_factory=list)
    #: By the hash of the code.
    markings: dict[str, Marking] = field(default_factory=dict)
    #: Whether the instructor accepted or rejected a file, by its id.
    accepted: dict[str, bool] = field(default_factory=dict)

    @classmethod
    def load(cls, course: Course, student: str) -> "Record":
        """Return a student's record, which is empty if there is none yet."""
        record = cls(course, student)
        if record._path.is_file():
            data = read_json(record._path)
            try:
                record.files = [Received(**file) for file in data["files"]]
                record.accepted = data["accepted"]
                for code, marking in data["markings"].items():
                    marking["results"] = list(map(ExerciseResult.from_dict, marking["results"]))
                    record.markings[code] = Marking(**marking)
            except (TypeError, KeyError) as error:
                raise CourseError(f"{record._path} is damaged: {error}") from error
        return record

    def save(self) -> None:
        """Write the record."""
        parts = {"files": self.files, "markings": self.markings, "accepted": self.accepted}
        write_file(self._path, json.dumps({"format": FORMAT, **parts}, default=_plain))

    @property
    def _path(self) -> Path:
        return self.course.root / "records" / f"{self.student}.json"

    def add(self, file: Received) -> None:
        """Note that a file arrived, unless that is known."""
        if file not in self.files:
            self.files.append(file)
        known = self.files[self.files.index(file)]
        known.modified = min(known.modified, file.modified)
        known.duplicate |= file.duplicate

    def follows_late(self, file: Received) -> bool:
        """Whether Canvas calls a file on time, but an earlier upload of its chapter late.

        Then it went to another assignment, or the due date was moved, and no name tells which.
        """
        if file.late:
            return False
        earlier = [
            other
            for other in self.files
            if other.chapter == file.chapter and 0 < other.upload < file.upload
            if not other.strayed_into and self.accepted.get(self.id(other), True)
        ]
        return bool({f.upload for f in earlier} - {f.upload for f in earlier if not f.late})

    def id(self, file: Received) -> str:
        """Return the short name by which the instructor accepts or rejects a file."""
        return digest([self.student, file.content or file.file, file.stamp, file.late])[:8]

    def copy(self, content: str) -> Path:
        """Return where the copy of a file is kept."""
        return self.course.root / "kept" / self.student / f"{content}.ipynb"

    def cells(self, file: Received) -> Sequence[SubmittedCell] | None:
        """Return a notebook's cells, unless its copy is lost."""
        path = self.copy(file.content)
        return parse_notebook(path.read_bytes()) if path.is_file() else None


class Records(dict[str, Record]):
    """A course's records by student, each read when it is first asked for."""

    def __init__(self, course: Course) -> None:
        self._course = course

    def __missing__(self, student: str) -> Record:
        return self.setdefault(student, Record.load(self._course, student))

    def on_disk(self) -> list[str]:
        """Return everyone who has a record."""
        return sorted(path.stem for path in self._course.root.glob("records/[!.]*.json"))

    def load_all(self) -> None:
        """Read every record."""
        self.update((student, self[student]) for student in self.on_disk())


def _plain(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    return {part.name: getattr(value, part.name) for part in dataclasses.fields(value)}
