"""The course folder: an nbgrader course, with a secret seed."""

import functools
import json
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import filelock
from traitlets.config import Config
from traitlets.config.loader import PyFileConfigLoader

from autograder.errors import CourseError
from autograder.files import write_file

if TYPE_CHECKING:
    from nbgrader.api import Gradebook

FORMAT = 2


class Course:
    """A folder made by ``npb release``."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        path = self.root / "course.json"
        if not path.is_file():
            raise CourseError(f"{root} is not a course. Make one with: npb release {root}")
        self.settings = read_json(path)
        seconds = self.settings.get("cpu_seconds")
        if not isinstance(self.settings.get("seed"), str):
            raise CourseError(f"{path} has lost its seed. Restore the file from a backup.")
        if not isinstance(seconds, int | float) or not 0 < seconds < 10**6:
            raise CourseError(f"cpu_seconds in {path} must be a positive number, not {seconds!r}.")

    def save_settings(self) -> None:
        """Write ``course.json``."""
        write_file(self.root / "course.json", json.dumps(self.settings, indent=2) + "\n")

    def seed(self, student: str, chapter: str) -> str:
        """Return the secret from which this student's inputs are drawn."""
        return f"{self.settings['seed']}/{student}/{chapter}"

    @contextmanager
    def instructors_code(self, name: str) -> Iterator[None]:
        """Run the instructor's Python as nbgrader does: from the folder, and importing from it."""
        sys.path.insert(0, str(self.root))
        try:
            with chdir(self.root):
                yield
        except Exception as error:
            raise CourseError(f"{name} failed: {type(error).__name__}: {error}") from error
        finally:
            sys.path.remove(str(self.root))

    @functools.cached_property
    def config(self) -> Config:
        """The instructor's ``nbgrader_config.py``."""
        with self.instructors_code(f"Loading {self.root / 'nbgrader_config.py'}"):
            config = PyFileConfigLoader("nbgrader_config.py", str(self.root)).load_config()
        config.CourseDirectory.root = str(self.root)
        return config

    # Importing nbgrader takes longer than grading a notebook, so these two repeat the defaults of
    # its CourseDirectory. A test compares them.

    def folder(self, step: str, student: str, chapter: str) -> Path:
        """Return where nbgrader keeps a step, such as "source" or "feedback"."""
        given = self.config.CourseDirectory
        layout = given.get("directory_structure", "{nbgrader_step}/{student_id}/{assignment_id}")
        name = given.get(f"{step}_directory", step)
        place = layout.format(nbgrader_step=name, student_id=student, assignment_id=chapter)
        return self.root / place

    @property
    def db_url(self) -> str:
        """The address of the gradebook."""
        return self.config.CourseDirectory.get("db_url", f"sqlite:///{self.root}/gradebook.db")

    @property
    def id(self) -> str:
        """The course's name in the gradebook."""
        return self.config.CourseDirectory.get("course_id", "")

    def gradebook(self) -> "Gradebook":
        """Open the gradebook with nbgrader's own interface."""
        from nbgrader.api import Gradebook

        return Gradebook(self.db_url, self.id)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other ``npb`` commands out. The lock ends with the process, however that ends."""
        try:
            lock = filelock.FileLock(self.root / ".lock").acquire(blocking=False)
        except filelock.Timeout as error:
            raise CourseError(f"Another npb command is working on {self.root}.") from error
        with lock:
            yield


def read_json(path: Path) -> dict[str, Any]:
    """Read one of the course's files, of this format or an earlier one."""
    try:
        data = json.loads(path.read_bytes())
        version = data["format"]
    except (ValueError, TypeError, KeyError) as error:
        raise CourseError(f"{path} is damaged: {error}") from error
    if version not in range(1, FORMAT + 1):
        raise CourseError(f"{path} has format {version}, and needs a newer version of npb.")
    return data
