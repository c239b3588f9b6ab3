"""Checks for chapter 9: the Pitman-Yor process."""

import math
from functools import partial

import numpy as np

from autograder.checks import common, inputs
from autograder.checks.common import LEAVING, LOG_SLACK, altered, is_possible, not_logged
from autograder.checks.criteria import Product
from autograder.checks.pitman_yor import expected
from autograder.checks.pitman_yor.expected import as_move, fractions, new_tables, next_word
from autograder.toolkit import RNG, Exercise, Formula, Property, Sampler, UsesRng
from npb_lib.partitions import log_partition_probability as log_prob


def some_parameters(rng: np.random.Generator, edge: bool = False) -> tuple[float, float]:
    """Draw alpha and the discount. With ``edge``, one of them is not positive."""
    alpha, discount = inputs.some_positive(rng, 1e-3, 1e3), inputs.some_probability(rng, 2)
    edges = (
        (alpha, 0),
        (0, discount),
        (-discount / 2, discount),
        (round(-0.9 * discount, 4), discount),
    )
    return inputs.one_of(rng, *edges) if edge else (alpha, discount)


def some_sizes(rng: np.random.Generator, most_tables: int = 8, largest: int = 30) -> list[int]:
    return [inputs.some_size(rng, 1, largest) for _ in range(inputs.some_size(rng, 1, most_tables))]


def some_order(rng: np.random.Generator, edge: bool = False) -> tuple:
    """Draw a restaurant, a dish that is usually in it, its base probability and the parameters."""
    dishes = inputs.some_words(rng, inputs.some_size(rng, 1, 5))
    tables = {dish: some_sizes(rng, 6, inputs.one_of(rng, 2, 5, 300)) for dish in dishes}
    base_prob = inputs.one_of(rng, 1, 1e-30, *[inputs.some_probability(rng)] * 4)
    return tables, inputs.one_of(rng, "new", *dishes * 2), base_prob, *some_parameters(rng, edge)


def some_arrival(rng: np.random.Generator) -> tuple:
    return *some_order(rng, edge=rng.random() < 0.4), RNG


def some_departure(rng: np.random.Generator) -> tuple:
    tables = some_order(rng)[0]
    return tables, inputs.one_of(rng, *tables), RNG


def some_sweep(rng: np.random.Generator) -> tuple:
    tables = {dish: some_sizes(rng, 3, 3) for dish in inputs.some_words(rng, 3)}
    order = inputs.some_tokens(rng, list(tables), 3)
    base = {dish: inputs.one_of(rng, 1e-12, 0.05, 0.3) for dish in order[::-1]}
    return tables, order, base, *some_parameters(rng, edge=rng.random() < 0.4), RNG


IMPOSSIBLE = "This cannot happen. Check the sizes of the tables, and any True or False."
CAT = {"the": [3, 1], "cat": [1]}
CROWD = {"a": [20, 9, 4, 2, 1, 1], "b": [30, 5, 1], "c": [1] * 12}
#: Each visit to b is likely to close a table, so it matters whether c is visited before or after.
MERGING = {"b": [1, 1, 1], "c": [1, 1]}
SWEEP_MISTAKES = {
    **common.out_of_order(expected.sweeps, "dishes", position=1),
    "A dish with one table is skipped, but it can split.": partial(expected.sweeps, skip=1),
    "Unseat the customer first, and then seat them.": partial(expected.sweeps, step=-1),
}

