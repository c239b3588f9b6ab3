"""Finding a student's row in a sheet by login or name, when there is no number to go by."""

from collections import defaultdict
from collections.abc import Iterable

from autograder.classroom.naming import letters
from autograder.classroom.people import Person
from autograder.lms.sheets import plain


class Directory:
    """The rows of a sheet, by what they are called."""

    def __init__(self) -> None:
        self._logins: dict[str, set[int]] = defaultdict(set)
        self._names: dict[str, set[int]] = defaultdict(set)

    def add(self, position: int, name: str, logins: Iterable[str]) -> None:
        """Note a row. An email address is a login with or without its domain."""
        for login in logins:
            for form in (login, login.partition("@")[0]):
                self._logins[plain(form)].add(position)
        family, _, given = name.partition(",")
        for form in (name, given + family):
            self._names[letters(form)].add(position)

    def named(self, name: str) -> set[int]:
        """Return the rows that have a name, whatever its case and punctuation."""
        return self._names[letters(name)] if letters(name) else set()

    def find(self, person: Person) -> list[list[int]]:
        """Return the rows that have a person's login, or failing that their name, one to a list."""
        if person.hidden_by:
            return []
        login = plain(person.login or person.name)
        rows = (login and self._logins[login]) or self.named(person.name)
        return [[position] for position in sorted(rows)]
