"""Checks for chapter 8: the hierarchical Dirichlet process."""

from collections import Counter
from functools import partial
from operator import itemgetter

import numpy as np
from numpy.random import Generator

from autograder.checks import inputs
from autograder.checks.common import LEAVING, LOG_SLACK, altered
from autograder.checks.hierarchical_dp import expected
from autograder.checks.hierarchical_dp.expected import Tables, joint, next_dish, table_counts
from autograder.checks.inputs import one_of, some_counts, some_positive, some_size, uneven_weights
from autograder.toolkit import RNG, Exercise, Formula, Property, Sampler, UsesRng
from autograder.toolkit.wording import each

TABLES: Tables = [{0: [2], 1: [1]}, {0: [3, 1]}, {1: [2]}]
PARENTS, ALPHAS, BASE = [None, 0, 0], [1.0, 2.0, 2.0], [0.2, 0.2, 0.6]
CHAIN, CROWDED = [None, 0, 1], [{0: [1], 1: [1]}, {0: [1], 1: [6]}, {0: [1]}]
NOTHING = np.array([], dtype=int)


def some_token(rng: Generator) -> tuple:
    n_topics, n_words = some_size(rng, 1, 9), one_of(rng, 1, 2, 7, 20, 50_000)
    in_document, of_word, others = some_counts(rng, (3, n_topics))
    totals = np.maximum(in_document, of_word) + others
    beta = np.sort(uneven_weights(rng, n_topics + 1))[one_of(rng, np.s_[:-1], np.s_[1:])]
    beta = rng.permutation(beta) * one_of(rng, 0.5, 0.999)
    priors = some_positive(rng, 1e-6), some_positive(rng, 1e-6, 20)
    return in_document, of_word if n_words > 1 else totals, totals, beta, *priors, n_words


def some_documents(rng: Generator, most: int = 12) -> tuple:
    counts = some_counts(rng, (some_size(rng, 1, 4), some_size(rng, 1, 3)), most)
    return counts, inputs.some_weights(rng, counts.shape[1] + 1)[1:], some_positive(rng, 0.01), RNG


def some_customer(rng: Generator, size: int = 7, most: int = 4, limits: tuple = ()) -> tuple:
    """Return a franchise, built from its leaves up, with a restaurant and a dish that it serves."""
    parents = [None, *(one_of(rng, r - 1, int(rng.integers(r))) for r in range(1, size))]
    tables: Tables = [{} for _ in parents]
    customers = some_counts(rng, (size, 3), most) * (rng.random((size, 1)) < 0.5)
    r, dish = one_of(rng, size - 1, int(rng.integers(size))), int(rng.integers(3))
    customers[r, dish] += 1
    for here, k in sorted(
        np.argwhere(customers >= 0).tolist(), key=lambda x: (-x[0], rng.random())
    ):
        if seats := rng.integers(one_of(rng, 1, 2, 4), size=customers[here, k]).tolist():
            tables[here][k] = list(Counter(seats).values())
            customers[parents[here] or 0, k] += len(tables[here][k])
    alphas = inputs.some_positives(rng, size, *limits)
    return tables, parents, alphas, uneven_weights(rng, 3).tolist(), r, dish


def some_order(rng: Generator, size: int = 7) -> tuple:
    """The dish need not be one that the restaurant serves."""
    return *some_customer(rng, size)[:4], some_size(rng, 0, size - 1), int(rng.integers(3))


def some_arrival(rng: Generator) -> tuple:
    return *one_of(rng, some_customer, some_order)(rng, some_size(rng, 3, 8)), RNG


def some_departure(rng: Generator) -> tuple:
    return *itemgetter(0, 1, 4, 5)(some_customer(rng, some_size(rng, 3, 8), most=2)), RNG


