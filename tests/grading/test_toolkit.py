"""The statistical checks reject right answers no more often than they promise."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from autograder.kernel import local_answer
from autograder.rendering import exercise_html, exercise_text
from autograder.results import CriterionResult, ExerciseResult
from autograder.student.wire import as_result, pack_request, unpack_request
from autograder.toolkit import RNG, Aspect, Code, Exercise, Formula, Property, Sampler
from autograder.toolkit.calls import written_call
from autograder.toolkit.distributions import (
    after_visits,
    beta,
    from_logs,
    marginal,
    normal,
    normalised,
    poisson,
    replaced,
)
from autograder.toolkit.statistics import tally
from autograder.toolkit.trial import LEVEL, Failed, Trial

DISTRIBUTIONS = {
    "coin": [0.5, 0.5],
    "lopsided": [0.999, 0.001],
    "die": [1 / 6] * 6,
    "long tail": stats.zipfian.pmf(np.arange(1, 61), 1.5, 60),
}


def too_many(rejections, trials, level):
    return stats.binom.sf(rejections - 1, trials, level) < 1e-7


@pytest.mark.parametrize("name", DISTRIBUTIONS)
def test_p_values_are_calibrated(name, rng):
    exact = dict(enumerate(DISTRIBUTIONS[name]))
    samples = rng.multinomial(4000, DISTRIBUTIONS[name], size=4000)
    p_values = np.array([tally(enumerate(counts), exact).p_value() for counts in samples])
    for level in (0.2, 0.05, 0.005):
        assert not too_many((p_values < level).sum(), len(p_values), level)
    assert (p_values < 0.2).any(), "a test that never rejects would be calibrated too"


def test_a_whole_criterion_is_calibrated(rng):
    def exact(shape, _):
        return [
            Aspect("the first", lambda pair: pair[0], beta(shape, 0.05)),
            Aspect("the second", lambda pair: pair[1], {0: 0.7, 1: 0.3}),
        ]

    namespace = {"__name__": __name__}
    namespace["f"] = lambda shape, rng: (rng.beta(shape, 0.05), rng.random() < 0.3)
    criterion = Sampler("", 1, exact, cases=[(0.1, RNG)], glances=[(3, RNG)], draws=100)
    rejections = 0
    for _ in range(400):
        try:
            criterion.test(Trial("f", local_answer(namespace, "f"), rng, level=0.2))
        except Failed:
            rejections += 1
    assert rejections > 0
    assert not too_many(rejections, 400, 0.2)


@pytest.mark.parametrize("chance", [0.02, 0.2, 0.5])
def test_what_is_caught_on_a_quarter_of_the_draws_is_caught_in_grading(chance, rng):
    """The argument of docs/checks.md, by simulation."""

    def power(shift, draws):
        exact = {0: 1 - chance, 1: chance}
        counts, times = np.unique(rng.binomial(draws, chance + shift, 10**6), return_counts=True)
        caught = [tally([(0, draws - c), (1, c)], exact).p_value() < LEVEL for c in counts]
        return np.average(caught, weights=times)

    weakest = next(shift for shift in np.arange(0.01, 0.3, 0.002) if power(shift, 4000) > 0.999)
    assert power(weakest, 1000) ** 3 < 0.01


@pytest.mark.parametrize(
    ("expected", "got", "verdict"),
    [
        ([1, 2], np.array([1.0, 2.0]), True),
        (0.1, np.float32(0.1), True),
        (0.0, 1e-13, True),
        (-np.inf, -np.inf, True),
        ({"a": {1, 2}}, {"a": frozenset([2, 1])}, True),
        (1e-10, 2e-10, False),
        (0.5, np.nan, False),
        (0.5, [0.5], False),
        (10**7, 10**7 + 1, False),
        ([1, 2], [1, 2, 3], False),
        ({"a": 1}, {"a": 1, "b": 0}, False),
        ([], iter([]), False),
    ],
)
def test_what_counts_as_equal(expected, got, verdict):
    assert (not failure(Formula("", 1, lambda: expected, cases=[()]), lambda: got)) == verdict


def failure(criterion, function, **options):
    answer = local_answer({"__name__": __name__, "f": function}, "f")
    return Exercise("f", criterion, **options).check(answer, "").criteria[0].failure


@pytest.mark.parametrize(
    ("value", "brackets"),
    [
        ([[1, 2], []], "["),
        (([1], [[2]]), "(["),
        ([("S", ("N",), ("V", ("V", "bark")))], "[("),
        ([{(0, 1)}, set()], "["),
        ({("a",): {"x": [2, 1]}}, "["),
    ],
)
def test_feedback_writes_values_as_python_does(value, brackets):
    criterion = Formula("", 1, lambda: value, cases=[()])
    assert failure(criterion, lambda: None, brackets=brackets).expected == repr(value)


@pytest.mark.parametrize(("body", "fits"), [("10.0**400", True), ("1 / len([])", False)])
def test_logarithms_are_suggested_only_for_an_overflow(body, fits):
    namespace = {"__name__": __name__}
    exec(f"def f(): return {body}", namespace)
    [message] = local_answer(namespace, "f")([()], 1, 0)
    assert ("logarithms" in message) == fits


def test_a_chart_has_words_and_says_what_it_leaves_out():
    criterion = Sampler("", 1, lambda _: dict.fromkeys(range(20), 0.05), cases=[(RNG,)])
    found = failure(criterion, lambda _: 1, words=lambda side, _: f"side {side}")
    assert ("side 1", pytest.approx(0.05), 1) in found.chart
    assert len(found.chart) + found.left_out == 20
    assert "8 more outcomes are left out" in exercise_text(as_exercise(found))


def test_a_sign_counts_only_if_no_case_that_passed_has_it():
    signs = {"Any.": lambda *_: True, "Large.": lambda _, n, rng: n > 5}
    criterion = Sampler("", 1, lambda n, _: {n: 1.0}, cases=[(1, RNG), (9, RNG)], signs=signs)
    assert failure(criterion, lambda n, _: min(n, 5)).mistake == "Large."


def as_exercise(found):
    return ExerciseResult("f", [CriterionResult("", 1, found)])


@pytest.mark.parametrize("ending", ["return 0", "raise KeyError"])
def test_what_an_answer_prints_on_its_failing_input_is_shown_as_text(ending):
    namespace = {"__name__": __name__}
    source = "def f(n):\n for k in range(9000): print(n, k, '<b>\x1b[2J')\n if n < 5: return n\n"
    exec(f"{source} {ending}", namespace)
    exercise = Exercise("f", Formula("", 1, lambda n: n, cases=[(1,), (7,)]))
    result = exercise.check(local_answer(namespace, "f"), "")
    lines = result.criteria[0].failure.printed.splitlines()
    assert (lines[0], lines[-1], len(lines)) == ("7 0 <b>[2J", "7 8999 <b>[2J", 17)
    assert "| 7 8999" in exercise_text(result)
    assert "7 0 &lt;b&gt;" in exercise_html(result)


def test_an_answer_that_ran_away_is_not_called_again():
    namespace = {"__name__": __name__, "calls": []}
    exec("def f():\n calls.append(1)\n while True: pass", namespace)
    exercise = Exercise("f", Formula("", 1, lambda: 1, cases=[()]))
    assert exercise.check(local_answer(namespace, "f", cpu_seconds=0.05), "").ran_away
    assert namespace["calls"] == [1]


@pytest.mark.parametrize(
    ("right", "answer", "advised"),
    [
        (1e-10, lambda: 0.0, True),
        (-900.0, lambda: -np.inf, True),
        ([0.5, 0.5], lambda: [np.nan] * 2, True),
        (-900.0, lambda: math.log(0.0), True),
        (0.5, lambda: 0.0, False),
        ([-np.inf, 1.0], lambda: [-np.inf, 2.0], False),
    ],
)
def test_underflow_gets_advice(right, answer, advised):
    found = failure(Formula("", 1, lambda: right, cases=[()]), answer)
    assert ("underflows" in found.message) == advised


def test_a_call_runs_as_it_is_written():
    case = [np.nan, -np.inf], {(1,)}, set(), np.zeros((2, 0), int), np.array([np.inf]), {"...": ()}
    call, outline = written_call("f", case)
    assert pack_request(eval(call, {"np": np, "f": lambda *a: a})) == pack_request(case)
    assert not outline


def test_a_glance_finds_a_gross_error_and_blames_no_mistake_that_was_ruled_out():
    def coin(bias, _):
        return {True: bias, False: 1 - bias}

    def floored(bias, rng):
        return rng.random() < max(bias, 0.5)

    mistakes = {"Fair.": lambda _, rng: coin(0.5, rng), "Floor.": lambda b, r: coin(max(b, 0.5), r)}
    criterion = Sampler("", 1, coin, cases=[(0.9, RNG)], mistakes=mistakes)
    assert not failure(criterion, floored)
    criterion.glances = [(1e-6, RNG)]
    assert failure(criterion, floored).mistake == "Floor."


def test_what_a_call_does_to_its_arguments_is_seen():
    def in_place(items, _):
        items.sort()
        return items

    def copied(items, _):
        return sorted(items)

    keeps = Formula("", 1, copied, cases=[([2, 1], RNG)], keeps={"items": 0})
    changes = Property("", 1, lambda *_: None, cases=[([2, 1], RNG)], in_place={"items": 0})
    assert not failure(keeps, copied) and not failure(changes, in_place)
    assert "changed items" in failure(keeps, in_place).message
    assert "copy of items" in failure(changes, copied).message


def test_slack_is_absolute():
    criterion = Formula("", 1, lambda: -1e-10, cases=[()], slack=1e-7)
    assert not failure(criterion, lambda: 1e-8)
    assert failure(criterion, lambda: 1e-6)


def test_distributions_agree_with_scipy():
    levels = np.array([0.1, 0.5, 0.9])
    pairs = [(beta(2, 0.3, 5), stats.beta(2, 0.3, scale=5)), (normal(-1, 3), stats.norm(-1, 3))]
    for ours, theirs in pairs:
        assert ours.quantile(levels) == pytest.approx(theirs.ppf(levels))
        assert ours.cdf(theirs.ppf(levels)) == pytest.approx(levels)
        assert (ours.low, ours.high) == theirs.support()
    expected = [*stats.poisson.pmf(range(3), 2.5), stats.poisson.sf(2, 2.5)]
    assert poisson(2.5, 3) == pytest.approx(dict(enumerate(expected)))
    assert from_logs([("a", -2000), ("b", -2000), ("c", -np.inf)]) == {"a": 0.5, "b": 0.5}


def test_a_nan_is_explained_and_a_huge_call_is_outlined():
    criterion = Formula("", 1, lambda _: 1.0, cases=[([[*range(50)]] * 50,)])
    assert "0 / 0" in failure(criterion, lambda _: [np.nan]).message
    assert "0 / 0" not in failure(criterion, lambda _: "banana").message
    found = failure(criterion, lambda _: 2.0)
    assert len(found.outline) < 100 and "..." not in found.call
    assert "Call:" not in exercise_text(as_exercise(found))
    assert found.call in exercise_html(as_exercise(found)).partition("<details>")[2]
    assert written_call("f", ([0] * 50_000,)) == ("", "f([0, 0, 0, 0, ...])")
    criterion.cases = [*criterion.cases, ([*range(1000, 1040)],)]
    assert not failure(criterion, lambda _: 2.0).outline, "the smaller case is reported"


def test_a_sweep_follows_every_branch():
    def flip(state, i):
        return normalised([(state, 1), (replaced(state, i, 1 - state[i]), 3), (None, 0)])

    ends = after_visits((0, 0), [0, 1, 0], flip)
    assert marginal(ends, sum) == {0: 10 / 64, 1: 36 / 64, 2: 18 / 64}


def test_each_call_gets_fresh_arguments_and_functions_can_be_passed():
    def answer(nested, base, rng):
        nested["a"][0].append(1)
        nested["a"][1] += 1
        return len(nested["a"][0]) + nested["a"][1].sum() + base(rng)

    case = {"a": [[], np.zeros(2)]}, Code("lambda rng: rng.integers(2)"), RNG
    assert not failure(Sampler("", 1, lambda *_: {3: 0.5, 4: 0.5}, cases=[case]), answer)


atoms = (
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**63)
    | st.text()
    | st.floats(allow_nan=False)
)
plain_data = st.recursive(
    atoms | st.sets(st.integers(0, 9)),
    lambda inner: (
        st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.tuples(atoms), inner)
    ),
    max_leaves=10,
)


@given(plain_data)
def test_plain_data_crosses_unchanged(value):
    assert unpack_request(pack_request(value)) == value
    assert as_result(as_result(value)) == as_result(value)
