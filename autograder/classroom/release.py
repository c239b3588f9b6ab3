"""``npb release``: making a course folder, or bringing one up to date."""

import copy
import hashlib
import json
import logging
import secrets
from collections.abc import Callable
from pathlib import Path

import nbformat
import sqlalchemy as sql
from nbgrader.api import Base
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from autograder.chapters import has_model_answers
from autograder.classroom.batch import Batch
from autograder.classroom.course import FORMAT, Course
from autograder.classroom.ledger import open_ledger
from autograder.classroom.migration import migrate
from autograder.classroom.packaging import write_handout
from autograder.classroom.people import Roster
from autograder.errors import CourseError
from autograder.files import write_file
from autograder.notebooks import source_notebook
from autograder.rendering import render
from autograder.toolkit.exercise import CPU_SECONDS

#: The revision of nbgrader's tables. To learn it, nbgrader would import itself in a new process.
REVISION = "e43177bfe90b"
# The gradebook is filled by the ledger, and metadata that we have just written needs no checking.
_QUICK = Config(
    SaveCells={"enabled": False},
    CheckCellMetadata={"enabled": False},
    GenerateAssignment={"no_database": True},
)


def release(root: Path, chapters: list[str], say: Callable[[str], None] = print) -> None:
    """Make the course, keeping any seed, gradebook and edits."""
    if not all(map(has_model_answers, chapters)):
        raise CourseError(
            "This is a class's handout, which has no answers. Install the full course."
        )
    _found(root)
    course = Course(root)
    with course.locked():
        _make_gradebook(course)
        with open_ledger(course) as ledger:
            migrate(course, ledger, Roster(course.root), say)
            before = {name: chapter.points for name, chapter in ledger.chapters.items()}
            for chapter in chapters:
                _write_notebooks(course, chapter, say)
                ledger.register(chapter)
            course.save_settings()
            ledger.commit()
            changed = [name for name in before if ledger.chapters[name].points != before[name]]
        write_handout(course)
    if changed:
        say(f"The exercises of {', '.join(changed)} have changed. Regrading the kept copies.")
        Batch(course, say, chapters=changed).run()


def _found(root: Path) -> None:
    settings, config = root / "course.json", root / "nbgrader_config.py"
    if not settings.exists():
        if config.exists() or (root / "gradebook.db").exists():
            raise CourseError(f"{root} holds another nbgrader course. Choose a new folder.")
        root.mkdir(parents=True, exist_ok=True)
        if not any(root.iterdir()):
            root.chmod(0o700)  # students may have accounts on this computer
        values = {"format": FORMAT, "seed": secrets.token_hex(), "cpu_seconds": CPU_SECONDS}
        write_file(settings, json.dumps({**values, "released": {}}))
    for path, template in [(config, "nbgrader_config.txt"), (root / "policy.toml", "policy.txt")]:
        if not path.exists():
            write_file(path, render(template))


def _make_gradebook(course: Course) -> None:
    """Add whichever of nbgrader's tables are missing."""
    column = sql.Column("version_num", sql.String(32), nullable=False)
    revision = sql.Table("alembic_version", sql.MetaData(), column)
    engine = sql.create_engine(course.db_url)
    with engine.begin() as connection:
        Base.metadata.create_all(connection)
        revision.create(connection, checkfirst=True)
        if not connection.execute(revision.select()).first():
            connection.execute(revision.insert().values(version_num=REVISION))
    engine.dispose()


def _write_notebooks(course: Course, chapter: str, say: Callable[[str], None]) -> None:
    source = course.folder("source", ".", chapter) / f"{chapter}.ipynb"
    blank = course.folder("release", ".", chapter) / f"{chapter}.ipynb"
    content, released = (
        nbformat.writes(source_notebook(chapter)).encode(),
        course.settings["released"],
    )
    if source.exists() and source.read_bytes() != content:
        if _digest(source.read_bytes()) != released.get(chapter):
            say(f"Kept your edited {source}. Delete it to get the course's version.")
            released.setdefault(chapter, "")
            return
    elif released.get(chapter) == _digest(content) and source.exists() and blank.exists():
        return
    write_file(source, content)
    config = copy.deepcopy(course.config)
    config.merge(_QUICK)
    directory = CourseDirectory(config=config, assignment_id=chapter)
    log = logging.getLogger("npb.release")
    try:
        GenerateAssignment(directory, config=config, force=True, log=log).start()
    except NbGraderException as error:
        raise CourseError(f"nbgrader could not release {chapter}: {error}") from error
    released[chapter] = _digest(content)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