EXERCISES = [
    Exercise(
        "topic_probabilities",
        Formula("Weighs the old topics and a new one", 3, expected.topic_chances).on(
            cases=[
                (*map(np.array, ([2], [0], [2], [0.5])), 2, 1, 3),
                (*map(np.array, ([0, 0], [0, 0], [9, 0], [0.5, 1e-9])), 1e-9, 1e-6, 9),
                (NOTHING, NOTHING, NOTHING, np.array([]), 2.0, 0.5, 4),
            ],
            draw=some_token,
            mistakes={
                "A new topic must produce the word too, with probability 1 / V.": (
                    lambda *case: expected.topic_chances(*case, new=case[-1])
                ),
                "A new topic has only the unused weight, not all of alpha.": (
                    lambda *case: expected.topic_chances(*case, new=1 / (1 - case[3].sum()))
                ),
            },
        ),
    ),
    Exercise(
        "draw_tables",
        UsesRng("Draws from rng", 1, cases=[(np.array([[9, 6]]), np.array([0.5, 0.3]), 4.0, RNG)]),
        Sampler("A few customers have the exact distribution", 2, table_counts).on(
            cases=[(np.array([[3, 0, 0], [1, 2, 0]]), np.array([0.2, 0.1, 0.3]), 4.0, RNG)],
            draws=3000,
            glances=[
                (np.array([[0, 0]]), np.array([0.5, 0.2]), 1, RNG),
                (np.array([[1, 2], [0, 3]]), np.array([2.0**-40, 0.5]), 1024, RNG),
                (np.array([[2] * 4]), np.full(4, 0.2), 5, RNG),
            ],
            mistakes={
                "A topic's tables open with the weight alpha * beta[k], not alpha.": (
                    lambda counts, beta, *rest: table_counts(counts, beta**0, *rest)
                ),
                "Each document is a restaurant of its own. Do not add their counts first.": (
                    lambda counts, *rest: table_counts(counts.sum(axis=0, keepdims=True), *rest)
                ),
                "A table's weight is alpha * beta[k], not beta[k].": altered(table_counts, 2, bool),
                "The topics after a count of 0 are skipped.": altered(
                    table_counts, 0, lambda counts: counts * np.cumprod(counts > 0, axis=1)
                ),
                **{text: partial(table_counts, cell=cell) for text, cell in expected.CELLS.items()},
            },
        ),
        Sampler("So do many", 1, expected.table_aspects).on(
            cases=[(np.array([[5, 14], [5, 0], [5, 9], [5, 2]]), np.array([0.6, 0.1]), 3.5, RNG)],
            draws=600,
            glances=[(np.array([[400]]), np.array([0.5]), 900, RNG)],
            glance=some_documents,
            n_glanced=8,
            glance_draws=60,
        ),
        words=each("topic {index} has {}", ", "),
    ),
    Exercise(
        "dish_probability",
        Formula("Two levels, and leaves tables alone", 1, next_dish).on(
            cases=[(TABLES, PARENTS, ALPHAS, BASE, r, k) for r, k in [(2, 0), (0, 1), (1, 2)]],
            draw=partial(some_order, size=2),
            n_drawn=15,
            keeps={"tables": 0},
            mistakes={
                "A restaurant's base is its parent's prediction, not H.": (
                    lambda t, _, alphas, base, r, k: next_dish(
                        [t[r]], [None], alphas[r:], base, 0, k
                    )
                )
            },
        ),
        Formula("Any depth, and empty restaurants", 2, next_dish).on(
            cases=[
                ([{}, {}, {}], CHAIN, ALPHAS, BASE, 2, 2),
                ([*TABLES, {}], [*PARENTS, 1], [*ALPHAS, 3.0], BASE, 3, 0),
                ([{0: [1]}] * 14, [None, *range(13)], [9.0] * 14, BASE, 13, 1),
            ],
            draw=lambda rng: some_arrival(rng)[:-1],
            n_drawn=25,
        ),
    ),
    Exercise(
        "log_franchise",
        Formula("Small franchises", 2, joint).on(
            cases=[(TABLES, ALPHAS, BASE), ([{}, {}], [1, 2], BASE)],
            draw=lambda rng: itemgetter(0, 2, 3)(some_customer(rng, 4, limits=(0.05, 50))),
            n_drawn=25,
            mistakes={
                "The dishes are missing.": partial(joint, paying=0),
                "Only the root's tables order from H, not the others.": (partial(joint, paying=99)),
                "H is paid by each table, not by each customer.": partial(joint, count=sum),
            },
        ),
        Formula("Large tables, and extreme settings", 1, joint).on(
            cases=[([{1: [1] * 400, 0: [3000]}], [1000], [1.0, 1e-30, 0.0])],
            draw=lambda rng: itemgetter(0, 2, 3)(some_customer(rng, 3, most=3000)),
            n_drawn=5,
            slack=LOG_SLACK,
        ),
    ),
    Exercise(
        "seat",
        Property(
            "Changes tables in place, and each new table sends one customer up",
            1,
            partial(expected.books_balance, 1),
        ).on(
            cases=[
                ([{}, {}, {}], parents, ALPHAS, BASE, 2, 1, RNG) for parents in (CHAIN, PARENTS)
            ],
            draw=some_arrival,
            n_drawn=30,
            repeats=8,
            in_place={"tables": 0},
        ),
        UsesRng("Draws from rng", 1, cases=[(TABLES, PARENTS, ALPHAS, BASE, 1, 0, RNG)]),
        Sampler("Two levels have the exact distribution", 2, expected.seatings).on(
            cases=[([{0: [2]}, {0: [5, 1]}], [None, 0], [2.0, 8.0], [0.1, 0.9], 1, 0, RNG)],
            glances=[
                ([{0: [1, 1], 1: [90]}, {0: [1, 9]}], [None, 0], [500, 50], [0.9, 0.1], 1, 0, RNG),
                ([{1: [1], 0: [1]}, {0: [1], 1: [90]}], [None, 0], [0.01, 20], BASE, 1, 0, RNG),
                ([{0: [1], 1: [1]}] * 2, [None, 0], [2, 2], [0.5, 0.5], 1, 0, RNG),  # tied weights
            ],
            glance_draws=160,
            view=lambda result, *case: expected.as_seating(result, case[1]),
            mistakes=expected.SEAT_MISTAKES,
        ),
        Sampler("So do more", 2, expected.seatings).on(
            cases=[(CROWDED, CHAIN, [3, 2, 9], [0.8, 0.2], 2, 0, RNG)],
            draws=3000,
            glance=some_arrival,
            view=lambda result, *case: expected.as_seating(result, case[1]),
            mistakes=expected.SEAT_MISTAKES,
        ),
        words=expected.in_words,
    ),
    Exercise(
        "unseat",
        Property(
            "Changes tables in place, and each closed table takes one customer from above",
            1,
            partial(expected.books_balance, -1),
        ).on(
            cases=[
                ([{0: [2]}, {0: [1]}, {0: [1]}], PARENTS, 2, 0, RNG),
                ([{0: [1]}] * 3, CHAIN, 2, 0, RNG),
            ],
            draw=some_departure,
            n_drawn=30,
            repeats=8,
            in_place={"tables": 0},
        ),
        UsesRng("Draws from rng", 1, cases=[([{0: [3, 2, 1]}], [None], 0, 0, RNG)]),
        Sampler("Has the exact distribution", 3, expected.unseatings).on(
            cases=[
                ([{1: [2], 0: [1, 5]}], [None], 0, 0, RNG),
                ([{0: [1, 2]}, {0: [1, 4, 1]}, {0: [1, 1, 1, 1, 1, 2]}], CHAIN, 2, 0, RNG),
            ],
            draws=3000,
            glances=[([{2: [2, 300, 1, 2]}, {2: [1]}], [None, 0], 1, 2, RNG)],
            glance=some_departure,
            n_glanced=8,
            view=lambda result, *case: expected.as_seating(result, case[1]),
            mistakes={text: partial(expected.unseatings, weigh=w) for text, w in LEAVING.items()},
        ),
        words=expected.in_words,
    ),
]
