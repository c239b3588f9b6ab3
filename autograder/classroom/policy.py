"""The instructor's rules: which submission counts, and what lateness costs."""

import functools
import logging
import math
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import timedelta
from difflib import get_close_matches
from typing import Any

from traitlets import import_item

from autograder.chapters import find_chapter
from autograder.classroom.course import Course
from autograder.classroom.people import Person
from autograder.classroom.view import ClassView
from autograder.errors import CourseError

_DEFAULTS = {"counts": "best", "late_percent_per_day": 0, "extensions": {}}


class Policy:
    """A course's ``policy.toml``, and the late penalty of its ``nbgrader_config.py``."""

    def __init__(self, course: Course) -> None:
        self._course, path = course, course.root / "policy.toml"
        try:
            given = tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
            if unknown := given.keys() - _DEFAULTS.keys():
                raise ValueError(f"{min(unknown)} is not one of {', '.join(_DEFAULTS)}.")
            settings = _DEFAULTS | given
            if settings["counts"] not in ("best", "latest"):
                raise ValueError(f'counts must be "best" or "latest", not {settings["counts"]!r}.')
            self.latest = settings["counts"] == "latest"
            self._percent = _number("late_percent_per_day", settings["late_percent_per_day"], 100)
            #: Extra days by student, and then by chapter, or by "" for all chapters.
            self.extensions = _extensions(settings["extensions"])
        except tomllib.TOMLDecodeError as error:
            hint = 'Write names and words in "straight quotes", and numbers without a unit.'
            raise CourseError(f"{path}: {error}. {hint}") from error
        except (ValueError, CourseError) as error:
            raise CourseError(f"{path}: {error}") from error
        method = course.config.LateSubmissionPlugin.get("penalty_method", "none")
        self._nbgraders = method != "none" or "plugin_class" in course.config.AssignLatePenalties
        if self._nbgraders and self._percent:
            raise CourseError(f"Both {path} and nbgrader_config.py set a late penalty. Keep one.")

    def extension(self, person: Person, chapter: str) -> timedelta:
        """Return how much longer than the others a student has."""
        granted = [self.extensions[name] for name in names(person) if name in self.extensions]
        days = [by_chapter.get(chapter, by_chapter.get("", 0)) for by_chapter in granted]
        return timedelta(max(days, default=0))

    def penalty(self, student: str, score: float, lateness: timedelta) -> float:
        """Return the points to take off a score."""
        if lateness <= timedelta():
            return 0
        if self._nbgraders:
            with self._course.instructors_code("The late penalty of nbgrader_config.py"):
                points = float(self._plugin(student, score, lateness.total_seconds()) or 0)
        else:
            points = round(score * self._percent / 100 * math.ceil(lateness / timedelta(1)), 2)
        return max(0, min(points, score))

    def slips(self, view: ClassView) -> Iterator[str]:
        """Yield a sentence on each setting that does not do what was probably meant."""
        called = defaultdict(set)
        for grade in view.grades:
            for name in names(grade.person):
                called[name].add(grade.person.id)
        for name in sorted(self.extensions):
            given = f"policy.toml gives an extension to {name}"
            if name not in called:
                close = "".join(f" Is it {n}?" for n in get_close_matches(name, called, 1))
                yield f"{given}, but nobody of that name has handed anything in.{close}"
            elif len(called[name]) > 1:
                yield f"{given}, and so to each of {', '.join(sorted(called[name]))}."
        if self._nbgraders or self._percent:
            timed = {g.chapter for g in view.grades if g.marks and not g.due and (g.time or g.late)}
            for chapter in sorted(timed):
                yield f"{chapter} has no due date, so nobody pays the late penalty."

    @functools.cached_property
    def _plugin(self) -> Callable[[str, float, float], float | None]:
        config = self._course.config
        kind = config.AssignLatePenalties.get(
            "plugin_class", "nbgrader.plugins.LateSubmissionPlugin"
        )
        kind = import_item(kind) if isinstance(kind, str) else kind
        quiet = logging.Logger("npb.penalties", logging.ERROR)
        return kind(config=config, log=quiet).late_submission_penalty


def names(person: Person) -> set[str]:
    """Return what an extension may call someone."""
    return {person.id, person.name, person.login, person.canvas} - {""}


def _extensions(table: Any) -> dict[str, dict[str, float]]:
    if not isinstance(table, dict):
        raise ValueError("Write each extension on a line of its own, below [extensions].")
    extensions = {}
    for student, days in table.items():
        if student in _DEFAULTS:
            raise ValueError(f"{student} must stand above [extensions].")
        by_chapter = days if isinstance(days, dict) else {"all": days}
        extensions[student] = {
            _chapter(student, key): _number(f"The days of extension for {student}", value, 1000)
            for key, value in by_chapter.items()
        }
    return extensions


def _chapter(student: str, key: str) -> str:
    """TOML reads ``a.b = 2`` as the chapter b of the student a."""
    try:
        return "" if key == "all" else find_chapter(key)
    except CourseError as error:
        hint = "" if key.isdigit() else f' If {student}.{key} is a login, put it in "quotes".'
        raise ValueError(f"{error}{hint}") from error


def _number(name: str, value: Any, most: float) -> float:
    if type(value) not in (int, float) or not 0 <= value <= most:
        raise ValueError(f"{name} must be a number from 0 to {most}, not {value!r}.")
    return value
