"""Checks for chapter 5: the Dirichlet process."""

import string
from functools import partial
from operator import itemgetter

from numpy.random import Generator

from autograder.checks import inputs
from autograder.checks.common import LOG_SLACK, MANY_WORDS, MOSTLY_A, TWO_WORDS, two_values
from autograder.checks.dirichlet_process import expected
from autograder.checks.dirichlet_process.expected import UNIFORM, future, moments, text
from autograder.checks.inputs import one_of, some_positive, some_size, some_tokens
from autograder.toolkit import RNG, Aspect, Exercise, Formula, Property, Sampler, UsesRng
from autograder.toolkit.distributions import beta


def some_interval(rng: Generator) -> tuple:
    """The observations repeat, and some lie at the ends of the interval, or very near them."""
    points = [0, 1e-9, 0.1, 0.25, 0.3, 0.300000001, 0.5, 0.7, 0.99, 1]
    low, high = sorted(inputs.shuffled(rng, points)[:2])
    observations = some_tokens(rng, [low, high, *points], some_size(rng, 0, one_of(rng, 9, 9, 400)))
    return observations, low, high, some_positive(rng)


def some_text(rng: Generator, n_types: int = 4, length: int = 8, longest: int = 4) -> tuple:
    letters = one_of(rng, "an", string.ascii_lowercase)
    types = ["".join(some_tokens(rng, letters, some_size(rng, 1, longest))) for _ in range(n_types)]
    words = some_tokens(rng, types, some_size(rng, 1, length))
    return words, some_positive(rng), inputs.some_probability(rng)


def some_pieces(rng: Generator) -> tuple:
    weights = inputs.some_weights(rng, some_size(rng, 1, 12), 100)[1:].tolist()
    atoms = some_tokens(rng, [0.0, 0.9, 0.5, 0.1, 0.7, 0.3], len(weights))
    return weights, atoms, some_positive(rng, 0.2, 30), UNIFORM, RNG


def some_future(rng: Generator) -> tuple:
    base = one_of(rng, UNIFORM, two_values(*inputs.some_words(rng, 2)), two_values(1, 0))
    observations = some_tokens(rng, [*base.chances] or [0.5, 0.0, 0.25], some_size(rng, 0, 9))
    return observations, some_size(rng, 1, 3), some_positive(rng, 0.01, 10), base, RNG


NEW_G = "The values are independent, as if each came from a G of its own. Keep the pieces."

