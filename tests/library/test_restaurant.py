import math
import pickle
from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from npb_lib.restaurant import (
    Restaurant,
    _tables,
    enlarged,
    hyperparameters,
    log_seating_probability,
    make_restaurants,
    predictive,
    resample_concentration,
    resample_hyperparameters,
    seat,
    seat_at,
    seating,
    table_sizes,
    unseat,
    unseat_from,
)
from npb_lib.restaurant.likelihood import _log_product
from npb_lib.testing import assert_matches_exact


def seatings(n, discount, strength):
    """The probability of each multiset of table sizes, by following every arrival."""
    states = {(1,) if n else (): 1.0}
    for seated in range(1, n):
        after = defaultdict(float)
        for sizes, p in states.items():
            p /= seated + strength
            after[(*sizes, 1)] += p * (strength + discount * len(sizes))
            for k, size in enumerate(sizes):
                grown = sorted((*sizes[:k], size + 1, *sizes[k + 1 :]), reverse=True)
                after[tuple(grown)] += p * (size - discount)
        states = after
    return states


def story(sizes, discount, strength):
    """The probability of one seating, when its tables fill one after another."""
    p, seated = 1.0, 0
    for k, size in enumerate(sizes):
        for j in range(size):
            if seated:
                p = p * (j - discount if j else strength + k * discount) / (seated + strength)
            seated += 1
    return p


def fill(restaurants, restaurant, slot, sizes):
    for size in sizes:
        for reached in range(1, size + 1):
            seat_at(restaurants, restaurant, slot, reached)


def normalised(weights):
    return {state: weight / sum(weights.values()) for state, weight in weights.items()}


@pytest.mark.parametrize(("discount", "strength"), [(0, 3.0), (0.6, 1.0), (0.8, -0.5)])
def test_reseating_is_exact(rng, discount, strength):
    n, base = 7, 1.0  # with a base probability of 1, several customers may leave at once
    restaurants = make_restaurants([0], 1, n, discount=discount, strength=strength)
    fill(restaurants, 0, 0, [n])

    def step():
        for _ in range(3):
            unseat(restaurants, 0, 0, rng)
        for _ in range(3):
            seat(restaurants, 0, 0, base, rng)
        return tuple(table_sizes(restaurants, 0))

    assert_matches_exact(step, seatings(n, discount, strength), 20_000)


def test_a_hierarchy_is_exact(rng):
    """A parent and a child, with a second dish in each that takes up space."""
    base, discount, strength = 0.4, [0.3, 0.6], [2.0, 1.0]
    chain = make_restaurants([0, 1], 4, 20, discount=discount, strength=strength)
    fill(chain, 0, 0, [1])
    fill(chain, 1, 1, [5])
    fill(chain, 0, 2, [1])
    fill(chain, 1, 3, [2])

    def step():
        if unseat(chain, 1, 1, rng) == 1:
            unseat(chain, 0, 0, rng)
        if seat(chain, 1, 1, predictive(chain, 0, 0, base), rng) == 1:
            seat(chain, 0, 0, base, rng)
        return tuple(table_sizes(chain, 0)), tuple(table_sizes(chain, 1))

    def ways(n):
        return {sizes: round(p / story(sizes, 0, 1)) for sizes, p in seatings(n, 0, 1).items()}

    joint = {
        (top, low): n_top
        * n_low
        * story((*top, 1), discount[0], strength[0])
        * story((*low, 2), discount[1], strength[1])
        * base ** len(top)
        for low, n_low in ways(5).items()
        for top, n_top in ways(len(low)).items()
    }
    assert_matches_exact(step, normalised(joint), 60_000)


@pytest.mark.parametrize(
    ("function", "right", "wrong"),
    [
        (_tables.table_at, "table_size - discount", "table_size"),
        (seating.unseat, "rng.random() * dish.customers", "rng.random() * dish.tables"),
    ],
)
def test_reseating_test_catches_bugs(catches_bug, function, right, wrong):
    catches_bug(test_reseating_is_exact, function, right, wrong, discount=0.8, strength=-0.5)


