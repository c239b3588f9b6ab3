"""The rules of a term, one at a time: resubmissions, strays, lateness, overrides and upgrades."""

import itertools
import os
import shutil
from datetime import UTC, datetime

import pytest
from bs4 import BeautifulSoup
from nbgrader.apps.api import NbGraderAPI
from nbgrader.converters import Autograde
from nbgrader.coursedir import CourseDirectory

from autograder.classroom.course import Course
from autograder.classroom.times import parse_time
from tests.grading.conftest import nbgrader, npb, override, read_csv
from tests.grading.small_course import HELD, ONE, TWO, hand_in

DUE = "2030-02-01 17:00:00 UTC"
ZERO = 'c.LateSubmissionPlugin.penalty_method = "zero"'


class Desk:
    """The small course's first chapter, where add is worth 2 points and subtract 4."""

    def __init__(self, root):
        self.root = root

    def give(self, name, add="2", subtract="2", time=None):
        path = hand_in(self.root.parent / name, ONE, add=add, subtract=subtract)
        if time:
            path.with_name("timestamp.txt").write_text(time)
        return path

    def grade(self, *arguments, batch=None, fails=False):
        source = [self.root.parent / batch] if batch else []
        return npb("grade", *source, "--course", self.root, *arguments, fails=fails)

    def configure(self, line="", policy="", due=DUE):
        with (self.root / "nbgrader_config.py").open("a") as config:
            config.write(line + "\n")
        (self.root / "policy.toml").write_text(policy)
        with Course(self.root).gradebook() as book:
            book.update_or_create_assignment(ONE, duedate=due)

    def row(self, student="a"):
        rows = read_csv(self.root / "grades.csv")
        [row] = [row for row in rows if (row["student"], row["assignment"]) == (student, ONE)]
        return row

    def score(self, student="a"):
        return float(score) if (score := self.row(student)["score"]) else None

    def page(self, student="a"):
        return (self.root / f"feedback/{student}/{ONE}/{ONE}.html").read_text("utf-8")

    def id(self, file):
        [row] = [row for row in read_csv(self.root / "submissions.csv") if file in row["file"]]
        return row["id"]


@pytest.fixture
def desk(small):
    return Desk(small.root)


@pytest.mark.parametrize(("counts", "expected"), [("best", 6), ("latest", 4)])
def test_the_order_of_batches_does_not_matter(desk, counts, expected):
    desk.configure(policy=f'counts = "{counts}"')
    for week, answers in enumerate(["20", "22", "21"]):
        os.utime(desk.give(f"week{week}/a.ipynb", *answers), (week, week))
    for number, order in enumerate(itertools.permutations(range(3))):
        copy = Desk(shutil.copytree(desk.root, desk.root.with_name(f"copy{number}")))
        for week in (*order, order[0]):
            copy.grade(batch=f"week{week}")
        assert copy.score() == expected
        assert len(list(copy.root.glob("kept/a/*"))) == 3


def test_a_change_is_printed_and_noted_and_a_worse_file_is_mentioned(desk):
    desk.give("first/a.ipynb", subtract="0")
    desk.give("second/a/better.ipynb")
    assert "changed" not in desk.grade(batch="first").lower().replace("unchanged", "")
    change = "Changed from 2 of 6 to 6 of 6: a/better.ipynb counts now."
    assert change in desk.grade(batch="second")
    assert "stands: a, 01-first: 6 of 6" in desk.grade(batch="first")
    assert change in desk.row()["note"]
    [noted] = read_csv(desk.root / "changes.csv")
    assert (noted["old"], noted["new"]) == ("2 of 6", "6 of 6")


def test_a_new_download_under_the_old_name_is_no_duplicate(desk):
    old = desk.give("in/a_101_9001_x.ipynb", subtract="0")
    desk.grade(batch="in")
    old.unlink()
    desk.give("in/a_101_9002_x.ipynb")
    desk.grade(batch="in")
    assert (desk.row("a_101")["status"], desk.score("a_101")) == ("graded", 6)


