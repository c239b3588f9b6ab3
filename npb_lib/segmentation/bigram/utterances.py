"""The bigram model's blocked sampler, which redraws a whole utterance (chapter 10)."""

import numpy as np

from npb_lib.compiled import inlined, lean
from npb_lib.segmentation._blocks import Proposal, Utterance, adopt, utterance_at
from npb_lib.segmentation._paths import read_path
from npb_lib.segmentation._text import Text
from npb_lib.segmentation.bigram._proposal import filter_forward, log_frozen, sample_backward
from npb_lib.segmentation.bigram._seating import (
    Seating,
    log_factor,
    restore,
    seat_path,
    unseat_path,
)


@inlined
def resample_utterance(
    seating: Seating,
    utterance: Utterance,
    proposal: Proposal,
    rng: np.random.Generator,
) -> bool:
    """Propose new words, and return whether they were accepted."""
    old, new = proposal.old, proposal.new
    log_q_old = unseat_path(seating, old, rng)
    filter_forward(seating, utterance, proposal)
    sample_backward(seating, utterance, proposal, rng)  # writes the new words
    log_g_old = log_frozen(seating, old)
    log_g_new = log_frozen(seating, new)
    log_q_new = seat_path(seating, new, proposal.power, rng)
    log_ratio = (log_q_new - log_g_new) - (log_q_old - log_g_old)
    if rng.random() < np.exp(proposal.power * log_ratio):
        return True
    restore(seating, old, new)
    return False


@lean
def sweep_utterances(
    seating: Seating, text: Text, lengths: np.ndarray, proposal: Proposal, rng: np.random.Generator
) -> tuple[int, float]:
    """Redraw each utterance. Return how many were accepted, and the change in the log joint."""
    n_accepted, change = 0, 0.0
    for number in range(len(text.edges) - 1):
        utterance = utterance_at(text, number)
        read_path(proposal.old, text, lengths, utterance.start - 1, utterance.stop + 1)
        if resample_utterance(seating, utterance, proposal, rng):
            adopt(lengths, utterance, proposal)
            n_accepted += 1
            change += log_factor(proposal.new) - log_factor(proposal.old)
    return n_accepted, change
