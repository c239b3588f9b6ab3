"""Sets of word links: their blocks, scoring, reading and writing."""

import re
from collections.abc import Iterable
from itertools import product
from os import PathLike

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


def format_links(links: Links) -> str:
    """Write one pair's links as aligners and Moses do, and any possible link as ``i?j``.

    >>> format_links({(1, 2), (0, 0)})
    '0-0 1-2'
    """
    every = sorted(links | _possible(links))
    return " ".join(f"{i}{'-' if (i, j) in links else '?'}{j}" for i, j in every)


def parse_links(line: str) -> MarkedLinks:
    """Read what :func:`format_links` writes. A possible link may also be written ``ipj``.

    >>> links = parse_links("0-0 1?2")
    >>> sorted(links), links.possible
    ([(0, 0)], {(1, 2)})
    """
    sure: Links = set()
    possible: Links = set()
    for link in line.split():
        if not (match := re.fullmatch(r"([0-9]+)([-?pP])([0-9]+)", link)):
            raise ValueError(f"{link!r} is not a link. Write '3-4', or '3?4' if only possible.")
        (sure if match[2] == "-" else possible).add((int(match[1]), int(match[3])))
    return MarkedLinks(sure, possible)


def read_links(path: str | PathLike[str]) -> list[MarkedLinks]:
    """Read a file with a line of links for each sentence pair."""
    links = []
    for number, line in enumerate(read_lines(path), start=1):
        try:
            links.append(parse_links(line))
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
    gold, predicted = list(gold), list(map(set, predicted))
    if len(gold) != len(predicted):
        raise ValueError(f"There are {len(gold)} gold alignments and {len(predicted)} predicted.")
    hits = sum(
        2 * len(found.intersection(right)) + len(found & _possible(right))
        for right, found in zip(gold, predicted, strict=True)
    )
    total = sum(map(len, gold + predicted))
    return 1 - hits / total if total else 0.0


def consistent_blocks(n_source: int, n_target: int, links: Links, max_length: int) -> list[Block]:
    """Return every block that holds a link, and from whose rows and columns no link escapes.

    >>> consistent_blocks(2, 2, {(0, 1), (1, 0)}, max_length=2)
    [(0, 1, 1, 2), (0, 2, 0, 2), (1, 2, 0, 1)]
    """
    in_row: list[list[int]] = [[] for _ in range(n_source)]
    before = [0] * (n_target + 1)  # the number of links to the left of each column
    for i, j in links:
        if not (0 <= i < n_source and 0 <= j < n_target):
            raise ValueError(f"The link {i}-{j} is outside a pair of {n_source} by {n_target}.")
        in_row[i].append(j)
        before[j + 1] += 1
    for j in range(n_target):
        before[j + 1] += before[j]
    blocks = []
    for start in range(n_source):
        columns: list[int] = []
        for stop in range(start + 1, min(start + max_length, n_source) + 1):
            columns += in_row[stop - 1]
            if not columns:
                continue
            low, high = min(columns), max(columns) + 1
            for left in range(low, max(0, high - max_length) - 1, -1):
                if before[high] - before[left] != len(columns):
                    break
                for right in range(high, min(left + max_length, n_target) + 1):
                    if before[right] != before[high]:
                        break
                    blocks.append((start, stop, left, right))
    return blocks
