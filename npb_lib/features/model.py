"""The linear-Gaussian model: ``X = Z @ A + noise``, with a buffet for Z and Gaussian weights A.

X has shape (N, D), Z has (N, K) and A has (K, D).
"""

import math
from typing import NamedTuple

import numpy as np

from npb_lib.features.buffet import harmonic_number, log_buffet_probability

#: The least ratio of ``sigma_x`` to ``sigma_a``. Below it, rounding spoils the sampler's updates.
LEAST_NOISE = 1e-4


class Hyperparameters(NamedTuple):
    """The expected features to a row, and the standard deviations of the noise and the weights."""

    alpha: float
    sigma_x: float
    sigma_a: float


class Hyperprior(NamedTuple):
    """The rates of Gamma(1, rate) priors on alpha, 1 / sigma_x² and 1 / sigma_a².

    None holds that hyperparameter fixed.
    """

    alpha: float | None
    sigma_x: float | None
    sigma_a: float | None


class Weights(NamedTuple):
    """The posterior of A. Its columns are independent Gaussians, all with one covariance."""

    #: Shape (K, D).
    mean: np.ndarray
    #: Shape (K, K).
    covariance: np.ndarray


def weight_posterior(X: np.ndarray, Z: np.ndarray, sigma_x: float, sigma_a: float) -> Weights:
    """Return the posterior of the weights, given the data and who has which feature."""
    Z = Z.astype(float)
    covariance = np.linalg.inv(Z.T @ Z / sigma_x**2 + np.eye(Z.shape[1]) / sigma_a**2)
    return Weights(covariance @ (Z.T @ X) / sigma_x**2, covariance)


def residuals(X: np.ndarray, Z: np.ndarray, A: np.ndarray) -> np.ndarray:
    """Return ``X - Z @ A``, without the cost of allocating a second array as large as X."""
    explained = Z.astype(float) @ A
    return np.subtract(X, explained, out=explained)


def log_likelihood(X: np.ndarray, Z: np.ndarray, sigma_x: float, sigma_a: float) -> float:
    """Return log p(X | Z), with the weights integrated out.

    It is likelihood times prior over posterior, at any A. The posterior mean is convenient.
    """
    mean, covariance = weight_posterior(X, Z, sigma_x, sigma_a)
    errors = residuals(X, Z, mean)
    misfit = np.vdot(errors, errors) / sigma_x**2 + np.vdot(mean, mean) / sigma_a**2
    narrowing = np.linalg.slogdet(covariance / sigma_a**2)[1]
    return float(X.shape[1] * narrowing - X.size * math.log(2 * math.pi * sigma_x**2) - misfit) / 2


def log_joint(X: np.ndarray, Z: np.ndarray, hyper: Hyperparameters) -> float:
    """Return the log probability of the data and of the left-ordered form of ``Z``."""
    alpha, sigma_x, sigma_a = hyper
    return log_buffet_probability(Z, alpha) + log_likelihood(X, Z, sigma_x, sigma_a)


def resample_hyperparameters(
    X: np.ndarray,
    Z: np.ndarray,
    hyper: Hyperparameters,
    rates: Hyperprior,
    rng: np.random.Generator,
) -> Hyperparameters:
    """Draw each hyperparameter that is learnt from its conditional."""
    alpha, sigma_x, sigma_a = hyper
    N, K = Z.shape
    A = draw_weights(weight_posterior(X, Z, sigma_x, sigma_a), rng)
    if rates.alpha is not None:
        alpha = rng.gamma(1 + K) / (rates.alpha + harmonic_number(N))
    if rates.sigma_x is not None:
        sigma_x = draw_sigma(residuals(X, Z, A), rates.sigma_x, rng)
        sigma_x = max(sigma_x, LEAST_NOISE * sigma_a)
    if rates.sigma_a is not None:
        sigma_a = draw_sigma(A, rates.sigma_a, rng)
        sigma_a = min(sigma_a, sigma_x / LEAST_NOISE)
    return Hyperparameters(alpha, sigma_x, sigma_a)


def draw_weights(posterior: Weights, rng: np.random.Generator) -> np.ndarray:
    """Draw the matrix A."""
    mean, covariance = posterior
    root = np.linalg.cholesky((covariance + covariance.T) / 2)
    return mean + root @ rng.standard_normal(mean.shape)


def draw_sigma(values: np.ndarray, rate: float, rng: np.random.Generator) -> float:
    """Draw the standard deviation of Gaussian values, if 1 / sigma² has a Gamma(1, rate) prior."""
    return math.sqrt((rate + np.vdot(values, values) / 2) / rng.gamma(1 + values.size / 2))
