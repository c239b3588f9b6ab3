"""The buffers of the two blocked samplers."""

from typing import NamedTuple

import numpy as np

from npb_lib.compiled import inlined
from npb_lib.segmentation._paths import Path, new_path
from npb_lib.segmentation._text import Text
from npb_lib.segmentation.lattice import Lattice, new_lattice


class Utterance(NamedTuple):
    """The symbols of a text from position ``start`` up to ``stop``."""

    text: Text
    start: int
    stop: int


class Proposal(NamedTuple):
    """An utterance's ``old`` words, and the ``new`` ones that are drawn from the ``lattice``.

    ``lengths`` marks the new words, at their places in the text. ``unseen[k]`` is the pseudocount
    of a word of ``k`` symbols, raised to the ``power`` in advance, as most substrings are unseen.
    """

    old: Path
    new: Path
    lattice: Lattice
    lengths: np.ndarray
    unseen: np.ndarray
    power: float


def new_proposal(
    text: Text, lengths: np.ndarray, pseudocounts: np.ndarray, power: float
) -> Proposal:
    """Return the buffers for one sweep."""
    buffers = new_path(text), new_path(text), new_lattice(text), lengths.copy()
    return Proposal(*buffers, pseudocounts**power, power)


@inlined
def utterance_at(text: Text, number: int) -> Utterance:
    """Return one of the utterances, without its edge marks."""
    return Utterance(text, text.edges[number] + 1, text.edges[number + 1])


@inlined
def propose_word(proposal: Proposal, stop: int, length: int) -> int:
    """Mark a new word that ends at ``stop``, and return where it starts."""
    start = stop - length
    for place in range(start, stop):
        proposal.lengths[place] = length if place == start else 0
    return start


@inlined
def adopt(lengths: np.ndarray, utterance: Utterance, proposal: Proposal) -> None:
    """Give the utterance the proposed boundaries."""
    for place in range(utterance.start, utterance.stop):
        lengths[place] = proposal.lengths[place]
