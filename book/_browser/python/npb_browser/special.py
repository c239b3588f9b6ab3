"""What stands in for ``scipy.special``, since SciPy is not built for WebAssembly on PyPI.

These are the functions that answers and checks use, for real arguments, under SciPy's names.
"""

import math
import statistics
from collections.abc import Callable
from typing import Any

import numpy as np

_NORMAL = statistics.NormalDist()


def _elementwise(function: Callable[..., float]) -> Callable[..., Any]:
    """Make a function of numbers broadcast over arrays, and stay quick on plain numbers."""
    over_arrays = np.frompyfunc(function, function.__code__.co_argcount, 1)

    def broadcast(*arguments: Any) -> Any:
        if all(isinstance(argument, int | float) for argument in arguments):
            return np.float64(function(*arguments))
        return np.asarray(over_arrays(*(np.asarray(a, float) for a in arguments)), float)[()]

    return broadcast


def _is_pole(x: float) -> bool:
    return x <= 0 and x % 1 == 0


@_elementwise
def gammaln(x: float) -> float:
    return math.inf if _is_pole(x) else math.lgamma(x)


@_elementwise
def gamma(x: float) -> float:
    return math.inf if x == 0 or x > 171.62 else math.nan if _is_pole(x) else math.gamma(x)


@_elementwise
def digamma(x: float) -> float:
    if x <= 0:
        reflected = math.nan if x % 1 == 0 else digamma(1 - x) - math.pi / math.tan(math.pi * x)
        return -math.inf if x == 0 else reflected
    steps = 0.0
    while x < 12:  # climb to where the asymptotic series is exact to rounding
        steps, x = steps + 1 / x, x + 1
    y = 1 / (x * x)
    series = y * (1 / 12 - y * (1 / 120 - y * (1 / 252 - y * (1 / 240 - y / 132))))
    return math.log(x) - 0.5 / x - series - steps


@_elementwise
def betaln(a: float, b: float) -> float:
    small, large = sorted((a, b))
    if large > 1e6 * max(small, 1):  # the difference of two huge logarithms would lose its digits
        first, second = small * (1 - small) / 2, small * (1 - small) * (1 - 2 * small) / 12
        return gammaln(small) - small * math.log(large) + first / large + second / large**2
    return gammaln(a) + gammaln(b) - gammaln(a + b)


@_elementwise
def erf(x: float) -> float:
    return math.erf(x)


@_elementwise
def ndtr(x: float) -> float:
    return math.erfc(-x / math.sqrt(2)) / 2


@_elementwise
def ndtri(p: float) -> float:
    return _NORMAL.inv_cdf(p) if 0 < p < 1 else {0: -math.inf, 1: math.inf}.get(p, math.nan)  # type: ignore[call-overload]


@_elementwise
def poch(z: float, m: float) -> float:
    if m % 1 == 0 and 0 <= m <= 200:
        return math.prod(float(z + i) for i in range(int(m)))
    return np.exp(gammaln(z + m) - gammaln(z))


@_elementwise
def binom(n: float, k: float) -> float:
    if n % 1 == k % 1 == 0 and 0 <= n <= 1000:
        return float(math.comb(int(n), int(k))) if k >= 0 else 0.0
    return np.exp(-betaln(n - k + 1, k + 1)) / (n + 1) if -1 < k < n + 1 else 0.0


@_elementwise
def pdtrc(k: float, mean: float) -> float:
    counts = np.arange(int(k) + 1, max(k, mean) + 40 * math.sqrt(mean) + 40)
    return np.exp(xlogy(counts, mean) - mean - gammaln(counts + 1)).sum()


loggamma, psi = gammaln, digamma


def beta(a: Any, b: Any) -> Any:
    return np.exp(betaln(a, b))


def comb(N: Any, k: Any, *, exact: bool = False) -> Any:
    return (math.comb(N, k) if min(N, k) >= 0 else 0) if exact else binom(N, k)


def factorial(n: Any, exact: bool = False) -> Any:
    return math.factorial(n) if exact else np.where(np.less(n, 0), 0, gamma(np.add(n, 1)))[()]


def log_expit(x: Any) -> Any:
    return -np.logaddexp(0, np.negative(x))


def expit(x: Any) -> Any:
    return np.exp(log_expit(x))


@np.errstate(all="ignore")
def logit(p: Any) -> Any:
    return np.log(p) - np.log1p(np.negative(p))


@np.errstate(all="ignore")
def xlogy(x: Any, y: Any) -> Any:
    return np.where(np.equal(x, 0), 0.0, np.multiply(x, np.log(y)))[()]


@np.errstate(all="ignore")
def xlog1py(x: Any, y: Any) -> Any:
    return np.where(np.equal(x, 0), 0.0, np.multiply(x, np.log1p(y)))[()]


def entr(x: Any) -> Any:
    return -xlogy(x, x)


@np.errstate(all="ignore")
def logsumexp(a: Any, axis: Any = None, b: Any = None, keepdims: bool = False) -> Any:
    a = np.atleast_1d(np.asarray(a, float))
    if b is not None:
        a = np.where(np.equal(b, 0), -np.inf, a)
    top = a.max(axis, keepdims=True, initial=-np.inf)
    top[~np.isfinite(top)] = 0
    total = np.log((np.exp(a - top) * (1 if b is None else b)).sum(axis, keepdims=True)) + top
    return total if keepdims else total.squeeze(axis)[()]


def log_softmax(x: Any, axis: Any = None) -> Any:
    shifted = np.subtract(x, np.max(x, axis, keepdims=True))
    return shifted - logsumexp(shifted, axis, keepdims=True)


def softmax(x: Any, axis: Any = None) -> Any:
    weights = np.exp(np.subtract(x, np.max(x, axis, keepdims=True)))
    return weights / weights.sum(axis, keepdims=True)


@_elementwise
def betainc(a: float, b: float, x: float) -> float:
    """Evaluate the continued fraction 8.17.22 of NIST's Digital Library, by Lentz's method."""
    if x <= 0 or x >= 1:
        return float(x >= 1)
    if flipped := x > (a + 1) / (a + b + 2):  # the fraction converges quickly below the mean
        a, b, x = b, a, 1 - x
    fraction, above, below = 1.0, 1.0, 0.0
    for step in range(1, 100_000):
        m = step // 2
        rise = -(a + m) * (a + b + m) if step % 2 else m * (b - m)
        term = rise * x / ((a + step - 1) * (a + step))
        above, below = (1 + term / above) or 1e-300, 1 / ((1 + term * below) or 1e-300)
        fraction *= above * below
        if abs(above * below - 1) < 1e-15:
            break
    tail = math.exp(a * math.log(x) + b * math.log1p(-x) - betaln(a, b)) / (a * fraction)
    return 1 - tail if flipped else tail


@_elementwise
def betaincinv(a: float, b: float, p: float) -> float:
    if min(a, b) <= 0:
        return math.nan
    low, high = -745.0, 40.0  # in log odds, so that quantiles near 0 keep their digits
    for _ in range(56):
        middle = (low + high) / 2
        low, high = (middle, high) if betainc(a, b, float(expit(middle))) < p else (low, middle)
    return expit(high) if 0 < p < 1 else p


@_elementwise
def bdtr(k: float, n: float, p: float) -> float:
    return 1.0 if k >= n else betainc(n - k, k + 1, 1 - p)


@_elementwise
def bdtrc(k: float, n: float, p: float) -> float:
    return 1.0 if k < 0 else 0.0 if k >= n else betainc(k + 1, n - k, p)
