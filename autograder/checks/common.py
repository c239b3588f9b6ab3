"""Arguments, rules and known mistakes that several chapters share."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from autograder.toolkit import Code
from autograder.toolkit.distributions import marginal, replaced

#: The absolute error that a logarithm may have.
LOG_SLACK = 1e-7
CARRIED = (
    "A single visit passed, so look at the counts and totals. See that they start right, that "
    "each draw brings them up to date, and that you read the current state, not the input."
)
#: The weights that the tables of a dish get, given their sizes, when a customer is badly chosen.
LEAVING: dict[str, Callable[[list], list]] = {
    "Tables are picked uniformly. It is every customer who should be.": lambda s: [1] * len(s),
    "Tables of equal size are counted as one.": lambda s: [n / s.count(n) for n in s],
    "The first table gains a customer's chance and the last loses one. Check < against <=, or the "
    "side of searchsorted.": lambda s: [n + (k == 0) - (k == len(s) - 1) for k, n in enumerate(s)],
}


@dataclass(frozen=True, repr=False)
class Base(Code):
    """A base distribution as an answer is given it. If it is discrete, it has ``chances``."""

    chances: dict = field(default_factory=dict)


def two_values(first: Any, second: Any, *, chance: float = 0.3) -> Base:
    source = f"lambda rng: {first!r} if rng.random() < {chance} else {second!r}"
    return Base(source, {first: chance, second: 1 - chance})


TWO_WORDS = two_values("a", "the")
#: A long run from this base draws one word again and again.
MOSTLY_A = two_values("a", "the", chance=0.9)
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


def altered(reference: Callable[..., Any], position: int, change: Callable) -> Callable[..., Any]:
    """Return the reference with one argument changed first, which is how most mistakes act."""
    return lambda *case: reference(*replaced(case, position, change(case[position])))


def afterwards(exact: Callable[..., dict], change: Callable) -> Callable[..., dict]:
    """Return the exact distribution of a result that is changed after it is drawn."""
    return lambda *case: marginal(exact(*case), change)


def out_of_order(sweep: Callable[..., Any], visited: str, position: int = 2) -> dict[str, Any]:
    """Return the mistakes of changing the scan, which is a sweep's argument at ``position``."""

    def changed(change: Callable[[list], Any]) -> Callable[..., Any]:
        return altered(sweep, position, lambda order: [*change(order)])

    return {
        f"The {visited} are not visited in the given order.": changed(sorted),
        "A repeat in order is skipped. Make every visit.": changed(dict.fromkeys),
    }
