"""What every segmenter offers once it is fitted (chapter 10)."""

from collections import Counter
from itertools import chain
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from npb_lib.segmentation._scorer import Scorer
from npb_lib.segmentation._stream import Stream, Symbols, read_stream, read_words
from npb_lib.segmentation.description import description_length
from npb_lib.segmentation.scores import score_segmentation
from npb_lib.segmentation.viterbi import best_lengths

#: A word seen this often or less is rare. Such words should hold at most this share of a text.
RARE, MOST_IN_RARE_WORDS = 2, 0.7


class Segmenter(BaseEstimator):
    """A model that cuts utterances into words.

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
        check_is_fitted(self, "segmentation_")
        stream = read_stream(utterances, self._alphabet)
        self._check_symbols(stream)
        return read_words(stream, best_lengths(self._scorer, stream, self._longest))

    def score(self, utterances: Any, y: Any = None) -> float:
        """Segment new utterances, and say how well. Higher is better.

        With their true words ``y``, return the token F score. Without, return minus what they add
        to the :func:`~npb_lib.segmentation.description_length` of the training text, for each of
        their symbols. That is a log probability, on the same scale for every segmenter.
        """
        found = self.segment(utterances)
        if not any(found):
            raise ValueError("There is nothing to score: no utterance has a symbol.")
        if y is not None:
            return score_segmentation(y, found).token.f
        old, new = (_count_words(words) for words in (self.segmentation_, found))
        n_old, n_new = (sum(map(bool, words)) for words in (self.segmentation_, found))
        n_symbols = len(set(chain.from_iterable(old + new)))
        before = description_length(old, n_old, n_symbols)
        after = description_length(old + new, n_old + n_new, n_symbols)
        return (before - after) / sum(len(word) * count for word, count in new.items())

    def _check_symbols(self, stream: Stream) -> None:
        """Refuse lists of words, if the model's symbols are the characters of strings."""
        if not isinstance(next(iter(self.lexicon_)), str):
            return
        lists = (utterance for utterance in stream.utterances if not isinstance(utterance, str))
        for symbol in chain.from_iterable(lists):
            if not isinstance(symbol, str) or len(symbol) != 1:
                raise ValueError(
                    f"The model was fitted on strings, so {symbol!r} cannot be a symbol. Pass each "
                    "utterance as one string. score takes the true words as its second argument."
                )

    def _keep(self, stream: Stream, lengths: np.ndarray, scorer: Scorer, longest: int) -> None:
        self.segmentation_ = read_words(stream, lengths)
        self.lexicon_ = Counter(chain.from_iterable(self.segmentation_))
        self._alphabet, self._scorer, self._longest = stream.alphabet, scorer, longest


def cost_of(stream: Stream, lengths: np.ndarray) -> tuple[float, float]:
    """Return a key by which to choose among segmentations of a stream. Lower is better.

    The description length alone would keep whole sentences, if the text is short or repeats them.
    So a repeated utterance counts once, and too much text in rare words outweighs any length.
    """
    distinct = dict(zip(stream.utterances, read_words(stream, lengths), strict=True))
    counts = Counter(chain.from_iterable(distinct.values()))
    in_rare_words = sum(len(word) * count for word, count in counts.items() if count <= RARE)
    share = max(in_rare_words / sum(map(len, distinct)), MOST_IN_RARE_WORDS)
    return share, description_length(counts, sum(map(bool, distinct)), len(stream.alphabet))


def _count_words(segmentation: list[list[Symbols]]) -> Counter[tuple]:
    return Counter(map(tuple, chain.from_iterable(segmentation)))
