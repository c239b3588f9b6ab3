"""Summing over every segmentation of one utterance (chapter 10).

The *forward sum* ``F[t]`` is the total weight of all segmentations of the first ``t`` symbols.
It underflows in a long utterance, so only ratios of forward sums are ever stored.
"""

from typing import NamedTuple

import numpy as np

from npb_lib.compiled import inlined
from npb_lib.segmentation._text import Text


class Lattice(NamedTuple):
    """The buffers of the forward pass over one utterance.

    ``ending[t, k]`` is the share of ``F[t]`` whose last word has ``k`` symbols, and
    ``shrink[t]`` is ``F[t - 1] / F[t]``. ``weights`` is a spare row.
    """

    ending: np.ndarray
    shrink: np.ndarray
    weights: np.ndarray


def new_lattice(text: Text) -> Lattice:
    """Return a lattice large enough for any utterance of the text."""
    size = np.diff(text.edges).max()
    return Lattice(np.zeros((size, text.longest + 1)), np.ones(size), np.zeros(text.longest + 1))


@inlined
def sum_forward(lattice: Lattice, end: int) -> None:
    """Turn ``ending[end, k]``, given as the weight of that word, into its share of ``F[end]``."""
    shares = lattice.ending[end]
    longest = min(end, len(shares) - 1)
    total, before = 0.0, 1.0  # F[end] and F[end - length], in units of F[end - 1]
    for length in range(1, longest + 1):
        shares[length] *= before
        total += shares[length]
        before *= lattice.shrink[end - length]
    lattice.shrink[end] = 1 / total
    for length in range(1, longest + 1):
        shares[length] *= lattice.shrink[end]
