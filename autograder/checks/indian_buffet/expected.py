"""Chapter 15: adapters to the library, the forms of results, and known mistakes."""

import itertools
import math
from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from autograder.checks.common import altered, out_of_order
from autograder.toolkit import Aspect, distributions
from autograder.toolkit.distributions import from_logs, marginal, poisson, replaced, then
from autograder.toolkit.wording import listed
from npb_lib.features.buffet import harmonic_number, left_ordered, log_buffet_probability
from npb_lib.features.model import Hyperparameters, log_joint, log_likelihood, weight_posterior

MANY = "more than three dishes"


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
        most, label = int(2 * rate) + 20, f"the number of dishes{which}"
        return Aspect(label, lambda Z: min(sum(map(counted, Z)), most), poisson(rate, most))

    popular = harmonic_number(n) - harmonic_number(n // 2)
    return [
        dishes("", any, alpha * harmonic_number(n)),
        dishes(" that the last customer takes", lambda c: c[-1], alpha),
        dishes(" that the first and last customers share", lambda c: c[0] and c[-1], alpha / 2),
        dishes(" that only one customer takes", lambda c: sum(c) == 1, alpha),
        dishes(" that most customers take", lambda c: 2 * sum(c) > n, alpha * popular),
    ]


def wrong_rate(rate: Callable, n: int, alpha: float, _: Any) -> list[Aspect]:
    return [Aspect("", len, poisson(sum(rate(alpha, i) for i in range(n)), 2000))]


def form_in_words(form: Any, *_: Any) -> str:
    dishes = (f"a dish for {listed(np.flatnonzero(column))}" for column in form)
    return MANY if form == MANY else "; ".join(dishes) or "no dishes"


def update_in_words(outcome: tuple, *_: Any) -> str:
    return f"shared columns taken: {listed(np.flatnonzero(outcome[0]))}; own columns: {outcome[1]}"


def log_orders(Z: np.ndarray) -> float:
    return sum(math.lgamma(n + 1) for n in Counter(map(tuple, left_ordered(Z).T)).values())


def posterior(*case: Any) -> tuple:
    return tuple(weight_posterior(*case))


def row_density(x: Any, z: Any, n_own: int, mean: Any, covariance: Any, *sigmas: float) -> float:
    """What is unknown about the old weights acts like so many more features with the prior."""
    loadings = [*z @ np.linalg.cholesky(covariance) / sigmas[1], *[1] * n_own]
    return log_likelihood((x - z @ mean)[None], np.array([loadings]), *sigmas)


def row_update(
    X: Any, Z: Any, i: int, order: list, *rest: Any, slip: Any = None, extra: int = 0
) -> dict:
    """Return the chance of each (shared entries, number of own columns), from whole matrices.

    ``slip(n, others, had)`` multiplies the odds of having a feature that so many others have.
    """
    hyper, max_own = Hyperparameters(*rest[:3]), rest[3]
    n, counts = len(Z), Z.sum(axis=0) - Z[i]
    shared = np.flatnonzero(counts).tolist()

    @cache
    def score(z: tuple, n_own: int) -> float:
        """The shared columns keep their order, which a left-ordered form forgets."""
        whole = np.hstack([Z[:, shared], np.zeros((n, n_own), dtype=int)])
        whole[i] = [*z, *[1] * n_own]
        return log_joint(X, whole, hyper) + log_orders(whole[:, : len(z)])

    def move(z: tuple, k: int) -> dict:
        place, n_own = shared.index(k), Z.shape[1] - len(shared) + extra
        off, on = (replaced(z, place, value) for value in (0, 1))
        error = math.log(slip(n, counts[k], z[place])) if slip else 0
        return from_logs([(off, score(off, n_own)), (on, score(on, n_own) + error)])

    states = distributions.after_visits(tuple(Z[i, shared].tolist()), order, move)
    return then(states, lambda z: from_logs(((z, j), score(z, j)) for j in range(max_own + 1)))


def own_dropped(X: np.ndarray, Z: np.ndarray, i: int, order: list, *rest: Any) -> dict:
    shared = np.flatnonzero(Z.sum(axis=0) - Z[i]).tolist()
    return row_update(X, Z[:, shared], i, [shared.index(k) for k in order], *rest)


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


MISTAKES: dict[str, Any] = {
    "Row i is counted among those who have the feature. Count only the others.": partial(
        row_update, slip=lambda n, m, had: (m + had) / max(n - m - had, 1e-99) * (n - m) / m
    ),
    "Not having a feature has a prior probability too: 1 - n_k / N.": partial(
        row_update, slip=lambda n, m, _: (n - m) / n
    ),
    "The prior probability of a feature, n_k / N, is left out.": partial(
        row_update, slip=lambda n, m, _: (n - m) / m
    ),
    "The row's own columns must stay until the shared ones have been redrawn.": own_dropped,
    "A column that only another row has is shared, not row i's own.": (
        lambda X, Z, i, *rest: row_update(
            X, Z, i, *rest, extra=sum((Z.sum(axis=0) == 1) & (Z[i] == 0))
        )
    ),
    "The last of N customers takes Poisson(alpha / N) new dishes, not Poisson(alpha).": (
        lambda X, *rest: altered(row_update, 4, lambda alpha: alpha * len(X))(X, *rest)
    ),
    "The Poisson prior on the number of own columns has a factorial.": (
        lambda *case: distributions.normalised(
            ((outcome, p * math.factorial(outcome[1])) for outcome, p in row_update(*case).items())
        )
    ),
    "There may be max_own own columns.": (altered(row_update, 7, lambda most: max(most - 1, 0))),
    **out_of_order(row_update, "columns", position=3),
}


CROWD_MISTAKES = {
    "Customer i takes Poisson(alpha / i) new dishes, with no alpha in the divisor.": partial(
        wrong_rate, lambda alpha, i: alpha / (i + alpha) if i else alpha
    ),
    "Customer i's new dishes have the rate alpha / i.": partial(wrong_rate, lambda a, _: a),
}
