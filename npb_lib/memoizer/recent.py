"""Restaurants of recent text, in front of any language model (chapter 19).

The *base* may be an n-gram model or a neural network. All that is needed is the probability that
it gave to each token. Customers and tables fade with age, and a customer opens a fraction of a
table, so the counts are not whole numbers and nothing is random.
"""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from npb_lib._core.validation import check_count, check_number, check_positive, is_hashable
from npb_lib.compiled import inlined, jit

MAX_LENGTH = 50
#: Counts that fade, and the position in the text to which they are up to date.
COUNTS = np.dtype((np.record, [("customers", "f8"), ("tables", "f8"), ("time", "f8")]), align=True)


class Level(NamedTuple):
    """The restaurants for contexts of ``length`` tokens. Counts halve in ``half_life`` tokens."""

    length: int
    concentration: float
    discount: float
    half_life: float


@inlined
def recall_token(
    restaurant: np.record,
    dish: np.record,
    base: float,
    level: Level,
    now: int,
) -> float:
    """Return a token's probability, and then add it to the counts."""
    fade(restaurant, now, level.half_life)
    fade(dish, now, level.half_life)
    alpha, d = level.concentration, level.discount
    old = dish.customers - d * dish.tables
    new = (alpha + d * restaurant.tables) * base
    p = (old + new) / (alpha + restaurant.customers)
    opened = new / (old + new) if old > 0 else 1.0
    for counts in restaurant, dish:
        counts.customers += 1
        counts.tables += opened
    return p


@inlined
def fade(counts: np.record, now: int, half_life: float) -> None:
    """Bring counts up to date. Doing so only when they are needed keeps a token's cost constant."""
    kept = math.exp((counts.time - now) * (math.log(2) / half_life))
    counts.customers *= kept
    counts.tables *= kept
    counts.time = now


@jit
def recall(contexts: np.ndarray, ngrams: np.ndarray, base: np.ndarray, level: Level) -> np.ndarray:
    """Return each token's probability under one level, given :func:`number_contexts`' arrays."""
    restaurants, dishes = np.zeros(len(base), COUNTS), np.zeros(len(base), COUNTS)
    p = np.empty(len(base))
    for i in range(len(base)):
        p[i] = recall_token(restaurants[contexts[i]], dishes[ngrams[i]], base[i], level, i)
    return p


def number_contexts(tokens: Sequence[Hashable], length: int) -> tuple[np.ndarray, np.ndarray]:
    """Number each token's context, and each context together with its token.

    The first tokens have shorter contexts, which never come again.

    >>> [ids.tolist() for ids in number_contexts("abab", 1)]
    [[0, 1, 2, 1], [0, 1, 2, 1]]
    """
    contexts: dict[tuple, int] = {}
    ngrams: dict[tuple, int] = {}
    ids = np.empty((2, len(tokens)), np.int64)
    for i, token in enumerate(tokens):
        context = contexts.setdefault(tuple(tokens[max(0, i - length) : i]), len(contexts))
        ids[:, i] = context, ngrams.setdefault((context, token), len(ngrams))
    return ids[0], ids[1]


def remember(tokens: Iterable[Hashable], base: ArrayLike, levels: Iterable[Level]) -> np.ndarray:
    """Return the probability of each token of one document, from the base and the tokens before.

    Parameters
    ----------
    tokens
        The document, as one list.
    base
        The probability, not its logarithm, that another model gave to each token.
    levels
        The first level stands in front of the base, and each later one in front of the last.

    Examples
    --------
    >>> level = Level(length=0, concentration=1, discount=0.5, half_life=100)
    >>> remember(["gnu", "and", "gnu"], [0.001, 0.1, 0.001], [level]).round(3).tolist()
    [0.001, 0.075, 0.166]
    """
    tokens, p = _check_document(tokens, base)
    for level in map(_check_level, levels):
        p = recall(*number_contexts(tokens, level.length), p, level)
    return p


