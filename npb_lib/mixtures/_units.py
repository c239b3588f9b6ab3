"""The units in which a Gaussian mixture is fitted, so that the data need no scaling."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import qr
from scipy.stats import norm

from npb_lib.mixtures.normal_wishart import NormalInverseWishart

#: No point may lie more than this many of a column's typical deviations from its median.
FARTHEST = 1e30
#: The standard deviation, in standard units, of a column that the others determine.
REDUNDANT_WIDTH = 1e-3


class Units(NamedTuple):
    """A map from the data's columns to centred, scaled and linearly independent ones.

    A constant column, or a copy of another, says nothing about clusters. Left in, it would favour
    large ones, since a large cluster is surer that a variance is zero.
    """

    centre: np.ndarray
    spread: np.ndarray
    #: The columns that the mixture sees.
    kept: np.ndarray
    #: In standard units, every column is ``offset + kept columns @ loadings``.
    loadings: np.ndarray
    offset: np.ndarray

    def standardise(self, X: np.ndarray) -> np.ndarray:
        """Return the columns that the mixture sees."""
        return np.ascontiguousarray(_scaled(X, self.centre, self.spread)[:, self.kept])

    def log_density_change(self, X: np.ndarray) -> np.ndarray:
        """Return what turns the mixture's log density into one of ``X``."""
        scaled = _scaled(X, self.centre, self.spread)
        dropped = np.delete(np.arange(X.shape[1]), self.kept)
        expected = self.offset[dropped] + scaled[:, self.kept] @ self.loadings[:, dropped]
        misfit = norm.logpdf(scaled[:, dropped], expected, REDUNDANT_WIDTH).sum(axis=1)
        return misfit - np.log(self.spread).sum()

    def standardise_prior(self, prior: NormalInverseWishart) -> NormalInverseWishart:
        """Return a prior in standard units. No column may have been dropped."""
        mean = _scaled(prior.mean, self.centre, self.spread)
        widths = np.log10(prior.scale.diagonal()) / 2 - np.log10(self.spread)
        if np.abs(widths).max() > 10 or (np.abs(mean) > 1e6 * 10**widths).any():
            raise ValueError(
                "The prior is on a quite different scale from the data. Give its mean in the "
                "units of X and its scale in their squares, or leave it out to have one fitted."
            )
        return prior._replace(mean=mean, scale=prior.scale / self.spread / self.spread[:, None])

    def restore(self, distribution: NormalInverseWishart) -> NormalInverseWishart:
        """Return a prior, or the clusters' posteriors, in the units of the data."""
        mean = self.centre + self.spread * (self.offset + distribution.mean @ self.loadings)
        stretch = self.loadings * self.spread
        variances = (REDUNDANT_WIDTH * self.spread) ** 2
        variances[self.kept] = 0
        noise = np.multiply.outer(distribution.nu, np.diag(variances + np.finfo(float).tiny))
        scale = stretch.T @ distribution.scale @ stretch + noise
        return distribution._replace(mean=mean, scale=scale)


def choose_units(X: np.ndarray, drop_redundant: bool) -> Units:
    """Return units based on medians, which an outlier cannot move."""
    n_points, n_dims = X.shape
    centre = np.median(X, axis=0)
    spread = np.array([_median_above_zero(np.abs(X[:, d] - centre[d])) for d in range(n_dims)])
    scaled = _scaled(X, centre, spread)
    varying = np.flatnonzero(scaled.any(axis=0))
    kept = varying if drop_redundant and len(varying) else np.arange(n_dims)
    loadings, offset = np.eye(n_dims)[kept], np.zeros(n_dims)
    if drop_redundant and len(varying) > 1 and n_points > 2 * n_dims:
        origin = scaled[np.einsum("nd,nd->n", scaled, scaled).argmin()].copy()
        scaled -= origin
        scaled /= np.sqrt(1 + np.einsum("nd,nd->n", scaled, scaled))[:, None]  # tames outliers
        gram = scaled.T @ scaled
        triangle, pivots = qr(gram, mode="r", pivoting=True)
        strengths = np.abs(triangle.diagonal())
        kept = np.sort(pivots[strengths > 1e-12 * strengths[0]])
        loadings = np.linalg.solve(gram[np.ix_(kept, kept)], gram[kept])
        loadings[:, kept] = np.eye(len(kept))
        offset = origin - origin[kept] @ loadings
    return Units(centre, spread, kept, loadings, offset)


def undo_rounding(X: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Spread rounded values over their intervals, in place, and return each column's resolution.

    Otherwise the best model of whole numbers is a needle-thin Gaussian on each of them. A column
    counts as rounded if it has ties and five or more values, most of them one step apart.
    """
    steps = np.empty(X.shape[1])
    for d, column in enumerate(X.T):
        gaps = np.diff(np.unique(column))
        steps[d] = _median_above_zero(gaps)
        if 4 <= len(gaps) < len(column) - 1 and steps[d] < 1.01 * gaps.min():
            column += steps[d] * rng.uniform(-0.5, 0.5, len(column))
    return steps


def _median_above_zero(values: np.ndarray) -> float:
    positive = values[values > 0]
    return float(np.quantile(positive, 0.5, method="lower")) if len(positive) else 1.0


def _scaled(X: np.ndarray, centre: np.ndarray, spread: np.ndarray) -> np.ndarray:
    scaled = X - centre
    with np.errstate(over="ignore"):
        scaled /= spread
    if max(scaled.max(), -scaled.min()) > FARTHEST:
        raise ValueError(
            f"A value is over {FARTHEST:g} times as far from its column's median as is typical. "
            "If it stands for a missing value, remove that row."
        )
    return scaled