EXERCISES = [
    Exercise(
        "log_seating_prob",
        Formula("A few customers", 2, log_prob).on(
            cases=[([2, 1], 1, 0.5), ([], 3, 0.5), ([1], 2, 0.3), ([1, 1, 1], 2, 0.3)],
            draw=lambda rng: (some_sizes(rng), *some_parameters(rng)),
            n_drawn=20,
            slack=LOG_SLACK,
            mistakes={
                **not_logged(log_prob),
                "The discount is not used.": altered(log_prob, 2, lambda _: 0),
                "Each table has one factor too many: its first customer joined nobody.": (
                    lambda s, a, d: log_prob(s, a, d) + sum(math.log(n - d) for n in s)
                ),
            },
        ),
        Formula("A discount of 0, and a strength of 0 or less", 1, log_prob).on(
            cases=[([3, 1], 2, 0), ([2, 2, 1], 0, 0.5), ([1], -0.2, 0.5), ([], 0, 0.5)],
            draw=lambda rng: (some_sizes(rng), *some_parameters(rng, edge=True)),
            n_drawn=16,
            slack=LOG_SLACK,
        ),
        Formula("Thousands of customers", 1, log_prob).on(
            cases=[([5000], 2, 0.5), ([1] * 5000, 0.5, 0.9), ([2] * 2500, 30, 0)],
            draw=lambda rng: ([1000, *some_sizes(rng, 130)], *some_parameters(rng)),
            n_drawn=2,
            slack=LOG_SLACK,
        ),
    ),
    Exercise(
        "expected_new_tables",
        Formula("A few more customers", 2, new_tables).on(
            cases=[([2, 1], 2, 1, 0.5), ([3], 0, 1, 0.5), ([], 3, 2, 0.5), ([2], 3, 1, 0)],
            draw=lambda rng: (some_sizes(rng), inputs.some_size(rng, 1, 50), *some_parameters(rng)),
            n_drawn=20,
            slack=1e-6,  # the closed form subtracts logarithms of gamma functions
            mistakes={
                "This counts the old tables too.": lambda s, *rest: new_tables(s, *rest) + len(s),
                "The discount is not used.": altered(new_tables, 3, lambda _: 0),
                "The chance of a new table changes with every customer who arrives.": (
                    lambda s, n, a, d: n * new_tables(s, 1, a, d)
                ),
                "The tables that the newcomers open also raise the weight of a new table.": (
                    lambda s, n, a, d: new_tables(s, n, a, 0) * (1 + d * len(s) / a)
                ),
            },
        ),
        Formula("Many customers, and a strength of 0 or less", 1, new_tables).on(
            cases=[
                *(([], n_more, alpha, 0.5) for n_more in (0, 1, 5) for alpha in (0, -0.3)),
                ([4, 1], 100_000, 30, 0),
                ([1, 9], 100_000, 2, 0.6),
                ([2], 1000, 1, 1e-4),
            ],
            draw=lambda rng: (some_sizes(rng), 300, *some_parameters(rng, edge=True)),
            n_drawn=8,
            slack=1e-6,
        ),
    ),
    Exercise(
        "sample_weights",
        UsesRng("Draws from rng", 1, cases=[(3, 1, 0.5, RNG)]),
        Property("Returns pieces of one stick", 1, expected.are_weights).on(
            cases=[
                *((n_sticks, 0.2, 0, RNG) for n_sticks in (0, 1, 2, 400)),
                *((8, alpha, 0.5, RNG) for alpha in (-0.4, 0, 1)),
            ],
            repeats=8,
        ),
        Sampler("Every break has the exact distribution", 1, fractions).on(
            cases=[(1, 0.1, 0.6, RNG), (3, 0.6, 0.6, RNG), (12, 4, 0.4, RNG)],
            glances=[(1, -0.45, 0.5, RNG), (2, 500, 0, RNG), (60, 3, 0.8, RNG), (1, 0.02, 0, RNG)],
            draws=1600,
            mistakes={
                "The breaks are counted from 1, not from 0.": partial(fractions, shift=-1),
                "The first break has one discount, not two.": (partial(fractions, shift=1)),
                "The discount is not used.": altered(fractions, 2, lambda _: 0),
            },
        ),
    ),
    Exercise(
        "predictive",
        Product("Old and new dishes", 2, next_word).on(
            cases=[(CAT, "the", 0.2, 1, 0.5), (CAT, "dog", 1e-20, 1, 0.5), (CAT, "cat", 0.1, 2, 0)],
            draw=some_order,
            n_drawn=16,
            mistakes={
                **expected.new_table_mistakes(next_word),
                "The discount is taken from each of the dish's tables, not once from the dish.": (
                    lambda t, dish, h, a, d: (
                        next_word(t, dish, h, a, d)
                        + d * len(t.get(dish, [])[1:]) / (sum(map(sum, t.values())) + a)
                    )
                ),
            },
        ),
        Product("An empty restaurant, and a strength of 0 or less", 1, next_word).on(
            cases=[({}, "a", 0.3, alpha, 0.5) for alpha in (2, 0, -0.2)],
            draw=partial(some_order, edge=True),
            n_drawn=12,
        ),
    ),
    Exercise(
        "seat",
        Property(
            "Adds one customer, and says whether a table opened",
            1,
            is_possible(expected.seatings, as_move, IMPOSSIBLE),
        ).on(
            cases=[
                *(({}, "a", 0.5, alpha, 0.5, RNG) for alpha in (1, 0, -0.3)),
                (CAT, "dog", 0.1, 1, 0, RNG),
                (CAT, "the", 0.6, 3, 0.5, RNG),
            ],
            repeats=40,
        ),
        UsesRng("Draws from rng", 1, cases=[({"a": [2, 1]}, "a", 0.5, 1, 0.5, RNG)]),
        Sampler("Chooses the table with the exact probabilities", 3, expected.seatings).on(
            cases=[
                ({"a": [3], "b": [1, 1, 1]}, "a", 0.5, 0, 0.8, RNG),
                ({"b": [1, 1, 1, 1], "a": [1, 2]}, "a", 0.3, 0.5, 0.8, RNG),
                ({"a": [1, 3, 1]}, "a", 0.5, 6, 0, RNG),  # a new table ties with an old one
                ({"a": [1]}, "a", 0.9, -0.6, 0.8, RNG),
            ],
            draws=2000,
            glances=[
                ({"a": [1] * 30 + [3]}, "a", 1e-9, 1, 0.99, RNG),
                ({"a": [1]}, "a", 1e-30, 1e6, 0.99, RNG),
            ],
            glance=some_arrival,
            view=as_move,
            mistakes={
                **expected.new_table_mistakes(expected.seatings),
                "A new table's weight needs the base probability of the dish.": (
                    altered(expected.seatings, 2, lambda _: 1)
                ),
                "The discount is not taken from the occupied tables.": lambda t, w, h, a, d, _: (
                    expected.seatings(t, w, h, a + d * sum(map(len, t.values())), 0, _)
                ),
            },
        ),
        words=expected.move_in_words,
    ),
    Exercise(
        "unseat",
        Property(
            "Removes one customer, and says whether a table closed",
            1,
            is_possible(expected.unseatings, as_move, IMPOSSIBLE),
        ).on(cases=[({"a": [1]}, "a", RNG), (CAT, "cat", RNG), (CAT, "the", RNG)], repeats=40),
        UsesRng("Draws from rng", 1, cases=[({"a": [3, 2, 1]}, "a", RNG)]),
        Sampler("Chooses the customer uniformly", 2, expected.unseatings).on(
            cases=[({"b": [2], "a": [1, 4]}, "a", RNG), ({"a": [1, 2, 1, 1]}, "a", RNG)],
            draws=2400,
            glance=some_departure,
            view=as_move,
            mistakes={
                **{text: partial(expected.misweighed, w) for text, w in LEAVING.items()},
                "closed is about the table, not the whole dish.": expected.closed_if_gone,
            },
        ),
        words=expected.move_in_words,
    ),
    Exercise(
        "sweep",
        UsesRng("Draws from rng", 1, cases=[({"a": [4]}, ["a"] * 3, {"a": 0.5}, 4, 0.5, RNG)]),
        Sampler("Has the exact transition probabilities", 1, expected.sweeps).on(
            cases=[
                ({"a": [3], "b": [1, 1]}, list("abaa"), {"b": 0.1, "a": 0.6}, 1, 0.7, RNG),
                ({"a": [2, 2]}, ["a"] * 2, {"a": 0.4}, -0.3, 0.8, RNG),
            ],
            draws=1000,
            glances=[({"a": [1]}, ["a"], {"a": 0.5}, 0, 0.5, RNG), (CAT, [], {}, 1, 0.5, RNG)],
            glance=some_sweep,
            n_glanced=6,
            view=expected.as_seating,
            mistakes=SWEEP_MISTAKES,
        ),
        Sampler("So has a sweep in a crowded restaurant", 1, expected.sweeps).on(
            cases=[
                (MERGING, list(order), {"b": 1e-9, "c": 0.06}, -0.89, 0.9, RNG)
                for order in ("cbbbbbbbb", "cbbbbbbc")
            ],
            draws=900,
            glances=[(CROWD, list("cacb"), {"a": 0.5, "b": 0.2, "c": 0.1}, 5, 0.6, RNG)],
            view=expected.as_seating,
            mistakes=SWEEP_MISTAKES,
        ),
        words=expected.sweep_in_words,
    ),
]
