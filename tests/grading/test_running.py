"""A notebook gets at least the grade that it earns when it is run."""

import sys

import pytest

from autograder.engine.program import Program
from autograder.engine.reading import cells_of
from autograder.notebooks import cells
from autograder.rendering import exercise_text
from tests.conftest import SEED
from tests.grading.conftest import needs_linux
from tests.grading.habits import compare
from tests.grading.notebooks import CHAPTER, FULL, LEAF, WITHOUT_LEAF, Notebook

pytestmark = needs_linux
older_python = pytest.mark.skipif(sys.version_info >= (3, 12), reason="needs Python 3.11")


@pytest.mark.parametrize("seed", range(1000 * SEED, 1000 * SEED + 12))
def test_the_grade_is_never_below_the_kernels(seed):
    for shown, result in compare(seed):
        assert result.score >= shown, exercise_text(result)


def with_helper(set_up, *later):
    """Return a notebook whose leaf answer needs `one()` to be 1, as `set_up` makes it."""
    notebook = Notebook().leaf_does("alpha_h *= float(one())").add(*later)
    notebook.cell(f"answer-{LEAF}")["source"] += f"\n{set_up}"
    return notebook


HABITS = {
    "helper redefined": ("def one(): return 1", "def one(): return 2"),
    "imported over": ("from math import cos\none = lambda: cos(0)", "from math import sin as cos"),
    "star import": ("def one(): return min(1, 2)", "from numpy import *"),
    "loop variable": ("k = 1\ndef one(): return k", "for k in range(5): pass"),
    "own then imported": ("def one(): return 2\nfrom math import prod\none = lambda: prod([])", ""),
    "module attribute": ("math.unit = 1\ndef one(): return math.unit", "math.unit = 2"),
    "pylab": ("%pylab inline\ndef one(): return exp(0)", ""),
    "recursion": (
        "import sys\nsys.setrecursionlimit(9000)\ndef one(n=5000): return one(n - 1) if n else 1",
        "sys.setrecursionlimit(200)",
    ),
    "class variable": (
        "from dataclasses import *\nfrom typing import ClassVar\n@dataclass\nclass A:\n"
        "    unit: ClassVar[int] = 0\n    n: int\ndef one(): return A(1).n",
        "",
    ),
    "plot in a loop": (
        "fig, ax = plt.subplots()\nax.plot([])\nT = []\nfor k in (1, 2):\n"
        "    plt.plot([k]); T.append(k)\ndef one(): return T[1] - 1",
        "T = None",
    ),
    "progress bar": (
        "from tqdm.auto import tqdm\nT = []\nfor k in tqdm([1], desc='filling'):\n"
        "    fig, ax = plt.subplots()\n    T.append(k)\ndef one(): return T[0]",
        "",
    ),
    "fallback": (
        "try:\n    from absent import one\nexcept ImportError:\n    def one(): return 1",
        "",
    ),
}


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("damage", ["none", "check deleted", "imports deleted"])
def test_names_stand_as_they_do_at_the_answer(habit, damage):
    notebook = with_helper(*HABITS[habit])
    if damage != "none":
        notebook.delete("given-1" if damage == "imports deleted" else f"check-{LEAF}")
    result = notebook.grade()[LEAF]
    assert not result.lost, exercise_text(result)
    assert damage != "none" or not result.notes


def test_text_is_not_run_while_the_code_works():
    notebook = with_helper("def one(): return min(1, 2)").add("from numpy import *", at=0)
    notebook.cells[0]["cell_type"] = "markdown"
    assert notebook.score() == FULL


def test_an_error_ends_its_cell():
    spoiler = "1 / 0\nk = 2"
    notebook = with_helper("def one(): return k", "k = 3").add("k = 1", spoiler, at=0)
    assert notebook.score() == FULL


def test_a_missing_file_ends_its_cell_as_it_does_in_a_kernel():
    assert with_helper("def one(): return 1\nopen('notes.txt')\none = print").score() == FULL


