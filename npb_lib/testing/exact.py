"""Testing a sampler on a problem that is small enough to enumerate."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import TypeVar

import numpy as np
from scipy.special import softmax

from npb_lib.testing.chains import SamplerError, checkpoints, threshold, variance_of_mean

State = TypeVar("State", bound=Hashable)

#: The normal approximation is trusted for events that a chain should meet this many times.
MIN_VISITS = 200


def normalise_logs(log_joint: Mapping[State, float]) -> dict[State, float]:
    """Turn each state's log joint probability into its posterior probability."""
    return dict(zip(log_joint, softmax(list(log_joint.values())).tolist(), strict=True))


def assert_matches_exact(
    step: Callable[[], State],
    exact: Mapping[State, float],
    n_steps: int = 40_000,
    burn_in: int = 200,
) -> None:
    """Raise :class:`SamplerError` unless a chain's long-run frequencies are ``exact``.

    Parameters
    ----------
    step
        Advances the chain and returns its state. Independent draws are a chain too.
    exact
        The probability of every possible state.
    n_steps
        How many states to examine.
    burn_in
        How many to discard first.

    Examples
    --------
    >>> rng = np.random.default_rng()
    >>> assert_matches_exact(lambda: rng.random() < 0.25, {True: 0.25, False: 0.75})
    """
    states = sorted((state for state in exact if exact[state] > 0), key=exact.__getitem__)
    probabilities = np.array([exact[state] for state in states])
    if not np.isclose(probabilities.sum(), 1):
        raise ValueError(f"The exact probabilities sum to {probabilities.sum()}, not 1.")
    ranks = {state: rank for rank, state in enumerate(states)}
    for _ in range(burn_in):
        step()
    visits: list[int] = []
    for length in checkpoints(n_steps):
        while len(visits) < length:
            state = step()
            if state not in ranks:
                raise SamplerError(f"The sampler reached {state!r}, which is impossible.")
            visits.append(ranks[state])
        _compare(np.array(visits), probabilities, states, final=length > n_steps // 2)


def _compare(visits: np.ndarray, probabilities: np.ndarray, states: list, final: bool) -> None:
    events = list(_events(probabilities * len(visits)))
    if final and not events and len(states) > 1:
        raise ValueError("One state has nearly all the probability. Choose a flatter problem.")
    for first, last in events:
        happened = (first <= visits) & (visits <= last)
        expected = probabilities[first : last + 1].sum()
        independent = expected * (1 - expected) / len(visits)
        variance = max(float(variance_of_mean(happened)), independent)
        event = " or ".join(map(repr, states[first : min(first + 3, last + 1)]))
        event += f" or others ({last + 1 - first} states in all)" if last > first + 2 else ""
        if abs(happened.mean() - expected) > threshold(len(events)) * np.sqrt(variance):
            raise SamplerError(
                f"The sampler spent {happened.mean():.4f} of {len(visits)} steps in {event}, "
                f"but the exact probability is {expected:.4f}."
            )
        if final and variance > independent * len(visits) / 500:
            raise SamplerError(f"The chain moves in and out of {event} too seldom to be tested.")


def _events(expected_visits: np.ndarray) -> Iterator[tuple[int, int]]:
    """Yield the ranges of states to compare: each state, and all the states rarer than it.

    States too rare to be judged alone are pooled. The second kind of range adds up small errors
    that all point the same way, as they do when a sampler is too hot or too cold.
    """
    cumulative = np.concatenate([[0], expected_visits.cumsum()])
    first = 0
    for last in range(len(expected_visits)):
        if cumulative[last + 1] - cumulative[first] >= MIN_VISITS:
            for start in {0, first}:
                if cumulative[-1] - (cumulative[last + 1] - cumulative[start]) >= MIN_VISITS:
                    yield start, last
            first = last + 1
