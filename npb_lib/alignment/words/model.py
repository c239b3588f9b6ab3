"""The word aligner."""

from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from npb_lib._core.validation import Seed, check_count, check_number
from npb_lib.alignment.aligner import Aligner
from npb_lib.alignment.links import Links
from npb_lib.alignment.pairs import check_pairs
from npb_lib.alignment.translation.lexicon import Lexicon
from npb_lib.alignment.translation.table import PhraseTable, extract_phrases
from npb_lib.alignment.words._bitext import Bitext, encode_pairs
from npb_lib.alignment.words.combining import grow_diag_final_and
from npb_lib.alignment.words.expectation import NO_JUMP, expect
from npb_lib.alignment.words.updates import empty_tables, find_cognates, first_weights, update
from npb_lib.fitting import run_sweeps


class WordAligner(Aligner):
    """Links words: Model 1, then an HMM, in both directions, joined by grow-diag-final-and.

    Parameters
    ----------
    n_model1, n_hmm
        Passes of EM for Model 1, and then of variational Bayes for the HMM, which may be 0.
    eta
        The pseudocount of each translation of each word in the HMM.
    cognates
        A further pseudocount for two words whose first three letters are the same.
    p_null
        The probability that a word translates nothing.
    agree
        Whether to count a link only as far as both directions believe in it (Liang, Taskar and
        Klein 2006). This gives much better links, but no objective is then sure to rise.
    random_state
        Has no effect, as nothing here is random. It lets either aligner stand in for the other.
    progress
        Whether to show a progress bar.

    Attributes
    ----------
    alignments_
        For each pair, a set of (source position, target position), from 0.
    lexicon_
        The word translation tables.
    jumps_
        The HMM's weight for each jump in the source, from one target word to the next.
    log_likelihood_
        At each pass, summed over both directions. The HMM's is under its variational weights.

    Examples
    --------
    >>> text = ["la casa/the house", "la flor/the flower", "una flor/a flower", "hola/"]
    >>> pairs = [[side.split() for side in line.split("/")] for line in text]
    >>> [sorted(links) for links in WordAligner().fit(pairs).alignments_[2:]]
    [[(0, 0), (1, 1)], []]
    """

    def __init__(
        self,
        *,
        n_model1: int = 3,
        n_hmm: int = 3,
        eta: float = 0.05,
        cognates: float = 0.5,
        p_null: float = 0.02,
        agree: bool = True,
        random_state: Seed = None,
        progress: bool = False,
    ) -> None:
        self.n_model1 = n_model1
        self.n_hmm = n_hmm
        self.eta = eta
        self.cognates = cognates
        self.p_null = p_null
        self.agree = agree
        self.random_state = random_state
        self.progress = progress

    def fit(self, pairs: Any, targets: Any = None) -> Self:
        """Align ``pairs`` of token lists, or source sentences with their ``targets``."""
        n_model1 = check_count("n_model1", self.n_model1, minimum=1)
        n_passes = n_model1 + check_count("n_hmm", self.n_hmm)
        eta = check_number("eta", self.eta, 0.01, 1e6)
        cognates = check_number("cognates", self.cognates, 0, 1e6)
        p_null = check_number("p_null", self.p_null, 0, 0.99)
        vocabularies, bitext = encode_pairs(check_pairs(pairs, targets))
        weights, counts = first_weights(bitext, p_null), empty_tables(bitext)
        alike = find_cognates(vocabularies, bitext)
        choices = np.zeros((2, max(len(bitext.source.ids), len(bitext.target.ids))), np.int64)

        def one_pass(number: int) -> float:
            if number > 0:
                counts.words[alike] += cognates
                update(bitext, counts, weights, p_null, eta if number > n_model1 else 0)
                for table in counts:
                    table.fill(0)
            return expect(bitext, weights, number >= n_model1, bool(self.agree), counts, choices)

        self.log_likelihood_ = run_sweeps(one_pass, n_passes, progress=self.progress)
        self.alignments_ = _combine(bitext, choices)
        self.lexicon_ = Lexicon(vocabularies, bitext.word_pairs, counts.words, counts.nulls)
        self.jumps_ = dict(enumerate(weights.jumps[0].tolist(), -NO_JUMP))
        self._bitext, self._choices = bitext, choices
        self.__dict__.pop("phrase_table_", None)
        return self

    @cached_property
    def phrase_table_(self) -> PhraseTable:
        """The phrase pairs of up to five words a side that the links allow, found on first use."""
        check_is_fitted(self, "alignments_")
        sources, targets = (
            map(vocabulary.decode, side.texts())
            for vocabulary, side in zip(self.lexicon_.vocabularies, self._bitext[:2], strict=True)
        )
        return extract_phrases(zip(sources, targets, strict=True), self.alignments_, self.lexicon_)

    def one_way_links(self, index: int) -> tuple[Links, Links]:
        """Return the links that the target words of a pair chose, and those of its source words."""
        check_is_fitted(self, "alignments_")
        n, (source, target, *_) = range(len(self.alignments_))[index], self._bitext
        by_target = self._choices[0, target.offsets[n] : target.offsets[n + 1]].tolist()
        by_source = self._choices[1, source.offsets[n] : source.offsets[n + 1]].tolist()
        return (
            {(i, j) for j, i in enumerate(by_target) if i >= 0},
            {(i, j) for i, j in enumerate(by_source) if j >= 0},
        )


def _combine(bitext: Bitext, choices: np.ndarray) -> list[Links]:
    """Return each pair's links. Equal links share one tuple, which saves time and memory."""
    spans = (pairwise(side.offsets.tolist()) for side in (bitext.source, bitext.target))
    places = np.empty((bitext.source.lengths.max(), bitext.target.lengths.max()), object)
    for place in np.ndindex(places.shape):
        places[place] = place
    by_target, by_source = choices
    return [
        set(places[: b - a, : d - c][grow_diag_final_and(by_source[a:b], by_target[c:d])].tolist())
        for (a, b), (c, d) in zip(*spans, strict=True)
    ]
