"""Writing a model in the ARPA text format (chapter 11).

A model has millions of lines, and Python's formatting would take longer than the training did. So
compiled code spells them into a buffer of bytes.
"""

import numbers
import re
from collections.abc import Hashable, Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

from npb_lib.compiled import inlined, lean
from npb_lib.language_models._ngrams import EMPTY, NgramIndex
from npb_lib.language_models._table import BackoffTable

#: What the format writes for the log probability of the start mark, which is never predicted.
NEVER = -99.0
#: KenLM reads this word as ``<unk>``.
OTHER_UNK = "<UNK>"
_BUFFER_SIZE, _LONGEST_NUMBER = 2**18, 16
_DECIMALS, _ONE = 7, 10**7
_TAB, _NEWLINE, _MINUS, _POINT, _ZERO = b"\t\n-.0"
_WRITABLE = re.compile(r"[^\s\0\ud800-\udfff]+", re.ASCII)


class _Spellings(NamedTuple):
    """Word ``w`` and a space are the bytes ``text[starts[w]:starts[w + 1]]``."""

    text: np.ndarray
    starts: np.ndarray


def write_arpa(
    path: str | PathLike[str], symbols: Sequence[Hashable], index: NgramIndex, table: BackoffTable
) -> None:
    """Write each n-gram's base-10 log probability, its words and its log back-off weight.

    A unigram model gets an empty section of bigrams, since KenLM refuses a file without one.
    """
    spellings = _spell(symbols)
    logs = BackoffTable(np.log10(table.probability), np.log10(table.backoff))
    logs.probability[1 + index.n_words] = NEVER
    longest_line = 2 * _LONGEST_NUMBER + index.order * np.diff(spellings.starts).max()
    buffer = np.empty(_BUFFER_SIZE + longest_line, np.uint8)
    levels = index.levels.tolist() + [int(index.levels[-1])] * (index.order == 1)
    with Path(path).open("wb") as file:
        file.write(b"\\data\\\n")
        file.writelines(b"ngram %d=%d\n" % pair for pair in enumerate(np.diff(levels), 1))
        for length in range(1, len(levels)):
            file.write(b"\n\\%d-grams:\n" % length)
            ngram, stop = levels[length - 1], levels[length]
            while ngram < stop:
                ngram, size = _put_lines(buffer, index, logs, spellings, ngram, stop)
                file.write(buffer[:size].data)
        file.write(b"\n\\end\\\n")


def _spell(words: Sequence[Hashable]) -> _Spellings:
    """Return the words as UTF-8, if a reader would get each of them back."""
    written: dict[str, Hashable] = {}
    for word in words:
        spelling = str(word)
        if not (isinstance(word, str | numbers.Integral) and _WRITABLE.fullmatch(spelling)):
            raise ValueError(
                f"An ARPA file cannot hold the word {word!r}. A word must be an integer, or text "
                "that is not empty and has no ASCII white space, null character or lone surrogate."
            )
        if spelling == OTHER_UNK:
            raise ValueError(f"KenLM would read the word {word!r} as '<unk>'. Rename it to that.")
        if spelling in written:
            raise ValueError(f"The words {written[spelling]!r} and {word!r} would look the same.")
        written[spelling] = word
    text = np.frombuffer(" ".join([*written, ""]).encode(), np.uint8)
    return _Spellings(text, np.append(0, np.flatnonzero(text == ord(" ")) + 1).astype(np.uint64))


@lean
def _put_lines(
    buffer: np.ndarray,
    index: NgramIndex,
    logs: BackoffTable,
    spellings: _Spellings,
    ngram: int,
    stop: int,
) -> tuple[int, int]:
    """Fill the buffer with lines from ``ngram`` on. Return the next n-gram, and the bytes used."""
    size = 0
    while ngram < stop and size < _BUFFER_SIZE:
        size = _put_number(buffer, size, logs.probability[ngram])
        buffer[size] = _TAB
        rest = ngram
        while rest != EMPTY:
            word = index.first_word[rest]
            for place in range(spellings.starts[word], spellings.starts[word + 1]):
                size += 1
                buffer[np.uint64(size)] = spellings.text[place]
            rest = index.suffix[rest]
        if ngram < len(logs.backoff):
            buffer[size] = _TAB  # in place of the last word's space
            size = _put_number(buffer, size + 1, logs.backoff[ngram])
        buffer[size] = _NEWLINE
        ngram, size = ngram + 1, size + 1
    return ngram, size


@inlined
def _put_number(buffer: np.ndarray, start: int, number: float) -> int:
    """Write a number between -1000 and 1000 as ``%.7f`` would. Return where it ends."""
    digits, ten = np.uint64(abs(number) * _ONE + 0.5), np.uint64(10)
    buffer[start] = _MINUS
    first = start + (number < 0)
    point = first + 1 + int(digits >= 10 * _ONE) + int(digits >= 100 * _ONE)
    for place in range(_DECIMALS, 0, -1):
        buffer[np.uint64(point + place)], digits = _ZERO + digits % ten, digits // ten
    buffer[point] = _POINT
    for place in range(point - 1, first - 1, -1):
        buffer[np.uint64(place)], digits = _ZERO + digits % ten, digits // ten
    return point + _DECIMALS + 1
