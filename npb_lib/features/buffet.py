"""The Indian buffet process: a prior over binary matrices with any number of columns.

``Z[i, k]`` is 1 if customer ``i`` takes dish ``k``, that is, if row ``i`` has feature ``k``.
"""

import math
from collections import Counter

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import digamma, gammaln

from npb_lib._core.validation import Seed, as_rng, check_count, check_positive

#: The most entries that a drawn matrix may be expected to have, and the most popularities.
MAX_ENTRIES = 200_000_000


def harmonic_number(n: int) -> float:
    """Return 1 + 1/2 + ... + 1/n. A buffet serves ``n`` customers alpha times this many dishes.

    >>> round(harmonic_number(3), 4)
    1.8333
    """
    return float(digamma(check_count("n", n) + 1.0) - digamma(1.0))


def draw_buffet(n_customers: int, alpha: float, random_state: Seed = None) -> np.ndarray:
    """Return a 0/1 matrix with a row for each customer, and dishes in order of first tasting.

    Given its first customer, a dish is a coin with a beta prior. So a whole column is drawn at
    once, from one draw of that coin's bias.

    >>> Z = draw_buffet(5, alpha=3, random_state=0)
    >>> len(Z), bool(Z.any(axis=0).all())
    (5, True)
    """
    n_customers, alpha = check_count("n_customers", n_customers), check_positive("alpha", alpha)
    if n_customers * (10 + alpha * harmonic_number(n_customers)) > MAX_ENTRIES:
        raise ValueError(f"That is over {MAX_ENTRIES:,} entries. Lower n_customers or alpha.")
    rng = as_rng(random_state)
    customers = np.arange(n_customers)
    firsts = np.repeat(customers, rng.poisson(alpha / (customers + 1)))
    biases = rng.beta(1, firsts + 1)
    takes = rng.random((n_customers, len(firsts))) < biases
    return np.where(customers[:, None] > firsts, takes, customers[:, None] == firsts).astype(int)


def draw_popularities(n_dishes: int, alpha: float, random_state: Seed = None) -> np.ndarray:
    """Return the probabilities of the most popular dishes, largest first, by breaking a stick.

    >>> popularities = draw_popularities(4, alpha=2)
    >>> bool((np.diff(popularities) <= 0).all())
    True
    """
    n_dishes = check_count("n_dishes", n_dishes, maximum=MAX_ENTRIES)
    return as_rng(random_state).beta(check_positive("alpha", alpha), 1, n_dishes).cumprod()


def left_ordered(Z: ArrayLike) -> np.ndarray:
    """Drop the empty columns, and sort the rest as binary numbers, the largest first.

    >>> left_ordered([[0, 0, 1], [1, 0, 1]]).tolist()
    [[1, 0], [1, 1]]
    """
    Z = check_binary(Z)
    columns = sorted(Z.T[Z.any(axis=0)], key=np.ndarray.tobytes, reverse=True)
    return np.array(columns, dtype=int).reshape(len(columns), len(Z)).T


def log_buffet_probability(Z: ArrayLike, alpha: float) -> float:
    """Return the log probability that a buffet gives a matrix with the left-ordered form of ``Z``.

    >>> round(math.exp(log_buffet_probability([[1, 0], [1, 1]], alpha=2)), 4)
    0.0498
    """
    Z, alpha = check_binary(Z), check_positive("alpha", alpha)
    n_customers, counts = len(Z), Z.sum(axis=0)
    copies = Counter(column.tobytes() for column in np.packbits(Z, axis=0).T[counts > 0])
    counts = counts[counts > 0]
    dishes = gammaln(n_customers - counts + 1) + gammaln(counts) - gammaln(n_customers + 1)
    orders = sum(math.lgamma(n + 1) for n in copies.values())
    return float(np.sum(math.log(alpha) + dishes) - alpha * harmonic_number(n_customers) - orders)


def check_binary(Z: ArrayLike) -> np.ndarray:
    """Return ``Z`` as a Boolean array, if it is a matrix of zeros and ones."""
    Z = np.asarray(Z)
    if Z.ndim != 2:
        raise ValueError(f"Z must be a matrix with a row for each customer, not {Z.ndim}-D.")
    if Z.dtype != bool and not np.isin(Z, (0, 1)).all():
        raise ValueError("Z must hold only zeros and ones.")
    return Z.astype(bool, copy=False)
