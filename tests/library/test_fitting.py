import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import BaseEstimator, clone

from npb_lib.fitting import annealing_power, run_sweeps, side_by_side, spawn_rngs, start_or_continue


def interrupting(times):
    def sweep(number):
        for _ in range(times * (number == 2)):
            signal.raise_signal(signal.SIGINT)
        return number

    return sweep


def test_ctrl_c_finishes_the_sweep_and_keeps_the_trace():
    before = signal.getsignal(signal.SIGINT)
    with pytest.warns(UserWarning, match="after 3 of 10"):
        assert run_sweeps(interrupting(1), 10).tolist() == [0, 1, 2]
    assert signal.getsignal(signal.SIGINT) is before


def test_a_second_ctrl_c_interrupts():
    with pytest.raises(KeyboardInterrupt):
        run_sweeps(interrupting(2), 10)


def test_fitting_in_a_thread_with_progress(capsys):
    with ThreadPoolExecutor() as pool:
        assert pool.submit(run_sweeps, float, 3, progress=True).result().tolist() == [0, 1, 2]
    assert "3/3" in capsys.readouterr().err


@pytest.mark.parametrize("n_sweeps", [0, -1, 2.5, "10"])
def test_bad_numbers_of_sweeps(n_sweeps):
    with pytest.raises((ValueError, TypeError), match="n_sweeps"):
        run_sweeps(float, n_sweeps)


@given(st.integers(1, 200), st.integers(1, 20))
def test_annealing_climbs_to_one(n_sweeps, stages):
    powers = [annealing_power(number, n_sweeps, stages) for number in range(n_sweeps)]
    assert powers == sorted(powers)
    assert powers[0] > 0
    assert powers[-1] == 1


class Walk(BaseEstimator):
    """The smallest estimator with a chain."""

    def __init__(self, step=1.0, n_sweeps=3, warm_start=False):
        self.step, self.n_sweeps, self.warm_start = step, n_sweeps, warm_start

    def fit(self, data):
        run = start_or_continue(self, lambda: np.random.default_rng(0), data)
        self.trace_ = run.extend(lambda number: number + run.state.random(), self.n_sweeps)
        return self


def test_two_warm_fits_are_one_long_fit_even_across_a_pickle():
    word = "".join(["t", "o"])
    model = pickle.loads(pickle.dumps(Walk().fit([word, word]).set_params(warm_start=True)))
    model.set_params(n_sweeps=4).fit([word, "".join(["t", "o"])])
    assert model.trace_.tolist() == Walk(n_sweeps=7).fit([]).trace_.tolist()
    assert len(clone(model).fit([]).trace_) == 4
    assert len(model.set_params(warm_start=False).fit([]).trace_) == 4


def test_a_warm_start_refuses_other_data_or_settings_and_keeps_its_chain():
    model = Walk(warm_start=True).fit(np.arange(3))
    with pytest.raises(ValueError, match="the data and step changed"):
        model.set_params(step=2).fit(np.arange(1, 4))
    assert len(model.set_params(step=1).fit(np.arange(3)).trace_) == 6


def test_a_warm_start_accepts_an_equal_setting_made_of_arrays():
    model = Walk((np.zeros(2), 1.0, np.eye(2)), warm_start=True).fit([])
    assert len(model.set_params(step=(np.zeros(2), 1, np.eye(2))).fit([]).trace_) == 6


def test_a_chain_that_stopped_within_a_sweep_is_not_continued():
    model = Walk(warm_start=True).fit([])
    with pytest.raises(ValueError, match="n_sweeps"):
        model.set_params(n_sweeps=0).fit([])
    assert len(model.set_params(n_sweeps=1).fit([]).trace_) == 4
    with pytest.raises(KeyboardInterrupt):
        model._run.extend(lambda _: interrupting(2)(2), 1)
    with pytest.raises(ValueError, match="middle of a sweep"):
        model.fit([])
    assert len(model.set_params(warm_start=False).fit([]).trace_) == 1


def test_any_number_of_jobs_gives_one_result():
    def chain(rng):
        return run_sweeps(lambda _: rng.random(), 50).tolist()

    first, *others = (side_by_side(chain, spawn_rngs(1, 5), n_jobs) for n_jobs in (None, 2, -1))
    assert others == [first, first]
    assert len({trace[0] for trace in first}) == 5


def test_jobs_do_run_at_the_same_time():
    both = threading.Barrier(2, timeout=60)
    assert sorted(side_by_side(lambda _: both.wait(), "ab", n_jobs=2)) == [0, 1]


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_stops_every_chain_and_starts_no_more(n_jobs):
    def chain(index):
        def sweep(number):
            if (index, number) == (0, 2):
                signal.raise_signal(signal.SIGINT)
            return number

        return run_sweeps(sweep, 10**12)

    with pytest.warns(UserWarning, match="of 4 runs begun") as warned:
        traces = side_by_side(chain, range(4), n_jobs)
    assert len(warned) == 1
    assert 1 <= len(traces) <= n_jobs
    assert traces[0][:3].tolist() == [0, 1, 2]


@pytest.mark.parametrize("n_jobs", [0, 1.5, "2"])
def test_bad_numbers_of_jobs(n_jobs):
    with pytest.raises((ValueError, TypeError), match="n_jobs"):
        side_by_side(float, [1], n_jobs)
