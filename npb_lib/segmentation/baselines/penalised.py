"""A segmenter with no prior over lexicons: EM with a penalty on long words (chapter 10)."""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from npb_lib._core.validation import check_number
from npb_lib.compiled import lean
from npb_lib.fitting import run_sweeps, side_by_side
from npb_lib.segmentation._scorer import NOVEL, Scorer, add_words, new_scorer
from npb_lib.segmentation._stream import Stream, read_stream
from npb_lib.segmentation._text import SMALLEST_BASE, Text, index_substrings, word_at
from npb_lib.segmentation.lattice import Lattice, new_lattice, sum_forward
from npb_lib.segmentation.segmenter import Segmenter, cost_of
from npb_lib.segmentation.viterbi import best_lengths

#: The exponents that are tried when none is given. Large ones suit scripts with short words.
EXPONENTS = (1.3, 1.4, 1.5, 1.6, 1.7, 1.8, 2.0, 2.2, 2.4, 2.6, 3.0, 3.5)
#: They are tried on utterances from all over the text that have about this many symbols, or fewer.
SYMBOLS_TO_CHOOSE = 100_000
#: A word whose expected count is below this is left out of the lexicon.
NEGLIGIBLE = 1e-6


def expected_counts(
    text: Text, weights: np.ndarray, penalties: np.ndarray, counts: np.ndarray
) -> float:
    """Set ``counts`` to each word's expected count, and return the log of the text's total weight.

    A token's weight is its word's entry of ``weights``, times its length's entry of ``penalties``.
    """
    lattice = new_lattice(text)
    counts.fill(0)
    return _add_counts(text, weights, penalties, lattice, np.zeros(len(lattice.shrink)), counts)


@lean
def _add_counts(
    text: Text,
    weights: np.ndarray,
    penalties: np.ndarray,
    lattice: Lattice,
    reached: np.ndarray,
    counts: np.ndarray,
) -> float:
    """``reached`` is a buffer for the probability of a boundary at each place of an utterance."""
    log_weight = 0.0
    for utterance in range(len(text.edges) - 1):
        first = text.edges[utterance] + 1
        size = text.edges[utterance + 1] - first
        for end in range(1, size + 1):
            for length in range(1, min(end + 1, len(penalties))):
                word = word_at(text, first + end - length, length)
                weight = weights[word.id] * penalties[length]
                lattice.ending[end, length] = max(weight, SMALLEST_BASE)
            sum_forward(lattice, end)
            log_weight -= np.log(lattice.shrink[end])
        reached[:size], reached[size] = 0, 1
        for end in range(size, 0, -1):
            for length in range(1, min(end + 1, len(penalties))):
                share = reached[end] * lattice.ending[end, length]
                counts[word_at(text, first + end - length, length).id] += share
                reached[end - length] += share
    return log_weight


def _freeze(text: Text, counts: np.ndarray, exponent: float) -> Scorer:
    """Score the words that EM kept. Any other symbol costs as much as the rarest word could."""
    starts, lengths = np.nonzero((counts > NEGLIGIBLE)[text.words.T])
    words, firsts = np.unique(text.words[lengths, starts], return_index=True)
    lengths, starts, total = lengths[firsts], starts[firsts], counts.sum()
    scorer = new_scorer(text.n_symbols, int(lengths.sum()))
    scores, ids = scorer.words.entries["score"], add_words(scorer, text.words[1], starts, lengths)
    scores[ids] = np.log(counts[words] / total) - lengths**exponent
    scores[NOVEL], scorer.symbols[:] = -1, np.log(NEGLIGIBLE / total) - 1
    return scorer


class _Fit(NamedTuple):
    objective: np.ndarray
    scorer: Scorer
    lengths: np.ndarray


class PenalisedEMSegmenter(Segmenter):
    """A unigram model fitted by EM, in which each word token is penalised for its length.

    A token of ``k`` symbols has its probability multiplied by ``exp(-k ** exponent)``, as in
    Liang and Klein (2009). The probabilities start uniform, so no seed is needed.

    Parameters
    ----------
    exponent
        At 1 the penalty is the same for every segmentation, which leaves maximum likelihood.
        Larger values give shorter words. By default twelve values from 1.3 to 3.5 are tried on up
        to 100,000 symbols, and the one whose words have the least
        :func:`~npb_lib.segmentation.description_length` is used.
    n_sweeps
        How many steps of EM to take.
    max_word_length
        The most symbols in a word.

    Attributes
    ----------
    exponent_
        The exponent that was used.
    objective_
        The penalised log likelihood before each step.

    Examples
    --------
    >>> text = ["lookdoggy", "nicedoggy", "lookkitty", "nicekitty", "look", "nice"]
    >>> PenalisedEMSegmenter(exponent=1).fit(text).segmentation_[0]
    ['lookdoggy']
    >>> PenalisedEMSegmenter(exponent=1.2).fit(text).segmentation_[0]
    ['look', 'doggy']
    """

    def __init__(
        self, exponent: float | None = None, *, n_sweeps: int = 20, max_word_length: int = 20
    ) -> None:
        self.exponent, self.n_sweeps, self.max_word_length = exponent, n_sweeps, max_word_length

    def fit(self, utterances: Any, y: None = None) -> Self:
        """Fit the words' probabilities, and give each utterance its best segmentation."""
        stream = read_stream(utterances)
        text = index_substrings(stream, self.max_word_length)
        if self.exponent is None:
            exponent = self._choose_exponent(stream)
        else:
            exponent = check_number("exponent", self.exponent, 1, 4)
        self.objective_, scorer, lengths = self._run_em(stream, text, exponent)
        self.exponent_ = exponent
        self._keep(stream, lengths, scorer, text.longest)
        return self

    def _choose_exponent(self, stream: Stream) -> float:
        stride = math.ceil(np.count_nonzero(stream.symbols) / SYMBOLS_TO_CHOOSE)
        part = read_stream(list(filter(None, stream.utterances))[::stride])
        text = index_substrings(part, self.max_word_length)

        def cost(exponent: float) -> tuple[float, float]:
            return cost_of(part, self._run_em(part, text, exponent).lengths)

        costs = side_by_side(cost, EXPONENTS)  # Ctrl-C skips the rest
        return EXPONENTS[costs.index(min(costs))]

    def _run_em(self, stream: Stream, text: Text, exponent: float) -> _Fit:
        counts, earlier = np.ones((2, text.n_words))
        penalties = np.exp(-(np.arange(text.longest + 1) ** exponent))

        def step(_: int) -> float:
            nonlocal counts, earlier
            counts, earlier = earlier, counts
            return expected_counts(text, earlier, penalties / earlier.sum(), counts)

        objective = run_sweeps(step, self.n_sweeps)
        scorer = _freeze(text, counts, exponent)
        return _Fit(objective, scorer, best_lengths(scorer, stream, text.longest))
