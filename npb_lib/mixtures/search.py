"""Choosing the truncation, by splitting and merging components while the bound rises.

Coordinate ascent empties a spare component very slowly, and never adds a missing one. Here each
change is first tried on the points that it concerns. The promising ones are then made together,
and kept only if the bound on all the data is higher. So the trials may be rough.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import gammaln

from npb_lib.fitting import run_sweeps
from npb_lib.mixtures._cuts import k_means, plain_cuts, whitened_cuts
from npb_lib.mixtures.normal_wishart import (
    cluster_statistics,
    expected_log_likelihood,
    log_marginal,
    posterior,
)
from npb_lib.mixtures.variational import (
    Approximation,
    ascend,
    largest_first,
    learn_prior,
    responsibilities,
    update,
)

#: A gain in the bound of less than this much a point counts as none.
TOLERANCE = 1e-4
#: A quick trial in D dimensions looks at no more than D + 3 times this many points.
TRIAL_POINTS = 400

#: The gain that a trial promises, the components to remove, and the statistics to put in.
Change = tuple[float, list[int], np.ndarray]


def search(
    state: Approximation, X: np.ndarray, n_rounds: int, rng: np.random.Generator, progress: bool
) -> tuple[Approximation, np.ndarray]:
    """Return the best approximation found from ``state``, and the bound after each round."""

    crowds, thorough_splits = partial(merges, crowds=True), partial(splits, thorough=True)
    moves: list[Any] = [merges, crowds, splits, removals, thorough_splits, fresh_starts]

    def one_round(_: int) -> float:
        nonlocal state
        state = ascend(state, X, 20, TOLERANCE * len(X))
        enough = state.bound + TOLERANCE * len(X)
        members = draw_members(state, X, rng)
        for propose in moves:
            before, state = state, keep_if_better(state, list(propose(state, X, members, rng)), X)
            if state.bound > enough:
                break
            if state is not before:
                members = draw_members(state, X, rng)
        return state.bound

    bounds = run_sweeps(one_round, n_rounds, tolerance=TOLERANCE * len(X), progress=progress)
    return state, bounds


def draw_members(state: Approximation, X: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Return the indices of each component's points, drawn from the responsibilities.

    Taking the likeliest component instead would cut off tails, and invite splits to mend them.
    """
    blocks = (shares for _, shares, _ in responsibilities(state, X))
    labels = np.concatenate(
        [(shares[:-1].cumsum(axis=0) < rng.random(shares.shape[1])).sum(0) for shares in blocks]
    )
    return [np.flatnonzero(labels == k) for k in range(len(state.statistics))]


