"""Scoring states against the tags that people gave, and a baseline to beat (chapter 16)."""

from typing import Any

import numpy as np

from npb_lib._core.validation import check_count, check_token_lists
from npb_lib.tagging.chain import split_tags
from npb_lib.vocabulary import encode_tokens


def _paired(gold: Any, predicted: Any) -> tuple[np.ndarray, np.ndarray]:
    _, first = encode_tokens(check_token_lists("gold", gold), "gold")
    _, second = encode_tokens(check_token_lists("predicted", predicted), "predicted")
    if first.n_texts != second.n_texts:
        raise ValueError(f"gold has {first.n_texts} sentences, and predicted {second.n_texts}.")
    for j in np.flatnonzero(first.lengths != second.lengths)[:1]:
        raise ValueError(
            f"gold[{j}] has {first.lengths[j]} tags, and predicted[{j}] has {second.lengths[j]}. "
            "The sentences must have the same lengths."
        )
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
    n_states = check_count("n_states", n_states, 1)
    _, corpus = encode_tokens(check_token_lists("sentences", sentences), "sentences")
    ranks = np.argsort(np.argsort(-np.bincount(corpus.ids), kind="stable"))
    return split_tags(np.minimum(ranks[corpus.ids] + 1, n_states), corpus)
