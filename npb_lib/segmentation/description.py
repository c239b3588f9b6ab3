"""One yardstick for any segmentation, which needs no true words (chapter 10)."""

from collections import Counter
from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np
from scipy.special import betaln, gammaln

from npb_lib.dirichlet import log_rising

#: The concentrations of which the best is taken.
CONCENTRATIONS = np.geomspace(1e-2, 1e8, 201)


def description_length(counts: Mapping[Any, int], n_utterances: int, n_symbols: int) -> float:
    """Return minus the log probability of a text with these word counts. Lower is better.

    The model is the unigram one, with nothing left to set. Each distinct word has one table, and
    the concentration is the likeliest. The base distribution learns how common each of the
    ``n_symbols`` symbols is in the lexicon, and how long its words are, under flat priors.

    >>> pieces = {"look": 2, "nice": 2, "dog": 2, "cat": 2}
    >>> wholes = dict.fromkeys(["lookdog", "lookcat", "nicedog", "nicecat"], 1)
    >>> description_length(pieces, 4, 11) < description_length(wholes, 4, 11)
    True
    """
    tokens = np.array(list(counts.values()))
    symbols = np.array(list(Counter(chain.from_iterable(counts)).values()))
    n_words, n_types, n_spelt = tokens.sum(), len(tokens), symbols.sum()
    openings = n_types * np.log(CONCENTRATIONS) - log_rising(CONCENTRATIONS, n_words)
    seating = openings.max() + gammaln(tokens).sum()
    spelling = gammaln(symbols + 1).sum() - log_rising(n_symbols, n_spelt)
    word_ends = betaln(n_types + 1, n_spelt - n_types + 1)
    utterance_ends = betaln(n_utterances + 1, n_words - n_utterances + 1)
    return -float(seating + spelling + word_ends + utterance_ends)
