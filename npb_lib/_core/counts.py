"""Reading the forms in which other tools hand over counts of words."""

import numbers
from collections.abc import Hashable, Iterable, Mapping, Set
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from npb_lib._core.validation import by_word, check_token_lists, in_fixed_order

#: The most tokens that counts may add up to, and the most columns that a matrix may have.
MAX_TOKENS = 500_000_000


def is_count_matrix(documents: Any) -> bool:
    """Return whether ``documents`` is a data frame, sparse or a numeric array."""
    if sparse.issparse(documents) or hasattr(documents, "columns"):
        return True
    return hasattr(documents, "__array__") and np.asarray(documents).dtype.kind in "biufc"


def refuse_count_matrix(name: str, texts: Any) -> None:
    """For models of single words, where a numeric array is far likelier counts than tokens."""
    if is_count_matrix(texts):
        raise TypeError(
            f"{name} must be lists of tokens, not a matrix of counts. "
            "If its rows are tokens, pass them as lists."
        )


def column_names(counts: Any) -> list[Hashable] | None:
    """Return the names of a data frame's columns, or None if columns have only positions."""
    names = list(getattr(counts, "columns", ()))
    return None if names == list(range(len(names))) else names


def check_count_matrix(name: str, counts: Any) -> sparse.csr_array:
    """Return a sparse int64 copy of a matrix of counts, with sorted columns and no repeats."""
    names = column_names(counts)
    if hasattr(counts, "columns"):
        counts = _frame_values(name, counts)
    counts = counts if sparse.issparse(counts) else np.asarray(counts)
    if counts.ndim != 2 or counts.dtype.kind not in "biuf":
        raise ValueError(
            f"{name} must be a matrix of counts with a row for each document, "
            f"not an array of {counts.dtype} with shape {counts.shape}."
        )
    matrix = sparse.csr_array(counts, dtype=np.float64, copy=True)
    matrix.check_format()
    matrix.sum_duplicates()
    if not (valid := _are_counts(matrix.data)).all():
        row, column = (int(axis[valid.argmin()]) for axis in matrix.tocoo().coords)
        word = names[column] if names else column
        raise _not_a_count(f"row {row} of {name}", word, matrix[row, column])
    _check_size(name, max(matrix.data.sum(), matrix.shape[1]))
    matrix.eliminate_zeros()
    return matrix.astype(np.int64)


def bags_as_token_lists(name: str, documents: Any) -> list[list[Hashable]]:
    """Return lists of tokens for documents that may be sets, dicts of counts, or gensim's pairs."""
    if isinstance(documents, Iterable) and not isinstance(documents, str | bytes | Mapping | Set):
        documents = [
            bag if isinstance(bag, list) else _in_order(name, j, by_word(bag))
            for j, bag in enumerate(documents)
        ]
        if set(map(type, documents)) == {tuple} and are_word_count_pairs([documents]):
            raise TypeError(
                f"{name} looks like one document of (word, count) pairs. Put it in a list. "
                "If each pair is a document of two tokens, make it a list and not a tuple."
            )
    lists = check_token_lists(name, documents)
    if are_word_count_pairs(lists):
        return [_write_out(name, j, pairs) for j, pairs in enumerate(lists)]
    return lists


def are_word_count_pairs(lists: list[list[Any]]) -> bool:
    """Return whether every token is a (word, number) pair, and no text lists a word twice."""
    return (
        any(lists)
        and all(map(_is_pair, chain.from_iterable(lists)))
        and all(len(dict(pairs)) == len(pairs) for pairs in lists)
    )


def _in_order(name: str, j: int, bag: Any) -> Any:
    return _write_out(name, j, bag.items()) if isinstance(bag, Mapping) else in_fixed_order(bag)


def _is_pair(token: Any) -> bool:
    if not (isinstance(token, tuple | list) and len(token) == 2):
        return False
    return isinstance(token[0], Hashable) and isinstance(token[1], numbers.Real)


def _write_out(name: str, j: int, pairs: Iterable[Any]) -> list[Hashable]:
    """Return document ``j`` with each word as many times as it was counted."""
    tokens: list[Hashable] = []
    for word, count in pairs:
        if not (isinstance(count, numbers.Real) and _are_counts(float(count))):
            raise _not_a_count(f"{name}[{j}]", word, count)
        _check_size(name, len(tokens) + float(count))
        tokens += [word] * round(count)
    return tokens


def _frame_values(name: str, frame: Any) -> Any:
    if hasattr(frame, "sparse"):  # pandas, with every column sparse
        return frame.sparse.to_coo()
    try:
        return np.asarray(frame, dtype=float)
    except (TypeError, ValueError) as error:
        raise TypeError(
            f"{name} is a DataFrame, so every column must count one word ({error}). "
            "For a column of texts, pass that column alone, split into lists of tokens."
        ) from None


def _are_counts(values: Any) -> Any:
    return (values >= 0) & (values < np.inf) & (values == np.floor(values))


def _not_a_count(place: str, word: Hashable, value: Any) -> ValueError:
    return ValueError(
        f"Counts must be whole numbers of 0 or more, but {place} has {value} for {word!r}. "
        "Pass raw counts, not frequencies or tf-idf weights, and 0 for a missing word."
    )


def _check_size(name: str, size: float) -> None:
    if size > MAX_TOKENS:
        raise ValueError(f"{name} has more than {MAX_TOKENS:,} tokens or columns. Use a part.")
