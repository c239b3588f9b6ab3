"""Chapter 9: exact answers, the forms of results, and known mistakes."""

import functools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from scipy import stats

from autograder.toolkit import Aspect
from autograder.toolkit.distributions import after_visits, marginal, normalised, then
from npb_lib.partitions import expected_tables, log_partition_probability
from npb_lib.sticks import fraction_parameters

Tables = Mapping[str, Iterable[int]]
#: A restaurant in a form that can be compared: (dish, size) for each table, sorted.
Room = tuple[tuple[str, int], ...]


def new_tables(sizes: list[int], n_more: int, alpha: float, discount: float) -> float:
    given = sum(sizes), len(sizes)
    return expected_tables(given[0] + n_more, alpha, discount, given=given) - given[1]


def fractions(n_sticks: int, alpha: float, discount: float, _: Any, shift: int = 0) -> list[Aspect]:
    def aspect(k: int) -> Aspect:
        return Aspect(
            f"the fraction taken at break {k}",
            lambda weights: weights[k - 1] / (1 - sum(weights[: k - 1])),
            stats.beta(*fraction_parameters(alpha, discount, k + shift)),
        )

    return [aspect(k) for k in sorted({1, min(2, n_sticks), n_sticks})]


def are_weights(weights: Any, n_sticks: int, *_: Any) -> None:
    assert isinstance(weights, tuple), "Return a list or an array."
    assert len(weights) == n_sticks, f"Return {n_sticks} weights."
    assert all(weight >= -1e-12 for weight in weights), "A weight cannot be negative."
    assert sum(weights) <= 1 + 1e-9, "The weights cannot add up to more than the whole stick."


def as_room(tables: Any, *_: Any) -> Room:
    assert isinstance(tables, dict), "The restaurant should be a dict."
    assert all(len(sizes) for sizes in tables.values()), "Remove a dish that has no tables."
    room = tuple(sorted((dish, size) for dish, sizes in tables.items() for size in sizes))
    assert all(size > 0 for _, size in room), "Remove a table that has no customers."
    return room


def written(room: Room, *flag: bool) -> str:
    """Write an outcome briefly enough for the feedback, as in ``the: 3+1, cat: 1, True``."""
    sizes: dict[str, list[str]] = defaultdict(list)
    for dish, size in room:
        sizes[dish].insert(0, f"{size:g}")
    dishes = [f"{dish}: {'+'.join(own)}" for dish, own in sizes.items()]
    return ", ".join([*(dishes or ["empty"]), *map(str, flag)])


def written_moves(chances: dict) -> dict[str, float]:
    return {written(*move): chance for move, chance in chances.items()}


def as_sweep(tables: Any, *_: Any) -> str:
    return written(as_room(tables))


def as_move(result: Any, *_: Any) -> str:
    assert isinstance(result, tuple), "Return a pair: the restaurant, and True or False."
    assert len(result) == 2, "Return a pair: the restaurant, and True or False."
    assert result[1] in (True, False), "The second of the pair should be True or False."
    return written(as_room(result[0]), bool(result[1]))


def resized(room: Room, index: int, change: int) -> Room:
    dish, size = room[index]
    rest = [*room[:index], *room[index + 1 :]]
    return tuple(sorted(rest + [(dish, size + change)] * (size + change > 0)))


@functools.lru_cache(maxsize=4096)
def log_prob(room: Room, alpha: float, discount: float) -> float:
    return log_partition_probability([size for _, size in room], alpha, discount)


def arrivals(room: Room, dish: str, base_prob: float, alpha: float, discount: float) -> dict:
    """The chance of the dish and each next room, as a ratio of joint probabilities."""
    chances: dict[tuple, float] = defaultdict(float)
    moves = [(resized(room, k, 1), False) for k in range(len(room)) if room[k][0] == dish]
    for after, opened in [*moves, (tuple(sorted([*room, (dish, 1)])), True)]:
        ratio = math.exp(log_prob(after, alpha, discount) - log_prob(room, alpha, discount))
        chances[after, opened] += ratio * base_prob**opened
    return chances


def next_word(tables: Tables, *rest: Any) -> float:
    return sum(arrivals(as_room(tables), *rest).values())


def seatings(tables: Tables, dish: str, base_prob: float, a: float, d: float, _: Any) -> dict:
    return written_moves(normalised(arrivals(as_room(tables), dish, base_prob, a, d).items()))


def departures(room: Room, dish: str, weight: Callable[[int], float] = float) -> dict:
    own = [(k, size) for k, (served, size) in enumerate(room) if served == dish]
    return normalised(((resized(room, k, -1), size == 1), weight(size)) for k, size in own)


def unseatings(tables: Tables, dish: str, _: Any, weight: Callable[[int], float] = float) -> dict:
    return written_moves(departures(as_room(tables), dish, weight))


def sweeps(tables: Tables, order: list[str], base: dict, a: float, d: float, _: Any) -> dict:
    def come_back(left: tuple[Room, bool], dish: str) -> dict:
        chances = arrivals(left[0], dish, base[dish], a, d)
        return normalised((after, chance) for (after, _), chance in chances.items())

    def move(room: Room, dish: str) -> dict:
        return then(departures(room, dish), come_back, dish)

    return marginal(after_visits(as_room(tables), order, move), written)


def miscounted(reference: Callable[..., Any], count: Callable[..., int]) -> Callable[..., Any]:
    """Return the reference, with ``count(tables, dish)`` tables in the weight of a new one."""

    def mistaken(tables: dict, dish: str, base_prob: float, a: float, d: float, *rest: Any) -> Any:
        ratio = (a + d * count(tables, dish)) / (a + d * len(as_room(tables)))
        return reference(tables, dish, base_prob * ratio, a, d, *rest)

    return mistaken


MISCOUNTS = {
    "The weight of a new table should count the tables of every dish, not only this one's.": (
        lambda tables, dish: len(tables.get(dish, []))
    ),
    "The weight of a new table should count tables, and len(tables) counts dishes.": (
        lambda tables, dish: len(tables)
    ),
}
