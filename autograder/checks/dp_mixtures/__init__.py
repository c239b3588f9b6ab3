"""Checks for chapter 7: Dirichlet process mixtures."""

import math
from functools import partial

import numpy as np

from autograder.checks.common import RENUMBERED, not_logged
from autograder.checks.dp_mixtures.expected import (
    as_partition,
    density,
    is_central,
    joint_ratio,
    leaves_the_rest,
    reseat_with_used_label,
    seating,
    seating_with_itself,
    split_ratio,
    student,
    student_with_narrow_u,
    student_with_old_nu,
    sweep,
    sweep_by_word,
)
from autograder.toolkit import RNG, Code, Exercise, Formula, Property, Sampler, UsesRng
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
FAINT = Code(GAUSSIAN.source + " - 5000")
#: Each table serves one word, as in chapter 6.
WORD = Code("lambda x, members: (0.0 if members[0] == x else -np.inf) if members else -1.0")


def numbers(rng: np.random.Generator, n: int) -> list[float]:
    return rng.normal(0, 1.2, n).round(1).tolist()


def some_labels(rng: np.random.Generator, n: int) -> list[int]:
    return rng.choice(rng.permutation(12)[:3], n).tolist()


def some_alpha(rng: np.random.Generator) -> float:
    return round(rng.uniform(0.3, 3), 1)


def student_case(rng: np.random.Generator, n: int) -> tuple:
    x, m = numbers(rng, 2)
    return x, numbers(rng, n), m, some_alpha(rng), some_alpha(rng), some_alpha(rng)


def seating_case(rng: np.random.Generator, log_f: Code = GAUSSIAN) -> tuple:
    n = int(rng.integers(3, 8))
    return int(rng.integers(n)), numbers(rng, n), some_labels(rng, n), some_alpha(rng), log_f


def density_case(rng: np.random.Generator, n_samples: int, log_f: Code = GAUSSIAN) -> tuple:
    x, *data = numbers(rng, int(rng.integers(3, 7)))
    return x, data, [some_labels(rng, len(data)) for _ in range(n_samples)], some_alpha(rng), log_f


def samples_case(rng: np.random.Generator) -> tuple:
    return ([some_labels(rng, 6) for _ in range(int(rng.integers(3, 7)))],)


def split_case(rng: np.random.Generator, n: int) -> tuple:
    return numbers(rng, n), [0, 1, *rng.integers(2, size=n - 2).tolist()], some_alpha(rng), GAUSSIAN


def large_split(rng: np.random.Generator) -> tuple:
    """The sides lie apart, so that the result is far from 0 and rounding cannot matter."""
    values, sides, alpha, _ = split_case(rng, 200)
    return np.add(values, np.multiply(sides, 5)).round(1).tolist(), sides, alpha, FAINT


def sweep_case(rng: np.random.Generator) -> tuple:
    order = rng.permutation(4)[:3].tolist()
    return numbers(rng, 4), some_labels(rng, 4), order, some_alpha(rng), GAUSSIAN, RNG


FLIPS = ["HH", "HH", "TT"]
NO_SIZES = "The tables are not weighted by their sizes."
NO_ALPHA = "alpha is not used."

