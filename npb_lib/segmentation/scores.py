"""How close a segmentation is to the true one: token, boundary and lexicon scores (chapter 10)."""

from collections import Counter
from collections.abc import Sequence, Set
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

from npb_lib._core.validation import check_token_lists


class Score(NamedTuple):
    """Precision, recall and their harmonic mean, each from 0 to 100."""

    precision: float
    recall: float
    f: float


class Scores(NamedTuple):
    """The three ways to score a segmentation."""

    token: Score
    boundary: Score
    lexicon: Score


def score_segmentation(gold: Any, predicted: Any) -> Scores:
    """Compare two segmentations of the same utterances, each given as lists of words.

    A *token* is right if both its ends are, with no boundary missed between them. *Boundaries*
    leave out the edges of utterances, which are given. The *lexicon* is the set of distinct
    words. A ratio whose denominator is 0 counts as 0.

    >>> scores = score_segmentation([["look", "at", "this"]], [["lookat", "this"]])
    >>> scores.token.f, scores.boundary.precision, scores.boundary.recall
    (40.0, 100.0, 50.0)
    """
    truth, guess = _check_pair(gold, predicted)
    return Scores(*map(_compare, _items(truth), _items(guess)))


def glued_words(gold: Any, predicted: Any) -> Counter[tuple]:
    """Count the predicted tokens that are exactly two or more true words, by those words.

    >>> glued_words([["look", "at", "this"]], [["lookat", "th", "is"]])
    Counter({('look', 'at'): 1})
    """
    gold = check_token_lists("gold", gold)
    counts: Counter[tuple] = Counter()
    for given, truth, guess in zip(gold, *_check_pair(gold, predicted), strict=True):
        rank = {cut: k for k, cut in enumerate(accumulate(map(len, truth), initial=0))}
        for start, stop in pairwise(accumulate(map(len, guess), initial=0)):
            if start in rank and rank.get(stop, 0) - rank[start] > 1:
                words = slice(rank[start], rank[stop])
                counts[tuple(given[words] if isinstance(given[0], str) else truth[words])] += 1
    return counts


def _check_pair(gold: Any, predicted: Any) -> tuple[list[list[tuple]], list[list[tuple]]]:
    truth, guess = _as_tuples("gold", gold), _as_tuples("predicted", predicted)
    if len(truth) != len(guess):
        raise ValueError(f"gold has {len(truth)} utterances, but predicted has {len(guess)}.")
    for index, (ours, theirs) in enumerate(zip(truth, guess, strict=True)):
        if list(chain.from_iterable(ours)) != list(chain.from_iterable(theirs)):
            raise ValueError(f"gold[{index}] and predicted[{index}] spell different utterances.")
    return truth, guess


def _as_tuples(name: str, segmentation: Any) -> list[list[tuple]]:
    utterances: list[list[Any]] = check_token_lists(name, segmentation)
    for word in chain.from_iterable(utterances):
        if not isinstance(word, Sequence) or not word:
            raise ValueError(f"{name} has the word {word!r}. A word is one or more symbols.")
    return [list(map(tuple, words)) for words in utterances]


def _items(segmentation: list[list[tuple]]) -> tuple[set, set, set]:
    """Return the tokens, the inner boundaries and the lexicon, each as a set."""
    tokens: set[tuple[int, int]] = set()
    boundaries: set[int] = set()
    cuts = [0]
    for words in segmentation:
        cuts = list(accumulate(map(len, words), initial=cuts[-1]))
        tokens.update(pairwise(cuts))
        boundaries.update(cuts[1:-1])
    return tokens, boundaries, set(chain.from_iterable(segmentation))


def _compare(true: Set, found: Set) -> Score:
    right = 100 * len(true & found)
    if not right:
        return Score(0.0, 0.0, 0.0)
    return Score(right / len(found), right / len(true), 2 * right / (len(found) + len(true)))
