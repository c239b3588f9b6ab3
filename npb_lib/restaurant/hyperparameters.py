"""Learning the concentration and the discount from a seating, by slice sampling (Neal, 2003)."""

import math

import numpy as np
from numpy.typing import ArrayLike

from npb_lib._core.validation import check_count, check_positive, check_process
from npb_lib.compiled import jit
from npb_lib.restaurant.layout import Restaurants
from npb_lib.restaurant.likelihood import Summary, log_likelihood, summarise

#: The two parameters of a Gamma prior (shape, rate) or of a Beta prior.
Prior = tuple[float, float]

#: The concentration's prior is cut off at exp(-230) and exp(230), about 1e-100 and 1e100.
LOG_LIMIT = 230.0


@jit
def _log_posterior(
    summary: Summary, value: float, other: float, of_discount: bool, prior: Prior
) -> float:
    """Return the log density of the discount, or of the log concentration, given the other."""
    if of_discount:
        if not max(0.0, -other) < value < 1:
            return -math.inf
        log_prior = (prior[0] - 1) * math.log(value) + (prior[1] - 1) * math.log1p(-value)
        return log_prior + log_likelihood(summary, other, value)
    if abs(value) > LOG_LIMIT:
        return -math.inf
    log_prior = prior[0] * value - prior[1] * math.exp(value)  # with the Jacobian of the log
    return log_prior + log_likelihood(summary, math.exp(value), other)


@jit
def _slice_step(
    summary: Summary,
    value: float,
    other: float,
    of_discount: bool,
    prior: Prior,
    rng: np.random.Generator,
) -> float:
    """Draw a height under the density, then shrink a window until a point in it is that high."""
    height = _log_posterior(summary, value, other, of_discount, prior) + math.log1p(-rng.random())
    width = 2.0 if of_discount else 10.0
    low = value - width * rng.random()
    high = low + width
    while high - low > 1e-12:
        proposal = low + (high - low) * rng.random()
        if _log_posterior(summary, proposal, other, of_discount, prior) > height:
            return proposal
        if proposal < value:
            low = proposal
        else:
            high = proposal
    return value


def check_prior(name: str, prior: Prior | None) -> Prior | None:
    """Return a prior as two floats, if both are positive. None stays None."""
    if prior is None:
        return None
    if not isinstance(prior, tuple | list | np.ndarray) or len(prior) != 2:
        raise TypeError(f"{name} must be a pair of positive numbers, not {prior!r}.")
    return check_positive(f"{name}[0]", prior[0]), check_positive(f"{name}[1]", prior[1])


def resample_parameters(
    summary: Summary,
    concentration: float,
    discount: float,
    rng: np.random.Generator,
    concentration_prior: Prior | None,
    discount_prior: Prior | None,
) -> tuple[float, float]:
    """Return the next (concentration, discount) of a chain on their posterior, for one level.

    The priors must have come from :func:`check_prior`.
    """
    concentration, discount = check_process(concentration, discount, "concentration")
    if concentration_prior is not None:
        if concentration <= 0 or abs(math.log(concentration)) > LOG_LIMIT:
            raise ValueError(f"A learnt concentration must be 1e-99 to 1e99, not {concentration}.")
        start = math.log(concentration)
        concentration = math.exp(
            _slice_step(summary, start, discount, False, concentration_prior, rng)
        )
    if discount_prior is not None:
        discount = _slice_step(summary, discount, concentration, True, discount_prior, rng)
    return concentration, discount


def resample_hyperparameters(
    restaurants: Restaurants,
    rng: np.random.Generator,
    *,
    strength_prior: Prior | None = (1.0, 1.0),
    discount_prior: Prior | None = None,
    n_steps: int = 1,
) -> float:
    """Update each level's parameters in place, and return the new log probability of the seating.

    Parameters
    ----------
    strength_prior
        The shape and rate of a Gamma prior on each concentration, or None to leave them.
    discount_prior
        The parameters of a Beta prior, such as ``(1, 1)``, or None to leave the discounts.
    n_steps
        How many updates to make. They share one pass over the restaurants.
    """
    check_count("n_steps", n_steps, minimum=1)
    strength_prior = check_prior("strength_prior", strength_prior)
    discount_prior = check_prior("discount_prior", discount_prior)
    log_probability = 0.0
    for level, summary in enumerate(summarise(restaurants)):
        concentration, discount = restaurants.levels[level].item()
        for _ in range(n_steps):
            concentration, discount = resample_parameters(
                summary, concentration, discount, rng, strength_prior, discount_prior
            )
        restaurants.levels[level] = concentration, discount
        log_probability += log_likelihood(summary, concentration, discount)
    return log_probability


def resample_concentration(
    concentration: float,
    customers: ArrayLike,
    tables: ArrayLike,
    rng: np.random.Generator,
    prior: Prior = (1.0, 1.0),
) -> float:
    """Return the next concentration of a Dirichlet process, in a chain on its posterior.

    Parameters
    ----------
    customers, tables
        The two counts of one restaurant, or arrays of them for restaurants that share the
        concentration. Only the sum of ``tables`` matters, so the sum alone will do.
    prior
        The shape and rate of a Gamma prior.

    Examples
    --------
    >>> resample_concentration(1.0, customers=100, tables=7, rng=np.random.default_rng()) > 0
    True
    """
    counts = [np.asarray(values).ravel() for values in (customers, tables)]
    if any(
        values.size and (values.dtype.kind not in "iu" or values.min() < 0) for values in counts
    ):
        raise ValueError("customers and tables must be integers, 0 or more.")
    occupied, n_tables = counts[0][counts[0] > 0], int(counts[1].sum())
    if not len(occupied) <= n_tables <= occupied.sum():
        raise ValueError(
            f"{occupied.sum()} customers in {len(occupied)} restaurants "
            f"can't fill {n_tables} tables."
        )
    rows = np.ones((len(occupied) + 1, 2), np.int64)
    # With no discount, each table but a restaurant's first gives the same factor, wherever it is,
    # and the sizes of the tables say nothing about the concentration.
    rows[0, 0], rows[1:, 0] = n_tables - len(occupied) + 1, occupied
    summary = Summary(customers=rows[1:], tables=rows[:1], table_sizes=rows[:0])
    return resample_parameters(summary, concentration, 0, rng, check_prior("prior", prior), None)[0]
