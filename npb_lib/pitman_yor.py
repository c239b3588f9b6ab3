"""The Pitman-Yor process as a model of word counts (chapter 9).

Its restaurant, partitions and stick are those of the Dirichlet process, given a ``discount``. This
module adds the law of the tables' sizes, and learns both parameters from one list of sizes.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize_scalar
from scipy.special import betaln

from npb_lib._core.validation import Seed, as_rng, check_count, check_process
from npb_lib.compiled import lean
from npb_lib.dirichlet import log_rising
from npb_lib.partitions import summarise_sizes
from npb_lib.restaurant.hyperparameters import Prior, check_prior, resample_parameters
from npb_lib.restaurant.likelihood import Summary, log_likelihood

#: The range of ``alpha + discount`` in which :func:`best_parameters` looks.
NEW_TABLE_WEIGHTS = (1e-6, 1e9)


def expected_tables_of_size(
    sizes: ArrayLike, n_customers: int, alpha: float, discount: float = 0.0
) -> Any:
    """Return the mean number of tables that have exactly each of these sizes.

    >>> expected_tables_of_size([1, 2, 3], 3, alpha=1).round(3).tolist()
    [1.0, 0.5, 0.333]
    """
    alpha, discount = check_process(alpha, discount)
    n = check_count("n_customers", n_customers)

    def expected(size: int) -> float:
        if check_count("A size", size, minimum=1) > n:
            return 0.0
        log_binomial = -np.log(n + 1) - betaln(size + 1, n - size + 1)
        together = log_rising(1 - discount, size - 1)
        elsewhere = log_rising(alpha + discount, n - size)
        denominator = log_rising(alpha + 1, n - 1)
        return np.exp(log_binomial + together + elsewhere - denominator)

    return np.vectorize(expected, otypes=[float])(sizes)[()]


@lean
def _loss(summary: Summary, concentration: float, discount: float) -> float:
    return -log_likelihood(summary, concentration, discount)


def best_parameters(sizes: ArrayLike, discount: float | None = None) -> tuple[float, float]:
    """Return the (alpha, discount) under which a partition with these sizes is most probable.

    ``sizes`` may be a ``Counter`` of words. Pass ``discount=0`` to fit a Dirichlet process. With
    one table, or no table of two or more, the likelihood has no peak: this raises ``ValueError``.

    >>> round(best_parameters([2, 1], discount=0)[0], 3)
    1.414
    """
    summary = summarise_sizes(sizes)
    if len(summary.tables) == 0 or len(summary.table_sizes) == 0:
        raise ValueError(
            "No parameters are best unless there are two tables, and a table of two or more. "
            "Use sample_parameters, which has a prior."
        )

    def best_concentration(discount: float) -> tuple[float, float]:
        found = minimize_scalar(
            lambda log_weight: _loss(summary, np.exp(log_weight) - discount, discount),
            bounds=np.log(NEW_TABLE_WEIGHTS),
            options={"xatol": 1e-8},
        )
        return float(np.exp(found.x) - discount), found.fun

    if discount is None:
        inside = minimize_scalar(lambda d: best_concentration(d)[1], bounds=(0, 1 - 1e-9))
        discount = inside.x if inside.fun < best_concentration(0.0)[1] else 0.0
    _, discount = check_process(1.0, discount)
    return best_concentration(discount)[0], discount


def sample_parameters(
    sizes: ArrayLike,
    n_samples: int = 1000,
    *,
    alpha_prior: Prior = (1.0, 0.001),
    discount_prior: Prior = (1.0, 1.0),
    random_state: Seed = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Return a Markov chain of alphas and one of discounts, from their posterior given the sizes.

    The priors are Gamma (shape, rate) and Beta. A burn-in of 100 steps is already discarded.

    >>> alphas, discounts = sample_parameters([9, 3, 1, 1, 1], n_samples=50)
    >>> alphas.shape, bool(discounts.max() < 1)
    ((50,), True)
    """
    summary, rng = summarise_sizes(sizes), as_rng(random_state)
    priors = check_prior("alpha_prior", alpha_prior), check_prior("discount_prior", discount_prior)
    chain = [(1.0, 0.5)]
    for _ in range(100 + check_count("n_samples", n_samples, minimum=1)):
        chain.append(resample_parameters(summary, *chain[-1], *priors, rng))
    alphas, discounts = np.array(chain[-n_samples:]).T
    return alphas, discounts
