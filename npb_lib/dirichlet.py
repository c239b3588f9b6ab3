"""The Dirichlet distribution, the Dirichlet-multinomial and the Pólya urn (chapter 2).

``pseudocounts`` holds one positive number for each category. Beside ``counts``, it may be a
single number, which is then the pseudocount *of each* category, not their total.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import gammaln, softmax, xlogy

from npb_lib._core.validation import Seed, as_rng, check_count
from npb_lib.compiled import formula

#: Pseudocounts lie from ``1 / LIMIT`` to ``LIMIT``, so that no sum or ratio overflows.
LIMIT = 1e300


def log_density(theta: ArrayLike, pseudocounts: ArrayLike) -> Any:
    """Return the log of the Dirichlet density at ``theta``, or at each of its rows.

    Every entry of ``theta`` must be above 0: on the edge of the simplex there may be no limit.

    >>> np.exp(log_density([0.2, 0.3, 0.5], [1, 1, 1])).round(6).item()
    2.0
    """
    theta = np.asarray(theta, dtype=float)
    if theta.ndim == 0 or not ((theta > 0).all() and np.allclose(theta.sum(axis=-1), 1)):
        raise ValueError("theta must hold probabilities that are above 0 and sum to 1.")
    alphas = check_pseudocounts(pseudocounts, theta.shape[-1])
    return gammaln(alphas.sum()) - gammaln(alphas).sum() + xlogy(alphas - 1, theta).sum(axis=-1)


def draw_dirichlet(
    pseudocounts: ArrayLike, size: int | None = None, random_state: Seed = None
) -> np.ndarray:
    """Draw one vector of probabilities, or ``size`` of them as rows.

    A Gamma draw with a tiny pseudocount a rounds to 0, so we draw its log:
    if g ~ Gamma(a + 1) and u is uniform, then g u^(1/a) ~ Gamma(a).

    >>> draw_dirichlet([1e-9, 1e-9, 1e-9]).max().round(3).item()
    1.0
    """
    alphas, rng = check_pseudocounts(pseudocounts), as_rng(random_state)
    rows = () if size is None else (check_count("size", size),)
    log_g = np.log(rng.gamma(alphas + 1, size=(*rows, len(alphas))))
    log_u = -rng.exponential(size=log_g.shape)
    return softmax(log_g + log_u / alphas, axis=-1)  # exp, then normalise


def predictive(counts: ArrayLike, pseudocounts: ArrayLike) -> np.ndarray:
    """Return the probability of each category at the next draw, for each row of ``counts``.

    This is also the posterior mean.

    >>> predictive([3, 1, 0], [2, 1, 1]).tolist()
    [0.625, 0.25, 0.125]
    """
    observed = check_counts(counts)
    posterior = observed + check_pseudocounts(pseudocounts, observed.shape[-1])
    return posterior / posterior.sum(axis=-1, keepdims=True)


def log_marginal_likelihood(counts: Any, pseudocounts: ArrayLike) -> Any:
    """Return the log probability of *one sequence* with these counts, with theta integrated out.

    There is no multinomial coefficient. A matrix of counts, dense or sparse, gives one value for
    each row. Only the counts above 0 cost a call to the gamma function.

    >>> np.exp(log_marginal_likelihood([[2, 0], [1, 1]], 1.0)).round(4).tolist()
    [0.3333, 0.1667]
    """
    if sparse.issparse(counts):
        table = sparse.coo_array(counts, dtype=float, copy=True)
        table.sum_duplicates()
        shape, values = table.shape, check_counts(table.data)
        cells = np.ravel_multi_index(table.coords, shape)[values > 0]
        values = values[values > 0]
    else:
        dense = check_counts(counts)
        shape, cells = dense.shape, np.flatnonzero(dense > 0)
        values = dense.ravel()[cells]
    alphas = check_pseudocounts(pseudocounts, shape[-1])
    rows, columns = np.divmod(cells, shape[-1])
    n_rows = int(np.prod(shape[:-1]))
    numerators = np.bincount(rows, log_rising(alphas[columns], values), n_rows)
    denominators = log_rising(alphas.sum(), np.bincount(rows, values, n_rows))
    return (numerators - denominators).reshape(shape[:-1])[()]


@formula
def log_rising(start: Any, n_factors: Any) -> Any:
    """Return the log of start (start + 1) ... (start + n_factors - 1), for numbers or arrays.

    The arguments are not checked.

    >>> round(float(np.exp(log_rising(3.0, 2))), 9)
    12.0
    """
    small, large = np.minimum(start, 1000.0), np.maximum(start, 1000.0)
    by_gamma = gammaln(small + n_factors) - gammaln(small)
    # For a large start those two are huge and nearly equal. Stirling's series keeps the digits.
    end = large + n_factors
    by_series = n_factors * (np.log(end) - 1 - 1 / end / large / 12)
    by_series += (large - 0.5) * np.log1p(n_factors / large)
    return (start < 1000) * by_gamma + (start >= 1000) * by_series


def polya_urn(pseudocounts: ArrayLike, n_draws: int, random_state: Seed = None) -> np.ndarray:
    """Return the colours of ``n_draws`` draws from a Pólya urn, numbered from 0.

    Each draw either copies an earlier one, chosen uniformly, or comes fresh from the prior's
    mean. This takes the same time per draw however many colours there are.

    >>> len(polya_urn([1, 1, 1], 10))
    10
    """
    alphas, rng = check_pseudocounts(pseudocounts), as_rng(random_state)
    n_draws = check_count("n_draws", n_draws)
    concentration = alphas.sum()
    colours = rng.choice(len(alphas), size=n_draws, p=alphas / concentration).tolist()
    for i, uniform in enumerate(rng.random(n_draws).tolist()):
        ball = uniform * (i + concentration)
        if ball < i:  # one of the i balls that were added, and not one of the original ones
            colours[i] = colours[int(ball)]
    return np.array(colours, dtype=np.int64)


def check_counts(counts: ArrayLike) -> np.ndarray:
    """Return ``counts`` as a float array. They may be fractional, as expected counts are."""
    if sparse.issparse(counts):
        raise TypeError("counts must be dense here. Call its .toarray() first.")
    array = np.asarray(counts, dtype=float)
    if array.ndim == 0:
        raise ValueError("counts must have one entry for each category, not be a single number.")
    if array.size and not 0 <= array.min() <= array.max() <= 2**53:
        raise ValueError("counts must be numbers from 0 to 2**53, with no NaN.")
    return array


def check_pseudocounts(pseudocounts: ArrayLike, n_categories: int | None = None) -> np.ndarray:
    """Return a float array with one valid pseudocount for each category."""
    alphas = np.asarray(pseudocounts, dtype=float)
    if alphas.ndim == 0 and n_categories is not None:
        alphas = np.broadcast_to(alphas, n_categories)
    if alphas.ndim != 1 or len(alphas) == 0 or n_categories not in (None, len(alphas)):
        raise ValueError(
            f"pseudocounts must have one entry for each of {n_categories or 'one or more'} "
            f"categories, not shape {alphas.shape}."
        )
    if not 1 / LIMIT <= alphas.min() <= alphas.max() <= LIMIT:
        raise ValueError(
            f"pseudocounts must be greater than 0 (from {1 / LIMIT:.0e} to {LIMIT:.0e}), "
            f"but they run from {alphas.min()} to {alphas.max()}."
        )
    return alphas
