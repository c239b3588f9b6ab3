"""A coin of unknown bias, with a Beta prior (chapter 1).

Flips are written as a string of ``H`` and ``T``, such as ``"HTT"``.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv, betaln, xlog1py, xlogy

from npb_lib._core.validation import check_count, check_number, check_positive


def count_flips(flips: str) -> tuple[int, int]:
    """Return the numbers of heads and of tails."""
    if not isinstance(flips, str):
        raise TypeError(f"flips must be a string such as 'HTT', not a {type(flips).__name__}.")
    if others := set(flips) - {"H", "T"}:
        raise ValueError(f"flips may contain only 'H' and 'T', not {min(others)!r}.")
    return flips.count("H"), flips.count("T")


def maximum_likelihood(flips: str) -> float:
    """Return the probability of heads that makes ``flips`` most probable."""
    heads, tails = count_flips(flips)
    if heads + tails == 0:
        raise ValueError("Maximum likelihood needs at least one flip.")
    return heads / (heads + tails)


@dataclass(frozen=True)
class Belief:
    """A Beta distribution over a coin's probability of heads: a prior, or a posterior.

    Examples
    --------
    >>> posterior = Belief(1, 1).update("HTT")
    >>> posterior, posterior.predictive()
    (Belief(alpha_heads=2, alpha_tails=3), 0.4)
    """

    alpha_heads: float
    alpha_tails: float

    def __post_init__(self) -> None:
        check_positive("alpha_heads", self.alpha_heads)
        check_positive("alpha_tails", self.alpha_tails)

    def update(self, flips: str) -> "Belief":
        """Return the belief after seeing ``flips``."""
        heads, tails = count_flips(flips)
        return Belief(self.alpha_heads + heads, self.alpha_tails + tails)

    def predictive(self) -> float:
        """Return the probability that the next flip is a head."""
        return self.alpha_heads / (self.alpha_heads + self.alpha_tails)

    def density(self, theta: ArrayLike) -> np.ndarray:
        """Return the density at each ``theta``."""
        theta = np.asarray(theta, dtype=float)
        logs = xlogy(self.alpha_heads - 1, theta) + xlog1py(self.alpha_tails - 1, -theta)
        return np.where((theta < 0) | (theta > 1), 0.0, np.exp(logs - self._log_normaliser()))[()]

    def interval(self, mass: float = 0.95) -> tuple[float, float]:
        """Return the central interval that holds the coin's bias with probability ``mass``."""
        mass = check_number("mass", mass, 0, 1)
        low, high = betaincinv(self.alpha_heads, self.alpha_tails, [(1 - mass) / 2, (1 + mass) / 2])
        return float(low), float(high)

    def log_marginal(self, flips: str) -> float:
        """Return the log probability of exactly this sequence, averaged over the bias."""
        return self.update(flips)._log_normaliser() - self._log_normaliser()

    def future_heads(self, n_flips: int) -> np.ndarray:
        """Return the probabilities of 0, 1, ..., ``n_flips`` heads in the next ``n_flips``."""
        heads = np.arange(check_count("n_flips", n_flips) + 1)
        tails = n_flips - heads
        log_orders = -np.log(n_flips + 1) - betaln(heads + 1, tails + 1)
        log_each = betaln(self.alpha_heads + heads, self.alpha_tails + tails)
        return np.exp(log_orders + log_each - self._log_normaliser())

    def _log_normaliser(self) -> float:
        return float(betaln(self.alpha_heads, self.alpha_tails))
