"""The Markov chain of the unigram model (chapter 10)."""

from typing import Any

import numpy as np

from npb_lib.segmentation._blocks import new_proposal
from npb_lib.segmentation._scorer import NOVEL, Scorer, add_words, new_scorer, spell_uniformly
from npb_lib.segmentation._text import distinct_words
from npb_lib.segmentation.chain import Chain
from npb_lib.segmentation.unigram._lexicon import count_words, extra_word_factor
from npb_lib.segmentation.unigram.boundaries import sweep_boundaries
from npb_lib.segmentation.unigram.utterances import sweep_utterances


class UnigramChain(Chain):
    """A segmentation under the unigram model, with the counts of its words."""

    def __init__(self, *state: Any, concentration: float, p_stop: float) -> None:
        super().__init__(*state)
        self.p_stop = p_stop
        self.lexicon, self.log_joint = count_words(self.text, self.lengths, concentration, p_stop)

    def freeze(self) -> Scorer:
        """Score a word as one more that does not end its utterance."""
        lexicon, (starts, counts) = self.lexicon, distinct_words(self.text, self.lengths)
        lengths = self.lengths[starts]
        scorer = new_scorer(self.text.n_symbols, int(lengths.sum()))
        extra = extra_word_factor(
            lexicon.total[0] + 1.0, lexicon.n_utterances + 1, lexicon.concentration
        )
        scores, ids = (
            scorer.words.entries["score"],
            add_words(scorer, self.stream.symbols, starts, lengths),
        )
        scores[ids] = np.log(extra * (counts + lexicon.pseudocounts[lengths]))
        scores[NOVEL] = np.log(extra * lexicon.concentration)
        spell_uniformly(scorer, self.text.n_symbols, self.p_stop)
        return scorer

    def _sweep_boundaries(self, power: float, uniforms: np.ndarray) -> None:
        self.log_joint += sweep_boundaries(self.lexicon, self.text, self.lengths, power, uniforms)

    def _sweep_utterances(self, power: float) -> int:
        proposal = new_proposal(self.text, self.lengths, self.lexicon.pseudocounts, power)
        n_accepted, change = sweep_utterances(
            self.lexicon, self.text, self.lengths, proposal, self.rng
        )
        self.log_joint += change
        return n_accepted