@pytest.mark.parametrize("chapter", [[], ["--chapter", "2"]])
def test_a_stray_waits_for_a_decision(desk, chapter):
    desk.give("hw1/a_101_9001_x.ipynb", subtract="0")
    desk.give("hw2/a_101_9101_stray.ipynb")
    for student in ("a_101", "b_102"):
        hand_in(desk.root.parent / f"hw2/{student}_9102_x.ipynb", TWO, double="2")
    assert "handed in for 02-second" in desk.grade(*chapter, batch="hw2")
    assert (desk.row("a_101")["status"], desk.score("a_101")) == ("held", None)
    desk.grade(batch="hw1")
    assert desk.score("a_101") == 2
    assert desk.id("stray") in desk.row("a_101")["note"]
    assert "No file has the id x" in desk.grade("--accept", "x", fails=True)
    assert "from 2 of 6 to 6 of 6" in desk.grade("--accept", desk.id("stray"))
    assert "from 6 of 6 to 2 of 6" in desk.grade("--reject", desk.id("stray"))
    desk.grade("--accept", "all", batch="hw2")
    assert desk.score("a_101") == 2


@pytest.mark.parametrize("batches", [["hw1", "hw2"], ["hw2", "hw1"]])
@pytest.mark.parametrize("answer", ["2", "2b"])
def test_a_late_student_cannot_be_on_time_in_another_assignment(desk, batches, answer):
    desk.configure(ZERO)
    desk.give("hw1/a_LATE_101_9001_x.ipynb")
    desk.give("hw2/a_101_9101_again.ipynb", add=answer)
    printed = [desk.grade(batch=batch) for batch in batches]
    assert "a_101_9101_again.ipynb waits for you" in printed[-1]
    assert desk.score("a_101") == 0
    assert "from 0 of 6 to 6 of 6" in desk.grade("--accept", "all")


def test_a_due_date_that_was_moved_in_canvas_holds_nothing(desk):
    desk.configure(ZERO)
    desk.give("first/a_LATE_101_9001_x.ipynb", subtract="0")
    desk.give("moved/a_101_9001_x.ipynb", subtract="0")
    desk.give("again/a_101_9101_x.ipynb")
    for batch in ("first", "moved", "again"):
        desk.grade(batch=batch)
    assert desk.score("a_101") == 6


def test_two_strays_in_five_do_not_pass_for_the_assignment(desk):
    for student in ("a_101", "b_102"):
        desk.give(f"hw2/{student}_9101_stray.ipynb")
    for student in ("c_103", "d_104", "e_105"):
        hand_in(desk.root.parent / f"hw2/{student}_9102_x.ipynb", TWO, double="2")
    desk.grade(batch="hw2")
    assert desk.row("a_101")["status"] == desk.row("b_102")["status"] == "held"


def test_a_folder_of_downloads_hides_no_stray(desk):
    desk.give("all/hw2/a_101_9101_stray.ipynb")
    for student in ("a_101", "b_102"):
        desk.give(f"all/hw1/{student}_9001_x.ipynb", subtract="0")
        hand_in(desk.root.parent / f"all/hw2/{student}_9102_x.ipynb", TWO, double="2")
    assert "handed in for 02-second" in desk.grade(batch="all")
    assert desk.score("a_101") == 2


def test_a_folder_of_moodle_downloads_has_one_row_for_a_person(desk):
    desk.give("all/hw1/Student A_11_assignsubmission_file/x.ipynb")
    hand_in(desk.root.parent / "all/hw2/Student A_21_assignsubmission_file/x.ipynb", TWO, halve="2")
    assert "in doubt" not in desk.grade(batch="all")
    assert [row["student"] for row in read_csv(desk.root / "grades.csv")] == ["Student_A_11"] * 2


@pytest.mark.parametrize("output", ["autograded", "feedback/a_101", "kept"])
def test_what_the_course_wrote_is_not_taken_for_submissions(desk, output):
    desk.configure(ZERO)
    desk.give("in/a_LATE_101_9001_x.ipynb")
    desk.grade(batch="in")
    assert "The course wrote" in desk.grade(batch=f"small/{output}", fails=True)
    desk.grade()
    assert desk.score("a_101") == 0


def test_an_extension_may_give_the_canvas_number(desk):
    desk.configure(ZERO, "[extensions]\n101 = 1")
    desk.give("in/a_LATE_101_9001_x.ipynb")
    desk.grade(batch="in")
    assert desk.score("a_101") == 6


