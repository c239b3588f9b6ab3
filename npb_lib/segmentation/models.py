"""Goldwater, Griffiths and Johnson's (2009) two models of word segmentation (chapter 10)."""

from collections.abc import Callable
from typing import Any, ClassVar, Self

from npb_lib._core.validation import Seed, check_number
from npb_lib.fitting import annealing_power, run_sweeps
from npb_lib.segmentation.bigram import BigramChain
from npb_lib.segmentation.chain import Chain
from npb_lib.segmentation.decoding import Scorer, Segmenter
from npb_lib.segmentation.frozen import FrozenBigrams, FrozenUnigrams
from npb_lib.segmentation.unigram import UnigramChain


class _SampledSegmenter(Segmenter):
    _chain: ClassVar[Callable[..., Chain]]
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
        of_the_run = {"n_sweeps", "sampler", "first_power", "progress"}
        settings = {k: v for k, v in self.get_params().items() if k not in of_the_run}
        return type(self)._chain(utterances=utterances, initial=initial, **settings)


class UnigramSegmenter(_SampledSegmenter):
    """Words are independent draws from a distribution that has a Dirichlet process prior.

    The probability that a word ends its utterance has a uniform prior and is integrated out.
    The defaults of ``alpha`` and ``p_stop`` are the paper's.

    Parameters
    ----------
    alpha
        The concentration, the paper's α₀. Larger values make room for more distinct words.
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

    _chain, _frozen = UnigramChain, FrozenUnigrams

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


class BigramSegmenter(_SampledSegmenter):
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

    _chain, _frozen = BigramChain, FrozenBigrams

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
