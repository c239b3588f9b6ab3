"""Checks for chapter 15: the Indian buffet."""

import numpy as np

from autograder.checks.common import not_logged
from autograder.checks.indian_buffet.expected import (
    MISTAKES,
    as_form,
    as_update,
    columns,
    crowd,
    forms,
    log_orders,
    long_update,
    posterior,
    row_density,
    row_update,
)
from autograder.toolkit import RNG, Exercise, Formula, Property, Sampler, UsesRng
from npb_lib.features.buffet import harmonic_number, left_ordered, log_buffet_probability

UPDATE = "An outcome is shown as row i of the shared columns, then the number of its own."


def matrix(*lines: str) -> np.ndarray:
    return np.array([list(map(int, row)) for row in lines], dtype=int)


def rows(*values: float) -> np.ndarray:
    return np.array(values, dtype=float)[:, None]


def some_scale(rng: np.random.Generator) -> float:
    return round(rng.uniform(0.5, 2), 1)


def some_matrix(rng: np.random.Generator, low: int = 1, high: int = 5) -> np.ndarray:
    """Empty and equal columns are common, and so are columns that differ only at the end."""
    n = rng.integers(low, high + 1)
    Z = (rng.random((n, 4)) < [0, 0.3, 0.5, 0.8])[:, rng.integers(4, size=rng.integers(2, 9))]
    Z[-1] ^= rng.random(Z.shape[1]) < 0.3
    return Z.astype(int)


def some_data(rng: np.random.Generator, Z: np.ndarray) -> tuple:
    X = rng.normal(0, 2, (len(Z), rng.integers(1, 4))).round(3)
    return X, Z, some_scale(rng), some_scale(rng)


def some_row(rng: np.random.Generator, width: int) -> tuple:
    size = int(rng.integers(1, 5))
    x, mean, root = (rng.normal(size=s).round(1) for s in (width, (size, width), (size, size)))
    z, covariance = rng.integers(2, size=size), (root @ root.T + np.eye(size)).round(2)
    return x, z, int(rng.integers(4)), mean, covariance, some_scale(rng), some_scale(rng)


def some_update(rng: np.random.Generator) -> tuple:
    X, order = rng.normal(1, 1, (3, 2)).round(1), rng.permutation([0, 2, 3]).tolist()
    return X, matrix("1010", "0111", "1001"), 1, order, some_scale(rng), 0.8, 1.3, 2, RNG


def crowded(rng: np.random.Generator) -> tuple:
    Z = np.vstack([rng.integers(2, size=(7, 20)), np.ones((1, 20), dtype=int)])
    X = rng.normal(0, 2, (8, 2)).round(1)
    return X, Z, 3, rng.permutation(20).tolist(), 2, 0.7, 1.2, 2, RNG


PAIR, FOUR = rows(3, 2), np.array([[2.0, -1], [0.5, 0], [1, 1.5], [-1, 2.5]])
EXAMPLE = np.array([4.0]), np.array([1]), 2, np.array([[1.0]]), np.array([[3.0]]), 2, 1

