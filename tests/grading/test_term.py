"""Random terms, played against a model of the rules. Everything must always agree with it."""

import itertools
import logging
import math
import random
import re
from collections import defaultdict
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest
from bs4 import BeautifulSoup
from nbgrader.converters import Autograde, GenerateFeedback, NbGraderException
from nbgrader.coursedir import CourseDirectory

from autograder.classroom.course import Course
from autograder.classroom.hooks import Export
from autograder.classroom.ledger import Ledger
from tests.grading.conftest import npb, override, read_csv
from tests.grading.small_course import HELD, ONE, TWO, answers_in, hand_in

STUDENTS = ["studenta_101", "studentb_102", "studentc_103"]
START = datetime(2030, 2, 1)
ANSWERS = ["0", "1", "1", "1b", "2", "2", HELD]


class Model:
    """A notebook is a set of (exercise, answer). Its time is a day, "late", "on time" or None."""

    def __init__(self, points):
        self.points, self.files, self.strays = points, defaultdict(set), defaultdict(set)
        self.due, self.percent, self.extension = {ONE: 1, TWO: 2}, 25, {}
        self.overrides = {}

    def submissions(self, key):
        timed = {notebook for notebook, time in self.files[key] if time not in (None, "on time")}
        return [(n, time) for n, time in self.files[key] if time is not None or n not in timed]

    def share(self, key, notebook, exercise):
        answer = dict(notebook).get(exercise, "0")
        earned = None if answer == HELD else int(answer[0]) / 2
        given, made_for, covered = self.overrides.get((key, exercise), (None, None, ()))
        if given is None:
            return earned
        if notebook in covered or answer == made_for:
            return given
        return None if earned is None else max(earned, given)

    def score(self, student, chapter):
        key, points, options = (student, chapter), self.points[chapter], []
        for notebook, time in self.submissions(key):
            shares = {exercise: self.share(key, notebook, exercise) for exercise in points}
            total = sum(points[e] * (1 if share is None else share) for e, share in shares.items())
            day = {None: 0, "on time": 0, "late": self.due[chapter] + 0.001}.get(time, time)
            days = math.ceil(max(0, day - self.due[chapter] - self.extension.get(student, 0)))
            penalty = min(total, round(total * days * self.percent / 100, 2))
            options.append((round(total - penalty, 6), None not in shares.values()))
        score, is_settled = max(options, default=(None, False))
        return score if is_settled else None

    def scores(self):
        keys = [key for key in {*self.files, *self.strays} if self.files[key] or self.strays[key]]
        return {key: self.score(*key) for key in keys}


class Killed(BaseException):
    pass


