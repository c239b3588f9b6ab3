"""Whatever state a notebook is in, only a wrong exercise loses points."""

import copy
import json
import textwrap
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.engine.reading import parse_notebook
from autograder.engine.supervision import supervised
from autograder.rendering import exercise_text
from tests.grading.conftest import needs_linux
from tests.grading.notebooks import FULL, LEAF, WITHOUT_LEAF, Notebook, code

pytestmark = needs_linux

SCRATCH = [
    "1 / 0",
    "while True: pass",
    "name = input('Who? ')",
    "import os; os._exit(0)",
    "raise SystemExit",
    "%matplotlib inline\n!pip install torch",
    "%%bash\nrm -r *",
    "update_prior?",
    "def oops(:\n  pass",
    "text = '''never closed",
    "print(update_prior('HT'))",
    "for i in range(10**12): print(sample_future('H', 3, 1, 1, None))",
    "from npb_lib.coin import Belief\nprint(Belief(1, 1))",
    "from npb_lib.coin import *",
    "import pandas as pd, math",
    "len = 3\nrange = 0\nnp = None",
    "log_evidence = log_evidence('H', 1, 1)",
    "del update_prior",
    "np.logaddexp = None",
    "heads, theta, rng = 0, 0, 0",
    "def prob_fair(flips, prior_fair, alpha_h, alpha_t):\n    raise NotImplementedError()",
    "x = " + "(" * 500 + ")" * 500,
    "y = " + "1+" * 20000 + "1",
    "\0",
]


@st.composite
def harmless_edits(draw):
    notebook = Notebook().plug_in()
    cells = []
    for cell in notebook.cells:
        is_answer = cell["id"].startswith("answer")
        if cell["cell_type"] == "code":
            before = draw(st.sampled_from(["", "", "%%time\n", "%load_ext autoreload\n", "# é\n"]))
            after = draw(
                st.sampled_from(["", "", "\n\nprob_fair(1, 2)", "\nprint(1 +", "\n%time 1"])
            )
            cell["source"] = before + cell["source"] + after
        if draw(st.integers(0, 5)) == 5:
            cell["cell_type"] = draw(st.sampled_from(["markdown", "raw", "code"]))
        if draw(st.booleans()):
            cell["source"] = cell["source"].replace("\n", "\r\n").splitlines(keepends=True)
        cells += [copy.deepcopy(cell) for _ in range(draw(st.integers(int(is_answer), 2)))]
    cells += map(code, draw(st.lists(st.sampled_from(SCRATCH), max_size=5)))
    notebook.cells[:] = draw(st.permutations(cells))
    return notebook.strip_metadata() if draw(st.booleans()) else notebook


@settings(max_examples=30)
@given(harmless_edits())
def test_harmless_edits_never_change_a_score(notebook):
    assert notebook.score() == FULL - 4


@pytest.mark.parametrize("at", [0, None], ids=["before", "after"])
def test_no_scratch_cell_matters(at):
    assert Notebook().add(*SCRATCH, at=at).score() == FULL


@pytest.mark.parametrize(
    "cells",
    [
        ["def one(): return 1"],
        ["one = lambda: 1"],
        ["def one(): return ONE", "ONE = two() - 1", "def two(): return 2"],
        ["TABLE = {}", "for k in range(3):\n    TABLE[k] = k", "def one(): return TABLE[1]"],
        ["L = []\ndef fill():\n    L.append(1)\ndef one(): return L[0]", "fill()"],
        ["def set_up():\n    global N\n    N = 1\nset_up()", "def one(): return N"],
        ["from functools import cache\n@cache\ndef one(): return 1\n1 +"],
        ["from math import *", "def one(): return cos(0)"],
        ["import scipy.stats, pandas", "def one(): return scipy.stats.norm.cdf(99)"],
        ["from scipy import ndimage", "def one(): return ndimage.sum([1])"],
        ["import sqlite3, fractions, lzma", "def one(): return fractions.Fraction(bool(sqlite3))"],
        ["class One:\n    def __call__(self): return 1", "one = One()"],
        ["from dataclasses import *\n@dataclass\nclass A:\n    n: int = 1\none = lambda: A().n"],
        ["def one() -> Undefined:\n    %time pass\n    display(1)\n    return 1"],
        ["try:\n    import torch\nexcept ImportError:\n    pass\nif 1:\n  def one(): return 1"],
        ["def one(debug=False):\n    if debug: plt.plot([1])\n    return 1"],
        ["N = [1]\ndef one(): return N[0]", "while N: N.count(1)", "import os\nos._exit(N.pop())"],
        ["max = 1\ndef one(): return max"],
        [
            "from concurrent.futures import *",
            "one = lambda: ThreadPoolExecutor().submit(int, 1).result()",
        ],
        ["with check.demo():\n    def one(): return 1"],
    ],
)
def test_helpers_in_cells_of_the_students_own(cells):
    result = Notebook().leaf_does("alpha_h *= float(one())").add(*cells).grade()[LEAF]
    assert result.score == result.max_score, exercise_text(result)


