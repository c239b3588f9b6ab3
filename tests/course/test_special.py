"""The browser's special functions against SciPy's."""

import importlib.util
import itertools
from pathlib import Path

import numpy as np
import pytest
from scipy import special

PATH = Path(__file__).parents[2] / "book/_browser/python/npb_browser/special.py"
spec = importlib.util.spec_from_file_location("browser_special", PATH)
ours = importlib.util.module_from_spec(spec)
spec.loader.exec_module(ours)

POSITIVE = [1e-9, 0.003, 0.5, 1, 2, 7.25, 60, 3000, 1e9]
REAL = [-800, -3.5, -0.25, 0, 0.75, 4, 800]
CHANCE = [0, 1e-12, 0.01, 0.3, 0.5, 0.999, 1]
SHAPE = [0.05, 0.5, 1, 3.5, 400]
WHOLE = [0, 1, 5, 170, 2000]
GRIDS = {
    **dict.fromkeys(["gammaln", "gamma", "digamma", "psi"], [[*POSITIVE, 0, -2.5]]),
    **dict.fromkeys(["expit", "log_expit", "erf", "ndtr"], [REAL]),
    **dict.fromkeys(["logit", "ndtri", "entr"], [CHANCE]),
    **dict.fromkeys(["beta", "betaln"], [POSITIVE, POSITIVE]),
    **dict.fromkeys(["xlogy", "xlog1py"], [[0, 2], [0, 0.3]]),
    **dict.fromkeys(["comb", "binom"], [WHOLE, [0, 1, 3, 100]]),
    **dict.fromkeys(["betainc", "betaincinv"], [SHAPE, SHAPE, CHANCE[2:]]),
    **dict.fromkeys(["bdtr", "bdtrc"], [[0, 3, 1100, 1300, 4000], [4000], CHANCE]),
    "loggamma": [POSITIVE],
    "factorial": [WHOLE],
    "poch": [POSITIVE[:-1], [0, 1, 4, 2.5]],
    "pdtrc": [[0, 3, 40], [0.01, 2, 50]],
}
REDUCTIONS = ["logsumexp", "softmax", "log_softmax"]


def test_every_function_is_tested():
    public = {n for n, f in vars(ours).items() if n[0] != "_" and hasattr(special, n)}
    assert public == {*GRIDS, *REDUCTIONS}


@pytest.mark.parametrize("name", GRIDS)
def test_on_numbers_and_on_arrays(name):
    cases = list(itertools.product(*GRIDS[name]))
    columns = [np.array(column) for column in zip(*cases, strict=True)]
    expected, function = getattr(special, name)(*columns), getattr(ours, name)
    for got in (function(*columns), [function(*case) for case in cases]):
        np.testing.assert_allclose(got, expected, rtol=1e-8, atol=1e-300 if "bd" in name else 1e-13)


@pytest.mark.parametrize("name", REDUCTIONS)
@pytest.mark.parametrize("axis", [None, 0, 1])
def test_along_an_axis(name, axis, rng):
    logs = rng.normal(-900, 30, (3, 4))
    logs[0, 1] = -np.inf
    got = getattr(ours, name)(logs.tolist(), axis=axis)
    np.testing.assert_allclose(got, getattr(special, name)(logs, axis=axis), atol=1e-12)


def test_the_options_that_answers_use():
    for logs, named in [([-np.inf] * 2, {}), ([1, 2], {"b": [0, 3]}), (2.0, {})]:
        assert ours.logsumexp(logs, **named) == pytest.approx(special.logsumexp(logs, **named))
    assert ours.logsumexp([[1, 2]], axis=1, keepdims=True).shape == (1, 1)
    assert np.isnan([ours.betaincinv(2, 0, 0.5), special.betaincinv(2, 0, 0.5)]).all()
    assert ours.comb(100, 50, exact=True) == special.comb(100, 50, exact=True)
    assert ours.factorial(30, exact=True) == special.factorial(30, exact=True)
