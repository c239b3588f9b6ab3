"""nbgrader's ``submitted`` folder, which is both an inbox and where the counting copy is shown."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from autograder.classroom.course import Course
from autograder.classroom.naming import student_id
from autograder.classroom.people import Roster
from autograder.classroom.record import Received, Record, digest
from autograder.classroom.times import parse_time, stamp
from autograder.engine.reading import MAX_FILE_BYTES
from autograder.files import write_file

STAMP = "timestamp.txt"


def submitted_folders(course: Course, chapter: str) -> Iterator[tuple[str, Path]]:
    """Yield each student who has a folder for a chapter, and the folder."""
    pattern = course.folder("submitted", "*", chapter).relative_to(course.root)
    for folder in sorted(course.root.glob(str(pattern))):
        student = folder.relative_to(course.root).parts[pattern.parts.index("*")]
        if folder.is_dir() and not student.startswith("."):
            yield student, folder


class FolderOwners:
    """A folder's name is the student's id, as nbgrader has it, unless it is a known login."""

    def __init__(self, roster: Roster, students: list[str]) -> None:
        self._roster = roster
        self._ids = {p.login: p.id for p in roster} | {student: student for student in students}

    def find(self, name: str) -> str:
        """Return the id of the student whose folder this is."""
        if name not in self._ids and student_id(name) != name:
            self._roster.adopt(
                {name: {f"{name}/work.ipynb": ""}}
            )  # or a download would rename them
        return self._ids.setdefault(name, name)


def read_stamp(folder: Path) -> str:
    """Return the text of a folder's ``timestamp.txt``, or ""."""
    path = folder / STAMP
    return _start(path, 200).decode("utf-8-sig", errors="replace").strip()


def _start(path: Path, most: int) -> bytes:
    if not path.is_file() or path.is_symlink():
        return b""
    with path.open("rb") as file:
        return file.read(most)


def is_recorded(record: Record, folder: Path, chapter: str) -> bool:
    """Whether the record has the notebook and the time that nbgrader would find in a folder.

    The two are looked up apart, because a kill can fall between our writing one and the other.
    """
    content, text = (
        digest(_start(folder / f"{chapter}.ipynb", MAX_FILE_BYTES + 1)),
        read_stamp(folder),
    )
    if all(file.content != content for file in record.files):
        return False
    if not text or any(file.stamp == text for file in record.files):
        return True
    with suppress(ValueError):
        return parse_time(text) in {file.time for file in record.files}
    return False


def show_copy(record: Record, file: Received, replace: bool) -> None:
    """Put a file where nbgrader expects it, but never over one of which there is no copy."""
    folder = record.course.folder("submitted", record.student, file.chapter)
    path, copy = folder / f"{file.chapter}.ipynb", record.copy(file.content)
    if not copy.is_file() or has_link(record.course, path):
        return
    if path.exists() and not (replace and is_recorded(record, folder, file.chapter)):
        return
    if path.exists() or replace or not read_stamp(folder):
        write_stamp(folder, file)
        write_file(path, copy.read_bytes())


def has_link(course: Course, path: Path) -> bool:
    """Whether a path could lead to someone else's work."""
    top = course.root / path.relative_to(course.root).parts[0]
    return path.resolve() != top.resolve() / path.relative_to(top)


def write_stamp(folder: Path, file: Received) -> None:
    """Give a folder a file's time, in the one form that nbgrader always reads rightly."""
    if file.time:
        write_file(folder / STAMP, stamp(file.time))
    else:
        (folder / STAMP).unlink(missing_ok=True)
