"""The probability of words and states, with the HMM's parameters integrated out (chapter 16)."""

import numpy as np

from npb_lib.dirichlet import log_rising
from npb_lib.tagging._counts import emission_counts
from npb_lib.tagging.chain import Tables


def log_joint(
    words: np.ndarray, states: np.ndarray, counts: Tables, prior: np.ndarray, eta: float
) -> float:
    """Return log p(w, z). ``prior[k]`` is the pseudocount of a move to state ``k``."""
    emitted = log_words(words, states, counts, np.array([eta]))
    return log_moves(counts.moves, prior) + float(emitted[0])


def log_moves(moves: np.ndarray, prior: np.ndarray) -> float:
    """Return the log probability of the states."""
    rows, columns = moves.nonzero()
    numerators = log_rising(prior[columns], moves[rows, columns]).sum()
    return float(numerators - log_rising(prior.sum(), moves.sum(axis=1)).sum())


def log_words(words: np.ndarray, states: np.ndarray, counts: Tables, eta: np.ndarray) -> np.ndarray:
    """Return the log probability of the words given their states, for each of some ``eta``."""
    values, n_cells = emission_counts(words, states, counts)
    sizes, n_words = counts.moves[1:].sum(axis=1), len(counts.emissions) - 1
    numerators = log_rising(eta[:, None], values) @ n_cells
    return numerators - log_rising(n_words * eta[:, None], sizes).sum(axis=1)
