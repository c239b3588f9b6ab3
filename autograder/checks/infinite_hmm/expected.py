"""Chapter 16: adapters to the library, the forms of results, and known mistakes."""

import itertools
import math
from operator import itemgetter
from typing import Any

import numpy as np
from scipy.special import softmax

from autograder.checks.adapting import uncompiled
from autograder.toolkit import Aspect
from autograder.toolkit.distributions import marginal, normalised, sequences
from npb_lib.dirichlet import log_marginal_likelihood, predictive
from npb_lib.hmm import forward, forward_backward
from npb_lib.tagging.enumeration import all_taggings
from npb_lib.tagging.scores import many_to_one

_forward, _forward_backward = uncompiled(forward), uncompiled(forward_backward)


def purity(gold: list, states: list) -> float:
    return many_to_one([gold], [states])


def tallied(pairs: Any, shape: tuple[int, int]) -> np.ndarray:
    counts = np.zeros(shape, dtype=int)
    for pair in pairs:
        counts[pair] += 1
    return counts


def moves_of(tags: list, n_states: int, end: tuple = (0,)) -> np.ndarray:
    pairs = (pair for states in tags for pair in itertools.pairwise([0, *states, *end]))
    return tallied(pairs, (n_states + 1, n_states + 1))


def joint(sentences: list, tags: list, n_states: int, *rest: Any, end: tuple = (0,)) -> float:
    n_words, alpha, eta = rest
    tokens = zip(itertools.chain(*tags), itertools.chain(*sentences), strict=True)
    of_words = log_marginal_likelihood(tallied(tokens, (n_states + 1, n_words)), eta)
    return float(
        log_marginal_likelihood(moves_of(tags, n_states, end), alpha).sum() + sum(of_words)
    )


def state_chances(*case: Any, sees_itself: bool = True, new: float = 1.0) -> np.ndarray:
    """Compare the probabilities of whole taggings. A new state is one more, with no counts."""
    moves, of_word, sizes, before, after, beta, alpha, eta, n_words = case
    moves, prior = np.pad(moves, (0, 1)), alpha * np.append(beta, 1 - beta.sum())
    word_or_not = np.vstack([np.column_stack([of_word, sizes - of_word]), [0, 0]])
    logs = np.log(predictive(word_or_not, [eta, (n_words - 1) * eta])[:, 0])
    for k in range(1, len(prior)):
        restored = moves + tallied([(before, k), (k, after)], moves.shape)
        logs[k] += log_marginal_likelihood(restored, prior).sum()
        if not sees_itself and before == k == after:
            logs[k] -= math.log1p(1 / (moves[k, k] + prior[k]))
    logs[0], logs[-1] = -np.inf, logs[-1] + math.log(new)
    return softmax(logs)


def by_row_totals(*case: Any) -> np.ndarray:
    """Divide each move out by its row's total, which lacks the move into this token."""
    moves, _, sizes, _, _, _, alpha, *_ = case
    weights = state_chances(*case)
    weights[:-1] *= (sizes + alpha) / (moves.sum(axis=1) + alpha)
    return weights / weights.sum()


def filtered(sentence: list, transition: np.ndarray, emission: np.ndarray) -> np.ndarray:
    boundary = np.eye(len(transition))[0]
    return _forward(boundary, transition, emission.T[sentence], np.zeros(len(sentence)))[0][1:]


def smoothed(sentence: list, transition: np.ndarray, emission: np.ndarray, *_: Any) -> tuple:
    """Return each word's distribution of states, and the expected moves, ending at the boundary."""
    boundary = np.eye(len(transition))[0]
    steps = np.vstack([emission.T[sentence], boundary])
    states, moves, *_ = _forward_backward(
        boundary, transition, steps, np.zeros(len(steps)), boundary
    )
    return states[:-1], moves


def mean_moves(*case: Any) -> np.ndarray:
    return smoothed(*case)[1]


def taggings(sentence: list, transition: np.ndarray, emission: np.ndarray, *_: Any) -> dict:
    return normalised(all_taggings(sentence, transition, emission).items())


def apart(rows: np.ndarray) -> dict:
    """What comes of drawing each state from its own row."""
    return sequences(len(rows), lambda earlier: enumerate(rows[len(earlier)]))


def backwards(move: Any, sentence: list, transition: Any, emission: Any, _: Any) -> dict:
    """Draw from the end, weighing by ``move(transition, [0, the states drawn so far])``."""
    rows = filtered(sentence, transition, emission)[::-1]
    paths = sequences(len(rows), lambda s: enumerate(rows[len(s)] * move(transition, [0, *s])))
    return marginal(paths, lambda path: path[::-1])


def each_state(*case: Any) -> list[Aspect]:
    return [
        Aspect(f"states[{i}]", itemgetter(i), normalised(enumerate(row)))
        for i, row in enumerate(smoothed(*case)[0])
    ]


def is_possible(states: Any, sentence: list, transition: Any, emission: Any, _: Any) -> None:
    assert len(states) == len(sentence), "Return one state for each word, with no boundaries."
    assert all(k in range(1, len(transition)) for k in states), "The states run from 1 to K."
    path = [int(k) for k in states]
    assert emission[path, sentence].all(), "A state cannot emit its word. Is the list reversed?"
    assert transition[[0, *path], [*path, 0]].all(), "One of the moves has probability 0."


def endless(reference: Any, sentence: list, transition: np.ndarray, *rest: Any) -> Any:
    return reference(sentence, np.column_stack([transition[:, 0] ** 0, transition[:, 1:]]), *rest)


def flipped(reference: Any, sentence: list, transition: np.ndarray, *rest: Any) -> Any:
    transition[1:, 1:] = transition[1:, 1:].T.copy()
    return reference(sentence, transition, *rest)
