"""Sets of word links: their blocks, scoring, reading and writing."""

import operator
import re
import reprlib
from collections.abc import Iterable
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from npb_lib._core.text import read_lines
from npb_lib.alignment.pairs import Phrase, PhrasePair

#: (source position, target position), from 0.
Links = set[tuple[int, int]]
#: A phrase pair's place: source start, source stop, target start, target stop.
Block = tuple[int, int, int, int]


class MarkedLinks(set[tuple[int, int]]):
    """A set of *sure* links, with others in ``possible`` that an aligner may find or miss."""

    def __init__(
        self, sure: Iterable[tuple[int, int]] = (), possible: Iterable[tuple[int, int]] = ()
    ) -> None:
        super().__init__(sure)
        self.possible: Links = set(possible) - self

    def __repr__(self) -> str:
        return f"MarkedLinks({sorted(self)}, possible={sorted(self.possible)})"

    def copy(self) -> "MarkedLinks":
        """Return a copy, with the possible links too."""
        return MarkedLinks(self, self.possible)


def format_links(links: Links) -> str:
    """Write one pair's links as aligners and Moses do, and any possible link as ``i?j``.

    >>> format_links({(1, 2), (0, 0)})
    '0-0 1-2'
    """
    every = sorted(links | _possible(links))
    return " ".join(f"{i}{'-' if (i, j) in links else '?'}{j}" for i, j in every)


def parse_links(line: str, *, first: int = 0) -> MarkedLinks:
    """Read what :func:`format_links` writes. A possible link may also be written ``ipj``.

    ``first`` is what the line calls a sentence's first position. The result counts from 0.

    >>> links = parse_links("0-0 1?2")
    >>> sorted(links), links.possible
    ([(0, 0)], {(1, 2)})
    """
    sure: Links = set()
    possible: Links = set()
    for link in line.split():
        if not (match := re.fullmatch(r"([0-9]+)([-?pP])([0-9]+)", link)):
            raise ValueError(f"{link!r} is not a link. Write '3-4', or '3?4' if only possible.")
        i, j = int(match[1]) - first, int(match[3]) - first
        if min(i, j) < 0:
            raise ValueError(f"{link!r} has a position before the first, which is {first}.")
        (sure if match[2] == "-" else possible).add((i, j))
    return MarkedLinks(sure, possible)


def write_links(alignments: Iterable[Links], path: str | PathLike[str]) -> None:
    """Write a line of ``source-target`` positions for each pair, blank if it has no links."""
    if isinstance(alignments, str | PathLike):
        raise TypeError("Pass the links first, and then the path.")
    lines = [format_links(links) + "\n" for links in _link_sets("alignments", alignments)]
    Path(path).write_bytes("".join(lines).encode())


def read_links(path: str | PathLike[str], *, first: int = 0) -> list[MarkedLinks]:
    """Read a file with a line of links for each sentence pair, as :func:`parse_links` does."""
    links = []
    for number, line in enumerate(read_lines(path), start=1):
        try:
            links.append(parse_links(line, first=first))
        except ValueError as error:
            raise ValueError(f"{path}, line {number}: {error}") from None
    return links


def _possible(links: Links) -> Links:
    return links.possible if isinstance(links, MarkedLinks) else set()


def block_links(blocks: Iterable[Block]) -> Links:
    """Link every word of each phrase to every word of its partner."""
    return {link for block in blocks for link in product(range(*block[:2]), range(*block[2:]))}


def phrases_of(block: Block, source: Phrase, target: Phrase) -> PhrasePair:
    """Return the words that a block covers in two sentences."""
    source_start, source_stop, target_start, target_stop = block
    return source[source_start:source_stop], target[target_start:target_stop]


def precision_and_recall(gold: Iterable[Links], predicted: Iterable[Links]) -> tuple[float, float]:
    """Return the share of found links that are sure or possible, and of sure links that are found.

    >>> precision_and_recall([{(0, 0), (1, 1)}], [{(0, 0)}])
    (1.0, 0.5)
    """
    right, n_found, recalled, n_sure = _count_links(gold, predicted)
    return right / n_found if n_found else 1.0, recalled / n_sure if n_sure else 1.0


def alignment_error_rate(gold: Iterable[Links], predicted: Iterable[Links]) -> float:
    """Return 1 minus the F-score of the links of a corpus.

    A gold link that is only possible (see :class:`MarkedLinks`) is right to find and no fault to
    miss. With found links A, sure links S, and P for both kinds, the rate is
    ``1 - (|A & S| + |A & P|) / (|A| + |S|)``.

    >>> alignment_error_rate([{(0, 0), (1, 1), (2, 2)}], [{(0, 0)}])
    0.5
    >>> alignment_error_rate([parse_links("0-0 1?1 2?2")], [{(0, 0), (1, 1)}])
    0.0
    """
    right, n_found, recalled, n_sure = _count_links(gold, predicted)
    return 1 - (right + recalled) / (n_found + n_sure) if n_found + n_sure else 0.0


