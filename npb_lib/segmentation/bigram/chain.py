"""The Markov chain of the bigram model (chapter 10)."""

from typing import Any

import numpy as np

from npb_lib.segmentation._blocks import new_proposal
from npb_lib.segmentation._paths import new_path
from npb_lib.segmentation._scorer import Scorer
from npb_lib.segmentation.bigram._bound import least_odds
from npb_lib.segmentation.bigram._frozen import freeze
from npb_lib.segmentation.bigram._seating import Prior, empty_seating, seat_utterances
from npb_lib.segmentation.bigram.boundaries import sweep_boundaries
from npb_lib.segmentation.bigram.utterances import sweep_utterances
from npb_lib.segmentation.chain import Chain

#: After a sweep over the boundaries, one of this many parts of the text chooses its tables again.
N_PARTS = 4


class BigramChain(Chain):
    """A segmentation under the bigram model, with a table for each of its words."""

    def __init__(self, *state: Any, prior: Prior) -> None:
        super().__init__(*state)
        self.seating = empty_seating(self.text, prior)
        self._paths = new_path(self.text), new_path(self.text)
        self._seat((0, len(self.text.edges) - 1), again=False, power=1.0)

    def freeze(self) -> Scorer:
        """Score a word, or the edge, after another."""
        return freeze(self.seating, self.text, self.lengths)

    def _seat(self, numbers: tuple[int, int], again: bool, power: float) -> None:
        state = self.seating, self.text, self.lengths, self._paths[0]
        self.log_joint += seat_utterances(*state, numbers, again, power, self.rng)

    def _sweep_boundaries(self, power: float, uniforms: np.ndarray) -> None:
        state = self.seating, self.text, self.lengths, self._paths
        draws = uniforms, least_odds(uniforms, power)
        self.log_joint += sweep_boundaries(*state, power, draws, self.rng)
        # Words whose boundaries stay put would otherwise never change tables.
        part, n_utterances = int(self.rng.integers(N_PARTS)), len(self.text.edges) - 1
        numbers = n_utterances * part // N_PARTS, n_utterances * (part + 1) // N_PARTS
        self._seat(numbers, again=True, power=power)

    def _sweep_utterances(self, power: float) -> int:
        proposal = new_proposal(self.text, self.lengths, self.seating.pseudocounts, power)
        n_accepted, change = sweep_utterances(
            self.seating, self.text, self.lengths, proposal, self.rng
        )
        self.log_joint += change
        return n_accepted
