"""Forward filtering and backward sampling under the bigram model, with the counts frozen.

A word's probability depends on the word before it. The lattice knows how likely each length of
that word is, so the forward pass averages over them, and the backward pass draws one.
"""

from typing import Any

import numpy as np

from npb_lib._core.slots import find_slot
from npb_lib.compiled import inlined
from npb_lib.restaurant import predictive
from npb_lib.sampling import draw_index
from npb_lib.segmentation._blocks import Proposal, Utterance, propose_word
from npb_lib.segmentation._paths import Path, read_path
from npb_lib.segmentation._text import Word, word_at
from npb_lib.segmentation.bigram._seating import Seating, shared_probability
from npb_lib.segmentation.lattice import sum_forward
from npb_lib.segmentation.sites import tempered

#: An id that no substring has.
NO_WORD: Any = np.uint32(2**32 - 1)


@inlined
def _probability(seating: Seating, context: int, word: int, shared: float) -> float:
    return predictive(seating.restaurants, context, find_slot(seating.pairs, context, word), shared)


@inlined
def _weigh_contexts(
    seating: Seating, utterance: Utterance, proposal: Proposal, word: Word, shared: float
) -> float:
    """Set the lattice's ``weights[k]`` for the ``k`` symbols before ``word``. Return their sum."""
    shares, power = proposal.lattice.ending[word.start - utterance.start], proposal.power
    total, after_unseen = 0.0, tempered(shared, power)
    for length in range(1, len(shares)):
        weight = shares[length]
        if weight > 0:
            context = word_at(utterance.text, word.start - length, length).id
            if seating.restaurants.totals[context].customers > 0:
                weight *= tempered(_probability(seating, context, word.id, shared), power)
            else:
                weight *= after_unseen
        proposal.lattice.weights[length] = weight
        total += weight
    return total


@inlined
def filter_forward(seating: Seating, utterance: Utterance, proposal: Proposal) -> None:
    """Compute the forward sums, split by the length of the last word."""
    (text, first, stop), ending = utterance, proposal.lattice.ending
    scale = (seating.all_tables[0] + seating.prior.shared_concentration) ** -proposal.power
    ending[0, 1] = 1  # before the first symbol comes the edge mark
    for start in range(first, stop):
        # No restaurant serves an unseen word, so one average over contexts does for them all.
        nobody = Word(NO_WORD, start, 0)
        any_unseen = scale * _weigh_contexts(seating, utterance, proposal, nobody, 1.0)
        for length in range(1, min(stop - start + 1, len(text.words))):
            word, weight = word_at(text, start, length), any_unseen * proposal.unseen[length]
            if seating.tables[word.id] > 0:
                shared = shared_probability(seating, word.id, length)
                weight = _weigh_contexts(seating, utterance, proposal, word, shared)
            ending[start - first + length, length] = weight
        sum_forward(proposal.lattice, start - first + 1)


@inlined
def sample_backward(
    seating: Seating, utterance: Utterance, proposal: Proposal, rng: np.random.Generator
) -> None:
    """Draw the proposal's new words from the last to the first, each given the one after it."""
    text, first, stop = utterance
    word = word_at(text, stop, 1)  # the edge mark
    while word.start > first:
        shared = shared_probability(seating, word.id, word.length)
        _weigh_contexts(seating, utterance, proposal, word, shared)
        length = draw_index(proposal.lattice.weights, rng)
        word = word_at(text, propose_word(proposal, word.start, length), length)
    read_path(proposal.new, text, proposal.lengths, first - 1, stop + 1)


@inlined
def log_frozen(seating: Seating, path: Path) -> float:
    """Return the log probability of a path if none of its customers could see the others."""
    log_g = 0.0
    for index in range(1, path.size[0]):
        context, word = path.steps[index - 1], path.steps[index]
        shared = shared_probability(seating, word.id, word.length)
        log_g += np.log(_probability(seating, context.id, word.id, shared))
    return log_g
