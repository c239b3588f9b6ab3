"""Two older segmenters, which read the text once and never go back (chapter 10).

Each utterance gets its best segmentation under the counts so far, and is then counted.
"""

from collections import Counter
from collections.abc import Hashable
from itertools import pairwise
from math import exp, log, pi
from typing import Any, Self

from npb_lib._core.validation import check_count
from npb_lib.segmentation._text import check_utterances, encode_symbols
from npb_lib.segmentation.decoding import Scorer, Segmenter, Word, best_words


class _Counts(Scorer):
    """Counts words, and spells novel ones with the frequencies of symbols in the lexicon.

    Every symbol of the alphabet, and the end of a word, starts with a count of 1.
    """

    def __init__(self, n_symbols: int, longest: int) -> None:
        self.longest = longest
        self.words: Counter[Word] = Counter()
        self.symbols: Counter[Hashable] = Counter()
        self.n_tokens, self.n_spelt = 0, n_symbols + 1

    def learn(self, words: list[Word]) -> None:
        for word in words:
            if word not in self.words:
                self.symbols.update(word)
                self.n_spelt += len(word) + 1
            self.words[word] += 1
        self.n_tokens += len(words)

    def symbol(self, symbol: Hashable) -> float:
        return log((self.symbols.get(symbol, 0) + 1) / self.n_spelt)

    def log_ending(self) -> float:
        """Return the log probability of a word's end, given that the word is not empty."""
        ends = len(self.words) + 1
        return log(ends / (self.n_spelt - ends))


class _BackOff(_Counts):
    """Each level keeps a share for the unseen: its types, over its types plus its tokens."""

    def __init__(self, n_symbols: int, longest: int, uses_context: bool) -> None:
        super().__init__(n_symbols, longest)
        self.uses_context, self.n_pairs = uses_context, 0
        self.pairs: Counter[tuple[Word | None, Word]] = Counter()

    def learn(self, words: list[Word]) -> None:
        super().learn(words)
        if self.uses_context and words:
            self.pairs.update(pairwise(words))
            self.n_pairs += len(words) - 1

    def back_off(self, previous: Word | None) -> float:
        """Return the share left for unseen pairs. An utterance's first word is not in a pair."""
        if previous == () or not self.pairs:
            return 1.0
        return len(self.pairs) / (len(self.pairs) + self.n_pairs)

    def known(self, previous: Word | None, word: Word) -> float:
        if previous and (previous, word) in self.pairs:
            frequency = self.pairs[previous, word] / self.words[previous]
            return log((1 - self.back_off(previous)) * frequency)
        return log(self.back_off(previous) * self.words[word] / (len(self.words) + self.n_tokens))

    def novel(self, previous: Word | None) -> float:
        unseen = len(self.words) / (len(self.words) + self.n_tokens) if self.words else 1.0
        return log(self.back_off(previous) * unseen) + self.log_ending()


class _RelativeProbability(_Counts):
    """The factor by which one more word changes the prior probability of the whole corpus."""

    #: The total probability of the lexicon's spellings, and the lexicon's size when it was summed.
    taken, summed_at = 0.0, 0

    def learn(self, words: list[Word]) -> None:
        super().learn(words)
        if len(self.words) > 1.05 * self.summed_at:  # summing after every word would be quadratic
            spellings = (sum(map(self.symbol, word), self.log_ending()) for word in self.words)
            self.taken, self.summed_at = sum(map(exp, spellings)), len(self.words)

    def known(self, previous: Word | None, word: Word) -> float:
        count = self.words[word]
        return log(count**2 / ((count + 1) * (self.n_tokens + 1)))

    def novel(self, previous: Word | None) -> float:
        types = len(self.words) + 1
        old = (types - 1) / types
        weight = 6 / pi**2 * types / (self.n_tokens + 1) * (old**2 or 1) / (1 - old * self.taken)
        return log(weight) + self.log_ending()


class _IncrementalSegmenter(Segmenter):
    def fit(self, utterances: Any, y: None = None) -> Self:
        """Segment unspaced strings, or lists of symbols, in the order given."""
        utterances = check_utterances(utterances)
        longest = check_count("max_word_length", self.max_word_length, minimum=1)
        counts = self._new_counts(len(encode_symbols(utterances)[0]), longest)
        segmentation = []
        for utterance in utterances:
            segmentation.append(best_words(utterance, counts))
            counts.learn([tuple(word) for word in segmentation[-1]])
        self._keep(segmentation, counts)
        return self


class NGSSegmenter(_IncrementalSegmenter):
    """Venkataraman's (2001) n-gram segmenter: NGS-u at ``order`` 1, and NGS-b at ``order`` 2.

    Examples
    --------
    >>> NGSSegmenter().fit(["look", "doggy", "lookdoggy", "nicedoggy"]).segmentation_
    [['look'], ['doggy'], ['look', 'doggy'], ['nice', 'doggy']]
    """

    def __init__(self, order: int = 1, *, max_word_length: int = 20) -> None:
        self.order, self.max_word_length = order, max_word_length

    def _new_counts(self, n_symbols: int, longest: int) -> _Counts:
        if self.order not in (1, 2):
            raise ValueError(f"order must be 1 or 2, not {self.order!r}.")
        return _BackOff(n_symbols, longest, uses_context=self.order == 2)


class MBDPSegmenter(_IncrementalSegmenter):
    """Brent's (1999) model-based dynamic programming, MBDP-1.

    Examples
    --------
    >>> MBDPSegmenter().fit(["look", "doggy", "lookdoggy", "nicedoggy"]).segmentation_
    [['look'], ['doggy'], ['look', 'doggy'], ['nice', 'doggy']]
    """

    def __init__(self, *, max_word_length: int = 20) -> None:
        self.max_word_length = max_word_length

    def _new_counts(self, n_symbols: int, longest: int) -> _Counts:
        return _RelativeProbability(n_symbols, longest)
