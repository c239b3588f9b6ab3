"""What the two models' Markov chains have in common (chapter 10)."""

from abc import ABC, abstractmethod

import numpy as np

from npb_lib._core.validation import check_choice, check_number
from npb_lib.segmentation._scorer import Scorer
from npb_lib.segmentation._stream import Stream, Symbols, read_words
from npb_lib.segmentation._text import Text

SAMPLERS = ("boundary", "blocked")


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
        self, stream: Stream, text: Text, lengths: np.ndarray, rng: np.random.Generator
    ) -> None:
        self.stream, self.text, self.lengths, self.rng = stream, text, lengths, rng
        self.log_joint = 0.0
        self.acceptance_rate = 1.0
        self.trace = np.empty(0)  # of the sweeps that a segmenter's fit has run
        self.votes, self.n_samples = np.zeros(len(lengths), np.int32), 0

    def sweep(self, power: float = 1.0, sampler: str = "boundary") -> float:
        """Redraw every boundary, or every utterance, with probabilities raised to ``power``.

        Returns the new log joint probability, which is never raised to a power.
        """
        power = check_number("power", power, 0.001, 1)
        if check_choice("sampler", sampler, SAMPLERS) == "boundary":
            self._sweep_boundaries(power, uniforms=self.rng.random(len(self.lengths)))
        else:
            self.acceptance_rate = self._sweep_utterances(power) / (len(self.text.edges) - 1)
        return self.log_joint

    def record(self) -> None:
        """Count the present state as a sample: add a vote wherever a word starts."""
        self.votes += self.lengths > 0
        self.n_samples += 1

    def segmentation(self) -> list[list[Symbols]]:
        """Return the present words of each utterance."""
        return read_words(self.stream, self.lengths)

    @abstractmethod
    def freeze(self) -> Scorer:
        """Return the model's predictions with the present counts, as ``segment`` uses them."""

    @abstractmethod
    def _sweep_boundaries(self, power: float, uniforms: np.ndarray) -> None:
        """Visit each site, with a uniform draw for each, and bring ``log_joint`` up to date."""

    @abstractmethod
    def _sweep_utterances(self, power: float) -> int:
        """Visit each utterance likewise. Return how many proposals were accepted."""
