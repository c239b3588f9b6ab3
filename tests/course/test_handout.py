"""Students receive the checks. These must give no answer away, and need little to run."""

import dataclasses
import inspect
import subprocess
import sys
from functools import partial
from types import FunctionType, ModuleType

import numpy as np
import pytest

from autograder.chapters import PACKAGE, chapter_names, checks_package, exercises
from autograder.kernel import local_answer
from autograder.student.imports import Unavailable
from autograder.toolkit import Exercise
from autograder.toolkit.trial import Trial
from tests.conftest import SEED

#: The modules whose code a student could paste.
PASTED = ("autograder.checks", "autograder.toolkit.distributions")
SHARED = {f"autograder.checks.{path.stem}" for path in PACKAGE.glob("checks/*.py")}
HEAVY = ("numba", "sklearn", "matplotlib", "nltk", "scipy.stats")


def home(value):
    return (
        value.__name__ if isinstance(value, ModuleType) else str(getattr(value, "__module__", ""))
    )


def without_library(value, copies):
    """Return a value of the checks as it would be if pasted, with its helpers, into a notebook."""
    if home(value).startswith("npb_lib"):
        return Unavailable("npb_lib")
    if isinstance(value, partial):
        keywords = {name: without_library(v, copies) for name, v in value.keywords.items()}
        return partial(*(without_library(v, copies) for v in (value.func, *value.args)), **keywords)
    if not home(value).startswith(PASTED):
        return value
    if isinstance(value, ModuleType):
        if value not in copies:
            copies[value] = ModuleType(home(value))
            pairs = vars(value).items()
            vars(copies[value]).update({k: without_library(v, copies) for k, v in pairs})
        return copies[value]
    if not isinstance(value := inspect.unwrap(value), FunctionType):
        return value
    names = vars(without_library(sys.modules[value.__globals__["__name__"]], copies))
    cells = [type(c)(without_library(c.cell_contents, copies)) for c in value.__closure__ or ()]
    defaults = tuple(without_library(default, copies) for default in value.__defaults__ or ())
    function = FunctionType(value.__code__, names, value.__name__, defaults, tuple(cells))
    keywords = (value.__kwdefaults__ or {}).items()
    function.__kwdefaults__ = {name: without_library(v, copies) for name, v in keywords}
    return function


def functions_of(chapter):
    """Return every function in a chapter's checks: those with names, and those in criteria."""
    criteria = [criterion for e in exercises(chapter).values() for criterion in e.criteria]
    found = [value for criterion in criteria for value in vars(criterion).values()]
    for name, module in list(sys.modules.items()):
        if name.startswith(checks_package(chapter)) or name in SHARED:
            found += vars(module).values()
    found += [item for value in found if isinstance(value, dict) for item in value.values()]
    return {
        f for f in found if isinstance(f, partial) or callable(f) and home(f).startswith(PASTED)
    }


def takes(function, n_arguments):
    try:
        inspect.signature(function).bind(*range(n_arguments))
    except (TypeError, ValueError):
        return False
    return True


def earns_full_marks(exercise, function):
    namespace = {"__name__": "__main__", "pasted": [function]}  # the list hides where it is from
    exec("def answer(*arguments): return pasted[0](*arguments)", namespace)
    results = exercise.results(local_answer(namespace, "answer", cpu_seconds=2), f"{SEED}", 0.25)
    return not any(result.failure for result in results)


@pytest.mark.parametrize("chapter", chapter_names())
def test_no_function_of_the_checks_is_an_answer(chapter):
    copies = {}
    pasted = [without_library(function, copies) for function in functions_of(chapter)]
    assert len(pasted) > 10
    for name, exercise in exercises(chapter).items():
        # A small case rules most out, before an enumeration meets an input too large for it.
        first = exercise.criteria[0]
        case = first.inputs(Trial(name, None, np.random.default_rng(0), effort=0.01))[0]
        screen = Exercise(name, dataclasses.replace(first, cases=[case], draw=None))
        likely = [f for f in pasted if takes(f, len(case)) and earns_full_marks(screen, f)]
        assert [f for f in likely if earns_full_marks(exercise, f)] == [], name


def test_a_leak_would_be_seen():
    from autograder.checks.coin_flip import expected

    exercise = exercises("01-coin-flip")["log_evidence"]
    assert earns_full_marks(exercise, expected.evidence)
    assert not earns_full_marks(exercise, without_library(expected.evidence, {}))
    assert without_library(expected.is_flips, {})("HT", "", 2) is None


def work_out_every_kind_of_answer():
    for chapter in chapter_names():
        for name, exercise in exercises(chapter).items():
            for criterion in exercise.criteria:
                case = criterion.inputs(Trial(name, None, np.random.default_rng(0), 0.01))[-1]
                if expected := vars(criterion).get("reference") or vars(criterion).get("exact"):
                    expected(*case)
        print(chapter, *(module for module in HEAVY if module in sys.modules))


def test_the_checks_need_no_heavy_package():
    """So they compile nothing either. This takes a process that has imported none of them."""
    script = f"import {__name__} as tests; tests.work_out_every_kind_of_answer()"
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=PACKAGE.parent, text=True)
    assert printed.splitlines() == chapter_names()
