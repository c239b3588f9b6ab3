"""Sentences as one stream of ids, and the rule for unknown words (chapter 11).

The *symbols* are the words that a model predicts, which begin with :data:`END` and :data:`UNK`,
and then :data:`START`, which it never predicts. Anything else is read as :data:`UNK`.
"""

import operator
from collections.abc import Hashable, Iterable, Set
from functools import reduce
from typing import Any

import numpy as np

from npb_lib._core.validation import check_token_lists
from npb_lib.vocabulary import UNKNOWN, Corpus, Vocabulary, encode_tokens

START, END, UNK = "<s>", "</s>", "<unk>"
END_ID, UNK_ID = 0, 1


def encode_training(
    sentences: Any, words: Iterable[Hashable] | None
) -> tuple[Vocabulary, np.ndarray]:
    """Return the symbols and the stream of ids. ``words``, if given, fixes the vocabulary."""
    if words is not None:
        if isinstance(words, Set):  # whose order changes from run to run, and would change a sample
            words = sorted(words, key=repr)
        given = [word for word in check_words("vocabulary", words) if word != START]
        if not given:
            raise ValueError("vocabulary is empty. Pass a list of words, or None to keep them all.")
        symbols = Vocabulary([END, UNK, *given, START])
        return symbols, encode_sentences(symbols, sentences, "sentences")
    seen, corpus = encode_tokens(sentences, "sentences", reserved=[END, UNK])
    symbols = Vocabulary([*seen, START])
    return symbols, _mark(corpus, symbols.ids[START], "sentences")


def encode_sentences(symbols: Vocabulary, sentences: Any, name: str) -> np.ndarray:
    """Return the ids of all the sentences, each between :data:`START` and :data:`END`.

    >>> symbols = Vocabulary([END, UNK, "cat", START])
    >>> encode_sentences(symbols, [["cat", "dog"], []], "text").tolist()
    [3, 2, 1, 0, 3, 0]
    """
    sentences = check_token_lists(name, sentences)
    if not sentences:
        raise ValueError(f"{name} is empty. Pass at least one sentence.")
    ids = symbols.encode_tokens([reduce(operator.iadd, sentences, [])], name).ids
    ids[ids == UNKNOWN] = UNK_ID
    return _mark(Corpus(ids, np.cumsum([0, *map(len, sentences)])), symbols.ids[START], name)


def check_words(name: str, words: Any) -> list[Hashable]:
    """Return ``words`` as a list, refusing a string, whose letters would pass for words."""
    if isinstance(words, str | bytes) or not np.iterable(words):
        raise TypeError(f"{name} must be a list of words, such as ['of', 'the'], not {words!r}.")
    return list(words)


def encode_context(symbols: Vocabulary, context: Any) -> list[int]:
    """Return the ids of the words that come before a prediction. No mark is added."""
    return [symbols.ids.get(word, UNK_ID) for word in check_words("context", context)]


def _mark(corpus: Corpus, start_id: int, name: str) -> np.ndarray:
    if (corpus.ids == END_ID).any() or (corpus.ids == start_id).any():
        raise ValueError(f"Remove {START} and {END} from {name}: the model adds them itself.")
    starts = corpus.offsets + 2 * np.arange(corpus.n_texts + 1)
    stream = np.full(starts[-1], END_ID, dtype=np.int32)
    is_word = np.ones(len(stream), dtype=bool)
    is_word[starts[:-1]] = is_word[starts[1:] - 1] = False
    stream[starts[:-1]] = start_id
    stream[is_word] = corpus.ids
    return stream
