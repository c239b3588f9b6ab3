import csv
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from unittest import mock

import pytest
from click.testing import CliRunner
from playwright.sync_api import sync_playwright

from autograder.classroom.course import Course
from autograder.cli import main
from tests.grading.notebooks import CHAPTER, CPU_SECONDS
from tests.grading.small_course import SmallCourse, forget

CHROMIUM = (
    os.environ.get("NPB_CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
)
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")


def npb(*arguments, fails=False):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert (result.exit_code != 0) == fails, result.output
    return result.output


def nbgrader(course, *arguments):
    command = [sys.executable, "-m", "nbgrader", *map(str, arguments)]
    run = subprocess.run(command, cwd=course, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return run.stdout


def read_csv(path, **options):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, **options))


def grades(course):
    return {row["student"]: row for row in read_csv(course / "grades.csv")}


def scores(course):
    return {name: row["score"] and float(row["score"]) for name, row in grades(course).items()}


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """A course with chapter 1, to be copied. Its short time limit keeps endless loops cheap."""
    root = tmp_path_factory.mktemp("released") / "course"
    with mock.patch.dict(os.environ, PATH=""):  # as when the environment is not activated
        npb("release", root, "--chapter", CHAPTER)
    settings = json.loads((root / "course.json").read_text())
    (root / "course.json").write_text(json.dumps({**settings, "cpu_seconds": CPU_SECONDS}))
    return root


@pytest.fixture
def course(released, tmp_path):
    return shutil.copytree(released, tmp_path / "course")


@pytest.fixture(scope="session")
def thread():
    with ThreadPoolExecutor(1) as pool:
        yield pool


@pytest.fixture
def in_process(thread, monkeypatch):
    """Grade on a thread of this process, which saves starting workers for every command."""
    monkeypatch.setattr("autograder.classroom.batch.workers", lambda *_: nullcontext((thread, 1)))


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        chromium = playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
        yield chromium
        chromium.close()


@pytest.fixture
def small(tmp_path, in_process):
    """The small course, installed in place of the real one and released in ``small.root``."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        installed = SmallCourse(tmp_path / "solutions", monkeypatch)
        installed.root = tmp_path / "small"
        npb("release", installed.root)
        yield installed
    forget()


def override(course, student, chapter, exercise, score):
    """Save a score as the formgrader does."""
    with Course(course).gradebook() as book:
        grade = book.find_grade(f"check-{exercise}", chapter, chapter, student)
        grade.manual_score = score
        grade.needs_manual_grade = score is None and grade.auto_score is None
        book.db.commit()
