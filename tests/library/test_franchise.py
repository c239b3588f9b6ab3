import itertools
import math

import numpy as np
import pytest

from npb_lib.franchise import (
    ROOT,
    dish_probability,
    make_franchise,
    seat_customer,
    unseat_customer,
    with_capacity,
)
from npb_lib.testing import assert_matches_exact, normalise_logs

CONCENTRATIONS = [1.5, 0.7, 2.0]
BASE = [0.2, 0.8]
#: Unsigned Stirling numbers of the first kind.
STIRLING = {1: [1], 2: [1, 1], 3: [2, 3, 1], 4: [6, 11, 6, 1]}


def seatings(customers, tables, concentration):
    """The probability that so many customers, all of one dish, fill so many tables."""
    rising = math.prod(concentration + i for i in range(customers))
    return STIRLING[customers][tables - 1] * concentration**tables / rising


def test_reseating_three_levels_is_exact(rng):
    franchise = make_franchise([ROOT, 0, 1, 1], 2, 4, CONCENTRATIONS)
    guests = [2, 2, 2, 3]
    for restaurant in guests:
        seat_customer(franchise, restaurant, 0, BASE[0], rng)
    joint = {}
    for top, middle, leaf in itertools.product(range(1, 5), range(1, 5), range(1, 4)):
        if top <= middle <= leaf + 1:
            levels = zip([middle, leaf + 1, 3], [top, middle, leaf], CONCENTRATIONS, strict=True)
            probability = math.prod(seatings(*level) for level in levels) * BASE[0] ** top
            joint[top, middle, leaf] = math.log(probability)

    def step():
        for restaurant in guests:
            unseat_customer(franchise, restaurant, 0, rng)
            seat_customer(franchise, restaurant, 0, BASE[0], rng)
        return tuple(franchise.counts("tables")[:3, 0].tolist())

    assert_matches_exact(step, normalise_logs(joint), 10_000)


def test_the_reseating_test_catches_a_bug(catches_bug):
    right = "dish_probability(franchise, parent, dish, base)"
    catches_bug(test_reseating_three_levels_is_exact, seat_customer, right, "base")


def test_predictions_sum_to_one_and_survive_growth(rng):
    franchise = make_franchise([ROOT, 0, 0, 1], 2, 60, CONCENTRATIONS)
    guests = list(zip(rng.integers(4, size=60), rng.integers(2, size=60), strict=True))
    for restaurant, dish in guests:
        seat_customer(franchise, restaurant, dish, BASE[dish], rng)

    def predictions(franchise):
        return [[dish_probability(franchise, r, k, BASE[k]) for k in (0, 1)] for r in range(4)]

    before = predictions(franchise)
    assert np.sum(before, axis=1) == pytest.approx(1)
    franchise = with_capacity(franchise, 5, new_parents=[2])
    assert predictions(franchise) == before
    assert dish_probability(franchise, 4, 1, BASE[1]) == pytest.approx(before[2][1])
    continuous = [dish_probability(franchise, 3, k, base) for k, base in enumerate([0.0, 0.0, 1.0])]
    assert sum(continuous) == pytest.approx(1)
    for restaurant, dish in guests:
        unseat_customer(franchise, restaurant, dish, rng)
    assert not franchise.counts("customers").any()


@pytest.mark.parametrize("parents", [[], [0], [ROOT, 2, 0], [ROOT, -2], [ROOT, 0.5], [[ROOT]]])
def test_parents_must_form_a_tree(parents):
    with pytest.raises(ValueError, match="parent"):
        make_franchise(parents, 2, 10, 1.0)


def test_growth_adds_no_depth():
    with pytest.raises(ValueError, match="deeper"):
        with_capacity(make_franchise([ROOT, 0], 2, 10, 1.0), 2, new_parents=[1])
