"""Every tagging of a sentence, for examples small enough to list (chapter 16)."""

import math
from collections.abc import Sequence
from itertools import pairwise, product

import numpy as np


def all_taggings(
    sentence: Sequence[int], transition: np.ndarray, emission: np.ndarray
) -> dict[tuple[int, ...], float]:
    """Return the joint probability of a sentence with each tagging that could emit its words.

    ``transition[j, k]`` is the probability that state k follows state j, and ``emission[k, w]``
    that state k emits word w. State 0 is the boundary, before and after the sentence.

    >>> all_taggings([0, 0], np.array([[0, 1], [0.5, 0.5]]), np.array([[0], [1]]))
    {(1, 1): 0.25}
    """
    moves, emits = transition.tolist(), emission[:, sentence].T.tolist()
    return {
        states: math.prod(moves[j][k] for j, k in pairwise([0, *states, 0]))
        * math.prod(row[k] for row, k in zip(emits, states, strict=True))
        for states in product(*(np.flatnonzero(row).tolist() for row in emits))
    }
