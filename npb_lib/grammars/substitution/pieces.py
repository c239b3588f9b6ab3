"""Giving each fragment a number, so that it can be a dish in a restaurant.

A *piece* is what hangs from a node of a fragment: a rule, and for each child either another piece
or a frontier node. Equal pieces share a number, so comparing two fragments, however large, is
comparing two integers. A number is reused as soon as no node of the treebank has that piece.
"""

import numpy as np

from npb_lib._core.slots import Slots, claim_slot, release_slot
from npb_lib.compiled import inlined

#: In place of a child's piece: the child is a frontier node, or there is no such child.
FRONTIER = 0

#: A piece's number is its slot in a hash table, whose keys are (rule, left piece, right piece).
#: These are the other fields of an entry.
PIECE = [("uses", np.int32), ("label", np.int32), ("log_base", np.float64)]


@inlined
def acquire(pieces: Slots, rule: int, left: int, right: int) -> int:
    """Return a piece's number, which stays valid until it is released."""
    number = claim_slot(pieces, rule, left, right)
    pieces.entries[number].uses += 1
    return number


@inlined
def release(pieces: Slots, number: int) -> None:
    """Undo one :func:`acquire`."""
    piece = pieces.entries[number]
    piece.uses -= 1
    if piece.uses == 0:
        release_slot(pieces, number)
