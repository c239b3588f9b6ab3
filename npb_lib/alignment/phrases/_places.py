"""The places in a sentence pair at which each operator is tried. They never depend on the state."""

import numpy as np

from npb_lib.alignment.phrases.operators import (
    NO_MOVE,
    Move,
    Span,
    flip,
    flip_two,
    is_linked,
    move,
    swap,
    toggle,
    turned,
)
from npb_lib.compiled import inlined

#: The positions of the operators in ``OPERATORS``.
SWAP, FLIP, TOGGLE, FLIP_TWO, MOVE = range(5)
#: An operator's arguments: a word, perhaps a second word, and perhaps a choice of two variants.
PLACE = np.dtype((np.record, [("i", "i8"), ("j", "i8"), ("option", "?")]), align=True)


def new_places(sentences: np.ndarray) -> np.ndarray:
    """Return a buffer that can hold one operator's places in any of the sentence pairs."""
    longest = (sentences[:, 1::2] - sentences[:, ::2]).max()
    return np.zeros(2 * longest * longest, PLACE)


@inlined
def second_words(operator: int, side: Span, i: int) -> tuple[int, int]:
    """Return the range of ``j`` to try with word ``i`` of one ``side`` of a sentence pair.

    It is empty where ``i`` is no use, and holds only 0 if the operator needs no second word.
    """
    in_source = side.start < side.partner_start
    if operator == SWAP:
        return i + 1, side.stop
    if operator == TOGGLE and in_source:
        return side.partner_start, side.partner_stop
    if operator == FLIP_TWO and in_source and i > side.start:
        return side.partner_start + 1, side.partner_stop
    if operator == FLIP and i > side.start:
        return 0, 1
    if operator == MOVE and side.start < i < side.stop - 1:
        return 0, 1
    return 0, 0


@inlined
def _add_places(places: np.ndarray, n_places: int, operator: int, side: Span) -> int:
    n_options = 2 if operator in (FLIP, FLIP_TWO) else 1
    for i in range(side.start, side.stop):
        low, high = second_words(operator, side, i)
        for j in range(low, high):
            for option in range(n_options):
                place = places[n_places]
                place.i, place.j, place.option = i, j, option == 1
                n_places += 1
    return n_places


@inlined
def list_places(places: np.ndarray, operator: int, sentence: Span) -> int:
    """Write the operator's places at the start of the buffer, and return how many there are."""
    n_places = 0
    for side in sentence, turned(sentence):
        n_places = _add_places(places, n_places, operator, side)
    return n_places


@inlined
def fits(span: Span, longest: int) -> bool:
    """Return whether neither side of a phrase pair has more than ``longest`` words."""
    return max(span.stop - span.start, span.partner_stop - span.partner_start) <= longest


@inlined
def offer(spans: np.ndarray, operator: int, place: np.record, sentence: Span, longest: int) -> Move:
    """Return the move that an operator offers at a place, unless a phrase would be too long."""
    if operator == SWAP:
        offered = swap(spans, place.i, place.j)
        if place.i >= sentence.stop and is_linked(offered[0]) and is_linked(offered[1]):
            return NO_MOVE  # the source side offers this one
    elif operator == FLIP:
        offered = flip(spans, place.i, place.option)
    elif operator == TOGGLE:
        offered = toggle(spans, place.i, place.j)
    elif operator == FLIP_TWO:
        offered = flip_two(spans, place.i, place.j, place.option)
    else:
        offered = move(spans, place.i)
    return offered if fits(offered[2], longest) and fits(offered[3], longest) else NO_MOVE


@inlined
def is_move(offered: Move) -> bool:
    """Return whether an operator offered anything."""
    return offered[0].stop > 0
