"""Chapter 6: exact answers, the forms of results, and known mistakes."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any

import numpy as np
from scipy.special import softmax

from autograder.toolkit import Aspect
from autograder.toolkit.distributions import after_visits, marginal, normalised, replaced, sequences
from autograder.toolkit.wording import listed, who_sits_together
from npb_lib.coin import Belief
from npb_lib.partitions import (
    all_partitions,
    log_partition_probability,
    partition_of,
    table_count_distribution,
)

Menu = dict[str, float]


def log_prob(z: Sequence[int], alpha: float) -> float:
    return log_partition_probability(list(Counter(z).values()), alpha)


def partitions(n: int, alpha: float, _: Any = None) -> dict[tuple, float]:
    return {z: math.exp(log_prob(z, alpha)) for z in all_partitions(n)}


def sizes_ignored(n: int, alpha: float, _: Any, pooled: bool = False) -> dict[tuple, float]:
    def weigh(z: tuple) -> Any:
        return enumerate([*(len(z) / len({*z}) if pooled else 1 for _ in {*z}), alpha])

    return sequences(n, weigh)


def crowd(n: int, alpha: float, _: Any) -> list[Aspect]:
    tables = dict(enumerate(table_count_distribution(n, alpha)))
    sizes = dict(enumerate(Belief(1, alpha).future_heads(n - 1), 1))
    return [
        Aspect("the number of tables", lambda z: len(set(z)), tables),
        Aspect("the size of the first customer's table", lambda z: z.count(z[0]), sizes),
        Aspect("the size of the last customer's table", lambda z: z.count(z[-1]), sizes),
        Aspect(
            "how the last three sit",
            lambda z: partition_of(z[-3:]),
            partitions(3, alpha),
            who_sits_together,
        ),
    ]


def as_partition(z: Any, n: int, *_: Any) -> tuple:
    assert isinstance(z, tuple) and len(z) == n, f"Return a list with the tables of all {n}."
    assert all(isinstance(k, int) for k in z), "Name the tables with integers."
    return partition_of(z)


def keeps_the_rest(result: Any, _: list, z: list, order: list, *rest: Any) -> tuple:
    state, still = as_partition(result, len(z)), sorted(set(range(len(z))) - set(order))
    assert partition_of(state[i] for i in still) == partition_of(z[i] for i in still), (
        "Those who are not in order must stay together, or apart, as they were."
    )
    return state


def is_numbered_in_order(z: Any, n: int, *_: Any) -> None:
    assert z == as_partition(z, n), (
        "Number the tables 0, 1, 2, ... in the order in which they open."
    )


def posterior(z: list[int], alphas: list[float], prior: list[float]) -> np.ndarray:
    return softmax(np.log(prior) + [log_prob(z, alpha) for alpha in alphas])


def meals(n: int, base: Menu, alpha: float, _: Any = None) -> dict[tuple, float]:
    return {
        (z, tuple(dishes[k] for k in z)): chance * math.prod(base[dish] for dish in dishes)
        for z, chance in partitions(n, alpha).items()
        for dishes in itertools.product(base, repeat=len(set(z)))
    }


def fits(words: Sequence[str], z: Sequence[int]) -> bool:
    return len(set(zip(z, words, strict=True))) == len(set(z))


def as_meal(meal: Any, n: int, base: Menu, *_: Any) -> tuple:
    assert len(meal) == 2, "Return the pair (z, words)."
    z, words = as_partition(meal[0], n), tuple(meal[1])
    assert len(words) == n and all(map(base.get, words)), "Give each customer a word from base."
    assert fits(words, z), "Customers who share a table eat the same word."
    return z, words


def served(meal: tuple, *_: Any) -> str:
    return f"{who_sits_together(meal[0])}, eating {listed(map(repr, meal[1]))}"


def banquet(n: int, base: Menu, alpha: float, _: Any) -> list[Aspect]:
    def last_two(meal: tuple) -> tuple:
        return partition_of(meal[0][-2:]), meal[1][-2:]

    def of_meal(aspect: Aspect) -> Aspect:
        return aspect._replace(statistic=lambda meal: aspect.statistic(meal[0]))

    seating = map(of_meal, crowd(n, alpha, _))
    return [
        *seating,
        Aspect("the last two customers' meal", last_two, meals(2, base, alpha), served),
    ]


def sweeps(weight: Callable[[tuple, tuple, int, float], float]) -> Callable[..., dict]:
    """Return the exact result of a sweep, if a move has ``weight(before, after, i, alpha H)``."""

    def exact(words: list, z: list, order: list, base: Menu, alpha: float, _: Any) -> dict:
        def move(before: tuple, i: int) -> dict:
            moves = sorted({partition_of(replaced(before, i, k)) for k in {*before, -1}})
            fresh = alpha * base[words[i]]
            return normalised((m, weight(before, m, i, fresh)) for m in moves if fits(words, m))

        return after_visits(partition_of(z), order, move)

    return exact


#: Tables of other words are the same after every move, so one base probability serves for all.
gibbs = sweeps(lambda _, after, i, fresh: math.exp(log_prob(after, fresh)))


def long_sweep(words: list, z: list, order: list, base: Menu, alpha: float, _: Any) -> list[Aspect]:
    """Every "a" starts at the last customer's table, and all but that one move once."""
    n, fresh = words.count("a"), alpha * base["a"]

    def move(state: tuple[int, int], _: int) -> dict:
        size, tables = state  # the size of that table, and the number of tables that serve "a"
        after = [state, (size - 1, tables), (size - 1, tables + 1)]
        return normalised(zip(after, [size - 1, n - size, fresh], strict=True))

    chances = after_visits((n, 1), range(n - 1), move)
    sizes, counts = (marginal(chances, itemgetter(k)) for k in (0, 1))
    is_a = [word == "a" for word in words]
    return [
        Aspect("the last customer's table size", lambda z: z.count(z[-1]), sizes),
        Aspect(
            "the number of tables of 'a'", lambda z: len({*itertools.compress(z, is_a)}), counts
        ),
    ]


def as_reseating(result: Any, words: list, z: list, order: list, *_: Any) -> tuple:
    assert fits(words, as_partition(result, len(z))), (
        "Two different words share a table. A customer can join only a table that serves their "
        "word, and a new table needs a name that is not in use."
    )
    return keeps_the_rest(result, words, z, order)
