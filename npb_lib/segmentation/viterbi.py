"""The best segmentation of an utterance under fixed scores: Viterbi's algorithm (chapter 10)."""

from typing import NamedTuple

import numpy as np

from npb_lib._core.slots import find_slot
from npb_lib.compiled import inlined, lean
from npb_lib.segmentation._scorer import EDGE_WORD, NOVEL, ROOT, Scorer, score_after
from npb_lib.segmentation._stream import Stream, longest_word


class Chart(NamedTuple):
    """At ``[t, k]``: the word of ``k`` symbols that ends at ``t``, and the best score with it."""

    words: np.ndarray
    scores: np.ndarray


def new_chart(stream: Stream, max_word_length: int) -> Chart:
    """Return a chart large enough for any of the utterances."""
    shape = np.diff(stream.edges).max(initial=2), longest_word(stream, max_word_length) + 1
    return Chart(np.full(shape, EDGE_WORD, np.uint32), np.zeros(shape))


def best_lengths(scorer: Scorer, stream: Stream, max_word_length: int) -> np.ndarray:
    """Return the best words of every utterance, as each word's length where it starts."""
    lengths = np.zeros(len(stream.symbols), np.int64)
    _segment_all(scorer, stream.symbols, stream.edges, new_chart(stream, max_word_length), lengths)
    return lengths


@lean
def _segment_all(
    scorer: Scorer, symbols: np.ndarray, edges: np.ndarray, chart: Chart, lengths: np.ndarray
) -> None:
    for number in range(len(edges) - 1):
        start, stop = edges[number] + 1, edges[number + 1]
        best_words(scorer, symbols[start:stop], chart, lengths[start:stop])


@inlined
def best_words(scorer: Scorer, symbols: np.ndarray, chart: Chart, lengths: np.ndarray) -> None:
    """Mark in ``lengths``, which holds zeros, the words whose scores have the largest sum."""
    for start in range(len(symbols)):
        any_novel = _best_before(scorer, chart, start, NOVEL)[0]
        prefix, spelling = ROOT, 0.0
        for length in range(1, min(len(symbols) - start + 1, chart.words.shape[1])):
            symbol = symbols[start + length - 1]
            spelling += scorer.symbols[symbol]
            if length == 1 or prefix:  # or else no known word begins like this
                prefix = find_slot(scorer.words, prefix, symbol)
            word, score = NOVEL, any_novel + spelling
            if scorer.words.entries[prefix].known:
                word, score = prefix, _best_before(scorer, chart, start, prefix)[0]
            chart.words[start + length, length], chart.scores[start + length, length] = word, score
    stop, word = len(symbols), EDGE_WORD
    while stop > 0:
        length = _best_before(scorer, chart, stop, word)[1]
        word = chart.words[stop, length]
        stop -= length
        lengths[stop] = length


@inlined
def _best_before(scorer: Scorer, chart: Chart, start: int, word: int) -> tuple[float, int]:
    """Return the best score up to and with a word at ``start``, and the last word's length then.

    At the start of the utterance, the last word is the edge mark, with a length of 1.
    """
    best, choice = -np.inf, 1
    for length in range(min(max(start, 1), chart.words.shape[1] - 1), 0, -1):
        score = chart.scores[start, length] + score_after(scorer, chart.words[start, length], word)
        if score > best:
            best, choice = score, length
    return best, choice
