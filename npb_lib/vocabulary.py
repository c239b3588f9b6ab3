"""From words to integer ids, which is how every model of text sees its data (chapter 2).

:func:`encode_tokens` and :func:`encode_documents` build a :class:`Vocabulary` from training
data. Its methods of the same names then encode new data with the same ids. Words are always
matched by name. Only columns that have no names are matched by position.
"""

import numbers
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, count, pairwise, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from npb_lib._core.counts import (
    are_word_count_pairs,
    bags_as_token_lists,
    check_count_matrix,
    column_names,
    is_count_matrix,
)
from npb_lib._core.validation import (
    check_count,
    check_token_lists,
    in_fixed_order,
    is_hashable,
    is_missing,
    sort_key,
)

#: The id of a word that is not in the vocabulary. Never use it as an index.
UNKNOWN = -1
#: The words that models add for the ends of a sentence, and for any word that they do not know.
START, END, UNK = MARKS = "<s>", "</s>", "<unk>"


class Corpus(NamedTuple):
    """Texts laid end to end: text ``j`` is ``ids[offsets[j]:offsets[j + 1]]``.

    ``ids`` is int32 and ``offsets`` int64. A compiled function can take the pair as it is.
    """

    ids: np.ndarray
    offsets: np.ndarray

    @property
    def n_texts(self) -> int:
        """The number of texts, empty ones included."""
        return len(self.offsets) - 1

    @property
    def lengths(self) -> np.ndarray:
        """The number of tokens in each text."""
        return np.diff(self.offsets)

    def texts(self) -> list[np.ndarray]:
        """Return the ids of each text."""
        return [self.ids[start:stop] for start, stop in pairwise(self.offsets.tolist())]

    def known(self) -> "Corpus":
        """Return the same texts without their unknown words."""
        kept = np.flatnonzero(self.ids != UNKNOWN)
        return Corpus(self.ids[kept], np.searchsorted(kept, self.offsets).astype(np.int64))

    def renumbered(self, new_ids: np.ndarray) -> "Corpus":
        """Return the same texts with ``new_ids[w]`` in place of each id ``w``."""
        return Corpus(new_ids[self.ids], self.offsets)

    def count_matrix(self, n_words: int) -> sparse.csr_array:
        """Return how often each text (row) has each word (column), without unknown words."""
        ids, offsets = self.known()
        if ids.max(initial=-1) >= n_words:
            raise ValueError(f"The id {ids.max()} does not fit a vocabulary of {n_words} words.")
        ones = np.ones(len(ids), dtype=np.int64)
        matrix = sparse.csr_array((ones, ids, offsets), shape=(self.n_texts, n_words))
        matrix.sum_duplicates()
        return matrix