class Term:
    """An instructor. Each of their actions ends in a command, and returns what that printed."""

    def __init__(self, small, folder, rng):
        self.small, self.root, self.folder, self.rng = small, small.root, folder, rng
        self.model, self.waiting, self.graded = Model(small.points), [], []
        self.names = itertools.count()
        self.change_rules()

    def notebook(self, chapter):
        return {exercise: self.rng.choice(ANSWERS) for exercise in self.small.points[chapter]}

    def stamp(self, folder):
        day, hours = self.rng.randrange(10) / 2, self.rng.choice([-5, 0, 2])
        local = START + timedelta(days=day, hours=hours)
        (folder / "timestamp.txt").write_text(f"{local} {hours:+03}{self.rng.choice(['', ':'])}00")
        return day

    def download(self):
        """Add a batch to those that wait to be graded."""
        folder, files = self.folder / f"batch{next(self.names)}", []
        kind, chapter = self.rng.choice(["plain", "dated", "canvas"]), self.rng.choice([ONE, TWO])
        for student in self.rng.sample(STUDENTS, self.rng.randint(2, 3)):
            key, time = (student, chapter), None
            earlier = sorted(sorted(notebook) for notebook, _ in self.model.files[key])
            again = earlier and self.rng.random() < 0.3
            answers = dict(self.rng.choice(earlier)) if again else self.notebook(chapter)
            if kind == "canvas":
                time = self.rng.choice(["late", "on time"])
                name = student.replace("_", "_LATE_" if time == "late" else "_")
                hand_in(folder / f"{name}_9001_work.ipynb", chapter, **answers)
            else:
                path = hand_in(folder / student / chapter / "work.ipynb", chapter, **answers)
                time = self.stamp(path.parent) if kind == "dated" else None
            files.append((self.model.files[key], (frozenset(answers.items()), time)))
        if kind == "canvas" and self.rng.random() < 0.5:
            other = ONE if chapter == TWO else TWO
            answers = self.notebook(other) | {"unique": folder.name}
            hand_in(folder / f"{student}_9002_stray.ipynb", other, **answers)
            stray = frozenset(answers.items()), "on time"
            files.append((self.model.strays[student, other], stray))
        self.waiting.append((folder, files))

    def grade(self, batch=None):
        if not batch:
            while len(self.waiting) < 3:
                self.download()
            batch = self.waiting.pop(self.rng.randrange(3))
        self.graded.append(batch)
        for held, file in batch[1]:
            held.add(file)
        return npb("grade", batch[0], "--course", self.root)

    def grade_again(self):
        return self.grade(self.rng.choice(self.graded) if self.graded else None)

    def grade_through_kills(self):
        self.download()
        batch = self.waiting.pop()
        for arguments in ([batch[0]], [], [batch[0]]):
            self.killed("grade", *arguments, "--course", self.root)
        self.grade(batch)

    def killed(self, *arguments):
        """Run a command, and stop it at one of its writes."""
        left = itertools.count(self.rng.randrange(30), -1)

        def mortal(real):
            def write(*arguments, **options):
                if next(left) <= 0:
                    raise Killed
                return real(*arguments, **options)

            return write

        with (
            mock.patch.object(Path, "replace", mortal(Path.replace)),
            mock.patch.object(Ledger, "commit", mortal(Ledger.commit)),
            suppress(Killed),
        ):
            npb(*arguments)

    def nbgrader(self, converter, student, chapter):
        config, log = Course(self.root).config, mock.Mock(logging.Logger)
        directory = CourseDirectory(config=config, student_id=student, assignment_id=chapter)
        with suppress(NbGraderException):
            converter(directory, config=config, force=True, log=log).start()
        if self.model.files[student, chapter]:
            log.error.assert_not_called()
        return "\n".join(
            call.args[-1] for call in log.warning.call_args_list if call.args[0] == "%s"
        )

    def collect_and_autograde(self):
        student, chapter = self.rng.choice(STUDENTS), self.rng.choice([ONE, TWO])
        answers = self.notebook(chapter) | {"unique": f"collected{next(self.names)}"}
        folder = self.root / "submitted" / student / chapter
        hand_in(folder / f"{chapter}.ipynb", chapter, **answers)
        self.model.files[student, chapter].add((frozenset(answers.items()), self.stamp(folder)))
        return self.nbgrader(Autograde, student, chapter)

    def press_a_button(self):
        if not (graded := sorted(key for key, files in self.model.files.items() if files)):
            return self.grade()
        converter = self.rng.choice([Autograde, GenerateFeedback])
        return self.nbgrader(converter, *self.rng.choice(graded))

    def accept_strays(self):
        for key, strays in self.model.strays.items():
            self.model.files[key] |= strays
        return npb("grade", "--course", self.root, "--accept", "all")

    def change_rules(self):
        model, chapter = self.model, self.rng.choice([ONE, TWO])
        model.due[chapter], model.percent = self.rng.randint(1, 3), self.rng.choice([10, 25, 100])
        model.extension = {self.rng.choice(STUDENTS): self.rng.randint(1, 2)}
        [(student, days)] = model.extension.items()
        policy = f"late_percent_per_day = {model.percent}\n[extensions]\n{student} = {days}\n"
        (self.root / "policy.toml").write_text(policy)
        with Course(self.root).gradebook() as book:
            for chapter, day in model.due.items():
                due = f"{START + timedelta(days=day, hours=-5)} -0500"
                book.update_or_create_assignment(chapter, duedate=due)
        return npb("grade", "--course", self.root)

    def upgrade(self):
        points = self.small.points[self.rng.choice([ONE, TWO])]
        points[self.rng.choice([*points, f"new{next(self.names)}"])] = self.rng.choice([2, 4, 8])
        self.small.install()
        if self.rng.random() < 0.5:
            return npb("grade", "--course", self.root)
        # Releasing regrades only the chapters whose exercises have changed.
        return npb("release", self.root) + npb("grade", "--course", self.root)

    def override(self):
        """Score an exercise of the notebook that the formgrader shows. This runs no command."""
        graded = sorted(key for key, files in self.model.files.items() if files)
        key = student, chapter = self.rng.choice(graded)
        exercise, most = self.rng.choice(list(self.small.points[chapter].items()))
        share = self.rng.choice([None, 0, 0.25, 0.75, 1])
        score = None if share is None else share * most
        with Course(self.root).gradebook() as book:
            if (
                book.find_grade(f"check-{exercise}", chapter, chapter, student).manual_score
                == score
            ):
                return
        override(self.root, student, chapter, exercise, score)
        shown = (self.root / f"autograded/{student}/{chapter}/{chapter}.ipynb").read_text()
        answer = answers_in(shown).get(exercise, "0")

        def halves(answer):
            return 0 if answer == HELD else int(answer[0])

        rivals = [notebook for notebook, _ in self.model.submissions(key)]
        covered = [n for n in rivals if halves(dict(n).get(exercise, "0")) <= halves(answer)]
        made_for = answer if exercise in answers_in(shown) else None
        self.model.overrides[key, exercise] = share, made_for, covered


def number(text):
    return float(text) if re.fullmatch(r"[\d.]+", text) else None