def _count_links(gold: Iterable[Links], predicted: Iterable[Links]) -> tuple[int, int, int, int]:
    """Return how many found links are right, of how many, and how many sure ones, of how many."""
    gold, predicted = _link_sets("gold", gold), _link_sets("predicted", predicted)
    if len(gold) != len(predicted):
        raise ValueError(f"There are {len(gold)} gold alignments and {len(predicted)} predicted.")
    if not gold:
        raise ValueError("There is nothing to score: gold and predicted are empty.")
    both = list(zip(gold, predicted, strict=True))
    sure = sum(len(found.intersection(right)) for right, found in both)
    possible = sum(len(found & _possible(right)) for right, found in both)
    return sure + possible, sum(map(len, predicted)), sure, sum(map(len, gold))


def _link_sets(name: str, alignments: Iterable[Any]) -> list[Links]:
    """Return each pair's links as a set. They may also come as lists, as JSON has them."""
    sets = []
    for index, links in enumerate(alignments):
        try:
            found = {(operator.index(i), operator.index(j)) for i, j in links}
        except (TypeError, ValueError):
            raise TypeError(
                f"{name}[{index}] is {reprlib.repr(links)}, not a set of links such as "
                "{(0, 0), (1, 2)}. Pass one for each pair. To read a line, use parse_links."
            ) from None
        sets.append(links if isinstance(links, MarkedLinks) else found)
    return sets


def consistent_blocks(n_source: int, n_target: int, links: Links, max_length: int) -> list[Block]:
    """Return every block that holds a link, and from whose rows and columns no link escapes.

    >>> consistent_blocks(2, 2, {(0, 1), (1, 0)}, max_length=2)
    [(0, 1, 1, 2), (0, 2, 0, 2), (1, 2, 0, 1)]
    """
    check_links(n_source, n_target, links)
    sources, targets = np.array(list(links), np.intp).reshape(-1, 2).T
    boxes = consistent_boxes(np.array([[0, n_source, 0, n_target]]), sources, targets, max_length)
    return sorted(map(tuple, boxes.tolist()))


def check_links(n_source: int, n_target: int, links: Links) -> None:
    """Refuse a link that is outside its sentence pair."""
    for i, j in links:
        if not (0 <= i < n_source and 0 <= j < n_target):
            raise ValueError(f"The link {i}-{j} is outside a pair of {n_source} by {n_target}.")


def consistent_boxes(
    sentences: np.ndarray, sources: np.ndarray, targets: np.ndarray, max_length: int
) -> np.ndarray:
    """Do :func:`consistent_blocks` for a whole corpus at once, and return a row for each block.

    The words of each side are numbered in one series. ``sentences`` has the block of each whole
    pair, and link ``k`` joins ``sources[k]`` to ``targets[k]``.
    """
    n_source, n_target = sentences[:, 1::2].max(axis=0, initial=0)
    in_rows = np.bincount(sources + 1, minlength=n_source + 1).cumsum()  # links before each word
    in_columns = np.bincount(targets + 1, minlength=n_target + 1).cumsum()
    first, last = np.full(n_source, n_target), np.zeros(n_source, np.intp)
    np.minimum.at(first, sources, targets)
    np.maximum.at(last, sources, targets + 1)
    pair = np.repeat(np.arange(len(sentences)), sentences[:, 1] - sentences[:, 0])

    # Lengthen the source phrases. The smallest box around their links must hold no other link.
    found, start, low, high = [np.zeros((0, 4), np.intp)], np.arange(n_source), first, last
    for length in range(1, min(max_length, n_source) + 1):
        inside = start + length <= sentences[pair[start], 1]
        start, stop = start[inside], start[inside] + length
        low = np.minimum(low[inside], first[stop - 1])
        high = np.maximum(high[inside], last[stop - 1])
        closed = in_columns[high] - in_columns[low] == in_rows[stop] - in_rows[start]
        tight = closed & (low < high) & (high - low <= max_length)
        found.append(np.column_stack([start[tight], stop[tight], low[tight], high[tight]]))

    # Then widen them over target words that have no link: to the left, and then to the right.
    for edge, step in (2, -1), (3, 1):
        boxes = np.concatenate(found)
        while len(boxes):
            room = boxes[:, edge] != sentences[pair[boxes[:, 0]], edge]
            boxes = boxes[room & (boxes[:, 3] - boxes[:, 2] < max_length)]
            boxes = boxes[in_columns[boxes[:, edge] + step] == in_columns[boxes[:, edge]]]
            boxes[:, edge] += step
            found.append(boxes)
    return np.concatenate(found)