class Vocabulary(Sequence):
    """Distinct words in a fixed order. A word's id is its position.

    The vocabulary of a matrix whose columns have no names is ``Vocabulary(range(n_columns))``.

    >>> vocabulary = Vocabulary(["the", "cat"])
    >>> vocabulary[1], vocabulary.ids["cat"], "dog" in vocabulary
    ('cat', 1, False)
    >>> vocabulary.encode_tokens([["the", "dog"], ["cat"]]).ids.tolist()
    [0, -1, 1]
    """

    def __init__(self, words: Iterable[Hashable]) -> None:
        """Number the ``words``, ignoring repeats. A set is sorted, and a dict of ids is obeyed."""
        if isinstance(words, str | bytes):
            raise TypeError("A vocabulary is a list of words, not one string. Split it first.")
        if isinstance(words, Mapping) and _are_ids(list(words.values())):
            words = sorted(words, key=words.__getitem__)
        self.words: Sequence[Any] = (
            words if isinstance(words, range) else [*dict.fromkeys(in_fixed_order(words))]
        )

    @property
    def has_names(self) -> bool:
        """Whether the words are known, and not only the numbers of a matrix's columns."""
        return not isinstance(self.words, range)

    @cached_property
    def ids(self) -> dict[Hashable, int]:
        """The id of each word."""
        return dict(zip(self.words, count()))

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, position: Any) -> Any:
        return self.words[position]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return word in self.ids

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Vocabulary) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"<Vocabulary of {len(self):,} words>"

    def look_up(self, words: Iterable[Hashable]) -> np.ndarray:
        """Return the id of each word, or :data:`UNKNOWN`."""
        return np.fromiter(map(self.ids.get, words, repeat(UNKNOWN)), np.int32)

    def encode_tokens(self, texts: Any, name: str = "texts") -> Corpus:
        """Encode lists of tokens. A word outside the vocabulary becomes :data:`UNKNOWN`."""
        return _flatten(texts, name, lambda tokens: map(self.ids.get, tokens, repeat(UNKNOWN)))

    def encode_documents(self, documents: Any, name: str = "documents") -> Corpus:
        """Encode documents in any form that :func:`encode_documents` takes."""
        if is_count_matrix(documents):
            matrix = check_count_matrix(name, documents)
            columns = self._ids_of_columns(column_names(documents), matrix.shape[1], name)
            return _expand(matrix).renumbered(columns)
        if not self.has_names:
            raise _needs_a_matrix(name)
        lists = bags_as_token_lists(name, documents)
        self.check_kind(chain.from_iterable(lists), name)
        return self.encode_tokens(lists, name)

    def _ids_of_columns(self, names: list[Any] | None, n_columns: int, name: str) -> np.ndarray:
        if names is None and self.has_names:
            raise ValueError(
                f"The model knows its words by name, and the columns of {name} have none, so they "
                "could be in any order. Pass lists of tokens, or a DataFrame with the words as "
                "its columns, or fit on a matrix from the same vectorizer."
            )
        if not self.has_names and n_columns != len(self):
            raise ValueError(
                f"{name} has {n_columns} columns, but the vocabulary has {len(self)} words."
            )
        if names is None:
            return np.arange(n_columns, dtype=np.int32)
        if not self.has_names and set(names) != set(self):
            raise _needs_a_matrix(name)
        self.check_kind(names, name)
        return self.look_up(names)

    def check_kind(self, words: Iterable[Any], name: str) -> None:
        """Refuse ids in place of strings, or the like: every one would count as unknown."""
        first, known = next(_unmarked(words), UNK), next(_unmarked(self), UNK)
        if first is UNK or known is UNK:  # so there is nothing to compare
            return
        if _kind(first) not in map(_kind, _unmarked(self)):
            raise TypeError(
                f"The model's words are like {known!r}, but {name} has {first!r}. "
                "Give texts in the same form as the model's vocabulary or training text."
            )

    def count_matrix(self, documents: Any) -> sparse.csr_array:
        """Return how often each document (row) has each word (column), ignoring unknown words."""
        return self.encode_documents(documents).count_matrix(len(self))

    def decode(self, ids: ArrayLike) -> list[Any]:
        """Return the words that have these ids."""
        positions = np.asarray(ids)
        if positions.size and not 0 <= positions.min() <= positions.max() < len(self):
            raise ValueError(f"Only ids from 0 to {len(self) - 1} stand for words.")
        return list(map(self.words.__getitem__, positions.tolist()))

    def top_words(self, weights: np.ndarray, n_words: int) -> list[list[Any]]:
        """Return the heaviest words of each row of ``weights``, the heaviest first."""
        ranked = np.argsort(-weights, axis=1, kind="stable")
        return list(map(self.decode, ranked[:, : check_count("n_words", n_words)]))


def encode_tokens(
    texts: Any, name: str = "texts", reserved: Iterable[Hashable] = ()
) -> tuple[Vocabulary, Corpus]:
    """Number the words of some lists of tokens, in order of first appearance.

    The ``reserved`` words, such as an end-of-sentence mark, get the first ids whether or not
    they occur. ``name`` is what error messages call ``texts``. There must be at least one word.
    A set of texts is read in sorted order.

    >>> vocabulary, corpus = encode_tokens([["to", "be"], [], ["not", "to", "be"]])
    >>> vocabulary.words, corpus.ids.tolist(), corpus.offsets.tolist()
    (['to', 'be', 'not'], [0, 1, 2, 0, 1], [0, 2, 2, 5])
    """
    first = Vocabulary(reserved)
    ids = defaultdict(count(len(first)).__next__, first.ids)  # a new word takes the next id
    corpus = _flatten(in_fixed_order(texts), name, lambda tokens: map(ids.__getitem__, tokens))
    _check_not_empty(name, corpus)
    for kind, token in dict(zip(map(type, ids), ids, strict=True)).items():
        fractional = issubclass(kind, numbers.Real) and not issubclass(kind, numbers.Integral)
        if fractional or is_missing(token):
            word = next(w for w, other in enumerate(ids) if type(other) is kind)
            j = np.searchsorted(corpus.offsets, np.argmax(corpus.ids == word), "right") - 1
            raise TypeError(
                f"{name}[{j}] has a {kind.__name__} as a token. Tokens are strings or integers; "
                "remove missing values, and pass counts as a NumPy array, not as lists."
            )
    return Vocabulary(ids), corpus


