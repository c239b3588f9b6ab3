"""The sheets of Canvas and Moodle, in the forms that they and spreadsheets write."""

import csv
import io
import shutil
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.classroom.people import Person
from autograder.errors import CourseError
from autograder.lms import gradesheets
from tests.grading.classes import grade, mark, view
from tests.grading.conftest import needs_linux, npb
from tests.grading.notebooks import CHAPTER, Notebook

pytestmark = needs_linux

CANVAS = [
    ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", f"{CHAPTER} (88)", "Essay (89)"],
    ["    Points Possible", "", "", "", "", "11", "10"],
    ["Ng, Zoë", "101", "s1", "zng", "A", "", "7"],
    ["Ng, Zoë", "102", "s2", "zng2", "A", "", ""],
    ["=Cy", "103", "s3", "CY@example.edu", "B", "", ""],
    ["Absent, Dee", "104", "s4", "dee", "B", "3", ""],
]
MOODLE = [
    ["Identifier", "Full name", "Email address", "Grade", "Maximum Grade", "Last modified (grade)"],
    ["Participant 71", "Zoë Ng", "z@example.edu", "", "110.00", "-"],
    ["Participant 72", "Zoë Ng", "z2@example.edu", "", "110.00", "-"],
    ["Participant 73", "Cy", "cy@example.edu", "", "110.00", "-"],
    ["Participant 74", "Dee", "dee@example.edu", "", "110.00", "-"],
]


@pytest.fixture(scope="module")
def graded(released, tmp_path_factory):
    course = shutil.copytree(released, tmp_path_factory.mktemp("lms") / "course")
    with zipfile.ZipFile(course.with_name("download.zip"), "w") as archive:
        for name in ("ngzoe_101_5_a", "Zoë Ng_71_assignsubmission_file/a", "cy", "stranger"):
            archive.writestr(f"{name}.ipynb", Notebook().bytes())
        for name in ("ngzoe_LATE_102_6_a", "Zoë Ng_72_assignsubmission_file_a"):
            archive.writestr(f"{name}.ipynb", Notebook().plug_in().bytes())
        archive.writestr(f"absentdee_104_7_{CHAPTER}.ipynb", "")
    npb("grade", archive.filename, "--course", course)
    return course


def saved(rows, delimiter=",", encoding="utf-8", above="", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **dialect).writerows(rows)
    return (above + text.getvalue()).encode(encoding)


