"""Checks for chapter 9: the Pitman-Yor process."""

import functools
import math

import numpy as np

from autograder.checks.common import is_possible, not_logged
from autograder.checks.pitman_yor.expected import (
    MISCOUNTS,
    are_weights,
    as_move,
    as_room,
    as_sweep,
    fractions,
    miscounted,
    new_tables,
    next_word,
    seatings,
    sweeps,
    unseatings,
)
from autograder.toolkit import RNG, Exercise, Formula, Property, Sampler, UsesRng
from npb_lib.partitions import log_partition_probability


def some_parameters(rng: np.random.Generator) -> tuple[float, float]:
    return round(rng.uniform(0.3, 5), 1), round(rng.uniform(0.1, 0.9), 2)


def some_sizes(rng: np.random.Generator, most_tables: int = 5, largest: int = 6) -> list[int]:
    return rng.integers(1, largest, rng.integers(most_tables // 2, most_tables)).tolist()


def some_order(rng: np.random.Generator) -> tuple:
    tables = {"a": some_sizes(rng, 4, 5), "b": some_sizes(rng)}
    return tables, "a", round(rng.uniform(0.1, 0.6), 2), *some_parameters(rng)


IMPOSSIBLE = "This cannot happen. Check the sizes of the tables, and any True or False."
CAT = {"the": [3, 1], "cat": [1]}
CROWD = {"a": [20, 9, 4, 2, 1, 1], "b": [30, 5, 1], "c": [1] * 12}

EXERCISES = [
    Exercise(
        "log_seating_prob",
        Formula(
            "A few customers",
            2,
            log_partition_probability,
            cases=[([2, 1], 1, 0.5), ([], 2, 0.5), ([1], 2, 0.3)],
            draw=lambda rng: (some_sizes(rng), *some_parameters(rng)),
            mistakes={
                **not_logged(log_partition_probability),
                "The discount is not used.": lambda s, a, _: log_partition_probability(s, a),
                "Each table has one factor too many: its first customer joined nobody.": (
                    lambda s, a, d: (
                        log_partition_probability(s, a, d) + sum(math.log(n - d) for n in s)
                    )
                ),
            },
        ),
        Formula(
            "A discount of 0, and a strength of 0 or less",
            1,
            log_partition_probability,
            cases=[([3, 1], 2, 0), ([2, 2, 1], 0, 0.5), ([1], -0.2, 0.5), ([], 0, 0.5)],
            draw=lambda rng: (some_sizes(rng), -0.3, round(rng.uniform(0.4, 0.9), 2)),
            n_drawn=4,
        ),
        Formula(
            "Thousands of customers",
            1,
            log_partition_probability,
            draw=lambda rng: ([1000, *some_sizes(rng, 600, 7)], *some_parameters(rng)),
            n_drawn=3,
        ),
    ),
    Exercise(
        "expected_new_tables",
        Formula(
            "A few more customers",
            2,
            new_tables,
            cases=[([2, 1], 2, 1, 0.5), ([3], 0, 1, 0.5), ([], 3, 2, 0.5), ([2], 3, 1, 0)],
            draw=lambda rng: (some_sizes(rng), int(rng.integers(1, 20)), *some_parameters(rng)),
            mistakes={
                "This counts the old tables too.": lambda s, *rest: new_tables(s, *rest) + len(s),
                "The discount is not used.": lambda s, n, a, _: new_tables(s, n, a, 0),
                "The chance of a new table changes with every customer who arrives.": (
                    lambda s, n, a, d: n * new_tables(s, 1, a, d)
                ),
                "The tables that the newcomers open also raise the weight of a new table.": (
                    lambda s, n, a, d: sum(
                        (a + d * len(s)) / (a + i) for i in range(sum(s), sum(s) + n)
                    )
                ),
            },
        ),
        Formula(
            "Many customers, and a strength of 0 or less",
            1,
            new_tables,
            cases=[([], 5, 0, 0.5), ([], 0, 0, 0.5), ([], 4, -0.3, 0.6), ([4, 1], 100_000, 30, 0)],
            draw=lambda rng: (some_sizes(rng), 100_000, *some_parameters(rng)),
            n_drawn=1,
        ),
    ),
    Exercise(
        "sample_weights",
        UsesRng("Draws from rng", 1, cases=[(3, 1, 0.5, RNG)]),
        Property(
            "Returns pieces of one stick",
            1,
            are_weights,
            cases=[(0, 1, 0.5, RNG), (1, 2, 0, RNG), (8, -0.2, 0.5, RNG), (8, 1, 0.2, RNG)],
            repeats=20,
        ),
        Sampler(
            "Every break has the exact distribution",
            1,
            fractions,
            cases=[(1, 0.1, 0.6, RNG), (3, 0.6, 0.6, RNG), (15, 4, 0.4, RNG)],
            draw=lambda rng: (3, round(rng.uniform(2, 5), 1), round(rng.uniform(0, 0.5), 2), RNG),
            draws=2400,
            mistakes={
                "The breaks are counted from 1, not from 0.": (
                    functools.partial(fractions, shift=-1)
                ),
                "The first break has alpha + discount, not alpha + 2 * discount.": (
                    functools.partial(fractions, shift=1)
                ),
                "The discount is not used.": lambda n, alpha, _, rng: fractions(n, alpha, 0, rng),
            },
        ),
    ),
    Exercise(
        "predictive",
        Formula(
            "Old and new dishes",
            2,
            next_word,
            cases=[(CAT, "the", 0.2, 1, 0.5), (CAT, "dog", 0.1, 1, 0.5), (CAT, "cat", 0.1, 2, 0)],
            draw=some_order,
            n_drawn=20,
            mistakes={
                **{hint: miscounted(next_word, count) for hint, count in MISCOUNTS.items()},
                "The discount is taken from each of the dish's tables, not once from the dish.": (
                    lambda t, dish, h, a, d: (
                        next_word(t, dish, h, a, d)
                        + d * len(t.get(dish, [])[1:]) / (sum(map(sum, t.values())) + a)
                    )
                ),
            },
        ),
        Formula(
            "An empty restaurant, and a strength of 0 or less",
            1,
            next_word,
            cases=[({}, "a", 0.3, 2, 0.5), ({}, "a", 0.1, 0, 0.5), (CAT, "the", 0.2, -0.4, 0.5)],
            draw=lambda rng: ({}, "a", round(rng.uniform(0.1, 0.9), 2), -0.2, 0.5),
            n_drawn=2,
        ),
    ),
    Exercise(
        "seat",
        Property(
            "Adds one customer, and says whether a table opened",
            1,
            is_possible(seatings, as_move, IMPOSSIBLE),
            cases=[
                ({}, "a", 0.5, 1, 0.5, RNG),
                ({}, "a", 0.5, 0, 0.5, RNG),
                ({}, "a", 0.5, -0.3, 0.5, RNG),
                (CAT, "dog", 0.1, 1, 0, RNG),
                (CAT, "the", 0.6, 3, 0.5, RNG),
            ],
            repeats=40,
        ),
        UsesRng("Draws from rng", 1, cases=[({"a": [2, 1]}, "a", 0.5, 1, 0.5, RNG)]),
        Sampler(
            "Chooses the table with the exact probabilities",
            3,
            seatings,
            cases=[
                ({"a": [3], "b": [1, 1, 1]}, "a", 0.5, 0, 0.8, RNG),
                ({"a": [2, 1], "b": [1, 1, 1, 1]}, "a", 0.3, 0.5, 0.8, RNG),
                ({"a": [1, 3, 1]}, "a", 0.5, 4, 0, RNG),
            ],
            draw=lambda rng: (*some_order(rng), RNG),
            draws=3000,
            view=as_move,
            mistakes={
                **{hint: miscounted(seatings, count) for hint, count in MISCOUNTS.items()},
                "A new table's weight needs the base probability of the dish.": (
                    lambda tables, dish, _, *rest: seatings(tables, dish, 1, *rest)
                ),
                "The discount is not taken from the occupied tables.": (
                    lambda t, dish, h, a, d, _: seatings(t, dish, h, a + d * len(as_room(t)), 0, _)
                ),
            },
        ),
        brackets="([",
    ),
    Exercise(
        "unseat",
        Property(
            "Removes one customer, and says whether a table closed",
            1,
            is_possible(unseatings, as_move, IMPOSSIBLE),
            cases=[({"a": [1]}, "a", RNG), (CAT, "cat", RNG), (CAT, "the", RNG)],
            repeats=40,
        ),
        UsesRng("Draws from rng", 1, cases=[({"a": [3, 2, 1]}, "a", RNG)]),
        Sampler(
            "Chooses the customer uniformly",
            2,
            unseatings,
            cases=[({"a": [1, 4], "b": [2]}, "a", RNG), ({"a": [1, 2, 1, 1]}, "a", RNG)],
            draw=lambda rng: (*some_order(rng)[:2], RNG),
            draws=3000,
            view=as_move,
            mistakes={
                "Every table is equally likely. It is every customer who should be.": (
                    functools.partial(unseatings, weight=lambda size: 1)
                ),
            },
        ),
        brackets="([",
    ),
    Exercise(
        "sweep",
        UsesRng("Draws from rng", 1, cases=[({"a": [4]}, ["a"] * 3, {"a": 0.5}, 4, 0.5, RNG)]),
        Sampler(
            "Has the exact transition probabilities",
            1,
            sweeps,
            cases=[
                ({"a": [3], "b": [1, 1]}, list("abaa"), {"a": 0.6, "b": 0.1}, 1, 0.7, RNG),
                ({"a": [1]}, ["a"], {"a": 0.5}, 0, 0.5, RNG),
                (CAT, [], {}, 1, 0.5, RNG),
            ],
            draw=lambda rng: ({"a": [2, 2]}, ["a"] * 2, {"a": 0.4}, *some_parameters(rng), RNG),
            draws=2400,
            view=as_sweep,
            mistakes={
                "A dish is visited once, however often it occurs in order.": (
                    lambda tables, order, *rest: sweeps(tables, list(dict.fromkeys(order)), *rest)
                ),
            },
        ),
        Sampler(
            "So has a sweep in a crowded restaurant",
            1,
            sweeps,
            cases=[(CROWD, list("cacb"), {"a": 0.5, "b": 0.2, "c": 0.1}, 5, 0.6, RNG)],
            draws=1000,
            view=as_sweep,
        ),
    ),
]