EXERCISES = [
    Exercise(
        "left_order",
        Formula(
            "A few customers",
            2,
            left_ordered,
            cases=[(matrix("0011", "1001"),), (matrix("0", "0"),), (matrix("", ""),)],
            draw=lambda rng: (some_matrix(rng),),
            mistakes={
                "The largest column comes first, not last.": lambda Z: left_ordered(Z)[:, ::-1],
                "The first customer is the most significant digit.": (
                    lambda Z: left_ordered(Z[::-1])[::-1]
                ),
            },
        ),
        Formula(
            "Many customers",
            1,
            left_ordered,
            cases=[(matrix(*["11"] * 70, "01"),)],
            draw=lambda rng: (some_matrix(rng, 100, 200),),
        ),
    ),
    Exercise(
        "log_buffet_prob",
        Formula(
            "A few customers",
            3,
            log_buffet_probability,
            cases=[(matrix("11", "00"), 2), (matrix("", ""), 1.5), (matrix("01110"), 0.5)],
            draw=lambda rng: (some_matrix(rng), some_scale(rng)),
            mistakes={
                "The factorials of the numbers of equal columns are missing.": (
                    lambda Z, alpha: log_buffet_probability(Z, alpha) + log_orders(Z)
                ),
                "The factor exp(-alpha H_N) is missing.": (
                    lambda Z, a: log_buffet_probability(Z, a) + a * harmonic_number(len(Z))
                ),
                **not_logged(log_buffet_probability),
            },
        ),
        Formula(
            "Thousands of customers",
            1,
            log_buffet_probability,
            draw=lambda rng: (some_matrix(rng, 1500, 2000), some_scale(rng)),
            n_drawn=4,
        ),
    ),
    Exercise(
        "sample_buffet",
        Property(
            "Returns a row for each customer, and no empty column",
            1,
            columns,
            cases=[(1, 0.5, RNG), (3, 0.1, RNG), (9, 2, RNG), (300, 1, RNG)],
            repeats=20,
        ),
        UsesRng("Draws from rng", 1, cases=[(4, 2, RNG)]),
        Sampler(
            "A few customers have the exact distribution",
            2,
            forms,
            cases=[(1, 1.7, RNG), (2, 1.4, RNG)],
            draw=lambda rng: (3, round(rng.uniform(0.5, 0.9), 2), RNG),
            view=as_form,
            legend="Each matrix is shown as the list of its columns, in left-ordered form.",
            mistakes={"alpha is not used.": lambda n, _, rng: forms(n, 1, rng)},
        ),
        Sampler("So has a crowd", 1, crowd, cases=[(25, 3, RNG)], draws=800, view=columns),
    ),
    Exercise(
        "weight_posterior",
        Formula(
            "A few rows",
            2,
            posterior,
            cases=[
                (rows(3, 6), matrix("1", "1"), 2, 1),
                (PAIR, matrix("", ""), 1, 1),
                (np.zeros((0, 3)), np.zeros((0, 2), dtype=int), 0.5, 3),
            ],
            draw=lambda rng: some_data(rng, some_matrix(rng)),
            mistakes={
                "sigma_x and sigma_a are standard deviations. Square them.": (
                    lambda X, Z, *sigmas: posterior(X, Z, *np.sqrt(sigmas))
                ),
                "sigma_x and sigma_a are swapped.": lambda X, Z, x, a: posterior(X, Z, a, x),
            },
        ),
        Formula(
            "Thousands of rows",
            1,
            posterior,
            draw=lambda rng: some_data(rng, rng.integers(2, size=(2000, 6))),
            n_drawn=4,
        ),
    ),
    Exercise(
        "log_row_density",
        Formula(
            "A short row",
            2,
            row_density,
            cases=[EXAMPLE, (FOUR[0], matrix("")[0], 1, np.zeros((0, 2)), np.zeros((0, 0)), 1, 3)],
            draw=lambda rng: some_row(rng, int(rng.integers(1, 4))),
            mistakes={
                "The row's own features add to the variance.": (
                    lambda x, z, _, *rest: row_density(x, z, 0, *rest)
                ),
                "The uncertainty about the weights adds to the variance.": (
                    lambda x, z, n, mean, cov, *rest: row_density(x, z, n, mean, 0 * cov, *rest)
                ),
            },
        ),
        Formula("A long row", 1, row_density, draw=lambda rng: some_row(rng, 2000), n_drawn=4),
    ),
    Exercise(
        "gibbs_row",
        Property(
            "Changes only what it should",
            1,
            as_update,
            cases=[
                (PAIR[:1], matrix("11"), 0, [], 1, 1, 1, 1, RNG),
                (PAIR, matrix("", ""), 1, [], 9, 1, 2, 2, RNG),
                (FOUR, matrix("1001", "0101", "1010", "0001"), 2, [3, 3], 5, 1, 1, 0, RNG),
                (900 * FOUR, matrix("101", "110", "001", "100"), 1, [2, 0], 2, 0.5, 1, 3, RNG),
            ],
            repeats=40,
        ),
        UsesRng("Draws from rng", 1, cases=[(0 * PAIR, matrix("1", "1"), 0, [0], 2, 1, 1, 3, RNG)]),
        Sampler(
            "Draws the number of own features",
            2,
            row_update,
            cases=[
                (PAIR[:1], matrix(""), 0, [], 0.9, 0.8, 1.5, 3, RNG),
                (rows(3, -1.5), matrix("10", "11"), 1, [], 3, 0.4, 1.4, 4, RNG),
            ],
            draws=2400,
            view=as_update,
            legend=UPDATE,
            mistakes=MISTAKES,
        ),
        Sampler(
            "Redraws shared features in order",
            2,
            row_update,
            cases=[
                (FOUR, matrix("01", "11", "01", "00"), 1, [1], 1, 1.2, 0.6, 0, RNG),
                (rows(2, 2.4), matrix("110", "001"), 1, [1, 0], 1, 0.3, 1.5, 0, RNG),
                (rows(1, 1, 1), matrix("00", "10", "01"), 0, [1, 0, 1], 1, 0.4, 2, 0, RNG),
            ],
            draws=2400,
            view=as_update,
            legend=UPDATE,
            mistakes=MISTAKES,
        ),
        Sampler(
            "Does both",
            1,
            row_update,
            draw=some_update,
            draws=1500,
            view=as_update,
            legend=UPDATE,
        ),
        Sampler("Handles many features", 1, long_update, draw=crowded, draws=300, view=as_update),
    ),
]
