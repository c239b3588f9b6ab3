"""The Markov chain of the unigram model (chapter 10)."""

from typing import Any

import numpy as np

from npb_lib.segmentation._blocks import new_proposal
from npb_lib.segmentation.chain import Chain
from npb_lib.segmentation.unigram._lexicon import count_words
from npb_lib.segmentation.unigram.boundaries import sweep_boundaries
from npb_lib.segmentation.unigram.utterances import sweep_utterances


class UnigramChain(Chain):
    """A segmentation under the unigram model, with the counts of its words."""

    def __init__(self, *state: Any, concentration: float, p_stop: float) -> None:
        super().__init__(*state)
        self.p_stop = p_stop
        self.lexicon, self.log_joint = count_words(self.text, self.lengths, concentration, p_stop)

    def _sweep_boundaries(self, power: float, uniforms: np.ndarray) -> None:
        self.log_joint += sweep_boundaries(self.lexicon, self.text, self.lengths, power, uniforms)

    def _sweep_utterances(self, power: float) -> int:
        proposal = new_proposal(self.text, self.lengths, self.lexicon.pseudocounts, power)
        n_accepted, change = sweep_utterances(
            self.lexicon, self.text, self.lengths, proposal, self.rng
        )
        self.log_joint += change
        return n_accepted
