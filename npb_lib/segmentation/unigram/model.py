"""Goldwater, Griffiths and Johnson's (2009) unigram segmenter (chapter 10)."""

from collections.abc import Callable
from functools import partial

from npb_lib._core.validation import Seed, check_pseudocount
from npb_lib.segmentation.chain import Chain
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
        How many times each chain visits each boundary, or each utterance.
    sampler
        ``"boundary"`` redraws one boundary at a time. ``"blocked"`` proposes a whole utterance,
        and suits only utterances that are each a small part of the text.
    first_power
        Annealing raises the probabilities to a power that climbs from this to 1, in ten equal
        stages. Set it to 1 for no annealing.
    max_word_length
        Segmentations with a longer word have probability 0. Memory grows in proportion.
    n_chains
        How many chains to run. One gives its last sample. Several vote: the result has each
        boundary that most of their samples have, counting the sweeps at a power of 0.85 or more.
        The first starts with a boundary at a random half of the sites, and the last at all of them.
    n_jobs
        How many chains to run at a time, or -1 for one on each core. The result is the same.
    warm_start
        Whether ``fit`` continues the last fit's chains on the same text, with no more annealing.
    progress
        Whether to show a progress bar.
    random_state
        A seed or a generator.

    Attributes
    ----------
    segmentation_
        The words of each utterance: strings, or tuples if it was a list of symbols.
    lexicon_
        How often each word occurs there, as a :class:`collections.Counter`.
    log_joint_
        The log probability of the text and the first chain's sample, after each sweep.
    traces_
        The same for each chain.

    Examples
    --------
    >>> animals = ["dog", "cat", "horse", "sheep", "mouse"]
    >>> text = [a + b + c for a in animals for b in animals for c in animals]
    >>> UnigramSegmenter(random_state=0).fit(text).segment(["catzebramouse"])
    [['cat', 'zebra', 'mouse']]
    """

    def __init__(
        self,
        alpha: float = 20.0,
        p_stop: float = 0.5,
        *,
        n_sweeps: int = 2000,
        sampler: str = "boundary",
        first_power: float = 0.1,
        max_word_length: int = 20,
        n_chains: int = 1,
        n_jobs: int | None = None,
        warm_start: bool = False,
        progress: bool = False,
        random_state: Seed = None,
    ) -> None:
        self.alpha, self.p_stop = alpha, p_stop
        self.n_sweeps, self.sampler, self.first_power = n_sweeps, sampler, first_power
        self.max_word_length = max_word_length
        self.n_chains, self.n_jobs, self.warm_start = n_chains, n_jobs, warm_start
        self.progress, self.random_state = progress, random_state

    def _chain_maker(self) -> Callable[..., Chain]:
        return partial(
            UnigramChain,
            concentration=check_pseudocount("alpha", self.alpha),
            p_stop=check_probability("p_stop", self.p_stop),
        )
