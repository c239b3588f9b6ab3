"""The conjugate prior of a Gaussian with unknown mean and covariance, in closed form.

All that a Gaussian needs to know of a point is its *features*: 1, the coordinates, and their
products. A cluster's *statistics* are the sum of its points' features. Every formula here is
linear in the features, so one matrix product serves all clusters and a block of points.
"""

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.special import digamma, gammaln

from npb_lib._core.validation import check_number

#: Squares are enlarged by this fraction, so that rounding cannot make a variance negative.
BLUR = 1e-11
#: A block of features holds about this many numbers, so that it stays in the processor's cache.
BLOCK = 2**16


class NormalInverseWishart(NamedTuple):
    """A distribution over a Gaussian's mean and covariance.

    The covariance is ``InverseWishart(nu, scale)``, and given it the mean is
    ``Normal(mean, covariance / kappa)``. The posteriors of K clusters are held together, with a
    first axis of length K on every field.
    """

    #: Where cluster means are expected. Shape (D,), or one number for every column.
    mean: Any
    #: How many observations that expectation is worth.
    kappa: Any
    #: How many observations the expectation of the covariance is worth. More than D - 1.
    nu: Any
    #: The scatter of those observations: covariances are near ``scale / nu``. Shape (D, D),
    #: or its diagonal, or one number for the whole diagonal.
    scale: Any


def check_prior(prior: NormalInverseWishart, n_dims: int) -> NormalInverseWishart:
    """Return a valid prior with full arrays. One number may stand for the mean or the scale."""
    if not isinstance(prior, NormalInverseWishart):
        raise TypeError(f"prior must be a NormalInverseWishart, not a {type(prior).__name__}.")
    mean, scale = np.asarray(prior.mean, float), np.asarray(prior.scale, float)
    if mean.shape not in {(), (n_dims,)} or not np.isfinite(mean).all():
        raise ValueError(f"prior.mean must be one finite number, or {n_dims}, not {prior.mean}.")
    if scale.shape in {(), (n_dims,)}:
        scale = np.diag(np.broadcast_to(scale, n_dims))
    valid = scale.shape == (n_dims, n_dims) and np.isfinite(scale).all()
    if valid := valid and (scale.diagonal() > 0).all():
        widths = np.sqrt(scale.diagonal())
        unit = scale / widths / widths[:, None]
        valid = np.allclose(unit, unit.T) and np.linalg.eigvalsh(unit)[0] > 1e-10
    if not valid:
        raise ValueError(
            f"prior.scale must be one positive number, or {n_dims}, or a symmetric positive "
            f"definite {n_dims} by {n_dims} matrix, not {prior.scale}."
        )
    kappa = check_number("prior.kappa", prior.kappa, 1e-10, 1e10)
    nu = check_number("prior.nu", prior.nu, n_dims - 0.99, 1e10)
    return NormalInverseWishart(np.full(n_dims, mean), kappa, nu, (scale + scale.T) / 2)


@functools.cache
def _pairs(n_dims: int) -> tuple[np.ndarray, np.ndarray]:
    return np.triu_indices(n_dims)


def feature_blocks(X: np.ndarray, n_clusters: int) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield a few rows of ``X`` at a time, as a slice and their features, one column a point."""
    n_dims = X.shape[1]
    n_features = (n_dims + 1) * (n_dims + 2) // 2
    length = max(128, BLOCK // max(n_features, n_clusters))
    for start in range(0, len(X), length):
        rows = slice(start, start + length)
        features = np.empty((n_features, len(X[rows])))
        features[0] = 1
        coordinates = features[1 : n_dims + 1]
        coordinates[:] = X[rows].T
        row = n_dims + 1
        for d in range(n_dims):
            np.multiply(coordinates[d:], coordinates[d], out=features[row : row + n_dims - d])
            features[row] *= 1 + BLUR
            row += n_dims - d
        yield rows, features


def cluster_statistics(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return one row of statistics for each label in use, in order. Column 0 is the size."""
    used = np.flatnonzero(np.bincount(labels))[:, None]
    blocks = feature_blocks(X, len(used))
    return np.asarray(sum((labels[rows] == used) @ features.T for rows, features in blocks))


