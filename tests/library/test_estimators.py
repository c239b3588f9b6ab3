"""What every estimator promises: an example, a benchmark, a score, and one result for a seed."""

import importlib
import multiprocessing
import os
import pickle
import pkgutil
from concurrent.futures import ProcessPoolExecutor
from unittest import mock

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, clone

import npb_lib
from benchmarks.estimators import CASES

each_estimator = pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)


def class_of(case):
    return pkgutil.resolve_name(f"npb_lib.{case.name}")


def test_no_estimator_is_left_out():
    """An estimator has settings, and the base classes have none."""
    found = {
        value
        for module in pkgutil.walk_packages(npb_lib.__path__, "npb_lib.")
        for value in vars(importlib.import_module(module.name)).values()
        if isinstance(value, type) and issubclass(value, BaseEstimator)
        if value.__module__ == module.name and "__init__" in vars(value)
    }
    assert found == set(map(class_of, CASES))


@each_estimator
def test_its_docstring_has_an_example_that_fits_it(case):
    _, _, example = class_of(case).__doc__.partition(">>>")
    assert f"{class_of(case).__name__}(" in example
    assert ".fit(" in example


@each_estimator
def test_it_fits_and_has_a_score(case):
    data = case.smallest(10)
    assert np.isfinite(case.briefly(seed=0).fit(data).score(data[-3:]))


@pytest.mark.slow
@each_estimator
def test_a_clone_and_a_pickle_predict_the_same(case, rng):
    data, model = case.smallest(15), case.briefly(rng.integers(1000))
    settings = model.get_params()
    assert model.fit(data[:-3]) is model
    assert model.get_params() == settings
    assert not [name for name in vars(clone(model)) if name.endswith("_")]
    for twin in clone(model).fit(data[:-3]), pickle.loads(pickle.dumps(model)):
        np.testing.assert_equal(case.predict(twin, data[-3:]), case.predict(model, data[-3:]))


def summary(case, model, data):
    """Return the traces of a fit and its predictions, as plain text."""
    traces = [getattr(model, name, None) for name in ("log_joint_", "objective_")]
    with np.printoptions(threshold=10**9, precision=17):
        return repr([traces, case.predict(model, data[-3:])])


def one_by_one(items):
    array = np.empty(len(items), object)
    for index, item in enumerate(items):
        array[index] = item
    return array


CONTAINERS = {
    "tuples": lambda data: tuple(tuple(item) if type(item) is list else item for item in data),
    "a generator": lambda data: (item for item in data),
    "an array": one_by_one,
    "a series": lambda data: pd.Series(one_by_one(data), index=range(len(data), 0, -1)),
}
FOR_NUMBERS = {"lists": np.ndarray.tolist, "columns": np.asfortranarray, "a table": pd.DataFrame}


@pytest.mark.slow
@each_estimator
def test_the_container_makes_no_difference(case, rng):
    data, seed = case.smallest(10), rng.integers(1000)
    expected = summary(case, case.briefly(seed).fit(data), data)
    for name, contain in (FOR_NUMBERS if isinstance(data, np.ndarray) else CONTAINERS).items():
        assert summary(case, case.briefly(seed).fit(contain(data)), data) == expected, name


def refit_and_load(case, data, seed, saved):
    models = case.briefly(seed).fit(data), joblib.load(saved)
    return [summary(case, model, data) for model in models]


@pytest.fixture(scope="module")
def other_process():
    """A process in which strings hash differently, so that sets come in another order."""
    hash_seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        with mock.patch.dict(os.environ, PYTHONHASHSEED=hash_seed):
            pool.submit(int).result()
        yield pool


@each_estimator
def test_another_process_gets_the_same_from_the_seed_or_the_saved_model(
    case, rng, other_process, tmp_path
):
    data, seed = case.smallest(10), rng.integers(1000)
    model = case.briefly(seed).fit(data)
    joblib.dump(model, tmp_path / "model")
    found = other_process.submit(refit_and_load, case, data, seed, tmp_path / "model").result()
    assert found == [summary(case, model, data)] * 2


def having(setting):
    cases = [case for case in CASES if setting in case.briefly(seed=0).get_params()]
    return pytest.mark.parametrize("case", cases, ids=lambda case: case.name)


@pytest.mark.slow
@having("n_jobs")
def test_the_number_of_jobs_makes_no_difference(case, rng):
    data, seed = case.smallest(10), rng.integers(1000)
    one, two = (case.briefly(seed).set_params(n_jobs=n).fit(data) for n in (1, 2))
    assert summary(case, one, data) == summary(case, two, data)


@pytest.mark.slow
@having("warm_start")
def test_a_saved_chain_continues_as_the_original_does(case, rng):
    data = case.smallest(10)
    model = case.briefly(rng.integers(1000)).set_params(warm_start=True).fit(data)
    before, saved = summary(case, model, data), pickle.loads(pickle.dumps(model))
    assert summary(case, saved.fit(data), data) == summary(case, model.fit(data), data) != before
