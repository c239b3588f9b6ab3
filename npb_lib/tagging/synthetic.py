"""Synthetic sentences from an HMM that is known (chapter 16)."""

from bisect import bisect
from typing import NamedTuple

import numpy as np

from npb_lib._core.validation import Seed, as_rng, check_count, check_number
from npb_lib.dirichlet import draw_dirichlet
from npb_lib.tagging.chain import BOUNDARY, Tables, normalise, split_tags
from npb_lib.tagging.passes import decode
from npb_lib.vocabulary import Corpus


class PlantedHMM(NamedTuple):
    """What :func:`plant_hmm` returns. Words and tags are integers from 0."""

    sentences: list[list[int]]
    #: The states that made the words.
    tags: list[list[int]]
    #: Each token's most probable state under the true parameters. No learner can expect more.
    best_tags: list[list[int]]
    parameters: Tables


def plant_hmm(
    n_tokens: int = 20_000,
    n_states: int = 6,
    words_per_state: int = 50,
    shared: float = 0.2,
    random_state: Seed = None,
) -> PlantedHMM:
    """Draw an HMM, and ``n_tokens`` words from it in sentences of 15 words on average.

    Each word belongs to one state, and the share ``shared`` of them to a second one too. A state's
    probabilities for its words are uniform on the simplex, and its transitions are Dirichlet(0.5).

    >>> sum(map(len, plant_hmm(100).sentences))
    100
    """
    n_tokens, n_states = check_count("n_tokens", n_tokens, 1), check_count("n_states", n_states, 2)
    n_words, rng = (
        n_states * check_count("words_per_state", words_per_state, 1),
        as_rng(random_state),
    )
    owners = np.arange(n_words) * n_states // n_words
    allowed = np.eye(n_states)[owners]
    twice = rng.permutation(n_words)[: round(check_number("shared", shared, 0, 1) * n_words)]
    allowed[twice, (owners[twice] + rng.integers(1, n_states, len(twice))) % n_states] = 1
    moves = np.pad(draw_dirichlet(np.full(n_states, 0.5), n_states + 1, rng), [(0, 0), (1, 0)])
    moves[1:, BOUNDARY] = 1 / 14
    emissions = np.pad(allowed * rng.exponential(size=allowed.shape), (1, 0))
    parameters = normalise(Tables(moves, emissions))

    path, cumulative = [BOUNDARY], parameters.moves.cumsum(axis=1)[:, :-1].tolist()
    for _ in range(n_tokens):
        path.append(bisect(cumulative[path[-1]], rng.random()))
        if path[-1] == BOUNDARY:
            path.append(bisect(cumulative[BOUNDARY], rng.random()))
    states = np.array([*path, BOUNDARY])
    words = np.zeros(len(states), np.int32)
    for k in range(1, n_states + 1):
        words[states == k] = rng.choice(
            n_words + 1, np.sum(states == k), p=parameters.emissions[:, k]
        )
    ends = np.flatnonzero(states == BOUNDARY)
    corpus = Corpus(words[words != BOUNDARY] - 1, ends - np.arange(len(ends)))
    chains = words, states, decode(words, parameters)
    sentences, tags, best_tags = (split_tags(chain, corpus) for chain in chains)
    return PlantedHMM(sentences, tags, best_tags, parameters)
