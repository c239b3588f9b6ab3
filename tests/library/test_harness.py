import runpy
import subprocess
import sys

import numpy as np
import pytest

from npb_lib.testing import (
    SamplerError,
    assert_geweke,
    assert_matches_exact,
    assert_never_falls,
    normalise_logs,
    planted_bug,
)


def sticky_chain(rng, probabilities, stay):
    fresh = iter(rng.choice(len(probabilities), 10**5, p=probabilities))
    state = 0

    def step():
        nonlocal state
        state = state if rng.random() < stay else next(fresh)
        return state

    return step


@pytest.mark.parametrize("stay", [0, 0.5, 0.9])
@pytest.mark.parametrize("n_states", [2, 30, 3000])
def test_correlated_right_chains_pass(rng, stay, n_states):
    exact = rng.dirichlet(np.full(n_states, 2.0))
    assert_matches_exact(sticky_chain(rng, exact, stay), dict(enumerate(exact)))


def test_a_slightly_hot_chain_fails_though_every_state_is_rare(rng):
    logs = dict(enumerate(rng.normal(size=3000)))
    hot = list(normalise_logs({state: 0.85 * log for state, log in logs.items()}).values())
    with pytest.raises(SamplerError, match="exact probability"):
        assert_matches_exact(sticky_chain(rng, hot, 0), normalise_logs(logs))


@pytest.mark.parametrize("stay", [0.9995, 1])
def test_a_chain_that_hardly_moves_fails(rng, stay):
    with pytest.raises(SamplerError):
        assert_matches_exact(sticky_chain(rng, [0.5, 0.5], stay), {0: 0.5, 1: 0.5})


def test_an_impossible_state_fails():
    with pytest.raises(SamplerError, match="impossible"):
        assert_matches_exact(lambda: 2, {0: 0.5, 1: 0.5, 2: 0})


def geweke_on_a_normal_mean(rng, shrink, spread):
    def with_data(mean):
        return mean, rng.normal(mean)

    assert_geweke(
        lambda: with_data(rng.normal()),
        lambda state: with_data(rng.normal(shrink * state[1], spread)),
        lambda state: {"mean": state[0], "positive": state[1] > 0},
    )


def test_geweke_passes_the_right_posterior(rng):
    geweke_on_a_normal_mean(rng, 0.5, 0.5**0.5)


@pytest.mark.parametrize(("shrink", "spread"), [(0.5, 0.5), (0.7, 0.5**0.5), (0.5, np.nan)])
def test_geweke_fails_a_wrong_posterior(rng, shrink, spread):
    with pytest.raises(SamplerError):
        geweke_on_a_normal_mean(rng, shrink, spread)


@pytest.mark.parametrize("trace", [[-3, -1, -1.001], [-3, np.nan], [-3]])
def test_a_falling_or_broken_objective_fails(trace):
    with pytest.raises(AssertionError):
        assert_never_falls(trace)


def double(x):
    return 2 * x


def test_a_planted_bug_is_removed_again():
    with planted_bug(double, "2 *", "3 *"):
        assert double(1) == 3
    assert double(1) == 2
    with pytest.raises(ValueError, match="0 times"), planted_bug(double, "absent", ""):
        pass


@pytest.mark.parametrize("settings", [[], ["line-length=30"], ["format.quote-style='single'"]])
def test_a_planted_bug_survives_a_reformat(tmp_path, settings):
    path = tmp_path / "sampler.py"
    path.write_text(
        "def weight(customers, discount):\n"
        '    left, unit = sum([customers, -discount]) * len("ab") + 0 * customers, (1,)  # sum([\n'
        "    total = left * unit[0] + customers * discount - customers * discount\n"
        "    return total\n"
    )
    options = [word for setting in settings for word in ("--config", setting)]
    subprocess.run([sys.executable, "-m", "ruff", "format", "-qn", *options, path], check=True)
    weight = runpy.run_path(str(path))["weight"]
    for right, wrong, result in [
        ('= sum([customers, -discount]) * len("ab")', "= customers", 3),
        ("total = left * unit[0] +", "total = 1 +", 1),
        ("sum([", "max([", 6),
    ]:
        with planted_bug(weight, right, wrong):
            assert weight(3, 1) == result
