"""The Dirichlet process: lazy draws, the posterior and the predictive (chapter 5)."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from npb_lib._core.validation import (
    Seed,
    as_rng,
    check_concentration,
    check_count,
    check_number,
    check_positive,
    check_process,
)
from npb_lib.dirichlet import check_counts
from npb_lib.sticks import fraction_parameters

#: A base distribution, given as a function that draws one value from it.
Base = Callable[[np.random.Generator], Any]
#: The most atoms that :meth:`RandomDistribution.reveal` will make.
MAX_ATOMS = 1_000_000


class RandomDistribution:
    """One distribution G drawn from DP(alpha, H), of which only the part in use is stored.

    Parameters
    ----------
    alpha
        The concentration.
    base
        Takes a generator, and returns one draw from H.
    discount
        0 for a Dirichlet process. Above 0, G comes from a Pitman-Yor process (chapter 9).
    random_state
        Fixes both G and the values drawn from it.

    Attributes
    ----------
    atoms, weights
        The atoms found so far, and their weights. A discrete base can repeat an atom.
    remainder
        The total weight of all the other atoms.

    Examples
    --------
    >>> g = RandomDistribution(2.0, lambda rng: rng.normal(), random_state=0)
    >>> set(g.draw(1000)) == set(g.atoms)
    True
    >>> round(sum(g.weights) + g.remainder, 12)
    1.0
    """

    def __init__(
        self, alpha: float, base: Base, discount: float = 0.0, random_state: Seed = None
    ) -> None:
        self.alpha, self.discount = check_process(alpha, discount)
        self.base = _check_base(base)
        self.atoms: list[Any] = []
        self.weights: list[float] = []
        self.remainder = 1.0
        self._ends: list[float] = []  # where each piece ends, along the stick
        self._rng = as_rng(random_state)

    def draw(self, n_draws: int) -> list[Any]:
        """Return independent draws from G. Every call draws from the same G."""
        n_draws, values = check_count("n_draws", n_draws), []
        for dart in self._rng.random(n_draws).tolist():
            k = bisect_right(self._ends, dart)
            if k == len(self.atoms):
                # The dart fell on the unbroken part. The piece that it hit
                # is distributed like the next one, so one break is enough.
                self._break_piece()
            values.append(self.atoms[k])
        return values

    def reveal(self, tolerance: float = 1e-4) -> "RandomDistribution":
        """Find more atoms until the remainder is ``tolerance`` or less, and return ``self``."""
        tolerance = check_positive("tolerance", tolerance)
        while self.remainder > tolerance:
            if len(self.atoms) >= MAX_ATOMS:
                raise ValueError(
                    f"{MAX_ATOMS:,} atoms still leave {self.remainder:.2g} of the stick. "
                    "Use a larger tolerance."
                )
            self._break_piece()
        return self

    def mass(self, inside: Callable[[Any], bool]) -> float:
        """Return the weight of the atoms that pass ``inside``: G(A), to within ``remainder``."""
        pairs = zip(self.atoms, self.weights, strict=True)
        return float(sum(weight for atom, weight in pairs if inside(atom)))

    def _break_piece(self) -> None:
        k = len(self.atoms) + 1
        fraction = self._rng.beta(*fraction_parameters(self.alpha, self.discount, k))
        self.atoms.append(self.base(self._rng))
        self.weights.append(fraction * self.remainder)
        self.remainder *= 1 - fraction
        self._ends.append(1 - self.remainder)


def posterior(alpha: float, base: Base, observations: Iterable[Any]) -> tuple[float, Base]:
    """Return the concentration and the base of the Dirichlet process given some observations.

    >>> alpha, base = posterior(2.0, lambda rng: rng.normal(), [0.3, 0.3, 1.7])
    >>> alpha, len(RandomDistribution(alpha, base).draw(5))
    (5.0, 5)
    """
    alpha, base = check_concentration("alpha", alpha), _check_base(base)
    seen = _as_list("observations", observations)

    def updated_base(rng: np.random.Generator) -> Any:
        card = rng.random() * (len(seen) + alpha)
        return seen[int(card)] if card < len(seen) else base(rng)

    return alpha + len(seen), updated_base


def mass_moments(
    alpha: float, base_mass: ArrayLike, n_inside: ArrayLike = 0, n_observations: int = 0
) -> tuple[Any, Any]:
    """Return the mean and the variance of G(A), where H(A) is ``base_mass``.

    These are of the posterior if ``n_inside`` of ``n_observations`` observations fell in A.

    >>> [moment.item() for moment in mass_moments(3.0, 0.5)]
    [0.5, 0.0625]
    """
    alpha = check_concentration("alpha", alpha)
    total = check_count("n_observations", n_observations)
    masses, inside = np.asarray(base_mass, dtype=float), np.asarray(n_inside)
    if not ((masses >= 0) & (masses <= 1)).all():
        raise ValueError("base_mass must be a probability, from 0 to 1.")
    if (check_counts(inside.ravel()) > total).any():
        raise ValueError(f"n_inside cannot be more than n_observations, which is {total}.")
    mean = (inside + alpha * masses) / (total + alpha)
    return mean, mean * (1 - mean) / (total + alpha + 1)


def log_predictive(
    values: Iterable[Hashable],
    observations: Iterable[Hashable],
    alpha: float,
    log_base: Callable[[Any], float],
) -> np.ndarray:
    """Return the log probability of each of ``values`` being the next observation.

    ``log_base(value)`` is the log probability of a value under a *discrete* base. It is called
    once for each distinct value, and logs keep a very long word from underflowing to 0.

    >>> np.exp(log_predictive(["a", "b"], ["a", "a"], 2.0, lambda word: np.log(0.1))).round(3)
    array([0.55, 0.05])
    """
    alpha = check_concentration("alpha", alpha)
    values, counts = _as_list("values", values), Counter(_as_list("observations", observations))
    logs = {}
    for value in set(values):
        log_h = log_base(value)
        if log_h != -np.inf:
            check_number(f"log_base({value!r})", log_h, high=0)
        fresh = np.log(alpha) + log_h
        logs[value] = np.logaddexp(np.log(counts[value]), fresh) if value in counts else fresh
    return np.array([logs[value] for value in values]) - np.log(counts.total() + alpha)


def _check_base(base: Base) -> Base:
    if not callable(base):
        raise TypeError(
            "base must be a function that draws one value, such as lambda rng: rng.normal()."
        )
    return base


def _as_list(name: str, values: Iterable[Any]) -> list[Any]:
    if isinstance(values, str | bytes | dict) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a list of values, not a {type(values).__name__}.")
    return list(values)
