"""Chapter 3: exact answers, the forms of results, and known mistakes."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.special import softmax

from autograder.checks.common import out_of_order
from autograder.toolkit import Aspect
from autograder.toolkit.distributions import after_visits, beta, replaced
from npb_lib.finite_mixture import model
from npb_lib.metropolis import transition_matrix

Array = np.ndarray


def tallies(counts: Array, labels: Array, n_components: int) -> tuple[Array, Array]:
    return model.component_counts(counts, model.as_shares(labels, n_components))


def joint(counts: Array, labels: Array, *prior: Any) -> float:
    return model.log_joint(counts, labels, model.Prior(*prior))


def shares(counts: Array, weights: Array, word_probabilities: Array) -> Array:
    return softmax(model.log_weights(counts, weights, word_probabilities), axis=1)


def parameters(counts: Array, labels: Array, k: int, alpha: float, eta: float, _: Any) -> list:
    """Return the marginal of each parameter, and a test that the vectors are independent."""
    sizes, word_counts = tallies(counts, labels, k)
    names = ["weights", *(f"word_probabilities[{row}]" for row in range(k))]
    vectors = [sizes + alpha / k, *(word_counts + eta)]
    aspects = [
        Aspect(f"{name}[{i}]", partial(entry, row, i), beta(a, vector.sum() - a))
        for row, (name, vector) in enumerate(zip(names, vectors, strict=True))
        for i, a in enumerate(vector[:-1])
    ]
    medians = [beta(vector[0], vector[1:].sum()).quantile(0.5) for vector in vectors]
    together = Aspect(
        "whether weights[0] and the last two components' first words are above their medians",
        lambda rows: tuple(bool(rows[row][0] > medians[row]) for row in (0, -2, -1)),
        dict.fromkeys(itertools.product([False, True], repeat=3), 1 / 8),
    )
    return [*aspects, together] if all(1e-6 < m < 1 - 1e-6 for m in medians) else aspects


def entry(row: int, column: int, rows: tuple) -> float:
    return rows[row][column]


def as_vectors(result: Any, counts: Array, _: Array, n_components: int, *rest: Any) -> tuple:
    weights, rows = result
    shapes = [n_components] + n_components * [counts.shape[1]]
    vectors = (weights, *rows)
    assert list(map(len, vectors)) == shapes, "The shapes must be (K,) and (K, V)."
    assert all(abs(sum(vector) - 1) < 1e-6 for vector in vectors), "Each vector must sum to 1."
    return vectors


def steps(state: int, log_target: Array, proposal: Array, _: Any, power: int = 1) -> dict:
    """A ``power`` of the proposals' ratio other than 1 is as good as another target."""
    logs = np.log(proposal + 1e-300)
    shift = (power - 1) * (logs[:, state] - logs[state])
    return dict(enumerate(transition_matrix(log_target + shift, proposal)[state]))


def uphill(state: int, log_target: Array, proposal: Array, _: Any) -> dict:
    right = [*steps(state, log_target, proposal, _).values()]
    row = np.where(log_target >= log_target[state], proposal[state], right)
    return dict(enumerate(row)) | {state: row[state] + 1 - row.sum()}


def conditional(counts: Array, labels: Array, j: int, *prior: Any) -> Array:
    is_j = np.arange(len(labels)) == j
    return softmax([joint(counts, np.where(is_j, k, labels), *prior) for k in range(prior[0])])


def self_included(counts: Array, labels: Array, j: int, *prior: Any) -> Array:
    return conditional(np.vstack([counts, counts[j]]), np.append(labels, 0), len(labels), *prior)


def plugged_in(counts: Array, labels: Array, j: int, *prior: Any) -> Array:
    others = model.as_shares(labels, prior[0]) * (np.arange(len(labels)) != j)[:, None]
    return shares(counts, *model.posterior_means(counts, others, model.Prior(*prior)))[j]


def sweeps(
    counts: Array, labels: Array, order: list, *rest: Any, update: Callable = conditional
) -> dict[tuple, float]:
    """Return the probability of each labelling at which the sweep can end."""

    def move(z: tuple, j: int) -> dict:
        chances = update(counts, np.array(z), j, *rest[:3])
        return {replaced(z, j, k): chance for k, chance in enumerate(chances)}

    return after_visits(tuple(labels.tolist()), order, move)


WHOLE_ALPHA = "Each component's pseudocount is alpha / K, not alpha."
UPDATE_MISTAKES: dict[str, Callable[..., Array]] = {
    "The document is still in its own component's counts. Take it out first.": self_included,
    WHOLE_ALPHA: lambda x, z, j, k, alpha, eta: conditional(x, z, j, k, k * alpha, eta),
    "The document's words are treated as independent. Each one adds to the counts that the next "
    "one sees, which gives rising factorials and not powers.": plugged_in,
}
SWEEP_MISTAKES: dict[str, Callable[..., dict]] = {
    "No label ever changes.": lambda x, z, _, *rest: sweeps(x, z, [], *rest),
    "Every update sees the starting labels. Each must see those drawn before it.": (
        lambda x, z, *rest: sweeps(x, z, *rest, update=lambda x, _, *how: conditional(x, z, *how))
    ),
    **out_of_order(sweeps, "documents"),
    **{message: partial(sweeps, update=update) for message, update in UPDATE_MISTAKES.items()},
}
