import math
import pickle
from collections import Counter

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from npb_lib import cache_model
from npb_lib.cache_model import CacheModel
from npb_lib.partitions import all_partitions
from npb_lib.testing import assert_matches_exact
from tests.library.test_partitions import by_arrival
from tests.library.test_restaurant import normalised

WORDS, BASE = "aababa", {"a": 0.5, "b": 0.3, "c": 0.2}


def log_base(word):
    return math.log(BASE[word])


def joint(words, alpha, discount):
    """The probability of the words and each number of tables, over seatings that fit the words."""
    by_tables = Counter()
    for z in all_partitions(len(words)):
        dishes = set(zip(z, words, strict=True))
        if len(dishes) == max(z) + 1:
            served = math.prod(BASE[word] for _, word in dishes)
            by_tables[len(dishes)] += np.mean(by_arrival(z, alpha, discount)) * served
    return by_tables


def test_tables_are_exact_while_both_parameters_are_learnt(rng):
    grid = (np.arange(100) + 0.5) / 100
    exact = normalised(joint(WORDS, -np.log1p(-grid)[:, None] / 0.5, grid))
    model = CacheModel(log_base, discount=None, alpha_prior=(1, 0.5), n_sweeps=8200)
    chain = model.set_params(random_state=rng).fit([list(WORDS)]).n_tables_
    assert_matches_exact(iter(chain).__next__, exact, 8000)


def test_the_exact_test_catches_a_bug(catches_bug):
    test = test_tables_are_exact_while_both_parameters_are_learnt
    catches_bug(test, cache_model._seat_all, "base[word]", "1.0")


@pytest.mark.slow
def test_predictions_are_the_posterior_mean_and_sum_to_one(rng):
    model = CacheModel(log_base, alpha=1, discount=0.6, n_sweeps=6000, random_state=rng)
    found = [model.fit([list(WORDS)]).prob("a"), model.prob("b"), model.prob("c")]
    exact = [joint(WORDS + w, 1, 0.6).total() / joint(WORDS, 1, 0.6).total() for w in BASE]
    assert found == pytest.approx(exact, abs=0.004)
    assert sum(found) == pytest.approx(1)


def test_the_log_joint_is_that_of_the_last_seating(rng):
    model = CacheModel(log_base, discount=None, n_sweeps=3, random_state=rng).fit([list(WORDS)])
    served = [(word, size) for word, sizes in model.tables_.items() for size in sizes]
    z = [k for k, (_, size) in enumerate(served) for _ in range(size)]
    seating = math.log(by_arrival(z, model.alphas_[-1], model.discounts_[-1]))
    assert model.log_joint_[-1] == pytest.approx(seating + sum(log_base(w) for w, _ in served))


def test_it_clones_pickles_and_repeats_itself():
    model = CacheModel(log_base, n_sweeps=5, random_state=1).fit([list(WORDS), []])
    with pytest.raises(NotFittedError):
        clone(model).prob("a")
    twin = clone(model).fit([list(WORDS)])
    assert pickle.loads(pickle.dumps(model)).prob("a") == twin.prob("a")


def test_a_base_that_underflows_still_scores(rng):
    model = CacheModel(lambda word: -5.0 * len(word), n_sweeps=4, random_state=rng)
    assert math.isfinite(model.fit([["x" * 500] * 2]).score([["y" * 500, "x" * 500]]))


@pytest.mark.parametrize(
    ("model", "texts", "message"),
    [
        (CacheModel(log_base), "abc", "lists of tokens"),
        (CacheModel(log_base), [[]], "no words"),
        (CacheModel(BASE), [["a"]], "function"),
        (CacheModel(BASE.get), [["a"]], r"log_base\('a'\)"),
        (CacheModel(log_base, alpha=0), [["a"]], "greater than 0"),
        (CacheModel(log_base, discount=1), [["a"]], "discount"),
    ],
)
def test_bad_input_names_its_cause(model, texts, message):
    with pytest.raises((ValueError, TypeError), match=message):
        model.fit(texts)