def keep_if_better(state: Approximation, changes: list[Change], X: np.ndarray) -> Approximation:
    """Make all the changes, or else the better half of them, and so on, or else none."""
    changes = sorted(changes, key=lambda change: -change[0])
    while changes:
        removed = [k for _, old, _ in changes for k in old]
        rows = [np.delete(state.statistics, removed, axis=0), *(new for _, _, new in changes)]
        changed = ascend(restart(state, np.concatenate(rows)), X, 3, TOLERANCE * len(X))
        if changed.bound <= state.bound:
            changed = ascend(changed, X, 20, (state.bound - changed.bound) / 20)
        if changed.bound > state.bound:
            return changed
        changes = changes[: len(changes) // 2]
    return state


def restart(state: Approximation, statistics: np.ndarray) -> Approximation:
    """Return a state with other components, leaving out those with less than half a point."""
    statistics = largest_first(statistics[statistics[:, 0] >= min(0.5, statistics[:, 0].max())])
    return learn_prior(state._replace(statistics=statistics, bound=-np.inf))


def merges(
    state: Approximation,
    X: np.ndarray,
    members: list[np.ndarray],
    rng: np.random.Generator,
    crowds: bool = False,
) -> Iterator[Change]:
    """Yield pairs of components, or larger ``crowds``, that do better as one. None occurs twice."""
    used: set[int] = set()
    for group in (_crowds if crowds else _pairs)(state):
        if used.intersection(group):
            continue
        gain, statistics = 0.0, state.statistics[group]
        if sum(len(members[k]) > 0 for k in group) > 1:
            pooled = np.concatenate([members[k] for k in group])
            points = X[_trial_sample(pooled, X.shape[1], rng)]
            local = state._replace(least_scale=None)
            gain = _as_one(local, points).bound
            gain -= update(local._replace(statistics=statistics), points).bound
        if gain >= 0:
            used.update(group)
            yield gain, group, statistics.sum(axis=0, keepdims=True)


def _crowds(state: Approximation) -> Iterator[list[int]]:
    """Yield groups of overlapping components. Many may share a Gaussian, though no two do."""
    fit = expected_log_likelihood(posterior(state.prior, state.statistics)) @ state.statistics.T
    loss = (fit.diagonal() - fit) / np.maximum(state.statistics[:, 0], 1)
    for limit in (4, 1.5):  # what a point may lose, on average, by moving to a neighbour
        _, crowd = connected_components(loss < limit, directed=False)
        for number in np.flatnonzero(np.bincount(crowd) > 2):
            yield np.flatnonzero(crowd == number).tolist()


def _pairs(state: Approximation) -> list[list[int]]:
    """Return the pairs that would gain by merging if it cost no entropy, the best first."""
    statistics, sizes = state.statistics, state.statistics[:, 0]
    alone = log_marginal(state.prior, statistics) + gammaln(sizes + 1) + np.log(state.alpha)
    candidates = []
    for a in range(1, len(statistics)):
        pooled = statistics[:a] + statistics[a]
        together = log_marginal(state.prior, pooled) + gammaln(pooled[:, 0] + 1)
        gains = together + np.log(sizes.sum() + state.alpha) - alone[:a] - alone[a]
        candidates += [(-gains[b], b, a) for b in np.flatnonzero(gains > 0).tolist()]
    return [[a, b] for _, a, b in sorted(candidates)]


def removals(state: Approximation, *_: object) -> Iterator[Change]:
    """Yield the smallest component, whose points several neighbours might share out."""
    if len(state.statistics) > 2:
        yield 0.0, [len(state.statistics) - 1], state.statistics[:0]


def splits(
    state: Approximation,
    X: np.ndarray,
    members: list[np.ndarray],
    rng: np.random.Generator,
    thorough: bool = False,
) -> Iterator[Change]:
    """Yield the components that do better in pieces. Be ``thorough`` to find rare clusters."""
    for k, indices in enumerate(members):
        points = X[indices if thorough else _trial_sample(indices, X.shape[1], rng)]
        if not (points != points[:1]).any():
            continue
        best = whole = ascend(_as_one(state, points), points, 2, 0.1)
        centred = (points - points.mean(axis=0)) / np.sqrt(state.prior.scale.diagonal())
        for labels in (whitened_cuts if thorough else plain_cuts)(centred, rng):
            trial = ascend(_from_labels(whole, points, labels), points, 2, 0.1)
            hopeless = max(0.1, (best.bound - trial.bound) / 10)
            trial = ascend(trial, points, 10, max(hopeless, TOLERANCE * len(points)))
            if trial.bound > best.bound + 1 and trial.statistics[1:, 0].sum() > 0.5:
                best = trial
        if best is not whole:
            enlarge = state.statistics[k, 0] / len(points)
            yield (best.bound - whole.bound) * enlarge, [k], best.statistics * enlarge


def fresh_starts(
    state: Approximation, X: np.ndarray, members: list[np.ndarray], rng: np.random.Generator
) -> Iterator[Change]:
    """Yield a whole new clustering of a small data set, if a few starts find a better one.

    With few points, a poor clustering and the prior learned from it can hold each other in place.
    """
    best, n_components = state, len(state.statistics)
    for n_centres in range(n_components + 1, n_components + 7):
        if 2 * n_centres <= len(X) <= TRIAL_POINTS * (X.shape[1] + 3) / n_components:
            trial = _from_labels(state, X, k_means(X, n_centres, rng))
            trial = ascend(trial, X, 30, 0.1)
            if trial.bound > best.bound + 1:
                best = trial
    if best is not state:
        yield best.bound - state.bound, list(range(n_components)), best.statistics


def _from_labels(state: Approximation, points: np.ndarray, labels: np.ndarray) -> Approximation:
    """Start a trial. A prior learned from wide clusters would blur it, so tighten that first."""
    if state.least_scale is not None:
        scale = np.diag(np.maximum(state.prior.scale.diagonal() / 20, state.least_scale))
        state = state._replace(
            prior=state.prior._replace(kappa=state.prior.kappa / 100, scale=scale)
        )
    return restart(state, cluster_statistics(points, labels))


def _as_one(state: Approximation, points: np.ndarray) -> Approximation:
    return update(restart(state, cluster_statistics(points, np.zeros(len(points), int))), points)


def _trial_sample(indices: np.ndarray, n_dims: int, rng: np.random.Generator) -> np.ndarray:
    limit = TRIAL_POINTS * (n_dims + 3)
    return indices if len(indices) <= limit else rng.choice(indices, limit, replace=False)