def in_sheet(root):
    rows = read_csv(root / "grades.csv")
    return {(row["student"], row["assignment"]): number(row["score"]) for row in rows}


def in_gradebook(root):
    with Course(root).gradebook() as book:
        return {
            (entry.student_id, entry.name): None
            if any(g.auto_score is None is g.manual_score for g in entry.notebooks[0].grades)
            else round(entry.score - entry.late_submission_penalty, 6)
            for chapter in (ONE, TWO)
            for entry in book.assignment_submissions(chapter)
        }


def on_pages(root):
    total = re.compile(r'class="total">(\S+)')
    pages = root.glob("feedback/*/*/*.html")
    return {path.parts[-3:-1]: number(total.search(path.read_text())[1]) for path in pages}


def in_report(root):
    links = BeautifulSoup((root / "report.html").read_text(), "html.parser").select("#students a")
    return {tuple(link["href"].split("/")[1:3]): number(link.text) for link in links}


def in_exports(root, folder, chapter, most):
    """Yield the chapter's scores as Canvas, Moodle and nbgrader are given them."""
    sheets = {
        "canvas": [f"Student,ID,SIS Login ID,Section,{chapter} (1)", f"Points Possible,,,,{most}"]
        + [f"{student[:-4]},{student[-3:]},{student},A," for student in STUDENTS],
        "moodle": ["Identifier,Full name,Email address,Grade,Maximum Grade"]
        + [f"Participant {n},{s[:-4]},{s}@example.edu,,{most}" for n, s in enumerate(STUDENTS, 1)],
    }
    for (system, lines), column in zip(sheets.items(), [f"{chapter} (1)", "Grade"], strict=True):
        (folder / "sheet.csv").write_text("\n".join(lines))
        npb("export", system, folder / "sheet.csv", "--course", root, "--chapter", chapter)
        rows = read_csv(folder / "sheet-graded.csv")[-3:]
        yield {(s, chapter): number(row[column]) for s, row in zip(STUDENTS, rows, strict=True)}
    plugin, course = Export(to=str(folder / "nbgrader.csv"), assignment=[chapter]), Course(root)
    parent = SimpleNamespace(coursedir=course, log=logging.getLogger())
    with mock.patch.object(Export, "parent", parent), course.gradebook() as book:
        plugin.export(book)
    rows = read_csv(folder / "nbgrader.csv")
    yield {(row["student_id"], chapter): number(row["score"]) for row in rows}


def assert_agreement(term, expected):
    root, points = term.root, term.small.points
    assert in_sheet(root) == on_pages(root) == in_report(root) == expected
    entered = {key: score for key, score in expected.items() if term.model.files[key]}
    assert {key: s for key, s in in_gradebook(root).items() if term.model.files[key]} == entered
    for row in read_csv(root / "grades.csv"):
        assert row["max_score"] in ("", str(sum(points[row["assignment"]].values())))
    for key in entered:  # nbgrader is shown the notebook that counts
        name = f"{key[0]}/{key[1]}/{key[1]}.ipynb"
        texts = [(root / step / name).read_text() for step in ("submitted", "autograded")]
        assert answers_in(texts[0]) == answers_in(texts[1])
    noted = {(row["student"], row["assignment"]): row for row in read_csv(root / "changes.csv")}
    for key, row in noted.items():
        assert number(row["new"].split()[0]) == expected[key]
        assert row["cause"] != "the score was worked out again"
    chapter = term.rng.choice([ONE, TWO])
    if any(score is not None for key, score in expected.items() if key[1] == chapter):
        for exported in in_exports(root, term.folder, chapter, sum(points[chapter].values())):
            for key, score in exported.items():
                assert score == expected[key] if key in expected else not score


ACTIONS = {
    Term.grade: 5,
    Term.grade_again: 2,
    Term.grade_through_kills: 2,
    Term.collect_and_autograde: 2,
    Term.press_a_button: 2,
    Term.accept_strays: 1,
    Term.change_rules: 1,
    Term.upgrade: 1,
}


@pytest.mark.parametrize("number_of_term", range(3))
def test_everything_agrees_with_the_model(small, tmp_path, rng, number_of_term):
    term = Term(small, tmp_path, random.Random(int(rng.integers(2**30)) + number_of_term))
    actions = [action for action, times in ACTIONS.items() for _ in range(times)]
    term.rng.shuffle(actions)
    before = {}
    for action in [Term.grade, *actions]:
        if before and term.rng.random() < 0.6:
            term.override()
        printed, after = action(term), term.model.scores()
        assert_agreement(term, after)
        for (student, chapter), old in before.items():
            if (
                printed is not None
                and None not in (old, new := after[student, chapter])
                and old != new
            ):
                assert re.search(rf"{student}\W+{chapter}: Changed from {old:g} of", printed)
                assert re.search(
                    rf"{student}\W+{chapter}: Changed from [^:]* to {new:g} of", printed
                )
        before = after