def test_hierarchy_test_catches_a_bug(catches_bug):
    catches_bug(
        test_a_hierarchy_is_exact, seating.seating_weights, "total.tables) * base", "total.tables)"
    )


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 3)), max_size=150), st.integers(0, 99))
def test_any_history_agrees_with_plain_lists_and_can_be_undone(moves, seed):
    rng = np.random.default_rng(seed)
    discount, strength = [0.0, 0.5], [2.0, 0.5]
    restaurants = make_restaurants([0, 1], 4, len(moves), discount=discount, strength=strength)
    plain, history = [[], [], [], []], []
    for arrives, slot in [(True, slot) for _, slot in moves[::2]] + moves[1::2]:
        before = table_sizes(restaurants, slot)
        if arrives or not plain[slot]:
            size = seat(restaurants, slot // 2, slot, 0.5, rng)
            old, new, undo = size - 1, size, unseat_from
        else:
            size = unseat(restaurants, slot // 2, slot, rng)
            old, new, undo = size, size - 1, seat_at
        if old:
            plain[slot].remove(old)
        if new:
            plain[slot].append(new)
        assert table_sizes(restaurants, slot) == sorted(plain[slot], reverse=True)
        history.append((undo, slot, size, before))
    expected = sum(
        math.log(story(plain[2 * r] + plain[2 * r + 1], discount[r], strength[r])) for r in (0, 1)
    )
    assert log_seating_probability(restaurants) == pytest.approx(expected)
    for r in (0, 1):
        dishes = [(2 * r, 0.5), (2 * r + 1, 0.3), (-1, 0.2)]
        assert sum(predictive(restaurants, r, *dish) for dish in dishes) == pytest.approx(1)
    for undo, slot, size, before in reversed(history):
        undo(restaurants, slot // 2, slot, size)
        assert table_sizes(restaurants, slot) == before
    assert not restaurants.slots["first_bin"].any()
    assert not restaurants.totals["tables"].any()


def test_the_pool_holds_its_worst_case_and_says_when_it_is_full():
    restaurants = make_restaurants([0], 60, 250)
    for slot in range(50):
        fill(restaurants, 0, slot, [3, 2])
    with pytest.raises(ValueError, match="max_customers"):
        for slot in range(50, 60):
            fill(restaurants, 0, slot, [3, 2])


def test_enlarging_keeps_the_seating():
    restaurants = make_restaurants([0], 1, 6, strength=[1, 2])
    fill(restaurants, 0, 0, [3, 2, 1])
    restaurants = enlarged(restaurants, n_slots=2, max_customers=20, n_restaurants=2, level=1)
    fill(restaurants, 1, 1, [5, 4, 3, 2])
    assert [table_sizes(restaurants, slot) for slot in (0, 1)] == [[3, 2, 1], [5, 4, 3, 2]]
    expected = story([3, 2, 1], 0, 1) * story([5, 4, 3, 2], 0, 2)
    assert log_seating_probability(restaurants) == pytest.approx(math.log(expected))


@given(
    st.floats(-30, 30).map(math.exp),
    st.integers(0, 3000),
    st.sampled_from([0, 5e-324, 1e-12, 1e-3, 0.5, 1]),
)
def test_log_rising_is_accurate_at_any_scale(start, n, step):
    expected = math.fsum(math.log(start + i * step) for i in range(n))
    assert _log_product(np.array([[n + 1, 1]]), start, float(step)) == pytest.approx(
        expected, rel=1e-10, abs=1e-9
    )


LAYOUTS = [[4, 1, 1], [2, 2, 1, 1], [1], [6]]


def grid_posterior(discounts, strength_prior):
    """Which quarter of its prior the strength is in, and which third of (0, 1) the discount."""
    quantiles = (np.arange(2000) + 0.5) / 2000
    strengths = stats.gamma.ppf(quantiles, strength_prior[0], scale=1 / strength_prior[1])
    joint = Counter()
    for discount, prior in discounts:
        likelihood = math.prod(story(sizes, discount, strengths) for sizes in LAYOUTS)
        for quarter, mass in enumerate(likelihood.reshape(4, -1).sum(axis=1)):
            joint[quarter, int(3 * discount)] += prior * mass
    return normalised(joint), strengths.reshape(4, -1)[1:, 0]


def test_resampling_both_parameters_is_exact(rng):
    restaurants = make_restaurants([0] * 5, 4, 30, discount=0.5)
    for index, sizes in enumerate(LAYOUTS):
        fill(restaurants, index, index, sizes)
    grid = (np.arange(300) + 0.5) / 300
    exact, cuts = grid_posterior(zip(grid, stats.beta.pdf(grid, 2, 3), strict=True), (1.5, 2))

    def step():
        resample_hyperparameters(restaurants, rng, strength_prior=(1.5, 2), discount_prior=(2, 3))
        strength, discount = restaurants.levels[0].item()
        return int(np.searchsorted(cuts, strength)), int(3 * discount)

    assert_matches_exact(step, exact, 10_000)


def test_resampling_a_concentration_is_exact(rng):
    exact, cuts = grid_posterior([(0, 1)], (1.5, 2))
    customers, n_tables = [0, *map(sum, LAYOUTS)], [0, *map(len, LAYOUTS)]
    chain = [1.0]

    def step():
        chain.append(resample_concentration(chain[-1], customers, n_tables, rng, (1.5, 2)))
        return int(np.searchsorted(cuts, chain[-1])), 0

    assert_matches_exact(step, exact, 10_000)


def test_resampling_tests_catch_bugs(catches_bug):
    density = hyperparameters.log_density
    catches_bug(test_resampling_both_parameters_is_exact, density, "(a - 1)", "a")
    catches_bug(test_resampling_a_concentration_is_exact, density, "a * value", "(a - 1) * value")
    step = hyperparameters.slice_step
    catches_bug(test_resampling_a_concentration_is_exact, step, "1 - rng.random()", "0.5")


def test_resampling_leaves_what_has_no_prior_and_returns_the_log_probability(rng):
    restaurants = make_restaurants([0, 1], 2, 30, discount=[0, 0.4])
    fill(restaurants, 1, 0, [4, 2, 1])
    assert resample_hyperparameters(restaurants, rng) == pytest.approx(
        log_seating_probability(restaurants)
    )
    assert restaurants.levels["discount"].tolist() == [0, 0.4]
    strengths = restaurants.levels["concentration"].tolist()
    resample_hyperparameters(restaurants, rng, strength_prior=None, discount_prior=(1, 1))
    assert restaurants.levels["concentration"].tolist() == strengths != [1, 1]


def test_a_vague_prior_never_drives_the_concentration_to_zero(rng):
    concentration = 1e-99
    for _ in range(500):
        concentration = resample_concentration(concentration, 50, 1, rng, (1e-3, 1e-3))
        assert 0 < concentration < math.inf


def test_the_friendly_restaurant_grows_reuses_slots_and_pickles(rng):
    restaurant = Restaurant(3, 0.5, random_state=rng)
    words = rng.integers(150, size=600).tolist()
    opened = sum(restaurant.seat(word, 1 / 200) for word in words)
    opened -= sum(restaurant.unseat(word) for word in words[:500])
    opened += sum(restaurant.seat(word, 1 / 200) for word in range(150, 200))
    restaurant = pickle.loads(pickle.dumps(restaurant))
    eaten = {dish: sum(sizes) for dish, sizes in restaurant.tables.items()}
    assert eaten == Counter([*words[500:], *range(150, 200)])
    assert (restaurant.n_tables, restaurant.n_customers) == (opened, 150)
    restaurant.resample(discount_prior=(1, 1))
    assert sum(restaurant.predictive(word, 1 / 200) for word in range(200)) == pytest.approx(1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Restaurant(0), "greater than 0"),
        (lambda: Restaurant(1, 1), "less than 1"),
        (lambda: Restaurant(math.nan), "finite"),
        (lambda: Restaurant().seat("a", 1.5), "base"),
        (lambda: Restaurant().unseat("a"), "No customer"),
        (lambda: Restaurant(-0.1, 0.5).resample(), "A learnt concentration"),
        (lambda: Restaurant().resample((0, 1)), "strength_prior"),
        (lambda: make_restaurants([-1], 1, 1), "levels"),
        (lambda: make_restaurants([0, 2], 1, 1, strength=[1, 1]), "each of 3 levels"),
        (lambda: make_restaurants([0], 1, 2**31), "at most"),
        (lambda: unseat(make_restaurants([0], 1, 1), 0, 0, np.random.default_rng()), "No customer"),
        (lambda: resample_concentration(1, 3, 4, np.random.default_rng()), "can't fill"),
        (lambda: resample_concentration(1, 3.5, 1, np.random.default_rng()), "integers"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
