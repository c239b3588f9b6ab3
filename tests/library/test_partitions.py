import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from npb_lib import partitions
from npb_lib.dirichlet_process import RandomDistribution
from npb_lib.partitions import (
    all_partitions,
    draw_partition,
    expected_tables,
    log_partition_probability,
    partition_of,
    table_count_distribution,
    tables_so_far,
)
from npb_lib.testing import assert_matches_exact

PARAMETERS = [(1.5, 0.0), (0.7, 0.5), (-0.4, 0.7)]


def by_arrival(z, alpha, discount):
    """The probability of a partition, one customer at a time."""
    p = 1.0
    for i in range(1, len(z)):
        company, n_tables = z[:i].count(z[i]), len(set(z[:i]))
        p *= (company - discount if company else alpha + discount * n_tables) / (i + alpha)
    return p


def exact(n, alpha, discount):
    return {z: by_arrival(z, alpha, discount) for z in all_partitions(n)}


def test_partitions_are_counted_by_the_bell_numbers():
    assert [len(set(all_partitions(n))) for n in range(8)] == [1, 1, 2, 5, 15, 52, 203, 877]
    assert all(partition_of(z) == z for z in all_partitions(5))


@pytest.mark.parametrize(("alpha", "discount"), PARAMETERS)
def test_draws_are_exact(rng, alpha, discount):
    def step():
        return tuple(draw_partition(5, alpha, discount, rng).tolist())

    assert_matches_exact(step, exact(5, alpha, discount), 16_000)


def test_draw_test_catches_a_bug(catches_bug):
    settings = {"alpha": 0.7, "discount": 0.5}
    catches_bug(test_draws_are_exact, partitions._arrive, " / (1 - discount)", "", **settings)


@pytest.mark.parametrize(("alpha", "discount"), PARAMETERS)
def test_the_stick_makes_the_same_partitions(rng, alpha, discount):
    def step():
        g = RandomDistribution(alpha, lambda rng: rng.random(), discount, rng)
        return partition_of(g.draw(4))

    assert_matches_exact(step, exact(4, alpha, discount), 8000)


@given(st.integers(0, 6), st.floats(0, 0.99), st.floats(-6, 12))
def test_closed_forms_agree_with_enumeration(n, discount, log_weight):
    alpha = 10**log_weight - discount
    by_tables = np.zeros(n + 1)
    for z, p in exact(n, alpha, discount).items():
        sizes = [z.count(k) for k in set(z)]
        assert log_partition_probability(sizes, alpha, discount) == pytest.approx(
            math.log(p), abs=1e-8
        )
        by_tables[len(sizes)] += p
    np.testing.assert_allclose(table_count_distribution(n, alpha, discount), by_tables, rtol=1e-8)
    assert expected_tables(n, alpha, discount) == pytest.approx(by_tables @ np.arange(n + 1))


@pytest.mark.parametrize(("alpha", "discount"), [*PARAMETERS, (3000.0, 0.0), (1e-9, 0.0)])
def test_the_distribution_of_tables_stays_accurate_for_a_crowd(alpha, discount):
    p = table_count_distribution(5000, alpha, discount)
    assert p.sum() == pytest.approx(1)
    assert p @ np.arange(5001) == pytest.approx(expected_tables(5000, alpha, discount))


def test_expected_tables_follows_the_gamma_formula():
    n, alpha, d = 10**6, 3.0, 0.6
    logs = [math.lgamma(x) for x in (alpha + 1, alpha + d + n, alpha + d, alpha + n)]
    formula = math.exp(logs[0] + logs[1] - logs[2] - logs[3]) / d - alpha / d
    assert expected_tables([[n, 0]], alpha, d).tolist() == [pytest.approx([formula, 0])]


def test_forecasts_average_to_the_prior_mean():
    p = table_count_distribution(6, 2.0, 0.4)
    mean = sum(p[t] * expected_tables(50, 2.0, 0.4, given=(6, t)) for t in range(1, 7))
    assert mean == pytest.approx(expected_tables(50, 2.0, 0.4))


def test_no_customers_need_no_tables():
    assert len(draw_partition(0, 1.0)) == len(tables_so_far([])) == len(expected_tables([], 1)) == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: all_partitions(12), "at most 11"),
        (lambda: draw_partition(-1, 1.0), "at least 0"),
        (lambda: draw_partition(5, 0.0), "alpha"),
        (lambda: table_count_distribution(10**6, 1.0), "at most"),
        (lambda: log_partition_probability([2, 0], 1.0), "1 or more"),
        (lambda: log_partition_probability([2.5], 1.0), "integers"),
        (lambda: log_partition_probability([[2, 1]], 1.0), "flat"),
        (lambda: expected_tables(9, 1.0, given=5), "must be a pair"),
        (lambda: expected_tables(2.5, 1.0), "integer"),
        (lambda: expected_tables(3, 1.0, given=(5, 2)), "at least 5"),
        (lambda: expected_tables(9, 1.0, given=(5, 6)), "can't fill"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()
