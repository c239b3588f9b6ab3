"""The shares of the topics in the document that a sweep is visiting, and draws among them.

An *entry* is the place in ``state.by_word`` that holds one word's count of one topic.
"""

from typing import NamedTuple

import numpy as np

from npb_lib.compiled import inlined
from npb_lib.topics._counts import BLANK, STRIDE, State, decrement, entry_for, pack, unpack


class Document(NamedTuple):
    """What is known of each topic in one document. The same buffers serve every document."""

    #: The pseudocount of each word in a topic.
    eta: float
    #: One number: how many places of the arrays below are in use.
    n_topics: np.ndarray
    #: The pseudocount of each topic. A topic whose pseudocount is 0 is never chosen.
    prior: np.ndarray
    #: The document's tokens in each topic.
    counts: np.ndarray
    #: Longer than the others, so that a blank entry has a share too, of 0.
    shares: np.ndarray
    #: One number: the sum of the shares.
    share_sum: np.ndarray
    #: What :func:`weigh_by_counts` had summed after each of the word's entries.
    running_sums: np.ndarray


def make_document(capacity: int, eta: float) -> Document:
    """Return the buffers for up to ``capacity`` topics, of which none is in use yet."""
    return Document(
        eta=eta,
        n_topics=np.zeros(1, np.int64),
        prior=np.zeros(capacity),
        counts=np.zeros(capacity),
        shares=np.zeros(BLANK + 1),
        share_sum=np.zeros(1),
        running_sums=np.zeros(capacity + STRIDE),
    )


@inlined
def open_document(state: State, document: Document, j: int) -> None:
    """Begin a visit to document ``j``."""
    unpack(state.by_document, j, document.counts, document.n_topics[0])
    set_shares(state, document)


@inlined
def close_document(state: State, document: Document, j: int) -> None:
    """End the visit to document ``j``, and store its counts."""
    pack(state.by_document, j, document.counts, document.n_topics[0])


@inlined
def share(state: State, document: Document, k: int, leave_out: int) -> float:
    """Return topic ``k``'s share, with ``leave_out`` of the document's tokens taken from it."""
    n_words = len(state.by_word.end)
    in_document, in_corpus = document.counts[k] - leave_out, state.totals[k] - leave_out
    return (in_document + document.prior[k]) / (in_corpus + n_words * document.eta)


@inlined
def set_shares(state: State, document: Document) -> None:
    """Compute every topic's share afresh, and their sum."""
    n_topics, share_sum = document.n_topics[0], 0.0
    for k in range(n_topics):
        document.shares[k] = share(state, document, k, 0)
    for k in range(n_topics):
        share_sum += document.shares[k]
    document.share_sum[0] = share_sum


@inlined
def sum_of_other_shares(document: Document, old: int) -> float:
    """Return the sum of the shares of all topics but ``old``."""
    return document.share_sum[0] - document.shares[old]


@inlined
def weigh_by_counts(state: State, document: Document, word: int, old: int) -> tuple[float, int]:
    """Return the sum of count times share over a word's topics but ``old``, and ``old``'s entry."""
    rows, shares = state.by_word, document.shares
    old_share, shares[old] = shares[old], 0.0
    start, length = np.uint64(rows.start[word]), rows.end[word] - rows.start[word]
    total, done, old_entry = 0.0, np.uint64(0), start
    while done < length:
        for _ in range(STRIDE):
            entry = start + done
            total += rows.counts[entry] * shares[rows.topics[entry]]
            document.running_sums[done] = total
            if rows.topics[entry] == old:
                old_entry = entry
            done += np.uint64(1)
    shares[old] = old_share
    return total, int(old_entry)


@inlined
def pick_by_counts(state: State, document: Document, word: int, position: float) -> int:
    """Return the entry at ``position`` when the terms just weighed are laid end to end."""
    passed = np.uint64(0)
    while document.running_sums[passed] <= position:
        passed += np.uint64(1)
    return int(state.by_word.start[word] + passed)


@inlined
def pick_by_shares(state: State, document: Document, word: int, old: int, position: float) -> int:
    """Return the word's entry for the topic at ``position`` among the shares but ``old``'s."""
    chosen = int(np.int64(old))  # only if rounding has left no other
    for k in range(document.n_topics[0]):
        if k != old and document.shares[k] > 0:
            chosen = k
            position -= document.shares[k]
            if position < 0:
                break
    return entry_for(state.by_word, word, chosen)


@inlined
def transfer_token(
    state: State, document: Document, i: int, old_entry: int, new_entry: int
) -> None:
    """Move token ``i`` between two of its word's topics, in all the counts and shares."""
    rows = state.by_word
    old, new = rows.topics[old_entry], rows.topics[new_entry]
    state.topics[i] = new
    change = _count(state, document, old, -1)
    change += _count(state, document, new, 1)
    document.share_sum[0] += change
    rows.counts[new_entry] += 1
    decrement(rows, state.words[i], old_entry)  # last, since it may move the word's entries


@inlined
def _count(state: State, document: Document, k: int, n_tokens: int) -> float:
    """Give topic ``k`` more of the document's tokens. Return how much its share changes."""
    document.counts[k] += n_tokens
    state.totals[k] += n_tokens
    before, document.shares[k] = document.shares[k], share(state, document, k, 0)
    return document.shares[k] - before
