"""Chapter 4: exact answers, the forms of results, and known mistakes."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax

from autograder.toolkit import Aspect
from autograder.toolkit.distributions import after_visits, marginal, replaced
from npb_lib.dirichlet import log_marginal_likelihood, predictive


def counts(documents: list, topics: Any, n_topics: int, n_words: int) -> tuple:
    owners = [j for j, document in enumerate(documents) for _ in document]
    words, labels = ([item for row in rows for item in row] for rows in (documents, topics))
    ones = np.ones(len(words), int)
    return (
        sparse.coo_array((ones, (owners, labels)), shape=(len(documents), n_topics)).toarray(),
        sparse.coo_array((ones, (labels, words)), shape=(n_topics, n_words)).toarray(),
    )


def dice(rows: np.ndarray, pseudocount: float) -> float:
    return float(log_marginal_likelihood(rows, pseudocount).sum())


def joint(doc_topic: np.ndarray, topic_word: np.ndarray, alpha_k: float, eta: float) -> float:
    return dice(doc_topic, alpha_k) + dice(topic_word, eta)


def conditional(
    doc_topic: np.ndarray,
    topic_word: np.ndarray,
    j: int,
    word: int,
    current: int,
    *priors: float,
    removed: int = 1,
) -> np.ndarray:
    """Compare the joint probabilities of the states that differ in one token's topic."""
    topics = np.eye(len(topic_word), dtype=int)
    in_document, of_word = np.eye(len(doc_topic))[j], np.eye(topic_word.shape[1])[word]
    return softmax(
        [
            joint(
                doc_topic + np.outer(in_document, move),
                topic_word + np.outer(move, of_word),
                *priors,
            )
            for move in topics - removed * topics[current]
        ]
    )


def without_denominator(doc_topic: np.ndarray, topic_word: np.ndarray, *rest: Any) -> np.ndarray:
    *_, current, _, eta = rest
    totals = (topic_word + eta).sum(axis=1) - np.eye(len(topic_word))[current]
    return softmax(np.log(conditional(doc_topic, topic_word, *rest) * totals))


def with_alpha_divided(doc_topic: np.ndarray, topic_word: np.ndarray, *rest: Any) -> np.ndarray:
    *token, alpha_k, eta = rest
    return conditional(doc_topic, topic_word, *token, alpha_k / len(topic_word), eta)


def with_k_for_v(doc_topic: np.ndarray, topic_word: np.ndarray, *rest: Any) -> np.ndarray:
    *_, current, _, eta = rest
    totals = topic_word.sum(axis=1) - np.eye(len(topic_word))[current] + len(topic_word) * eta
    return softmax(np.log(without_denominator(doc_topic, topic_word, *rest) / totals))


def proportions(words: list, phi: np.ndarray, alpha_k: float, n_rounds: int) -> np.ndarray:
    theta = predictive(np.zeros(len(phi)), alpha_k)
    for _ in range(n_rounds):
        theta = predictive(softmax(np.log(theta * phi.T), axis=1)[words].sum(axis=0), alpha_k)
    return theta


def losses(shown: list, hidden: list, phi: np.ndarray, *settings: Any) -> list[np.ndarray]:
    predictions = (proportions(words, phi, *settings) @ phi for words in shown)
    return [-np.log(p[words]) for p, words in zip(predictions, hidden, strict=True)]


def completion(*case: Any) -> float:
    return math.exp(np.concatenate(losses(*case)).mean())


def transitions(
    documents: list,
    topics: list,
    order: list,
    *rest: Any,
    step: Callable = conditional,
    stale: bool = False,
) -> dict[tuple, float]:
    """Return the probability of each state after the visits."""
    n_topics, n_words, alpha_k, eta, _ = rest
    start = tuple(map(tuple, topics))

    def move(state: tuple, token: tuple[int, int]) -> dict:
        (j, i), seen = token, start if stale else state
        tables = counts(documents, seen, n_topics, n_words)
        chances = step(*tables, j, documents[j][i], seen[j][i], alpha_k, eta)
        return {replaced(state, j, replaced(state[j], i, k)): p for k, p in enumerate(chances)}

    return after_visits(start, order, move)


def first_visits(documents: list, topics: list, order: list, *rest: Any) -> list[Aspect]:
    def labels(state: tuple) -> tuple:
        return tuple(state[j][i] for j, i in order[:2])

    exact = marginal(transitions(documents, topics, order[:2], *rest), labels)
    return [Aspect("the topics of the first two tokens visited", labels, exact)]


def is_state(
    result: Any, documents: list, topics: list, order: list, n_topics: int, *_: Any
) -> None:
    assert list(map(len, result)) == list(map(len, documents)), "Return one topic for each token."
    for j, labels in enumerate(result):
        for i, k in enumerate(labels):
            assert k in range(n_topics), "Topics are integers from 0 to n_topics - 1."
            assert (j, i) in order or k == topics[j][i], (
                f"Token {j, i} is not in order, but changed."
            )


def with_token_in_total(*case: Any) -> np.ndarray:
    _, topic_word, _, _, current, _, eta = case
    weights, total = conditional(*case), (topic_word[current] + eta).sum()
    weights[current] *= (total - 1) / total
    return weights / weights.sum()


ONE_STEP: dict[str, Callable] = {
    "The token is still in its topic's total. Leave it out of that too.": with_token_in_total,
    "The token is still in the counts. Leave it out of all three.": partial(conditional, removed=0),
    "The denominator is missing. It differs from topic to topic.": without_denominator,
    "alpha_k is already the pseudocount of one topic. Do not divide it by K.": with_alpha_divided,
    "The denominator has an eta for each word: V * eta, not K * eta.": with_k_for_v,
}
