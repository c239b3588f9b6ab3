"""Filling in Canvas's gradebook export and Moodle's grading worksheet."""

import itertools
import re
from pathlib import Path

from autograder.classroom.batch import current
from autograder.classroom.course import Course
from autograder.classroom.view import Grade as Row
from autograder.errors import CourseError
from autograder.lms.sheets import Grade, Sheet, fill, number, plain

_PARTICIPANT = re.compile(r"[^\d@]+?(\d+)")


def export(
    system: str, course: Course, path: Path, output: Path, chapter: str | None, column: str | None
) -> list[str]:
    """Write a copy of the sheet with one chapter's grades, and return remarks to print."""
    if output.exists() and output.samefile(path):
        raise CourseError("The output would overwrite the downloaded sheet. Choose another name.")
    changes: list[str] = []
    rows = [row for row in current(course, changes.append).grades if row.score is not None]
    graded = sorted({row.chapter for row in rows})
    if chapter is None and len(graded) == 1:
        [chapter] = graded
    if chapter is None or chapter not in graded:
        raise CourseError(
            f"Choose a graded chapter with --chapter: {', '.join(graded) or 'none yet'}."
        )
    rows = [row for row in rows if row.chapter == chapter]
    grades = [_grade(course, row, system) for row in rows]
    filler = _fill_canvas if system == "canvas" else _fill_moodle
    sheet, count, remarks = filler(path, grades, column, rows[0])
    if not count:
        raise CourseError(
            f"No row of {path} matches a student graded on {chapter}, such as {rows[0].person.id}. "
            "Is it the sheet of another class or assignment?"
        )
    sheet.write(output)
    return [*changes, f"Wrote {count} grades for {chapter} to {output}.", *remarks]


def _grade(course: Course, row: Row, system: str) -> Grade:
    assert row.score is not None and row.max_score
    person = row.person
    lms_id = person.canvas if system == "canvas" else next(iter(person.moodle), None)
    return Grade(row.person.id, row.score / row.max_score, lms_id)


def _fill_canvas(
    path: Path, grades: list[Grade], name: str | None, sample: Row
) -> tuple[Sheet, int, list[str]]:
    def find_header(rows: list[list[str]]) -> int | None:
        found = (i for i, row in enumerate(rows) if {"id", "section"} <= set(map(plain, row)))
        return next(found, None)

    sheet = Sheet.read(path, find_header, "Canvas's grade export, with columns ID and Section")
    identity, remarks = sheet.column("ID"), []
    aliases = sheet.columns("ID", "SIS User ID", "SIS Login ID")
    # "Points Possible", in whichever language, is the row with numbers above the first student.
    above = itertools.takewhile(lambda row: not row[identity].strip(), sheet.rows)
    labelled = [row for row in sheet.rows if "points possible" in map(plain, row)]
    points = next(iter(labelled or [row for row in above if any(map(number, row))]), None)
    title = re.compile(re.escape(sample.chapter[3:]).replace(r"\-", r"\W"), re.IGNORECASE)
    named = [i for i, cell in enumerate(sheet.header) if title.search(cell)]
    if name is not None:
        column = sheet.column(name)
    elif len(named) > 1:
        raise CourseError(f"Choose with --column among {[sheet.header[i] for i in named]}.")
    elif named and sample.chapter in plain(sheet.header[named[0]]):
        [column] = named
    elif named:  # "Dirichlet" could be the title of another chapter's assignment
        raise CourseError(
            f"If {sheet.header[named[0]]!r} is the column to fill, name it with --column."
        )
    else:
        column = len(sheet.header)
        for row in (sheet.header, *sheet.rows):
            row.append("")
        sheet.header[column] = sample.chapter
        if points:
            points[column] = f"{sample.max_score:g}"
        remarks.append(
            f"Canvas will make a new assignment, {sample.chapter}. To fill one that exists, "
            "name it with --column."
        )
    maximum = number(points[column]) if points else sample.max_score
    if not maximum:
        raise CourseError(f"{path} gives no points possible for {sheet.header[column]!r}.")
    if not points:
        remarks.append(f"The sheet has no Points Possible row. Scores are out of {maximum:g}.")
    if maximum != sample.max_score:
        remarks.append(f"Scores are scaled from {sample.max_score:g} points to {maximum:g}.")
    students = [row for row in sheet.rows if row is not points and row[identity].strip()]
    count, left = fill(
        sheet,
        students,
        column,
        grades,
        maximum,
        lms_id=lambda row: plain(row[identity]),
        aliases=lambda row: [
            alias for i in aliases for alias in (row[i], row[i].partition("@")[0])
        ],
    )
    return sheet, count, remarks + left


def _fill_moodle(
    path: Path, grades: list[Grade], name: str | None, sample: Row
) -> tuple[Sheet, int, list[str]]:
    identity = 0

    def participant(row: list[str]) -> str:
        match = _PARTICIPANT.fullmatch(plain(row[identity])) if len(row) > 2 else None
        return match[1] if match else ""

    def find_header(rows: list[list[str]]) -> int | None:
        """Headers are translated, so failing English, take the row above "Participant 123"."""
        for i, row in enumerate(rows):
            if "identifier" in map(plain, row) and len(row) > 2:
                return i
        for i in range(len(rows) - 1):
            if sum(map(bool, rows[i])) > 2 and participant(rows[i + 1]):
                return i
        return None

    sheet = Sheet.read(path, find_header, "Moodle's grading worksheet, with rows 'Participant 123'")
    identity = [*sheet.columns("Identifier"), 0][0]
    students = [row for row in sheet.rows if participant(row)]

    def is_maximum(i: int) -> bool:
        values = {number(row[i]) for row in students} if i < len(sheet.header) else set()
        return len(values) == 1 and bool(values.pop())

    # In any language, the grade is the column of numbers or blanks just before the maximum.
    found = (
        [sheet.column(name)]
        if name
        else sheet.columns("Grade")
        or [
            i
            for i in range(1, len(sheet.header))
            if is_maximum(i + 1)
            and all(number(r[i]) is not None or not r[i].strip() for r in students)
        ]
    )
    if len(found) != 1:
        raise CourseError(f"Name the grade's column with --column. The sheet has {sheet.header}.")
    limit = [*sheet.columns("Maximum Grade"), found[0] + 1][0]
    if not is_maximum(limit):
        raise CourseError(
            f"{path} gives no maximum grade. Grade the assignment in points, not on a scale."
        )
    maximum = number(students[0][limit]) or 0
    count, left = fill(
        sheet,
        students,
        found[0],
        grades,
        maximum,
        lms_id=participant,
        aliases=lambda row: [
            *(row[i] for i in sheet.columns("Full name") or [1]),
            *(a for c in row if "@" in c for a in (c, c.partition("@")[0])),
        ],
    )
    scaled = [f"Scores are scaled from {sample.max_score:g} points to {maximum:g}."]
    return sheet, count, scaled * (maximum != sample.max_score) + left
