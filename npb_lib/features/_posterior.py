"""The posterior of the weights, kept up to date as rows and features come and go (chapter 15).

It sums up all the other rows, and a row can leave it or join it in K² + K D steps (Doshi-Velez and
Ghahramani, 2009). The arrays have a fixed capacity. The features in use come first, and every entry
beyond them is 0.
"""

from typing import NamedTuple

import numpy as np

from npb_lib.compiled import inlined
from npb_lib.features.model import Hyperparameters, weight_posterior


class Buffet(NamedTuple):
    """Who has which feature, how many rows have each, and the posterior of their weights."""

    Z: np.ndarray
    counts: np.ndarray
    mean: np.ndarray
    covariance: np.ndarray
    #: One number: how many features are in use.
    size: np.ndarray
    #: Buffers, for the order of a scan and for the log weights of a draw.
    order: np.ndarray
    logs: np.ndarray


class Row(NamedTuple):
    """One row's data and features, and what :func:`predict_row` works out from them."""

    x: np.ndarray
    z: np.ndarray
    #: ``x - z @ mean``.
    error: np.ndarray
    #: ``covariance @ z``.
    gain: np.ndarray
    #: One number: ``z @ covariance @ z``, the variance that the weights add to each column.
    variance: np.ndarray


def open_buffet(X: np.ndarray, Z: np.ndarray, hyper: Hyperparameters, capacity: int) -> Buffet:
    """Compute the posterior from all the rows, which also clears away any rounding errors."""
    K = Z.shape[1]
    buffet = Buffet(
        np.zeros((len(X), capacity), dtype=bool),
        np.zeros(capacity, dtype=np.int64),
        np.zeros((capacity, X.shape[1])),
        np.zeros((capacity, capacity)),
        np.array([K], dtype=np.int64),
        np.zeros(capacity, dtype=np.int64),
        np.zeros(capacity + 1),
    )
    buffet.Z[:, :K], buffet.counts[:K] = Z, Z.sum(axis=0)
    posterior = weight_posterior(X, Z, hyper.sigma_x, hyper.sigma_a)
    buffet.mean[:K], buffet.covariance[:K, :K] = posterior
    return buffet


@inlined
def predict_row(buffet: Buffet, row: Row) -> None:
    """Fill in the row's error, gain and variance."""
    K, D = buffet.size[0], len(row.x)
    for d in range(D):
        row.error[d] = row.x[d]
    for k in range(K):
        row.gain[k] = 0.0
    for k in range(K):
        if row.z[k]:
            _add(row.error, -1.0, buffet.mean[k], D)
            _add(row.gain, 1.0, buffet.covariance[k], K)
    variance = 0.0
    for k in range(K):
        variance += row.z[k] * row.gain[k]
    row.variance[0] = variance


@inlined
def update_posterior(buffet: Buffet, row: Row, sigma_x: float, sign: float) -> None:
    """Let the posterior and the counts learn from a row (sign 1), or forget it (-1)."""
    predict_row(buffet, row)
    for k in range(buffet.size[0]):
        step = row.gain[k] / (row.variance[0] + sign * sigma_x * sigma_x)
        _add(buffet.mean[k], step, row.error, len(row.x))
        _add(buffet.covariance[k], -step, row.gain, buffet.size[0])
        buffet.counts[k] += int(sign) * row.z[k]


@inlined
def flip_entry(buffet: Buffet, row: Row, k: int, sign: float, variance: float) -> None:
    """Give the row feature ``k`` (sign 1) or take it away (-1), which leaves it this variance."""
    row.z[k], row.variance[0] = sign > 0, variance
    _add(row.error, -sign, buffet.mean[k], len(row.x))
    _add(row.gain, sign, buffet.covariance[k], buffet.size[0])


@inlined
def drop_own_features(buffet: Buffet) -> int:
    """Delete each feature that no counted row has. Return how many there were.

    The last feature takes its place.
    """
    Z, counts, mean, covariance = buffet.Z, buffet.counts, buffet.mean, buffet.covariance
    before = last = buffet.size[0]
    for k in range(before - 1, -1, -1):
        if counts[k] == 0:
            last -= 1
            counts[k], counts[last] = counts[last], 0
            for i in range(len(Z)):
                Z[i, k], Z[i, last] = Z[i, last], False
            for d in range(mean.shape[1]):
                mean[k, d], mean[last, d] = mean[last, d], 0.0
            for other in range(last + 1):
                covariance[other, k], covariance[other, last] = covariance[other, last], 0.0
            for other in range(last):
                covariance[k, other], covariance[last, other] = covariance[last, other], 0.0
    buffet.size[0] = last
    return before - last


@inlined
def add_own_features(buffet: Buffet, row: Row, n_own: int, sigma_a: float) -> None:
    """Give the row new features, whose weights have their prior."""
    for k in range(buffet.size[0], buffet.size[0] + n_own):
        row.z[k] = True
        buffet.covariance[k, k] = sigma_a * sigma_a
    buffet.size[0] += n_own


@inlined
def shuffle_features(buffet: Buffet, rng: np.random.Generator) -> int:
    """Put the features in use in ``buffet.order``, in random order. Return their number."""
    for k in range(buffet.size[0]):
        other = int(rng.random() * (k + 1))
        buffet.order[k] = buffet.order[other]
        buffet.order[other] = k
    return buffet.size[0]


@inlined
def _add(target: np.ndarray, factor: float, source: np.ndarray, n: int) -> None:
    for index in range(n):
        target[index] += factor * source[index]
