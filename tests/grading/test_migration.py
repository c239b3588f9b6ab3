"""A course folder that version 0.1.0 made and graded opens whole.

The zip is such a folder, without its downloads, handout and pages. Late work earns nothing in it.
student-o'a has an override, extra credit and a comment; student-b sent a PDF; Canvas marked
studentc late; student-d has an extension, and student-e has none; student-f was graded by
``nbgrader autograde`` and has an override.
"""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

from autograder.classroom import migration
from autograder.classroom.course import Course
from tests.grading.conftest import grades, nbgrader, needs_linux, npb, read_csv, scores
from tests.grading.notebooks import CHAPTER, Notebook

pytestmark = [needs_linux, pytest.mark.usefixtures("in_process")]

A = "student-o_a_e30c54"
SCORES = {
    A: 21.5,
    "student-b": "",
    "studentc_103": 0,
    "student-d": 22,
    "student-e": 0,
    "student-f": 16,
}


@pytest.fixture
def old(tmp_path):
    zipfile.ZipFile(Path(__file__).with_name("course-format-1.zip")).extractall(tmp_path / "old")
    assert scores(tmp_path / "old") == SCORES
    return tmp_path / "old"


def page(course, student):
    return (course / f"feedback/{student}/{CHAPTER}/{CHAPTER}.html").read_text("utf-8")


def assert_whole(course):
    assert scores(course) == SCORES
    assert read_csv(course / "changes.csv") == []
    assert grades(course)[A]["name"] == "student-o'a"
    assert "PDF" in grades(course)["student-b"]["note"]
    assert all(text in page(course, A) for text in ("21.5 of 22", "Draw the bias", "Extra credit"))
    assert "2030-02-03 12:00" in page(course, "student-e")
    with Course(course).gradebook() as book:
        assert book.find_grade("check-sample_future", CHAPTER, CHAPTER, A).manual_score == 4.5
        assert book.find_student(A).last_name == "student-o'a"
        entries = book.assignment_submissions(CHAPTER)
        entered = {e.student_id: e.score - e.late_submission_penalty for e in entries}
    assert entered == {student: score for student, score in SCORES.items() if score != ""}
    assert {path.parts[-3] for path in course.glob("submitted/*/*/*.ipynb")} == entered.keys()


@pytest.mark.parametrize("lost", [[], ["submitted"]])
def test_every_grade_override_and_comment_is_kept(old, lost):
    for folder in lost:
        shutil.rmtree(old / folder)
    for _ in range(2):
        assert "changed:" not in npb("grade", "--course", old)
        assert_whole(old)
    assert (old / "nbgrader_config.py").read_text().count("hooks.GradedNotebook") == 1
    assert (old / "policy.toml").is_file()


def test_grades_outlast_the_loss_of_every_notebook(old):
    for folder in ("submitted", "autograded"):
        shutil.rmtree(old / folder)
    npb("grade", "--course", old)
    assert scores(old) == SCORES


def test_release_may_come_first(old):
    assert "Kept your edited" not in npb("release", old, "--chapter", "1")
    npb("grade", "--course", old)
    assert_whole(old)


def test_nbgrader_may_come_first(old):
    nbgrader(old, "autograde", CHAPTER, "--force")
    assert scores(old) == SCORES
    npb("grade", "--course", old)
    assert_whole(old)


@pytest.mark.parametrize("step", ["_standing", "render"])
def test_an_interrupted_migration_is_finished(old, step, monkeypatch):
    real, calls = getattr(migration, step), []

    def interrupted(*arguments):
        calls.append(arguments)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return real(*arguments)

    monkeypatch.setattr(migration, step, interrupted)
    npb("grade", "--course", old, fails=True)
    assert json.loads((old / "course.json").read_text())["format"] == 1
    npb("grade", "--course", old)
    assert_whole(old)


def test_the_term_goes_on(old, tmp_path):
    """The original of a late notebook is still late, and a corrected one beats an override."""
    original = json.loads((old / f"autograded/student-e/{CHAPTER}/{CHAPTER}.ipynb").read_bytes())
    original["cells"] = [cell for cell in original["cells"] if cell["id"].startswith("answer")]
    Notebook().save(tmp_path / "in/student-o'a.ipynb")
    (tmp_path / "in/student-e.ipynb").write_text(json.dumps(original))
    assert "from 21.5 of 22 to 23 of 22" in npb("grade", tmp_path / "in", "--course", old)
    assert scores(old) == SCORES | {A: 23}


def test_an_old_late_mark_cannot_be_dodged_in_another_assignment(old, tmp_path):
    Notebook().plug_in().save(tmp_path / "hw2/studentc_103_999999_x.ipynb")
    assert "waits for you" in npb("grade", tmp_path / "hw2", "--course", old)
    assert scores(old) == SCORES
