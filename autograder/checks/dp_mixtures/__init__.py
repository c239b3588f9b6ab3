"""Checks for chapter 7: Dirichlet process mixtures."""

import math
from functools import partial

import numpy as np
from numpy.random import Generator

from autograder.checks import inputs
from autograder.checks.chinese_restaurant.expected import as_reseating, keeps_the_rest
from autograder.checks.common import CARRIED, LOG_SLACK, altered, not_logged, out_of_order
from autograder.checks.dp_mixtures import expected
from autograder.checks.dp_mixtures.expected import density, seating, split_ratio, student, sweep
from autograder.checks.inputs import one_of, some_positive, some_size, some_tokens
from autograder.toolkit import RNG, Code, Exercise, Formula, Property, Sampler, UsesRng
from autograder.toolkit.wording import who_sits_together
from npb_lib.mixtures import coclustering

#: The notebook's ``log_coin``.
COIN = Code(
    "lambda x, members: sum(np.log((1 + (''.join(members) + x[:n]).count(x[n]))"
    " / (2 + len(''.join(members)) + n)) for n in range(len(x)))"
)
#: A Gaussian of variance 1/2 whose mean has the prior Normal(0, 2), but for a constant factor.
GAUSSIAN = Code(
    "lambda x, members: -(x - sum(members) / (k := len(members) + 0.25)) ** 2 / (1 + 1 / k)"
    " - np.log(1 + 1 / k) / 2"
)
FAINT, FAINTEST = (Code(f"{GAUSSIAN.source} - {shift}") for shift in (5000, 99_000))
#: For observations that cannot be hashed, sorted, or put in an array.
LENGTH = Code(f"lambda x, members: ({GAUSSIAN.source})(len(x), [len(y) for y in members])")
ODD = [[], ["a"], ["a", "b"], {"a": 1}, ("b", "c", "d")]
#: Each table serves one word, as in chapter 6.
WORD = Code("lambda x, members: (0.0 if members[0] == x else -np.inf) if members else -1.0")
FLIPS = ["HH", "HH", "TT"]


def some_data(rng: Generator, n: int, faint: bool = False) -> tuple:
    """Return observations, some of them equal, then alpha and log_f."""
    numbers = rng.normal(0, one_of(rng, 1, 20) if faint else 1, n + 1).round(1).tolist()
    kinds = (numbers, GAUSSIAN), (numbers, GAUSSIAN), (["H", "TT", "HTH"], COIN), (ODD, LENGTH)
    pool, log_f = (numbers, FAINT) if faint else one_of(rng, *kinds)
    return some_tokens(rng, pool, n), some_positive(rng), log_f


def some_labels(rng: Generator, n: int) -> list[int]:
    return some_tokens(rng, inputs.some_names(rng, 1 + int(rng.integers(n + 1)), negative=False), n)


def student_case(rng: Generator, n: int, limits: tuple = (0.1, 20), scale: float = 1) -> tuple:
    centre = one_of(rng, 0, 20)
    x, m, *members = (scale * rng.normal(centre, 2, n + 2).round(1)).tolist()
    members = [*map(round, members)] if scale == 1 and rng.random() < 0.3 else members
    kappa, nu = inputs.some_positives(rng, 2, *limits)
    return x, members, one_of(rng, 0, m), kappa, nu, some_positive(rng, 0.1, 20) * scale**2


def seating_case(rng: Generator, most: int = 8, faint: bool = False) -> tuple:
    data, *rest = some_data(rng, some_size(rng, 2, most), faint)
    return int(rng.integers(len(data))), data, some_labels(rng, len(data)), *rest


def density_case(rng: Generator, n_samples: int, faint: bool = False) -> tuple:
    (x, *data), *rest = some_data(rng, some_size(rng, 2, 7), faint)
    samples = [some_labels(rng, len(data)) for _ in range(n_samples)]
    samples += [inputs.shuffled(rng, z) for z in samples]  # the same sizes, but other members
    return x, data, some_tokens(rng, samples, n_samples), *rest


def samples_case(rng: Generator) -> tuple:
    n = int(rng.integers(2, 9))
    return (some_tokens(rng, [some_labels(rng, n) for _ in range(6)], int(rng.integers(1, 10))),)


def split_case(rng: Generator, n: int, faint: bool = False) -> tuple:
    values, *rest = some_data(rng, n, faint)
    return values, [0, 1, *some_tokens(rng, (0, 1), n - 2)], *rest


def sweep_case(rng: Generator, most: int = 5, n_visits: int = 2) -> tuple:
    _, data, labels, *rest = seating_case(rng, most, faint=rng.random() < 0.25)
    return data, labels, inputs.some_order(rng, len(data), n_visits), *rest, RNG


NO_SIZES = "The tables are not weighted by their sizes."
NO_ALPHA = "alpha is not used."