def test_settings_that_miss_their_aim_are_named(desk):
    policy = "late_percent_per_day = 50\n[extensions]\nstudnta = 1\ntwin = 1"
    desk.configure(policy=policy, due=None)
    for student in ("studenta_LATE_101", "twin_102", "twin_103"):
        desk.give(f"in/{student}_9001_x.ipynb")
    printed = desk.grade(batch="in")
    assert "01-first has no due date" in printed
    assert "Is it studenta?" in printed
    assert "each of twin_102, twin_103" in printed
    desk.configure(policy=policy)
    printed = desk.grade()
    assert "from 6 of 6 to 3 of 6: the late penalty" in printed
    assert "no due date" not in printed


def test_rejecting_the_only_file_and_thinking_again_loses_nothing(desk):
    desk.give("in/a.ipynb", subtract="0")
    desk.grade(batch="in")
    override(desk.root, "a", ONE, "subtract", 1)
    assert "to rejected" in desk.grade("--reject", desk.id("a.ipynb"))
    assert desk.score() is None
    assert "points" not in desk.page()
    desk.grade("--accept", desk.id("a.ipynb"))
    assert desk.score() == 3


def test_a_download_that_was_graded_by_mistake_can_be_rejected(desk):
    for name in ("right/a.ipynb", "wrong/a.ipynb", "right/b.ipynb"):
        desk.give(name, subtract="0")
    desk.give("wrong/b.ipynb")
    desk.give(f"wrong/c/{ONE}.ipynb").write_text("%PDF")
    desk.grade(batch="right")
    desk.grade(batch="wrong")
    assert "from 6 of 6 to 2 of 6" in desk.grade("--reject", desk.root.parent / "wrong")
    assert [row["score"] for row in read_csv(desk.root / "grades.csv")] == ["2", "2"]


def test_other_chapters_are_left_out_and_not_called_unrecognised(desk):
    desk.give("in/a/one.ipynb")
    hand_in(desk.root.parent / "in/a/two.ipynb", TWO, double="2")
    output = desk.grade("--chapter", "1", batch="in")
    assert "Files of 02-second left out by --chapter: 1." in output
    assert [row["status"] for row in read_csv(desk.root / "grades.csv")] == ["graded"]


def test_an_unreadable_resubmission_is_flagged_until_it_is_overtaken(desk):
    os.utime(desk.give("first/a.ipynb", subtract="0"), (1, 1))
    broken = desk.give(f"second/a/{ONE}.ipynb")
    broken.write_text("%PDF")
    os.utime(broken, (2, 2))
    desk.grade(batch="first")
    assert "PDF" in desk.grade(batch="second")
    assert desk.score() == 2
    assert "PDF" in desk.page()
    assert "could not be graded" in desk.row()["note"]
    desk.give("third/a.ipynb")
    desk.grade(batch="third")
    assert "could not be graded" not in desk.row()["note"]


def test_a_file_of_no_chapter_has_a_row_and_a_page_until_it_is_rejected(desk):
    desk.give("in/a.ipynb").write_text("%PDF")
    desk.grade(batch="in")
    [row], [page] = read_csv(desk.root / "grades.csv"), desk.root.glob("feedback/a/*/*.html")
    assert (row["assignment"], row["status"]) == ("", "unreadable")
    assert "PDF" in page.read_text("utf-8")
    desk.grade("--reject", desk.id("a.ipynb"))
    assert (read_csv(desk.root / "grades.csv"), page.exists()) == ([], False)


def test_nothing_in_submitted_is_lost_to_the_copy_that_counts(desk):
    desk.give("in/a.ipynb")
    desk.grade(batch="in")
    worse = desk.give(f"small/submitted/a/{ONE}/{ONE}.ipynb", subtract="0", time=DUE)
    content = worse.read_bytes()
    desk.grade("--chapter", "2")
    assert worse.read_bytes() == content
    desk.grade()
    assert worse.read_bytes() == (desk.root.parent / "in/a.ipynb").read_bytes()
    assert content in [path.read_bytes() for path in desk.root.glob("kept/a/*")]
    desk.grade(batch="small/submitted")
    assert len(read_csv(desk.root / "submissions.csv")) == 2


@pytest.mark.parametrize("batches", [["small/submitted", "in"], ["in", "small/submitted"]])
def test_an_odd_login_is_one_student_by_either_route(desk, batches):
    for batch in batches:
        desk.give(f"{batch}/o'a/{ONE}/{ONE}.ipynb", subtract="1" if batch == "in" else "0")
        desk.grade(batch=batch)
    [row] = read_csv(desk.root / "grades.csv")
    assert (row["name"], row["score"]) == ("o'a", "4")


