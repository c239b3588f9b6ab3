"""Checks for chapter 6: the Chinese restaurant."""

import math
from collections import Counter

import numpy as np

from autograder.checks.chinese_restaurant.expected import (
    as_meal,
    as_partition,
    as_reseating,
    banquet,
    crowd,
    gibbs,
    is_meal,
    is_numbered_in_order,
    is_reseating,
    log_prob,
    long_sweep,
    meals,
    partitions,
    posterior,
    sizes_ignored,
    still_counted,
    sweeps,
)
from autograder.checks.common import RENUMBERED, not_logged
from autograder.toolkit import RNG, Exercise, Formula, Property, Sampler, UsesRng
from npb_lib.partitions import table_count_distribution


def some_alpha(rng: np.random.Generator) -> float:
    return round(rng.uniform(0.3, 5), 1)


def some_seating(rng: np.random.Generator, low: int, high: int) -> list[int]:
    return (3 * rng.geometric(0.3, rng.integers(low, high + 1)) - 7).tolist()


def some_grid(rng: np.random.Generator, low: int, high: int) -> tuple:
    alphas = [round(some_alpha(rng) + shift, 1) for shift in (0, 1, 3)]
    return some_seating(rng, low, high), alphas, rng.permutation([0.1, 0.3, 0.6]).tolist()


def some_sweep(rng: np.random.Generator) -> tuple:
    base = {"a": round(rng.uniform(0.2, 0.5), 2), "b": round(rng.uniform(0.2, 0.5), 2)}
    order = rng.permutation(5)[:3].tolist()
    return list("abaab"), [4, 1, 4, int(rng.choice([4, 2])), 1], order, base, some_alpha(rng), RNG


AB = {"a": 0.25, "b": 0.5}