@pytest.mark.parametrize(("at", "which"), [(0, "last definition"), (None, "its check sees")])
def test_of_two_definitions_the_checked_or_the_last_counts_and_feedback_says_so(at, which):
    wrong = f"def {LEAF}(*arguments): return []"
    result = Notebook().add(wrong, at=at).grade()[LEAF]
    assert result.score == result.max_score
    assert which in result.notes[0]
    assert Notebook().add(wrong).delete(f"check-{LEAF}").score() == WITHOUT_LEAF


def test_a_syntax_error_is_shown_and_costs_one_exercise():
    results = Notebook().leaf_does("if flips = 1: pass").grade()
    assert sum(result.score for result in results.values()) == WITHOUT_LEAF
    assert "SyntaxError" in results[LEAF].common_message
    assert "if flips = 1" in results[LEAF].common_message


@pytest.mark.parametrize("body", ["return 1, 1", "raise NotImplementedError()", "return ("])
def test_one_mistake_costs_points_once(body):
    notebook = Notebook()
    notebook.cell("answer-update_prior")["source"] = f"def update_prior(*arguments):\n    {body}"
    results = notebook.grade()
    assert sum(result.score for result in results.values()) == FULL - 2
    assert "tried again" in results["prob_fair"].notes[0]


def test_a_second_attempt_shows_nothing_of_the_model_answer():
    notebook = Notebook().replace('alpha_t + flips.count("T")', "0")
    notebook.leaf_does("raise ValueError(update_prior.__code__.co_consts)")
    assert "'T'" not in notebook.grade()[LEAF].criteria[0].failure.message


def test_what_is_printed_is_shown_but_never_from_a_second_attempt():
    notebook = Notebook().replace('alpha_t + flips.count("T")', "0")
    notebook.leaf_does("print(update_prior.__code__.co_consts); return None")
    printed = notebook.grade()[LEAF].criteria[0].failure.printed
    assert "'H'" in printed and "'T'" not in printed


def test_a_crash_on_one_input_costs_only_that_criterion():
    notebook = Notebook().replace(
        "    probability = 1.0",
        "    if n_future == 0: __import__('os')._exit(1)\n    probability = 1.0",
    )
    assert notebook.grade()["prob_all_heads"].score == 1


def test_an_answer_that_sleeps_is_stopped():
    result = Notebook().leaf_does("import time; time.sleep(999)").grade(cpu_seconds=1)[LEAF]
    assert "slept" in result.common_message


def test_time_spent_waiting_for_the_processor_is_not_counted():
    """The runner is suspended for longer than its whole limit, as on an overloaded machine."""
    with supervised(sandbox=True) as runner:
        process = runner._launched.process
        process.suspend()
        threading.Timer(2.5, process.resume).start()
        assert runner.request(0.5, "run", "student", "x = 1") is None


@pytest.mark.parametrize(
    "use",
    [
        "from npb_lib.coin import Belief\ndef helper(): return Belief(1, 1)",
        "import npb_lib.coin\ndef helper(): return npb_lib.coin.count_flips('H')",
        "def helper():\n    from npb_lib import coin\n    return coin.Belief(1, 1)",
        "from npb_lib.coin import Belief\nPRIOR = Belief(1, 1)\ndef helper(): PRIOR.predictive()",
    ],
)
@pytest.mark.parametrize("sandbox", [True, False])
def test_the_kernel_and_grading_both_refuse_the_library(use, sandbox):
    notebook = Notebook().leaf_does("helper()").add(use)
    assert "uses npb_lib" in exercise_text(notebook.grade(sandbox)[LEAF])
    namespace = {"__name__": "__main__"}
    exec(f"{use}\n{notebook.cell(f'answer-{LEAF}')['source']}", namespace)
    set_up = f"""
        from autograder import checker
        report = checker("01-coin-flip")("{LEAF}")
        helper()  # usable again afterwards
    """
    exec(textwrap.dedent(set_up), namespace)
    assert "uses npb_lib" in repr(namespace["report"])
    assert namespace["report"].result.score == 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_other_encodings_read_the_same(encoding):
    text = json.dumps(Notebook().add("# naïve").data, ensure_ascii=False)
    assert parse_notebook(text.encode(encoding)) == parse_notebook(text.encode())
