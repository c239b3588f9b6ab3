"""What must hold of every exercise. New chapters are found by themselves."""

import importlib
import re

import pytest

from autograder.chapters import chapter_names, exercise_names, exercises
from autograder.kernel import local_answer
from autograder.notebooks import cells, without_solutions
from autograder.rendering import exercise_text
from autograder.results import ExerciseResult
from autograder.toolkit import RNG, Sampler, UsesRng
from autograder.toolkit.trial import MAX_STATISTICAL_CRITERIA, Trial
from tests.answers import model, notebook_before
from tests.conftest import SEED

EXERCISES = [(chapter, name) for chapter in chapter_names() for name in exercise_names(chapter)]


def others(chapter, kind):
    return getattr(importlib.import_module(f"tests.answers.{chapter}"), kind)


def each(kind):
    return [
        pytest.param(chapter, name, answer, id=f"{chapter}-{name}-{index}")
        for chapter, name in EXERCISES
        for index, answer in enumerate(others(chapter, kind).get(name, []))
    ]


def as_answer(chapter, name, source):
    """Return `source` as the answer, in a notebook that is right up to that point."""
    namespace = notebook_before(chapter, name)
    exec(source, namespace)
    return local_answer(namespace, name)


def check(chapter, name, source, effort=1.0):
    return exercises(chapter)[name].check(as_answer(chapter, name, source), f"{SEED}/0", effort)


def complaints(chapter, name, source, attempt, effort=1.0):
    """Yield the feedback on each criterion that fails, and try no more than are asked for."""
    answer = as_answer(chapter, name, source)
    for result in exercises(chapter)[name].results(answer, f"{SEED}/{attempt}", effort):
        if result.failure:
            yield exercise_text(ExerciseResult(name, [result]))


@pytest.mark.parametrize(("chapter", "name"), EXERCISES)
def test_the_model_answer_earns_full_marks(chapter, name):
    result = check(chapter, name, model(chapter, name))
    assert result.score == result.max_score, exercise_text(result)


@pytest.mark.parametrize(("chapter", "name", "answer"), each("ALSO_RIGHT"))
def test_another_right_answer_earns_full_marks(chapter, name, answer):
    result = check(chapter, name, answer.source(model(chapter, name)))
    assert result.score == result.max_score, exercise_text(result)


@pytest.mark.parametrize(("chapter", "name"), EXERCISES)
def test_a_blank_earns_nothing(chapter, name):
    result = check(chapter, name, without_solutions(model(chapter, name)))
    assert result.score == 0
    assert result.blank


@pytest.mark.parametrize("junk", ["None", "0", "'text'", "[]", "{1: {}}", "[[float('nan')]] * 2"])
@pytest.mark.parametrize(("chapter", "name"), EXERCISES)
def test_junk_earns_nothing_and_breaks_no_check(chapter, name, junk):
    result = check(chapter, name, f"def {name}(*arguments): return {junk}", effort=0.25)
    assert result.score == 0, exercise_text(result)


@pytest.mark.parametrize(("chapter", "name", "answer"), each("WRONG"))
def test_a_wrong_answer_is_caught_with_a_quarter_of_the_evidence(chapter, name, answer):
    """docs/checks.md explains why it is then caught 999 times in 1,000 in grading."""
    source = answer.source(model(chapter, name))
    for attempt in range(3):
        complaint = next(complaints(chapter, name, source, attempt, effort=0.25), "")
        assert complaint
        assert not re.search("NameError|SyntaxError", complaint), "a typo is not a known mistake"
    if answer.named:  # in grading itself, where there is more evidence against a loose match
        feedback = (text for n in range(3) for text in complaints(chapter, name, source, n))
        assert any(answer.named in text for text in feedback)


@pytest.mark.parametrize(("chapter", "name"), EXERCISES)
def test_an_exercise_is_complete(chapter, name, rng):
    exercise = exercises(chapter)[name]
    assert len(others(chapter, "WRONG")[name]) >= 3
    trial = Trial(name, None, rng, effort=0.01)
    if any(a is RNG for criterion in exercise.criteria for a in criterion.inputs(trial)[0]):
        assert others(chapter, "ALSO_RIGHT")[name]
        for kind in Sampler, UsesRng:
            assert any(isinstance(criterion, kind) for criterion in exercise.criteria)
    number = exercise_names(chapter).index(name) + 1
    heading = rf"^## Exercise {number}: .+ \({exercise.points} points\)$"
    statements = [c.source for c in cells(chapter) if re.search(heading, c.source, re.MULTILINE)]
    assert len(statements) == 1, heading
    assert f"`{name}(" in statements[0]


@pytest.mark.parametrize("chapter", chapter_names())
def test_a_chapter_is_complete(chapter):
    checks = exercises(chapter)
    assert list(checks) == exercise_names(chapter)
    assert [cell.exercise for cell in cells(chapter) if cell.role == "answer"] == list(checks)
    assert len(checks) >= 5
    criteria = [criterion for exercise in checks.values() for criterion in exercise.criteria]
    assert sum(isinstance(c, Sampler | UsesRng) for c in criteria) <= MAX_STATISTICAL_CRITERIA
    assert f'check = checker("{chapter}")' in "".join(cell.source for cell in cells(chapter))
