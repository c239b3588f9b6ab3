"""Reading the ARPA text format, in which n-gram models pass between programs (chapter 11)."""

import re
from collections.abc import Iterator
from os import PathLike
from typing import NamedTuple

import numpy as np

from npb_lib._core.text import read_lines
from npb_lib.language_models._arpa_writer import OTHER_UNK
from npb_lib.language_models._matching import make_matcher, suffixes_by_level
from npb_lib.language_models._ngrams import EMPTY, NgramIndex, index_ngrams
from npb_lib.language_models._table import BackoffTable
from npb_lib.language_models.backoff import BackoffModel
from npb_lib.language_models.sentences import Symbols
from npb_lib.vocabulary import END, START, UNK

#: The base-10 log probability of ``<unk>`` in a file that does not list it, as in KenLM.
UNLISTED_UNK = -100.0
#: Logarithms beyond this would not survive becoming floats.
_LIMIT = 300.0
_FIELDS = re.compile(r"[^ \t\r]+")  # any other character can be part of a word


class _Section(NamedTuple):
    """A row for each n-gram of one length: its word ids, and its two base-10 logarithms."""

    words: np.ndarray
    logs: np.ndarray


def read_arpa(path: str | PathLike[str]) -> BackoffModel:
    """Return the model in an ARPA file, from ``to_arpa``, KenLM or another tool.

    Its words are strings. A file that breaks the format is refused, with the number of the line.
    """
    parser = _Parser(read_lines(path))
    try:
        sections = parser.parse()
    except ValueError as error:
        raise ValueError(f"{path}, line {parser.line_number}, is not ARPA: {error}.") from None
    model, index = BackoffModel(), _index(sections, len(parser.symbols) - 1)
    model.order = index.order
    model._keep(parser.symbols, index, _table(index, sections))
    return model


class _Parser:
    """Goes through a file's lines, and knows where it is."""

    def __init__(self, lines: list[str]) -> None:
        self.line_number, self.symbols = 1, Symbols([])
        self._rows = self._split(lines)

    def parse(self) -> list[_Section]:
        """Return the sections of the whole file."""
        if ["\\data\\"] not in self._rows:  # which also skips any remarks before it
            raise ValueError("the file has no line \\data\\")
        sizes: list[int] = []
        while found := re.fullmatch(rf"ngram{len(sizes) + 1}=(\d+)", row := "".join(self._next())):
            sizes.append(int(found[1]))
        if not sizes:
            raise ValueError("expected a count, such as 'ngram 1=100'")
        sections = []
        for length, size in enumerate(sizes, 1):
            _expect(row, f"\\{length}-grams:")
            sections.append(self._section(length, size))
            row = " ".join(self._next())
        _expect(row, "\\end\\")
        return sections

    def _split(self, lines: list[str]) -> Iterator[list[str]]:
        for number, line in enumerate(lines, 1):
            self.line_number = number
            if fields := _FIELDS.findall(line):
                yield fields

    def _next(self) -> list[str]:
        if (fields := next(self._rows, None)) is None:
            raise ValueError("the file stops before \\end\\")
        return fields

    def _section(self, length: int, size: int) -> _Section:
        entries: dict[tuple[str, ...], tuple[float, float]] = {}
        known = self.symbols.ids
        for _ in range(size):
            words, logs = _entry(self._next(), length)
            if words in entries:
                raise ValueError(f"{' '.join(words)!r} is listed twice")
            if length > 1 and (strangers := [word for word in words if word not in known]):
                raise ValueError(f"the word {strangers[0]!r} is not among the 1-grams")
            entries[words] = logs
        if length == 1:
            if (START,) not in entries or (END,) not in entries:
                raise ValueError(f"the 1-grams must include {START} and {END}")
            self.symbols = Symbols(word for (word,) in entries)
        ids = self.symbols.look_up(word for words in entries for word in words).reshape(-1, length)
        possible = (ids[:, 1:] != self.symbols.ids[START]).all(axis=1)  # a sentence starts once
        return _Section(ids[possible], np.reshape(list(entries.values()), (-1, 2))[possible])


def _expect(found: str, heading: str) -> None:
    if found != heading:
        raise ValueError(f"the counts at the top call for {heading} here, not {found[:60]!r}")


def _entry(fields: list[str], length: int) -> tuple[tuple[str, ...], tuple[float, float]]:
    if len(fields) not in (length + 1, length + 2):
        raise ValueError(f"the counts at the top call for a {length}-gram here")
    words = tuple(UNK if word == OTHER_UNK else word for word in fields[1 : length + 1])
    probability, backoff = float(fields[0]), float(fields[-1]) if len(fields) > length + 1 else 0.0
    if not (probability <= 0 and abs(backoff) <= _LIMIT):
        raise ValueError("a log probability must be at most 0, and a log back-off weight finite")
    return words, (max(probability, -_LIMIT), backoff)


def _index(sections: list[_Section], n_words: int) -> NgramIndex:
    """Index each n-gram as a text of its own. That adds any of its parts that were pruned away."""
    stream = np.concatenate([words.ravel() for words, _ in sections])
    ends = [np.tile(np.arange(n) == n - 1, len(s.words)) for n, s in enumerate(sections, 1)]
    return index_ngrams(stream, np.concatenate(ends), n_words, len(sections))


def _table(index: NgramIndex, sections: list[_Section]) -> BackoffTable:
    """Fill in the listed numbers. An n-gram that is not listed gets what backing off gives it."""
    matcher, probability, backoff = make_matcher(index), *np.ones((2, len(index.suffix)))
    probability[EMPTY] = 10**UNLISTED_UNK
    for length, (words, logs) in enumerate(sections, 1):
        level = index.dishes(length - 1)
        probability[level] = backoff[index.context[level]] * probability[index.suffix[level]]
        matches = matcher.longest(words.ravel())[length - 1 :: length]
        ngrams = suffixes_by_level(index, matches)[length]
        probability[ngrams], backoff[ngrams] = 10**logs.T
    return BackoffTable(probability, backoff[: index.n_contexts])
