"""Goldwater, Griffiths and Johnson's (2009) bigram segmenter (chapter 10)."""

from collections.abc import Callable
from functools import partial

from npb_lib._core.validation import Seed, check_concentration
from npb_lib.segmentation.bigram._seating import Prior
from npb_lib.segmentation.bigram.chain import BigramChain
from npb_lib.segmentation.chain import Chain
from npb_lib.segmentation.frozen import FrozenBigrams
from npb_lib.segmentation.sampled import SampledSegmenter
from npb_lib.segmentation.spelling import check_probability


class BigramSegmenter(SampledSegmenter):
    """Each word has its own distribution over the next, tied by a hierarchical Dirichlet process.

    The defaults of the first four parameters are the paper's, which ran 20,000 sweeps from a
    ``first_power`` of 0.1. The other parameters, and the attributes, are those of
    :class:`UnigramSegmenter`. ``log_joint_`` includes the probability of the seating.

    Parameters
    ----------
    gamma
        The concentration of the shared distribution over words, the paper's α₀.
    alpha
        The concentration of each word's distribution over the next word, the paper's α₁.
    p_stop
        The probability that a novel word stops after each symbol.
    p_end
        The base probability of the end of an utterance.

    Examples
    --------
    >>> animals = ["dog", "cat", "horse", "sheep", "mouse"]
    >>> text = [a + b + c for a in animals for b in animals for c in animals]
    >>> BigramSegmenter(gamma=20, random_state=0).fit(text).segment(["catzebramouse"])
    [['cat', 'zebra', 'mouse']]
    """

    _frozen = FrozenBigrams

    def __init__(
        self,
        gamma: float = 3000.0,
        alpha: float = 100.0,
        p_stop: float = 0.2,
        p_end: float = 0.5,
        *,
        n_sweeps: int = 6000,
        sampler: str = "boundary",
        first_power: float = 0.4,
        max_word_length: int = 20,
        progress: bool = False,
        random_state: Seed = None,
    ) -> None:
        self.gamma, self.alpha, self.p_stop, self.p_end = gamma, alpha, p_stop, p_end
        self.n_sweeps, self.sampler, self.first_power = n_sweeps, sampler, first_power
        self.max_word_length = max_word_length
        self.progress, self.random_state = progress, random_state

    def _chain_maker(self) -> Callable[..., Chain]:
        prior = Prior(
            check_concentration("gamma", self.gamma),
            check_concentration("alpha", self.alpha),
            check_probability("p_stop", self.p_stop),
            check_probability("p_end", self.p_end),
        )
        return partial(BigramChain, prior=prior)
