"""From words to integer ids, which is how every model of text sees its data (chapter 2).

:func:`encode_tokens` and :func:`encode_documents` build a :class:`Vocabulary` from training
data. Its methods of the same names then encode new data with the same ids.
"""

import numbers
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, count, pairwise, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from npb_lib._core.validation import check_count, check_token_lists

#: The id of a word that is not in the vocabulary. Never use it as an index.
UNKNOWN = -1
#: The most tokens, and the most columns, that a count matrix may have.
MAX_TOKENS = 500_000_000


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

    The vocabulary of a count matrix is ``Vocabulary(range(n_columns))``.

    >>> vocabulary = Vocabulary(["the", "cat"])
    >>> vocabulary[1], vocabulary.ids["cat"], "dog" in vocabulary
    ('cat', 1, False)
    >>> vocabulary.encode_tokens([["the", "dog"], ["cat"]]).ids.tolist()
    [0, -1, 1]
    """

    def __init__(self, words: Iterable[Hashable]) -> None:
        """Number the ``words``, ignoring any repeats."""
        if isinstance(words, str | bytes):
            raise TypeError("A vocabulary is a list of words, not one string. Split it first.")
        self.words: Sequence[Any] = words if isinstance(words, range) else [*dict.fromkeys(words)]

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

    def encode_tokens(self, texts: Any, name: str = "texts") -> Corpus:
        """Encode lists of tokens. A word outside the vocabulary becomes :data:`UNKNOWN`."""
        return _flatten(texts, name, lambda tokens: map(self.ids.get, tokens, repeat(UNKNOWN)))

    def encode_documents(self, documents: Any, name: str = "documents") -> Corpus:
        """Encode lists of tokens, or a count matrix whose columns follow this vocabulary."""
        if not is_count_matrix(documents):
            if isinstance(self.words, range):
                raise TypeError(
                    f"The model was fitted on a count matrix, so {name} must be one too: "
                    "a NumPy array or a sparse matrix with the same columns."
                )
            return self.encode_tokens(documents, name)
        matrix = check_count_matrix(name, documents)
        if matrix.shape[1] != len(self):
            raise ValueError(
                f"{name} has {matrix.shape[1]} columns, but the vocabulary has {len(self)} words."
            )
        return _expand(matrix)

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

    >>> vocabulary, corpus = encode_tokens([["to", "be"], [], ["not", "to", "be"]])
    >>> vocabulary.words, corpus.ids.tolist(), corpus.offsets.tolist()
    (['to', 'be', 'not'], [0, 1, 2, 0, 1], [0, 2, 2, 5])
    """
    first = Vocabulary(reserved)
    ids = defaultdict(count(len(first)).__next__, first.ids)  # a new word takes the next id
    corpus = _flatten(texts, name, lambda tokens: map(ids.__getitem__, tokens))
    _check_not_empty(name, corpus)
    for kind in set(map(type, ids)):
        if issubclass(kind, numbers.Real) and not issubclass(kind, numbers.Integral):
            raise TypeError(
                f"{name} has a {kind.__name__} as a token. Tokens are strings or integers; "
                "remove missing values, and pass counts as a NumPy array, not as lists."
            )
    return Vocabulary(ids), corpus


def encode_documents(documents: Any, name: str = "documents") -> tuple[Vocabulary, Corpus]:
    """Like :func:`encode_tokens`, for models that ignore word order and so accept counts too.

    A numeric array, data frame or sparse matrix is read as counts, with a row for each
    document. Lists are always read as tokens, even lists of integers.

    >>> vocabulary, corpus = encode_documents(np.array([[2, 0, 1], [0, 1, 0]]))
    >>> len(vocabulary), corpus.ids.tolist(), corpus.offsets.tolist()
    (3, [0, 0, 2, 1], [0, 3, 4])
    """
    if not is_count_matrix(documents):
        return encode_tokens(documents, name)
    matrix = check_count_matrix(name, documents)
    corpus = _expand(matrix)
    _check_not_empty(name, corpus)
    return Vocabulary(range(matrix.shape[1])), corpus


def is_count_matrix(documents: Any) -> bool:
    """Return whether ``documents`` is sparse or a numeric array, and so is read as counts."""
    if sparse.issparse(documents):
        return True
    return hasattr(documents, "__array__") and np.asarray(documents).dtype.kind in "biufc"


def check_count_matrix(name: str, counts: Any) -> sparse.csr_array:
    """Return a sparse int64 copy of a matrix of counts, with sorted columns and no repeats."""
    counts = counts if sparse.issparse(counts) else np.asarray(counts)
    if counts.ndim != 2 or counts.dtype.kind not in "biuf":
        raise ValueError(
            f"{name} must be a matrix of counts with a row for each document, "
            f"not an array of {counts.dtype} with shape {counts.shape}."
        )
    matrix = sparse.csr_array(counts, dtype=np.float64, copy=True)
    matrix.check_format()
    matrix.sum_duplicates()
    values = matrix.data
    valid = np.isfinite(values) & (values >= 0) & (values == np.floor(values))
    if not valid.all():
        raise ValueError(
            f"{name} must hold whole numbers of 0 or more, not {values[~valid][0]}. "
            "Pass raw counts, not frequencies or tf-idf weights."
        )
    if max(values.sum(), matrix.shape[1]) > MAX_TOKENS:
        raise ValueError(f"{name} has more than {MAX_TOKENS:,} tokens or columns. Use a part.")
    matrix.eliminate_zeros()
    return matrix.astype(np.int64)


def _flatten(texts: Any, name: str, look_up: Callable[[Iterable], Iterable[int]]) -> Corpus:
    """Encode the texts. ``chain``, ``map`` and ``fromiter`` keep the loop over tokens in C."""
    if sparse.issparse(texts) or hasattr(texts, "columns"):
        raise TypeError(f"{name} must be lists of tokens, not a {type(texts).__name__}.")
    lists = check_token_lists(name, texts)
    offsets = np.fromiter(chain([0], map(len, lists)), np.int64).cumsum()
    try:
        ids = np.fromiter(look_up(chain.from_iterable(lists)), np.int32, offsets[-1])
    except TypeError as error:
        raise TypeError(
            f"The tokens of {name} must be strings or other hashable values ({error}). "
            "Are the lists nested one level too deep?"
        ) from None
    return Corpus(ids, offsets)


def _expand(matrix: sparse.csr_array) -> Corpus:
    """Write out each word of each row as many times as it was counted."""
    tokens_before = np.concatenate([[0], matrix.data.cumsum()])
    ids = np.repeat(matrix.indices.astype(np.int32), matrix.data)
    return Corpus(ids, tokens_before[matrix.indptr])


def _check_not_empty(name: str, corpus: Corpus) -> None:
    if len(corpus.ids) == 0:
        raise ValueError(f"There are no words in {name}. At least one text must have one.")