def export(system, course, folder, content, *options, delimiter=","):
    (folder / "sheet.csv").write_bytes(content)
    output = npb("export", system, folder / "sheet.csv", "--course", course, *options)
    assert (folder / "sheet.csv").read_bytes() == content
    with (folder / "sheet-graded.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter=delimiter)), output


FORMS = [
    {},
    {"encoding": "utf-8-sig", "lineterminator": "\n"},
    {"encoding": "cp1252", "delimiter": ";", "above": "sep=;\r\n"},
    {"encoding": "utf-16", "delimiter": "\t"},
    {"above": "Grades for week 1,,,\n,,,\n", "lineterminator": "\r"},
    {"quoting": csv.QUOTE_ALL, "lineterminator": ",,\n\n"},
]


@pytest.mark.parametrize("form", FORMS)
def test_canvas(graded, tmp_path, form):
    delimiter = ";" if form.get("delimiter") == ";" else ","
    rows, output = export("canvas", graded, tmp_path, saved(CANVAS, **form), delimiter=delimiter)
    assert [row[5] for row in rows[1:]] == ["11", "11", "9", "11", "3"]
    assert [row[:5] + row[6:] for row in rows] == [row[:5] + row[6:] for row in CANVAS]
    assert "stranger has a grade, but matches 0 rows" in output
    assert "Absent, Dee, 104 is left as it was (unreadable): " in output


@pytest.mark.parametrize("form", FORMS)
def test_moodle(graded, tmp_path, form):
    rows, output = export("moodle", graded, tmp_path, saved(MOODLE, **form))
    assert [row[3] for row in rows[1:]] == ["110", "90", "110", ""]
    assert [row[:3] + row[4:] for row in rows] == [row[:3] + row[4:] for row in MOODLE]
    assert "Participant 74, Dee is in the sheet" in output


def test_a_translated_worksheet_with_decimal_commas(graded, tmp_path):
    header = ["ID", "Vollständiger Name", "E-Mail", "Bewertung", "Bestwertung", "Zuletzt geändert"]
    sheet = [header, ["Teilnehmer/in72", "Zoë Ng", "z2@example.edu", "", "10,00", "-"]]
    assert export("moodle", graded, tmp_path, saved(sheet))[0][1][3] == "8,18"


def test_canvas_columns_are_named_or_added_but_never_guessed(graded, tmp_path):
    rows, _ = export("canvas", graded, tmp_path, saved(CANVAS), "--column", "essay")
    assert [row[6] for row in rows[2:4]] == ["10", "8.18"]
    rows, output = export("canvas", graded, tmp_path, saved([row[:5] for row in CANVAS]))
    assert [row[5] for row in rows] == [CHAPTER, "22", "22", "18", "22", ""]
    assert "new assignment" in output
    (tmp_path / "a.csv").write_bytes(saved([[*CANVAS[0][:5], "Coin flip quiz (3)"], CANVAS[2][:6]]))
    assert "--column" in npb("export", "canvas", tmp_path / "a.csv", "--course", graded, fails=True)


@pytest.mark.parametrize(
    ("system", "content", "cause"),
    [
        ("canvas", saved(MOODLE), "does not look like Canvas"),
        ("moodle", saved(CANVAS), "does not look like Moodle"),
        ("canvas", b"PK\x03\x04", "Save it as CSV"),
        ("canvas", b"", "does not look like"),
        ("moodle", saved([MOODLE[0], MOODLE[4]]), "another class"),
    ],
    ids=range(5),
)
def test_a_wrong_sheet_is_refused(graded, tmp_path, system, content, cause):
    (tmp_path / "a.csv").write_bytes(content)
    assert cause in npb("export", system, tmp_path / "a.csv", "--course", graded, fails=True)
    assert not (tmp_path / "a-graded.csv").exists()


def test_a_maximum_is_found_under_any_label_and_never_assumed(graded, tmp_path):
    translated = [CANVAS[0], ["Mögliche Punkte", *CANVAS[1][1:]], *CANVAS[2:]]
    assert export("canvas", graded, tmp_path, saved(translated))[0][3][5] == "9"
    rows, output = export("canvas", graded, tmp_path, saved([CANVAS[0], *CANVAS[2:]]))
    assert rows[2][5] == "18"
    assert "out of 22" in output
    (tmp_path / "a.csv").write_bytes(saved(CANVAS).replace(b",11,", b",#REF!,"))
    refusal = npb("export", "canvas", tmp_path / "a.csv", "--course", graded, fails=True)
    assert "no points possible" in refusal


def test_moodles_columns_in_another_order(graded, tmp_path):
    rows, _ = export("moodle", graded, tmp_path, saved([row[::-1] for row in MOODLE]))
    assert [row[2] for row in rows[1:]] == ["110", "90", "110", ""]


def filled(system, rows, folder, *grades, chapter=None):
    """Export made-up grades, which are out of 10."""
    source, output = folder / "sheet.csv", folder / "out.csv"
    source.write_bytes(saved(rows))
    remarks = gradesheets.export(system, view(*grades), source, output, chapter, None)
    with output.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file)), "\n".join(remarks)


def from_canvas(number):
    return Person(f"student_{number}", "student", canvas=str(number))


def from_moodle(name, number, **more):
    return Person(f"{name}_{number}", name, moodle={str(number): [CHAPTER]}, **more)


def canvas(*cells):
    students = [
        [f"{letter}, Student", str(101 + i), "", f"o'{letter}@example.edu", "A", cell, ""]
        for i, (letter, cell) in enumerate(zip("abcdef", cells, strict=False))
    ]
    return [CANVAS[0], ["Points Possible", "", "", "", "", "10", "10"], *students]


def test_excuses_stay_and_every_replaced_grade_is_reported(tmp_path):
    grades = [grade(from_canvas(number), 4, 3) for number in range(101, 106)]
    rows, output = filled("canvas", canvas("EX", "ex", "7.00", "9", ""), tmp_path, *grades)
    assert [row[5] for row in rows[2:]] == ["EX", "ex", "7.00", "7", "7"]
    assert "101 keeps EX" in output
    assert "104: 9 is replaced by 7." in output
    assert output.count("replaced") == 1


def test_a_held_grade_is_never_a_score(tmp_path):
    marks = mark("posterior", 0, held="Needs Python 3.12."), mark("log_marginal", 6)
    held = grade(from_canvas(101), *marks)
    rows, output = filled("canvas", canvas("", ""), tmp_path, held, grade(from_canvas(102), 4, 6))
    assert [row[5] for row in rows[2:]] == ["", "10"]
    assert "101 is left as it was (held): Needs Python 3.12." in output
    with pytest.raises(CourseError, match="Needs Python 3.12"):
        filled("canvas", canvas(""), tmp_path, held)