EXERCISES = [
    Exercise(
        "interval_moments",
        Formula("The mean", 1, lambda *case: moments(*case)[0]).on(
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
        Formula("The mean and the variance", 2, moments).on(
            cases=[([0.2, 0.2, 0.7], 0, 0.5, 2), ([0.3], 0, 1, 1), ([0, 1, 1], 0, 1, 0.5)],
            draw=some_interval,
            mistakes={
                "The variance uses the prior's concentration. Use the posterior's.": (
                    expected.with_variance(lambda right, n, a: right * (a + n + 1) / (a + 1))
                ),
                "The variance's denominator is too small by 1.": (
                    expected.with_variance(lambda right, n, a: right * (a + n + 1) / (a + n))
                ),
                "This is the standard deviation.": expected.with_variance(lambda v, *_: v**0.5),
            },
        ),
        brackets="([",
    ),
    Exercise(
        "log_prob_text",
        Formula("A few words", 3, text).on(
            cases=[(["a", "a"], 2, 0.52), ([], 1, 0.5), (["an", "na", "a"], 3, 0.2)],
            draw=some_text,
            n_drawn=30,
            slack=LOG_SLACK,
            mistakes={
                "A word of L letters goes on L - 1 times, not L times.": partial(text, goes_on=0),
                "There is no cache: every word is spelled anew.": (
                    lambda words, *rest: sum(text([word], *rest) for word in words)
                ),
            },
        ),
        Formula("Thousands of words, and long words", 1, text).on(
            cases=[(["z" * 30, "a"] * 1000, 10, 0.5), (["a" * 30, "a" * 29 + "b"], 0.01, 0.999999)],
            draw=partial(some_text, n_types=40, length=2000, longest=30),
            n_drawn=3,
        ),
    ),
    Exercise(
        "break_stick",
        Property("Stops as soon as little enough is left", 1, expected.stops_in_time).on(
            cases=[(1, 0.2, RNG), (0.5, 0.9, RNG), (0.001, 0.001, RNG), (200, 0.001, RNG)],
            draw=lambda rng: (some_positive(rng, 0.01, 30), one_of(rng, 0.001, 0.05, 0.9), RNG),
            n_drawn=12,
            repeats=4,
        ),
        UsesRng("Draws from rng", 1, cases=[(2, 0.2, RNG)]),
        Sampler("The weights follow GEM(alpha)", 2, expected.stick).on(
            cases=[(3, 0.2, RNG), (0.6, 0.01, RNG)],
            draws=2000,
            glances=[(0.05, 0.001, RNG), (300, 0.9, RNG)],
            glance=lambda rng: (some_positive(rng, 0.05, 20), round(rng.uniform(0.1, 0.9), 2), RNG),
            n_glanced=4,
            mistakes={
                "The Beta's parameters are swapped.": (
                    lambda alpha, *_: [Aspect("the first weight", itemgetter(0), beta(alpha, 1))]
                )
            },
        ),
    ),
    Exercise(
        "lazy_draw",
        Property("Keeps the known pieces, and adds only what is needed", 2, expected.extends).on(
            cases=[
                ([], [], 2, UNIFORM, RNG),
                ([0.125, 0.5], ["b", "a"], 2, MANY_WORDS, RNG),
                ([0.1, 0.1], ["a", "a"], 5, TWO_WORDS, RNG),
                ([0.2], [0], 0.001, two_values(1, 0), RNG),
            ],
            repeats=100,
        ),
        UsesRng("Draws from rng", 1, cases=[([0.3], [0.5], 2, UNIFORM, RNG)]),
        Sampler("The walk has the exact distribution", 3, expected.walk).on(
            cases=[([], [], 3, UNIFORM, RNG), ([0.1, 0.4], [0.8, 0.0], 2, UNIFORM, RNG)],
            draws=2000,
            glances=[
                ([0.7, 0.1, 0.1], [0.5, 0.2, 0.5], 0.3, UNIFORM, RNG),
                ([], [], 99, UNIFORM, RNG),
                ([0.05], ["a"], 0.1, MOSTLY_A, RNG),
            ],
            glance=some_pieces,
            n_glanced=6,
            signs={
                "Pieces with equal atoms stay apart. A dict merges them.": (
                    lambda _, weights, atoms, *rest: len({*atoms}) < len(atoms)
                )
            },
            mistakes={
                "The dart can lie beyond the next piece too.": (partial(expected.walk, skip=True))
            },
        ),
        brackets="([",
    ),
    Exercise(
        "sample_dp",
        UsesRng("Draws from rng", 1, cases=[(3, 2, UNIFORM, RNG)]),
        Property("Returns the right number of values", 1, expected.is_values).on(
            cases=[(0, 1, UNIFORM, RNG), (1, 0.001, UNIFORM, RNG), (300, 2, TWO_WORDS, RNG)],
            repeats=8,
        ),
        Sampler("A few values have the exact distribution", 1, partial(future, [])).on(
            cases=[(3, 0.6, UNIFORM, RNG), (3, 2, TWO_WORDS, RNG)],
            draws=2000,
            glances=[(3, 0.01, UNIFORM, RNG), (3, 0.1, two_values(1, 0), RNG)],
            glance=lambda rng: some_future(rng)[1:],
            n_glanced=6,
            mistakes={
                NEW_G: partial(future, [], mass=1e30),
                "Equal values come together. Return them in the order drawn.": expected.grouped,
            },
        ),
        Sampler(
            "So do more values, and with a large concentration",
            1,
            partial(expected.long_future, []),
        ).on(
            cases=[(40, 1.5, UNIFORM, RNG)],
            draws=1100,
            glances=[(200, 100, UNIFORM, RNG), (150, 30, MOSTLY_A, RNG)],
            glance_draws=20,
            otherwise="Three values are right. Beyond them, a value must be repeated in "
            "proportion to how often it was drawn, and the stick must not be cut short.",
        ),
    ),
    Exercise(
        "sample_posterior",
        UsesRng("Draws from rng", 1, cases=[([0.2], 3, 2, UNIFORM, RNG)]),
        Property("Returns the right number of values", 1, expected.is_values).on(
            cases=[([0.2], 0, 1, UNIFORM, RNG), (["a", "a"], 40, 2, TWO_WORDS, RNG)],
            draw=some_future,
            n_drawn=10,
            repeats=5,
        ),
        Sampler("A few values have the exact distribution", 2, future).on(
            cases=[([0.2, 0.7, 0.2, 0.2], 2, 0.8, UNIFORM, RNG), (["a"], 3, 2, TWO_WORDS, RNG)],
            draws=3000,
            glances=[([], 2, 0.1, UNIFORM, RNG), ([0.0] * 30, 1, 0.5, UNIFORM, RNG)],
            glance=some_future,
            n_glanced=8,
            mistakes={
                NEW_G: partial(future, mass=1e30),
                "The posterior's base needs alpha, not alpha + N.": lambda seen, n, a, *rest: (
                    future(seen, n, a + len(seen), *rest, mass=a + len(seen))
                ),
                "The posterior's concentration is alpha + N.": lambda *c: future(*c, mass=c[2]),
                "A value that was observed several times must count that many times.": (
                    lambda seen, *rest: future(list(set(seen)), *rest)
                ),
            },
        ),
        Sampler("So do many values", 1, expected.long_future).on(
            cases=[([0.2, 0.2, 0.7], 25, 3, UNIFORM, RNG), ([0.2, 0.7] * 20, 25, 1, UNIFORM, RNG)],
            draws=500,
            glances=[(["the"], 150, 30, MOSTLY_A, RNG)],
            glance_draws=20,
        ),
    ),
]
