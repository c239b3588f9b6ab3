"""Chapter 11: exact answers, the forms of results, and known mistakes.

Every exact distribution here is worked out from ratios of the joint probability of a seating.
"""

import functools
import math
from collections.abc import Callable
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from autograder.toolkit.distributions import normalised, then
from npb_lib.partitions import log_partition_probability

Context = tuple[str, ...]
Event = tuple[Context, str]
#: A franchise in a form that can be compared: (context, word, size) for each table, sorted.
State = tuple[tuple[Context, str, int], ...]


class Prior(NamedTuple):
    discounts: tuple[float, ...]
    strengths: tuple[float, ...]
    n_words: int


def prior_of(discounts: list[float], strengths: list[float], n_words: int, *_: Any) -> Prior:
    return Prior(tuple(discounts), tuple(strengths), n_words)


def as_state(franchise: Any, *_: Any) -> State:
    assert isinstance(franchise, dict), "A franchise should be a dict."
    assert all(isinstance(key, tuple) for key in franchise), "A context should be a tuple."
    assert all(franchise.values()), "Delete a restaurant that has no customers."
    dishes = [(u, w, sizes) for u, room in franchise.items() for w, sizes in room.items()]
    assert all(sizes for *_, sizes in dishes), "Delete a word that has no tables."
    assert all(min(sizes) > 0 for *_, sizes in dishes), "Delete a table that has no customers."
    return tuple(sorted((u, w, size) for u, w, sizes in dishes for size in sizes))


def as_states(samples: Any, *_: Any) -> tuple[State, ...]:
    assert isinstance(samples, tuple), "Return a list of franchises."
    try:
        return tuple(map(as_state, samples))
    except AssertionError as error:
        hint = "If a later sweep changed this sample, keep a copy.deepcopy of it."
        raise AssertionError(f"{error} {hint}") from error


def as_franchise(state: State) -> dict:
    franchise: dict = {}
    for context, word, size in state:
        franchise.setdefault(context, {}).setdefault(word, []).append(size)
    return franchise


def in_order(franchise: Any, *_: Any) -> dict:
    return as_franchise(as_state(franchise))


@functools.lru_cache(maxsize=10_000)
def written(state: State, start: State = ()) -> str:
    """The dishes whose tables differ from those of ``start``, briefly enough for a chart."""
    parts = []
    for u, w in sorted({t[:2] for t in state + start}, key=lambda dish: (-len(dish[0]), dish)):
        new, old = ([f"{t[2]:g}" for t in s[::-1] if t[:2] == (u, w)] for s in (state, start))
        if new != old:
            parts.append(f"{w}|{' '.join(u)}".rstrip("|") + f": {','.join(new) or 'none'}")
    return "; ".join(parts) or "no change"


log_partition = functools.lru_cache(maxsize=10_000)(log_partition_probability)


@functools.lru_cache(maxsize=10_000)
def log_joint(state: State, prior: Prior) -> float:
    total = -math.log(prior.n_words) * sum(context == () for context, _, _ in state)
    for context, tables in groupby(state, key=lambda table: table[0]):
        sizes, m = tuple(sorted(size for _, _, size in tables)), len(context)
        total += log_partition(sizes, prior.strengths[m], prior.discounts[m])
    return total


def resized(state: State, k: int, change: int) -> State:
    context, word, size = state[k]
    table = [(context, word, size + change)] * (size + change > 0)
    return tuple(sorted([*state[:k], *table, *state[k + 1 :]]))


def larger(state: State, context: Context, word: str) -> list[State]:
    """Every state with one more such token, once for each way of reaching it."""
    joined = [resized(state, k, 1) for k, table in enumerate(state) if table[:2] == (context, word)]
    opened = tuple(sorted([*state, (context, word, 1)]))
    return joined + (larger(opened, context[1:], word) if context else [opened])


def ratios(state: State, event: Event, prior: Prior) -> list[tuple[State, float]]:
    before = log_joint(state, prior)
    return [(after, math.exp(log_joint(after, prior) - before)) for after in larger(state, *event)]


