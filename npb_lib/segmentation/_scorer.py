"""Any segmenter's log probabilities, as tables that Viterbi's algorithm can read.

The known words are in a trie: the key (a prefix's slot, a symbol) gives the slot of the longer
prefix, starting from ``ROOT``. A word's id is its slot. All words that are not known share the id
``NOVEL``, and score that entry's ``score`` plus the score of each of their symbols.
"""

from typing import Any, NamedTuple

import numpy as np

from npb_lib._core.slots import Slots, claim_slot, find_slot, make_slots
from npb_lib._core.substrings import EDGE
from npb_lib.compiled import inlined, lean
from npb_lib.segmentation.spelling import log_base_probability

#: Slots are unsigned, and these match them so that each function is compiled for one type.
ROOT: Any = np.uint32(0)
NOVEL: Any = np.uint32(0)
EDGE_WORD: Any = np.uint32(1)

#: As a context, a word adds ``before_paired`` to a word that it has been seen with, and
#: ``before_others`` to any other.
WORD_FIELDS = [
    ("score", float),
    ("before_paired", float),
    ("before_others", float),
    ("known", np.int64),
]
#: Terms of every score of a pair and of a word alone. They change in one step as a total grows.
SHIFTS = np.dtype((np.record, [("paired", float), ("alone", float)]))


class Scorer(NamedTuple):
    """See :func:`score_after`. An entry of ``pairs`` has a ``score``, and is keyed by two words."""

    words: Slots
    pairs: Slots
    symbols: np.ndarray
    shifts: np.ndarray


def new_scorer(n_symbols: int, n_prefixes: int, n_pairs: int = 0) -> Scorer:
    """Return a scorer of zeros that knows only the edge mark, and can hold this much more."""
    words = make_slots(n_prefixes + 1, WORD_FIELDS)
    pairs = make_slots(
        n_pairs, WORD_FIELDS
    )  # the same type, so that its functions are compiled once
    scorer = Scorer(words, pairs, np.zeros(n_symbols + 2), np.zeros(1, SHIFTS))
    add_words(scorer, np.array([EDGE]), np.array([0]), np.array([1]))
    return scorer


def spell_uniformly(scorer: Scorer, n_symbols: int, p_stop: float) -> None:
    """Add the base distribution to novel words' scores. An unseen symbol costs as any other."""
    scorer.symbols[:] = np.log((1 - p_stop) / n_symbols)
    scorer.words.entries["score"][NOVEL] += log_base_probability(0, n_symbols, p_stop)


def add_words(
    scorer: Scorer, symbols: np.ndarray, starts: np.ndarray, lengths: np.ndarray
) -> np.ndarray:
    """Make known the words at these places among ``symbols``, and return their ids."""
    ids = np.zeros(len(starts), np.uint32)
    for depth in range(lengths.max(initial=0)):
        longer = np.flatnonzero(lengths > depth)
        ids[longer] = claim_slots(scorer.words, ids[longer], symbols[starts[longer] + depth])
    scorer.words.entries["known"][ids] = True
    return ids


def claim_slots(slots: Slots, firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """Return a slot for each key of two integers."""
    claimed = np.zeros(len(firsts), np.uint32)
    _claim_each(slots, firsts.astype(np.uint32), seconds.astype(np.uint32), claimed)
    return claimed


@lean
def _claim_each(slots: Slots, firsts: np.ndarray, seconds: np.ndarray, claimed: np.ndarray) -> None:
    for index in range(len(claimed)):
        claimed[index] = claim_slot(slots, firsts[index], seconds[index])


@inlined
def score_after(scorer: Scorer, previous: int, word: int) -> float:
    """Return the score of a word after another, but for the spelling of a novel one."""
    context, shifts = scorer.words.entries[previous], scorer.shifts[0]
    if previous != NOVEL and word != NOVEL:
        slot = find_slot(scorer.pairs, previous, word)
        if slot:
            return shifts.paired + context.before_paired + scorer.pairs.entries[slot].score
    return shifts.alone + context.before_others + scorer.words.entries[word].score
