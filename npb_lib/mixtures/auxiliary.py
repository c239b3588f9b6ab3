"""Neal's (2000) algorithm 8, for components whose parameters cannot be integrated out."""

import math
from typing import NamedTuple, Protocol

import numpy as np

from npb_lib._core.validation import check_count, check_positive
from npb_lib.compiled import jit
from npb_lib.mixtures.normal_wishart import NormalInverseWishart, cluster_statistics, posterior
from npb_lib.sampling import draw_from_logs


class Component(Protocol):
    """What algorithm 8 needs of a family. One component's parameters are an array of any shape."""

    def draw_prior(self, n: int, rng: np.random.Generator) -> np.ndarray:
        """Return ``n`` independent draws from the base distribution, along the first axis."""

    def log_likelihood(self, x: np.ndarray, phi: np.ndarray) -> np.ndarray:
        """Return log f(x | phi) with shape (B, K), broadcasting over the first two axes.

        Those of ``x`` are (B, 1), and those of ``phi`` are (1, K) or (B, K).
        """

    def update(
        self, phi: np.ndarray, X: np.ndarray, labels: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """Return the K components' parameters after any move that keeps their posterior."""


def auxiliary_sweep(
    component: Component,
    X: np.ndarray,
    labels: np.ndarray,
    phi: np.ndarray,
    alpha: float,
    rng: np.random.Generator,
    n_auxiliary: int = 3,
) -> tuple[np.ndarray, np.ndarray]:
    """Reseat every observation, update the parameters, and return the new ``labels`` and ``phi``.

    Observation ``i`` has the parameters ``phi[labels[i]]``. It is offered ``n_auxiliary`` empty
    tables, whose parameters are drawn from the prior.
    """
    check_count("n_auxiliary", n_auxiliary, minimum=1)
    log_share = math.log(check_positive("alpha", alpha)) - math.log(n_auxiliary)
    X, phi, labels = np.asarray(X), np.asarray(phi), check_labels("labels", labels, len(X))
    if labels.max() >= len(phi):
        raise ValueError(f"There is a label {labels.max()}, but phi has only {len(phi)} rows.")
    sizes = np.bincount(labels, minlength=len(phi))
    length = max(1, min(1024, 2**20 // (n_auxiliary * phi[0].size)))
    for start in range(0, len(X), length):
        x, seats = X[start : start + length, None], labels[start : start + length]
        offers = component.draw_prior(len(x) * n_auxiliary, rng)
        offers = offers.reshape(len(x), n_auxiliary, *phi.shape[1:])
        fresh, known = _scores(component, x, offers), _scores(component, x, phi[None])
        i, offer = _reseat(seats, sizes, known, fresh, log_share, 0, rng)
        while i < len(x):  # observation i opens a table
            if offer < 0:
                raise ValueError(f"Observation {start + i} has a likelihood of 0 at every table.")
            seats[i], sizes = len(phi), np.append(sizes, 1)
            phi = np.concatenate([phi, offers[i, offer][None]])
            known = np.hstack([known, _scores(component, x, phi[None, -1:])])
            i, offer = _reseat(seats, sizes, known, fresh, log_share, i + 1, rng)
    labels, phi = (np.cumsum(sizes > 0) - 1)[labels], phi[sizes > 0]
    return labels, component.update(phi, X, labels, rng)


def check_labels(name: str, labels: np.ndarray, n_observations: int) -> np.ndarray:
    """Return a copy of ``labels``, if they are one whole number of 0 or more an observation."""
    labels = np.asarray(labels)
    if labels.shape != (n_observations,) or labels.dtype.kind not in "iu" or not labels.size:
        raise ValueError(f"{name} must be {n_observations} integers, one for each observation.")
    if (labels := labels.astype(np.int64)).min() < 0:
        raise ValueError(f"{name} must be 0 or more, not {labels.min()}.")
    return labels


def _scores(component: Component, x: np.ndarray, phi: np.ndarray) -> np.ndarray:
    scores = np.ascontiguousarray(component.log_likelihood(x, phi), float)
    if scores.shape != (len(x), phi.shape[1]):
        raise ValueError(f"log_likelihood gave shape {scores.shape}, not {len(x), phi.shape[1]}.")
    if not scores.max() < math.inf:
        raise ValueError("log_likelihood gave NaN or +inf.")
    return scores


@jit
def _reseat(
    labels: np.ndarray,
    sizes: np.ndarray,
    known: np.ndarray,
    fresh: np.ndarray,
    log_share: float,
    start: int,
    rng: np.random.Generator,
) -> tuple[int, int]:
    """Reseat from ``start`` until an observation takes an offer. Return it, and which offer."""
    n_tables = len(sizes)
    log_weights = np.empty(n_tables + fresh.shape[1])
    for i in range(start, len(labels)):
        old = labels[i]
        sizes[old] -= 1
        for k in range(n_tables):
            log_weights[k] = math.log(sizes[k]) + known[i, k] if sizes[k] > 0 else -math.inf
        for offer in range(fresh.shape[1]):
            log_weights[n_tables + offer] = log_share + fresh[i, offer]
        if sizes[old] == 0:  # the table just left takes the place of the first offer
            log_weights[old], log_weights[n_tables] = log_share + known[i, old], -math.inf
        if max(log_weights) == -math.inf:
            return i, -1
        chosen = draw_from_logs(log_weights, rng)
        if chosen >= n_tables:
            return i, chosen - n_tables
        labels[i] = chosen
        sizes[chosen] += 1
    return len(labels), -1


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