EXERCISES = [
    Exercise(
        "log_student",
        Formula("An empty table", 1, student).on(
            cases=[(1, [], 0, 1, 2, 1)],
            draw=partial(student_case, n=0),
            n_drawn=15,
            mistakes={
                **not_logged(student, "density"),
                "The width leaves out the uncertainty about the mean, (kappa_n + 1) / kappa_n.": (
                    lambda x, members, m, _, nu, s: student(x, members, m, 1e12, nu, s)
                ),
            },
        ),
        Formula("A table with members", 2, student).on(
            cases=[(1, [2, 4], 0, 1, 2, 1), (0.5, [0], -1, 0.5, 3, 2), (3, [3, 3], 1, 2, 1, 1)],
            draw=lambda rng: student_case(rng, some_size(rng, 1, 6)),
            n_drawn=25,
            mistakes={
                "nu has not grown with the number of members.": expected.wrong_student,
                "u is divided by nu_n. The chapter's formula does not need that.": (
                    partial(expected.wrong_student, narrow=True)
                ),
            },
        ),
        Formula("A thousand members, outliers, and extreme priors", 1, student).on(
            cases=[(900, [1, 2] * 500, 0, 1, 2, 1), (1e-8, [0], 0, 1e-4, 1e4, 1e-14)],
            draw=lambda rng: student_case(rng, some_size(rng, 1, 1000), (), one_of(rng, 1e-6, 1e3)),
            n_drawn=6,
            slack=LOG_SLACK,
        ),
    ),
    Exercise(
        "seating_probabilities",
        Formula("Weighs every place", 3, seating).on(
            cases=[
                (2, FLIPS, [5, 5, 1], 1, COIN),
                (0, ["HT"], [3], 0.5, COIN),
                (0, [*FLIPS, "H"], [16, 16, 9, 10], 2, COIN),
                (3, ODD, [1, 0, 0, 1, 0], 2, LENGTH),
            ],
            draw=seating_case,
            n_drawn=30,
            mistakes={
                NO_SIZES: partial(seating, sizes=False),
                NO_ALPHA: lambda i, data, labels, _, log_f: seating(i, data, labels, 1, log_f),
                "Observation i is still at its table. Take it out first.": (
                    lambda i, data, z, *rest: seating(len(z), [*data, data[i]], [*z, 0], *rest)
                ),
            },
        ),
        Formula("Copes with tiny and zero likelihoods, and with a crowd", 1, seating).on(
            cases=[
                (0, ["a", "b", "a"], [0, 1, 2], 1, WORD),
                (1, ["a", "b", "a"], [0, 1, 2], 1e-30, WORD),
                (0, [200, 200, 200, -200], [0, 1, 1, 0], 1, GAUSSIAN),
                (290, [0, 0.5, 1] * 100, [0, 1, 2] * 100, 3, FAINTEST),
            ],
            draw=partial(seating_case, faint=True),
            n_drawn=4,
        ),
    ),
    Exercise(
        "log_density",
        Formula("One sample", 1, density).on(
            cases=[("HH", ["HH", "TT"], [[0, 0]], 1, COIN)],
            draw=partial(density_case, n_samples=1),
            n_drawn=20,
            slack=LOG_SLACK,
            mistakes={
                "The new observation could open a table.": partial(density, new=False),
                "This divides by N - 1 + alpha, but all N observations are seated.": (
                    lambda *case: density(*case) - math.log(1 - 1 / (len(case[1]) + case[3]))
                ),
            },
        ),
        Formula("Several samples", 1, density).on(
            cases=[("HH", FLIPS, [[0, 0, 1], [1, 0, 0], [0, 1, 2]], 1, COIN)],
            draw=lambda rng: density_case(rng, some_size(rng, 2, 5)),
            n_drawn=15,
            slack=LOG_SLACK,
            mistakes={
                "This averages the logarithms. Average the probabilities.": (
                    lambda x, data, zs, *rest: np.mean([density(x, data, [z], *rest) for z in zs])
                ),
                "This adds the samples' predictions. Average them.": (
                    lambda *case: density(*case) + math.log(len(case[2]))
                ),
            },
        ),
        Formula("Tiny likelihoods", 1, density).on(
            cases=[(99, [-99, 99], [[0, 0], [0, 1], [0, 0]], 1, FAINTEST)],
            draw=partial(density_case, n_samples=2, faint=True),
            n_drawn=3,
            tolerance=1e-9,
        ),
    ),
    Exercise(
        "summarise",
        Formula("The co-clustering matrix", 1, coclustering).on(
            cases=[([[0, 0, 0], [4, 4, 1], [0, 1, 2]],), ([[3]],), ([[0, 0], [0, 256]] * 150,)],
            draw=samples_case,
            n_drawn=20,
            view=lambda result, _: result[0],
            mistakes={
                "These are counts. Divide by the number of samples.": (
                    lambda samples: coclustering(samples) * len(samples)
                )
            },
        ),
        Property("The central sample", 2, expected.is_central).on(
            cases=[
                ([[0, 0, 0], [4, 4, 1], [0, 1, 2]],),
                ([[0, 0, 0, 0], [0, 0, 0, 0], [0, 1, 2, 3], [0, 0, 1, 2], [0, 1, 2, 2]],),
                ([[0] * 60, [*range(60)], [0, 1] * 30],),
            ],
            draw=samples_case,
            n_drawn=50,
        ),
    ),
    Exercise(
        "log_split_ratio",
        Formula("Only the anchors", 1, split_ratio).on(
            cases=[(["HH", "TT"], [0, 1], 2, COIN)],
            draw=partial(split_case, n=2),
            n_drawn=12,
            slack=LOG_SLACK,
            mistakes={NO_ALPHA: lambda values, sides, _, f: split_ratio(values, sides, 1, f)},
        ),
        Formula("Observations dealt in turn", 2, split_ratio).on(
            cases=[(["HH", "TT", "HH"], [0, 1, 0], 1, COIN), (ODD, [0, 1, 1, 0, 1], 2, LENGTH)],
            draw=lambda rng: split_case(rng, some_size(rng, 3, 8)),
            n_drawn=20,
            slack=LOG_SLACK,
            mistakes={
                "The split's proposal probability q is missing.": partial(split_ratio, power=0),
                "This multiplies by q. Divide by it.": partial(split_ratio, power=1),
                "In q, weigh the sides by their sizes.": partial(split_ratio, sizes=False),
            },
        ),
        Formula("A large table with tiny likelihoods", 1, split_ratio).on(
            cases=[
                ([0, 5, *[0.5, 0.2] * 99], [0, 1, *[0] * 198], 2, FAINTEST),
                ([-30, 30, -30, 30], [0, 1, 1, 0], 1, GAUSSIAN),  # deals of probability 1e-400
            ],
            draw=partial(split_case, n=6, faint=True),
            n_drawn=2,
            slack=1e-5,
        ),
    ),
    Exercise(
        "gibbs_sweep",
        Property("Moves only those in the order", 1, keeps_the_rest).on(
            cases=[(FLIPS, [5, 5, 1], [], 999, COIN, RNG), (["HT"], [0], [0], 1, COIN, RNG)],
            draw=partial(sweep_case, most=12, n_visits=4),
            n_drawn=20,
            repeats=3,
        ),
        UsesRng("Draws from rng", 1, cases=[([0, 0.5, 1], [0, 0, 0], [0, 1], 2, GAUSSIAN, RNG)]),
        Sampler("Reseats one observation", 2, sweep).on(
            cases=[([0.6, 0.2, 0.0, 0.4, -0.3, 1.4], [2, 2, 2, 2, 2, 1], [0], 4, GAUSSIAN, RNG)],
            draws=3000,
            glances=[
                *(
                    ([200, -200, 200, 0], [*z, 7], [0], 0.1, FAINT, RNG)
                    for z in [(0, 16, 9), (0, 9, 10)]
                ),
                *(([4, 4, -4], [0, 0, k], [0], 1e9, GAUSSIAN, RNG) for k in (1, 2, 3)),
                (["a", "b", "a"], [0, 1, 2], [1], 1e-30, WORD, RNG),
            ],
            glance_draws=40,
            view=keeps_the_rest,
            mistakes={
                NO_SIZES: partial(sweep, sizes=False),
                **expected.MISNAMED,
                NO_ALPHA: altered(sweep, 3, lambda _: 1),
            },
        ),
        Sampler("Reseats several in turn", 2, sweep).on(
            cases=[
                ([3.0, -1.0, 4.0], [0, 1, 1], [0, 2, 0, 2], 0.1, GAUSSIAN, RNG),
                (["a", "a"], [0, 1], [0, 1, 0], 8, WORD, RNG),
                ([0.0, 0.3, 0.6], [0, 1, 2], [2, 0], 0.3, GAUSSIAN, RNG),
            ],
            draws=2000,
            glances=[([0, 0, 0, 0], [1, 1, 1, 1], [3, 0, 1], 1e6, GAUSSIAN, RNG)],
            glance=sweep_case,
            view=keeps_the_rest,
            mistakes=out_of_order(sweep, "observations") | expected.MISNAMED,
            otherwise=CARRIED,
        ),
        Sampler("A restaurant too large to enumerate", 1, expected.sweep_by_word).on(
            cases=[(list("abcdef" * 3), list(range(6)) * 3, list(range(17, -1, -1)), 4, WORD, RNG)],
            draws=300,
            view=as_reseating,
        ),
        words=who_sits_together,
    ),
]
