"""The buffet and its Gibbs sampler, against distributions that are written separately here."""

import itertools
import math
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from npb_lib.features import (
    draw_buffet,
    draw_popularities,
    gibbs,
    left_ordered,
    log_buffet_probability,
    model,
)
from npb_lib.features.model import Hyperparameters, Hyperprior
from npb_lib.testing import assert_geweke, assert_matches_exact, normalise_logs

ROWS = np.array([[1.3, -0.4], [1.9, 0.8], [0.2, 1.1]])


def columns(Z):
    return tuple(sorted(map(tuple, Z.T.astype(int).tolist())))


def matrices(n_rows, most):
    histories = list(itertools.product((0, 1), repeat=n_rows))[1:]
    for n in range(most + 1):
        for chosen in itertools.combinations_with_replacement(histories, n):
            yield np.array(chosen, dtype=int).reshape(n, n_rows).T


def log_prior(Z, alpha):
    """Each history has a Poisson number of dishes, independently of the others."""
    n, copies = len(Z), Counter(columns(Z))
    histories = list(itertools.product((0, 1), repeat=n))[1:]
    rates = [alpha / sum(h) / math.comb(n, sum(h)) for h in histories]
    return stats.poisson.logpmf([copies[h] for h in histories], rates).sum()


def log_likelihood(X, Z, sigma_x, sigma_a):
    """Each column of X is one Gaussian vector, with an N by N covariance."""
    covariance = sigma_a**2 * Z @ Z.T + sigma_x**2 * np.eye(len(X))
    return stats.multivariate_normal(cov=covariance).logpdf(X.T).sum()


def test_the_joint_probability(rng):
    for Z in matrices(3, 3):
        alpha, *sigmas = hyper = Hyperparameters(*rng.uniform(0.3, 2, 3))
        expected = log_prior(Z, alpha) + log_likelihood(ROWS, Z, *sigmas)
        assert model.log_joint(ROWS, Z, hyper) == pytest.approx(expected)


def test_the_buffet_is_exact(rng):
    exact = {columns(Z): math.exp(log_buffet_probability(Z, 0.9)) for Z in matrices(3, 3)}
    exact["more"] = 1 - sum(exact.values())

    def step():
        Z = draw_buffet(3, 0.9, rng)
        return columns(left_ordered(Z)) if Z.shape[1] <= 3 else "more"

    assert_matches_exact(step, exact, 20_000)


def test_the_buffet_test_catches_a_bug(catches_bug):
    catches_bug(test_the_buffet_is_exact, draw_buffet, "beta(1, firsts + 1)", "beta(1, firsts + 2)")


def test_the_stick_serves_as_the_buffet_does(rng):
    """Two customers share Poisson(alpha / 2) dishes."""
    exact = dict(enumerate(stats.poisson.pmf(range(20), 1.5 / 2)))

    def step():
        return int((rng.random((2, 60)) < draw_popularities(60, 1.5, rng)).all(axis=0).sum())

    assert_matches_exact(step, exact, 8000)


def test_the_stick_test_catches_a_bug(catches_bug):
    test = test_the_stick_serves_as_the_buffet_does
    catches_bug(test, draw_popularities, "alpha), 1, n_dishes", "alpha), 2, n_dishes")


def test_the_sweep_is_exact(rng, n_steps=40_000):
    hyper, Z = Hyperparameters(1.4, 0.6, 1.2), np.zeros((3, 0), dtype=bool)
    logs = {
        columns(Z): log_prior(Z, hyper.alpha) + log_likelihood(ROWS, Z, *hyper[1:])
        for Z in matrices(3, 4)
    }

    def step():
        nonlocal Z
        Z = gibbs.sweep(ROWS, Z, hyper, 4, rng)
        return columns(Z)

    assert_matches_exact(step, normalise_logs(logs), n_steps)


@pytest.mark.parametrize(
    ("function", "right", "wrong"),
    [
        (gibbs.draw_number_of_own, "hyper.alpha / len(buffet.Z)", "hyper.alpha"),
        (gibbs.redraw_row, "k, n_own, hyper", "k, 0, hyper"),
        (gibbs.redraw_shared_feature, "len(buffet.Z) - buffet.counts[k]", "len(buffet.Z)"),
        (gibbs.update_posterior, "step, row.error", "0.0, row.error"),
        (gibbs.draw_number_of_own, "rate / (j + 1)", "rate"),
    ],
)
def test_the_sweep_test_catches_a_bug(catches_bug, function, right, wrong):
    catches_bug(test_the_sweep_is_exact, function, right, wrong, n_steps=20_000)


def test_the_order_of_the_columns_leaves_no_bias(rng):
    """With two rows and many dishes, the number that they share shows a scan in fixed order."""
    X, hyper = np.array([[3.8] * 3, [1.5] * 3]), Hyperparameters(5.0, 0.3, 1.0)
    Z = np.ones((2, 1), dtype=bool)
    logs = {columns(Z): model.log_joint(X, Z, hyper) for Z in matrices(2, 5)}
    exact = Counter()
    for form, chance in normalise_logs(logs).items():
        exact[form.count((1, 1))] += chance

    def step():
        nonlocal Z
        Z = gibbs.sweep(X, Z, hyper, 5, rng)
        return int(Z.all(axis=0).sum())

    assert_matches_exact(step, exact, 20_000)


def test_a_scan_from_left_to_right_is_caught(catches_bug):
    test = test_the_order_of_the_columns_leaves_no_bias
    catches_bug(test, gibbs.redraw_row, "buffet.order[:n_shared]", "range(n_shared)")


def test_the_whole_sampler_passes_geweke(rng):
    rates = Hyperprior(1.0, 2.0, 0.5)

    def with_data(Z, hyper):
        A = rng.normal(0, hyper.sigma_a, (Z.shape[1], 2))
        return rng.normal(Z @ A, hyper.sigma_x), Z, hyper

    def forward():
        alpha, *precisions = rng.exponential(1 / np.array(rates))
        hyper = Hyperparameters(alpha, *np.power(precisions, -0.5))
        return with_data(draw_buffet(3, alpha, rng).astype(bool), hyper)

    def step(state):
        X, Z, hyper = state
        Z = gibbs.sweep(X, Z, hyper, 50, rng)
        return with_data(Z, model.resample_hyperparameters(X, Z, hyper, rates, rng))

    def statistics(state):
        X, Z, hyper = state
        return {**hyper._asdict(), "dishes": Z.shape[1], "ones": Z.sum(), "alike": X[0] @ X[1]}

    assert_geweke(forward, step, statistics, 16_000)


@pytest.mark.parametrize(
    ("function", "right", "wrong"),
    [
        (model.resample_hyperparameters, "harmonic_number(N)", "N"),
        (model.draw_weights, "root @ rng.standard_normal(mean.shape)", "0"),
    ],
)
def test_geweke_catches_a_bug(catches_bug, function, right, wrong):
    catches_bug(test_the_whole_sampler_passes_geweke, function, right, wrong)
