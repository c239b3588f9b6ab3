"""Sets of word links: their blocks, scoring, reading and writing."""

import re
from collections.abc import Iterable
from itertools import product

from npb_lib.alignment.pairs import Phrase, PhrasePair

#: (source position, target position), from 0.
Links = set[tuple[int, int]]
#: A phrase pair's place: source start, source stop, target start, target stop.
Block = tuple[int, int, int, int]


def format_links(links: Links) -> str:
    """Write one pair's links as aligners and Moses do.

    >>> format_links({(1, 2), (0, 0)})
    '0-0 1-2'
    """
    return " ".join(f"{i}-{j}" for i, j in sorted(links))


def parse_links(line: str) -> Links:
    """Read what :func:`format_links` writes."""
    links = set()
    for link in line.split():
        if not (match := re.fullmatch(r"([0-9]+)-([0-9]+)", link)):
            raise ValueError(f"{link!r} is not a link. Write two positions, as in '3-4'.")
        links.add((int(match[1]), int(match[2])))
    return links


def block_links(blocks: Iterable[Block]) -> Links:
    """Link every word of each phrase to every word of its partner."""
    return {link for block in blocks for link in product(range(*block[:2]), range(*block[2:]))}


def phrases_of(block: Block, source: Phrase, target: Phrase) -> PhrasePair:
    """Return the words that a block covers in two sentences."""
    source_start, source_stop, target_start, target_stop = block
    return source[source_start:source_stop], target[target_start:target_stop]


def alignment_error_rate(gold: Iterable[Links], predicted: Iterable[Links]) -> float:
    """Return 1 minus the F-score of the links of a corpus. Every gold link counts as sure.

    >>> alignment_error_rate([{(0, 0), (1, 1), (2, 2)}], [{(0, 0)}])
    0.5
    """
    gold, predicted = list(gold), list(predicted)
    if len(gold) != len(predicted):
        raise ValueError(f"There are {len(gold)} gold alignments and {len(predicted)} predicted.")
    shared = sum(len(right & found) for right, found in zip(gold, predicted, strict=True))
    total = sum(map(len, gold + predicted))
    return 1 - 2 * shared / total if total else 0.0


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
