"""Checks on arguments, made in Python before any formula or compiled loop sees them."""

import math
import numbers
import reprlib
from collections.abc import Collection, Hashable, Iterable, Mapping, Set
from typing import Any

import numpy as np

#: What ``random_state`` may be: a seed, a generator to draw from, or None for a fresh seed.
Seed = int | np.random.Generator | np.random.RandomState | None


def as_rng(random_state: Seed) -> np.random.Generator:
    """Return the generator that ``random_state`` stands for."""
    if isinstance(random_state, np.random.RandomState):
        return np.random.default_rng(random_state.randint(2**31, size=4))
    return np.random.default_rng(random_state)


def check_number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """Return ``value`` as a float, if it is a finite number from ``low`` to ``high``."""
    if not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {type(value).__name__}.")
    if not (math.isfinite(value) and low <= float(value) <= high):
        raise ValueError(f"{name} must be a finite number from {low} to {high}, not {value}.")
    return float(value)


def check_positive(name: str, value: Any) -> float:
    """Return ``value`` as a float, if it is finite and above zero."""
    if isinstance(value, numbers.Real) and not 0 < float(value) < math.inf:
        raise ValueError(f"{name} must be finite and greater than 0, not {value}.")
    return check_number(name, value)


def check_process(concentration: Any, discount: Any, name: str = "alpha") -> tuple[float, float]:
    """Return a Pitman-Yor process's (concentration, discount) as floats, if they are legal.

    That is when ``0 <= discount < 1`` and ``concentration > -discount``. ``name`` is what the
    user called the concentration.
    """
    concentration, discount = check_number(name, concentration), check_number("discount", discount)
    if not 0 <= discount < 1:
        raise ValueError(f"discount must be at least 0 and less than 1, not {discount}.")
    if concentration <= -discount:
        raise ValueError(f"{name} must be greater than {-discount or 0}, not {concentration}.")
    return concentration, discount


def check_concentration(name: str, value: Any) -> float:
    """Return a Dirichlet process's concentration as a float, if it is legal."""
    return check_process(value, 0.0, name)[0]


def check_pseudocount(name: str, value: Any) -> float:
    """Return a pseudocount as a float, if it is from 1e-8 to 1e8.

    In that range a count can be added to it without either being rounded away.
    """
    return check_number(name, check_positive(name, value), 1e-8, 1e8)


def check_count(name: str, value: Any, minimum: int = 0, maximum: float = math.inf) -> int:
    """Return ``value`` as an int, if it is a whole number from ``minimum`` to ``maximum``."""
    if not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be an integer, not {reprlib.repr(value)}.")
    if int(value) < minimum:
        raise ValueError(f"{name} must be at least {minimum}, not {value}.")
    if int(value) > maximum:
        raise ValueError(f"{name} must be at most {maximum:,}, not {int(value):,}.")
    return int(value)


def check_choice(name: str, value: Any, options: Collection[str]) -> str:
    """Return ``value``, if it is one of two or more ``options``."""
    if not (isinstance(value, str) and value in options):
        *others, last = map(repr, options)
        raise ValueError(
            f"{name} must be {', '.join(others)} or {last}, not {reprlib.repr(value)}."
        )
    return value


def in_fixed_order(items: Any) -> Any:
    """Return a set as a sorted list, since its own order differs from process to process.

    Anything else is returned as it is.
    """
    return sorted(items, key=sort_key) if isinstance(items, set | frozenset) else items


def sort_key(item: Any) -> tuple:
    """Order words, or texts made of them, even where numbers, strings and tuples are mixed."""
    if isinstance(item, str):
        return 1, item
    if isinstance(item, tuple | frozenset):
        return 2, tuple(map(sort_key, in_fixed_order(item)))
    return (0, item) if isinstance(item, numbers.Real) else (3, repr(item))


def is_hashable(value: Any) -> bool:
    """Return whether a value can be a word. A list cannot, nor a tuple that holds one."""
    try:
        hash(value)
    except TypeError:
        return False
    return True


def is_missing(token: Any) -> bool:
    """Return whether a token is None, or one of pandas' and NumPy's marks for an empty cell."""
    if isinstance(token, float | np.floating):
        return math.isnan(token)
    return token is None or type(token).__name__ in ("NAType", "NaTType")


def by_word(values: Any) -> Any:
    """Return as a dict a pandas Series of numbers that words label, as ``value_counts`` makes.

    Anything else is returned as it is.
    """
    of_numbers = hasattr(values, "iloc") and values.ndim == 1 and values.dtype.kind in "iuf"
    if of_numbers and (values.index.dtype.kind == "O" or values.name == "count"):
        return values.groupby(level=0, sort=False).sum().to_dict()
    return values


def check_token_lists(name: str, texts: Any) -> list[list[Hashable]]:
    """Return ``texts`` as lists of tokens, refusing a string where a list of tokens belongs."""
    if isinstance(texts, list) and set(map(type, texts)) <= {list}:  # usual, and quick to see
        return texts
    example = "for example [['the', 'cat'], ['a', 'dog']]"
    is_table = hasattr(texts, "columns") or hasattr(texts, "tocsr")
    if is_table or isinstance(texts, str | bytes | Mapping) or not isinstance(texts, Iterable):
        raise TypeError(f"{name} must be lists of tokens, {example}, not a {type(texts).__name__}.")
    if isinstance(texts, set | frozenset):
        raise TypeError(f"{name} is a set, which has no order. Pass sorted({name}) or a list.")
    lists = []
    for index, tokens in enumerate(map(by_word, texts)):
        if isinstance(tokens, str | bytes | Mapping | Set) or not isinstance(tokens, Iterable):
            raise TypeError(
                f"{name}[{index}] is a {type(tokens).__name__}, not a list of tokens. "
                f"Split each text into a list first, {example}."
            )
        lists.append(tokens if isinstance(tokens, list) else list(tokens))
    return lists