EXERCISES = [
    Exercise(
        "log_student",
        Formula(
            "An empty table",
            1,
            student,
            cases=[(1, [], 0, 1, 2, 1)],
            draw=lambda rng: student_case(rng, 0),
            mistakes={
                **not_logged(student, "density"),
                "The width leaves out the uncertainty about the mean, (kappa_n + 1) / kappa_n.": (
                    lambda x, members, m, _, nu, s: student(x, members, m, 1e12, nu, s)
                ),
            },
        ),
        Formula(
            "A table with members",
            2,
            student,
            cases=[(1, [2, 4], 0, 1, 2, 1), (0.5, [3], -1, 0.5, 3, 2)],
            draw=lambda rng: student_case(rng, int(rng.integers(1, 6))),
            mistakes={
                "nu has not grown with the number of members.": student_with_old_nu,
                "u is divided by nu_n. The chapter's formula does not need that.": (
                    student_with_narrow_u
                ),
            },
        ),
        Formula("A thousand members", 1, student, draw=lambda r: student_case(r, 1000), n_drawn=2),
    ),
    Exercise(
        "seating_probabilities",
        Formula(
            "Weighs every place",
            3,
            seating,
            cases=[
                (2, FLIPS, [5, 5, 1], 1, COIN),
                (0, FLIPS, [9, 9, 2], 2, COIN),
                (0, ["HT"], [3], 0.5, COIN),
            ],
            draw=seating_case,
            mistakes={
                NO_SIZES: partial(seating, sizes=False),
                NO_ALPHA: lambda i, data, labels, _, log_f: seating(i, data, labels, 1, log_f),
                "Observation i is still at its table. Take it out first.": seating_with_itself,
            },
        ),
        Formula(
            "Copes with tiny and zero likelihoods",
            1,
            seating,
            cases=[(0, ["a", "b", "a"], [0, 1, 2], 1, WORD)],
            draw=partial(seating_case, log_f=FAINT),
            n_drawn=3,
        ),
    ),
    Exercise(
        "log_density",
        Formula(
            "One sample",
            1,
            density,
            cases=[("HH", ["HH", "TT"], [[0, 0]], 1, COIN)],
            draw=lambda rng: density_case(rng, 1),
            mistakes={
                "The new observation could open a table.": partial(density, new=False),
                "This divides by N - 1 + alpha, but all N observations are seated.": (
                    lambda x, data, samples, alpha, log_f: (
                        density(x, data, samples, alpha, log_f)
                        + math.log((len(data) + alpha) / (len(data) - 1 + alpha))
                    )
                ),
            },
        ),
        Formula(
            "Several samples",
            1,
            density,
            cases=[("HH", ["HH", "TT"], [[0, 0], [0, 1]], 1, COIN)],
            draw=lambda rng: density_case(rng, 3),
            mistakes={
                "This averages the logarithms. Average the probabilities.": (
                    lambda x, data, samples, *model: np.mean(
                        [density(x, data, [labels], *model) for labels in samples]
                    )
                ),
                "This adds the samples' predictions. Average them.": (
                    lambda *case: density(*case) + math.log(len(case[2]))
                ),
            },
        ),
        Formula(
            "Tiny likelihoods",
            1,
            density,
            draw=lambda rng: density_case(rng, 2, FAINT),
            n_drawn=3,
            tolerance=1e-9,
        ),
    ),
    Exercise(
        "summarise",
        Formula(
            "The co-clustering matrix",
            1,
            coclustering,
            cases=[([[0, 0, 0], [4, 4, 1], [0, 1, 2]],), ([[3]],)],
            draw=samples_case,
            view=lambda result, _: result[0],
            mistakes={
                "These are counts. Divide by the number of samples.": (
                    lambda samples: coclustering(samples) * len(samples)
                ),
            },
        ),
        Property(
            "The central sample",
            2,
            is_central,
            cases=[
                ([[0, 0, 0], [4, 4, 1], [0, 1, 2]],),
                ([[0, 0, 0, 0], [0, 0, 0, 0], [0, 1, 2, 3], [0, 0, 1, 2], [0, 1, 2, 2]],),
            ],
            draw=samples_case,
            n_drawn=20,
        ),
    ),
    Exercise(
        "log_split_ratio",
        Formula(
            "Only the anchors",
            1,
            split_ratio,
            cases=[(["HH", "TT"], [0, 1], 2, COIN)],
            draw=lambda rng: split_case(rng, 2),
            mistakes={NO_ALPHA: lambda values, sides, _, f: split_ratio(values, sides, 1, f)},
        ),
        Formula(
            "Observations dealt in turn",
            2,
            split_ratio,
            cases=[(["HH", "TT", "HH"], [0, 1, 0], 1, COIN)],
            draw=lambda rng: split_case(rng, int(rng.integers(4, 8))),
            mistakes={
                "The probability q of proposing this split is missing.": joint_ratio,
                "This multiplies by q. Divide by it.": (
                    lambda *case: 2 * joint_ratio(*case) - split_ratio(*case)
                ),
                "In q, the sides are not weighted by their sizes.": (
                    partial(split_ratio, sizes=False)
                ),
            },
        ),
        Formula(
            "A large table with tiny likelihoods",
            1,
            split_ratio,
            draw=large_split,
            n_drawn=1,
        ),
    ),
    Exercise(
        "gibbs_sweep",
        Property(
            "Moves only those in the order",
            1,
            leaves_the_rest,
            cases=[
                (FLIPS, [5, 5, 1], [], 1, COIN, RNG),
                (["HT"], [0], [0], 1, COIN, RNG),
                ([0.1, 0.2, 0.3, 0.4, 0.5], [0, 2, 2, 7, 7], [3, 0], 2, FAINT, RNG),
            ],
            repeats=20,
        ),
        UsesRng("Draws from rng", 1, cases=[([0, 0.5, 1], [0, 0, 0], [0, 1], 2, GAUSSIAN, RNG)]),
        Sampler(
            "Reseats one observation",
            2,
            sweep,
            cases=[([0.6, 0.2, 0.0, 0.4, -0.3, 1.4], [2, 2, 2, 2, 2, 1], [0], 4, GAUSSIAN, RNG)],
            draws=3000,
            view=as_partition,
            legend=RENUMBERED,
            mistakes={
                NO_SIZES: partial(sweep, sizes=False),
                "A new table gets a label that is in use. Labels may have gaps.": (
                    reseat_with_used_label
                ),
                NO_ALPHA: lambda data, labels, order, _, *rest: sweep(
                    data, labels, order, 1, *rest
                ),
            },
        ),
        Sampler(
            "Reseats several in turn",
            2,
            sweep,
            cases=[
                ([-1.5, 0.0, 1.5], [0, 0, 1], [2, 0, 1, 0], 0.3, GAUSSIAN, RNG),
                ([0.0, 0.3, 0.6], [0, 1, 2], [2, 0], 0.3, GAUSSIAN, RNG),
            ],
            draw=sweep_case,
            draws=2400,
            view=as_partition,
            legend=RENUMBERED,
            mistakes={
                "The observations are not visited in the given order.": (
                    lambda data, labels, order, *rest: sweep(data, labels, sorted(order), *rest)
                ),
            },
        ),
        Sampler(
            "A restaurant too large to enumerate",
            1,
            sweep_by_word,
            cases=[(list("abcdef" * 3), list(range(6)) * 3, list(range(17, -1, -1)), 4, WORD, RNG)],
            draws=500,
            view=as_partition,
        ),
    ),
]