def given_vocabulary(words: Any, tokens: Iterable[Hashable], name: str) -> Vocabulary:
    """Check a model's ``vocabulary`` setting against the ``tokens`` that it is to be fitted to."""
    try:
        vocabulary = Vocabulary(words)
    except TypeError as error:
        raise TypeError(f"vocabulary must be a flat list of words ({error}).") from None
    if not vocabulary:
        raise ValueError(
            "vocabulary is empty, or is an iterator that an earlier fit used up. "
            "Pass a list of words, or None to keep them all."
        )
    vocabulary.check_kind(tokens, name)
    return vocabulary


def encode_documents(documents: Any, name: str = "documents") -> tuple[Vocabulary, Corpus]:
    """Like :func:`encode_tokens`, for models that ignore word order and so accept counts too.

    A document is a list of tokens, a set of words, a dict of counts, or a list of (word, count)
    pairs as gensim makes. The words are numbered in sorted order, as ``CountVectorizer`` does.

    A numeric array, sparse matrix or data frame is read as counts, with a row for each document.
    Its columns keep their order, and a data frame's names are the words. A list of integers is a
    list of tokens, never a row of counts.

    >>> vocabulary, corpus = encode_documents([["war", "tax"], {"war": 2}])
    >>> vocabulary.words, corpus.ids.tolist()
    (['tax', 'war'], [1, 0, 1, 1])
    >>> vocabulary, corpus = encode_documents(np.array([[2, 0, 1], [0, 1, 0]]))
    >>> len(vocabulary), corpus.ids.tolist(), corpus.offsets.tolist()
    (3, [0, 0, 2, 1], [0, 3, 4])
    """
    if not is_count_matrix(documents):
        seen, corpus = encode_tokens(bags_as_token_lists(name, in_fixed_order(documents)), name)
        vocabulary = Vocabulary(sorted(seen, key=sort_key))
        return vocabulary, corpus.renumbered(vocabulary.look_up(seen))
    matrix, names = check_count_matrix(name, documents), column_names(documents)
    corpus = _expand(matrix)
    _check_not_empty(name, corpus)
    if names is None:
        return Vocabulary(range(matrix.shape[1])), corpus
    vocabulary = Vocabulary(names)  # columns with the same name count the same word
    return vocabulary, corpus.renumbered(vocabulary.look_up(names))


def _flatten(texts: Any, name: str, look_up: Callable[[Iterable], Iterable[int]]) -> Corpus:
    """Encode the texts. ``chain``, ``map`` and ``fromiter`` keep the loop over tokens in C."""
    lists = check_token_lists(name, texts)
    if are_word_count_pairs(lists):
        raise TypeError(
            f"{name} holds (word, count) pairs, and this model needs the tokens themselves. "
            "If each pair is meant as one token, join it into a string."
        )
    offsets = np.fromiter(chain([0], map(len, lists)), np.int64).cumsum()
    try:
        ids = np.fromiter(look_up(chain.from_iterable(lists)), np.int32, offsets[-1])
    except TypeError as error:
        j = next(j for j, tokens in enumerate(lists) if not is_hashable(tuple(tokens)))
        raise TypeError(
            f"The tokens of {name}[{j}] must be strings or other hashable values ({error}). "
            "Are the lists nested one level too deep?"
        ) from None
    return Corpus(ids, offsets)


def _unmarked(words: Iterable[Any]) -> Iterator[Any]:
    return (word for word in words if not (isinstance(word, str) and word in MARKS))


def _kind(word: Any) -> tuple[bool, bool]:
    return isinstance(word, str), isinstance(word, tuple)


def _are_ids(values: list[Any]) -> bool:
    """Return whether the values are 0, 1, 2, ... in some order."""
    return is_hashable(tuple(values)) and set(values) == set(range(len(values)))


def _needs_a_matrix(name: str) -> TypeError:
    return TypeError(
        f"The model was fitted on a count matrix with no names for its words, so {name} must be "
        "one too: a NumPy array or a sparse matrix with the same columns."
    )


def _expand(matrix: sparse.csr_array) -> Corpus:
    """Write out each word of each row as many times as it was counted."""
    tokens_before = np.concatenate([[0], matrix.data.cumsum()])
    ids = np.repeat(matrix.indices.astype(np.int32), matrix.data)
    return Corpus(ids, tokens_before[matrix.indptr])


def _check_not_empty(name: str, corpus: Corpus) -> None:
    if len(corpus.ids) == 0:
        raise ValueError(f"There are no words in {name}. At least one text must have one.")
