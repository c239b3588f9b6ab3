"""Chapter 4: exact answers, the forms of results, and known mistakes."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.special import softmax

from autograder.toolkit import Aspect
from autograder.toolkit.distributions import after_visits, marginal, replaced
from npb_lib.topics.model import log_joint, topic_counts
from npb_lib.topics.proportions import update_proportions

Array = np.ndarray


def conditional(doc_topic: Array, topic_word: Array, *token: Any, removed: int = 1) -> Array:
    """Compare the joint probabilities of the states that differ in one token's topic."""
    j, word, current, *priors = token
    topics = np.eye(len(topic_word), dtype=int)
    moves, is_word = topics - removed * topics[current], np.arange(topic_word.shape[1]) == word
    states = doc_topic[j] + moves[:, None], topic_word + moves[:, :, None] * is_word
    return softmax(log_joint(*states, *priors))


def with_denominator(wrong: Callable[..., Any]) -> Callable[..., Array]:
    """Return the conditional that divides by ``wrong(totals, itself, eta, K, V)``."""

    def mistaken(doc_topic: Array, topic_word: Array, *token: Any) -> Array:
        itself, eta = np.arange(len(topic_word)) == token[2], token[-1]
        right = (topic_word + eta).sum(axis=1) - itself
        used = wrong(topic_word.sum(axis=1) - itself, itself, eta, *topic_word.shape)
        return softmax(np.log(conditional(doc_topic, topic_word, *token) * right / used))

    return mistaken


def proportions(words: list, phi: Array, alpha_k: float, n_rounds: int) -> Array:
    theta, prior = np.full(len(phi), 1 / len(phi)), np.full(len(phi), float(alpha_k))
    repeats = np.bincount(np.array(words, int), minlength=phi.shape[1])
    for _ in range(n_rounds):
        theta = update_proportions(theta, phi.T, repeats, prior)
    return theta


def losses(shown: list, hidden: list, phi: Array, *settings: Any) -> list[Array]:
    predictions = (proportions(words, phi, *settings) @ phi for words in shown)
    return [-np.log(p[words]) for p, words in zip(predictions, hidden, strict=True)]


def completion(*case: Any) -> float:
    return math.exp(np.concatenate(losses(*case)).mean())


def sweeps(
    documents: list, topics: list, order: list, *rest: Any, step: Callable = conditional
) -> dict[tuple, float]:
    """Return the probability of each state after the visits."""
    n_topics, n_words, alpha_k, eta, _ = rest

    def move(state: tuple, token: tuple[int, int]) -> dict:
        (j, i), tables = token, topic_counts(documents, state, n_topics, n_words)
        chances = step(*tables, j, documents[j][i], state[j][i], alpha_k, eta)
        return {replaced(state, j, replaced(state[j], i, k)): p for k, p in enumerate(chances)}

    return after_visits(tuple(map(tuple, topics)), order, move)


def stale_sweeps(documents: list, topics: list, order: list, *rest: Any) -> dict[tuple, float]:
    def step(_: Array, __: Array, *token: Any) -> Array:
        return conditional(*topic_counts(documents, topics, *rest[:2]), *token)

    return sweeps(documents, topics, list(dict.fromkeys(order)), *rest, step=step)


def first_visits(documents: list, topics: list, order: list, *rest: Any) -> list[Aspect]:
    def labels(state: tuple) -> tuple:
        return tuple(state[j][i] for j, i in order[:2])

    exact = marginal(sweeps(documents, topics, order[:2], *rest), labels)
    return [Aspect("the topics of the first two tokens visited", labels, exact)]


def is_state(result: Any, _: list, topics: list, order: list, n_topics: int, *rest: Any) -> None:
    assert list(map(len, result)) == list(map(len, topics)), "Return one topic for each token."
    for j, labels in enumerate(result):
        for i, k in enumerate(labels):
            assert k in range(n_topics), "Topics are integers from 0 to n_topics - 1."
            assert k == topics[j][i] or (j, i) in order, (
                f"Token {j, i} is not in order, but changed."
            )


DIVIDED = "alpha_k is already the pseudocount of one topic. Do not divide it by K."
ONE_STEP: dict[str, Callable] = {
    "The token is still in its topic's total. Leave it out of that too.": with_denominator(
        lambda totals, itself, eta, k, v: totals + itself + v * eta
    ),
    "The token is still in the counts. Leave it out of all three.": partial(conditional, removed=0),
    "The denominator is missing. It differs from topic to topic.": with_denominator(lambda *_: 1),
    DIVIDED: lambda *case: conditional(*case[:-2], case[-2] / len(case[1]), case[-1]),
    "The denominator has an eta for each word: V * eta, not K * eta.": with_denominator(
        lambda totals, _, eta, k, v: totals + k * eta
    ),
}