def test_the_formgrader_lists_a_second_folder_only_until_it_is_taken_in(desk):
    desk.give(f"in/o'a/{ONE}/{ONE}.ipynb", subtract="0")
    desk.grade(batch="in")
    student = read_csv(desk.root / "grades.csv")[0]["student"]
    desk.give(f"small/submitted/o'a/{ONE}/{ONE}.ipynb", time=DUE)
    config = Course(desk.root).config
    api = NbGraderAPI(CourseDirectory(config=config), config=config)
    assert [row["student"] for row in api.get_submissions(ONE)] == ["o'a", student]
    assert api.autograde(ONE, "o'a")["success"]
    assert [(row["student"], row["score"]) for row in api.get_submissions(ONE)] == [(student, 6)]
    assert [row["id"] for row in api.get_students()] == [student]


def test_a_moodle_groups_members_are_not_missing_once_the_worksheet_names_them(desk):
    for number, name in enumerate(["Student A", "Student B", "Student C"], 11):
        desk.give(f"alone/{name}_{number}_assignsubmission_file/x.ipynb")
    hand_in(desk.root.parent / "together/Team_5_assignsubmission_file/x.ipynb", TWO, double="2")
    with Course(desk.root).gradebook() as book:
        book.update_or_create_assignment(TWO, duedate="2020-01-01")
    desk.grade(batch="alone")
    desk.grade(batch="together")
    sheet = desk.root.parent / "sheet.csv"
    sheet.write_text(
        "Identifier,Full name,Group,Grade,Maximum Grade\nParticipant 21,Student A,Team,,8\n"
        "Participant 22,Student B,Team,,8\nParticipant 23,Student C,Other,,8\n"
    )
    npb("export", "moodle", sheet, "--course", desk.root, "--chapter", 2)
    report = BeautifulSoup((desk.root / "report.html").read_text("utf-8"), "html.parser")
    [behind] = report.select("#behind tbody tr")
    assert "Student C" in behind.text and f"Missing {TWO}." in behind.text


def test_a_link_in_submitted_is_neither_graded_nor_written_through(desk):
    theirs = desk.give(f"elsewhere/{ONE}/{ONE}.ipynb")
    before = theirs.read_bytes()
    (desk.root / "submitted").mkdir()
    (desk.root / "submitted/a").symlink_to(theirs.parents[1])
    desk.give("in/a.ipynb", subtract="0")
    assert "It is a link" in desk.grade(batch="in")
    assert (desk.score(), theirs.read_bytes()) == (2, before)


def test_no_sandbox_runs_only_the_files_that_it_is_given(desk, small):
    desk.give("first/a.ipynb")
    desk.give("trusted/b.ipynb")
    desk.grade(batch="first")
    desk.give(f"small/submitted/c/{ONE}/{ONE}.ipynb")
    small.points[ONE]["add"] = 4
    small.install()
    assert "graded: 1." in desk.grade("--no-sandbox", batch="trusted")
    assert (desk.row()["status"], desk.score(), desk.score("b")) == ("held", None, 8)
    assert "graded: 3." in desk.grade()
    assert desk.score() == 8


def test_nor_does_nbgrader_without_the_sandbox(desk):
    desk.configure("c.Grade.sandbox = False")
    for student in "ab":
        desk.give(f"small/submitted/{student}/{ONE}/{ONE}.ipynb")
    config = Course(desk.root).config
    directory = CourseDirectory(config=config, student_id="a", assignment_id=ONE)
    Autograde(directory, config=config).start()
    assert [row["student"] for row in read_csv(desk.root / "grades.csv")] == ["a"]
    assert desk.score() == 6


@pytest.mark.parametrize(
    "text",
    [
        "2030-02-01 12:00:00 -0500",
        "2030-02-01 19:00:00 +02:00",
        "2030-02-01T22:30+05:30",
        "2030-02-01 19:00:00 UTC+2",
        "2030-02-01 12:00:00 America/New_York",
        "2030-02-01 17:00:00.000000 UTC",
        "2030-02-01T17:00:00Z",
        "Feb 1 2030 5:00 PM",
        "Fri Feb  1 17:00:00 UTC 2030",
    ],
)
def test_times_are_read_rightly(text):
    assert parse_time(text) == datetime(2030, 2, 1, 17, tzinfo=UTC)