@functools.lru_cache(maxsize=10_000)
def arrive(event: Event, prior: Prior, state: State) -> dict:
    return normalised(ratios(state, event, prior))


def leave(event: Event, state: State, power: int = 1, passes_up: bool = True) -> dict:
    chosen = normalised(
        (k, table[2] ** power) for k, table in enumerate(state) if table[:2] == event
    )
    outcomes = []
    for k, chance in chosen.items():
        after = {resized(state, k, -1): 1.0}
        if state[k][2] == 1 and event[0] and passes_up:
            after = leave((event[0][1:], event[1]), resized(state, k, -1), power)
        outcomes += [(result, chance * further) for result, further in after.items()]
    return normalised(outcomes)


def swept(events: list[Event], prior: Prior, state: State) -> dict:
    states = {state: 1.0}
    for event in events:
        states = then(states, functools.partial(leave, event))
        states = then(states, functools.partial(arrive, event, prior))
    return states


def probability(franchise: dict, context: Context, word: str, *prior: Any) -> float:
    return sum(ratio for _, ratio in ratios(as_state(franchise), (context, word), prior_of(*prior)))


def fewest_tables(events: list[Event]) -> dict:
    state = functools.reduce(lambda state, e: min(larger(state, *e), key=len), events, State())
    return as_franchise(state)


def raw_counts(events: list[Event]) -> dict:
    dishes = [(u[start:], w) for u, w in events for start in range(len(u) + 1)]
    return as_franchise(tuple((*dish, dishes.count(dish)) for dish in set(dishes)))


def log_table(samples: list[dict], events: list[Event], *prior: Any) -> np.ndarray:
    logs = {e: [math.log(probability(s, *e, *prior)) for s in samples] for e in set(events)}
    return np.array([logs[event] for event in events])


def averaged(*case: Any) -> float:
    return math.exp(-np.log(np.exp(log_table(*case)).mean(axis=1)).mean())


def additions(franchise: dict, context: Context, word: str, *prior: Any) -> dict:
    return arrive((context, word), prior_of(*prior), as_state(franchise))


def removals(franchise: dict, context: Context, word: str, _: Any, **mistake: Any) -> dict:
    return leave((context, word), as_state(franchise), **mistake)


def sweeps(franchise: dict, events: list[Event], *prior: Any) -> dict:
    return swept(events, prior_of(*prior), as_state(franchise))


def chains(events: list[Event], burn_in: int, n_samples: int, *settings: Any) -> dict:
    prior, states = prior_of(*settings), {State(): 1.0}
    for event in events:
        states = then(states, functools.partial(arrive, event, prior))
    step = functools.cache(functools.partial(swept, events, prior))
    for _ in range(burn_in + 1):
        states = then(states, step)
    paths = {(state,): chance for state, chance in states.items()}
    for _ in range(n_samples - 1):
        paths = then(paths, lambda path: {(*path, s): p for s, p in step(path[-1]).items()})
    return paths


def last_state_only(events: list[Event], burn_in: int, n_samples: int, *settings: Any) -> dict:
    last = chains(events, burn_in + n_samples - 1, 1, *settings)
    return {path * n_samples: chance for path, chance in last.items()}


def by_depth(
    reference: Callable[..., Any], pick: Callable[[list, int], list]
) -> Callable[..., Any]:
    def mistaken(franchise: dict, u: Context, w: str, d: list, a: list, *rest: Any) -> Any:
        return reference(franchise, u, w, pick(d, len(u)), pick(a, len(u)), *rest)

    return mistaken


def level_mistakes(reference: Callable[..., Any]) -> dict[str, Any]:
    return {
        "The whole chain uses one level's hyperparameters. Each restaurant needs its own.": (
            by_depth(reference, lambda values, m: [values[m]] * (m + 1))
        ),
        "The hyperparameters are in reverse order. Entry 0 belongs to the empty context.": (
            by_depth(reference, lambda values, m: values[m::-1])
        ),
    }


COUNTING_MISTAKES = {
    "The shorter contexts count tokens. They should count tables.": raw_counts,
    "Repeats of an event are lost.": lambda events: fewest_tables([*{*events}]),
}