def posterior(prior: NormalInverseWishart, statistics: np.ndarray) -> NormalInverseWishart:
    """Return each cluster's posterior. A row of zeros gives the prior back."""
    n_dims = len(prior.mean)
    sizes, totals = statistics[:, 0], statistics[:, 1 : n_dims + 1]
    first, second = _pairs(n_dims)
    products = np.empty((len(sizes), n_dims, n_dims))
    products[:, first, second] = products[:, second, first] = statistics[:, n_dims + 1 :]
    averages = totals / np.maximum(sizes, 1e-300)[:, None]
    scatter = products - totals[:, :, None] * averages[:, None]
    kappa, shift = prior.kappa + sizes, averages - prior.mean
    surprise = (prior.kappa * sizes / kappa)[:, None, None] * shift[:, :, None] * shift[:, None]
    mean = (prior.kappa * prior.mean + totals) / kappa[:, None]
    return NormalInverseWishart(mean, kappa, prior.nu + sizes, prior.scale + scatter + surprise)


def log_marginal(prior: NormalInverseWishart, statistics: np.ndarray) -> np.ndarray:
    """Return the log density of each cluster's points, with its parameters integrated out."""
    constant = statistics[:, 0] * len(prior.mean) / 2 * np.log(np.pi)
    return _log_normaliser(posterior(prior, statistics)) - _log_normaliser(prior) - constant


def log_predictive(
    clusters: NormalInverseWishart, weights: np.ndarray, X: np.ndarray
) -> Iterator[np.ndarray]:
    """Yield, block by block, the log of weight times Student-t density (clusters, points)."""
    mean, kappa, nu, scale = clusters
    n_dims, shrink = mean.shape[1], kappa / (kappa + 1)
    peak = np.log(weights) + gammaln((nu + 1) / 2) - gammaln((nu + 1 - n_dims) / 2)
    peak += (n_dims * np.log(shrink / np.pi) - _log_det(scale)) / 2
    coefficients = shrink[:, None] * _squared_distance(clusters)
    for _, features in feature_blocks(X, len(nu)):
        distances = np.maximum(coefficients @ features, 0)
        yield peak[:, None] - (nu[:, None] + 1) / 2 * np.log1p(distances)


def expected_log_likelihood(clusters: NormalInverseWishart) -> np.ndarray:
    """Return the matrix that turns features into each cluster's expected log Gaussian density."""
    mean, kappa, nu, scale = clusters
    n_dims = mean.shape[1]
    digammas = digamma((nu[:, None] - np.arange(n_dims)) / 2).sum(axis=1)
    coefficients = -nu[:, None] / 2 * _squared_distance(clusters)
    coefficients[:, 0] += (digammas - _log_det(scale) - n_dims * (np.log(np.pi) + 1 / kappa)) / 2
    return coefficients


def _squared_distance(clusters: NormalInverseWishart) -> np.ndarray:
    """Return the matrix that turns features into ``(x - mean) @ inv(scale) @ (x - mean)``."""
    inverse = np.linalg.inv(clusters.scale)
    first, second = _pairs(inverse.shape[1])
    pulled = np.einsum("kde,ke->kd", inverse, clusters.mean)
    constant = (pulled * clusters.mean).sum(axis=1, keepdims=True)
    products = (inverse[:, first, second] + inverse[:, second, first]) / (1 + (first == second))
    return np.concatenate([constant, -2 * pulled, products], axis=1)


def _log_normaliser(distribution: NormalInverseWishart) -> np.ndarray:
    mean, kappa, nu, scale = distribution
    n_dims = mean.shape[-1]
    gammas = gammaln(np.subtract.outer(nu, np.arange(n_dims)) / 2).sum(axis=-1)
    return gammas - nu / 2 * _log_det(scale) - n_dims / 2 * np.log(kappa)


def _log_det(matrices: np.ndarray) -> np.ndarray:
    return np.linalg.slogdet(matrices).logabsdet
