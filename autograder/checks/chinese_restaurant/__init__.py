"""Checks for chapter 6: the Chinese restaurant."""

import math
from collections import Counter
from functools import partial

import numpy as np
from numpy.random import Generator

from autograder.checks import common, inputs
from autograder.checks.chinese_restaurant import expected
from autograder.checks.chinese_restaurant.expected import gibbs, log_prob, meals, posterior
from autograder.checks.common import CARRIED, LOG_SLACK, afterwards, altered, not_logged
from autograder.checks.inputs import some_names, some_positive, some_size, some_tokens
from autograder.toolkit import RNG, Exercise, Formula, Property, Sampler, UsesRng
from autograder.toolkit.distributions import normalised
from autograder.toolkit.wording import who_sits_together
from npb_lib.partitions import partition_of, table_count_distribution


def some_seating(rng: Generator, n: int = 12) -> list[int]:
    return some_tokens(rng, some_names(rng, some_size(rng, 1, n // 2)), some_size(rng, n // 6, n))


def some_grid(rng: Generator, n: int = 12, limits: tuple = (0.05, 50)) -> tuple:
    alphas = inputs.some_positives(rng, some_size(rng, 1, 5), *limits)
    return some_seating(rng, n), alphas, inputs.uneven_weights(rng, len(alphas)).tolist()


def some_menu(rng: Generator, zeros: bool = False) -> dict[str, float]:
    words = inputs.some_words(rng, some_size(rng, 1, 4))
    return dict(zip(words, inputs.uneven_weights(rng, len(words), zeros).tolist(), strict=True))


def some_sweep(rng: Generator, n: int = 7, n_visits: int = 2) -> tuple:
    z, base = some_seating(rng, n), {word: p / 2 for word, p in some_menu(rng).items()}
    dishes = dict(zip(z, some_tokens(rng, [*base], len(z)), strict=True))
    order = inputs.some_order(rng, len(z), some_size(rng, 1, n_visits))
    return [dishes[k] for k in z], z, order, base, some_positive(rng), RNG


AB = {"b": 0.5, "a": 0.25}

EXERCISES = [
    Exercise(
        "log_partition_prob",
        Formula("A few customers", 2, log_prob).on(
            cases=[([0, 0, 1], 2), ([7, 7, 3], 2), ([], 1.5), ([4], 0.5), ([-1, 10**12, -1], 3)],
            draw=lambda rng: (some_seating(rng), some_positive(rng, 0.05, 50)),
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
        Formula("Thousands of customers, and extreme concentrations", 1, log_prob).on(
            cases=[([5] * 2999 + [0], 1e-6), ([*range(3000)], 10_000), ([0, 1, 0], 1e6)],
            draw=lambda rng: (some_seating(rng, 3000), some_positive(rng)),
            n_drawn=2,
            slack=LOG_SLACK,
        ),
    ),
    Exercise(
        "sample_partition",
        Property("Numbers the tables in order", 1, expected.is_numbered_in_order).on(
            cases=[(0, 1, RNG), (1, 0.5, RNG), (9, 2, RNG), (60, 9, RNG)], repeats=10
        ),
        UsesRng("Draws from rng", 1, cases=[(5, 2, RNG)]),
        Sampler("A few customers have the exact distribution", 1, expected.partitions).on(
            cases=[(4, 0.6, RNG), (3, 3, RNG)],
            draws=3400,
            glance=lambda rng: (some_size(rng, 2, 3), some_positive(rng), RNG),
            n_glanced=6,
            view=expected.as_partition,
            mistakes={
                "Every table has weight 1. It should have its size.": expected.sizes_ignored,
                "Weigh an old table by its size.": partial(expected.sizes_ignored, pooled=True),
                "A new table should have alpha, not 1.": lambda n, *_: expected.partitions(n, 1),
            },
        ),
        Sampler("So has a crowd", 1, expected.crowd).on(
            cases=[(40, 2, RNG)],
            draws=600,
            glances=[(300, 1e6, RNG), (300, 0.001, RNG)],
            glance_draws=4,
            view=expected.as_partition,
        ),
        words=who_sits_together,
    ),
    Exercise(
        "table_count_probs",
        Formula("A few customers", 3, table_count_distribution).on(
            cases=[(3, 2), (0, 1), (1, 0.5), (3, 0.5)],
            draw=lambda rng: (some_size(rng, 2, 9), some_positive(rng, 0.05, 50)),
            n_drawn=20,
            mistakes={
                "The entry for 0 tables is missing.": lambda *c: table_count_distribution(*c)[1:],
                "Opening a table and joining one are swapped.": (
                    lambda *case: table_count_distribution(*case)[::-1]
                ),
            },
        ),
        Formula(
            "Hundreds of customers, and extreme concentrations", 1, table_count_distribution
        ).on(
            cases=[(300, 1000), (300, 1e-6), (30, 1)],
            draw=lambda rng: (some_size(rng, 200, 300), some_positive(rng)),
            n_drawn=1,
        ),
    ),
    Exercise(
        "concentration_posterior",
        Formula("A few customers", 2, posterior).on(
            cases=[([0, 0], [1, 3], [0.2, 0.8]), ([], [2, 1], [0.3, 0.7]), ([5, 2], [4], [1.0])],
            draw=some_grid,
            n_drawn=30,
            mistakes={
                "The prior is not used.": lambda z, alphas, p: posterior(z, alphas, [1] * len(p)),
                "The prior is added to a log likelihood. Take its logarithm first.": (
                    lambda z, alphas, p: posterior(z, alphas, np.exp(p).tolist())
                ),
                "These are logarithms. Return probabilities.": lambda *c: np.log(posterior(*c)),
            },
        ),
        Formula("Thousands of customers, and extreme priors", 1, posterior).on(
            cases=[
                ([*range(1000)] * 3, [0.5, 700, 500, 0.1], [0.4, 0.3, 0.2, 0.1]),  # odds over 1e308
                ([*range(12)], [0.001, 1000], [1.0, 1e-40]),
            ],
            draw=partial(some_grid, n=3000, limits=()),
            n_drawn=2,
        ),
    ),
    Exercise(
        "sample_meal",
        Property("Serves one dish to each table", 1, expected.as_meal).on(
            cases=[(n, {"to": 0.5, "be": 0.5}, 9, RNG) for n in (0, 1, 300)],
            draw=lambda rng: (9, some_menu(rng, zeros=True), some_positive(rng), RNG),
            n_drawn=20,
            repeats=3,
        ),
        UsesRng("Draws from rng", 1, cases=[(4, {"a": 0.5, "b": 0.5}, 2, RNG)]),
        Sampler("A small meal has the exact distribution", 1, meals).on(
            cases=[(3, {"the": 0.8, "a": 0.2}, 1.5, RNG)],
            draws=2400,
            glances=[(1, {"to": 0.05, "or": 0.05, "be": 0.9}, 1, RNG)],
            glance=lambda rng: (2, some_menu(rng, zeros=True), some_positive(rng), RNG),
            view=expected.as_meal,
            mistakes={
                "The words are sorted, but their probabilities are not.": altered(
                    meals, 1, lambda base: dict(zip(sorted(base), base.values(), strict=True))
                ),
                "Tables that serve the same dish are merged. They stay apart.": afterwards(
                    meals, lambda meal: (partition_of(meal[1]), meal[1])
                ),
                "Every dish is equally likely. Draw dishes with the probabilities in base.": (
                    lambda n, base, alpha, _: meals(n, dict.fromkeys(base, 1 / len(base)), alpha)
                ),
            },
        ),
        Sampler("So has a banquet", 1, expected.banquet).on(
            cases=[(30, {"a": 0.3, "b": 0.7}, 2, RNG)], draws=450, view=expected.as_meal
        ),
        brackets="([",
        words=expected.served,
    ),
    Exercise(
        "reseat",
        Property(
            "Keeps one word to a table, and moves only those in order", 1, expected.as_reseating
        ).on(
            cases=[
                ([], [], [], {}, 1, RNG),
                (["a"], [3], [0, 0], AB, 1, RNG),
                (list("aab"), [1, 1, 0], [], AB, 999, RNG),
                *(
                    (list("aab"), [k, k, k + gap], [0], AB, 99, RNG)
                    for k, gap in [(-1, 1), (0, -1)]
                ),
                *((list("aab"), [0, 0, k], [0, 1], AB, 99, RNG) for k in (2, 3, 4, 1000)),
                (list("aab" * 100), [7, 7, -5] * 100, [*range(0, 300, 7)], AB, 900, RNG),
            ],
            draw=partial(some_sweep, n=14, n_visits=20),
            repeats=6,
        ),
        UsesRng("Draws from rng", 1, cases=[(list("aaaa"), [0] * 4, [0, 1, 2], AB, 8, RNG)]),
        Sampler("One customer moves with the exact probabilities", 2, gibbs).on(
            cases=[
                (list("aaaba"), [-1, -1, -1, 1, 2], [4], {"b": 0.5, "a": 0.05}, 4, RNG),
                (list("aaaaab"), [0, 0, 0, -1, -1, 2], [3], AB, 4, RNG),
            ],
            draws=3000,
            glances=[(list("aab"), [0, 1, 2], [1, 2], {"a": 1e-40, "b": 1e-40}, 1e30, RNG)],
            view=expected.as_reseating,
            mistakes={
                "The customer is still counted at their old table. Take them out first.": (
                    expected.sweeps(lambda old, z, i, new: (z == old) + (z.count(z[i]) - 1 or new))
                ),
                "A new table's weight needs the base probability of the word.": altered(
                    gibbs, 3, lambda base: dict.fromkeys(base, 1)
                ),
                "base may list only some of the words. Do not normalise it.": altered(
                    gibbs, 3, lambda base: normalised(base.items())
                ),
                "Every table of the word has weight 1. It should have its size.": expected.sweeps(
                    lambda _, z, i, new: 1 if z.count(z[i]) > 1 else new
                ),
            },
        ),
        Sampler("A sweep has the exact transition probabilities", 2, gibbs).on(
            cases=[
                (list("aaa"), [0, 1, 2], [2, 0], AB, 1, RNG),
                (list("aaaa"), [0, 0, 0, 0], [1, 0, 1], AB, 8, RNG),
                (list("aabb"), [0, 1, 2, 3], [0, 1, 0, 3, 2, 3], {"a": 0.5, "b": 0.5}, 8, RNG),
                (list("aaaa"), [1, 1, 0, 2], [2, 3, 2, 0], AB, 0.1, RNG),
            ],
            draws=2000,
            glance=some_sweep,
            view=expected.as_reseating,
            mistakes=common.out_of_order(gibbs, "customers"),
            otherwise=CARRIED,
        ),
        Sampler("So has a sweep over a crowd", 1, expected.long_sweep).on(
            cases=[(list("baa" * 12), [0, 1, 1] * 12, list(range(35)), AB, 16, RNG)],
            draws=400,
            view=expected.as_reseating,
        ),
        words=who_sits_together,
    ),
]
