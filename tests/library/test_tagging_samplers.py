"""The samplers against posteriors that are enumerated from separately written joints."""

import math
from collections import Counter
from functools import cache
from itertools import pairwise, product

import numpy as np
import pytest
from scipy import integrate, special

from npb_lib.tagging import gibbs, splitting
from npb_lib.tagging.gibbs import CollapsedGibbs
from npb_lib.tagging.infinite import PRIORS, InfiniteSampler
from npb_lib.testing import assert_matches_exact, normalise_logs

WORDS = np.array([0, 1, 1, 2, 0, 2, 0], dtype=np.int32)
SETTINGS = {"alpha": 2.0, "gamma": 1.5, "eta": 0.4}


def paths(n_states):
    return product(*[range(1, n_states + 1) if word else [0] for word in WORDS])


def urns(pairs, pseudocount, n_options):
    """The probability of drawing each pair's second from the urn that its first names."""
    seen, drawn, probability = Counter(), Counter(), 1.0
    for urn, ball in pairs:
        probability *= (seen[urn, ball] + pseudocount) / (drawn[urn] + n_options * pseudocount)
        seen[urn, ball] += 1
        drawn[urn] += 1
    return probability


def of_words(path, eta):
    return urns([pair for pair in zip(path, WORDS, strict=True) if pair[0]], eta, 2)


def finite_joint(path):
    return math.log(urns(pairwise(path), 0.3, 3) * of_words(path, 0.4))


def finite_sampler_is_exact(rng):
    sampler = CollapsedGibbs(WORDS, 2, 0.3, 0.4, rng)
    urns = gibbs.make_urns(sampler.counts, sampler.prior, 0.4)

    def step():
        gibbs.sweep_tokens(urns, WORDS, sampler.states, rng, 1, -1)
        return tuple(sampler.states.tolist())

    assert_matches_exact(step, normalise_logs({path: finite_joint(path) for path in paths(2)}))


def test_the_finite_sampler_is_exact(rng):
    finite_sampler_is_exact(rng)


def test_the_finite_trace_is_the_joint(rng):
    sampler = CollapsedGibbs(WORDS, 2, 0.3, 0.4, rng)
    for _ in range(10):
        assert sampler.sweep() == pytest.approx(finite_joint(sampler.states.tolist()))


@pytest.mark.parametrize(
    ("right", "wrong"),
    [(" + same_move_twice", ""), ("urns.total_eta", "urns.eta")],
)
def test_a_bug_in_the_token_move_is_caught(catches_bug, right, wrong):
    catches_bug(finite_sampler_is_exact, gibbs.state_weight, right, wrong)


def canonical(path):
    names = {}
    return tuple(names.setdefault(state, len(names)) for state in path)


@cache
def stirling(n, t):
    """The number of ways to seat n customers at t round tables."""
    return int(n == t) if n * t == 0 else stirling(n - 1, t - 1) + (n - 1) * stirling(n - 1, t)


def infinite_joint(path, average):
    """Sum the franchise's joint over its tables. `average(name, f)` deals with one setting."""
    moves, sizes, total = Counter(pairwise(path)), Counter(path[:-1]), 0.0
    for tables in product(*[range(1, n + 1) for n in moves.values()]):
        at_root, n_tables = Counter({0: 1}), sum(tables)
        for (_, dish), t in zip(moves, tables, strict=True):
            at_root[dish] += t
        total += (
            math.prod(map(stirling, moves.values(), tables))
            * math.prod(math.factorial(t - 1) for t in at_root.values())
            * average(
                "alpha", lambda a, t=n_tables: a**t / special.poch(a, [*sizes.values()]).prod()
            )
            * average("gamma", lambda g, t=n_tables: g ** len(sizes) / special.poch(g, t + 1))
        )
    return math.log(total * average("eta", lambda eta: of_words(path, eta)))


def infinite_posterior(average):
    return normalise_logs({p: infinite_joint(p, average) for p in set(map(canonical, paths(4)))})


def infinite_sampler_is_exact(rng, move):
    sampler = InfiniteSampler(WORDS, 2, SETTINGS, 100, range(0), rng)

    def step():
        getattr(sampler, move)()
        sampler.drop_empty_states()
        sampler.draw_weights(sampler.draw_tables())
        return canonical(sampler.states.tolist())

    assert_matches_exact(step, infinite_posterior(lambda name, f: f(SETTINGS[name])), 12_000)


@pytest.mark.parametrize("move", ["resample_tokens", "split_or_merge"])
def test_each_move_of_the_infinite_sampler_is_exact(rng, move):
    infinite_sampler_is_exact(rng, move)


@pytest.mark.parametrize(
    ("move", "function", "right", "wrong"),
    [
        ("resample_tokens", InfiniteSampler.draw_tables, "[BOUNDARY] += 1", "[BOUNDARY] += 9"),
        ("resample_tokens", InfiniteSampler.resample_tokens, "[piece, rest]", "[piece, 0]"),
        ("split_or_merge", splitting.log_weight_factor, " / weights.sum()", ""),
        ("split_or_merge", splitting._deal, "return log_probability", "return 0.0"),
    ],
)
def test_a_bug_in_the_infinite_sampler_is_caught(catches_bug, move, function, right, wrong):
    catches_bug(infinite_sampler_is_exact, function, right, wrong, move=move)


def learning_the_settings_is_exact(rng):
    """The state is a tagging's number of states, and which settings are below their medians."""
    medians = {name: math.log(2) / rate for name, (_, rate) in PRIORS.items()}
    exact = Counter()
    for lows in product([False, True], repeat=3):

        def average(name, f, low=dict(zip(PRIORS, lows, strict=True))):  # noqa: B006, B008
            rate, ends = PRIORS[name][1], (0, medians[name]) if low[name] else (medians[name], 999)
            return integrate.quad(lambda x: f(x) * math.exp(-rate * x), *ends, epsrel=1e-4)[0]

        for path in set(map(canonical, paths(4))):
            exact[max(path), *lows] += math.exp(infinite_joint(path, average))
    sampler = InfiniteSampler(WORDS, 2, dict.fromkeys(PRIORS), 100, range(0), rng)

    def step():
        sampler.sweep()
        for _ in range(2):
            sampler.draw_eta()
        return sampler.n_states, *(getattr(sampler, name) < medians[name] for name in PRIORS)

    assert_matches_exact(step, {key: p / exact.total() for key, p in exact.items()}, 12_000)


def test_learning_the_settings_is_exact(rng):
    learning_the_settings_is_exact(rng)


def test_a_wrong_jacobian_of_eta_is_caught(catches_bug):
    function = InfiniteSampler.draw_eta
    catches_bug(learning_the_settings_is_exact, function, "shape * np", "(shape + 1) * np")


def test_a_deal_is_scored_as_it_is_drawn(rng):
    anchors, beta = np.array([2, 5]), rng.dirichlet([3] * 4)
    model = splitting.Model(WORDS, np.flatnonzero(WORDS), **SETTINGS)

    def run(states, draw):
        return splitting.deal(model, states, beta, anchors, draw, rng)

    def step():
        states = np.array([0, 1, 1, 1, 0, 2, 0], np.int32)
        run(states, True)
        return tuple(states.tolist())

    possible = [path for path in paths(2) if (path[2], path[5]) == (1, 2)]
    exact = {path: math.exp(run(np.array(path, np.int32), False)) for path in possible}
    assert_matches_exact(step, exact, 10_000)
