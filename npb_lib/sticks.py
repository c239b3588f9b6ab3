"""Stick-breaking: the weights of a Dirichlet process (chapter 5).

Break ``k`` takes the fraction v_k ~ Beta(1 - discount, alpha + k discount) of what is left of a
stick of length 1. The discount is 0 for a Dirichlet process; chapter 9 puts it to use.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from npb_lib._core.validation import (
    Seed,
    as_rng,
    check_concentration,
    check_count,
    check_positive,
    check_process,
)
from npb_lib.compiled import formula


def stick_weights(fractions: ArrayLike) -> np.ndarray:
    """Return the lengths of the pieces that these fractions break off, for each row.

    They sum to less than 1, unless a fraction is 1.

    >>> stick_weights([0.5, 0.25, 1]).tolist()
    [0.5, 0.125, 0.375]
    """
    fractions = np.asarray(fractions, dtype=float)
    if fractions.ndim == 0 or not ((fractions >= 0) & (fractions <= 1)).all():
        raise ValueError("fractions must be a sequence of numbers from 0 to 1.")
    weights = fractions.copy()
    weights[..., 1:] *= np.cumprod(1 - fractions[..., :-1], axis=-1)
    return weights


def draw_weights(
    alpha: float,
    n_sticks: int,
    discount: float = 0.0,
    size: int | None = None,
    random_state: Seed = None,
) -> np.ndarray:
    """Draw the first ``n_sticks`` weights, or ``size`` rows of them. The rest is left over.

    >>> draw_weights(2.0, n_sticks=5, size=3).shape
    (3, 5)
    """
    taken, left = _breaks(alpha, n_sticks, discount)
    shape = left.shape if size is None else (check_count("size", size), len(left))
    return stick_weights(as_rng(random_state).beta(taken, left, size=shape))


def expected_weights(alpha: float, n_sticks: int, discount: float = 0.0) -> np.ndarray:
    """Return the mean of each of the first ``n_sticks`` weights.

    >>> expected_weights(1.0, 3).tolist()
    [0.5, 0.25, 0.125]
    """
    taken, left = _breaks(alpha, n_sticks, discount)
    return stick_weights(taken / (taken + left))  # the fractions are independent


def expected_remainder(alpha: float, n_sticks: int, discount: float = 0.0) -> float:
    """Return the mean length that is left after ``n_sticks`` breaks.

    >>> expected_remainder(1.0, 3)
    0.125
    """
    taken, left = _breaks(alpha, n_sticks, discount)
    return float(np.prod(left / (taken + left)))


def sticks_needed(alpha: float, tolerance: float) -> int:
    """Return the fewest breaks that leave ``tolerance`` or less on average, with no discount.

    >>> sticks_needed(10.0, 0.001)
    73
    """
    alpha, tolerance = check_concentration("alpha", alpha), check_positive("tolerance", tolerance)
    if tolerance >= 1:
        return 0
    return max(1, math.ceil(-math.log(tolerance) / math.log1p(1 / alpha) - 1e-9))


@formula
def break_stick(
    unused: float, concentration: float, rng: np.random.Generator
) -> tuple[float, float]:
    """Break once more: return a new atom's piece of the ``unused`` weight, and what is left.

    Samplers that keep a Dirichlet process's weights do this when an atom is first used.
    """
    fraction = rng.beta(1.0, concentration)
    return fraction * unused, (1 - fraction) * unused


def fraction_parameters(alpha: float, discount: float, k: int | np.ndarray) -> tuple:
    """Return the two parameters of the Beta distribution of break ``k``, counting from 1."""
    return 1 - discount, alpha + k * discount


def _breaks(alpha: float, n_sticks: int, discount: float) -> tuple[float, np.ndarray]:
    numbers = np.arange(1, check_count("n_sticks", n_sticks) + 1)
    return fraction_parameters(*check_process(alpha, discount), numbers)
