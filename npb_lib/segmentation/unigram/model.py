"""Goldwater, Griffiths and Johnson's (2009) unigram segmenter (chapter 10)."""

from collections.abc import Callable
from functools import partial

from npb_lib._core.validation import Seed, check_concentration
from npb_lib.segmentation.chain import Chain
from npb_lib.segmentation.frozen import FrozenUnigrams
from npb_lib.segmentation.sampled import SampledSegmenter
from npb_lib.segmentation.spelling import check_probability
from npb_lib.segmentation.unigram.chain import UnigramChain


class UnigramSegmenter(SampledSegmenter):
    """Words are independent draws from a distribution that has a Dirichlet process prior.

    The probability that a word ends its utterance has a uniform prior and is integrated out.
    The defaults of ``alpha`` and ``p_stop`` are the paper's.

    Parameters
    ----------
    alpha
        The concentration, the paper's α₀. Larger values allow more distinct words.
    p_stop
        The probability that a novel word stops after each symbol.
    n_sweeps
        How many times to visit each boundary, or each utterance.
    sampler
        ``"boundary"`` redraws one boundary at a time. ``"blocked"`` proposes a whole utterance,
        and suits only utterances that are each a small part of the text.
    first_power
        Annealing raises the probabilities to a power that climbs from this to 1, in ten equal
        stages. Set it to 1 for no annealing.
    max_word_length
        Segmentations with a longer word have probability 0. Memory grows in proportion.
    progress
        Whether to show a progress bar.
    random_state
        A seed or a generator.

    Attributes
    ----------
    segmentation_, lexicon_
        The last sample as lists of words, and a counter of those words.
    log_joint_
        The log probability of the text and the sample, after each sweep.

    Examples
    --------
    >>> animals = ["dog", "cat", "horse", "sheep", "mouse"]
    >>> text = [a + b + c for a in animals for b in animals for c in animals]
    >>> UnigramSegmenter(random_state=0).fit(text).segment(["catzebramouse"])
    [['cat', 'zebra', 'mouse']]
    """

    _frozen = FrozenUnigrams

    def __init__(
        self,
        alpha: float = 20.0,
        p_stop: float = 0.5,
        *,
        n_sweeps: int = 2000,
        sampler: str = "boundary",
        first_power: float = 0.1,
        max_word_length: int = 20,
        progress: bool = False,
        random_state: Seed = None,
    ) -> None:
        self.alpha, self.p_stop = alpha, p_stop
        self.n_sweeps, self.sampler, self.first_power = n_sweeps, sampler, first_power
        self.max_word_length = max_word_length
        self.progress, self.random_state = progress, random_state

    def _chain_maker(self) -> Callable[..., Chain]:
        return partial(
            UnigramChain,
            concentration=check_concentration("alpha", self.alpha),
            p_stop=check_probability("p_stop", self.p_stop),
        )
