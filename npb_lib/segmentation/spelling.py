"""The base distribution, which can spell any word (chapter 10)."""

from typing import Any

import numpy as np

from npb_lib._core.validation import check_number


def log_base_probability(length: Any, n_symbols: int, p_stop: float) -> Any:
    """Return the log probability of spelling one particular word of ``length`` symbols.

    Symbols are drawn uniformly, and after each the word stops with probability ``p_stop``.

    >>> float(np.exp(log_base_probability(2, n_symbols=4, p_stop=0.5)).round(6))
    0.015625
    """
    return np.log(p_stop) + (length - 1) * np.log1p(-p_stop) - length * np.log(n_symbols)


def check_probability(name: str, value: Any) -> float:
    """Return ``value`` as a float, if it lies between 0 and 1 and not too near either."""
    return check_number(name, value, 1e-6, 1 - 1e-6)
