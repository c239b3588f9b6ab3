"""Chapter 8: exact answers, the forms of results, and known mistakes."""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from operator import itemgetter
from typing import Any

import numpy as np
from scipy.special import softmax

from autograder.toolkit import Aspect
from autograder.toolkit.distributions import normalised, total
from autograder.toolkit.wording import table_changes
from npb_lib.partitions import log_partition_probability, table_count_distribution
from npb_lib.topics.model import log_joint

Array = np.ndarray
Tables = list[dict[int, list[int]]]
log_seating = lru_cache(1000)(log_partition_probability)


def topic_chances(in_document: Array, of_word: Array, *rest: Any, new: float = 1.0) -> Array:
    """This is LDA with one more topic, which has no tokens and the unused weight."""
    totals, beta, alpha, eta, n_words = rest
    moves = np.eye(len(beta) + 1)
    word_or_not = np.broadcast_arrays(np.append(of_word, 0) + moves, np.append(totals - of_word, 0))
    counts = np.append(in_document, 0) + moves[:, None], np.stack(word_or_not[:n_words], axis=-1)
    prior = alpha * np.append(beta, new * (1 - beta.sum()))
    return softmax(log_joint(*counts, prior, [eta, (n_words - 1) * eta][:n_words]))


def table_sums(
    doc_topic: Array, beta: Array, alpha: float, *_: Any, cell: Any = table_count_distribution
) -> list[dict]:
    columns = zip(doc_topic.T, alpha * beta, strict=True)
    return [total(cell(n, weight) for n in counts) for counts, weight in columns]


def table_counts(*case: Any, cell: Any = table_count_distribution) -> dict[tuple, float]:
    columns = table_sums(*case, cell=cell)
    return {
        counts: math.prod(column[count] for column, count in zip(columns, counts, strict=True))
        for counts in itertools.product(*columns)
    }


def table_aspects(*case: Any) -> list[Aspect]:
    sums = enumerate(table_sums(*case))
    return [Aspect(f"the tables of topic {k}", itemgetter(k), exact) for k, exact in sums]


def joint(
    tables: Tables, alphas: list, base: list, paying: int = 1, count: Callable = len
) -> float:
    """The first ``paying`` restaurants order from the base, ``count(sizes)`` times for a dish."""
    sizes = (tuple(itertools.chain(*menu.values())) for menu in tables)
    orders = [(count(menu[k]), base[k]) for menu in tables[:paying] for k in menu]
    return sum(map(log_seating, sizes, alphas)) + sum(n * math.log(p) for n, p in orders)


def with_sizes(tables: Tables, r: int, dish: int, sizes: list[int]) -> Tables:
    return [*tables[:r], {**tables[r], dish: sizes}, *tables[r + 1 :]]


def arrivals(tables: Tables, parents: list, r: int, dish: int) -> Iterator[Tables]:
    """Yield every franchise that one more customer could lead to."""
    sizes = tables[r].get(dish, [])
    for table, size in enumerate(sizes):
        yield with_sizes(tables, r, dish, [*sizes[:table], size + 1, *sizes[table + 1 :]])
    opened = with_sizes(tables, r, dish, [*sizes, 1])
    yield from arrivals(opened, parents, parents[r], dish) if r else [opened]


def chances(tables: Tables, parents: list, alphas: list, base: list, r: int, dish: int) -> list:
    """Pair each arrival with the factor by which it changes the joint probability."""
    before = joint(tables, alphas, base)
    options = arrivals(tables, parents, r, dish)
    return [(after, math.exp(joint(after, alphas, base) - before)) for after in options]


def next_dish(*case: Any) -> float:
    return sum(chance for _, chance in chances(*case))


def canonical(tables: Any, *_: Any) -> tuple:
    """Write a franchise as its tables, each a triple (restaurant, dish, size)."""
    assert isinstance(tables, tuple | list), "Return tables, the list of all the restaurants."
    found = [(r, dish, n) for r, menu in enumerate(tables) for dish in menu for n in menu[dish]]
    assert all(size > 0 for *_, size in found), "Remove a table that is empty."
    return len(tables), tuple(sorted(found))


