"""Topics for new documents, and perplexity by document completion (chapter 4).

These take the topics as a plain matrix, so they can score a topic model from any library.
"""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from npb_lib._core.counts import check_count_matrix, column_names
from npb_lib.compiled import jit
from npb_lib.dirichlet import check_pseudocounts
from npb_lib.topics.proportions import update_proportions
from npb_lib.vocabulary import Vocabulary

#: The iteration stops when no proportion moves by more than this times its square root, so that a
#: small one that is growing has time to, or else after this many rounds.
TOLERANCE = 1e-4
MAX_ROUNDS = 1000

_update = jit(fastmath={"reassoc", "contract"})(update_proportions)


@jit
def _settle(
    theta: np.ndarray, likelihoods: np.ndarray, repeats: np.ndarray, prior: np.ndarray
) -> np.ndarray:
    """Update one document's proportions until they stop changing."""
    for _ in range(MAX_ROUNDS):
        before, theta = theta, _update(theta, likelihoods, repeats, prior)
        largest_move = 0.0
        for k in range(len(theta)):
            largest_move = max(largest_move, abs(theta[k] - before[k]) / np.sqrt(theta[k]))
        if largest_move < TOLERANCE:
            break
    return theta


def _check_topics(topic_word: ArrayLike, prior: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Return the topics with a row for each word, and one pseudocount for each topic."""
    topics = np.asarray(topic_word, dtype=float)
    if topics.ndim != 2 or not ((topics > 0).all() and np.allclose(topics.sum(axis=1), 1, 1e-3)):
        raise ValueError("Each row of topic_word must hold probabilities above 0 that sum to 1.")
    return np.ascontiguousarray(topics.T), check_pseudocounts(prior, len(topics)).copy()


def _texts(counts: Any, topic_word: Any) -> list[np.ndarray]:
    """Return each document's words as columns of ``topic_word``: by name, if they have names."""
    if column_names(counts):
        if not (names := column_names(topic_word)):
            raise ValueError(
                "The columns of counts have names, but those of topic_word have none to match. "
                "Use the model's own transform or perplexity, or give topic_word as a data frame."
            )
        return Vocabulary(names).encode_documents(counts, "counts").known().texts()
    columns = Vocabulary(range(np.shape(topic_word)[1]))
    return columns.encode_documents(check_count_matrix("counts", counts), "counts").texts()


def _infer(word_topic: np.ndarray, prior: np.ndarray, tokens: np.ndarray) -> np.ndarray:
    theta = prior / prior.sum()
    if len(tokens):
        words, repeats = np.unique(tokens, return_counts=True)
        theta = _settle(theta, word_topic[words], repeats, prior)
    return theta


def infer_proportions(topic_word: ArrayLike, prior: ArrayLike, counts: Any) -> np.ndarray:
    r"""Return each document's topic proportions, with the topics held fixed.

    Each token is shared among the topics in proportion to :math:`\theta_k \phi_{kw}`, and
    :math:`\theta` is estimated from the shared counts and the prior, until it stops changing.
    Nothing is random, and a document's result does not depend on the other documents.

    Parameters
    ----------
    topic_word
        A row of word probabilities for each topic.
    prior
        The pseudocount of each topic, or one number for all.
    counts
        A dense or sparse matrix with a row for each document and a column for each word. A
        data frame's columns are matched by name, so ``topic_word`` must then be one too.

    Examples
    --------
    >>> topics = [[0.99, 0.01], [0.01, 0.99]]
    >>> infer_proportions(topics, 1.0, np.array([[7, 1], [0, 0]])).round(2).tolist()
    [[0.8, 0.2], [0.5, 0.5]]
    """
    word_topic, prior = _check_topics(topic_word, prior)
    rows = [_infer(word_topic, prior, text) for text in _texts(counts, topic_word)]
    return np.reshape(rows, (-1, len(prior)))


def completion_perplexity(topic_word: ArrayLike, prior: ArrayLike, counts: Any) -> float:
    """Return the perplexity of half of each document, given proportions from its other half.

    The arguments are those of :func:`infer_proportions`. The tokens are split at random, but the
    split depends on ``counts`` alone, so all models face the same test. An odd token is scored.
    With no token to score, this warns and returns the perplexity of a uniform guess.

    >>> round(completion_perplexity([[0.25] * 4], 1.0, np.array([[3, 0, 2, 1]])), 6)
    4.0
    """
    word_topic, prior = _check_topics(topic_word, prior)
    splitter = np.random.default_rng(0)
    log_probability, n_scored = 0.0, 0
    for text in _texts(counts, topic_word):
        shown, hidden = np.split(splitter.permutation(np.sort(text)), [len(text) // 2])
        words, repeats = np.unique(hidden, return_counts=True)
        log_probability += repeats @ np.log(word_topic[words] @ _infer(word_topic, prior, shown))
        n_scored += len(hidden)
    if n_scored == 0:
        warnings.warn(
            "The documents have no word that the model knows, so there is nothing to score. "
            "Returning the size of the vocabulary, the perplexity of a uniform guess.",
            stacklevel=2,
        )
        return float(len(word_topic))
    return float(np.exp(-log_probability / n_scored))
