"""Synthetic documents whose topics are known, and can be drawn as pictures (chapter 4)."""

import numpy as np
from numpy.typing import ArrayLike

from npb_lib._core.validation import Seed, as_rng, check_count
from npb_lib.dirichlet import check_pseudocounts, draw_dirichlet


def bar_topics(side: int = 5) -> np.ndarray:
    """Return the topics of Griffiths and Steyvers (2004): the rows and columns of a square.

    Each word is a pixel, and each topic is uniform over the pixels of one bar.

    >>> bar_topics(2).tolist()
    [[0.5, 0.5, 0.0, 0.0], [0.0, 0.0, 0.5, 0.5], [0.5, 0.0, 0.5, 0.0], [0.0, 0.5, 0.0, 0.5]]
    """
    one_each = np.eye(check_count("side", side, minimum=1))
    return np.vstack([one_each.repeat(side, axis=1), np.tile(one_each, side)]) / side


def draw_documents(
    topic_word: ArrayLike,
    prior: ArrayLike,
    n_documents: int,
    length: int,
    random_state: Seed = None,
) -> np.ndarray:
    """Return a count matrix of documents drawn by LDA's generative story, from given topics.

    ``prior`` is the pseudocount of each topic, or one number for all.

    >>> draw_documents(bar_topics(), 0.5, n_documents=2, length=100).sum(axis=1).tolist()
    [100, 100]
    """
    topics, rng = np.asarray(topic_word, dtype=float), as_rng(random_state)
    if topics.ndim != 2 or not (topics.min() >= 0 and np.allclose(topics.sum(axis=1), 1)):
        raise ValueError("Each row of topic_word must hold probabilities that sum to 1.")
    topics = topics / np.maximum(topics.sum(axis=1, keepdims=True) - 1e-13, 1)  # NumPy is stricter
    proportions = draw_dirichlet(check_pseudocounts(prior, len(topics)), n_documents, rng)
    return rng.multinomial(check_count("length", length), np.minimum(proportions @ topics, 1))
