"""Checks for chapter 15: the Indian buffet."""

import numpy as np

from autograder.checks import inputs
from autograder.checks.common import LOG_SLACK, altered, not_logged
from autograder.checks.indian_buffet import expected
from autograder.checks.indian_buffet.expected import MISTAKES, as_update, posterior, row_density
from autograder.toolkit import RNG, Exercise, Formula, Property, Sampler, UsesRng
from npb_lib.features.buffet import harmonic_number, left_ordered, log_buffet_probability


def matrix(*lines: str) -> np.ndarray:
    return np.array([list(map(int, row)) for row in lines], dtype=int)


def rows(*values: float) -> np.ndarray:
    return np.array(values, dtype=float)[:, None]


def some_sigmas(rng: np.random.Generator) -> tuple[float, float]:
    """Their ratio is bounded, since equal columns would otherwise magnify rounding errors."""
    return inputs.some_positive(rng, 0.25, 20), inputs.some_positive(rng, 0.05, 5)


def some_matrix(rng: np.random.Generator, low: int = 1, high: int = 5) -> np.ndarray:
    """Empty, full and equal columns are common, and so are those that differ in only one row."""
    n, n_columns = rng.integers(low, high + 1), inputs.some_size(rng, 2, 14)
    Z = (rng.random((n, 5)) < [0, 0.3, 0.5, 0.8, 1])[:, rng.integers(5, size=n_columns)]
    Z[inputs.one_of(rng, 0, n // 2, -1)] ^= rng.random(n_columns) < 0.3
    return Z.astype(int)


def some_data(rng: np.random.Generator, Z: np.ndarray) -> tuple:
    return rng.normal(1, 2, (len(Z), rng.integers(1, 5))).round(2), Z, *some_sigmas(rng)


def some_row(rng: np.random.Generator, width: int) -> tuple:
    size, scale = int(rng.integers(1, 5)), inputs.one_of(rng, 1, 1, 1e-5, 1000)
    x, mean, root = (rng.normal(size=s).round(1) for s in (width, (size, width), (size, size)))
    z, covariance = rng.integers(2, size=size), (root @ root.T + np.eye(size)).round(2)
    sigmas = [sigma * scale for sigma in some_sigmas(rng)]
    x *= scale * inputs.one_of(rng, 1, 1, 100)
    return x, z, inputs.some_size(rng, 0, 9), mean * scale, covariance * scale**2, *sigmas


def some_update(rng: np.random.Generator) -> tuple:
    Z = some_matrix(rng, 2, 6)[:, :4]
    Z, i = Z[:, Z.any(axis=0)], int(rng.integers(len(Z)))
    Z = np.insert(Z, [0] * rng.integers(3), np.arange(len(Z))[:, None] == i, axis=1)
    shared = np.flatnonzero(Z.sum(axis=0) - Z[i]).tolist()
    order = [shared[k] for k in inputs.some_order(rng, len(shared), 3)] if shared else []
    X = rng.normal(0, 2, (len(Z), inputs.one_of(rng, 1, 2, 9))).round(1)
    sigmas = inputs.one_of(rng, 0.3, 0.3, 1, 4), inputs.one_of(rng, 0.5, 1, 3)
    return X, Z, i, order, inputs.some_positive(rng, 0.01, 100), *sigmas, int(rng.integers(4)), RNG


def crowded(rng: np.random.Generator) -> tuple:
    Z = np.vstack([rng.integers(2, size=(7, 30)), np.ones((1, 30), dtype=int)])
    X = rng.normal(0, 2, (8, 2)).round(1)
    return X, Z, 3, rng.permutation(30).tolist(), 2, 0.7, 1.2, 2, RNG


PAIR, FOUR = rows(3, 2), np.array([[2.0, -1], [0.5, 0], [1, 1.5], [-1, 2.5]])
EXAMPLE = np.array([4.0]), np.array([1]), 2, np.array([[1.0]]), np.array([[3.0]]), 2, 1

#: Data that say nothing, and features that few and nearly all of 200 rows have.
MANY_ROWS = np.zeros((200, 1)), matrix(*["10"] * 198, "11", "01"), 199, [1, 0], 300, 50, 0.1, 4, RNG

EXERCISES = [
    Exercise(
        "left_order",
        Formula("A few customers", 2, left_ordered).on(
            cases=[(matrix("0011", "1001"),), (matrix("0", "0"),), (matrix("", ""),)],
            draw=lambda rng: (some_matrix(rng),),
            n_drawn=24,
            mistakes={
                "The largest column comes first, not last.": lambda Z: left_ordered(Z)[:, ::-1],
                "Row 0 is the most significant digit.": (lambda Z: left_ordered(Z[::-1])[::-1]),
            },
        ),
        Formula("Many customers", 1, left_ordered).on(
            cases=[(matrix(*["11"] * 70, "01"),)],
            draw=lambda rng: (some_matrix(rng, 100, 200),),
            n_drawn=16,
        ),
    ),
    Exercise(
        "log_buffet_prob",
        Formula("A few customers", 3, log_buffet_probability).on(
            cases=[(matrix("11", "00"), 2), (matrix("", ""), 1.5), (matrix("01110"), 0.5)],
            draw=lambda rng: (some_matrix(rng), inputs.some_positive(rng)),
            n_drawn=24,
            slack=LOG_SLACK,
            mistakes={
                "The factorials of the numbers of equal columns are missing.": (
                    lambda Z, alpha: log_buffet_probability(Z, alpha) + expected.log_orders(Z)
                ),
                "The factor exp(-alpha H_N) is missing.": (
                    lambda Z, a: log_buffet_probability(Z, a) + a * harmonic_number(len(Z))
                ),
                **not_logged(log_buffet_probability),
            },
        ),
        Formula("Thousands of customers", 1, log_buffet_probability).on(
            cases=[(matrix(*["111"] * 600, "010", *["000"] * 600), 2), (matrix("1" * 200), 150)],
            draw=lambda rng: (some_matrix(rng, 1500, 2000), inputs.some_positive(rng, 0.1, 9)),
            n_drawn=3,
        ),
    ),
    Exercise(
        "sample_buffet",
        Property("Returns a row for each customer, and no empty column", 1, expected.columns).on(
            cases=[(1, 0.5, RNG), (3, 0.1, RNG), (9, 2, RNG), (300, 3, RNG)], repeats=8
        ),
        UsesRng("Draws from rng", 1, cases=[(4, 2, RNG)]),
        Sampler("A few customers have the exact distribution", 2, expected.forms).on(
            cases=[(1, 1.7, RNG), (2, 1.4, RNG)],
            draw=lambda rng: (3, round(rng.uniform(0.5, 0.9), 2), RNG),
            draws=2000,
            glances=[(3, 0.001, RNG)],
            view=expected.as_form,
            signs={
                "Each old dish needs a random number of its own.": (
                    lambda seen, *_: ((1, 1), (1, 1)) in seen and ((1, 1), (1, 0)) not in seen
                )
            },
            mistakes={"alpha is not used.": altered(expected.forms, 1, lambda _: 1)},
        ),
        Sampler("So has a crowd", 1, expected.crowd).on(
            cases=[(16, 3, RNG)],
            draws=600,
            glances=[(4, 120, RNG), (150, 1, RNG)],
            glance_draws=40,
            view=expected.columns,
            mistakes=expected.CROWD_MISTAKES,
        ),
        words=expected.form_in_words,
    ),
    Exercise(
        "weight_posterior",
        Formula("A few rows", 2, posterior).on(
            cases=[
                (rows(3, 6), matrix("1", "1"), 2, 1),
                (PAIR, matrix("", ""), 1, 1),
                (PAIR, matrix("10", "00"), 0.5, 1000),
                (np.zeros((0, 3)), np.zeros((0, 2), dtype=int), 0.5, 3),
            ],
            draw=lambda rng: some_data(rng, some_matrix(rng)),
            n_drawn=20,
            slack=1e-8,
            mistakes={
                "sigma_x and sigma_a are standard deviations. Square them.": (
                    lambda X, Z, *sigmas: posterior(X, Z, *np.sqrt(sigmas))
                ),
                "sigma_x and sigma_a are swapped.": lambda X, Z, x, a: posterior(X, Z, a, x),
            },
        ),
        Formula("Thousands of rows", 1, posterior).on(
            draw=lambda rng: some_data(rng, rng.integers(2, size=(2000, 6))), n_drawn=2
        ),
    ),
    Exercise(
        "log_row_density",
        Formula("A short row", 2, row_density).on(
            cases=[EXAMPLE, (FOUR[0], matrix("")[0], 1, np.zeros((0, 2)), np.zeros((0, 0)), 1, 3)],
            draw=lambda rng: some_row(rng, int(rng.integers(1, 5))),
            n_drawn=30,
            slack=LOG_SLACK,
            mistakes={
                "Own features add to the variance.": altered(row_density, 2, lambda _: 0),
                "The uncertainty about the weights adds to the variance.": (
                    altered(row_density, 4, lambda covariance: 1e-30 * covariance)
                ),
            },
        ),
        Formula("A long row", 1, row_density).on(
            draw=lambda rng: some_row(rng, 2000), n_drawn=2, slack=1e-5
        ),
    ),
    Exercise(
        "gibbs_row",
        Property("Changes only what it should", 1, as_update).on(
            cases=[
                (PAIR[:1], matrix("11"), 0, [], 1, 1, 1, 1, RNG),
                (PAIR, matrix("", ""), 1, [], 9, 1, 2, 2, RNG),
                (FOUR, matrix("1001", "0101", "1010", "0001"), 2, [3, 3], 5, 1, 1, 0, RNG),
                (900 * FOUR, matrix("101", "110", "001", "100"), 1, [2, 0], 2, 0.5, 1, 3, RNG),
            ],
            repeats=20,
        ),
        UsesRng("Draws from rng", 1, cases=[(0 * PAIR, matrix("1", "1"), 0, [0], 2, 1, 1, 3, RNG)]),
        Sampler("Draws the number of own features", 2, expected.row_update).on(
            cases=[
                (PAIR[:1], matrix(""), 0, [], 0.9, 0.8, 1.5, 3, RNG),
                (rows(3, -1.5), matrix("10", "11"), 1, [], 3, 0.4, 1.4, 4, RNG),
            ],
            draws=1400,
            glances=[
                (rows(0), matrix("1"), 0, [], 30, 9, 0.1, 25, RNG),
                (rows(0, 9, 0), matrix("10", "01", "00"), 1, [], 0.01, 0.2, 3, 1, RNG),
            ],
            view=as_update,
            mistakes=MISTAKES,
        ),
        Sampler("Redraws shared features in order", 2, expected.row_update).on(
            cases=[
                (FOUR, matrix("01", "11", "01", "00"), 1, [1], 1, 1.2, 0.6, 0, RNG),
                (rows(2, 2.4), matrix("110", "001"), 1, [1, 0], 1, 0.3, 1.5, 0, RNG),
                (rows(1, 1, 1), matrix("00", "10", "01"), 0, [1, 0, 1], 1, 0.4, 2, 0, RNG),
            ],
            draws=1200,
            glances=[
                MANY_ROWS,
                (rows(9, 0), matrix("1" + "0" * 12, "0" + "1" * 12), 1, [0], 1, 0.3, 3, 0, RNG),
                (rows(2, 2, 2), matrix("00", "10", "01"), 0, [1, 0], 1, 0.1, 2, 0, RNG),
            ],
            view=as_update,
            mistakes=MISTAKES,
        ),
        Sampler("Does both", 1, expected.row_update).on(
            draw=some_update, n_drawn=10, draws=120, view=as_update, mistakes=MISTAKES
        ),
        Sampler("Handles many features", 1, expected.long_update).on(
            draw=crowded, draws=100, view=as_update
        ),
        words=expected.update_in_words,
    ),
]
