"""The two models' predictions with one sample's counts frozen, for new text (chapter 10)."""

from collections import Counter
from collections.abc import Hashable
from itertools import pairwise
from math import log

import numpy as np

from npb_lib._core.substrings import EDGE
from npb_lib.segmentation.bigram.chain import BigramChain
from npb_lib.segmentation.chain import Chain
from npb_lib.segmentation.decoding import Scorer, Word
from npb_lib.segmentation.spelling import log_base_probability
from npb_lib.segmentation.unigram._lexicon import extra_word_factor
from npb_lib.segmentation.unigram.chain import UnigramChain


def _path(state: Chain) -> list[Word]:
    """Return all the words in order, with an edge before and after each utterance."""
    return [(), *(tuple(word) for words in state.segmentation() if words for word in [*words, ()])]


class _Frozen(Scorer):
    """Spells novel words as the base distribution does. An unseen symbol costs as any other."""

    def __init__(self, state: Chain, longest: int, p_stop: float) -> None:
        self.longest = longest
        self.log_ending = float(log_base_probability(0, state.text.n_symbols, p_stop))
        self.log_symbol = log((1 - p_stop) / state.text.n_symbols)

    def symbol(self, symbol: Hashable) -> float:
        return self.log_symbol


class FrozenUnigrams(_Frozen):
    """The unigram model's probability of one more word that does not end its utterance."""

    def __init__(self, state: UnigramChain, longest: int) -> None:
        super().__init__(state, longest, state.p_stop)
        counts, lexicon = Counter(filter(None, _path(state))), state.lexicon
        extra = extra_word_factor(
            counts.total() + 1, lexicon.n_utterances + 1, lexicon.concentration
        )
        self.words: dict[Word, float] = {
            word: log(extra * (count + lexicon.pseudocounts[len(word)]))
            for word, count in counts.items()
        }
        self.log_novel = log(extra * lexicon.concentration) + self.log_ending

    def known(self, previous: Word | None, word: Word) -> float:
        """Return the score of a word of the sample."""
        return self.words[word]

    def novel(self, previous: Word | None) -> float:
        """Return the score of any other word, apart from its spelling."""
        return self.log_novel


class FrozenBigrams(_Frozen):
    """The bigram model's probability of a word, or of the edge, after another."""

    uses_context = True

    def __init__(self, state: BigramChain, longest: int) -> None:
        super().__init__(state, longest, state.seating.prior.p_stop)
        seating, starts = state.seating, np.flatnonzero(state.lengths)
        path = _path(state)
        self.pairs: Counter[tuple[Word | None, Word]] = Counter(pairwise(path))
        self.customers: Counter[Word | None] = Counter(path[:-1])
        self.concentration = seating.prior.concentration
        lengths = state.lengths[starts]
        ids = state.text.words[lengths, starts]
        weights = seating.tables[ids] + seating.pseudocounts[np.where(ids == EDGE, 0, lengths)]
        total = seating.all_tables[0] + seating.prior.shared_concentration
        self.words: dict[Word, float] = dict(zip(path, (weights / total).tolist(), strict=True))
        self.log_novel = (
            log(seating.prior.shared_concentration * (1 - seating.prior.p_end) / total)
            + self.log_ending
        )

    def known(self, previous: Word | None, word: Word) -> float:
        """Return the score of a word of the sample, after ``previous``."""
        weight = self.pairs.get((previous, word), 0) + self.concentration * self.words[word]
        return log(weight / (self.customers.get(previous, 0) + self.concentration))

    def novel(self, previous: Word | None) -> float:
        """Return the score of any other word after ``previous``, apart from its spelling."""
        return self.log_novel + log(
            self.concentration / (self.customers.get(previous, 0) + self.concentration)
        )

    def end(self, previous: Word | None) -> float:
        """Return the score of the edge after ``previous``."""
        return self.known(previous, ())
