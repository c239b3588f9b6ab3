"""The people of a course: their real names, and the numbers by which an LMS knows them."""

import dataclasses
import itertools
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from autograder.classroom.intake import Submission
from autograder.classroom.naming import (
    Owner,
    bare_name,
    is_short,
    letters,
    lms_owners,
    plain_owner,
    student_id,
    without_chapter,
)
from autograder.engine.reading import UnreadableError, parse_notebook, recognise
from autograder.errors import CourseError
from autograder.files import write_file


@dataclass
class Person:
    """A student, or a group that hands in together."""

    id: str
    name: str
    #: The name of their file or folder, if that did not come from an LMS.
    login: str = ""
    #: Their user number in Canvas.
    canvas: str = ""
    #: Moodle numbers them anew for each assignment: each number, with that assignment's chapters.
    moodle: dict[str, list[str]] = field(default_factory=dict)
    #: For a Moodle group: its members' names by chapter, once a worksheet has given them.
    members: dict[str, list[str]] = field(default_factory=dict)
    #: The system that hid their name, if one did.
    hidden_by: str = ""
    #: Why this may not be one whole person.
    doubt: str = ""


class Roster:
    """A course's ``people.json``."""

    def __init__(self, course_root: Path) -> None:
        self._path = course_root / "people.json"
        try:
            saved = json.loads(self._path.read_bytes()) if self._path.exists() else []
            self._people = {entry["id"]: Person(**entry) for entry in saved}
        except (ValueError, TypeError, KeyError) as error:
            raise CourseError(f"{self._path} is damaged: {error}") from error

    def __getitem__(self, student: str) -> Person:
        return self._people.get(student) or Person(student, student)

    def __iter__(self) -> Iterator[Person]:
        return iter(self._people.values())

    def enrol(self, submissions: Sequence[Submission]) -> dict[str, list[Submission]]:
        """Find or add the owner of each file of one download. Returns the files by student."""
        owners = list(dict.fromkeys(submission.owner for submission in submissions))
        chapters = _assigned([file for file in submissions if file.lms == "moodle"])
        known = self._moodle_matches([o for o in owners if o.lms == "moodle"], chapters)
        by_canvas = {person.canvas: person.id for person in self if person.canvas}
        by_login = {person.login: person.id for person in self if person.login}
        for owner in owners:
            if owner.lms == "canvas" and not is_short(owner.number):
                known[owner] = by_canvas.setdefault(owner.number, owner.id)
            elif not owner.lms:
                known[owner] = by_login.get(owner.name, owner.id)
            self._note(known.setdefault(owner, owner.id), owner, chapters)
        self._save()
        students = defaultdict(list)
        for submission in submissions:
            students[known[submission.owner]].append(submission)
        return dict(sorted(students.items()))

    def adopt(
        self,
        students: Mapping[str, Mapping[str, str]],
        numbers: Mapping[str, Mapping[str, str]] | None = None,
    ) -> None:
        """Add students who have an id already, from the paths and chapters of their files.

        ``numbers`` gives each one's number by LMS, for those whose files no longer show it.
        """
        tops = {file: PurePosixPath(file).parts[0] for files in students.values() for file in files}
        from_lms = lms_owners(tops.values())
        for student, files in students.items():
            for file, chapter in files.items():
                name = bare_name(tops[file], is_folder="/" in file)
                typed = plain_owner(without_chapter(name) or name)
                self._note(student, from_lms.get(tops[file], (typed,))[0], [chapter])
            for lms, number in (numbers or {}).get(student, {}).items():
                if not (self[student].canvas or self[student].moodle):
                    name = student.removesuffix(f"_{number}").replace("_", " ")
                    self._note(student, Owner(student, name, lms, number), files.values())
        self._save()

    def note_groups(self, chapter: str, groups: Mapping[str, list[str]]) -> None:
        """Keep the names of each group's members for a chapter."""
        for group, members in groups.items():
            self._people.setdefault(group, self[group]).members[chapter] = members
        self._save()

    def _moodle_matches(self, owners: list[Owner], chapters: list[str]) -> dict[Owner, str]:
        """Moodle gives nothing that lasts but the name, so follow it unless two people have it."""
        by_name = defaultdict(list)
        for person in self:
            if person.moodle:
                by_name[letters(person.name)].append(person)
        in_download = Counter(letters(name) for name, _ in {(o.name, o.number) for o in owners})
        matches: dict[Owner, str] = {}
        renumbered: dict[Owner, str] = {}
        same_assignment = False
        for owner in owners:
            called = by_name[letters(owner.name)]
            if numbered := [person for person in called if owner.number in person.moodle]:
                matches[owner], same_assignment = numbered[0].id, True
            elif called and in_download[letters(owner.name)] == 1 and not _distinct(called):
                again = any({*chapters} <= {*known} for p in called for known in p.moodle.values())
                (renumbered if again else matches)[owner] = called[0].id
            elif self[owner.id].moodle:  # the id has lost the letters in which two names differ
                matches[owner] = student_id(f"{owner.name}#{owner.number}")
        # A new number for the same chapter is a namesake, unless all are new: a second assignment.
        return matches if same_assignment or len(renumbered) < 2 else matches | renumbered

    def _note(self, student: str, owner: Owner, chapters: Iterable[str]) -> None:
        person = self._people.setdefault(student, Person(student, owner.name, doubt=owner.doubt))
        if not owner.lms:
            if not (person.canvas or person.moodle or person.hidden_by):
                person.login = person.login or owner.name
            return
        if not (person.canvas or person.moodle):
            person.name, person.login = owner.name, ""
        if owner.anonymous:
            person.hidden_by = owner.lms
        if owner.lms == "moodle":
            person.moodle[owner.number] = sorted({*person.moodle.get(owner.number, ()), *chapters})
        else:
            person.canvas = owner.number
            if owner.name != person.name:
                person.doubt = f"Canvas also gives their number to {owner.name}, perhaps a group."

    def _save(self) -> None:
        namesakes = defaultdict(list)
        for person in self:
            namesakes[letters(person.name) or person.name].append(person)
        for people in namesakes.values():
            if len(people) > 1 and not all(person.canvas for person in people):
                for person in people:
                    others = ", ".join([p.id for p in people[:6] if p is not person][:5])
                    person.doubt = f"Has the name of {others}, and is kept apart from them."
        entries = [dataclasses.asdict(self._people[student]) for student in sorted(self._people)]
        write_file(self._path, json.dumps(entries, indent=1) + "\n")


def _distinct(people: list[Person]) -> bool:
    """Whether two of these handed in the same chapter, and so are not one person."""
    chapters = [set(itertools.chain(*person.moodle.values())) for person in people]
    return sum(map(len, chapters)) > len(set().union(*chapters))


def _assigned(submissions: list[Submission]) -> list[str]:
    """Return the chapters that an assignment asked for, judging by a sample of its files."""
    counts: Counter[str] = Counter()
    for submission in submissions[:50]:
        with suppress(UnreadableError):
            counts[recognise(parse_notebook(submission.read()), str(submission.path))] += 1
    return sorted(name for name in counts if 2 * counts[name] > max(counts.values())) or [""]
