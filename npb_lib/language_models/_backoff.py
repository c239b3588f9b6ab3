"""The table that every fitted n-gram model becomes, and scoring with it (chapter 11).

If the n-gram "u w" was seen, the table holds p(w | u). If not, p(w | u) is the back-off weight
of u times the probability of w after the shorter context. ARPA files have the same form.
"""

from typing import NamedTuple

import numpy as np

from npb_lib.compiled import jit
from npb_lib.language_models._ngrams import EMPTY, NgramIndex, longest_matches


class BackoffTable(NamedTuple):
    """A ``probability`` for each n-gram, and a ``backoff`` weight for each context."""

    probability: np.ndarray
    backoff: np.ndarray


@jit
def last_probability(index: NgramIndex, table: BackoffTable, ids: np.ndarray) -> float:
    """Return the probability of the last of up to ``order`` words, given the others."""
    matches = longest_matches(index, ids)
    probability = table.probability[matches[-1]]
    context = matches[-2] if len(ids) > 1 else EMPTY
    while context != index.context[matches[-1]]:  # each context that never saw the word
        probability *= table.backoff[context]
        context = index.suffix[context]
    return probability


def log_scores(index: NgramIndex, table: BackoffTable) -> np.ndarray:
    """Return a score for each n-gram. A sentence's longest matches add up to its log probability.

    Each n-gram pays in advance for the next word to back off all the way, and refunds the part
    of the last payment that it did not need. Scoring a token is then a single look-up.
    """
    advance = np.zeros(len(table.probability))
    advance[1 : index.n_contexts] = np.log(table.backoff[1:])
    for level in range(1, index.order):
        advance[index.dishes(level)] += advance[index.suffix[index.dishes(level)]]
    scores = np.log(table.probability)
    scores[1 + index.n_words] = 0  # the start mark is given
    scores += advance
    scores -= advance[index.context]
    return scores