EXERCISES = [
    Exercise(
        "log_partition_prob",
        Formula(
            "A few customers",
            2,
            log_prob,
            cases=[([0, 0, 1], 2), ([7, 7, 3], 2), ([], 1.5), ([4], 0.5)],
            draw=lambda rng: (some_seating(rng, 2, 12), some_alpha(rng)),
            mistakes={
                **not_logged(log_prob),
                "A table of n gives (n - 1)!, not n!: its first customer joined nobody.": (
                    lambda z, alpha: log_prob(z, alpha) + sum(map(math.log, Counter(z).values()))
                ),
                "The factor of alpha for each table is missing.": (
                    lambda z, alpha: log_prob(z, alpha) - len(set(z)) * math.log(alpha)
                ),
                "The denominators are off by one: the first customer finds nobody seated.": (
                    lambda z, alpha: log_prob(z, alpha) + math.log(alpha / (alpha + len(z)))
                ),
            },
        ),
        Formula(
            "Thousands of customers",
            1,
            log_prob,
            draw=lambda rng: (some_seating(rng, 2000, 3000), some_alpha(rng)),
            n_drawn=3,
        ),
    ),
    Exercise(
        "sample_partition",
        Property(
            "Numbers the tables in order",
            1,
            is_numbered_in_order,
            cases=[(0, 1, RNG), (1, 0.5, RNG), (9, 2, RNG)],
            repeats=20,
        ),
        UsesRng("Draws from rng", 1, cases=[(5, 2, RNG)]),
        Sampler(
            "A few customers have the exact distribution",
            1,
            partitions,
            cases=[(4, 0.6, RNG), (3, 3, RNG)],
            draw=lambda rng: (4, some_alpha(rng), RNG),
            view=as_partition,
            legend=RENUMBERED,
            mistakes={
                "Every occupied table has weight 1. It should have its size.": sizes_ignored,
                "A new table has weight 1. It should have alpha.": lambda n, *_: partitions(n, 1),
            },
        ),
        Sampler("So has a crowd", 1, crowd, cases=[(40, 2, RNG)], draws=600, view=as_partition),
    ),
    Exercise(
        "table_count_probs",
        Formula(
            "A few customers",
            3,
            table_count_distribution,
            cases=[(3, 2), (0, 1), (1, 0.5)],
            draw=lambda rng: (int(rng.integers(2, 9)), some_alpha(rng)),
            n_drawn=20,
            mistakes={
                "The entry for 0 tables is missing.": (
                    lambda n, alpha: table_count_distribution(n, alpha)[1:]
                ),
                "Opening a table and joining one are swapped.": (
                    lambda n, alpha: table_count_distribution(n, alpha)[::-1]
                ),
            },
        ),
        Formula(
            "Hundreds of customers",
            1,
            table_count_distribution,
            draw=lambda rng: (int(rng.integers(200, 301)), 5 * round(some_alpha(rng) + 1)),
            n_drawn=3,
        ),
    ),
    Exercise(
        "concentration_posterior",
        Formula(
            "A few customers",
            2,
            posterior,
            cases=[([0, 0], [1, 3], [0.2, 0.8]), ([], [1, 2], [0.3, 0.7]), ([5, 2], [4], [1.0])],
            draw=lambda rng: some_grid(rng, 2, 12),
            n_drawn=20,
            mistakes={
                "The prior is not used.": lambda z, alphas, p: posterior(z, alphas, [1] * len(p)),
                "The prior is added to a log likelihood. Take its logarithm first.": (
                    lambda z, alphas, p: posterior(z, alphas, np.exp(p).tolist())
                ),
                "These are logarithms. Return probabilities.": (
                    lambda *case: np.log(posterior(*case))
                ),
            },
        ),
        Formula(
            "Thousands of customers",
            1,
            posterior,
            cases=[(list(range(1000)) * 2, [0.5, 700, 900], [0.5, 0.3, 0.2])],  # odds beyond 1e308
            draw=lambda rng: some_grid(rng, 2000, 3000),
            n_drawn=3,
        ),
    ),
    Exercise(
        "sample_meal",
        Property(
            "Serves one dish to each table",
            1,
            is_meal,
            cases=[(n, {"to": 0.5, "be": 0.5}, 1, RNG) for n in (0, 1, 9)],
            repeats=20,
        ),
        UsesRng("Draws from rng", 1, cases=[(4, {"a": 0.5, "b": 0.5}, 2, RNG)]),
        Sampler(
            "A small meal has the exact distribution",
            1,
            meals,
            cases=[(3, {"a": 0.8, "b": 0.2}, 1.5, RNG)],
            draw=lambda rng: (2, {"x": 0.1, "y": 0.6, "z": 0.3}, some_alpha(rng), RNG),
            view=as_meal,
            legend=RENUMBERED,
            mistakes={
                "Every dish is equally likely. Draw dishes with the probabilities in base.": (
                    lambda n, base, alpha, _: meals(n, dict.fromkeys(base, 1 / len(base)), alpha)
                ),
            },
        ),
        Sampler(
            "So has a banquet",
            1,
            banquet,
            cases=[(30, {"a": 0.7, "b": 0.3}, 2, RNG)],
            draws=600,
            view=as_meal,
        ),
        brackets="([",
    ),
    Exercise(
        "reseat",
        Property(
            "Keeps one word to a table, and moves only those in order",
            1,
            is_reseating,
            cases=[
                ([], [], [], {}, 1, RNG),
                (["a"], [3], [0, 0], AB, 1, RNG),
                (list("aab"), [1, 1, 0], [], AB, 5, RNG),
                (list("abaaba"), [2, 3, 2, 2, 3, -1], [0, 4, 2], AB, 8, RNG),
                (list("abababab"), [5, 2, 5, 2, 5, 2, 5, 8], [7, 0, 1, 2, 3], AB, 8, RNG),
            ],
            repeats=60,
        ),
        UsesRng("Draws from rng", 1, cases=[(list("aaaa"), [0] * 4, [0, 1, 2], AB, 8, RNG)]),
        Sampler(
            "One customer moves with the exact probabilities",
            2,
            gibbs,
            cases=[
                (list("aaaba"), [0, 0, 0, 1, 2], [4], {"a": 0.05, "b": 0.5}, 4, RNG),
                (list("aaaaab"), [0, 0, 0, 1, 1, 2], [3], AB, 3, RNG),
            ],
            draws=3000,
            view=as_reseating,
            legend=RENUMBERED,
            mistakes={
                "The customer is still counted at their old table. Take them out first.": (
                    sweeps(still_counted)
                ),
                "A new table's weight needs the base probability of the word.": (
                    lambda words, z, order, base, *rest: gibbs(
                        words, z, order, dict.fromkeys(base, 1), *rest
                    )
                ),
                "Every table of the word has weight 1. It should have its size.": sweeps(
                    lambda _, after, i, fresh: 1 if after.count(after[i]) > 1 else fresh
                ),
            },
        ),
        Sampler(
            "A sweep has the exact transition probabilities",
            2,
            gibbs,
            cases=[
                (list("aaa"), [0, 1, 2], [2, 0], AB, 1, RNG),
                (list("aaaa"), [0, 0, 0, 0], [1, 0, 1], AB, 8, RNG),
            ],
            draw=some_sweep,
            draws=3000,
            view=as_reseating,
            legend=RENUMBERED,
            mistakes={
                "The customers are not visited in the given order.": (
                    lambda words, z, order, *rest: gibbs(words, z, sorted(order), *rest)
                ),
            },
        ),
        Sampler(
            "So has a sweep over a crowd",
            1,
            long_sweep,
            cases=[(list("baa" * 12), [0, 1, 1] * 12, list(range(35)), AB, 16, RNG)],
            draws=500,
            view=as_reseating,
        ),
    ),
]
