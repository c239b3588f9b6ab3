"""Latent Dirichlet allocation's joint probability, from dense counts (chapter 4).

This defines the model. The samplers are tested against it on corpora small enough to enumerate.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from npb_lib.dirichlet import log_marginal_likelihood


def topic_counts(
    documents: Sequence[Sequence[int]], topics: Sequence[Sequence[int]], n_topics: int, n_words: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the tokens of each document in each topic, and of each topic in each word.

    ``topics[j][i]`` is the topic of the token ``documents[j][i]``.

    >>> [table.tolist() for table in topic_counts([[0, 2, 2]], [[1, 0, 0]], 2, 3)]
    [[[2, 1]], [[0, 0, 2], [1, 0, 0]]]
    """
    doc_topic = np.zeros((len(documents), n_topics), np.int64)
    topic_word = np.zeros((n_topics, n_words), np.int64)
    for j, (words, labels) in enumerate(zip(documents, topics, strict=True)):
        for word, topic in zip(words, labels, strict=True):
            doc_topic[j, topic] += 1
            topic_word[topic, word] += 1
    return doc_topic, topic_word


def log_joint(doc_topic: ArrayLike, topic_word: ArrayLike, prior: ArrayLike, eta: ArrayLike) -> Any:
    """Return log p(words, topics), with the proportions and the word probabilities integrated out.

    Parameters
    ----------
    doc_topic
        The tokens of each document (row) in each topic, as from :func:`topic_counts`.
    topic_word
        The tokens of each topic (row) in each word. Stacks of both tables give a result for each.
    prior
        The pseudocount of each topic, or one number for all.
    eta
        The pseudocount of each word, or one number for all.

    Examples
    --------
    >>> round(1 / np.exp(log_joint([[1, 1]], [[1, 0], [0, 1]], 1.0, 1.0)))  # 1/6 * 1/2 * 1/2
    24
    """
    of_topics = log_marginal_likelihood(doc_topic, prior).sum(axis=-1)
    return of_topics + log_marginal_likelihood(topic_word, eta).sum(axis=-1)
