"""The counts of the one-pass segmenters, and the scores that follow from them.

A novel word is spelt with the frequencies of symbols in the lexicon. Every symbol of the alphabet,
and the end of a word, starts with a count of 1.
"""

from math import exp, log, pi
from typing import NamedTuple

import numpy as np

from npb_lib._core.slots import claim_slot
from npb_lib.compiled import inlined, lean
from npb_lib.segmentation._scorer import NOVEL, ROOT, Scorer, new_scorer
from npb_lib.segmentation._stream import Stream
from npb_lib.segmentation.viterbi import Chart, best_words, new_chart

NGS_UNIGRAM, NGS_BIGRAM, MBDP = range(3)

#: ``taken`` is the total probability of the lexicon's spellings, as summed at ``summed_at`` types.
TOTALS = np.dtype(
    (
        np.record,
        [(name, "i8") for name in ("tokens", "types", "spelt", "pairs", "pair_types", "summed_at")]
        + [("taken", "f8")],
    )
)


class Counts(NamedTuple):
    """Counts by the scorer's ids. ``lexicon`` has the slots of the words in order of discovery."""

    method: int
    words: np.ndarray
    pairs: np.ndarray
    symbols: np.ndarray
    lexicon: np.ndarray
    totals: np.ndarray


def read_once(stream: Stream, method: int, max_word_length: int) -> tuple[np.ndarray, Scorer]:
    """Segment each utterance and then count it. Return the words' lengths, and the last scores."""
    chart, size, n_symbols = (
        new_chart(stream, max_word_length),
        len(stream.symbols),
        len(stream.alphabet),
    )
    scorer = new_scorer(n_symbols, size, size if method == NGS_BIGRAM else 0)
    words, pairs, lexicon = np.zeros((3, size + 2), np.int64)
    counts = Counts(method, words, pairs, np.ones(n_symbols + 2), lexicon, np.zeros(1, TOTALS))
    counts.totals["spelt"] = n_symbols + 1
    lengths = np.zeros(size, np.int64)
    _read(scorer, counts, stream.symbols, stream.edges, chart, lengths)
    scorer.symbols[:] = np.log(counts.symbols / counts.totals["spelt"])
    return lengths, scorer


@lean
def _read(
    scorer: Scorer,
    counts: Counts,
    all_symbols: np.ndarray,
    edges: np.ndarray,
    chart: Chart,
    all_lengths: np.ndarray,
) -> None:
    _set_shifts(scorer, counts)
    for number in range(len(edges) - 1):
        start, stop = edges[number] + 1, edges[number + 1]
        symbols, lengths = all_symbols[start:stop], all_lengths[start:stop]
        for symbol in symbols:
            scorer.symbols[symbol] = log(counts.symbols[symbol] / counts.totals[0].spelt)
        best_words(scorer, symbols, chart, lengths)
        start, previous = 0, NOVEL  # an utterance's first word is in no pair
        while start < len(symbols):
            word = _count_word(scorer, counts, symbols[start : start + lengths[start]])
            if counts.method == NGS_BIGRAM and previous != NOVEL:
                _count_pair(scorer, counts, previous, word)
            start, previous = start + lengths[start], word
        _set_shifts(scorer, counts)


@inlined
def _count_word(scorer: Scorer, counts: Counts, symbols: np.ndarray) -> int:
    word, totals = ROOT, counts.totals[0]
    for symbol in symbols:
        word = claim_slot(scorer.words, word, symbol)
    entry = scorer.words.entries[word]
    if not entry.known:
        entry.known, counts.lexicon[totals.types] = True, word
        for symbol in symbols:
            counts.symbols[symbol] += 1
        totals.types += 1
        totals.spelt += len(symbols) + 1
    counts.words[word] += 1
    totals.tokens += 1
    count = counts.words[word]
    entry.score = log(count**2 / (count + 1)) if counts.method == MBDP else log(count)
    entry.before_paired = -log(count)
    return word


@inlined
def _count_pair(scorer: Scorer, counts: Counts, previous: int, word: int) -> None:
    pair, totals = claim_slot(scorer.pairs, previous, word), counts.totals[0]
    if counts.pairs[pair] == 0:
        totals.pair_types += 1
    counts.pairs[pair] += 1
    totals.pairs += 1
    scorer.pairs.entries[pair].score = log(counts.pairs[pair])


@inlined
def _ending(totals: np.record) -> float:
    """Return the probability of a word's end, given that the word is not empty."""
    return (totals.types + 1) / (totals.spelt - totals.types - 1)


@inlined
def _set_shifts(scorer: Scorer, counts: Counts) -> None:
    """Set the terms that depend on the totals."""
    totals, shifts, novel = counts.totals[0], scorer.shifts[0], scorer.words.entries[NOVEL]
    if counts.method == MBDP:
        # The factor by which one more word changes the prior probability of the whole corpus.
        if totals.types > 1.05 * totals.summed_at:  # summing after every word would be quadratic
            totals.taken, totals.summed_at = _sum_spellings(scorer, counts), totals.types
        old = totals.types / (totals.types + 1)
        weight = 6 / pi**2 * (totals.types + 1) * (old**2 if old else 1) / (1 - old * totals.taken)
        shifts.alone, novel.score = -log(totals.tokens + 1), log(weight * _ending(totals))
    else:
        # Each level keeps a share for the unseen: its types, over its types plus its tokens.
        back_off = 1.0
        if totals.pairs > 0:
            back_off = totals.pair_types / (totals.pair_types + totals.pairs)
            shifts.paired = log(1 - back_off)
        shifts.alone = log(back_off / max(totals.types + totals.tokens, 1))
        novel.score = log(max(totals.types, 1) * _ending(totals))


@inlined
def _sum_spellings(scorer: Scorer, counts: Counts) -> float:
    totals, total = counts.totals[0], 0.0
    for index in range(totals.types):
        log_spelling, prefix = 0.0, counts.lexicon[index]
        while prefix:  # back up the trie
            entry = scorer.words.entries[prefix]
            log_spelling += log(counts.symbols[entry.second] / totals.spelt)
            prefix = entry.first
        total += exp(log_spelling) * _ending(totals)
    return total
