"""Sentence pairs as lists of words: reading and checking them."""

from collections.abc import Hashable, Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from npb_lib._core.validation import check_token_lists

Pair = tuple[list[Any], list[Any]]
Phrase = tuple[Hashable, ...]
PhrasePair = tuple[Phrase, Phrase]

#: The most words in a sentence. Aligning one pair takes time that grows with the cube of this.
MAX_WORDS = 400


def read_parallel(source: str | PathLike[str], target: str | PathLike[str]) -> list[Pair]:
    """Read pairs from two UTF-8 files with one sentence a line and spaces between words."""
    sides = []
    for path in source, target:
        with Path(path).open(encoding="utf-8-sig", newline="\n") as file:
            sides.append([line.split() for line in file])
    return check_pairs(*sides)


def check_pairs(pairs: Any, targets: Any = None) -> list[Pair]:
    """Return a list of pairs, from pairs or from the two sides, if no sentence is too long."""
    sources = pairs
    if targets is None:
        advice = "such as [(['la', 'casa'], ['the', 'house'])]"
        if isinstance(pairs, str | bytes) or not isinstance(pairs, Iterable):
            raise TypeError(f"Pass a list of sentence pairs, {advice}.")
        pairs = list(pairs)
        for index, pair in enumerate(pairs):
            if not isinstance(pair, tuple | list) or len(pair) != 2:
                raise TypeError(
                    f"Item {index} is not a (source, target) pair. Pass a list of pairs, "
                    f"{advice}, or the two sides as two arguments."
                )
        sources, targets = ([pair[side] for pair in pairs] for side in (0, 1))
    sources, targets = check_token_lists("sources", sources), check_token_lists("targets", targets)
    if len(sources) != len(targets):
        raise ValueError(
            f"The source side has {len(sources)} lines and the target side has {len(targets)}. "
            "Each line must translate the same line of the other side."
        )
    checked = list(zip(sources, targets, strict=True))
    for index, (source, target) in enumerate(checked):
        if (length := max(len(source), len(target))) > MAX_WORDS:
            raise ValueError(
                f"Pair {index} has a sentence of {length} words, and the limit is {MAX_WORDS}. "
                "Split it or leave it out."
            )
    return checked
