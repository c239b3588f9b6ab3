"""The table that every fitted n-gram model becomes, and scoring with it (chapter 11).

If the n-gram "u w" was seen, the table holds p(w | u). If not, p(w | u) is the back-off weight
of u times the probability of w after the shorter context. ARPA files have the same form.
"""

from typing import NamedTuple

import numpy as np

from npb_lib._core.prefetch import prefetch
from npb_lib.compiled import lean
from npb_lib.language_models._matching import AHEAD
from npb_lib.language_models._ngrams import NgramIndex

TERMS = np.dtype((np.record, [("own", "f8"), ("all_the_way", "f8")]), align=True)


class BackoffTable(NamedTuple):
    """A ``probability`` for each n-gram, and a ``backoff`` weight for each context."""

    probability: np.ndarray
    backoff: np.ndarray


def log_terms(index: NgramIndex, table: BackoffTable) -> np.ndarray:
    """Return two terms for each n-gram, which make scoring a token a single look-up.

    ``all_the_way`` is the log weight of backing off from the n-gram to the empty context. ``own``
    is its log probability, less ``all_the_way`` of its context.
    """
    all_the_way = np.zeros(len(table.probability))
    all_the_way[1 : index.n_contexts] = np.log(table.backoff[1:])
    for level in range(1, index.order):
        all_the_way[index.dishes(level)] += all_the_way[index.suffix[index.dishes(level)]]
    terms = np.empty(len(all_the_way), TERMS)
    terms["own"] = np.log(table.probability) - all_the_way[index.context]
    terms["all_the_way"] = all_the_way
    return terms


@lean
def score_matches(terms: np.ndarray, matches: np.ndarray, scores: np.ndarray) -> None:
    """Fill in each token's log probability, from its longest match and that of the one before."""
    backing_off = 0.0
    for i in range(len(matches)):
        if i + AHEAD < len(matches):
            prefetch(terms, matches[i + AHEAD])
        match = terms[matches[i]]
        scores[i], backing_off = backing_off + match.own, match.all_the_way
