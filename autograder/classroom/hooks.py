"""nbgrader's commands and the formgrader's buttons, made to go through the course's record."""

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
        rulings = {one.chapter: one.ruling for one in batch.restore(student)}
        ruling = rulings.get(chapter)
        if not ruling or not ruling.counted:
            cause = remarks(ruling.grade) if ruling else "There is no notebook of that chapter."
            raise CourseError(f"{student} has no grade for {chapter}. {cause}")
        return course, student, chapter

    def _say(self, line: str) -> None:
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
        grades = {
            (g.person.id, g.chapter): g for g in current(course, self.parent.log.warning).grades
        }
        header = "assignment duedate timestamp student_id last_name first_name email raw_score"
        rows: list[list] = [[*header.split(), "late_submission_penalty", "score", "max_score"]]
        for assignment in _chosen(gradebook.assignments, "name", self.assignment):
            for student in _chosen(gradebook.students, "id", self.student):
                grade = grades.get((student.id, assignment.name))
                time = grade and grade.time and grade.time.replace(tzinfo=None)
                scores: list = [0.0, 0.0, 0.0] if grade is None else ["", "", ""]
                if grade and grade.score is not None:
                    scores = [grade.score + grade.penalty, grade.penalty, grade.score]
                    scores = [round(float(score), 6) for score in scores]
                who = [student.id, student.last_name, student.first_name, student.email]
                rows.append(
                    [assignment.name, assignment.duedate, time, *who, *scores, assignment.max_score]
                )
        write_csv(Path(self.to), rows)


def _chosen(rows: list[Any], key: str, wanted: list[Any]) -> list[Any]:
    return [row for row in rows if not wanted or getattr(row, key) in map(str, wanted)]


class Repair(_Door, NbGraderPreprocessor):
    """The door that the ``nbgrader_config.py`` of format 1 names, until this has migrated it."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        """Return the notebook that counts."""
        return nbformat.read(notebook_path(*self._update(resources, grade=True)), 4), resources


Grade = Repair
