"""Scoring states against the tags that people gave, and a baseline to beat (chapter 16)."""

from typing import Any

import numpy as np

from npb_lib._core.validation import check_count
from npb_lib.tagging.chain import split_tags
from npb_lib.vocabulary import encode_tokens


def _paired(gold: Any, predicted: Any) -> tuple[np.ndarray, np.ndarray]:
    first, second = encode_tokens(gold, "gold")[1], encode_tokens(predicted, "predicted")[1]
    if not np.array_equal(first.offsets, second.offsets):
        raise ValueError("gold and predicted must have as many sentences, of the same lengths.")
    return first.ids, second.ids


def many_to_one(gold: Any, predicted: Any) -> float:
    """Return the share of tokens that are right if each state stands for its commonest gold tag.

    Both arguments hold a list of labels for each sentence. More states make this easier.

    >>> many_to_one([["DET", "NOUN"], ["NOUN", "VERB"]], [[0, 1], [1, 1]])
    0.75
    """
    tags, states = _paired(gold, predicted)
    (_, state), together = np.unique([tags, states], axis=1, return_counts=True)
    commonest = np.zeros(states.max() + 1, dtype=int)
    np.maximum.at(commonest, state, together)
    return float(commonest.sum() / len(tags))


def v_measure(gold: Any, predicted: Any) -> float:
    """Return scikit-learn's V-measure, from 0 to 1, which also punishes splitting a gold tag.

    >>> round(v_measure([["DET", "NOUN"], ["NOUN", "VERB"]], [[0, 1], [1, 1]]), 2)
    0.7
    """
    from sklearn.metrics import v_measure_score  # slow to load, and nothing else here needs it

    return float(v_measure_score(*_paired(gold, predicted)))


def frequent_word_tags(sentences: Any, n_states: int) -> list[list[int]]:
    """Give each of the ``n_states - 1`` commonest words a tag, and all other words the last tag.

    >>> frequent_word_tags([["the", "cat"], ["the", "dog"]], n_states=2)
    [[0, 1], [0, 1]]
    """
    n_states, (_, corpus) = check_count("n_states", n_states, 1), encode_tokens(sentences)
    ranks = np.argsort(np.argsort(-np.bincount(corpus.ids), kind="stable"))
    return split_tags(np.minimum(ranks[corpus.ids] + 1, n_states), corpus)