def test_an_answer_may_lean_on_a_demonstration():
    demo = "with check.demo():\n    from math import cos\n    zero = 0\n    while True: pass"
    assert with_helper("def one(): return cos(zero)").add(demo, at=2).score() == FULL


def test_set_up_may_take_longer_than_scratch_may():
    slow = "import time\nk = 0\nwhile time.process_time() < 1.5: k = 1\ndef one(): return k"
    assert with_helper(slow).score(cpu_seconds=6) == FULL


def test_a_repair_is_explained():
    [note] = Notebook().add("len = 3", at=0).grade()["prob_fair"].notes
    assert "only the imports and definitions" in note


@pytest.mark.parametrize("sandbox", [True, False])
def test_an_endless_loop_is_stopped_once_with_its_line_and_input(sandbox):
    loop = "    i = 0\n    while i < len(flips): pass\n    return alpha_h +"
    results = Notebook().replace("    return alpha_h +", loop).grade(sandbox, cpu_seconds=2)
    failure = results["update_prior"].criteria[0].failure
    assert failure.message.startswith("Too slow")
    assert failure.message.endswith("in update_prior: while i < len(flips): pass")
    assert failure.call.startswith(("update_prior('H", "update_prior('T"))
    assert sum(result.score for result in results.values()) == FULL - 2


@pytest.mark.parametrize("body", ["    found = []\n{}", "{}\n    return []"])
def test_a_leftover_raise_is_named(body):
    notebook = Notebook()
    head = f"def {LEAF}(flips, alpha_h, alpha_t):\n"
    notebook.cell(f"answer-{LEAF}")["source"] = head + body.format(
        "    raise NotImplementedError()"
    )
    result = notebook.grade()[LEAF]
    assert "still has the line" in exercise_text(result)
    assert not result.blank


@pytest.mark.parametrize("misspelt", ["sequential_prediction", "Sequential_Predictions"])
def test_a_misspelt_answer_is_named_and_shown(misspelt):
    notebook = Notebook().replace(f"def {LEAF}", f"def {misspelt}")
    assert f"but there is {misspelt}" in notebook.grade()[LEAF].common_message
    index = Program(cells_of(notebook.data), cells(CHAPTER)).answer_cell(LEAF)
    assert notebook.cells[index]["id"] == f"answer-{LEAF}"


def test_a_helper_that_the_file_lacks_is_named():
    assert "No cell defines one" in with_helper("").grade()[LEAF].notes[0]
    assert "SyntaxError" in exercise_text(with_helper("def one(: 1").grade()[LEAF])


@older_python
@pytest.mark.parametrize(
    ("set_up", "version"),
    [
        ('def one(): return len(f"{"a"}")', "3.12"),
        ("def one[T](): return 1", "3.12"),
        ('k = len(f"{"a"}")\ndef one(): return k', "3.12"),
        ("def one(): return math.sumprod([1], [1])", "3.12"),
        ("from itertools import batched\ndef one(): return next(batched([1], 1))[0]", "3.12"),
        ("def one(): return math.fma(1, 1, 0)", "3.13"),
        ("def one():\n    try: return 1\n    except KeyError, OSError: pass", "3.14"),
    ],
)
def test_an_answer_for_a_newer_python_is_held(set_up, version):
    results = with_helper(set_up).grade()
    assert f"needs Python {version}" in results.pop(LEAF).held
    assert not any(result.held or result.lost for result in results.values())


@pytest.mark.parametrize("set_up", ['def one(): return f"{1"', "def one(): return math.nope()"])
def test_a_plain_mistake_is_not_held(set_up):
    results = with_helper(set_up, 'print(f"{one("x")}")').grade()
    assert not any(result.held for result in results.values())
    assert sum(result.score for result in results.values()) == WITHOUT_LEAF


def test_newer_syntax_beside_an_answer_costs_nothing():
    notebook = with_helper('def one() -> NotYetDefined: return 1\nprint(f"{"a"}")')
    assert notebook.score() == FULL
