"""Runs of consecutive words, in buffers that a sweep uses over and over."""

from typing import NamedTuple

import numpy as np

from npb_lib.compiled import inlined
from npb_lib.segmentation._text import Text, Word, word_at

#: A word's ``id`` and ``length``. The bigram model also notes the size of the word's table, so
#: that a move can be undone, and the ``factor`` that the word and its table bring to the joint.
STEP = np.dtype(
    (np.record, [("factor", "f8"), ("id", "u4"), ("length", "i8"), ("table_size", "i8")]),
    align=True,
)


class Path(NamedTuple):
    """The first ``size[0]`` of ``steps`` are the words."""

    steps: np.ndarray
    size: np.ndarray


def new_path(text: Text) -> Path:
    """Return an empty path that can hold any one utterance, with its two edge marks."""
    return Path(np.zeros(np.diff(text.edges).max() + 1, STEP), np.zeros(1, np.int64))


@inlined
def append(path: Path, word: Word) -> None:
    """Add a word at the end of a path."""
    step = path.steps[path.size[0]]
    step.id, step.length = word.id, word.length
    path.size[0] += 1


@inlined
def read_path(path: Path, text: Text, lengths: np.ndarray, start: int, stop: int) -> None:
    """Make a path the words from position ``start`` up to ``stop``."""
    path.size[0] = 0
    while start < stop:
        length = lengths[start]
        append(path, word_at(text, start, length))
        start += length
