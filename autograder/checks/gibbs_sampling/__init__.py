"""Checks for chapter 3: Gibbs sampling."""

from functools import partial

import numpy as np
from scipy.special import gammaln

from autograder.checks.gibbs_sampling.expected import (
    SWEEP_MISTAKES,
    UPDATE_MISTAKES,
    WHOLE_ALPHA,
    Array,
    as_vectors,
    conditional,
    joint,
    parameters,
    shares,
    sweeps,
    tallies,
    transitions,
)
from autograder.toolkit import RNG, Exercise, Formula, Sampler, UsesRng
from npb_lib.finite_mixture import model

RAIDS, GANGS = np.array([[2, 0], [0, 1], [2, 0]]), np.array([0, 1, 0])


def some_state(rng: np.random.Generator, length: int = 4, n_documents: int = 0) -> tuple:
    """Return counts, labels, n_components, alpha and eta."""
    n_documents = n_documents or int(rng.integers(2, 6))
    n_components, n_types = rng.integers(2, 5, size=2).tolist()
    lengths = rng.integers(length // 4, length + 1, size=n_documents)
    counts = rng.multinomial(lengths, rng.dirichlet(np.full(n_types, 3.0)))
    labels = rng.integers(n_components, size=n_documents)
    alpha, eta = rng.uniform(0.3, 3, size=2).round(1).tolist()
    return counts, labels, n_components, alpha, eta


def some_parameters(rng: np.random.Generator, length: int = 4) -> tuple:
    counts, _, n_components, *_ = some_state(rng, length)

    def hundredths(size: int) -> Array:
        return (1 + rng.multinomial(100 - size, np.full(size, 1 / size))) / 100

    rows = [hundredths(counts.shape[1]) for _ in range(n_components)]
    return counts, hundredths(n_components), np.array(rows)


def some_update(rng: np.random.Generator, length: int = 4) -> tuple:
    counts, labels, *prior = some_state(rng, length)
    return counts, labels, int(rng.integers(len(labels))), *prior


def some_large_sweep(rng: np.random.Generator) -> tuple:
    counts, labels, *prior = some_state(rng, n_documents=24)
    return counts, labels, rng.permutation(24)[:2].tolist(), *prior, RNG


def some_clear_sweep(rng: np.random.Generator) -> tuple:
    """Return long documents of three kinds, three of which have strayed to another component."""
    kinds = np.arange(36) % 3
    counts = rng.multinomial(3000, (0.1 + 0.7 * np.eye(3))[kinds])
    labels = np.concatenate([(kinds[:3] + rng.integers(1, 3)) % 3, kinds[3:]])
    return counts, labels, rng.permutation(36).tolist(), 3, 1, 0.5, RNG


def some_step(rng: np.random.Generator) -> tuple:
    proposal = (1 + rng.multinomial(16, [0.25] * 4, size=4)) / 20
    return int(rng.integers(4)), rng.normal(size=4).round(1), proposal, RNG


#: Long documents that are close calls, beside a short one that must not set the scale.
LONG = np.array([[2000, 1990], [1950, 2050], [2040, 1970], [1, 0]])
#: Long documents whose odds overflow a float.
CLEAR = np.array([[2700, 300], [600, 2400], [2650, 350]])
LOPSIDED = np.array([[0.0, 0.8, 0.2], [0.1, 0.3, 0.6], [0.7, 0.3, 0.0]])
ONE_WAY = np.array([[0.1, 0.4, 0.5], [0.5, 0.5, 0.0], [0.0, 0.5, 0.5]])

EXERCISES = [
    Exercise(
        "count_components",
        Formula(
            "Counts documents and words",
            2,
            tallies,
            cases=[(RAIDS, np.array([0, 2, 0]), 3), (RAIDS, GANGS, 3), (RAIDS, 0 * GANGS, 1)],
            draw=lambda rng: some_state(rng)[:3],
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
        Formula(
            "Short documents",
            3,
            joint,
            cases=[
                (RAIDS, GANGS, 2, 2, 1),
                (0 * RAIDS, GANGS, 3, 1, 1),
                (RAIDS, 0 * GANGS, 1, 1, 2),
            ],
            draw=some_state,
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
        Formula("Long documents", 1, joint, draw=partial(some_state, length=5000), n_drawn=4),
    ),
    Exercise(
        "responsibilities",
        Formula(
            "Short documents",
            2,
            shares,
            cases=[
                (RAIDS, np.array([0.5, 0.5]), np.array([[0.75, 0.25], [0.25, 0.75]])),
                (np.array([[0, 0]]), np.array([0.9, 0.1]), np.array([[0.5, 0.5], [0.2, 0.8]])),
            ],
            draw=some_parameters,
            mistakes={
                "The weights are left out.": lambda x, pi, phi: shares(x, np.ones_like(pi), phi),
                "A word that occurs several times is counted only once.": (
                    lambda x, pi, phi: shares(x > 0, pi, phi)
                ),
                "These are not normalised. Each document's row must sum to 1.": (
                    lambda *case: np.exp(model.log_weights(*case))
                ),
            },
        ),
        Formula(
            "Long documents",
            1,
            shares,
            cases=[
                (LONG, np.array([0.3, 0.7]), np.array([[0.51, 0.49], [0.49, 0.51]])),
                (CLEAR, np.array([0.3, 0.7]), np.array([[0.9, 0.1], [0.2, 0.8]])),
            ],
            draw=partial(some_parameters, length=5000),
            n_drawn=4,
        ),
    ),
    Exercise(
        "draw_parameters",
        UsesRng("Draws from rng", 1, cases=[(RAIDS, GANGS, 2, 2, 1, RNG)]),
        Sampler(
            "Has the exact distribution",
            3,
            parameters,
            cases=[
                (np.array([[2, 0, 1], [0, 1, 0]]), np.array([1, 0]), 3, 1.5, 0.6, RNG),
                (np.array([[1, 0]]), np.array([0]), 2, 1.6, 2, RNG),
            ],
            draw=lambda rng: (*some_state(rng), RNG),
            draws=3000,
            view=as_vectors,
            mistakes={
                WHOLE_ALPHA: lambda x, z, k, alpha, *rest: parameters(x, z, k, k * alpha, *rest),
                "The word probabilities come from the prior, and ignore the documents.": (
                    lambda x, *rest: parameters(0 * x, *rest)
                ),
            },
        ),
        brackets="([",
    ),
    Exercise(
        "metropolis_hastings_step",
        UsesRng("Draws from rng", 1, cases=[(0, np.zeros(4), np.full((4, 4), 0.25), RNG)]),
        Sampler(
            "Has the exact transition probabilities",
            2,
            transitions,
            cases=[(state, np.log([4, 2, 1]).round(1), LOPSIDED, RNG) for state in range(3)],
            draw=some_step,
            mistakes={
                "The proposal is not symmetric, so the ratio needs q(back) / q(forward).": (
                    lambda s, logs, q, _: transitions(s, logs, q, _, back=q[s])
                ),
                "The ratio of proposal probabilities is upside down.": (
                    lambda s, logs, q, _: transitions(s, logs, q, _, q[s] ** 2 / (q[:, s] + 1e-9))
                ),
                "Every proposal is accepted.": lambda s, _, q, __: dict(enumerate(q[s])),
            },
        ),
        Sampler(
            "Tiny probabilities and one-way proposals",
            1,
            transitions,
            cases=[
                (0, np.array([-5000.0, -5001.0, -4999.0]), ONE_WAY, RNG),
                (1, np.array([-1000.0, -4000.0, -9000.0]), LOPSIDED, RNG),
            ],
            draws=2000,
        ),
    ),
    Exercise(
        "label_conditional",
        Formula(
            "Short documents",
            3,
            conditional,
            cases=[
                (RAIDS, GANGS, 2, 2, 2, 1),
                (RAIDS[:1], GANGS[:1], 0, 3, 1, 1),
                (np.array([[0, 0], [1, 2]]), np.array([0, 1]), 0, 2, 1, 0.5),
            ],
            draw=some_update,
            n_drawn=20,
            mistakes=UPDATE_MISTAKES,
        ),
        Formula(
            "Long documents",
            1,
            conditional,
            cases=[(LONG, np.array([0, 0, 1, 1]), 0, 2, 1, 1), (CLEAR, GANGS, 0, 2, 1, 1)],
            draw=partial(some_update, length=5000),
            n_drawn=4,
        ),
    ),
    Exercise(
        "collapsed_sweep",
        UsesRng("Draws from rng", 1, cases=[(RAIDS, GANGS, [1, 0], 3, 9, 9, RNG)]),
        Sampler(
            "One update has the exact distribution",
            2,
            sweeps,
            cases=[(np.array([[3, 1], [1, 0], [0, 2]]), np.array([1, 0, 1]), [0], 3, 1, 0.4, RNG)],
            draws=3000,
            mistakes=SWEEP_MISTAKES,
        ),
        Sampler(
            "A sweep has the exact transition probabilities",
            2,
            sweeps,
            cases=[
                (np.array([[2, 0], [2, 1], [0, 2]]), GANGS, [1, 2, 0], 2, 1, 0.3, RNG),
                (np.array([[1, 0], [1, 1]]), np.array([0, 1]), [0, 1, 0], 2, 0.6, 1, RNG),
            ],
            draws=2000,
            mistakes=SWEEP_MISTAKES,
        ),
        Sampler("So does one among many documents", 1, sweeps, draw=some_large_sweep, draws=800),
        Sampler(
            "Long documents, and an empty order",
            1,
            sweeps,
            cases=[(RAIDS, GANGS, [], 2, 2, 1, RNG)],
            draw=some_clear_sweep,
            draws=4,
        ),
    ),
]
