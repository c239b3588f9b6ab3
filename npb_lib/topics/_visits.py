"""The order in which a sweep visits the tokens, and the random number that each gets.

None of this changes what is sampled. docs/benchmarks.md says how much time each device saves.
"""

import numpy as np

from npb_lib._core.prefetch import prefetch
from npb_lib.compiled import inlined
from npb_lib.topics._counts import State
from npb_lib.vocabulary import Corpus

#: A word's counts are sent for this many tokens before they are needed.
LOOK_AHEAD = 24


def draw_for_tokens(state: State, rng: np.random.Generator) -> np.ndarray:
    """Draw 32 random bits for each token. That takes half the time of drawing a float."""
    return rng.integers(2**64, size=len(state.words) // 2 + 1, dtype=np.uint64).view(np.uint32)


@inlined
def uniform(draws: np.ndarray, i: int) -> float:
    """Return token ``i``'s draw as a number in [0, 1)."""
    return draws[i] / 2**32


@inlined
def tokens_of(state: State, j: int) -> range:
    """Return document ``j``'s tokens. numba need not test unsigned indices for being negative."""
    return range(np.uint64(state.offsets[j]), np.uint64(state.offsets[j + 1]))


@inlined
def look_ahead(state: State, i: int) -> None:
    """Send for a later token's counts, so that they have come from memory when it is visited."""
    later = min(i + np.uint64(LOOK_AHEAD), np.uint64(len(state.words) - 1))
    rows, word = state.by_word, state.words[later]
    prefetch(rows.end, word)
    prefetch(rows.topics, rows.start[word])
    prefetch(rows.counts, rows.start[word])


def largest_first(corpus: Corpus, sizes: np.ndarray) -> np.ndarray:
    """Return the order that sorts each document's tokens by their words' ``sizes``.

    Neighbouring tokens then have lists of topics that are about equally long, so the processor
    can foresee where each loop ends.
    """
    ranks = np.argsort(np.argsort(sizes, kind="stable")[::-1])
    keys = np.repeat(np.arange(corpus.n_texts) * len(ranks), corpus.lengths) + ranks[corpus.ids]
    return np.argsort(keys, kind="stable")


def common_words_first(corpus: Corpus) -> Corpus:
    """Sort each document from its commonest word to its rarest.

    The order in which the words were given, which the models ignore, then has no effect at all.
    """
    return Corpus(corpus.ids[largest_first(corpus, np.bincount(corpus.ids))], corpus.offsets)


def regroup(state: State) -> None:
    """Sort each document from words with many topics to words with few.

    An order that depends on the state is for the burn-in only.
    """
    rows = state.by_word
    order = largest_first(Corpus(state.words, state.offsets), rows.end - rows.start[:-1])
    state.words[:], state.topics[:] = state.words[order], state.topics[order]