def in_words(outcome: tuple, tables: Tables, *_: Any) -> str:
    return table_changes(outcome[1], canonical(tables)[1], "restaurant {0}, dish {1}")


def seatings(*case: Any) -> dict[tuple, float]:
    return normalised((canonical(tables), weight) for tables, weight in chances(*case[:-1]))


def misweighed(tables: Tables, *rest: Any, new: Callable, old: Callable = int) -> dict:
    """A table weighs ``old(size)``, and a new one alpha times ``new(franchise, r, dish)``."""
    parents, alphas, base, r, dish, _ = rest
    sizes = tables[r].get(dish, [])
    joined = zip(map(canonical, arrivals(tables, parents, r, dish)), map(old, sizes), strict=False)
    opened = with_sizes(tables, r, dish, [*sizes, 1])
    ends = {canonical(opened): 1.0}
    if r:
        ends = misweighed(opened, *rest[:3], parents[r], dish, _, new=new, old=old)
    weight = alphas[r] * new((tables, parents, alphas, base), r, dish)
    return normalised([*joined, *((end, weight * chance) for end, chance in ends.items())])


def from_parent(franchise: tuple, r: int, dish: int) -> float:
    return next_dish(*franchise, franchise[1][r], dish) if r else franchise[3][dish]


def unseatings(tables: Tables, parents: list, r: int, dish: int, _: Any, weigh: Any = list) -> dict:
    sizes, outcomes = tables[r][dish], []
    for table, (size, weight) in enumerate(zip(sizes, weigh(sizes), strict=True)):
        fewer = sizes[:table] + [size - 1][: size - 1] + sizes[table + 1 :]
        after = with_sizes(tables, r, dish, fewer)
        ends = {canonical(after): 1.0}
        if size == 1 and r:
            ends = unseatings(after, parents, parents[r], dish, _, weigh)
        outcomes += [(state, chance * weight) for state, chance in ends.items()]
    return normalised(outcomes)


def books_balance(change: int, result: Any, tables: Tables, parents: list, *rest: Any) -> None:
    """Apart from the customer, every restaurant gains just the tables that its children gain."""
    *_, r, dish, _ = rest
    (size, before), (new_size, after) = canonical(tables), canonical(result)
    assert new_size == size, "Return all the restaurants."
    gains: dict[tuple, int] = defaultdict(int, {(r, dish): -change})
    for sign, state in [(-1, before), (1, after)]:
        for restaurant, k, size in state:
            gains[restaurant, k] += sign * size
            gains[parents[restaurant], k] -= sign
    for (restaurant, k), gain in gains.items():
        assert restaurant is None or gain == 0, (
            f"Restaurant {restaurant} has too {'many' if gain > 0 else 'few'} customers "
            f"of dish {k}. A parent gains or loses a customer exactly when a table opens or closes."
        )


OWN = "A new table is weighed by the restaurant's own prediction. Use its parent's."
NEW_TABLE: dict[str, Callable] = {
    "A new table is weighed by the base. Below the root, use the parent's prediction.": (
        lambda franchise, r, dish: franchise[3][dish]
    ),
    OWN: lambda franchise, r, k: next_dish(*franchise, r, k) if r else franchise[3][k],
    f"{OWN} The root uses the base.": lambda franchise, r, k: next_dish(*franchise, r, k),
    "A new table's weight is alpha times the parent's prediction, not alpha alone.": lambda *_: 1,
}
SEAT_MISTAKES = {text: partial(misweighed, new=new) for text, new in NEW_TABLE.items()} | {
    "Every table has weight 1, not its size.": partial(misweighed, new=from_parent, old=bool)
}
CELLS: dict[str, Callable] = {
    "The first customer finds 0 others, and always opens a table. Count from 0.": (
        lambda n, weight: table_count_distribution(n + 1, weight)[1:]
    ),
    "The customers share one random number. Each needs a draw of their own.": (
        lambda n, weight: -np.diff([1, *weight / (weight + np.arange(n)), 0])
    ),
}
