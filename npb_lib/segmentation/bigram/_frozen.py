"""The bigram model's predictions with one sample's counts frozen, for new text."""

import numpy as np

from npb_lib._core.substrings import EDGE
from npb_lib.segmentation._scorer import (
    NOVEL,
    Scorer,
    add_words,
    claim_slots,
    new_scorer,
    spell_uniformly,
)
from npb_lib.segmentation._text import Text
from npb_lib.segmentation.bigram._seating import Seating


def freeze(seating: Seating, text: Text, lengths: np.ndarray) -> Scorer:
    """Return the probability of a word, or of the edge, after another."""
    prior, tokens = seating.prior, np.flatnonzero(lengths)
    words, firsts, kinds = np.unique(text.words[lengths[tokens], tokens], True, True)
    starts, sizes = tokens[firsts], lengths[tokens[firsts]]
    pairs, together = np.unique(kinds[:-1] * len(words) + kinds[1:], return_counts=True)
    scorer = new_scorer(text.n_symbols, int(sizes.sum()), len(pairs))
    ids, entries = add_words(scorer, text.words[1], starts, sizes), scorer.words.entries

    total = seating.all_tables[0] + prior.shared_concentration
    pseudocounts = seating.pseudocounts[np.where(words == EDGE, 0, sizes)]
    shared = (seating.tables[words] + pseudocounts) / total
    entries["score"][ids] = np.log(shared)
    entries["score"][NOVEL] = np.log(prior.shared_concentration * (1 - prior.p_end) / total)
    spell_uniformly(scorer, text.n_symbols, prior.p_stop)

    log_totals = np.log(seating.restaurants.totals["customers"][words] + prior.concentration)
    entries["before_paired"][ids] = -log_totals
    entries["before_others"][ids] = np.log(prior.concentration) - log_totals
    contexts, dishes = np.divmod(pairs, len(words))
    slots = claim_slots(scorer.pairs, ids[contexts], ids[dishes])
    scorer.pairs.entries["score"][slots] = np.log(together + prior.concentration * shared[dishes])
    return scorer
