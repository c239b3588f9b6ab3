"""Checks for chapter 5: the Dirichlet process."""

from operator import itemgetter

import numpy as np
from scipy import stats

from autograder.checks.common import MANY_WORDS, TWO_WORDS
from autograder.checks.dirichlet_process.expected import (
    UNIFORM,
    extends,
    future,
    independent,
    is_values,
    long_future,
    moments,
    prior,
    prior_concentration,
    stick,
    stops_in_time,
    text,
    walk,
    with_variance,
)
from autograder.toolkit import RNG, Aspect, Exercise, Formula, Property, Sampler, UsesRng


def some_alpha(rng: np.random.Generator) -> float:
    return round(rng.uniform(0.5, 4), 1)


def some_interval(rng: np.random.Generator) -> tuple:
    low, high = np.sort(rng.choice(np.arange(11) / 10, 2, replace=False)).tolist()
    observations = (rng.integers(0, 10, rng.integers(1, 9)) / 10 + 0.05).round(2).tolist()
    return observations, low, high, some_alpha(rng)


def some_text(rng: np.random.Generator, n_types: int = 3, length: int = 8) -> tuple:
    types = ["".join(rng.choice(list("abn"), rng.integers(1, n_types))) for _ in range(n_types)]
    words = rng.choice(types, rng.integers(length // 4, length + 1)).tolist()
    return words, some_alpha(rng), round(rng.uniform(0.1, 0.9), 1)


NEW_G = "The values are independent, as if each came from a G of its own. Keep the pieces."

EXERCISES = [
    Exercise(
        "interval_moments",
        Formula(
            "The mean",
            1,
            lambda *case: moments(*case)[0],
            view=lambda pair, *_: pair[0],
            cases=[([0.2, 0.2, 0.7], 0, 0.5, 2), ([], 0.1, 0.4, 3), ([0.2, 0.5, 0.5], 0.2, 0.5, 1)],
            draw=some_interval,
            mistakes={
                "A repeated observation counts each time.": (
                    lambda seen, *rest: moments(list(set(seen)), *rest)[0]
                ),
                "The observations are not used.": lambda _, *rest: moments([], *rest)[0],
            },
        ),
        Formula(
            "The mean and the variance",
            2,
            moments,
            cases=[([0.2, 0.2, 0.7], 0, 0.5, 2), ([], 0.1, 0.4, 3), ([0.3], 0, 1, 1)],
            draw=some_interval,
            mistakes={
                "The variance uses the prior's concentration. Use the posterior's.": (
                    with_variance(lambda right, n, alpha: right * (alpha + n + 1) / (alpha + 1))
                ),
                "The variance's denominator is too small by 1.": (
                    with_variance(lambda right, n, alpha: right * (alpha + n + 1) / (alpha + n))
                ),
                "This is the standard deviation.": with_variance(lambda right, *_: right**0.5),
            },
        ),
        brackets="([",
    ),
    Exercise(
        "log_prob_text",
        Formula(
            "A few words",
            3,
            text,
            cases=[(["a", "a"], 2, 0.52), ([], 1, 0.5), (["an"], 3, 0.2), (["a"] * 3, 50, 0.9)],
            draw=some_text,
            n_drawn=20,
            mistakes={
                "A word of L letters goes on L - 1 times, not L times.": (
                    lambda *case: text(*case, shift=1)
                ),
                "There is no cache: every word is spelled anew.": lambda words, *rest: sum(
                    text([word], *rest) for word in words
                ),
            },
        ),
        Formula(
            "Thousands of words",
            1,
            text,
            cases=[(["z" * 30, "a"] * 1000, 10, 0.5)],
            draw=lambda rng: some_text(rng, 30, 2000),
            n_drawn=2,
        ),
    ),
    Exercise(
        "break_stick",
        Property(
            "Stops as soon as little enough is left",
            1,
            stops_in_time,
            cases=[(1, 0.2, RNG), (0.5, 0.9, RNG), (20, 0.001, RNG)],
            repeats=30,
        ),
        UsesRng("Draws from rng", 1, cases=[(2, 0.2, RNG)]),
        Sampler(
            "The weights follow GEM(alpha)",
            2,
            stick,
            cases=[(3, 0.2, RNG), (0.6, 0.01, RNG)],
            draw=lambda rng: (some_alpha(rng), round(rng.uniform(0.1, 0.5), 2), RNG),
            draws=2000,
            mistakes={
                "The Beta's parameters are swapped.": lambda alpha, *_: [
                    Aspect("the first weight", itemgetter(0), stats.beta(alpha, 1))
                ],
            },
        ),
    ),
    Exercise(
        "lazy_draw",
        Property(
            "Keeps the known pieces, and adds only what is needed",
            2,
            extends,
            cases=[
                ([], [], 2, UNIFORM, RNG),
                ([0.5, 0.125], ["a", "b"], 2, MANY_WORDS, RNG),
            ],
            repeats=200,
        ),
        UsesRng("Draws from rng", 1, cases=[([0.3], [0.5], 2, UNIFORM, RNG)]),
        Sampler(
            "The walk has the exact distribution",
            3,
            walk,
            cases=[([], [], 3, UNIFORM, RNG), ([0.1, 0.4], [0.8, 0.3], 2, UNIFORM, RNG)],
            draw=lambda rng: (
                [round(rng.uniform(0.1, 0.6), 2)],
                [0.5],
                some_alpha(rng),
                UNIFORM,
                RNG,
            ),
            draws=2000,
            mistakes={
                "This is the shortcut. In the walk, the dart can lie beyond the next piece too.": (
                    lambda *case: walk(*case, skip=True)
                ),
            },
        ),
        brackets="([",
    ),
    Exercise(
        "sample_dp",
        UsesRng("Draws from rng", 1, cases=[(3, 2, UNIFORM, RNG)]),
        Property(
            "Returns the right number of values",
            1,
            is_values,
            cases=[(0, 1, UNIFORM, RNG), (1, 0.1, UNIFORM, RNG), (20, 2, TWO_WORDS, RNG)],
            repeats=20,
        ),
        Sampler(
            "A few values have the exact distribution",
            1,
            prior(future),
            cases=[(3, 0.6, UNIFORM, RNG), (3, 2, TWO_WORDS, RNG)],
            draw=lambda rng: (3, some_alpha(rng), UNIFORM, RNG),
            draws=2000,
            mistakes={NEW_G: prior(independent)},
        ),
        Sampler(
            "So do more values, and with a large concentration",
            1,
            prior(long_future),
            cases=[(25, 2, UNIFORM, RNG), (12, 100, UNIFORM, RNG)],
            draws=400,
        ),
    ),
    Exercise(
        "sample_posterior",
        UsesRng("Draws from rng", 1, cases=[([0.2], 3, 2, UNIFORM, RNG)]),
        Property(
            "Returns the right number of values",
            1,
            is_values,
            cases=[
                ([0.2], 0, 1, UNIFORM, RNG),
                ([], 2, 1, UNIFORM, RNG),
                (["a", "a"], 9, 2, TWO_WORDS, RNG),
            ],
            repeats=20,
        ),
        Sampler(
            "A few values have the exact distribution",
            2,
            future,
            cases=[
                ([0.2, 0.2, 0.2, 0.7], 2, 0.8, UNIFORM, RNG),
                (["a"], 3, 2, TWO_WORDS, RNG),
            ],
            draw=lambda rng: ([round(rng.random(), 2)], 3, some_alpha(rng), UNIFORM, RNG),
            draws=3000,
            mistakes={
                NEW_G: independent,
                "The posterior's concentration is alpha + N.": prior_concentration,
                "A value that was observed several times must count that many times.": (
                    lambda seen, *rest: future(list(set(seen)), *rest)
                ),
            },
        ),
        Sampler(
            "So do many values",
            1,
            long_future,
            cases=[([0.2, 0.2, 0.7], 25, 3, UNIFORM, RNG)],
            draws=600,
        ),
    ),
]
