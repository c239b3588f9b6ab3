"""Sentences as one stream of ids, and the rule for unknown words (chapter 11).

The *symbols* are the words that a model predicts, which begin with :data:`END` and :data:`UNK`,
and then :data:`START`, which it never predicts. Anything else is read as :data:`UNK`.
"""

from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import partial
from itertools import chain, islice
from operator import itemgetter
from typing import Any

import numpy as np

from npb_lib._core.validation import check_token_lists, in_fixed_order, is_hashable, is_missing
from npb_lib.vocabulary import END, START, UNK, Vocabulary, encode_tokens, given_vocabulary

END_ID, UNK_ID = 0, 1
#: The tokens of this many sentences stay in the processor's cache while they are looked up.
_BATCH = 100


class Symbols(Vocabulary):
    """Some words, with the two marks and :data:`UNK` in their places.

    >>> Symbols(["cat"]).encode_sentences([["cat", "dog"], []], "text").tolist()
    [3, 2, 1, 0, 3, 0]
    """

    def __init__(self, words: Iterable[Hashable]) -> None:
        super().__init__([END, UNK, *(word for word in words if word != START), START])
        self._forget_unknown_words()

    def __reduce__(self) -> tuple:
        return Symbols, (self.words,)

    def encode_context(self, context: Any) -> list[int]:
        """Return the ids of the words that come before a prediction. No mark is added."""
        return [self.ids.get(word, UNK_ID) for word in check_words("context", context)]

    def encode_sentences(self, sentences: Any, name: str) -> np.ndarray:
        """Return the ids of all the sentences, each between :data:`START` and :data:`END`."""
        sentences = check_token_lists(name, sentences)
        if not sentences:
            raise ValueError(f"{name} is empty. Pass at least one sentence.")
        try:
            stream = self._look_up_marked(sentences)
        except TypeError:
            self._forget_unknown_words()
            encode_tokens(sentences, name)  # which finds the sentence at fault
            raise
        n_marks = np.count_nonzero((stream == END_ID) | (stream == len(self) - 1))
        if n_marks > 2 * len(sentences):
            j = next(j for j, words in enumerate(sentences) if START in words or END in words)
            raise ValueError(f"Remove {START} and {END} from {name}[{j}]: the model adds them.")
        if np.count_nonzero(stream == UNK_ID) == len(stream) - n_marks > 0:
            self.encode_tokens(sentences, name)  # which refuses (id, count) pairs
            self.check_kind(chain.from_iterable(sentences), name)
        return stream

    def _look_up_marked(self, sentences: list[list[Hashable]]) -> np.ndarray:
        """Scoring spends half its time here, so ``itemgetter`` looks up a whole batch at once."""
        id_or_unk = self._id_or_unk
        ids, n_met = array("I", [self.ids[START]]), len(id_or_unk)
        for first in range(0, len(sentences), _BATCH):
            tokens: list[Hashable] = []
            for sentence in sentences[first : first + _BATCH]:
                tokens += sentence
                tokens += END, START
            ids += array("I", itemgetter(*tokens)(id_or_unk))
        new_words = list(islice(reversed(id_or_unk), len(id_or_unk) - n_met))
        if any(is_missing(word) for word in new_words if not isinstance(word, str)):
            raise TypeError("A missing value is not a token.")
        if len(id_or_unk) > 2 * len(self):
            self._forget_unknown_words()
        return np.frombuffer(ids, np.int32)[:-1]

    def _forget_unknown_words(self) -> None:
        """A defaultdict keeps all that it is asked for. A ``__missing__`` of our own is slower."""
        self._id_or_unk = defaultdict(partial(int, UNK_ID), self.ids)


def encode_training(sentences: Any, words: Iterable[Hashable] | None) -> tuple[Symbols, np.ndarray]:
    """Return the symbols and the stream of ids. ``words``, if given, fixes the vocabulary."""
    sentences = check_token_lists("sentences", in_fixed_order(sentences))
    if words is None:
        words, _ = encode_tokens(sentences, "sentences")
    else:
        words = given_vocabulary(words, chain.from_iterable(sentences), "sentences")
    symbols = Symbols(words)
    return symbols, symbols.encode_sentences(sentences, "sentences")


def check_words(name: str, words: Any) -> list[Hashable]:
    """Return ``words`` as a list, refusing a string, whose letters would pass for words."""
    if isinstance(words, set | frozenset):
        raise TypeError(f"{name} is a set, which has no order. Pass a list of words.")
    if isinstance(words, str | bytes) or not np.iterable(words):
        raise TypeError(f"{name} must be a list of words, such as ['of', 'the'], not {words!r}.")
    words = list(words)
    if nested := [word for word in words if not is_hashable(word)]:
        raise TypeError(f"{name} must be one flat list of words, but it holds {nested[0]!r}.")
    return words
