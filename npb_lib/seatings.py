"""Every way in which a customer can come or go, in restaurants small enough to list (chapter 9).

A *seating* is a sorted tuple with an entry (context, dish, size) for each table. The context names
the table's restaurant. A lone restaurant has the context ``()``. In a hierarchy (chapter 11), each
table is also a customer of the parent restaurant, ``context[1:]``.

Nothing here uses the predictive rule. Every chance is a ratio of the probabilities of whole
seatings, so it can be used to test a sampler.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

from npb_lib.partitions import log_partition_probability

Context = tuple[str, ...]
Seating = tuple[tuple[Context, str, int], ...]
#: The (concentration, discount) of the restaurants of each length of context, from 0.
Levels = Sequence[tuple[float, float]]

_log_partition = lru_cache(maxsize=10_000)(log_partition_probability)


def log_probability(seating: Seating, levels: Levels) -> float:
    """Return the log probability of who sits with whom. The dishes are not included."""
    return sum(
        _log_partition(tuple(sorted(size for _, _, size in tables)), *levels[len(context)])
        for context, tables in groupby(seating, key=lambda table: table[0])
    )


def resized(seating: Seating, table: int, change: int) -> Seating:
    """Return the seating with ``change`` more customers at one table, which goes if it is empty."""
    context, dish, size = seating[table]
    changed = [(context, dish, size + change)] if size + change else []
    return tuple(sorted([*seating[:table], *changed, *seating[table + 1 :]]))


def serving(seating: Seating, context: Context, dish: str) -> dict[int, int]:
    """Return the place in ``seating``, and the size, of each table of a dish in a restaurant."""
    return {k: table[2] for k, table in enumerate(seating) if table[:2] == (context, dish)}


def with_customer(seating: Seating, context: Context, dish: str) -> list[Seating]:
    """Return the seating that follows each choice that one more customer can make.

    In the last of them, a table opens in every restaurant up to ``()``.
    """
    joined = [resized(seating, table, 1) for table in serving(seating, context, dish)]
    opened = tuple(sorted([*seating, (context, dish, 1)]))
    return joined + (with_customer(opened, context[1:], dish) if context else [opened])


def arrivals(
    seating: Seating, context: Context, dish: str, base_probability: float, levels: Levels
) -> dict[Seating, float]:
    """Return the probability that the next customer eats ``dish`` and leaves each seating.

    These add up to the dish's predictive probability.

    >>> chances = arrivals((((), "a", 2),), (), "a", 0.5, [(1, 0.5)])
    >>> [round(chance, 6) for chance in chances.values()]
    [0.5, 0.25]
    """
    before, options = log_probability(seating, levels), with_customer(seating, context, dish)
    chances: dict[Seating, float] = defaultdict(float)
    for after in options:
        chances[after] += math.exp(log_probability(after, levels) - before)
    chances[options[-1]] *= base_probability
    return dict(chances)


def departures(seating: Seating, context: Context, dish: str) -> dict[Seating, float]:
    """Return the probability of each seating, after a random customer who eats ``dish`` leaves."""
    sizes = serving(seating, context, dish)
    chances: dict[Seating, float] = defaultdict(float)
    for table, size in sizes.items():
        fewer = resized(seating, table, -1)
        results = departures(fewer, context[1:], dish) if size == 1 and context else {fewer: 1.0}
        for after, chance in results.items():
            chances[after] += chance * size / sum(sizes.values())
    return dict(chances)
