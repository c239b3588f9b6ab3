r"""The collapsed Gibbs sweep over the tokens of a topic model (chapter 4).

With a token of the word :math:`w` taken out of document :math:`j`, its topic is :math:`k` with
probability proportional to :math:`(n_{kw} + \eta) s_k`, where

.. math:: s_k = \frac{n_{jk} + \alpha_k}{n_k + V \eta}

is here called the topic's *share*. Shares do not depend on the word, so they are kept from token
to token, with their sum. What remains, :math:`\sum_k n_{kw} s_k`, has a term only for the few
topics that have the word. Splitting the weight so is due to Yao, Mimno and McCallum (2009).
"""

from typing import NamedTuple

import numpy as np

from npb_lib._core.prefetch import prefetch
from npb_lib.compiled import inlined, lean
from npb_lib.topics.counts import (
    BLANK,
    STRIDE,
    Rows,
    State,
    decrement,
    entry_for,
    pack,
    unpack,
)

#: Unsigned, which spares numba from testing each index for being negative.
ZERO, ONE = np.uint64(0), np.uint64(1)


def draw_chances(state: State, rng: np.random.Generator) -> np.ndarray:
    """Draw an integer below ``2**32`` for each token. All at once is three times as fast."""
    return rng.integers(2**64, size=len(state.words) // 2 + 1, dtype=np.uint64).view(np.uint32)


class Document(NamedTuple):
    """What is known of each topic in the document that is being visited."""

    #: The pseudocount of each topic. A topic whose pseudocount is 0 is never chosen.
    prior: np.ndarray
    counts: np.ndarray
    #: Longer than the others, so that a blank entry has a share too, of 0.
    shares: np.ndarray
    #: The share with one token fewer, and with one more. No draw then waits for a division.
    lowered: np.ndarray
    raised: np.ndarray
    #: Room for the running sums over one word's entries.
    running: np.ndarray


def make_document(prior: np.ndarray) -> Document:
    """Return room to work on one document at a time, with these pseudocounts of the topics."""
    counts, lowered, raised = np.zeros((3, len(prior)))
    running = np.zeros(len(prior) + STRIDE)
    return Document(prior, counts, np.zeros(BLANK + 1), lowered, raised, running)


@inlined
def _share(state: State, document: Document, k: int, eta: float, change: int) -> float:
    """Return the share that topic ``k`` has with ``change`` more tokens in this document."""
    n_words = len(state.by_word.end)
    in_document, in_corpus = document.counts[k] + change, state.totals[k] + change
    return (in_document + document.prior[k]) / (in_corpus + n_words * eta)


@inlined
def _fill(state: State, document: Document, eta: float, change: int, out: np.ndarray) -> None:
    for k in range(len(document.prior)):
        out[k] = _share(state, document, k, eta, change)


@inlined
def _shift(
    state: State,
    document: Document,
    k: int,
    eta: float,
    change: int,
    ahead: np.ndarray,
    behind: np.ndarray,
) -> None:
    """Give topic ``k`` a token or take one. Its three shares move along, and one is new."""
    behind[k], document.shares[k] = document.shares[k], ahead[k]
    ahead[k] = _share(state, document, k, eta, 2 * change)
    document.counts[k] += change
    state.totals[k] += change


@inlined
def set_shares(state: State, document: Document, eta: float) -> float:
    """Compute every topic's share afresh, and return their sum."""
    _fill(state, document, eta, 0, document.shares)
    _fill(state, document, eta, -1, document.lowered)
    _fill(state, document, eta, 1, document.raised)
    total = 0.0
    for k in range(len(document.prior)):
        total += document.shares[k]
    return total


@inlined
def _sum_entries(rows: Rows, word: int, topic: int, document: Document) -> tuple[float, int]:
    """Return the sum of count times share over a word's entries, and the entry of ``topic``."""
    start, total, found, done = rows.start[word], 0.0, ZERO, ZERO
    length = rows.end[word] - start
    while done < length:
        for _ in range(STRIDE):
            k = rows.topics[start + done]
            total += rows.counts[start + done] * document.shares[k]
            document.running[done] = total
            found = done if k == topic else found
            done += ONE
    return total, start + found


@inlined
def _find_entry(rows: Rows, word: int, position: float, document: Document) -> int:
    """Return the first of a word's entries at which the running sum exceeds ``position``."""
    passed, done = ZERO, ZERO
    while done < rows.end[word] - rows.start[word]:
        for _ in range(STRIDE):
            passed += np.uint64(document.running[done] <= position)
            done += ONE
    return rows.start[word] + passed


@inlined
def _find_topic(position: float, document: Document) -> int:
    """Return the topic at ``position`` when the shares are laid end to end."""
    found, passed = ZERO, 0.0
    for k in range(len(document.prior)):
        found = np.uint64(k) if (passed <= position) & (document.shares[k] > 0) else found
        passed += document.shares[k]
    return int(found)


@inlined
def resample_token(
    state: State, i: int, document: Document, total: float, eta: float, chances: np.ndarray
) -> float:
    """Draw a topic for token ``i``. Take the sum of the shares, ``total``, and return it anew.

    Most tokens keep their topic. So staying is the first option, and costs no change of counts.
    """
    rows, shares = state.by_word, document.shares
    word, old = state.words[i], state.topics[i]
    with_token, without_token = shares[old], document.lowered[old]
    shares[old] = 0.0
    from_counts, old_entry = _sum_entries(rows, word, old, document)
    from_eta = eta * (total - with_token)
    stay = (rows.counts[old_entry] - 1 + eta) * without_token
    uniform = chances[i] / 2**32
    position = uniform * from_counts + (uniform * from_eta + (uniform - 1) * stay)
    if position < 0:  # the options lie along a line, with staying to the left of 0
        shares[old] = with_token
        return total
    if position < from_counts:
        new_entry = _find_entry(rows, word, position, document)
    else:
        new_entry = entry_for(rows, word, _find_topic((position - from_counts) / eta, document))
    new = state.topics[i] = rows.topics[new_entry]
    change = (without_token - with_token) + (document.raised[new] - shares[new])
    shares[old] = with_token
    _shift(state, document, old, eta, -1, document.lowered, document.raised)
    _shift(state, document, new, eta, 1, document.raised, document.lowered)
    rows.counts[new_entry] += 1
    decrement(rows, word, old_entry)
    return total + change


@inlined
def _look_ahead(state: State, i: int) -> None:
    """Send for a later token's entries, so that they have come from memory when it is visited."""
    rows, word = state.by_word, state.words[min(i + np.uint64(3), np.uint64(len(state.words) - 1))]
    prefetch(rows.end, word)
    prefetch(rows.topics, rows.start[word])
    prefetch(rows.counts, rows.start[word])


@lean
def sweep_tokens(
    state: State, document: Document, eta: float, chances: np.ndarray, first: int, pause_at: int
) -> int:
    """Resample the topic of every token from ``first`` on, and return the next token to visit.

    The sweep ends early if a token takes the topic ``pause_at``, as chapter 8 will want.
    """
    for j in range(len(state.offsets) - 1):
        start, stop = max(first, state.offsets[j]), state.offsets[j + 1]
        if start >= stop:
            continue
        unpack(state.by_document, j, document.counts)
        total = set_shares(state, document, eta)
        for i in range(np.uint64(start), np.uint64(stop)):
            _look_ahead(state, i)
            total = resample_token(state, i, document, total, eta, chances)
            if state.topics[i] == pause_at:
                pack(state.by_document, j, document.counts)
                return int(np.int64(i)) + 1
        pack(state.by_document, j, document.counts)
    return len(state.words)
