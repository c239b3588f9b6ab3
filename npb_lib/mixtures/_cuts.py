"""Quick guesses at how a cloud of points falls apart, from which the search starts its trials."""

from collections.abc import Iterator

import numpy as np
from scipy.cluster.vq import vq
from sklearn.cluster import kmeans_plusplus

#: On so few points a trial is cheap and the evidence is thin, so more cuts are tried.
FEW = 400


def plain_cuts(points: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Yield ways to label centred points, as starts for a trial."""
    flattest = _flattest_column(points)
    yield (flattest > 0).astype(int)
    if 12 <= len(points) <= FEW:  # too few to show that a row of humps is not Gaussian
        yield k_means(flattest[:, None], 5, rng)
    yield k_means(points, 2, rng)
    if len(points) >= 12:
        yield k_means(points, min(8, len(points) // 4), rng)


def whitened_cuts(points: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Yield more labellings, after making the cloud round: they find long thin clusters."""
    variances, axes = np.linalg.eigh(points.T @ points)
    points = points @ (axes / np.sqrt(np.maximum(variances, 1e-12 * variances[-1])))
    yield (_flattest_column(points) > 0).astype(int)
    lengths = np.einsum("nd,nd->n", points, points)
    yield (points @ points[lengths.argmax()] > 0.6 * lengths.max()).astype(int)
    if 12 <= len(points) <= 5 * FEW:
        yield k_means(points, 3, rng)


def _flattest_column(points: np.ndarray) -> np.ndarray:
    """Two humps side by side have a low kurtosis, however wide the other columns are."""
    squares = points**2
    flatness = squares.sum(axis=0) ** 2 / ((squares**2).sum(axis=0) + 1e-300)
    return points[:, flatness.argmax()]


def k_means(points: np.ndarray, n_centres: int, rng: np.random.Generator) -> np.ndarray:
    """Return the labels after a few steps of k-means, at a fraction of the cost of ``KMeans``."""
    centres, _ = kmeans_plusplus(points, n_centres, random_state=int(rng.integers(2**31)))
    for _ in range(4):
        labels, _ = vq(points, centres, check_finite=False)
        member = labels == np.arange(n_centres)[:, None]
        centres = member @ points / np.maximum(member.sum(axis=1), 1)[:, None]
    return labels
