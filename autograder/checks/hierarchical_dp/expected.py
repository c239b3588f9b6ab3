"""Chapter 8: exact answers, the forms of results, and known mistakes."""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np
from scipy.special import softmax

from autograder.toolkit import Aspect
from autograder.toolkit.distributions import normalised, sequences, then, total
from autograder.toolkit.wording import table_changes
from npb_lib.partitions import log_partition_probability, table_count_distribution
from npb_lib.seatings import Seating, arrivals, departures, resized, serving, with_customer
from npb_lib.topics.model import log_joint

Array = np.ndarray
Tables = list[dict[int, list[int]]]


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
    return sequences(len(columns), lambda earlier: columns[len(earlier)].items())


def table_aspects(*case: Any) -> list[Aspect]:
    sums = enumerate(table_sums(*case))
    return [Aspect(f"the tables of topic {k}", itemgetter(k), exact) for k, exact in sums]


def joint(
    tables: Tables, alphas: list, base: list, paying: int = 1, count: Callable = len
) -> float:
    """The first ``paying`` restaurants order from the base, ``count(sizes)`` times for a dish."""
    sizes = (tuple(itertools.chain(*menu.values())) for menu in tables)
    orders = [(count(menu[k]), base[k]) for menu in tables[:paying] for k in menu]
    seating = sum(map(log_partition_probability, sizes, alphas))
    return seating + sum(n * math.log(p) for n, p in orders)


def path(parents: list, r: int) -> tuple:
    """Return a restaurant's context: itself and its ancestors, but for the root."""
    return (r, *path(parents, parents[r])) if r else ()


def as_seating(tables: Any, parents: list) -> Seating:
    message = "Return tables, the list of all the restaurants."
    assert isinstance(tables, tuple | list) and len(tables) == len(parents), message
    found = [(r, dish, n) for r, menu in enumerate(tables) for dish in menu for n in menu[dish]]
    assert all(size > 0 for *_, size in found), "Remove a table that is empty."
    return tuple(sorted((path(parents, r), dish, size) for r, dish, size in found))


def numbered(seating: Seating) -> tuple:
    return tuple((context[0] if context else 0, dish, size) for context, dish, size in seating)


def in_words(outcome: Seating, tables: Tables, parents: list, *_: Any) -> str:
    before = numbered(as_seating(tables, parents))
    return table_changes(numbered(outcome), before, "restaurant {0}, dish {1}")


def chances(tables: Tables, parents: list, alphas: list, base: list, r: int, dish: Any) -> dict:
    """Restaurants off the customer's path do not change, so any concentration will do for them."""
    context = path(parents, r)
    levels = [(alpha, 0) for alpha in [*(alphas[k] for k in (0, *context[::-1])), *alphas]]
    return arrivals(as_seating(tables, parents), context, dish, base[dish], levels)


def next_dish(*case: Any) -> float:
    return sum(chances(*case).values())


def seatings(*case: Any) -> dict:
    return normalised(chances(*case[:-1]).items())


def misweighed(*case: Any, new: Callable, old: Callable = int) -> dict:
    """A table weighs ``old(size)``, and a new one alpha times ``new(franchise, r, dish)``."""
    tables, parents, alphas, _, r, dish, _ = case
    weights = [1.0]
    for here in (*path(parents, r), 0):
        sizes = sorted(tables[here].get(dish, []))
        own = [*map(old, sizes), alphas[here] * new(case[:4], here, dish)]
        weights[-1:] = [weights[-1] * weight / sum(own) for weight in own]
    options = with_customer(as_seating(tables, parents), path(parents, r), dish)
    return normalised(zip(options, weights, strict=True))


def from_parent(franchise: tuple, r: int, dish: int) -> float:
    return next_dish(*franchise, franchise[1][r], dish) if r else franchise[3][dish]


def unseatings(tables: Tables, parents: list, r: int, dish: Any, _: Any, weigh: Any = None) -> dict:
    leave = partial(mispicked, weigh) if weigh else departures
    return leave(as_seating(tables, parents), path(parents, r), dish)


def mispicked(weigh: Callable, start: Seating, u: tuple, dish: Any) -> dict:
    """Return the departures if the tables of a dish are picked by ``weigh(their sizes)``."""
    sizes = serving(start, u, dish)
    ends = zip((resized(start, k, -1) for k in sizes), weigh([*sizes.values()]), strict=True)
    return then(
        normalised(ends),
        lambda s: mispicked(weigh, s, u[1:], dish) if u and len(s) < len(start) else {s: 1.0},
    )


def books_balance(change: int, result: Any, tables: Tables, parents: list, *rest: Any) -> None:
    """Apart from the customer, every restaurant gains just the tables that its children gain."""
    *_, r, dish, _ = rest
    gains: dict[tuple, int] = defaultdict(int, {(r, dish): -change})
    for sign, state in [(-1, tables), (1, result)]:
        for restaurant, k, size in numbered(as_seating(state, parents)):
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
