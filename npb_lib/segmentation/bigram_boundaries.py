"""The bigram model's boundary sampler (chapter 10).

To change a boundary, the sampler unseats two or three customers and seats three or two. The odds
of the change are the ratio of their probabilities, and depend on the tables that they leave and
take. Most changes are hopeless whatever those tables are, which a bound on the odds can show
without anybody moving. The bound saves time and alters nothing else.
"""

import numpy as np

from npb_lib._core.slots import find_slot
from npb_lib.compiled import inlined, lean
from npb_lib.segmentation.seating import Seating, read_path, seat_path, undo, unseat_path
from npb_lib.segmentation.text import EDGE, Text, at, set_boundary, word_at


@inlined
def _bound(seating: Seating, context: int, word: int, length: int, shift: int) -> float:
    """Bound the probability of ``word`` after ``context`` at any moment of a move.

    A ``shift`` of 0 or more gives an upper bound, if at most that many customers who eat the word
    have arrived. A negative one gives a lower bound, if at most that many have left. Either way,
    up to three customers have left and fewer have arrived.
    """
    tables = seating.tables[word]
    slot = find_slot(seating.pairs, context, word) if tables else np.uint32(0)
    gone = 3 if shift >= 0 else 0
    pseudocount = at(seating.pseudocounts, 0 if word == EDGE else length)
    all_tables = max(seating.all_tables[0] - gone, 0) + seating.gamma
    customers = max(seating.restaurants.totals[context].customers - gone, 0) + seating.alpha
    together = max(seating.restaurants.slots[slot].customers + shift, 0)
    shared = max(tables + shift, 0) + pseudocount
    return (together * all_tables + seating.alpha * shared) / (all_tables * customers)


@inlined
def odds_bound(
    text: Text, lengths: np.ndarray, seating: Seating, before: int, start: int, cut: int, stop: int
) -> float:
    """Return a number that the odds of changing the boundary at ``cut`` cannot exceed."""
    size = at(lengths, stop)
    previous, following = word_at(text, before, start), word_at(text, stop, stop + size)
    left, right = word_at(text, start, cut), word_at(text, cut, stop)
    whole = word_at(text, start, stop)
    split = at(lengths, cut) > 0
    twins = int(left == right) + int(left == following) + int(right == following)
    shift = -1 - twins if split else twins
    apart = _bound(seating, previous, left, cut - start, shift)
    apart *= _bound(seating, left, right, stop - cut, shift)
    onward = _bound(seating, right, following, size, shift)
    twins = int(whole == following)
    shift = twins if split else -1 - twins
    joined = _bound(seating, previous, whole, stop - start, shift)
    onward /= _bound(seating, whole, following, size, shift)
    return joined / apart / onward if split else apart / joined * onward


@lean
def sweep_boundaries(
    text: Text,
    lengths: np.ndarray,
    seating: Seating,
    rooms: np.ndarray,
    thresholds: np.ndarray,
    power: float,
    rng: np.random.Generator,
) -> float:
    """Try to change each boundary in turn. Return the change in the log joint."""
    change = 0.0
    for utterance in range(len(text.edges) - 1):
        before = text.edges[utterance]
        start = before + 1
        stop = start + lengths[start]
        for cut in range(start + 1, text.edges[utterance + 1]):
            stop += at(lengths, cut)
            if stop - start < len(text.words) and (
                odds_bound(text, lengths, seating, before, start, cut, stop) > at(thresholds, cut)
            ):
                split = int(lengths[cut] > 0)
                old = read_path(rooms[0], text, lengths, seating, before, stop)
                set_boundary(lengths, start, cut, stop, 1 - split)
                new = read_path(rooms[1], text, lengths, seating, before, stop)
                log_old, fall = unseat_path(seating, old, rng)
                log_new, rise = seat_path(seating, new, power, rng)
                if log_new - log_old > np.log(thresholds[cut]):
                    change += rise - fall
                else:
                    undo(seating, old, new)
                    set_boundary(lengths, start, cut, stop, split)
            if at(lengths, cut):
                before, start = start, cut
    return change
