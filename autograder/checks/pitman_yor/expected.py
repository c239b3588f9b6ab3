"""Chapter 9: adapters to the library, the forms of results, and known mistakes."""

from collections.abc import Callable
from typing import Any

from autograder.checks.adapting import uncompiled
from autograder.checks.hierarchical_dp.expected import mispicked
from autograder.toolkit import Aspect
from autograder.toolkit.distributions import after_visits, beta, marginal, normalised, then
from autograder.toolkit.wording import table_changes
from npb_lib.partitions import expected_tables
from npb_lib.seatings import Seating, arrivals, departures, serving
from npb_lib.sticks import fraction_parameters


def new_tables(sizes: list[int], n_more: int, alpha: float, discount: float) -> float:
    given = sum(sizes), len(sizes)
    return uncompiled(expected_tables)(given[0] + n_more, alpha, discount, given=given) - given[1]


def fractions(n_sticks: int, alpha: float, discount: float, _: Any, shift: int = 0) -> list[Aspect]:
    def aspect(k: int) -> Aspect:
        return Aspect(
            f"the fraction taken at break {k}",
            lambda weights: weights[k - 1] / (1 - sum(weights[: k - 1])),
            beta(*fraction_parameters(alpha, discount, k + shift)),
        )

    def halves(weights: tuple) -> tuple:
        return tuple(bool(a.distribution.cdf(a.statistic(weights)) > 0.5) for a in aspects[:2])

    aspects = [aspect(k) for k in sorted({1, min(2, n_sticks), n_sticks})]
    independent = {(first, second): 0.25 for first in (False, True) for second in (False, True)}
    both = Aspect("whether the first two fractions exceed their medians", halves, independent)
    return aspects + [both] * (n_sticks > 1)


def are_weights(weights: Any, n_sticks: int, *_: Any) -> None:
    assert isinstance(weights, tuple), "Return a list or an array."
    assert len(weights) == n_sticks, f"Return {n_sticks} weights."
    assert all(weight >= -1e-12 for weight in weights), "A weight cannot be negative."
    assert sum(weights) <= 1 + 1e-9, "The weights cannot add up to more than the whole stick."


def as_seating(tables: Any, *_: Any) -> Seating:
    assert isinstance(tables, dict), "The restaurant should be a dict."
    assert all(len(sizes) for sizes in tables.values()), "Remove a dish that has no tables."
    assert all(min(sizes) > 0 for sizes in tables.values()), "Remove a table that has no customers."
    return tuple(sorted(((), dish, size) for dish, sizes in tables.items() for size in sizes))


def sweep_in_words(after: Seating, tables: dict, *_: Any) -> str:
    return table_changes(after, as_seating(tables), "{1!r}")


def move_in_words(move: tuple, *case: Any) -> str:
    return f"{sweep_in_words(move[0], *case)}, with {move[1]}"


def as_move(result: Any, *_: Any) -> tuple:
    assert isinstance(result, tuple) and len(result) == 2, "Return (restaurant, True or False)."
    assert result[1] in (True, False), "The second of the pair should be True or False."
    return as_seating(result[0]), bool(result[1])


def as_moves(tables: dict, chances: dict) -> dict[tuple, float]:
    n_tables = len(as_seating(tables))
    return normalised(((after, len(after) != n_tables), p) for after, p in chances.items())


def next_word(tables: dict, dish: str, base_prob: float, alpha: float, discount: float) -> float:
    return sum(arrivals(as_seating(tables), (), dish, base_prob, [(alpha, discount)]).values())


def seatings(tables: dict, dish: str, base_prob: float, a: float, d: float, _: Any) -> dict:
    return as_moves(tables, arrivals(as_seating(tables), (), dish, base_prob, [(a, d)]))


def unseatings(tables: dict, dish: str, _: Any) -> dict:
    return as_moves(tables, departures(as_seating(tables), (), dish))


def sweeps(tables: dict, order: list, *rest: Any, step: int = 1, skip: int = 0) -> dict:
    """With a ``step`` of -1, a customer comes before one goes. A dish of ``skip`` tables stays."""
    base, a, d, _ = rest

    def come(seating: Seating, dish: str) -> dict:
        return normalised(arrivals(seating, (), dish, base[dish], [(a, d)]).items())

    def visit(seating: Seating, dish: str) -> dict:
        first, second = [lambda seating, dish: departures(seating, (), dish), come][::step]
        stays = len(serving(seating, (), dish)) == skip
        return {seating: 1.0} if stays else then(first(seating, dish), second, dish)

    return after_visits(as_seating(tables), order, visit)


def misweighed(weigh: Callable, tables: dict, dish: str, _: Any) -> dict:
    return as_moves(tables, mispicked(weigh, as_seating(tables), (), dish))


def closed_if_gone(tables: dict, dish: str, _: Any) -> dict:
    return marginal(
        departures(as_seating(tables), (), dish), lambda s: (s, not serving(s, (), dish))
    )


def new_table_mistakes(reference: Callable[..., Any]) -> dict[str, Any]:
    """Return the mistakes that give a new table the wrong weight, as if its base were wrong."""

    def counting(count: Callable[..., float]) -> Callable[..., Any]:
        def mistaken(tables: dict, dish: str, h: float, a: float, d: float, *rest: Any) -> Any:
            ratio = (a + d * count(tables, dish, h)) / (a + d * len(as_seating(tables)))
            return reference(tables, dish, h * ratio if tables else h, a, d, *rest)

        return mistaken

    return {
        "The weight of a new table should count the tables of every dish, not only this one's.": (
            counting(lambda tables, dish, _: len(tables.get(dish, [])))
        ),
        "The weight of a new table should count tables, and len(tables) counts dishes.": (
            counting(lambda tables, *_: len(tables))
        ),
        "Each occupied table adds the discount to the weight of a new one.": counting(lambda *_: 0),
        "The base probability multiplies the whole weight of a new table, not only alpha.": (
            counting(lambda tables, _, h: len(as_seating(tables)) / h)
        ),
    }
