"""The unigram model's probability of a segmented text, in closed form (chapter 10)."""

from collections.abc import Mapping, Sized
from typing import Any

import numpy as np
from scipy.special import betaln

from npb_lib._core.validation import check_concentration, check_count
from npb_lib.dirichlet import log_rising
from npb_lib.segmentation.spelling import check_probability, log_base_probability


def unigram_log_joint(
    counts: Mapping[Any, int], n_utterances: int, alpha: float, p_stop: float, n_symbols: int
) -> float:
    """Return the log probability of any text with these word counts and this many utterances.

    ``n_symbols`` is the size of the alphabet.

    >>> two_words = unigram_log_joint({"no": 2}, 1, alpha=1, p_stop=0.5, n_symbols=2)
    >>> one_word = unigram_log_joint({"nono": 1}, 1, alpha=1, p_stop=0.5, n_symbols=2)
    >>> float(np.exp(two_words - one_word).round(3))
    2.833
    """
    alpha, p_stop = check_concentration("alpha", alpha), check_probability("p_stop", p_stop)
    if not isinstance(counts, Mapping) or not all(isinstance(w, Sized) and w for w in counts):
        raise TypeError("counts must map words, each of one or more symbols, to their counts.")
    used = [word for word, count in counts.items() if check_count("A count", count)]
    tokens, lengths = np.array([counts[word] for word in used]), np.array(list(map(len, used)))
    if check_count("n_utterances", n_utterances) > tokens.sum():
        raise ValueError(f"{tokens.sum():.0f} words cannot make {n_utterances} utterances.")
    n_symbols = check_count("n_symbols", n_symbols, 1)
    return log_joint_of_types(tokens, lengths, n_utterances, alpha, p_stop, n_symbols)


def log_joint_of_types(
    tokens: np.ndarray,
    lengths: np.ndarray,
    n_utterances: int,
    concentration: float,
    p_stop: float,
    n_symbols: int,
) -> float:
    """Return the same, from each distinct word's number of tokens and its length."""
    log_bases, total = log_base_probability(lengths, n_symbols, p_stop), tokens.sum()
    pseudocounts = concentration * np.exp(log_bases)
    # Each word's first token is kept apart, as its pseudocount may be too small for a float.
    firsts = np.log(concentration) + log_bases
    repeats = log_rising(pseudocounts + 1, tokens - 1)
    words = (firsts + repeats).sum() - log_rising(concentration, total)
    return float(words + betaln(n_utterances + 1, total - n_utterances + 1))
