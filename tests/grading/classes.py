"""Made-up grades, for testing pages and sheets without grading anything."""

import random

from autograder.classroom.people import Person
from autograder.classroom.view import Chapter, ClassView, Grade, Mark
from autograder.results import CriterionResult, ExerciseResult, Failure

CHAPTER = "01-coin-flip"
POINTS = {"posterior": 4, "log_marginal": 6}


def mark(name, earned, most=None, mistake="", held="", **by_hand):
    lost = (most or POINTS[name]) - earned
    criteria = [CriterionResult("Gives the worked example", earned)]
    if lost:
        failure = Failure("The result is wrong.", f"{name}(1)", "2", "3", mistake)
        criteria.append(CriterionResult("Is right in general", lost, failure))
    return Mark(ExerciseResult(name, criteria, held=held), **by_hand)


def grade(person, *marks, chapter=CHAPTER, **fields):
    """Return a grade with these marks, or with these points for the exercises of ``POINTS``."""
    person = Person(person, person, person) if isinstance(person, str) else person
    if marks and not isinstance(marks[0], Mark):
        marks = list(map(mark, POINTS, marks))
    scores = [m.score for m in marks]
    score = None if None in scores or not marks else sum(scores) - fields.get("penalty", 0)
    usual = {
        "status": "held" if score is None else "graded",
        "file": f"{person.name}.ipynb",
        "score": score,
        "max_score": sum(m.result.max_score for m in marks) or None,
        "page": f"feedback/{person.id}/{chapter}/{chapter}.html",
    }
    return Grade(person, chapter, marks=list(marks), **usual | fields)


def view(*grades, due=None):
    names = sorted({grade.chapter for grade in grades} - {""} | set(due or ()))
    return ClassView([Chapter(name, (due or {}).get(name), POINTS) for name in names], list(grades))


def large_class(n_students, chapters):
    """Return a term in which students differ in skill. ``chapters`` gives each one's points."""
    rng, grades = random.Random(0), []
    for number in range(n_students):
        person, skill = Person(f"Student_{number}_{number + 70}", f"Student {number}"), rng.random()
        for chapter, points in chapters.items():
            marks = [
                mark(name, earned, most, mistake=f"The common mistake {rng.randrange(8)}.")
                for name, most in points.items()
                for earned in [most if rng.random() < skill**0.3 else rng.randrange(most)]
            ]
            if rng.random() < skill**0.02:
                grades.append(grade(person, *marks, chapter=chapter))
    return ClassView([Chapter(name, None, points) for name, points in chapters.items()], grades)
