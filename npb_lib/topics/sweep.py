r"""The collapsed Gibbs sweep over the tokens of a topic model (chapter 4).

With a token of the word :math:`w` taken out of document :math:`j`, its topic is :math:`k` with
probability proportional to :math:`(n_{kw} + \eta) s_k`, where

.. math:: s_k = \frac{n_{jk} + \alpha_k}{n_{k\cdot} + V \eta}

is the topic's *share*. Shares do not depend on the word, so they are kept from token to token,
with their sum. What remains, :math:`\sum_k n_{kw} s_k`, has a term only for the few topics that
have the word. Splitting the weight so is due to Yao, Mimno and McCallum (2009).
"""

import numpy as np

from npb_lib.compiled import inlined, lean
from npb_lib.topics._counts import State
from npb_lib.topics._document import (
    Document,
    close_document,
    open_document,
    pick_by_counts,
    pick_by_shares,
    share,
    sum_of_other_shares,
    transfer_token,
    weigh_by_counts,
)
from npb_lib.topics._visits import look_ahead, tokens_of, uniform


@inlined
def resample_token(state: State, document: Document, i: int, u: float) -> None:
    """Draw a topic for token ``i``, where ``u`` is uniform in [0, 1)."""
    word, old, eta = state.words[i], state.topics[i], document.eta

    own_share = share(state, document, old, leave_out=1)
    from_eta = eta * sum_of_other_shares(document, old)
    from_counts, old_entry = weigh_by_counts(state, document, word, old)
    stay = (state.by_word.counts[old_entry] - 1 + eta) * own_share

    # This goes from -stay at u = 0 to from_counts + from_eta at u = 1.
    position = u * (from_counts + from_eta) - (1 - u) * stay
    if position < 0:
        return
    if position < from_counts:
        new_entry = pick_by_counts(state, document, word, position)
    else:
        position = (position - from_counts) / eta
        new_entry = pick_by_shares(state, document, word, old, position)
    transfer_token(state, document, i, old_entry, new_entry)


@lean
def sweep_tokens(state: State, document: Document, draws: np.ndarray) -> None:
    """Resample the topic of every token, a document at a time."""
    for j in range(len(state.offsets) - 1):
        open_document(state, document, j)
        for i in tokens_of(state, j):
            look_ahead(state, i)
            resample_token(state, document, i, uniform(draws, i))
        close_document(state, document, j)
