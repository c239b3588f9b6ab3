"""Chapter 15: exact answers, the forms of results, and known mistakes."""

import itertools
import math
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.special import softmax
from scipy.stats import norm, poisson

from autograder.toolkit import Aspect
from autograder.toolkit.distributions import after_visits, marginal, normalised, replaced
from npb_lib.features.buffet import harmonic_number, left_ordered, log_buffet_probability
from npb_lib.features.model import log_likelihood, weight_posterior

MANY = "more dishes than that"


def columns(result: Any, n: int, *_: Any) -> Any:
    assert isinstance(result, tuple), "Return a matrix."
    assert len(result) == n, f"Return a matrix with {n} rows, even if it has no columns."
    found = tuple(zip(*result, strict=True))
    assert all({*column} <= {0, 1} for column in found), "The entries must be 0 or 1."
    assert all(map(any, found)), "Leave out the columns that nobody has."
    return found


def as_form(result: Any, n: int, *_: Any) -> tuple | str:
    found = columns(result, n)
    return tuple(sorted(found, reverse=True)) if len(found) <= 3 else MANY


def forms(n: int, alpha: float, _: Any) -> dict:
    """Outcomes are the columns of the left-ordered forms that have up to three."""
    histories = list(itertools.product((1, 0), repeat=n))[:-1]
    exact = {
        form: math.exp(log_buffet_probability(np.reshape(form, (size, n)).T, alpha))
        for size in range(4)
        for form in itertools.combinations_with_replacement(histories, size)
    }
    return {**exact, MANY: 1 - sum(exact.values())}


def crowd(n: int, alpha: float, _: Any) -> list[Aspect]:
    def dishes(which: str, counted: Callable[[tuple], bool], rate: float) -> Aspect:
        chances = dict(enumerate(poisson.pmf(range(150), rate)))
        return Aspect(f"the number of dishes{which}", lambda Z: sum(map(counted, Z)), chances)

    return [
        dishes("", any, alpha * harmonic_number(n)),
        dishes(" that the last customer takes", lambda c: c[-1], alpha),
        dishes(" that the first and last customers share", lambda c: c[0] and c[-1], alpha / 2),
        dishes(" that only one customer takes", lambda c: sum(c) == 1, alpha),
    ]


def log_orders(Z: np.ndarray) -> float:
    return sum(math.lgamma(n + 1) for n in Counter(map(tuple, left_ordered(Z).T)).values())


def posterior(*case: Any) -> tuple:
    return tuple(weight_posterior(*case))


def row_density(x: Any, z: Any, n_own: int, mean: Any, covariance: Any, *sigmas: float) -> float:
    """Each feature that the row has, and its noise, is one term of a sum of Gaussians."""
    chosen = np.flatnonzero(z)
    terms = [sigmas[0] ** 2, *[sigmas[1] ** 2] * n_own, *covariance[np.ix_(chosen, chosen)].flat]
    return float(norm.logpdf(x, mean[chosen].sum(axis=0), math.sqrt(sum(terms))).sum())


def row_update(
    X: np.ndarray, Z: np.ndarray, i: int, order: list, alpha: float, *rest: Any, slip: str = ""
) -> dict[tuple, float]:
    """Return the chance of each (shared entries, number of own columns), from whole matrices."""
    *sigmas, max_own, _ = rest
    n, counts = len(Z), Z.sum(axis=0) - Z[i]
    shared = np.flatnonzero(counts).tolist()

    def fit(z: tuple, n_own: int) -> float:
        whole = np.hstack([Z[:, shared], np.zeros((n, n_own), dtype=int)])
        whole[i] = [*z, *[1] * n_own]
        return log_likelihood(X, whole, *sigmas)

    def move(z: tuple, k: int) -> dict:
        place, n_own = shared.index(k), 0 if slip == "early" else Z.shape[1] - len(shared)
        options = [replaced(z, place, value) for value in (0, 1)]
        takers = counts[k] + (z[place] if slip == "counted" else 0)
        prior = np.array([n if slip == "refusal" else n - takers, takers])
        weights = prior * softmax([fit(option, n_own) for option in options])
        return normalised(zip(options, weights, strict=True))

    states = after_visits(tuple(Z[i, shared].tolist()), order, move)
    numbers = range(max_own + 1)
    prior = poisson.logpmf(numbers, alpha if slip == "rate" else alpha / n)
    return {
        (z, n_own): chance * share
        for z, chance in states.items()
        for n_own, share in enumerate(softmax(prior + [fit(z, j) for j in numbers]))
    }


def long_update(X: np.ndarray, Z: np.ndarray, i: int, order: list, *rest: Any) -> list[Aspect]:
    """Every column is shared and visited once, so the first two stay as they were drawn."""

    def first_two(outcome: tuple) -> tuple:
        return tuple(outcome[0][k] for k in order[:2])

    exact = marginal(row_update(X, Z, i, order[:2], *rest), first_two)
    return [Aspect("the first two entries that are redrawn", first_two, exact)]


def as_update(result: Any, X: np.ndarray, Z: np.ndarray, i: int, order: list, *rest: Any) -> Any:
    found = columns(result, len(Z))
    shared = [(k, c) for k, c in enumerate(zip(*Z.tolist(), strict=True)) if sum(c) > c[i]]
    assert len(found) >= len(shared), "Keep every shared column."
    for (k, old), new in zip(shared, found, strict=False):
        same = old[:i] + old[i + 1 :] == new[:i] + new[i + 1 :]
        assert same, "Put the shared columns first, in their old order, and change only row i."
        assert k in order or old == new, "A shared entry that is not in order must not change."
    own = found[len(shared) :]
    assert all(sum(c) == c[i] for c in own), "Only row i may have the new columns."
    assert len(own) <= rest[3], "The row has over max_own columns of its own. Remove the old ones."
    return tuple(int(c[i]) for c in found[: len(shared)]), len(own)


SLIPS = {
    "Row i is counted among those who have the feature. Count only the others.": "counted",
    "Not having a feature has a prior probability too: 1 - n_k / N.": "refusal",
    "The row's own columns must stay until the shared ones have been redrawn.": "early",
    "The last of N customers takes Poisson(alpha / N) new dishes, not Poisson(alpha).": "rate",
}
MISTAKES: dict[str, Any] = {
    **{message: partial(row_update, slip=slip) for message, slip in SLIPS.items()},
    "The columns are not visited in the given order.": lambda X, Z, i, order, *rest: row_update(
        X, Z, i, sorted(order), *rest
    ),
}