@pytest.mark.parametrize("text", ["2030-02-01 09:00:00 PQT", "17:00", "soon", "", "2030-02-31"])
def test_other_times_are_refused_by_name(text):
    with pytest.raises(ValueError, match=repr(text)):
        parse_time(text)


def test_nbgraders_own_command_reads_an_offset(course):
    nbgrader(course, "db", "assignment", "add", "x", "--duedate", "2030-02-01 12:00:00 -0500")
    with Course(course).gradebook() as book:
        assert book.find_assignment("x").duedate == datetime(2030, 2, 1, 17)


def test_a_time_that_cannot_be_read_holds_the_file(desk):
    desk.configure(ZERO)
    desk.give(f"in/a/{ONE}/x.ipynb", time="2030-02-01 09:00:00 PQT")
    assert "PQT" in desk.grade(batch="in")
    assert desk.score() is None
    desk.give(f"in/a/{ONE}/x.ipynb", time="2030-02-01 09:00:00 -0800")
    desk.grade(batch="in")
    assert (desk.score(), desk.row()["status"]) == (6, "graded")


def test_a_percentage_a_day_with_extensions(desk):
    extensions = '[extensions]\n"o\'b" = 1\nc = { 1 = 2.5, 2 = 0 }\nd = { 2 = 9 }\ntypo = 1'
    desk.configure(policy=f"late_percent_per_day = 10\n{extensions}")
    for student in ("a", "o'b", "c", "d"):
        desk.give(f"in/{student}/{ONE}/x.ipynb", time="2030-02-03 12:00:01 -0500")
    assert "extension to typo" in desk.grade(batch="in")
    found = {row["name"]: row["score"] for row in read_csv(desk.root / "grades.csv")}
    assert found == {"a": "4.2", "o'b": "4.8", "c": "6", "d": "4.2"}
    assert "2030-02-01 17:00" in desk.page()
    assert "2030-02-03 17:00:01" in desk.page()


@pytest.mark.parametrize("batches", [["canvas", "plain"], ["plain", "canvas"]])
def test_a_penalty_survives_a_plain_folder(desk, batches):
    desk.configure(ZERO)
    desk.give("canvas/a_LATE_101_9001_x.ipynb")
    desk.give("plain/a_101.ipynb")
    for batch in batches:
        desk.grade(batch=batch)
    assert desk.score("a_101") == 0
    desk.give("mended/a_101/new.ipynb", add="2b")
    assert "has no time" in desk.grade(batch="mended")
    desk.grade("--reject", desk.id("new.ipynb"))
    assert desk.score("a_101") == 0


def test_work_on_time_beats_better_work_that_is_late(desk):
    desk.configure(ZERO)
    desk.give("in/a_101_9001_x.ipynb", subtract="0")
    desk.give("in/a_LATE_101_9002_x.ipynb")
    desk.grade(batch="in")
    assert desk.score("a_101") == 2


PLUGIN = """
from nbgrader.plugins import BasePlugin

class Hourly(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return {}
"""


@pytest.mark.parametrize(
    ("module", "setting"),
    [
        ("by_name", "c.AssignLatePenalties.plugin_class = 'by_name.Hourly'"),
        ("by_class", "import by_class\nc.AssignLatePenalties.plugin_class = by_class.Hourly"),
    ],
)
def test_a_plugin_in_the_course_folder(desk, module, setting):
    (desk.root / f"{module}.py").write_text(PLUGIN.format("total_seconds_late / 3600"))
    desk.configure(setting)
    desk.give(f"in/a/{ONE}/x.ipynb", time="2030-02-01 19:00:00 UTC")
    desk.give(f"in/b/{ONE}/x.ipynb", time="2030-03-01 19:00:00 UTC")
    desk.grade(batch="in")
    assert (desk.score("a"), desk.score("b")) == (4, 0)


def test_a_plugin_that_fails_is_named(desk):
    (desk.root / "failing.py").write_text(PLUGIN.format("1 / 0"))
    desk.configure("c.AssignLatePenalties.plugin_class = 'failing.Hourly'")
    desk.give("in/a_LATE_101_9001_x.ipynb")
    assert "late penalty of nbgrader_config.py failed" in desk.grade(batch="in", fails=True)


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        ("late_percent = 10", "late_percent is not one of"),
        ('late_percent_per_day = "10%"', "must be a number from 0 to 100"),
        ("late_percent_per_day = 10%", "line 1"),
        ("counts = best", "straight quotes"),
        ("[extensions]\nstudent.a = 1", "If student.a is a login"),
        ('counts = "last"', '"best" or "latest"'),
        ("[extensions]\nlate_percent_per_day = 10", "must stand above"),
        ("[extensions]\na = { 7 = 1 }", "no chapter '7'"),
        ("[extensions]\na = 2030-02-03", "days of extension for a"),
        ("late_percent_per_day = 10", "Keep one"),
    ],
)
def test_a_slip_in_the_policy_is_named(desk, policy, cause):
    desk.configure(ZERO, policy)
    assert cause in desk.grade(fails=True)


