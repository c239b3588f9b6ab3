"""Sentence pairs as lists of words: reading and checking them."""

from collections.abc import Hashable, Iterable
from os import PathLike
from typing import Any

import numpy as np

from npb_lib._core.text import read_lines, split_tokens
from npb_lib._core.validation import check_token_lists

Pair = tuple[list[Any], list[Any]]
Phrase = tuple[Hashable, ...]
PhrasePair = tuple[Phrase, Phrase]

#: The most words in a sentence. Aligning one pair takes time that grows with the cube of this.
MAX_WORDS = 400


def read_parallel(source: str | PathLike[str], target: str | PathLike[str]) -> list[Pair]:
    """Read pairs from two UTF-8 files with one sentence a line.

    Spaces and tabs part the words. A no-break space is part of its word, as it is for Moses.
    """
    sides = [list(map(split_tokens, read_lines(path))) for path in (source, target)]
    if len(sides[0]) != len(sides[1]):
        raise ValueError(
            f"{source} has {len(sides[0])} lines and {target} has {len(sides[1])}. "
            "Each line must translate the same line of the other file."
        )
    for path, sentences in zip((source, target), sides, strict=True):
        for number, words in enumerate(sentences, start=1):
            _check_length(f"{path}, line {number},", len(words))
    return list(zip(*sides, strict=True))


def check_pairs(pairs: Any, targets: Any = None) -> list[Pair]:
    """Return a list of pairs, from pairs or from the two sides, if no sentence is too long."""
    sources = pairs
    if targets is None:
        advice = "such as [(['la', 'casa'], ['the', 'house'])]"
        if isinstance(pairs, str | bytes) or not isinstance(pairs, Iterable):
            raise TypeError(f"Pass a list of sentence pairs, {advice}.")
        if hasattr(pairs, "columns"):
            raise TypeError("Pass a table's source column and its target column as two arguments.")
        if isinstance(pairs, set | frozenset):
            raise TypeError("pairs is a set, which has no order. Pass sorted(pairs) or a list.")
        pairs = list(pairs)
        for index, pair in enumerate(pairs):
            if not isinstance(pair, tuple | list | np.ndarray) or len(pair) != 2:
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
        _check_length(f"Pair {index}", max(len(source), len(target)))
    return checked


def _check_length(where: str, length: int) -> None:
    if length > MAX_WORDS:
        raise ValueError(
            f"{where} has a sentence of {length} words, and the limit is {MAX_WORDS}. "
            "Split it or leave it out."
        )