def tune_levels(
    documents: Iterable[tuple[Iterable[Hashable], ArrayLike]], lengths: Iterable[int] = (0, 1, 2, 3)
) -> list[Level]:
    """Return a level for each of the ``lengths``, chosen to predict some validation text well.

    Each document is a pair: its ``tokens`` and ``base``, as for :func:`remember`. The base must
    not have been trained on them, or the restaurants will seem to have nothing to add.
    """
    from scipy.optimize import minimize

    lengths = [check_count("A length", length, maximum=MAX_LENGTH) for length in lengths]
    texts = [_check_pair(j, document) for j, document in enumerate(documents)]
    n_tokens = sum(len(base) for _, base in texts)
    if not (n_tokens and lengths):
        raise ValueError("Tuning needs at least one token and one length of context.")
    numbered = [[number_contexts(tokens, length) for length in lengths] for tokens, _ in texts]

    def as_levels(point: np.ndarray) -> list[Level]:
        rows = zip(lengths, point.reshape(-1, 3).tolist(), strict=True)
        return [Level(m, math.exp(a), 1 / (1 + math.exp(-d)), math.exp(h)) for m, (a, d, h) in rows]

    def loss(point: np.ndarray) -> float:
        total = 0.0
        for (_, p), ids in zip(texts, numbered, strict=True):
            for (contexts, ngrams), level in zip(ids, as_levels(point), strict=True):
                p = recall(contexts, ngrams, p, level)
            total -= np.log(p).sum()
        return 100 * total / n_tokens  # so that a change of 1 is 1% of the perplexity

    # A discount near 1 leaves the base almost alone. From a smaller one, the search can do so much
    # harm at first that it switches a level off for good.
    start = np.ravel([(math.log(10 if m else 1000), 3, math.log(500)) for m in lengths])
    bounds = [(-5, 20), (-7, 7), (1, 16)] * len(lengths)
    return as_levels(minimize(loss, start, bounds=bounds, options={"ftol": 1e-6}).x)


def _check_pair(j: int, document: Any) -> tuple[list[Hashable], np.ndarray]:
    if not (isinstance(document, tuple | list) and len(document) == 2 and np.ndim(document[1])):
        raise TypeError(f"documents[{j}] must be a pair, (tokens, base). For one, pass [pair].")
    return _check_document(document[0], document[1], f" of documents[{j}]")


def _check_document(tokens: Any, base: Any, where: str = "") -> tuple[list[Hashable], np.ndarray]:
    if isinstance(tokens, Set | Mapping) or not np.iterable(tokens):
        raise TypeError(f"tokens{where} must be a list, not a {type(tokens).__name__}.")
    tokens = list(tokens)
    if not all(map(is_hashable, tokens)):
        raise TypeError(f"tokens{where} must be one list of tokens. Join the sentences first.")
    p = np.array(base, dtype=float)
    if p.shape != (len(tokens),):
        raise ValueError(
            f"base{where} must have a probability for each of the {len(tokens):,} tokens, but has "
            f"the shape {p.shape}. If it scores the ends of sentences, list those as tokens too."
        )
    if not (valid := (p > 0) & (p <= 1)).all():
        raise ValueError(
            f"base{where} must hold probabilities above 0, but entry {valid.argmin()} is "
            f"{p[valid.argmin()]}. For log probabilities, pass np.exp(base)."
        )
    return tokens, p


def _check_level(level: Any) -> Level:
    if not (isinstance(level, tuple | list) and len(level) == len(Level._fields)):
        raise TypeError(f"levels must be a list of Level{Level._fields}, but it has {level!r}.")
    return Level(
        check_count("length", level[0], maximum=MAX_LENGTH),
        check_positive("concentration", level[1]),
        check_number("discount", level[2], 0, 1),
        math.inf if level[3] == math.inf else check_positive("half_life", level[3]),
    )
