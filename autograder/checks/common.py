"""Arguments, rules and known mistakes that several chapters share."""

import math
from collections.abc import Callable
from typing import Any

from autograder.toolkit import Code

#: A base distribution as an answer is given it, and its probabilities.
TWO_WORDS, CHANCES = Code("lambda rng: 'a' if rng.random() < 0.3 else 'b'"), {"a": 0.3, "b": 0.7}
#: The absolute error that a logarithm may have.
LOG_SLACK = 1e-7
RENUMBERED = "Tables are renumbered here from 0, in order of first use."
MANY_WORDS = Code("lambda rng: f'w{rng.integers(1000)}'")


def not_logged(reference: Callable[..., float], noun: str = "probability") -> dict[str, Any]:
    """Return the mistake of leaving out the last logarithm."""
    return {f"This is the {noun}. Return its logarithm.": lambda *case: math.exp(reference(*case))}


def log_loss(perplexity: Callable[..., float]) -> dict[str, Any]:
    """Return the mistake of leaving out a perplexity's exponential."""
    message = "This is the mean log loss. Perplexity is its exponential."
    return {message: lambda *case: math.log(perplexity(*case))}


def is_possible(exact: Callable[..., dict], view: Callable, message: str) -> Callable[..., None]:
    """Return the property that a result is among the outcomes of ``exact``."""

    def holds(result: Any, *case: Any) -> None:
        assert view(result) in exact(*case), message

    return holds
