"""What the two models' Markov chains have in common (chapter 10)."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from npb_lib._core.validation import Seed, as_rng, check_choice, check_number
from npb_lib.segmentation.lattice import new_lattice
from npb_lib.segmentation.text import (
    Symbols,
    check_utterances,
    given_lengths,
    index_substrings,
    random_lengths,
    read_words,
)

SAMPLERS = ("boundary", "blocked")


def check_probability(name: str, value: Any) -> float:
    """Return ``value`` as a float, if it lies between 0 and 1 and not too near either."""
    return check_number(name, value, 1e-6, 1 - 1e-6)


def check_concentration(name: str, value: Any) -> float:
    """Return ``value`` as a float, if it is positive and neither tiny nor huge."""
    return check_number(name, value, 1e-6, 1e9)


class Chain(ABC):
    """A segmentation that can be advanced one sweep at a time. A segmenter's ``start`` makes one.

    Attributes
    ----------
    log_joint
        The log probability of the present state and the text.
    acceptance_rate
        The share of utterances whose proposal the last blocked sweep accepted.
    """

    def __init__(
        self, utterances: Any, initial: Any, p_stop: float, max_word_length: int, random_state: Seed
    ) -> None:
        self.p_stop, self.rng = check_probability("p_stop", p_stop), as_rng(random_state)
        self.utterances = check_utterances(utterances)
        self.text = index_substrings(self.utterances, max_word_length)
        if initial is None:
            self.lengths = random_lengths(self.text, self.rng)
        else:
            self.lengths = given_lengths(self.text, self.utterances, initial)
        self.lattice = new_lattice(self.text)
        self.proposal, self.thresholds = self.lengths.copy(), np.zeros(len(self.lengths))
        self.log_joint = 0.0
        self.acceptance_rate = 1.0

    def sweep(self, power: float = 1.0, sampler: str = "boundary") -> float:
        """Redraw every boundary, or every utterance, with probabilities raised to ``power``.

        Returns the new log joint probability, which is never raised to a power.
        """
        power = check_number("power", power, 0.001, 1)
        check_choice("sampler", sampler, SAMPLERS)
        if sampler == "boundary":
            draw_thresholds(self.thresholds, power, self.rng)
            self._sweep_boundaries(power)
        else:
            self.acceptance_rate = self._sweep_utterances(power) / (len(self.text.edges) - 1)
        return self.log_joint

    def segmentation(self) -> list[list[Symbols]]:
        """Return the present words of each utterance."""
        return read_words(self.utterances, self.lengths)

    @abstractmethod
    def _sweep_boundaries(self, power: float) -> None:
        """Visit each possible boundary, and bring ``log_joint`` up to date."""

    @abstractmethod
    def _sweep_utterances(self, power: float) -> int:
        """The same for each utterance. Return how many proposals were accepted."""


def draw_thresholds(thresholds: np.ndarray, power: float, rng: np.random.Generator) -> None:
    """Fill an array with numbers that any ``odds`` exceed with the tempered odds ``odds**power``.

    For a uniform ``u``, ``(1 / u - 1) ** (1 / power)`` is such a number. NumPy computes a whole
    sweep's worth several times faster than a loop can raise each site's odds to the power.
    """
    rng.random(out=thresholds)
    with np.errstate(divide="ignore", over="ignore", under="ignore"):
        np.reciprocal(thresholds, out=thresholds)
        thresholds -= 1
        thresholds **= 1 / power
