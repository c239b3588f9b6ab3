"""The best segmentation of an utterance under fixed scores: Viterbi's algorithm (chapter 10)."""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Container, Hashable
from itertools import accumulate, chain, pairwise
from operator import itemgetter
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from npb_lib.segmentation._text import Symbols, check_utterances

#: A word as a tuple of symbols. The empty tuple is the edge of an utterance.
Word = tuple[Hashable, ...]


class Scorer(ABC):
    """A model's log probabilities. ``previous`` is a word, the edge, or None for a novel word.

    A novel word, one not in ``words``, scores ``novel(previous)`` plus ``symbol`` of each symbol.
    """

    words: Container[Word]
    longest: int
    uses_context = False

    @abstractmethod
    def known(self, previous: Word | None, word: Word) -> float:
        """Return the score of one of ``words``."""

    @abstractmethod
    def novel(self, previous: Word | None) -> float:
        """Return the score of a novel word, apart from its spelling."""

    @abstractmethod
    def symbol(self, symbol: Hashable) -> float:
        """Return the score of one symbol in a novel word, even a symbol never seen."""

    def end(self, previous: Word | None) -> float:
        """Return the score of ending the utterance."""
        return 0.0


def best_words(utterance: Symbols, scorer: Scorer) -> list[Symbols]:
    """Return the words whose scores have the largest sum."""
    symbols, lexicon = tuple(utterance), scorer.words
    spelt = list(accumulate(map(scorer.symbol, symbols), initial=0.0))
    # best[t][last word] is (score, where that word starts, the word before it), for t symbols.
    best: list[dict[Word | None, tuple[float, int, Word | None]]] = [{(): (0.0, 0, None)}]
    # novel[t] is the best such triple for a novel word that starts at t, less spelt[t].
    novel: list[tuple[float, int, Word | None]] = []
    by_score = itemgetter(0)
    for end in range(1, len(symbols) + 1):
        ways = (
            (way[0] + scorer.novel(p) - spelt[end - 1], end - 1, p) for p, way in best[-1].items()
        )
        novel.append(max(ways, key=by_score))
        endings: dict[Word | None, tuple[float, int, Word | None]] = {}
        highest, spelling = -math.inf, spelt[end]  # the highest score of endings[None]
        for start in range(max(end - scorer.longest, 0), end):
            if (word := symbols[start:end]) in lexicon:
                score, previous = -math.inf, None
                for before, way in best[start].items():
                    if (total := way[0] + scorer.known(before, word)) > score:
                        score, previous = total, before
                if scorer.uses_context:
                    endings[word] = score, start, previous
                elif score > highest:
                    highest, endings[None] = score, (score, start, previous)
            elif (score := novel[start][0] + spelling) > highest:
                highest, endings[None] = score, (score, start, novel[start][2])
        best.append(endings)
    state = max(best[-1], key=lambda last: best[-1][last][0] + scorer.end(last))
    cuts = [len(symbols)]
    while cuts[-1] > 0:
        _, start, state = best[cuts[-1]][state]
        cuts.append(start)
    return [utterance[start:end] for start, end in pairwise(reversed(cuts))]


class Segmenter(BaseEstimator):
    """What every segmenter offers once it is fitted.

    Attributes
    ----------
    segmentation_
        The words of each training utterance. A word is a string if its utterance was, and
        otherwise a tuple of symbols.
    lexicon_
        How often each word occurs there, as a :class:`collections.Counter`.
    """

    def segment(self, utterances: Any) -> list[list[Symbols]]:
        """Return the most probable words of each new utterance, without learning from it.

        Symbols and words that were never seen are welcome.
        """
        check_is_fitted(self)
        return [best_words(utterance, self._scorer) for utterance in check_utterances(utterances)]

    def _keep(self, segmentation: list[list[Symbols]], scorer: Scorer) -> None:
        self.segmentation_ = segmentation
        self.lexicon_ = Counter(chain.from_iterable(segmentation))
        self._scorer = scorer
