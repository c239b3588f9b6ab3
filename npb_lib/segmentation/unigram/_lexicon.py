"""The unigram model's counts.

The base distribution is fixed, so the words' counts are all the state that there is: it does
not matter how their customers are spread over tables.
"""

from math import lgamma
from typing import NamedTuple

import numpy as np

from npb_lib.compiled import formula, inlined
from npb_lib.dirichlet import log_rising
from npb_lib.segmentation._paths import Path
from npb_lib.segmentation._text import Text, base_by_length, distinct_words
from npb_lib.segmentation.sites import Site
from npb_lib.segmentation.unigram.joint import log_joint_of_types


class Lexicon(NamedTuple):
    """The count of each word, their total (in an array of one), and the prior.

    ``pseudocounts[k]`` is the concentration times the base probability of a word of ``k`` symbols.
    """

    counts: np.ndarray
    total: np.ndarray
    pseudocounts: np.ndarray
    concentration: float
    n_utterances: int


def count_words(
    text: Text, lengths: np.ndarray, concentration: float, p_stop: float
) -> tuple[Lexicon, float]:
    """Return the counts of a segmentation, and its log joint probability."""
    starts, tokens = distinct_words(text, lengths)
    counts = np.zeros(text.n_words, np.int32)
    counts[text.words[lengths[starts], starts]] = tokens
    pseudocounts = concentration * base_by_length(text, p_stop)
    n_utterances = len(text.edges) - 1
    lexicon = Lexicon(
        counts, np.array([tokens.sum()], np.int64), pseudocounts, concentration, n_utterances
    )
    prior = concentration, p_stop, text.n_symbols
    return lexicon, log_joint_of_types(tokens, lengths[starts], n_utterances, *prior)


@inlined
def _count(lexicon: Lexicon, word: int, change: int) -> None:
    lexicon.counts[word] += change
    lexicon.total[0] += change


@inlined
def _count_stretch(lexicon: Lexicon, site: Site, split: bool, change: int) -> None:
    if split:
        _count(lexicon, site.left.id, change)
        _count(lexicon, site.right.id, change)
    else:
        _count(lexicon, site.whole.id, change)


@inlined
def add_stretch(lexicon: Lexicon, site: Site, split: bool) -> None:
    """Count the site's stretch as two words, or as one."""
    _count_stretch(lexicon, site, split, 1)


@inlined
def remove_stretch(lexicon: Lexicon, site: Site) -> None:
    """Take the site's present words out of the counts."""
    _count_stretch(lexicon, site, site.split, -1)


@formula
def extra_word_factor(n_words: int, n_utterances: int, concentration: float) -> float:
    """Return what one word more than ``n_words`` costs, before we know which word it is.

    It does not end an utterance, and its count is divided by the total of all counts.
    """
    return (n_words - n_utterances + 1) / ((n_words + 2) * (n_words + concentration))


@inlined
def _log_size_factor(lexicon: Lexicon) -> float:
    """Return the part of the log joint that depends only on the number of words."""
    total, ends = lexicon.total[0], lexicon.n_utterances
    log_ends = lgamma(total - ends + 1) - lgamma(total + 2)
    return log_ends - log_rising(lexicon.concentration, total)


@inlined
def add_words(lexicon: Lexicon, path: Path) -> float:
    """Count an utterance's words, each after those before it.

    Returns their log probability given the rest of the text, up to a constant.
    """
    log_p = 0.0
    for index in range(path.size[0]):
        word = path.steps[index]
        log_p += np.log(lexicon.counts[word.id] + lexicon.pseudocounts[word.length])
        _count(lexicon, word.id, 1)
    return log_p + _log_size_factor(lexicon)


@inlined
def remove_words(lexicon: Lexicon, path: Path) -> float:
    """Take an utterance's words out of the counts. Return what :func:`add_words` would."""
    log_p = _log_size_factor(lexicon)
    for index in range(path.size[0]):
        word = path.steps[index]
        _count(lexicon, word.id, -1)
        log_p += np.log(lexicon.counts[word.id] + lexicon.pseudocounts[word.length])
    return log_p
