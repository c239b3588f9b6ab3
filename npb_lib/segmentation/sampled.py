"""How both models are fitted: annealing a Markov chain (chapter 10)."""

from collections.abc import Callable
from typing import Any, ClassVar, Self

from npb_lib._core.validation import as_rng, check_number
from npb_lib.fitting import annealing_power, run_sweeps
from npb_lib.segmentation._text import (
    check_utterances,
    given_lengths,
    index_substrings,
    random_lengths,
)
from npb_lib.segmentation.chain import Chain
from npb_lib.segmentation.decoding import Scorer, Segmenter


class SampledSegmenter(Segmenter):
    """What the unigram and the bigram segmenter share."""

    _frozen: ClassVar[Callable[..., Scorer]]

    def fit(self, utterances: Any, y: None = None) -> Self:
        """Segment unspaced strings, or lists of symbols, and keep the last sample."""
        first_power = check_number("first_power", self.first_power, 0.01, 1)
        chain = self.start(utterances)

        def sweep(number: int) -> float:
            still_to_go = (1 - annealing_power(number, self.n_sweeps)) / 0.9
            return chain.sweep(1 - (1 - first_power) * still_to_go, self.sampler)

        self.log_joint_ = run_sweeps(sweep, self.n_sweeps, progress=self.progress)
        self._keep(chain.segmentation(), type(self)._frozen(chain, self.max_word_length))
        return self

    def start(self, utterances: Any, initial: Any = None) -> Chain:
        """Return the Markov chain that ``fit`` would run, to step through one sweep at a time.

        It starts from ``initial``, the words of each utterance, or else from random boundaries.
        """
        make_chain, rng = self._chain_maker(), as_rng(self.random_state)
        utterances = check_utterances(utterances)
        text = index_substrings(utterances, self.max_word_length)
        if initial is None:
            return make_chain(utterances, text, random_lengths(text, rng), rng)
        return make_chain(utterances, text, given_lengths(text, utterances, initial), rng)
