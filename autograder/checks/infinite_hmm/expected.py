"""Chapter 16: exact answers, the forms of results, and known mistakes."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator
from operator import itemgetter
from typing import Any

import numpy as np
from scipy.special import softmax

from autograder.toolkit import Aspect
from autograder.toolkit.distributions import normalised
from npb_lib.dirichlet import log_marginal_likelihood, predictive


def purity(gold: list, states: list) -> float:
    """Try every way to name the states."""
    pairs, used = Counter(zip(states, gold, strict=True)), set(states)
    namings = itertools.product(set(gold), repeat=len(used))
    return max(sum(map(pairs.__getitem__, zip(used, n, strict=True))) for n in namings) / len(gold)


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


def paths(words: list, transition: np.ndarray, emission: np.ndarray, start: int, end: bool) -> dict:
    """Return the posterior of every tagging of some words that follow the state ``start``."""
    weights = {
        path: math.prod(transition[move] for move in itertools.pairwise([start, *path, *[0] * end]))
        * math.prod(emission[pair] for pair in zip(path, words, strict=True))
        for path in itertools.product(*(np.flatnonzero(emission[:, w]).tolist() for w in words))
    }
    return normalised(weights.items())


def pieces(sentence: list, emission: np.ndarray) -> Iterator[tuple[list, int, bool]]:
    """Cut after each word whose state is certain. Yield words, the state before, and if last."""
    words, start = [], 0
    for i, word in enumerate(sentence, 1):
        words.append(word)
        if np.count_nonzero(emission[:, word]) == 1 or i == len(sentence):
            yield words, start, i == len(sentence)
            words, start = [], int(emission[:, word].argmax())


def marginal(posterior: dict, i: int, size: int) -> np.ndarray:
    return np.bincount([path[i] for path in posterior], list(posterior.values()), size)


def filtered(sentence: list, transition: np.ndarray, emission: np.ndarray) -> list:
    return [
        marginal(paths(words[: i + 1], transition, emission, start, False), i, len(transition))
        for words, start, _ in pieces(sentence, emission)
        for i in range(len(words))
    ]


def mean_moves(sentence: list, transition: np.ndarray, emission: np.ndarray) -> Any:
    return sum(
        chance * tallied(itertools.pairwise([start, *path, *[0] * last]), transition.shape)
        for words, start, last in pieces(sentence, emission)
        for path, chance in paths(words, transition, emission, start, last).items()
    )


def taggings(sentence: list, transition: np.ndarray, emission: np.ndarray, *_: Any) -> dict:
    return paths(sentence, transition, emission, 0, True)


def apart(*case: Any) -> dict:
    """What comes of drawing each state from its own marginal."""
    posterior, size = taggings(*case), len(case[1])
    columns = [marginal(posterior, i, size) for i in range(len(case[0]))]
    options = itertools.product(range(1, size), repeat=len(columns))
    return {path: math.prod(c[k] for c, k in zip(columns, path, strict=True)) for path in options}


def stretches(sentence: list, transition: np.ndarray, emission: np.ndarray, _: Any) -> list[Aspect]:
    aspects, first = [], 0
    for words, start, last in pieces(sentence, emission):
        part = slice(first, first := first + len(words))
        posterior = paths(words, transition, emission, start, last)
        aspects.append(Aspect(f"states[{part.start}:{part.stop}]", itemgetter(part), posterior))
    return aspects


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
