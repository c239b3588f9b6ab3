"""The counts of a tagging, kept up to date as tokens come and go (chapter 16)."""

from typing import NamedTuple

import numpy as np

from npb_lib.compiled import inlined, lean
from npb_lib.tagging.chain import BOUNDARY, Tables


class Urns(NamedTuple):
    """The counts and the pseudocounts that a token's conditional is made of."""

    moves: np.ndarray
    emissions: np.ndarray
    #: How many tokens each state has.
    sizes: np.ndarray
    #: The pseudocount of a move to each state, and their total.
    prior: np.ndarray
    concentration: float
    #: The pseudocount of each word, and their total.
    eta: float
    total_eta: float
    #: A buffer for the weight of each state. The boundary's stays 0, so that no token takes it.
    weights: np.ndarray


class Token(NamedTuple):
    """A token's word, and the states of its neighbours."""

    before: int
    word: int
    after: int


def make_urns(counts: Tables, prior: np.ndarray, eta: float) -> Urns:
    """Return urns that share their tables with ``counts``."""
    sizes, n_words = counts.moves.sum(axis=1, dtype=float), len(counts.emissions) - 1
    return Urns(*counts, sizes, prior, prior.sum(), eta, n_words * eta, np.zeros(len(prior)))


@inlined
def remove_token(urns: Urns, token: Token, state: int) -> None:
    """Take out the move into a token, the move out of it, and its word."""
    urns.moves[token.before, state] -= 1
    urns.moves[state, token.after] -= 1
    urns.emissions[token.word, state] -= 1
    urns.sizes[state] -= 1


@inlined
def add_token(urns: Urns, token: Token, state: int) -> None:
    """Undo :func:`remove_token`."""
    urns.moves[token.before, state] += 1
    urns.moves[state, token.after] += 1
    urns.emissions[token.word, state] += 1
    urns.sizes[state] += 1


def count(words: np.ndarray, states: np.ndarray, n_words: int, n_states: int) -> Tables:
    """Return how often each transition and each emission occurs."""
    moves = np.zeros((n_states + 1, n_states + 1), np.int32)
    emissions = np.zeros((n_words + 1, n_states + 1), np.int32)
    _count(words, states, moves, emissions)
    return Tables(moves, emissions)


@lean
def _count(words: np.ndarray, states: np.ndarray, moves: np.ndarray, emissions: np.ndarray) -> None:
    for i in range(1, len(words)):
        moves[states[i - 1], states[i]] += 1
        emissions[words[i], states[i]] += 1


def with_new_state(counts: Tables) -> Tables:
    """Return the counts with one more state, which is empty.

    The table of emissions is large, so it grows by several spare columns at a time.
    """
    moves, emissions = np.pad(counts.moves, (0, 1)), counts.emissions
    if emissions.shape[1] < len(moves):
        emissions = np.pad(emissions, [(0, 0), (0, len(moves) // 8 + 1)])
    return Tables(moves, emissions)


def emission_counts(words: np.ndarray, states: np.ndarray, counts: Tables) -> tuple:
    """Return the distinct counts above 0 in the table of emissions, and how many cells have each.

    Most cells are 0, so it is quicker to visit the tokens than the table.
    """
    tokens = np.zeros(len(words), np.int32)
    _tokens_by_count(words, states, counts.emissions, tokens)
    values = np.flatnonzero(tokens > 0)
    return values, tokens[values] / values


@lean
def _tokens_by_count(
    words: np.ndarray, states: np.ndarray, emissions: np.ndarray, tokens: np.ndarray
) -> None:
    for i in range(len(words)):
        if words[i] != BOUNDARY:
            tokens[emissions[words[i], states[i]]] += 1
