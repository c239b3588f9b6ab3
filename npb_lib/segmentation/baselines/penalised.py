"""A segmenter with no prior over lexicons: EM with a penalty on long words (chapter 10)."""

from collections.abc import Hashable
from itertools import chain
from math import log
from typing import Any, Self

import numpy as np

from npb_lib._core.validation import check_number
from npb_lib.compiled import jit
from npb_lib.fitting import run_sweeps
from npb_lib.segmentation._text import (
    SMALLEST_BASE,
    Symbols,
    Text,
    check_utterances,
    index_substrings,
    word_at,
)
from npb_lib.segmentation.decoding import Scorer, Segmenter, Word, best_words
from npb_lib.segmentation.lattice import Lattice, new_lattice, sum_forward

#: A word whose expected count is below this is left out of the lexicon.
NEGLIGIBLE = 1e-6


@jit
def expected_counts(
    text: Text, lattice: Lattice, probabilities: np.ndarray, penalties: np.ndarray
) -> tuple[np.ndarray, float]:
    """Return each word's expected count, and the log of the text's total weight."""
    counts, log_weight = np.zeros(text.n_words), 0.0
    reached = np.zeros(len(lattice.shrink))  # the probability of a boundary at each place
    for utterance in range(len(text.edges) - 1):
        first = text.edges[utterance] + 1
        size = text.edges[utterance + 1] - first
        for end in range(1, size + 1):
            for length in range(1, min(end + 1, len(penalties))):
                word = word_at(text, first + end - length, length).id
                weight = probabilities[word] * penalties[length]
                lattice.ending[end, length] = max(weight, SMALLEST_BASE)
            sum_forward(lattice, end)
            log_weight -= np.log(lattice.shrink[end])
        reached[:size], reached[size] = 0, 1
        for end in range(size, 0, -1):
            for length in range(1, min(end + 1, len(penalties))):
                share = reached[end] * lattice.ending[end, length]
                counts[word_at(text, first + end - length, length).id] += share
                reached[end - length] += share
    return counts, log_weight


class _Penalised(Scorer):
    """Scores the words that EM kept. Any other symbol costs as much as the rarest word could."""

    def __init__(
        self, utterances: list[Symbols], text: Text, counts: np.ndarray, exponent: float
    ) -> None:
        symbols = tuple(chain.from_iterable((None, *u) for u in utterances if u))
        self.longest, total = text.longest, counts.sum()
        self.log_rarest = log(NEGLIGIBLE / total) - 1
        self.words: dict[Word, float] = {}
        for length, row in enumerate(text.words):
            starts = np.flatnonzero(counts[row] > NEGLIGIBLE)
            for start in starts[np.unique(row[starts], return_index=True)[1]]:
                score = log(counts[row[start]] / total) - length**exponent
                self.words[symbols[start : start + length]] = score

    def known(self, previous: Word | None, word: Word) -> float:
        return self.words[word]

    def novel(self, previous: Word | None) -> float:
        return -1.0

    def symbol(self, symbol: Hashable) -> float:
        return self.log_rarest


class PenalisedEMSegmenter(Segmenter):
    """A unigram model fitted by EM, in which each word token is penalised for its length.

    A token of ``k`` symbols has its probability multiplied by ``exp(-k ** exponent)``, as in
    Liang and Klein (2009). The probabilities start uniform, so no seed is needed.

    Parameters
    ----------
    exponent
        At 1 the penalty is the same for every segmentation, which leaves maximum likelihood.
        Larger values give shorter words.
    n_sweeps
        How many steps of EM to take.
    max_word_length
        The most symbols in a word.

    Attributes
    ----------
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
        self, exponent: float = 1.6, *, n_sweeps: int = 20, max_word_length: int = 20
    ) -> None:
        self.exponent, self.n_sweeps, self.max_word_length = exponent, n_sweeps, max_word_length

    def fit(self, utterances: Any, y: None = None) -> Self:
        """Fit the words' probabilities, and give each utterance its best segmentation."""
        exponent = check_number("exponent", self.exponent, 1, 4)
        utterances = check_utterances(utterances)
        text = index_substrings(utterances, self.max_word_length)
        lattice, counts = new_lattice(text), np.ones(text.n_words)
        penalties = np.exp(-(np.arange(text.longest + 1) ** exponent))

        def step(_: int) -> float:
            counts[:], objective = expected_counts(text, lattice, counts / counts.sum(), penalties)
            return objective

        self.objective_ = run_sweeps(step, self.n_sweeps)
        scorer = _Penalised(utterances, text, counts, exponent)
        self._keep([best_words(utterance, scorer) for utterance in utterances], scorer)
        return self
