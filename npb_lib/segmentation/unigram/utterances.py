"""The unigram model's blocked sampler, which redraws a whole utterance (chapter 10)."""

import numpy as np

from npb_lib.compiled import inlined, lean
from npb_lib.sampling import draw_index
from npb_lib.segmentation._blocks import Proposal, Utterance, adopt, propose_word, utterance_at
from npb_lib.segmentation._paths import Path, read_path
from npb_lib.segmentation._text import Text, word_at
from npb_lib.segmentation.lattice import sum_forward
from npb_lib.segmentation.sites import tempered
from npb_lib.segmentation.unigram._lexicon import (
    Lexicon,
    add_words,
    extra_word_factor,
    remove_words,
)


@inlined
def resample_utterance(
    lexicon: Lexicon,
    utterance: Utterance,
    proposal: Proposal,
    rng: np.random.Generator,
) -> tuple[bool, float]:
    """Return whether new words were accepted, and the rise in the log joint."""
    old, new = proposal.old, proposal.new
    log_p_old = remove_words(lexicon, old)
    filter_forward(lexicon, utterance, proposal)
    sample_backward(utterance, proposal, rng)  # writes the new words
    log_g_old = log_frozen(lexicon, old)
    log_g_new = log_frozen(lexicon, new)
    log_p_new = add_words(lexicon, new)
    log_ratio = (log_p_new - log_g_new) - (log_p_old - log_g_old)
    if rng.random() < np.exp(proposal.power * log_ratio):
        return True, log_p_new - log_p_old
    remove_words(lexicon, new)
    add_words(lexicon, old)
    return False, 0.0


@inlined
def _frozen_factor(lexicon: Lexicon) -> float:
    """Return a word's frozen weight, divided by its count plus pseudocount."""
    return extra_word_factor(lexicon.total[0] + 1, lexicon.n_utterances, lexicon.concentration)


@inlined
def filter_forward(lexicon: Lexicon, utterance: Utterance, proposal: Proposal) -> None:
    """Compute the forward sums, with the counts frozen as they are and the weights tempered."""
    text, start, stop = utterance
    factor = _frozen_factor(lexicon) ** proposal.power
    for end in range(1, stop - start + 1):
        for length in range(1, min(end + 1, len(text.words))):
            count = lexicon.counts[word_at(text, start + end - length, length).id]
            weight = proposal.unseen[length]
            if count > 0:
                weight = tempered(count + lexicon.pseudocounts[length], proposal.power)
            proposal.lattice.ending[end, length] = factor * weight
        sum_forward(proposal.lattice, end)


@inlined
def sample_backward(utterance: Utterance, proposal: Proposal, rng: np.random.Generator) -> None:
    """Draw the proposal's new words, from the last to the first."""
    text, start, stop = utterance
    place = stop
    while place > start:
        length = draw_index(proposal.lattice.ending[place - start], rng)
        place = propose_word(proposal, place, length)
    read_path(proposal.new, text, proposal.lengths, start, stop)


@inlined
def log_frozen(lexicon: Lexicon, path: Path) -> float:
    """Return the log of the product of the words' weights, if none could see the others."""
    log_g = path.size[0] * np.log(_frozen_factor(lexicon))
    for index in range(path.size[0]):
        word = path.steps[index]
        log_g += np.log(lexicon.counts[word.id] + lexicon.pseudocounts[word.length])
    return log_g


@lean
def sweep_utterances(
    lexicon: Lexicon, text: Text, lengths: np.ndarray, proposal: Proposal, rng: np.random.Generator
) -> tuple[int, float]:
    """Redraw each utterance. Return how many were accepted, and the change in the log joint."""
    n_accepted, change = 0, 0.0
    for number in range(len(text.edges) - 1):
        utterance = utterance_at(text, number)
        read_path(proposal.old, text, lengths, utterance.start, utterance.stop)
        accepted, rise = resample_utterance(lexicon, utterance, proposal, rng)
        if accepted:
            adopt(lengths, utterance, proposal)
            n_accepted += 1
            change += rise
    return n_accepted, change