def test_an_override_reaches_everything_with_no_submissions(desk):
    desk.give("in/a.ipynb", subtract="0")
    desk.grade(batch="in")
    override(desk.root, "a", ONE, "subtract", 1.5)
    assert "from 2 of 6 to 3.5 of 6: subtract is overridden to 1.5" in desk.grade()
    assert "3.5 of 6" in desk.page()
    assert [row["score"] for row in read_csv(desk.root / "exercises.csv")] == ["2", "1.5"]
    override(desk.root, "a", ONE, "subtract", None)
    assert "from 3.5 of 6 to 2 of 6" in desk.grade()


@pytest.mark.parametrize(
    ("old", "given", "new", "expected", "flag"),
    [
        ("0", 1, "2", 4, "is set aside"),
        ("2", 0, "2b", 4, "is set aside"),
        ("0", 3, "1", 3, "still counts"),
        ("1", 1, "1", 1, ""),
    ],
)
def test_an_override_and_a_later_answer(desk, old, given, new, expected, flag):
    desk.give("first/a.ipynb", add="0", subtract=old)
    desk.give("second/a.ipynb", subtract=new)
    desk.grade(batch="first")
    override(desk.root, "a", ONE, "subtract", given)
    assert flag in desk.grade(batch="second")
    assert desk.score() == 2 + expected
    with Course(desk.root).gradebook() as book:
        grade = book.find_grade("check-subtract", ONE, ONE, "a")
        assert (grade.score, grade.needs_manual_grade) == (expected, bool(flag))
    override(desk.root, "a", ONE, "subtract", expected)  # the formgrader's Resolve
    assert "look:" not in desk.grade()
    assert desk.score() == 2 + expected
    assert "older answer" not in desk.row()["note"]


def test_an_older_file_is_no_way_round_an_override(desk):
    desk.give("in/a/one.ipynb", subtract="2b")
    desk.give("in/a/two.ipynb")
    desk.grade(batch="in")
    override(desk.root, "a", ONE, "subtract", 0)
    desk.grade()
    assert desk.score() == 2


def test_a_held_exercise_has_no_score_until_it_is_overridden(desk):
    desk.give("in/a.ipynb", subtract=HELD)
    assert "held: a, 01-first: subtract is held: It needs a newer" in desk.grade(batch="in")
    assert (desk.row()["status"], desk.score()) == ("held", None)
    assert "of 6" not in desk.page()
    override(desk.root, "a", ONE, "subtract", 4)
    assert "from held to 6 of 6" in desk.grade()
    assert desk.row()["status"] == "graded"


def test_an_upgrade_regrades_the_kept_copies(desk, small):
    desk.give("in/a.ipynb")
    desk.give("in/b.ipynb", subtract="0")
    desk.grade(batch="in")
    override(desk.root, "b", ONE, "subtract", 3)
    shutil.rmtree(desk.root.parent / "in")
    small.points[ONE]["subtract"] = 8
    small.install()
    assert "from 6 of 6 to 10 of 10: the exercises or their" in npb("release", desk.root)
    assert desk.score("b") == 8
    small.points[ONE] = {"subtract": 8, "negate": 2}
    small.install()
    assert "from 10 of 10 to 8 of 10" in desk.grade()
    with Course(desk.root).gradebook() as book:
        entry = book.find_submission(ONE, "b")
        assert (entry.score, entry.max_score) == (6, 10)


def test_a_lost_gradebook_is_named_and_can_be_rebuilt(desk):
    desk.give("in/a.ipynb")
    desk.grade(batch="in")
    (desk.root / "gradebook.db").unlink()
    assert "lost its gradebook" in desk.grade(fails=True)
    npb("release", desk.root)
    desk.grade()
    with Course(desk.root).gradebook() as book:
        assert book.find_submission(ONE, "a").score == 6
