"""Neal's (2000) algorithm 8, for components whose parameters cannot be integrated out."""

import math
from typing import Protocol

import numpy as np

from npb_lib._core.validation import check_concentration, check_count
from npb_lib.compiled import inlined, jit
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


@inlined
def choose_table(
    sizes: np.ndarray,
    old: int,
    log_f: np.ndarray,
    log_f_empty: np.ndarray,
    concentration: float,
    log_weights: np.ndarray,
    rng: np.random.Generator,
) -> int:
    """Take an observation from the table ``old``, and return its next table.

    ``log_f`` and ``log_f_empty`` are its log likelihoods at the K tables and
    the M empty ones. Empty table ``m`` has the number ``K + m``.
    """
    n_tables, n_empty = len(sizes), len(log_f_empty)
    sizes[old] -= 1
    for k, size in enumerate(sizes):
        log_weights[k] = math.log(size) + log_f[k] if size > 0 else -math.inf
    log_share = math.log(concentration) - math.log(n_empty)
    for m in range(n_empty):
        log_weights[n_tables + m] = log_share + log_f_empty[m]
    if sizes[old] == 0:
        log_weights[old] = log_share + log_f[old]
        log_weights[n_tables] = -math.inf
    if max(log_weights) == -math.inf:
        raise ValueError("An observation has a likelihood of 0 at every table.")
    return draw_from_logs(log_weights, rng)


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
    concentration = check_concentration("alpha", alpha)
    X, phi, labels = np.asarray(X), np.asarray(phi), check_labels("labels", labels, len(X))
    if labels.max() >= len(phi):
        raise ValueError(f"There is a label {labels.max()}, but phi has only {len(phi)} rows.")
    sizes = np.bincount(labels, minlength=len(phi))
    # The component's methods are Python, so they are called for a block of observations at once.
    length = max(1, min(1024, 2**20 // (n_auxiliary * phi[0].size)))
    for start in range(0, len(X), length):
        x, seats = X[start : start + length, None], labels[start : start + length]
        dishes = component.draw_prior(len(x) * n_auxiliary, rng)
        dishes = dishes.reshape(len(x), n_auxiliary, *phi.shape[1:])
        log_f_empty, log_f = _scores(component, x, dishes), _scores(component, x, phi[None])
        i, m = _reseat_from(0, seats, sizes, log_f, log_f_empty, concentration, rng)
        while i < len(x):  # observation i has taken its empty table m
            seats[i], sizes = len(phi), np.append(sizes, 1)
            phi = np.concatenate([phi, dishes[i, m][None]])
            log_f = np.hstack([log_f, _scores(component, x, phi[None, -1:])])
            i, m = _reseat_from(i + 1, seats, sizes, log_f, log_f_empty, concentration, rng)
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
def _reseat_from(
    start: int,
    labels: np.ndarray,
    sizes: np.ndarray,
    log_f: np.ndarray,
    log_f_empty: np.ndarray,
    concentration: float,
    rng: np.random.Generator,
) -> tuple[int, int]:
    """Reseat observations until one takes an empty table. Return it, and which table."""
    buffer = np.empty(len(sizes) + log_f_empty.shape[1])
    for i in range(start, len(labels)):
        chosen = choose_table(
            sizes, labels[i], log_f[i], log_f_empty[i], concentration, buffer, rng
        )
        if chosen >= len(sizes):
            return i, chosen - len(sizes)
        labels[i] = chosen
        sizes[chosen] += 1
    return len(labels), -1
