"""What the two boundary samplers share: a site, and the choice made at it (chapter 10)."""

from typing import NamedTuple

import numpy as np

from npb_lib.compiled import inlined
from npb_lib.segmentation._text import Text, Word, word_at


class Site(NamedTuple):
    """The stretch between the boundaries nearest to a gap, read as two words and as one.

    ``split`` says whether it is two words at present.
    """

    left: Word
    right: Word
    whole: Word
    split: bool


@inlined
def can_join(text: Text, lengths: np.ndarray, start: int, cut: int) -> bool:
    """Return whether the stretch from ``start``, across ``cut``, is short enough for one word."""
    return lengths[np.uint64(start)] + lengths[np.uint64(cut)] < len(text.words)


@inlined
def site_at(text: Text, lengths: np.ndarray, start: int, cut: int) -> Site:
    """Return the site just before the symbol at ``cut``. The last word began at ``start``."""
    first, second = lengths[np.uint64(start)], lengths[np.uint64(cut)]
    stop = start + first + second
    left, right = word_at(text, start, cut - start), word_at(text, cut, stop - cut)
    return Site(left, right, word_at(text, start, stop - start), second > 0)


@inlined
def flip_boundary(lengths: np.ndarray, site: Site) -> None:
    """Take away the site's boundary, or give it one."""
    left, right, whole, split = site
    lengths[left.start] = whole.length if split else left.length
    lengths[right.start] = 0 if split else right.length


@inlined
def chance_to_keep(odds: float, power: float) -> float:
    """Return ``q_old**power / (q_old**power + q_new**power)``, for the odds ``q_new / q_old``."""
    return 1 / (1 + tempered(odds, power))


@inlined
def tempered(weight: float, power: float) -> float:
    """Return ``weight ** power``, without the cost of a power once annealing is over."""
    return weight if power == 1 else weight**power