def test_logins_and_names_match_as_they_are_written(tmp_path):
    people = Person("o_a_1a2b3c", "O'a", "O'a"), Person("Student_b", "Student b", "Student b")
    rows, _ = filled("canvas", canvas("", "", ""), tmp_path, *(grade(p, 1, 1) for p in people))
    assert [row[5] for row in rows[2:]] == ["2", "2", ""]


def test_two_grades_for_one_row_fill_neither(tmp_path):
    grades = grade(from_canvas(101), 1, 1), grade("o'a", 4, 6)
    rows, output = filled("canvas", canvas("3"), tmp_path, *grades)
    assert rows[2][5] == "3"
    assert "student (student_101) and o'a" in output


def test_a_chapter_is_not_confused_with_one_whose_name_starts_alike(tmp_path):
    sheet, second = canvas(""), grade(from_canvas(101), 1, 1, chapter="02-dirichlet")
    sheet[0] = [*sheet[0][:5], "05-dirichlet-process (57)", "HW: 02 Dirichlet (56)"]
    assert filled("canvas", sheet, tmp_path, second)[0][2][5:] == ["", "2"]
    sheet[0][6] = "Essay (3)"
    assert filled("canvas", sheet, tmp_path, second)[0][2][5:] == ["", "", "2"]


def test_an_anonymous_download_is_named_as_the_cause(tmp_path):
    with pytest.raises(CourseError, match="download was anonymous"):
        filled("canvas", canvas(""), tmp_path, grade(Person("a", "a", hidden_by="canvas"), 1, 1))


def worksheet(*rows, header=("Identifier", "Full name", "Group", "Grade", "Maximum Grade")):
    return [list(header), *([f"Participant {n}", name, group, "", "10"] for n, name, group in rows)]


@pytest.mark.parametrize("header", [{}, {"header": ["ID", "Name", "Gruppe", "Note", "Bestnote"]}])
def test_each_member_gets_their_own_groups_grade(header, tmp_path):
    members = [(12, "A", "Team 1.1"), (13, "B", "Team 11"), (14, "C", "Team 11")]
    sheet = worksheet(*members, (15, "Team Member", "Team: x_y"), (16, "E", "Idle"), **header)
    groups = [("Team 11", 12), ("Team 1.1", 13), ("Team x y", 16), ("Team gone", 15)]
    grades = [grade(from_moodle(*group), 0, points) for points, group in enumerate(groups)]
    rows, output = filled("moodle", sheet, tmp_path, *grades)
    assert [row[3] for row in rows[1:]] == ["1", "0", "0", "2", ""]
    assert "Team gone (Team gone_15) has a grade" in output


def test_a_groups_number_is_not_a_participants_even_if_the_column_was_deleted(tmp_path):
    sheet = [row[:2] + row[3:] for row in worksheet((12, "Student A", "Group B"))]
    with pytest.raises(CourseError, match="No row"):
        filled("moodle", sheet, tmp_path, grade(from_moodle("Group A", 12), 1, 1))


def test_moodles_numbers_count_only_in_their_own_assignment(tmp_path):
    person = Person("A_1", "Student A", moodle={"1": [CHAPTER], "2": ["02-dirichlet"]})
    second = worksheet((1, "Student B", ""), (2, "Student A", ""))
    rows, _ = filled("moodle", second, tmp_path, grade(person, 1, 1, chapter="02-dirichlet"))
    assert [row[3] for row in rows[1:]] == ["", "2"]
    with pytest.raises(CourseError, match="another class or assignment"):
        filled("moodle", second, tmp_path, grade(person, 1, 1))


def test_blind_marking_a_changed_name_and_extra_credit(tmp_path):
    blind = from_moodle("Participant 1", 1, hidden_by="moodle")
    marks = mark("posterior", 4, extra_credit=2), mark("log_marginal", 6)
    grades = grade(blind, 1, 1), grade(from_moodle("Student Before", 2), *marks)
    sheet = worksheet((1, "", ""), (2, "Student After", ""))
    rows, output = filled("moodle", sheet, tmp_path, *grades)
    assert [row[3] for row in rows[1:]] == ["2", "10"]
    assert "has 12, which is cut" in output


CELLS = st.text(st.sampled_from(" =-+@'\",;\t\r\n1aé"), max_size=8)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=5))
def test_no_cell_but_a_grade_ever_changes(tmp_path_factory, notes):
    sheet = canvas(*[""] * len(notes))
    for row, (section, note) in zip(sheet[2:], notes, strict=True):
        row[4], row[6] = section, note
    rows, _ = filled("canvas", sheet, tmp_path_factory.getbasetemp(), grade(from_canvas(101), 1, 1))
    sheet[2][5] = "2"
    assert rows == sheet
