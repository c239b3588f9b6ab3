"""Gaussian components with their means and covariances integrated out.

These are the compiled counterparts of chapter 3's multinomial components: a point is added,
removed and predicted. All that remains of a component is its normal-inverse-Wishart posterior.
"""

import math
from typing import NamedTuple

import numpy as np

from npb_lib.compiled import inlined, lean
from npb_lib.mixtures.normal_wishart import NormalInverseWishart


class Gaussians(NamedTuple):
    """The posteriors of K components. Row K of each array but ``sizes`` holds the prior."""

    sizes: np.ndarray  #: shape (K,): points in each component
    means: np.ndarray  #: shape (K + 1, D)
    scales: np.ndarray  #: shape (K + 1, D, D), of which the lower triangles are kept up to date
    roots: np.ndarray  #: their Cholesky factors, with each diagonal entry inverted
    peaks: np.ndarray  #: shape (K + 1,): the log predictive density at the mean
    scratch: np.ndarray  #: shape (D,)
    kappa: float  #: of the prior
    nu: float  #: of the prior


def empty_gaussians(prior: NormalInverseWishart, n_components: int) -> Gaussians:
    """Return components with no points yet."""
    rows, n_dims = n_components + 1, len(prior.mean)
    gaussians = Gaussians(
        sizes=np.zeros(n_components, np.int64),
        means=np.full((rows, n_dims), prior.mean, float),
        scales=np.full((rows, n_dims, n_dims), prior.scale, float),
        roots=np.full((rows, n_dims, n_dims), np.inf),
        peaks=np.zeros(rows),
        scratch=np.zeros(n_dims),
        kappa=float(prior.kappa),
        nu=float(prior.nu),
    )
    _factorise_empty(gaussians)
    return gaussians


@lean
def add_point(gaussians: Gaussians, k: int, X: np.ndarray, i: int) -> None:
    """Add point ``i`` to component ``k``."""
    _change(gaussians, k, X, i, 1)


@lean
def remove_point(gaussians: Gaussians, k: int, X: np.ndarray, i: int) -> None:
    """Take point ``i`` out of component ``k``, which must hold it."""
    _change(gaussians, k, X, i, -1)


@lean
def add_log_densities(
    log_weights: np.ndarray, gaussians: Gaussians, X: np.ndarray, i: int, first: int
) -> None:
    """Add to ``log_weights[j]`` the Student-t log density of point ``i`` in ``first + j``."""
    _, means, _, roots, peaks, whitened, _, _ = gaussians
    for k in range(first, first + len(log_weights)):
        if log_weights[k - first] == -math.inf:
            continue
        distance = 0.0
        for d in range(len(whitened)):
            residual = X[i, d] - means[k, d]
            for e in range(d):
                residual -= roots[k, d, e] * whitened[e]
            whitened[d] = residual * roots[k, d, d]
            distance += whitened[d] ** 2
        kappa, nu = gaussians.kappa + gaussians.sizes[k], gaussians.nu + gaussians.sizes[k]
        decay = math.log(1 + distance * kappa / (kappa + 1))
        log_weights[k - first] += peaks[k] - (nu + 1) / 2 * decay


@inlined
def _change(gaussians: Gaussians, k: int, X: np.ndarray, i: int, sign: int) -> None:
    """Update a posterior by one point. Removing it is adding it with a weight of -1."""
    sizes, means, scales, _, _, shift, _, _ = gaussians
    kappa = gaussians.kappa + sizes[k]
    sizes[k] += sign
    for d in range(len(shift)):
        shift[d] = X[i, d] - means[k, d]
        if sizes[k] == 0:  # go back to the prior itself, free of rounding errors
            means[k, d] = means[-1, d]
            for e in range(d + 1):
                scales[k, d, e] = scales[-1, d, e]
        else:
            step = sign * shift[d] / (gaussians.kappa + sizes[k])
            means[k, d] += step
            for e in range(d + 1):
                scales[k, d, e] += kappa * step * shift[e]
    _factorise(gaussians, k, sizes[k])


@lean
def _factorise(gaussians: Gaussians, k: int, size: int) -> None:
    """Bring a component's Cholesky factor and peak up to date."""
    scales, roots, n_dims = gaussians.scales, gaussians.roots, len(gaussians.scratch)
    kappa, nu = gaussians.kappa + size, gaussians.nu + size
    peak = math.lgamma((nu + 1) / 2) - math.lgamma((nu + 1 - n_dims) / 2)
    for d in range(n_dims):
        for e in range(d + 1):
            rest = scales[k, d, e]
            for f in range(e):
                rest -= roots[k, d, f] * roots[k, e, f]
            if e < d:
                roots[k, d, e] = rest * roots[k, e, e]
            else:  # no posterior's pivot is below the prior's, whatever rounding says
                least = max(roots[-1, d, d] ** -2, 1e-14 * scales[k, d, d])
                roots[k, d, d] = 1 / math.sqrt(max(rest, least))
        peak += math.log(roots[k, d, d])
    gaussians.peaks[k] = peak + n_dims / 2 * math.log(kappa / (kappa + 1) / math.pi)


@lean
def _factorise_empty(gaussians: Gaussians) -> None:
    for k in range(len(gaussians.peaks)):
        _factorise(gaussians, k, gaussians.sizes[0])
