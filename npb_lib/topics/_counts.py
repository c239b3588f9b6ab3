"""The state of a topic model's sampler: each token's topic, and the counts that follow (chapter 4).

A word or a document uses few of the topics, so each keeps a short list of (topic, count) entries
in place of a row of the full matrix. Time and memory then hardly depend on the number of topics.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from npb_lib._core.validation import check_count
from npb_lib.compiled import inlined, jit
from npb_lib.dirichlet import log_rising
from npb_lib.vocabulary import Corpus

#: Topics are numbered below this. The number itself marks a blank entry, whose count is 0.
MAX_TOPICS = BLANK = 10_000
#: Lists are read this many entries at a time. Fewer different lengths mean that the processor
#: guesses wrong less often about where a loop ends.
STRIDE = 4
#: The most numbers that the topics and the proportions may hold together: 8 GB of them.
MAX_CELLS = 10**9


class Rows(NamedTuple):
    """Row ``r`` lists ``topics[start[r]:end[r]]`` with their ``counts``, in any order.

    Blank entries follow, up to ``start[r + 1]``, so that the list can grow.
    """

    start: np.ndarray
    end: np.ndarray
    topics: np.ndarray
    counts: np.ndarray


class State(NamedTuple):
    """Token ``i`` is the word ``words[i]`` and has the topic ``topics[i]``."""

    words: np.ndarray
    #: Document ``j`` is the tokens from ``offsets[j]`` up to ``offsets[j + 1]``.
    offsets: np.ndarray
    topics: np.ndarray
    #: For each word, its tokens in each topic.
    by_word: Rows
    #: For each document, its tokens in each topic.
    by_document: Rows
    #: For each topic, its tokens in the whole corpus.
    totals: np.ndarray


def most_topics(n_words: int, n_documents: int) -> int:
    """Return the largest number of topics whose matrices fit in memory."""
    return min(MAX_TOPICS, MAX_CELLS // (n_words + n_documents))


def check_n_topics(name: str, n_topics: int, n_words: int, n_documents: int) -> int:
    """Return ``n_topics`` as an int, if it is from 1 to :func:`most_topics`."""
    most = most_topics(n_words, n_documents)
    if check_count(name, n_topics, minimum=1) > most:
        raise ValueError(
            f"{name} can be at most {most:,} for {n_documents:,} documents and {n_words:,} word "
            f"types, not {n_topics:,}."
        )
    return int(n_topics)


def make_state(corpus: Corpus, n_words: int, topics: np.ndarray, max_topics: int) -> State:
    """Count the tokens of a corpus whose ``topics`` will always be less than ``max_topics``."""
    documents = np.repeat(np.arange(corpus.n_texts), corpus.lengths)
    return State(
        words=corpus.ids.astype(np.uint32),
        offsets=corpus.offsets,
        topics=topics.astype(np.uint16),
        by_word=_make_rows(corpus.ids, n_words, topics, max_topics),
        by_document=_make_rows(documents, corpus.n_texts, topics, max_topics),
        totals=np.bincount(topics, minlength=MAX_TOPICS).astype(float),
    )


def _make_rows(owners: np.ndarray, n_rows: int, topics: np.ndarray, max_topics: int) -> Rows:
    ones = np.ones(len(topics), np.int32)
    matrix = sparse.csr_array((ones, (owners, topics)), shape=(n_rows, max_topics))
    longest = np.minimum(np.bincount(owners, minlength=n_rows), max_topics)
    start = np.concatenate([[0], np.cumsum((longest // STRIDE + 1) * STRIDE)]).astype(np.uint32)
    end = (start[:-1] + np.diff(matrix.indptr)).astype(np.uint32)
    rows = Rows(start, end, np.full(start[-1], BLANK, np.uint16), np.zeros(start[-1], np.int32))
    used = _used_entries(rows)
    rows.topics[used], rows.counts[used] = matrix.indices, matrix.data
    return rows


def _used_entries(rows: Rows) -> np.ndarray:
    lengths = (rows.end - rows.start[:-1]).astype(np.int64)
    return np.arange(lengths.sum()) + np.repeat(rows.end - lengths.cumsum(), lengths)


def as_matrix(rows: Rows, n_topics: int) -> sparse.csr_array:
    """Return the counts as a matrix with a column for each topic."""
    used = _used_entries(rows)
    row_starts = np.concatenate([[0], np.cumsum(rows.end - rows.start[:-1], dtype=np.int64)])
    entries = rows.counts[used], rows.topics[used].astype(np.int64), row_starts
    return sparse.csr_array(entries, shape=(len(rows.end), n_topics))


@inlined
def entry_for(rows: Rows, row: int, topic: int) -> int:
    """Return where a row keeps its count of a topic. If it has none, start one at 0."""
    entry = np.int64(rows.start[row])
    while entry < rows.end[row] and rows.topics[entry] != topic:
        entry += 1
    if entry == rows.end[row]:
        rows.topics[entry] = topic
        rows.end[row] += 1
    return int(np.uint64(entry))  # an unsigned index is quicker


@inlined
def increment(rows: Rows, row: int, topic: int) -> None:
    """Add 1 to a row's count of a topic."""
    rows.counts[entry_for(rows, row, topic)] += 1


@inlined
def decrement(rows: Rows, row: int, entry: int) -> None:
    """Take 1 from an entry's count. If that leaves 0, the row's last entry takes its place."""
    rows.counts[entry] -= 1
    if rows.counts[entry] == 0:
        rows.end[row] -= 1
        last = rows.end[row]
        rows.topics[entry], rows.counts[entry] = rows.topics[last], rows.counts[last]
        rows.topics[last], rows.counts[last] = BLANK, 0


@inlined
def unpack(rows: Rows, row: int, dense: np.ndarray, n_topics: int) -> None:
    """Write out a row's counts with one place for each topic."""
    for k in range(n_topics):
        dense[k] = 0
    for entry in range(rows.start[row], rows.end[row]):
        dense[rows.topics[entry]] = rows.counts[entry]


@inlined
def pack(rows: Rows, row: int, dense: np.ndarray, n_topics: int) -> None:
    """Store the counts in ``dense`` as a row. The row's old entries are overwritten."""
    end = np.int64(rows.start[row])
    for k in range(n_topics):
        rows.topics[end], rows.counts[end] = k, dense[k]
        end += dense[k] > 0  # a zero is written over, which is quicker than testing first
    for entry in range(end, max(end + 1, np.int64(rows.end[row]))):
        rows.topics[entry], rows.counts[entry] = BLANK, 0
    rows.end[row] = end


@jit
def _tally(rows: Rows, tallies: np.ndarray) -> None:
    for row in range(len(rows.end)):
        for entry in range(rows.start[row], rows.end[row]):
            tallies[rows.counts[entry]] += 1


class CountsOfCounts:
    """Sums the logs of rising factorials over all the entries of some rows, once a sweep.

    Most entries are 1, 2 or 3, so each distinct count is evaluated only once.
    """

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self.largest = int(np.add.reduceat(rows.counts, rows.start[:-1]).max())

    def log_rising(self, pseudocount: float) -> float:
        """Return the sum over entries of the log of ``pseudocount`` rising ``count`` steps."""
        tallies = np.zeros(self.largest + 1, np.int32)
        _tally(self.rows, tallies)
        counts = np.flatnonzero(tallies > 0)
        return float(tallies[counts] @ log_rising(pseudocount, counts))
