"""A bound on the odds of changing a boundary, found without anybody leaving a table.

The odds depend on the tables that the customers leave and take. Most changes are hopeless whatever
those tables are, and the bound shows it. It saves time and alters nothing else.
"""

from typing import Any

import numpy as np

from npb_lib._core.slots import find_slot
from npb_lib.compiled import inlined
from npb_lib.segmentation._text import Word
from npb_lib.segmentation.bigram._seating import Seating, pseudocount
from npb_lib.segmentation.sites import Site

#: The slot in which nobody ever sits. It is unsigned, as the others are.
NO_SLOT: Any = np.uint32(0)


def least_odds(uniforms: np.ndarray, power: float) -> np.ndarray:
    """Return, for each uniform draw, the odds below which it keeps a site as it is.

    NumPy inverts :func:`~npb_lib.segmentation.sites.chance_to_keep` for a whole sweep several
    times faster than the loop could raise each site's bound to the power.
    """
    with np.errstate(divide="ignore", over="ignore", under="ignore"):
        odds = 1 / uniforms
        odds -= 1
        odds **= 1 / power
    return odds


@inlined
def _bound(seating: Seating, context: Word, word: Word, shift: int) -> float:
    """Bound the probability of ``word`` after ``context`` at any moment of a move.

    A ``shift`` of 0 or more gives an upper bound, if at most that many customers who eat the word
    have arrived. A negative one gives a lower bound, if at most that many have left. Either way,
    up to three customers have left and fewer have arrived.
    """
    restaurants, prior, tables = seating.restaurants, seating.prior, seating.tables[word.id]
    n_customers, slot = 0, NO_SLOT
    if seating.tables[context.id] > 0:  # most substrings are not words, and need no look-up
        n_customers = restaurants.totals[context.id].customers
        if tables > 0:
            slot = find_slot(seating.pairs, context.id, word.id)
    gone = 3 if shift >= 0 else 0
    all_tables = max(seating.all_tables[0] - gone, 0) + prior.shared_concentration
    customers = max(n_customers - gone, 0) + prior.concentration
    together = max(restaurants.slots[slot].customers + shift, 0)
    shared = max(tables + shift, 0) + pseudocount(seating, word.id, word.length)
    return (together * all_tables + prior.concentration * shared) / (all_tables * customers)


@inlined
def _twins(one: Word, other: Word) -> int:
    return 1 if one.id == other.id else 0


@inlined
def odds_bound(seating: Seating, previous: Word, site: Site, following: Word) -> float:
    """Return a number that the odds of changing the site cannot exceed."""
    left, right, whole, split = site
    # A customer's count can shift by its twins, and if it is one of the old ones, by itself too.
    shift_two = _twins(left, right) + _twins(left, following) + _twins(right, following)
    shift_one = _twins(whole, following)
    if split:
        shift_two = -1 - shift_two
    else:
        shift_one = -1 - shift_one
    # The word that follows is in both products, and taken in both could make them underflow.
    two = _bound(seating, previous, left, shift_two) * _bound(seating, left, right, shift_two)
    one = _bound(seating, previous, whole, shift_one)
    onward = _bound(seating, right, following, shift_two)
    onward /= _bound(seating, whole, following, shift_one)
    return one / two / onward if split else two / one * onward
