"""nbgrader's commands and the formgrader's buttons, made to go through the course's record."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters import Exporter
from nbgrader.api import Gradebook
from nbgrader.plugins import ExportPlugin
from nbgrader.preprocessors import NbGraderPreprocessor
from traitlets.config import LoggingConfigurable

from autograder.classroom.batch import Batch, current
from autograder.classroom.course import Course
from autograder.classroom.publishing import notebook_path, page_path, remarks
from autograder.errors import CourseError
from autograder.files import write_csv

_COLUMNS = """
    assignment duedate timestamp student_id last_name first_name email
    raw_score late_submission_penalty score max_score
"""


class _Door(LoggingConfigurable):
    """nbgrader makes one of these for each command, and calls it for each student in turn."""

    _is_up_to_date = False

    def _update(self, resources: Any, grade: bool) -> tuple[Course, str, str]:
        course = Course(Path.cwd())  # nbgrader works from the course's root
        student, chapter = resources["nbgrader"]["student"], resources["nbgrader"]["assignment"]
        batch = Batch(course, self._say, self.config.Grade.get("sandbox", True))
        if not self._is_up_to_date:
            if not grade:
                batch.refresh()
            elif batch.sandbox:
                batch.run()
            self._is_up_to_date = True
        if grade and not batch.sandbox:
            batch.run(course.folder("submitted", student, chapter))
        ruling = batch.restore(student, chapter)
        if not ruling or not ruling.counted:
            cause = remarks(ruling.grade) if ruling else "There is no notebook of that chapter."
            raise CourseError(f"{student} has no grade for {chapter}. {cause}")
        return course, ruling.grade.person.id, chapter

    def _say(self, line: str) -> None:
        assert self.parent
        self.parent.log.warning("%s", "".join(c if c.isprintable() else "?" for c in line))


class GradedNotebook(_Door, Exporter):
    """For ``nbgrader autograde``: the notebook that counts, whichever one nbgrader found."""

    def from_filename(self, filename: str, resources: Any = None, **_: Any) -> tuple[Any, Any]:
        """Return the notebook's text."""
        path = notebook_path(*self._update(resources, grade=True))
        return path.read_text("utf-8"), {**resources, "output_extension": ".ipynb"}


class FeedbackPage(_Door, Exporter):
    """For ``nbgrader generate_feedback``: the course's own page."""

    def from_filename(self, filename: str, resources: Any = None, **_: Any) -> tuple[Any, Any]:
        """Return the page's text."""
        path = page_path(*self._update(resources, grade=False))
        return path.read_text("utf-8"), {**resources, "output_extension": ".html"}


class Export(ExportPlugin):
    """nbgrader's columns. Unlike its own exporter, this quotes names and leaves held grades out."""

    def export(self, gradebook: Gradebook) -> None:
        """Write a row for each student and chapter. Work that is missing has a score of 0."""
        course = Course(Path(self.parent.coursedir.root))
        if Path(self.to).resolve() == course.root / "grades.csv":
            raise CourseError("grades.csv is the course's own. Choose another name with --to.")
        view = current(course, self.parent.log.warning)
        grades = {(grade.person.id, grade.chapter): grade for grade in view.grades}
        rows: list[Sequence] = [_COLUMNS.split()]
        for assignment in _chosen(gradebook.assignments, "name", self.assignment):
            entries = {entry.student_id: entry for entry in assignment.submissions}
            for student in _chosen(gradebook.students, "id", self.student):
                entry, grade = entries.get(student.id), grades.get((student.id, assignment.name))
                raw, penalty = (entry.score, entry.late_submission_penalty) if entry else (0.0, 0.0)
                scores: list = [raw, penalty, round(max(0.0, raw - penalty), 6)]
                if grade and grade.score is None:
                    scores = ["", "", ""]
                when = [assignment.name, assignment.duedate, entry and entry.timestamp]
                who = [student.id, student.last_name, student.first_name, student.email]
                rows.append([*when, *who, *scores, assignment.max_score])
        write_csv(Path(self.to), rows)


def _chosen(rows: list[Any], key: str, wanted: list[Any]) -> list[Any]:
    return [row for row in rows if not wanted or getattr(row, key) in map(str, wanted)]


class Repair(_Door, NbGraderPreprocessor):
    """The door that the ``nbgrader_config.py`` of format 1 names, until this has migrated it."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        """Return the notebook that counts."""
        return nbformat.read(notebook_path(*self._update(resources, grade=True)), 4), resources


Grade = Repair
