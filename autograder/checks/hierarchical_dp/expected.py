"""Chapter 8: exact answers, the forms of results, and known mistakes."""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from operator import itemgetter
from typing import Any

import numpy as np
from scipy.special import softmax

from autograder.toolkit import Aspect
from autograder.toolkit.distributions import normalised, total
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
    doc_topic: Array, beta: Array, alpha: float, _: Any, *, first: int = 0
) -> list[dict]:
    return [
        total(table_count_distribution(first + n, weight)[first:] for n in counts)
        for counts, weight in zip(doc_topic.T, alpha * beta, strict=True)
    ]


def table_counts(*case: Any, first: int = 0) -> dict[tuple, float]:
    columns = table_sums(*case, first=first)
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


def as_pairs(tables: Any) -> tuple:
    """Write each restaurant as its tables, each a pair (dish, size)."""
    assert isinstance(tables, tuple | list), "Return tables, the list of all the restaurants."
    pairs = [[(dish, size) for dish in menu for size in menu[dish]] for menu in tables]
    assert all(size > 0 for menu in pairs for _, size in menu), "Remove a table that is empty."
    return tuple(tuple(sorted(menu)) for menu in pairs)


def canonical(tables: Any, *_: Any) -> str:
    """Write a franchise as the notebook does, with its dishes and table sizes in a fixed order."""
    menus: Tables = [{} for _ in tables]
    for menu, pairs in zip(menus, as_pairs(tables), strict=True):
        for dish, size in pairs:
            menu.setdefault(int(dish), []).insert(0, int(size) if size % 1 == 0 else size)
    return str(menus)


def seatings(*case: Any) -> dict[str, float]:
    return normalised((canonical(tables), weight) for tables, weight in chances(*case[:-1]))


def unseatings(tables: Tables, parents: list, r: int, dish: int, _: Any, weigh: Any = int) -> dict:
    sizes, outcomes = tables[r][dish], []
    for table, size in enumerate(sizes):
        after = with_sizes(
            tables, r, dish, sizes[:table] + [size - 1][: size - 1] + sizes[table + 1 :]
        )
        ends = {canonical(after): 1.0}
        if size == 1 and r:
            ends = unseatings(after, parents, parents[r], dish, _, weigh)
        outcomes += [(state, chance * weigh(size)) for state, chance in ends.items()]
    return normalised(outcomes)


def books_balance(change: int, result: Any, tables: Tables, parents: list, *rest: Any) -> None:
    """Apart from the customer, every restaurant gains just the tables that its children gain."""
    *_, r, dish, _ = rest
    before, after = as_pairs(tables), as_pairs(result)
    assert len(after) == len(before), "Return all the restaurants."
    gains: dict[tuple, int] = defaultdict(int, {(r, dish): -change})
    for sign, state in [(-1, before), (1, after)]:
        for restaurant, menu in enumerate(state):
            for k, size in menu:
                gains[restaurant, k] += sign * size
                gains[parents[restaurant], k] -= sign
    for (restaurant, k), gain in gains.items():
        assert restaurant is None or gain == 0, (
            f"Restaurant {restaurant} has too {'many' if gain > 0 else 'few'} customers "
            f"of dish {k}. A parent gains or loses a customer exactly when a table opens or closes."
        )
