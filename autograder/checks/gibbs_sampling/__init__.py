"""Checks for chapter 3: Gibbs sampling."""

from functools import partial

import numpy as np
from numpy.random import Generator
from scipy.special import gammaln

from autograder.checks import inputs
from autograder.checks.common import CARRIED, LOG_SLACK
from autograder.checks.gibbs_sampling import expected
from autograder.checks.gibbs_sampling.expected import WHOLE_ALPHA, joint, shares, sweeps, tallies
from autograder.checks.inputs import one_of, some_size, uneven_weights
from autograder.toolkit import RNG, Exercise, Formula, Sampler, UsesRng
from autograder.toolkit.wording import changes
from npb_lib.finite_mixture import model

RAIDS, GANGS = np.array([[2, 0], [0, 1], [2, 0]]), np.array([0, 1, 0])


def some_state(rng: Generator, most: int = 3, size: int = 5, limits: tuple = (0.1, 20)) -> tuple:
    """Return counts, labels, n_components, alpha and eta."""
    n_documents, n_components, n_types = (int(rng.integers(size)) + 1 for _ in range(3))
    counts = inputs.some_counts(rng, (n_documents, n_types), most)
    labels = np.array(inputs.some_tokens(rng, range(n_components), n_documents))
    return counts, labels, n_components, *inputs.some_positives(rng, 2, *limits)


large_state = partial(some_state, most=2000, size=12, limits=(1e-6, 1e4))


def some_parameters(rng: Generator, most: int = 3) -> tuple:
    counts, _, n_components, *_ = some_state(rng, most)
    rows = [uneven_weights(rng, counts.shape[1]) for _ in range(n_components)]
    return counts, uneven_weights(rng, n_components), np.array(rows)


def some_update(rng: Generator, large: bool = False) -> tuple:
    counts, labels, *prior = large_state(rng) if large else some_state(rng)
    return counts, labels, int(rng.integers(len(labels))), *prior


def some_sweep(rng: Generator) -> tuple:
    counts, labels, *prior = some_state(rng, 30, 4, (1e-4, 100))
    return counts, labels, inputs.some_order(rng, len(labels), some_size(rng, 1, 2)), *prior, RNG


def some_large_sweep(rng: Generator) -> tuple:
    counts, labels = inputs.some_counts(rng, (24, 3), 3), rng.integers(3, size=24)
    return counts, labels, inputs.some_order(rng, 24)[:2], 3, 1, 0.5, RNG


def some_clear_sweep(rng: Generator) -> tuple:
    """Return long documents of three kinds, three of which have strayed to another component."""
    kinds = np.arange(36) % 3
    counts = rng.multinomial(3000, (0.1 + 0.7 * np.eye(3))[kinds])
    labels = np.concatenate([(kinds[:3] + rng.integers(1, 3)) % 3, kinds[3:]])
    return counts, labels, inputs.some_order(rng, 36), 3, 1, 0.5, RNG


def some_step(rng: Generator) -> tuple:
    size = some_size(rng, 1, 6)
    logs = one_of(rng, 0, -5000, 5000) + (one_of(rng, 1, 30, 2000) * rng.normal(size=size)).round(1)
    proposal = np.array([uneven_weights(rng, size, zeros=True) for _ in range(size)])
    return int(rng.integers(size)), logs, proposal, RNG


#: Long documents that are close calls, beside a short one that must not set the scale.
LONG = np.array([[2000, 1990], [1950, 2050], [2040, 1970], [1, 0]])
#: Long documents whose odds overflow a float.
CLEAR = np.array([[2700, 300], [600, 2400], [2650, 350]])
LOPSIDED = np.array([[0.0, 0.8, 0.2], [0.1, 0.3, 0.6], [0.7, 0.3, 0.0]])
ONE_WAY = np.array([[0.1, 0.4, 0.5], [0.5, 0.5, 0.0], [0.0, 0.5, 0.5]])

