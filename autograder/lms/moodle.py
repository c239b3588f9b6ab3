"""The grading worksheet of a Moodle assignment. Its headers may be in any language."""

import re
from collections import defaultdict
from pathlib import Path

from autograder.classroom.naming import letters
from autograder.classroom.people import Person
from autograder.errors import CourseError
from autograder.lms.matching import Directory
from autograder.lms.sheets import Sheet, number, plain

_PARTICIPANT = re.compile(r"[^\d@]+?(\d+)")


class MoodleSheet:
    """A worksheet, to be filled with the grades that ``people`` have for one chapter."""

    separators = ","
    allows_extra_credit = False  # Moodle skips a grade that is out of range

    def __init__(self, path: Path, chapter: str, column: str | None, people: list[Person]) -> None:
        expected = "Moodle's grading worksheet, with rows 'Participant 123'"
        self.table = table = Sheet.read(path, _find_header, expected)
        self.remarks: list[str] = []
        self._chapter = chapter
        self._id = [*table.columns("Identifier"), 0][0]
        self._name = [*table.columns("Full name"), 1][0]
        self.students = [row for row in table.rows if _participant(row[self._id])]
        self.column = table.column(column) if column else self._grade_column()
        limit = [*table.columns("Maximum Grade"), self.column + 1][0]
        self.maximum = self._common_number(limit)
        if not self.maximum:
            found = sorted({cell for row in self.students for cell in row[limit : limit + 1]})
            raise CourseError(
                f"{path} gives no maximum grade that is one number for all: it has {found[:5]}. "
                "Download it again, from an assignment that is graded in points, not on a scale."
            )
        self._directory, self._by_number = Directory(), defaultdict(list)
        for position, row in enumerate(self.students):
            self._by_number[_participant(row[self._id])].append(position)
            self._directory.add(
                position, row[self._name], [cell for cell in row if _is_email(cell)]
            )
        self._groups = self._find_groups({letters(person.name) for person in people})

    def matches(self, person: Person) -> list[list[int]]:
        """Return each set of rows that could be the person's. A group has one for each member."""
        groups = self._groups_called(person.name)
        if not person.moodle:
            return self._directory.find(person) or groups
        if groups:  # the number in a group's folder is the group's, and no participant's
            return groups
        numbers = [n for n, chapters in person.moodle.items() if self._chapter in chapters]
        if not numbers:  # the file came with another assignment, or by hand
            numbers = list(person.moodle)
            if named := self._directory.find(person):
                return [rows for rows in named if self._number(rows[0]) in numbers] or named
        rows = [position for n in numbers for position in self._by_number[n]]
        return [[position] for position in rows if self._could_be(person, position)]

    def members(self, person: Person) -> list[str]:
        """Return the names of a group's members. Anyone else has none."""
        groups = self._groups_called(person.name)
        if len(groups) != 1 or groups != self.matches(person):
            return []
        return [self.students[position][self._name].strip() for position in groups[0]]

    def _groups_called(self, name: str) -> list[list[int]]:
        alike = self._groups.get(letters(name), {})
        return [alike[plain(name)]] if plain(name) in alike else [*alike.values()]

    def who(self, row: list[str]) -> str:
        """Name a row."""
        return f"{row[self._id].strip()}, {row[self._name].strip()}"

    def _number(self, position: int) -> str:
        return _participant(self.students[position][self._id])

    def _could_be(self, person: Person, position: int) -> bool:
        """Whether a row with their number has their name, or none, or one that has changed."""
        if named := self._directory.named(person.name):
            return position in named
        row = self.students[position]
        if person.hidden_by or letters(row[self._id]).startswith(letters(person.name)):
            return True
        shared = {*map(letters, person.name.split())} & {*map(letters, row[self._name].split())}
        return not self._groups and any(len(word) > 1 for word in shared)

    def _find_groups(self, names: set[str]) -> dict[str, dict[str, list[int]]]:
        """Return the members' rows by each group's name: in letters only, and then in full."""
        columns = self.table.columns("Group") or [
            i
            for i in range(2, self.column)
            if i != self._name
            and not self.table.columns("Identifier")
            and any(letters(row[i]) in names - {""} for row in self.students)
        ]
        groups: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for position, row in enumerate(self.students):
            if columns and letters(name := row[columns[0]]):
                groups[letters(name)][plain(name)].append(position)
        return groups

    def _grade_column(self) -> int:
        """In any language, the grade is the column of numbers or blanks just before the maximum."""
        found = self.table.columns("Grade") or [
            i
            for i in range(1, len(self.table.header))
            if self._common_number(i + 1)
            and all(number(row[i]) is not None or not row[i].strip() for row in self.students)
        ]
        if len(found) != 1:
            header = self.table.header
            raise CourseError(f"Name the grade's column with --column. The sheet has {header}.")
        return found[0]

    def _common_number(self, column: int) -> float:
        values = {number(row[column]) for row in self.students if column < len(row)}
        return (values.pop() or 0) if len(values) == 1 else 0


def _participant(cell: str) -> str:
    match = _PARTICIPANT.fullmatch(plain(cell))
    return match[1] if match else ""


def _is_email(cell: str) -> bool:
    return bool(re.fullmatch(r"[^\s@]+@[^\s@]+", cell.strip()))


def _find_header(rows: list[list[str]]) -> int | None:
    """Failing English, take the row above "Participant 123"."""
    for i, row in enumerate(rows):
        if "identifier" in map(plain, row) and len(row) > 2:
            return i
    for i, below in enumerate(rows[1:]):
        if sum(map(bool, rows[i])) > 2 and len(below) > 2 and _participant(below[0]):
            return i
    return None
