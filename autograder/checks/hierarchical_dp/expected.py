"""Chapter 8: exact answers, the forms of results, and known mistakes."""

import copy
import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.special import gammaln, softmax

from autograder.toolkit import Aspect
from autograder.toolkit.distributions import normalised
from npb_lib.dirichlet import log_rising, predictive

Tables = list[dict[int, list[int]]]


def topic_chances(
    in_document: np.ndarray,
    of_word: np.ndarray,
    totals: np.ndarray,
    beta: np.ndarray,
    *rest: Any,
    new: float = 1.0,
) -> np.ndarray:
    """A new topic is one more topic, with no tokens and the unused weight."""
    alpha, eta, n_words = rest
    word_or_not = np.vstack([np.column_stack([of_word, totals - of_word]), [0, 0]])
    likelihoods = predictive(word_or_not, [eta, (n_words - 1) * eta])[:, 0]
    prior = predictive([*in_document, 0], alpha * np.append(beta, new * (1 - beta.sum())))
    return softmax(np.log(prior * likelihoods))


def table_sums(
    doc_topic: np.ndarray, beta: np.ndarray, alpha: float, _: Any, *, first: int = 0
) -> list[dict]:
    """The coefficients of the rising factorial, as a polynomial, count seatings by their tables."""
    distributions = []
    for counts, weight in zip(doc_topic.T, alpha * beta, strict=True):
        roots = [-(first + seated) / weight for count in counts for seated in range(count)]
        coefficients = np.polynomial.polynomial.polyfromroots(roots)
        distributions.append(dict(enumerate(coefficients / coefficients.sum())))
    return distributions


def table_counts(*case: Any, first: int = 0) -> dict[tuple, float]:
    columns = table_sums(*case, first=first)
    return {
        counts: math.prod(column[count] for column, count in zip(columns, counts, strict=True))
        for counts in itertools.product(*columns)
    }


def table_aspects(*case: Any) -> list[Aspect]:
    return [
        Aspect(f"the tables of topic {k}", partial(lambda k, counts: counts[k], k), distribution)
        for k, distribution in enumerate(table_sums(*case))
    ]


def log_seatings(tables: Tables, alphas: list[float]) -> float:
    sizes = [np.array(sum(restaurant.values(), []), dtype=int) for restaurant in tables]
    numerators = sum(np.sum(np.log(a) + gammaln(n)) for a, n in zip(alphas, sizes, strict=True))
    return float(numerators - log_rising(alphas, np.array([n.sum() for n in sizes])).sum())


def log_dishes(restaurants: Tables, base: list[float]) -> float:
    return sum(math.log(base[k]) for menu in restaurants for k in menu for _ in menu[k])


def joint(tables: Tables, alphas: list[float], base: list[float]) -> float:
    return log_seatings(tables, alphas) + log_dishes(tables[:1], base)


def arrivals(tables: Tables, parents: list, r: int | None, dish: int) -> Iterator[Tables]:
    """Yield every franchise that one more customer could lead to."""
    if r is None:
        yield tables
        return
    sizes = tables[r].get(dish, [])
    for table in range(len(sizes) + 1):
        after = copy.deepcopy(tables)
        after[r][dish] = [*sizes[:table], [*sizes, 0][table] + 1, *sizes[table + 1 :]]
        yield from arrivals(after, parents, parents[r] if table == len(sizes) else None, dish)


def chances(tables: Tables, parents: list, alphas: list, base: list, r: int, dish: int) -> list:
    """Pair each arrival with the factor by which it changes the joint probability."""
    before = joint(tables, alphas, base)
    options = arrivals(tables, parents, r, dish)
    return [(after, math.exp(joint(after, alphas, base) - before)) for after in options]


def next_dish(*case: Any) -> float:
    return sum(chance for _, chance in chances(*case))


def straight_from_base(
    tables: Tables, _: list, alphas: list, base: list, r: int, dish: int
) -> float:
    return next_dish([tables[r]], [None], [alphas[r]], base, 0, dish)


def as_pairs(tables: Any) -> tuple:
    """Write each restaurant as its tables, each a pair (dish, size)."""
    assert isinstance(tables, tuple | list), "Return tables, the list of all the restaurants."
    pairs = [[(dish, size) for dish in menu for size in menu[dish]] for menu in tables]
    assert all(size > 0 for menu in pairs for _, size in menu), "Remove a table that is empty."
    return tuple(tuple(sorted(menu)) for menu in pairs)


def canonical(tables: Any, *_: Any) -> str:
    """Write a franchise as the notebook does, with its dishes and table sizes in a fixed order."""
    menus: Tables = [{} for _ in as_pairs(tables)]
    for menu, pairs in zip(menus, as_pairs(tables), strict=True):
        for dish, size in pairs:
            menu.setdefault(int(dish), []).insert(0, int(size) if size % 1 == 0 else size)
    return str(menus)


def gathered(outcomes: list[tuple[Tables, float]]) -> dict[str, float]:
    return normalised((canonical(tables), weight) for tables, weight in outcomes)


def seatings(*case: Any) -> dict[str, float]:
    return gathered(chances(*case[:-1]))


def departures(
    tables: Tables, parents: list, r: int | None, dish: int, weigh: Callable[[int], int] = int
) -> list[tuple[Tables, float]]:
    if r is None:
        return [(tables, 1.0)]
    sizes, outcomes = tables[r][dish], []
    for table, size in enumerate(sizes):
        after = copy.deepcopy(tables)
        after[r][dish][table : table + 1] = [size - 1] * (size > 1)
        above = departures(after, parents, parents[r] if size == 1 else None, dish, weigh)
        outcomes += [(state, p * weigh(size) / sum(map(weigh, sizes))) for state, p in above]
    return outcomes


def unseatings(*case: Any, weigh: Callable[[int], int] = int) -> dict[str, float]:
    tables, parents, r, dish, _ = case
    return gathered(departures(tables, parents, r, dish, weigh))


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
