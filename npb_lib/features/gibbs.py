"""Collapsed Gibbs sampling for the linear-Gaussian model, one row at a time (chapter 15)."""

import math

import numpy as np

from npb_lib.compiled import inlined, jit
from npb_lib.features._posterior import (
    Buffet,
    Row,
    add_own_features,
    drop_own_features,
    flip_entry,
    open_buffet,
    predict_row,
    shuffle_features,
    update_posterior,
)
from npb_lib.features.model import Hyperparameters
from npb_lib.sampling import draw_from_logs

#: An option this many nats below the best has less probability than a float can resolve.
NEGLIGIBLE = 40.0
#: The signs with which a row joins the posterior of the weights, and leaves it.
JOIN, LEAVE = 1.0, -1.0


@jit(inline="always")
def redraw_row(
    buffet: Buffet,
    row: Row,
    hyper: Hyperparameters,
    rng: np.random.Generator,
) -> None:
    """Redraw one row's features, as if it were the last to arrive."""
    update_posterior(buffet, row, hyper.sigma_x, LEAVE)
    n_own = drop_own_features(buffet)
    predict_row(buffet, row)
    n_shared = shuffle_features(buffet, rng)
    for k in buffet.order[:n_shared]:
        redraw_shared_feature(buffet, row, k, n_own, hyper, rng)
    n_own = draw_number_of_own(buffet, row, hyper, rng)
    add_own_features(buffet, row, n_own, hyper.sigma_a)
    update_posterior(buffet, row, hyper.sigma_x, JOIN)


@inlined
def redraw_shared_feature(
    buffet: Buffet, row: Row, k: int, n_own: int, hyper: Hyperparameters, rng: np.random.Generator
) -> None:
    """Flip whether the row has feature ``k``, with the odds that the other entries give that."""
    sign = -1.0 if row.z[k] else 1.0
    variance = row.variance[0] + 2 * sign * row.gain[k] + buffet.covariance[k, k]
    squares_now, squares = 0.0, 0.0
    for d in range(len(row.x)):
        error = row.error[d] - sign * buffet.mean[k, d]
        squares_now += row.error[d] * row.error[d]
        squares += error * error
    log_odds = sign * math.log(buffet.counts[k] / (len(buffet.Z) - buffet.counts[k]))
    log_odds += log_density(squares, variance, n_own, len(row.x), hyper)
    log_odds -= log_density(squares_now, row.variance[0], n_own, len(row.x), hyper)
    if rng.logistic() < log_odds:
        flip_entry(buffet, row, k, sign, variance)


@inlined
def draw_number_of_own(
    buffet: Buffet, row: Row, hyper: Hyperparameters, rng: np.random.Generator
) -> int:
    """Draw how many features the row has to itself, up to the number that still fit."""
    rate, logs, squares = hyper.alpha / len(buffet.Z), buffet.logs, 0.0
    for d in range(len(row.x)):
        squares += row.error[d] * row.error[d]
    log_prior, best, n_options = 0.0, -math.inf, 0
    for j in range(len(logs) - buffet.size[0]):
        logs[j] = log_prior + log_density(squares, row.variance[0], j, len(row.x), hyper)
        if j > rate and logs[j] < best - NEGLIGIBLE:  # from here on they only fall
            break
        best, n_options = max(best, logs[j]), j + 1
        log_prior += math.log(rate / (j + 1))
    return draw_from_logs(logs[:n_options], rng)


@inlined
def log_density(
    squares: float, shared_variance: float, n_own: int, n_columns: int, hyper: Hyperparameters
) -> float:
    """Return log f(z, j), less a constant, for a row whose errors have this sum of squares."""
    _, sigma_x, sigma_a = hyper
    variance = shared_variance + n_own * sigma_a * sigma_a + sigma_x * sigma_x
    return -(n_columns * math.log(variance) + squares / variance) / 2


def sweep(
    X: np.ndarray,
    Z: np.ndarray,
    hyper: Hyperparameters,
    max_features: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Redraw every row of the Boolean matrix ``Z``, which has no empty column, and return it.

    The chain keeps the posterior, given that there are at most ``max_features`` features.
    """
    hyper = Hyperparameters(*map(float, hyper))
    buffet = open_buffet(X, Z, hyper, max_features)
    _redraw_rows(buffet, X, np.empty(X.shape[1]), np.empty(max_features), np.empty(1), hyper, rng)
    return buffet.Z[:, : buffet.size[0]].copy()


@jit(fastmath={"reassoc", "contract"})
def _redraw_rows(
    buffet: Buffet,
    X: np.ndarray,
    error: np.ndarray,
    gain: np.ndarray,
    variance: np.ndarray,
    hyper: Hyperparameters,
    rng: np.random.Generator,
) -> None:
    for i in range(len(X)):
        redraw_row(buffet, Row(X[i], buffet.Z[i], error, gain, variance), hyper, rng)
