"""Sentence pairs as arrays of ids."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from npb_lib.alignment.pairs import Pair
from npb_lib.compiled import lean
from npb_lib.vocabulary import Corpus, Vocabulary, encode_tokens

#: The most (source word, target word) positions in a corpus: about half a million usual pairs.
MAX_CELLS = 300_000_000


class Bitext(NamedTuple):
    """Encoded pairs. A *cell* is a source position and a target position in the same pair.

    Pair ``n`` has the cells ``first_cell[n]:first_cell[n + 1]``, a row for each source word.
    ``cells`` holds the id of the two words in each, and ``word_pairs[:, id]`` is those words.
    """

    source: Corpus
    target: Corpus
    first_cell: np.ndarray
    cells: np.ndarray
    word_pairs: np.ndarray


def encode_pairs(pairs: list[Pair]) -> tuple[tuple[Vocabulary, Vocabulary], Bitext]:
    """Return both vocabularies and the arrays. A pair with one empty side counts as having two."""
    nothing: list[Hashable] = []
    kept = [pair if all(pair) else (nothing, nothing) for pair in pairs]
    if not any(source for source, _ in kept):
        raise ValueError("There is nothing to align: no pair has words on both sides.")
    source_words, source = encode_tokens([pair[0] for pair in kept], "sources")
    target_words, target = encode_tokens([pair[1] for pair in kept], "targets")
    first_cell = np.concatenate([[0], np.cumsum(source.lengths * target.lengths)])
    if first_cell[-1] > MAX_CELLS:
        raise ValueError(
            f"The products of the pairs' lengths add up to {first_cell[-1]:,}, "
            f"and the limit is {MAX_CELLS:,}. Use fewer or shorter pairs."
        )
    cells, word_pairs = np.empty(first_cell[-1], np.int32), np.empty((2, first_cell[-1]), np.int32)
    owners = np.repeat(np.arange(len(pairs)), source.lengths)
    order, latest = np.argsort(source.ids, kind="stable"), np.full(len(target_words), -1)
    bitext = Bitext(source, target, first_cell, cells, word_pairs)
    n_word_pairs = _number_cells(bitext, order, owners, latest)
    word_pairs = word_pairs[:, :n_word_pairs].copy()
    return (source_words, target_words), bitext._replace(word_pairs=word_pairs)


@lean
def _number_cells(bitext: Bitext, order: np.ndarray, owners: np.ndarray, latest: np.ndarray) -> int:
    """Visit one source word's tokens at a time, so that an array can stand in for a hash table."""
    source, target, first_cell, cells, word_pairs = bitext
    n_ids, first_id, current = 0, 0, -1
    for token in order:
        if source.ids[token] != current:
            current, first_id = source.ids[token], n_ids
        pair = owners[token]
        start, stop = target.offsets[pair], target.offsets[pair + 1]
        row = first_cell[pair] + (token - source.offsets[pair]) * (stop - start)
        for position in range(start, stop):
            word = target.ids[position]
            if latest[word] < first_id:
                latest[word] = n_ids
                word_pairs[0, n_ids], word_pairs[1, n_ids] = current, word
                n_ids += 1
            cells[row + position - start] = latest[word]
    return n_ids