EXERCISES = [
    Exercise(
        "count_components",
        Formula("Counts documents and words", 2, tallies).on(
            cases=[(RAIDS, 2 * GANGS, 3), (0 * RAIDS, GANGS, 3), (20_000 * RAIDS, GANGS, 2)],
            draw=lambda rng: one_of(rng, some_state, large_state)(rng)[:3],
            mistakes={
                "Empty components at the end are missing. Return all n_components of them.": (
                    lambda x, z, _: tallies(x, z, z.max() + 1)
                ),
                "The first result counts words. It should count documents.": (
                    lambda *case: (tallies(*case)[1].sum(axis=1), tallies(*case)[1])
                ),
            },
        ),
        brackets="([",
    ),
    Exercise(
        "log_joint",
        Formula("Short documents", 3, joint).on(
            cases=[(RAIDS, GANGS, 2, 2, 1), (0 * RAIDS, GANGS, 3, 1, 1)],
            draw=some_state,
            slack=LOG_SLACK,
            mistakes={
                WHOLE_ALPHA: lambda x, z, k, alpha, eta: joint(x, z, k, k * alpha, eta),
                "This is p(x | z). The probability of the labels is missing.": (
                    lambda x, z, *prior: joint(x, z, *prior) - joint(0 * x, z, *prior)
                ),
                "This counts every order of the words. Leave out the multinomial coefficients.": (
                    lambda x, *rest: (
                        joint(x, *rest) + gammaln(x.sum(axis=1) + 1).sum() - gammaln(x + 1).sum()
                    )
                ),
            },
        ),
        Formula("Long documents, many documents, and extreme priors", 1, joint).on(
            cases=[
                (LONG, np.arange(4), 5, 1e-9, 1e-9),
                (RAIDS.repeat(300, 0), GANGS.repeat(300), 2, 1, 1),
            ],
            draw=large_state,
            n_drawn=8,
            slack=LOG_SLACK,
        ),
    ),
    Exercise(
        "responsibilities",
        Formula("Short documents", 2, shares).on(
            cases=[(RAIDS, np.array([0.5, 0.5]), np.array([[0.75, 0.25], [0.25, 0.75]]))],
            draw=some_parameters,
            mistakes={
                "The weights are left out.": lambda x, pi, phi: shares(x, np.ones_like(pi), phi),
                "A repeated word is counted only once.": lambda x, pi, phi: shares(x > 0, pi, phi),
                "These are not normalised. Each document's row must sum to 1.": (
                    lambda *case: np.exp(model.log_weights(*case))
                ),
            },
        ),
        Formula("Long documents, and tiny probabilities", 1, shares).on(
            cases=[
                (LONG, np.array([0.3, 0.7]), np.array([[0.51, 0.49], [0.49, 0.51]])),
                (CLEAR, np.array([0.3, 0.7]), np.array([[0.9, 0.1], [0.2, 0.8]])),
                (RAIDS, np.array([1e-200, 1]), np.array([[1e-200, 1], [2e-300, 1]])),
            ],
            draw=partial(some_parameters, most=2000),
            n_drawn=4,
        ),
    ),
    Exercise(
        "draw_parameters",
        UsesRng("Draws from rng", 1, cases=[(RAIDS, GANGS, 2, 2, 1, RNG)]),
        Sampler("Has the exact distribution", 3, expected.parameters).on(
            cases=[
                (np.array([[2, 0, 1], [0, 1, 0]]), np.array([1, 0]), 4, 1.5, 0.6, RNG),
                (np.array([[1, 0]]), np.array([1]), 2, 1, 2, RNG),
            ],
            draws=2400,
            glances=[(RAIDS, GANGS, 3, 1e-4, 0.05, RNG), (CLEAR, 0 * GANGS, 1, 1, 1, RNG)],
            glance=lambda rng: (*some_state(rng, 2000, 4, (0.05, 1000)), RNG),
            n_glanced=6,
            view=expected.as_vectors,
            signs={
                "Draw an empty component's words too, from the prior.": (
                    lambda draws, *_: all(any(len({*row}) == 1 for row in d[1:]) for d in draws)
                )
            },
            mistakes={
                WHOLE_ALPHA: lambda x, z, k, a, *rest: expected.parameters(x, z, k, k * a, *rest),
                "eta is the pseudocount of each word. Do not divide it by V.": (
                    lambda x, z, k, a, eta, _: expected.parameters(x, z, k, a, eta / x.shape[1], _)
                ),
                "The word probabilities come from the prior, and ignore the documents.": (
                    lambda x, *rest: expected.parameters(0 * x, *rest)
                ),
            },
        ),
        brackets="([",
    ),
    Exercise(
        "metropolis_hastings_step",
        UsesRng("Draws from rng", 1, cases=[(0, np.zeros(4), np.full((4, 4), 0.25), RNG)]),
        Sampler("Has the exact transition probabilities", 2, expected.steps).on(
            cases=[(state, np.log([4, 2, 1]).round(1), LOPSIDED, RNG) for state in range(3)],
            draws=3000,
            glances=[(0, np.array([0, 1]), np.array([[0, 1], [0.02, 0.98]]), RNG)],
            mistakes={
                "The ratio needs q(back) / q(forward).": (partial(expected.steps, power=0)),
                "The proposals' ratio is upside down.": partial(expected.steps, power=-1),
                "Even a move uphill may be rejected, once q is allowed for.": expected.uphill,
                "Every proposal is accepted.": lambda s, _, q, __: dict(enumerate(q[s])),
            },
        ),
        Sampler("Tiny probabilities and one-way proposals", 1, expected.steps).on(
            cases=[(0, np.array([-5000.0, -5001.0, -4999.0]), ONE_WAY, RNG)],
            draws=2000,
            glances=[
                *((s, np.array([-1000.0, -4000.0, -9000.0]), LOPSIDED, RNG) for s in (1, 2)),
                (0, np.array([-5000.0, 0.0]), np.array([[0, 1], [0, 1]]), RNG),
                (1, np.array([100.0, 0.0]), np.array([[1, 1e-60], [1, 0]]), RNG),
                (1, np.array([800.0, 0.0]), np.array([[1, 1e-300], [1, 0]]), RNG),
            ],
            glance=some_step,
            mistakes={
                "A move whose reverse could never be proposed is always rejected, however far "
                "uphill it goes. Add nothing to a probability of 0.": (
                    lambda s, logs, q, _: expected.steps(s, logs, q + 1e-12, _)
                )
            },
        ),
        words=lambda new, old, *_: f"{'stays at' if new == old else 'moves to'} state {new}",
    ),
    Exercise(
        "label_conditional",
        Formula("Short documents", 3, expected.conditional).on(
            cases=[
                (RAIDS, GANGS, 2, 2, 2, 1),
                (RAIDS[:1], GANGS[:1], 0, 3, 1, 1),
                (0 * RAIDS, GANGS, 1, 2, 1, 1),
            ],
            draw=some_update,
            n_drawn=30,
            mistakes=expected.UPDATE_MISTAKES,
        ),
        Formula(
            "Long documents and extreme priors, and leaves its arguments alone",
            1,
            expected.conditional,
        ).on(
            cases=[
                (LONG, np.array([0, 0, 1, 1]), 0, 2, 1, 1),
                (CLEAR, GANGS, 0, 2, 1, 1),
                (RAIDS, GANGS, 1, 3, 1e-6, 1e-6),
            ],
            draw=partial(some_update, large=True),
            n_drawn=6,
            keeps={"counts": 0, "labels": 1},
        ),
    ),
    Exercise(
        "collapsed_sweep",
        UsesRng("Draws from rng", 1, cases=[(RAIDS, GANGS, [1, 0], 3, 9, 9, RNG)]),
        Sampler("One update has the exact distribution", 2, sweeps).on(
            cases=[(np.array([[3, 1], [1, 0], [0, 2]]), np.array([1, 0, 1]), [0], 3, 1, 0.4, RNG)],
            draws=3000,
            glances=[(np.array([[0, 0], [1, 2]]), np.array([0, 2]), [0], 3, 0.01, 1, RNG)],
            mistakes=expected.SWEEP_MISTAKES,
        ),
        Sampler("A sweep has the exact transition probabilities", 2, sweeps).on(
            cases=[
                (np.array([[2, 0], [2, 1], [0, 2]]), GANGS, [1, 2, 0], 2, 1, 0.3, RNG),
                (
                    np.array([[0, 4], [2, 0], [0, 1]]),
                    np.array([1, 1, 0]),
                    [2, 0, 2, 1],
                    2,
                    1,
                    0.3,
                    RNG,
                ),
            ],
            draws=1500,
            glance=some_sweep,
            n_glanced=6,
            mistakes=expected.SWEEP_MISTAKES,
            otherwise=CARRIED,
        ),
        Sampler("So does one among many documents", 1, sweeps).on(draw=some_large_sweep, draws=300),
        Sampler("Long documents, and an empty order", 1, sweeps).on(
            cases=[(CLEAR, 0 * GANGS, [], 2, 2, 1, RNG)],
            draw=some_clear_sweep,
            draws=4,
            signs={"With an empty order, no label changes.": lambda _, *case: not case[2]},
        ),
        words=changes("document {} moves to component {}", 1),
    ),
]
