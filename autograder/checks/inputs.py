"""Random inputs that span what a statement allows.

A slip survives on tame inputs: moderate numbers, short words, tidy names, sorted lists. Each
generator here is tame about half the time, so that the first failure shown is easy to read, and
otherwise goes to an extreme. Numbers are rounded, since students read them in the feedback.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

#: Words that differ only in case or spacing, contain one another, or look like something else.
ODD_WORDS = (
    *("a", "A", "aa", "ab", "b", "ba", "the", "The", "then", "he", "0", "1", "10", "-1"),
    *("None", "unk", "don't", "a b", ".", ",", "é", "語", "antidisestablishmentarianism"),
)


def one_of(rng: np.random.Generator, *options: Any) -> Any:
    """Pick an option, and leave its type alone."""
    return options[rng.integers(len(options))]


def shuffled(rng: np.random.Generator, items: Iterable) -> list:
    """Return the items in a random order. For a dict, use ``dict(shuffled(rng, d.items()))``."""
    items = list(items)
    return [items[index] for index in rng.permutation(len(items))]


def some_size(rng: np.random.Generator, low: int, high: int) -> int:
    """Draw a whole number from ``low`` to ``high``: often an end, and more often small than big."""
    between = low + int((high - low + 2) ** rng.random()) - 1
    return one_of(rng, low, high, *[between] * 6)


def some_positive(rng: np.random.Generator, low: float = 1e-4, high: float = 1e4) -> float:
    """Draw a concentration, pseudocount or weight: an ``int``, a moderate number, or any size."""
    anywhere = float(f"{math.exp(rng.uniform(math.log(low), math.log(high))):.2g}")
    value = one_of(rng, int(rng.integers(1, 6)), round(rng.uniform(0.2, 5), 1), anywhere, anywhere)
    return min(max(value, low), high)


def some_positives(rng: np.random.Generator, size: int, *limits: float) -> list[float]:
    """Draw a list of such numbers. They may all be ``int``, which makes an array of integers."""
    if rng.random() < 0.2:
        return rng.integers(1, 6, size).tolist()
    return [some_positive(rng, *limits) for _ in range(size)]


def some_probability(rng: np.random.Generator, digits: int = 6) -> float:
    """Draw a number strictly between 0 and 1, which may be within ``10**-digits`` of either."""
    moderate, tiny = round(rng.uniform(0.05, 0.95), 2), 10.0 ** -int(rng.integers(2, digits + 1))
    return one_of(rng, moderate, moderate, tiny, 1 - tiny)


def some_weights(rng: np.random.Generator, size: int, parts: int = 20) -> np.ndarray:
    """Draw positive probabilities that are multiples of ``1 / parts``."""
    return (1 + rng.multinomial(parts - size, rng.dirichlet(np.ones(size)))) / parts


def uneven_weights(rng: np.random.Generator, size: int, zeros: bool = False) -> np.ndarray:
    """Draw probabilities of which some may be tiny, or with ``zeros``, exactly 0."""
    weights = some_weights(rng, size, max(20, 2 * size))
    if rng.random() < 0.5:
        largest = weights.argmax()
        weights *= rng.choice([1, 1e-3, 1e-9, *[0] * zeros], size)
        weights = np.array([float(f"{weight:.2g}") for weight in weights])
        weights[largest] = 0
        weights[largest] = round(1 - weights.sum(), 15)
    return weights


def some_counts(rng: np.random.Generator, shape: int | tuple, most: int = 1000) -> np.ndarray:
    """Draw counts with zeros and ties among them, which may reach ``most``."""
    counts = rng.integers(1, one_of(rng, min(4, most), min(9, most), most) + 1, shape)
    return counts * (rng.random(shape) < 0.7)


def some_words(rng: np.random.Generator, size: int) -> list[str]:
    """Draw distinct strings, in no order."""
    plain = [*"abcdefgh", *(f"w{number}" for number in range(size))][:size]
    return shuffled(rng, one_of(rng, plain, dict.fromkeys([*ODD_WORDS, *plain])))[:size]


def some_tokens(rng: np.random.Generator, types: Sequence, length: int) -> list:
    """Draw a sequence in which some of the types repeat, and others may never occur."""
    chances = rng.dirichlet(np.full(len(types), one_of(rng, 0.3, 1, 5)))
    return [types[index] for index in rng.choice(len(types), length, p=chances)]


def some_names(rng: np.random.Generator, size: int, negative: bool = True) -> list[int]:
    """Draw distinct integers to name tables or clusters: in no order, with gaps, or large."""
    near_zero = range(-2 * negative, size + 1)
    names = one_of(rng, range(size), near_zero, [*near_zero[::2], 9, 10, *range(300, 300 + size)])
    names = list(dict.fromkeys(names))
    return shuffled(rng, names)[:size]


def some_order(rng: np.random.Generator, size: int, visits: int | None = None) -> list[int]:
    """Draw a scan: a permutation, or that many ``visits``, which may repeat and leave out sites."""
    return (rng.permutation(size) if visits is None else rng.integers(size, size=visits)).tolist()


def some_tree(rng: np.random.Generator, n_words: int, root: str = "") -> tuple:
    """Draw a binary tree with the labels A and B, over words of 1 to 3 letters. One is A."""
    label = root or "AB"[rng.integers(2)]
    if n_words == 1:
        return label, one_of(rng, "A", "we", "dog")
    left = int(rng.integers(1, n_words))
    return label, some_tree(rng, left), some_tree(rng, n_words - left)
