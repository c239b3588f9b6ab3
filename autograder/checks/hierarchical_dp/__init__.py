"""Checks for chapter 8: the hierarchical Dirichlet process."""

import math
from functools import partial

import numpy as np

from autograder.checks.hierarchical_dp.expected import (
    Tables,
    arrivals,
    books_balance,
    canonical,
    joint,
    log_dishes,
    log_seatings,
    next_dish,
    seatings,
    straight_from_base,
    table_aspects,
    table_counts,
    topic_chances,
    unseatings,
)
from autograder.checks.inputs import some_weights
from autograder.toolkit import RNG, Exercise, Formula, Property, Sampler, UsesRng

TABLES: Tables = [{0: [2], 1: [1]}, {0: [3, 1]}, {1: [2]}]
PARENTS, ALPHAS, BASE = [None, 0, 0], [1.0, 2.0, 2.0], [0.2, 0.2, 0.6]
CHAIN = [None, 0, 1]


def some_token(rng: np.random.Generator) -> tuple:
    n_topics = int(rng.integers(1, 5))
    in_document, of_word, others = rng.integers(5, size=(3, n_topics))
    beta, totals = some_weights(rng, n_topics + 1)[:-1], in_document + of_word + others
    settings = (
        round(rng.uniform(1.5, 5), 1),
        round(rng.uniform(0.1, 0.9), 1),
        int(rng.integers(5, 20)),
    )
    return in_document, of_word, totals, beta, *settings


def some_counts(rng: np.random.Generator, n_documents: int = 2, most: int = 3) -> tuple:
    counts = rng.integers(most + 1, size=(n_documents, 2))
    return counts, some_weights(rng, 3)[:-1], round(rng.uniform(1.5, 5), 1), RNG


