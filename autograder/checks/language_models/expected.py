"""Chapter 11: adapters to the library, the forms of results, and known mistakes."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.checks.hierarchical_dp.expected import mispicked
from autograder.toolkit import distributions
from autograder.toolkit.distributions import after_visits, marginal, normalised, summed, then
from autograder.toolkit.wording import table_changes
from npb_lib.seatings import Context, Seating, arrivals, departures, serving, with_customer

Event = tuple[Context, str]


def as_state(franchise: Any, *_: Any) -> Seating:
    assert isinstance(franchise, dict), "A franchise should be a dict."
    assert all(isinstance(key, tuple) for key in franchise), "A context should be a tuple."
    assert all(franchise.values()), "Delete a restaurant that has no customers."
    dishes = [(u, w, sizes) for u, menu in franchise.items() for w, sizes in menu.items()]
    assert all(sizes for *_, sizes in dishes), "Delete a word that has no tables."
    assert all(min(sizes) > 0 for *_, sizes in dishes), "Delete a table that has no customers."
    return tuple(sorted((u, w, size) for u, w, sizes in dishes for size in sizes))


def as_states(samples: Any, *_: Any) -> tuple[Seating, ...]:
    assert isinstance(samples, tuple), "Return a list of franchises."
    try:
        return tuple(map(as_state, samples))
    except AssertionError as error:
        hint = "If a later sweep changed this sample, keep a copy.deepcopy of it."
        raise AssertionError(f"{error} {hint}") from error


def as_franchise(tables: Any) -> dict:
    franchise: dict = {}
    for context, word, size in tables:
        franchise.setdefault(context, {}).setdefault(word, []).append(size)
    return franchise


def in_words(state: Seating, start: dict, *_: Any) -> str:
    return table_changes(state, as_state(start))


def chain_in_words(states: tuple, *_: Any) -> str:
    return ". Then ".join(map(table_changes, states, [(), *states]))


def weighed(state: Seating, event: Event, d: list, a: list, n_words: int, *_: Any) -> dict:
    return arrivals(state, *event, 1 / n_words, list(zip(a, d, strict=False)))


def come(state: Seating, event: Event, *prior: Any) -> dict:
    return normalised(weighed(state, event, *prior).items())


def gibbs_step(*prior: Any) -> Callable[[Seating, Event], dict]:
    return functools.cache(lambda s, event: then(departures(s, *event), come, event, *prior))


def probability(franchise: dict, context: Context, word: str, *prior: Any) -> float:
    return sum(weighed(as_state(franchise), (context, word), *prior).values())


def fewest_tables(events: list[Event]) -> dict:
    return as_franchise(functools.reduce(lambda s, e: with_customer(s, *e)[0], events, Seating()))


def log_table(samples: list[dict], events: list[Event], *prior: Any) -> np.ndarray:
    logs = {e: [math.log(probability(s, *e, *prior)) for s in samples] for e in set(events)}
    return np.array([logs[event] for event in events])


def averaged(*case: Any) -> float:
    return math.exp(-np.log(np.exp(log_table(*case)).mean(axis=1)).mean())


def additions(franchise: dict, context: Context, word: str, *prior: Any) -> dict:
    return come(as_state(franchise), (context, word), *prior)


def removals(franchise: dict, context: Context, word: str, _: Any) -> dict:
    return departures(as_state(franchise), context, word)


def sweeps(franchise: dict, events: list[Event], *prior: Any) -> dict:
    return after_visits(as_state(franchise), events, gibbs_step(*prior))


def chains(events: list[Event], burn_in: int, n_samples: int, *prior: Any, slip: str = "") -> dict:
    step = gibbs_step(*prior)
    sweep = functools.cache(lambda state: after_visits(state, events, step))
    states = after_visits((), events, lambda state, event: come(state, event, *prior))
    if slip == "fewest":
        states = {as_state(fewest_tables(events)): 1.0}
    if slip == "restart":
        return then(
            states, lambda start: distributions.sequences(n_samples, lambda _: sweep(start).items())
        )
    for _ in range(burn_in + 1):
        states = then(states, sweep)
    paths = marginal(states, lambda state: (state,))
    for _ in range(n_samples - 1):
        paths = then(paths, lambda path: {(*path, s): p for s, p in sweep(path[-1]).items()})
    return paths


def raw_counts(events: list[Event]) -> dict:
    dishes = [(u[start:], w) for u, w in events for start in range(len(u) + 1)]
    return as_franchise((*dish, dishes.count(dish)) for dish in set(dishes))


def any_table(franchise: dict, context: Context, word: str, _: Any) -> dict:
    return mispicked(lambda sizes: [1] * len(sizes), as_state(franchise), context, word)


def misweighed(franchise: dict, context: Context, word: str, *prior: Any, slip: str) -> dict:
    """Seat a customer in one restaurant at a time, each as if it stood alone."""
    d, a, n_words, _ = prior

    def go(state: Seating, u: Context) -> dict:
        m, is_base = len(context) - len(u) if slip == "steps" else len(u), slip == "base" or not u
        h = sum(weighed(state, (u if slip == "own" else u[1:], word), *prior).values())
        h = 1 / n_words if is_base and slip not in ("root", "own") else h
        own, rest = tuple(((), *t[1:]) for t in state if t[0] == u), [t for t in state if t[0] != u]
        ends = normalised(arrivals(own, (), word, h, [(a[m], d[m])]).items())
        ends = marginal(ends, lambda s: tuple(sorted(rest + [(u, *t[1:]) for t in s])))
        return then(ends, lambda s: go(s, u[1:]) if u and len(s) > len(state) else {s: 1.0})

    return go(as_state(franchise), context)


def skips_loners(franchise: dict, events: list[Event], *prior: Any) -> dict:
    def step(s: Seating, event: Event) -> dict:
        return {s: 1.0} if sum(serving(s, *event).values()) == 1 else gibbs_step(*prior)(s, event)

    return after_visits(as_state(franchise), events, step)


def parents_unchanged(reference: Callable[..., dict]) -> Callable[..., dict]:
    def mistaken(franchise: dict, context: Context, *rest: Any) -> dict:
        others = [table for table in as_state(franchise) if table[0] != context]
        return summed(
            (tuple(sorted(others + [table for table in state if table[0] == context])), chance)
            for state, chance in reference(franchise, context, *rest).items()
        )

    return mistaken


def comes_first(franchise: dict, events: list[Event], *prior: Any) -> dict:
    return after_visits(
        as_state(franchise),
        events,
        lambda s, event: then(come(s, event, *prior), departures, *event),
    )


def last_state_only(events: list[Event], burn_in: int, n_samples: int, *prior: Any) -> dict:
    return marginal(chains(events, burn_in + n_samples - 1, 1, *prior), lambda s: s * n_samples)


def level_mistakes(reference: Callable[..., Any]) -> dict[str, Any]:
    def picked(pick: Callable[[list, int], list]) -> Callable[..., Any]:
        return lambda franchise, u, w, d, a, *rest: reference(
            franchise, u, w, pick(d, len(u)), pick(a, len(u)), *rest
        )

    return {
        "The whole chain uses one level's hyperparameters. Each restaurant needs its own.": (
            picked(lambda values, m: [values[m]] * (m + 1))
        ),
        "The hyperparameters are in reverse order. Entry 0 belongs to the empty context.": (
            picked(lambda values, m: values[m::-1])
        ),
    }


NEW_TABLE = {
    "base": "A new table is weighed by 1 / n_words. Below the root, use the parent's prediction.",
    "root": "The root is its own parent, since ()[1:] is (). Its base is 1 / n_words.",
    "own": "A new table is weighed by the restaurant's own prediction. Use its parent's.",
    "steps": "Index the hyperparameters by the context's length, not by the steps taken up.",
}
