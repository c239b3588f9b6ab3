"""The unigram model's probability of a segmented text, in closed form (chapter 10)."""

from collections.abc import Mapping, Sized
from typing import Any

import numpy as np
from scipy.special import betaln, gammaln

from npb_lib._core.validation import check_count
from npb_lib.segmentation.chain import check_concentration, check_probability
from npb_lib.segmentation.text import log_base_probability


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
    total = tokens.sum()
    if check_count("n_utterances", n_utterances) > total:
        raise ValueError(f"{total:.0f} words cannot make {n_utterances} utterances.")
    log_bases = log_base_probability(lengths, check_count("n_symbols", n_symbols, 1), p_stop)
    pseudocounts = alpha * np.exp(log_bases)
    # Each word's first token is kept apart, as its pseudocount may be too small for a float.
    firsts = np.log(alpha) + log_bases
    repeats = gammaln(pseudocounts + tokens) - gammaln(pseudocounts + 1)
    words = (firsts + repeats).sum() + gammaln(alpha) - gammaln(alpha + total)
    return float(words + betaln(n_utterances + 1, total - n_utterances + 1))