def some_customer(rng: np.random.Generator, size: int = 4, n_customers: int = 7) -> tuple:
    """Return a franchise, with a restaurant and a dish that it serves."""
    parents = [None, *(int(rng.integers(max(0, r - 2), r)) for r in range(1, size))]
    tables: Tables = [{} for _ in parents]
    for _ in range(n_customers):
        r, dish = int(rng.integers(size // 2, size)), int(rng.random() < 0.3)
        options = list(arrivals(tables, parents, r, dish))
        tables = options[-1 if rng.random() < 0.3 else rng.integers(len(options))]
    alphas = rng.uniform(0.5, 5, size).round(1).tolist()
    return tables, parents, alphas, some_weights(rng, 3).tolist(), r, dish


def without(case: tuple, *positions: int) -> tuple:
    return tuple(value for position, value in enumerate(case) if position not in positions)


def some_arrival(rng: np.random.Generator, **sizes: int) -> tuple:
    return *some_customer(rng, **sizes), RNG


def some_departure(rng: np.random.Generator, **sizes: int) -> tuple:
    return without(some_arrival(rng, **sizes), 2, 3)


NOTHING = np.array([], dtype=int)

EXERCISES = [
    Exercise(
        "topic_probabilities",
        Formula(
            "Weighs the old topics and a new one",
            3,
            topic_chances,
            cases=[
                (*map(np.array, ([2], [0], [2], [0.5])), 2.0, 1.0, 3),
                (NOTHING, NOTHING, NOTHING, np.array([]), 2.0, 0.5, 4),
            ],
            draw=some_token,
            mistakes={
                "A new topic must produce the word too, with probability 1 / V.": (
                    lambda *case: topic_chances(*case, new=case[-1])
                ),
                "A new topic has only the unused weight, not all of alpha.": (
                    lambda *case: topic_chances(*case, new=1 / (1 - case[3].sum()))
                ),
            },
        ),
    ),
    Exercise(
        "draw_tables",
        UsesRng("Draws from rng", 1, cases=[(np.array([[9, 6]]), np.array([0.5, 0.3]), 4.0, RNG)]),
        Sampler(
            "A few customers have the exact distribution",
            2,
            table_counts,
            cases=[(np.array([[3, 0, 0], [1, 2, 0]]), np.array([0.2, 0.1, 0.3]), 4.0, RNG)],
            draw=some_counts,
            draws=3000,
            mistakes={
                "A topic's tables open with the weight alpha * beta[k], not alpha.": (
                    lambda counts, beta, *rest: table_counts(counts, beta**0, *rest)
                ),
                "Each document is a restaurant of its own. Do not add their counts first.": (
                    lambda counts, *rest: table_counts(counts.sum(axis=0, keepdims=True), *rest)
                ),
                "The first customer finds 0 others, and always opens a table. Count from 0.": (
                    partial(table_counts, first=1)
                ),
            },
        ),
        Sampler(
            "So do many",
            1,
            table_aspects,
            draw=partial(some_counts, n_documents=4, most=15),
            draws=600,
        ),
    ),
    Exercise(
        "dish_probability",
        Formula(
            "Two levels",
            1,
            next_dish,
            cases=[
                (TABLES, PARENTS, ALPHAS, BASE, r, dish) for r, dish in [(2, 0), (0, 1), (1, 2)]
            ],
            draw=partial(some_customer, size=2),
            mistakes={"A restaurant's base is its parent's prediction, not H.": straight_from_base},
        ),
        Formula(
            "Any depth, and empty restaurants",
            2,
            next_dish,
            cases=[
                ([{}, {}, {}], CHAIN, ALPHAS, BASE, 2, 2),
                ([*TABLES, {}], [*PARENTS, 1], [*ALPHAS, 3.0], BASE, 3, 0),
            ],
            draw=partial(some_customer, size=7),
        ),
    ),
    Exercise(
        "log_franchise",
        Formula(
            "Small franchises",
            2,
            joint,
            cases=[(TABLES, ALPHAS, BASE), ([{}, {}], [1.0, 2.0], BASE)],
            draw=lambda rng: without(some_customer(rng), 1, 4, 5),
            mistakes={
                "The dishes are missing.": lambda tables, alphas, _: log_seatings(tables, alphas),
                "Only the root's tables order from H. The others order from their parents.": (
                    lambda tables, alphas, base: (
                        log_seatings(tables, alphas) + log_dishes(tables, base)
                    )
                ),
                "A dish is paid for once by each table of the root, not by each customer.": (
                    lambda tables, alphas, base: (
                        log_seatings(tables, alphas)
                        + sum(sum(sizes) * math.log(base[k]) for k, sizes in tables[0].items())
                    )
                ),
            },
        ),
        Formula(
            "Large tables",
            1,
            joint,
            draw=lambda rng: (
                [{1: [1, 1]}, {1: rng.integers(500, 3000, 2).tolist()}],
                [0.5, 3.0],
                BASE,
            ),
            n_drawn=2,
        ),
    ),
    Exercise(
        "seat",
        Property(
            "Each new table sends one customer up",
            1,
            partial(books_balance, 1),
            cases=[
                (TABLES, PARENTS, ALPHAS, BASE, 2, 0, RNG),
                ([{}, {}, {}], CHAIN, ALPHAS, BASE, 2, 1, RNG),
            ],
            draw=partial(some_arrival, size=7, n_customers=12),
            repeats=20,
        ),
        UsesRng("Draws from rng", 1, cases=[(TABLES, PARENTS, ALPHAS, BASE, 1, 0, RNG)]),
        Sampler(
            "Two levels have the exact distribution",
            2,
            seatings,
            cases=[([{0: [2]}, {0: [5, 1]}], [None, 0], [2.0, 8.0], [0.1, 0.9], 1, 0, RNG)],
            view=canonical,
        ),
        Sampler(
            "So do more",
            2,
            seatings,
            cases=[
                (
                    [{0: [1], 1: [1]}, {0: [1], 1: [6]}, {0: [1]}],
                    CHAIN,
                    [3.0, 2.0, 9.0],
                    [0.8, 0.2],
                    2,
                    0,
                    RNG,
                )
            ],
            draw=partial(some_arrival, size=6),
            draws=3000,
            view=canonical,
        ),
    ),
    Exercise(
        "unseat",
        Property(
            "Each closed table takes one customer from above",
            1,
            partial(books_balance, -1),
            cases=[
                (TABLES, PARENTS, 1, 0, RNG),
                ([{0: [1]}, {0: [1]}, {0: [1]}], CHAIN, 2, 0, RNG),
            ],
            draw=partial(some_departure, size=7, n_customers=12),
            repeats=20,
        ),
        UsesRng("Draws from rng", 1, cases=[([{0: [3, 2, 1]}], [None], 0, 0, RNG)]),
        Sampler(
            "Has the exact distribution",
            3,
            unseatings,
            cases=[
                ([{0: [1, 5], 1: [2]}], [None], 0, 0, RNG),
                ([{0: [1, 2]}, {0: [1, 4, 1]}, {0: [1, 1, 1, 1, 1, 2]}], CHAIN, 2, 0, RNG),
            ],
            draw=partial(some_departure, size=6),
            draws=3000,
            view=canonical,
            mistakes={
                "This picks a table uniformly. Pick a customer, so a table counts by its size.": (
                    partial(unseatings, weigh=bool)
                )
            },
        ),
    ),
]
