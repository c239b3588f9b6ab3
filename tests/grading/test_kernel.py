"""What a student sees in a real kernel."""

import pytest

from autograder.notebooks import cells
from tests.grading.conftest import needs_linux
from tests.grading.kernels import fresh_kernel
from tests.grading.notebooks import CHAPTER

pytestmark = needs_linux
ANSWERS = {cell.exercise: cell.source for cell in cells(CHAPTER) if cell.role == "answer"}
ENDLESS = (
    "def update_prior(flips, h, t):\n    i = 0\n    while i < len(flips): pass\n    return h, t"
)
DEMO = "with check.demo():\n    print(prob_all_heads('HT', 1, 1, 1))"


@pytest.fixture
def kernel():
    with fresh_kernel() as kernel:
        for cell in cells(CHAPTER):
            if cell.role in ("given", "answer"):
                assert kernel.run(cell.source).ok
        yield kernel


def test_an_endless_loop_is_stopped_wherever_it_is_called(kernel):
    kernel.run("import autograder.kernel.checker as module; module.CPU_SECONDS = 0.5")
    kernel.run(ENDLESS)
    for cell in ["check('update_prior')", "check('prob_all_heads')", DEMO]:
        shown = kernel.run(cell)
        assert shown.ok
        assert "Too slow" in shown.text
        assert "in update_prior: while i" in shown.text
        assert cell == DEMO or "Call" in shown.text


def test_a_loop_that_fills_memory_is_stopped(kernel):
    kernel.run("import autograder.student.watchdog as module; module.MAX_GROWTH_BYTES = 10**7")
    kernel.run("def update_prior(*_):\n    z = []\n    while True: z.append(1.5 * len(z))")
    assert "GB of memory" in kernel.run("check('update_prior')").text


def test_an_interruption_shows_the_students_line_and_none_of_ours(kernel):
    kernel.run("from signal import SIGINT, raise_signal")
    kernel.run("def update_prior(*_):\n    while True: raise_signal(SIGINT)")
    for cell in ["check('update_prior')", DEMO]:
        shown = kernel.run(cell)
        assert not shown.ok
        assert "in update_prior: while True" in shown.text
        assert "autograder" not in shown.text


def test_a_demonstration_leaves_the_students_names_alone(kernel):
    kernel.run("def exact(flips): return flips.count('H')\nbase = 'mine'")
    kernel.run(ANSWERS["update_prior"].replace('flips.count("H")', "exact(flips)"))
    for number in (1, 2):
        demo = f"with check.demo():\n    exact = base = new = {number}\n"
        assert kernel.run(demo + "    print(prob_all_heads('HT', 1, 1, 1), exact)").text == (
            f"0.5 {number}\n"
        )
        assert kernel.run("base, new, exact('H')").value == f"('mine', {number}, 1)"
    assert kernel.run("check('update_prior')").value == "2"


def test_an_answer_that_raises_does_not_stop_the_run_at_a_demonstration(kernel):
    kernel.run("def update_prior(flips, h, t):\n    return flips[9]")
    shown = kernel.run(DEMO)
    assert shown.ok
    assert "IndexError" in shown.text
    assert "in update_prior: return flips[9]" in shown.text


def test_a_wrong_earlier_answer_is_named_even_if_it_was_never_checked(kernel):
    kernel.run("def update_prior(flips, h, t): return h, t")
    assert "This calls update_prior and log_evidence" in kernel.run("check('prob_fair')").text
    kernel.run(ANSWERS["update_prior"])
    kernel.run(ANSWERS["prob_fair"].replace("0.5", "0.4"))
    assert "This calls" not in kernel.run("check('prob_fair')").text


@pytest.mark.parametrize(
    ("scratch", "advice"),
    [
        ("len = 3", "del len"),
        ("np = None", "cell that defines it"),
        ("np.logaddexp = None", "cell that defines it"),
        ("import cmath as math", "cell that defines it"),
        ("log_evidence = log_evidence('H', 1, 1)", "cell that defines it"),
    ],
)
def test_a_line_that_spoils_an_answer_is_named(kernel, scratch, advice):
    kernel.run(scratch)
    text = kernel.run("check('prob_fair')").text.replace("&#39;", "'")
    assert f"changed by `{scratch}`" in text
    assert advice in text


def test_a_helper_that_another_exercise_redefined_is_named(kernel):
    kernel.run("def n(flips): return flips.count('H')")
    kernel.run(ANSWERS["update_prior"].replace('flips.count("H")', "n(flips)"))
    kernel.run("def n(flips): return 0\n" + ANSWERS["prob_fair"])
    assert "changed by `def n(flips)" in kernel.run("check('update_prior')").text


def test_what_grading_lacks_is_refused_or_named(kernel):
    kernel.run("from npb_lib.coin import Belief\nzero = 0 * float(Belief(1, 1).predictive())")
    kernel.run(ANSWERS["update_prior"].replace("return ", "return zero + "))
    assert "uses npb_lib" in kernel.run("check('update_prior')").text
    kernel.run("open('zero.txt', 'w').write('0')\nzero = int(open('zero.txt').read())")
    shown = kernel.run("check('update_prior')")
    assert shown.value == "2"
    assert "none of your files" in shown.text


def test_slips_of_the_pen_are_named(kernel):
    kernel.run("def prob_fair(*_):\n    odds = 1\n    raise NotImplementedError()")
    assert "still has the line" in kernel.run("check('prob_fair')").text
    kernel.run("def prob_fair(*_):\n    raise NotImplementedError()")
    assert "Not done yet" in kernel.run("check('prob_fair')").text
    kernel.run("def prob_fiar(*_): return 0.5")
    assert "but there is prob_fiar" in kernel.run("check('prob_fair')").text


def test_the_total_follows_the_answers(kernel):
    assert "**22 of 22**" in kernel.run("check.total()").value
    kernel.run("def sequential_predictions(*_): return []")
    assert "**19 of 22**" in kernel.run("check.total()").value
