"""The bigram model's blocked sampler, which redraws a whole utterance (chapter 10).

A word's probability depends on the word before it. The lattice knows how likely each length of
that word is, so the forward pass averages over them, and the backward pass draws one.
"""

import numpy as np

from npb_lib._core.slots import find_slot
from npb_lib.compiled import inlined, lean
from npb_lib.restaurant import predictive
from npb_lib.sampling import draw_index
from npb_lib.segmentation.lattice import Lattice, filter_forward, tempered
from npb_lib.segmentation.seating import (
    Seating,
    read_path,
    seat_path,
    shared_probability,
    undo,
    unseat_path,
)
from npb_lib.segmentation.text import Text, word_at


@inlined
def _probability(seating: Seating, context: int, word: int, shared: float) -> float:
    return predictive(seating.restaurants, context, find_slot(seating.pairs, context, word), shared)


@inlined
def weigh_contexts(
    text: Text,
    seating: Seating,
    shares: np.ndarray,
    start: int,
    word: int,
    shared: float,
    power: float,
    weights: np.ndarray,
) -> float:
    """Set ``weights[k]`` for the word of ``k`` symbols before ``word``, and return their sum."""
    total, after_unseen = 0.0, tempered(shared, power)
    for length in range(1, len(shares)):
        weight = shares[length]
        if weight > 0:
            context = word_at(text, start - length, start)
            if seating.restaurants.totals[context].customers:
                weight *= tempered(_probability(seating, context, word, shared), power)
            else:
                weight *= after_unseen
        weights[length] = weight
        total += weight
    return total


@lean
def propose(
    text: Text,
    seating: Seating,
    lattice: Lattice,
    unseen: np.ndarray,
    first: int,
    last: int,
    power: float,
    proposal: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Draw words from ``first`` up to ``last``, with the counts frozen as they are."""
    ending, weights, pseudocounts = lattice.ending, lattice.weights, seating.pseudocounts
    size, scale = last - first, (seating.all_tables[0] + seating.gamma) ** -power
    ending[0, 1] = 1  # before the first symbol comes the edge mark
    for start in range(size):
        # No restaurant serves an unseen word, so one average over contexts does for them all.
        place = first + start
        any_unseen = weigh_contexts(
            text, seating, ending[start], place, text.n_words, 1.0, power, weights
        )
        for length in range(1, min(size - start + 1, len(text.words))):
            word, weight = word_at(text, place, place + length), any_unseen * scale * unseen[length]
            if seating.tables[word]:
                shared = shared_probability(seating, word, pseudocounts[length])
                weight = weigh_contexts(
                    text, seating, ending[start], place, word, shared, power, weights
                )
            ending[start + length, length] = weight
        filter_forward(lattice, start + 1)
    proposal[first:last] = 0
    place, word, length = last, word_at(text, last, last + 1), 0  # the edge mark
    while place > first:
        shared = shared_probability(seating, word, pseudocounts[length])
        weigh_contexts(text, seating, ending[place - first], place, word, shared, power, weights)
        length = draw_index(weights, rng)
        place -= length
        word, proposal[place] = word_at(text, place, place + length), length


@lean
def log_frozen(seating: Seating, path: np.ndarray) -> float:
    """Return the log probability of a path if none of its customers could see the others."""
    log_probability = 0.0
    for index in range(1, len(path)):
        step = path[index]
        shared = shared_probability(seating, step.word, step.pseudocount)
        log_probability += np.log(_probability(seating, path[index - 1].word, step.word, shared))
    return log_probability


@lean
def sweep_utterances(
    text: Text,
    lengths: np.ndarray,
    seating: Seating,
    rooms: np.ndarray,
    lattice: Lattice,
    proposal: np.ndarray,
    unseen: np.ndarray,
    power: float,
    rng: np.random.Generator,
) -> tuple[float, int]:
    """Propose new words for each utterance, and accept or reject them.

    ``unseen`` is the pseudocounts raised to ``power``. Returns the change in the log joint, and
    the number of proposals accepted.
    """
    change, accepted = 0.0, 0
    for utterance in range(len(text.edges) - 1):
        before, last = text.edges[utterance], text.edges[utterance + 1]
        old = read_path(rooms[0], text, lengths, seating, before, last)
        log_old, fall = unseat_path(seating, old, rng)
        propose(text, seating, lattice, unseen, before + 1, last, power, proposal, rng)
        new = read_path(rooms[1], text, proposal, seating, before, last)
        correction = log_frozen(seating, old) - log_frozen(seating, new)
        log_new, rise = seat_path(seating, new, power, rng)
        if rng.random() < np.exp(power * (log_new - log_old + correction)):
            for place in range(before + 1, last):
                lengths[place] = proposal[place]
            change += rise - fall
            accepted += 1
        else:
            undo(seating, old, new)
    return change, accepted
