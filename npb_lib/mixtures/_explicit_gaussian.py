"""The component with which :class:`.DPGaussianMixture` runs algorithm 8."""

import math
from typing import NamedTuple

import numpy as np

from npb_lib.mixtures.normal_wishart import NormalInverseWishart, cluster_statistics, posterior


class ExplicitGaussian(NamedTuple):
    """A Gaussian :class:`Component` that keeps its parameters, though it need not.

    Their shape is (D + 1, D): the mean, then an upper triangle U with precision ``U @ U.T``.
    """

    prior: NormalInverseWishart

    def draw_prior(self, n: int, rng: np.random.Generator) -> np.ndarray:
        """Return ``n`` draws from the prior."""
        return _draw(self.prior, n, rng)

    def log_likelihood(self, x: np.ndarray, phi: np.ndarray) -> np.ndarray:
        """Return Gaussian log densities."""
        means, roots = phi[..., 0, :], phi[..., 1:, :]
        whitened = np.einsum("...d,...de->...e", x - means, roots)
        log_heights = np.log(roots.diagonal(axis1=-2, axis2=-1) / math.sqrt(2 * math.pi))
        return log_heights.sum(axis=-1) - np.einsum("...d,...d->...", whitened, whitened) / 2

    def update(
        self, phi: np.ndarray, X: np.ndarray, labels: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """Return a draw from each component's posterior."""
        return _draw(posterior(self.prior, cluster_statistics(X, labels)), len(phi), rng)


def _draw(distribution: NormalInverseWishart, n: int, rng: np.random.Generator) -> np.ndarray:
    """Draw by Bartlett's decomposition, all at once: SciPy's ``wishart`` loops over its draws."""
    mean, kappa, nu, scale = distribution
    n_dims = mean.shape[-1]
    diagonal = np.arange(n_dims)
    bartlett = np.triu(rng.standard_normal((n, n_dims, n_dims)))
    squares = rng.chisquare(np.subtract.outer(nu, diagonal[::-1]), (n, n_dims))
    bartlett[:, diagonal, diagonal] = np.sqrt(np.maximum(squares, 1e-30))
    lower = np.linalg.cholesky(scale)
    roots = np.linalg.inv(lower).mT @ bartlett
    noise = rng.standard_normal((n, n_dims, 1))
    shifts = (lower @ np.linalg.solve(bartlett.mT, noise))[..., 0] / np.sqrt(kappa)[..., None]
    return np.concatenate([(mean + shifts)[:, None], roots], axis=1)
