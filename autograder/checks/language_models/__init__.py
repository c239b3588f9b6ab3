"""Checks for chapter 11: language models."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.checks.common import is_possible, log_loss
from autograder.checks.language_models.expected import (
    COUNTING_MISTAKES,
    Event,
    State,
    additions,
    as_franchise,
    as_state,
    as_states,
    averaged,
    chains,
    fewest_tables,
    in_order,
    larger,
    last_state_only,
    level_mistakes,
    log_table,
    probability,
    removals,
    sweeps,
    written,
)
from autograder.toolkit import RNG, Exercise, Formula, Property, Sampler, UsesRng


def seating_sampler(
    name: str, points: int, exact: Callable[..., dict], chain: bool = False, **options: Any
) -> Sampler:
    """A Sampler whose outcomes, states or else chains of them, are written out for the student."""

    def write(outcome: Any, start: Any) -> str:
        if chain:
            return " then ".join(map(written, outcome, [(), *outcome]))
        return written(outcome, as_state(start))

    def readable(reference: Callable[..., dict]) -> Callable[..., dict]:
        return lambda *case: {write(key, case[0]): p for key, p in reference(*case).items()}

    return Sampler(
        name,
        points,
        readable(exact),
        view=lambda result, start, *_: write((as_states if chain else as_state)(result), start),
        mistakes={text: readable(wrong) for text, wrong in options.pop("mistakes", {}).items()},
        **options,
    )


def some_prior(rng: np.random.Generator) -> tuple[list[float], list[float], int]:
    discounts, strengths = rng.uniform(0.1, 0.9, 4).round(1), rng.uniform(0.3, 4, 4).round(1)
    return discounts.tolist(), strengths.tolist(), int(rng.integers(3, 9))


def some_events(rng: np.random.Generator, n_events: int, length: int) -> list[Event]:
    rows = rng.choice(["a", "b"], (n_events, length + 1)).tolist()
    return [(tuple(row[:-1]), row[-1]) for row in rows]


def some_franchise(rng: np.random.Generator, events: list[Event]) -> dict:
    state = State()
    for event in events:
        options = larger(state, *event)
        state = options[rng.integers(len(options))]
    return as_franchise(state)


def some_query(rng: np.random.Generator, length: int) -> tuple:
    events = some_events(rng, 7, length)
    return some_franchise(rng, events[1:]), *events[0], *some_prior(rng)


def some_test(rng: np.random.Generator, n_samples: int, n_events: int) -> tuple:
    events = some_events(rng, 5, 1)
    samples = [some_franchise(rng, events) for _ in range(n_samples)]
    return samples, some_events(rng, n_events, 1), *some_prior(rng)


def some_seated(rng: np.random.Generator) -> tuple:
    events = some_events(rng, 4, 2) * 2
    return some_franchise(rng, events), *events[0]


EXAMPLE = {
    ("united",): {"states": [3, 1], "people": [1]},
    ("the",): {"people": [2]},
    ("our",): {"people": [1]},
    (): {"states": [2], "people": [2, 1]},
}
PRIOR = [0.5, 0.5], [1, 1], 10
DEEP = {
    ("a", "b"): {"x": [2, 1], "y": [1, 1, 1]},
    ("b",): {"x": [1, 1], "y": [1, 1, 1]},
    (): {"x": [1, 1], "y": [2, 1]},
}
DEEP_PRIOR = [0.1, 0.5, 0.8], [8, 3, 0.5], 5
#: The parent and the root predict very differently.
AT_ODDS = {("a", "b"): {"x": [1]}, ("b",): {"x": [1], "y": [12]}, (): {"x": [1], "y": [1]}}
CROWD = {
    ("a",): {"x": [25, 9, 2, 1, 1], "y": [12, 3, 1]},
    ("b",): {"x": [14, 1, 1], "y": [1] * 6},
    (): {"x": [5, 2, 1], "y": [7, 1, 1]},
}
AX, BX, ABX = (("a",), "x"), (("b",), "x"), (("a", "b"), "x")
BOOKS = "Each table must have one customer of the same word in the parent restaurant."

EXERCISES = [
    Exercise(
        "predict",
        Formula(
            "The empty context",
            1,
            probability,
            cases=[(EXAMPLE, (), "states", *PRIOR), (EXAMPLE, (), "new", *PRIOR)],
            draw=lambda rng: some_query(rng, 0),
            n_drawn=8,
        ),
        Formula(
            "Longer contexts",
            2,
            probability,
            cases=[(EXAMPLE, ("united",), "states", *PRIOR), (DEEP, *ABX, *DEEP_PRIOR)],
            draw=lambda rng: some_query(rng, int(rng.integers(1, 4))),
            n_drawn=20,
            mistakes=level_mistakes(probability),
        ),
        Formula(
            "Unseen contexts, and a strength or discount of 0",
            1,
            probability,
            cases=[
                ({}, *AX, [0.5, 0.5], [0, 0], 4),
                (EXAMPLE, ("new",), "states", [0.5, 0.5], [0, 0], 10),
                (DEEP, ("c", "b"), "x", [0, 0, 0], [1, 2, 3], 5),
            ],
            draw=lambda rng: (DEEP, ("c", "b"), "y", some_prior(rng)[0], [0, 0, 0], 5),
            n_drawn=2,
        ),
    ),
    Exercise(
        "one_table_seating",
        Formula(
            "Bigrams",
            2,
            fewest_tables,
            cases=[([AX, AX, BX],), ([],)],
            draw=lambda rng: (some_events(rng, 6, 1),),
            n_drawn=12,
            view=in_order,
            mistakes=COUNTING_MISTAKES,
        ),
        Formula(
            "Longer contexts, and contexts of different lengths",
            2,
            fewest_tables,
            cases=[
                ([ABX, ABX, (("c", "b"), "x"), (("<s>",), "x")],),
                ([((), "x")] * 2,),
                ([BX, ABX, BX, ABX, ((), "x")],),
            ],
            draw=lambda rng: (some_events(rng, 9, 3) + [(("<s>",), "a")] * 2,),
            n_drawn=12,
            view=in_order,
            mistakes=COUNTING_MISTAKES,
        ),
    ),
    Exercise(
        "perplexity",
        Formula(
            "One sample",
            1,
            averaged,
            draw=lambda rng: some_test(rng, 1, 3),
            n_drawn=8,
            mistakes={
                **log_loss(averaged),
                "Average the events' log probabilities, not their probabilities.": (
                    lambda *case: 1 / np.exp(log_table(*case)).mean()
                ),
            },
        ),
        Formula(
            "Several samples",
            1,
            averaged,
            cases=[([EXAMPLE, {}], [((), "states")], *PRIOR)],
            draw=lambda rng: some_test(rng, 3, 3),
            n_drawn=8,
            mistakes={
                "This averages the samples' log probabilities. Average their probabilities.": (
                    lambda *case: math.exp(-log_table(*case).mean())
                ),
                "This averages the samples' perplexities. Average their probabilities.": (
                    lambda *case: np.exp(-log_table(*case).mean(axis=0)).mean()
                ),
            },
        ),
        Formula(
            "A thousand events",
            1,
            averaged,
            cases=[([EXAMPLE], [(("the",), "new")] * 1000, *PRIOR)],
            draw=lambda rng: some_test(rng, 2, 1000),
            n_drawn=1,
        ),
    ),
    Exercise(
        "add_token",
        Property(
            "Adds one token, and keeps the parents in step",
            1,
            is_possible(additions, as_state, f"Adding one token cannot lead here. {BOOKS}"),
            cases=[
                ({}, (), "x", *PRIOR, RNG),
                ({}, *ABX, [0.5] * 3, [0] * 3, 4, RNG),
                (EXAMPLE, ("the",), "states", *PRIOR, RNG),
                (DEEP, *ABX, *DEEP_PRIOR, RNG),
            ],
            repeats=40,
        ),
        UsesRng("Draws from rng", 1, cases=[(DEEP, *ABX, *DEEP_PRIOR, RNG)]),
        seating_sampler(
            "Chooses every table with the exact probabilities",
            3,
            additions,
            cases=[
                (DEEP, *ABX, *DEEP_PRIOR, RNG),
                ({("a",): {"x": [1, 3]}, (): {"x": [2]}}, *AX, [0, 0], [1, 6], 50, RNG),
                (AT_ODDS, *ABX, [0.2, 0.1, 0.3], [2, 1, 3], 2, RNG),
                ({(): {"x": [1]}}, (), "x", [0.2], [2], 2, RNG),
                ({(): {"x": [1], "y": [1] * 6}}, (), "x", [0.7], [0], 2, RNG),
            ],
            draw=lambda rng: (*some_seated(rng), *some_prior(rng), RNG),
            draws=3000,
            mistakes=level_mistakes(additions),
        ),
    ),
    Exercise(
        "remove_token",
        Property(
            "Removes one token, and keeps the parents in step",
            1,
            is_possible(removals, as_state, f"Removing one token cannot lead here. {BOOKS}"),
            cases=[
                ({("a",): {"x": [1]}, (): {"x": [1]}}, *AX, RNG),
                (EXAMPLE, ("our",), "people", RNG),
                (DEEP, *ABX, RNG),
            ],
            repeats=40,
        ),
        UsesRng("Draws from rng", 1, cases=[(CROWD, *AX, RNG)]),
        seating_sampler(
            "Chooses every customer uniformly",
            2,
            removals,
            cases=[(CROWD, *AX, RNG), (CROWD, ("b",), "y", RNG)],
            draw=lambda rng: (*some_seated(rng), RNG),
            draws=2400,
            mistakes={
                "Every table is equally likely. It is every customer who should be.": (
                    functools.partial(removals, power=0)
                ),
                "When a table closes, the parent should lose a customer.": (
                    functools.partial(removals, passes_up=False)
                ),
            },
        ),
    ),
    Exercise(
        "sweep",
        UsesRng("Draws from rng", 1, cases=[(DEEP, [ABX] * 2, *DEEP_PRIOR, RNG)]),
        seating_sampler(
            "Has the exact transition probabilities",
            1,
            sweeps,
            cases=[
                ({("a",): {"x": [4]}, (): {"x": [1]}}, [AX] * 3, [0.3, 0.7], [2, 4], 2, RNG),
                ({("a",): {"x": [1, 1]}, (): {"x": [1, 1]}}, [AX], [0.5, 0.3], [0, 0], 9, RNG),
                ({("a",): {"x": [1]}, (): {"x": [1]}}, [], *PRIOR, RNG),
            ],
            draw=lambda rng: (DEEP, [ABX, (("a", "b"), "y")], *some_prior(rng), RNG),
            draws=1600,
            mistakes={
                "An event is visited once, however often it occurs in events.": (
                    lambda franchise, events, *rest: sweeps(franchise, [*{*events}], *rest)
                ),
            },
        ),
        seating_sampler(
            "So has a sweep in a crowded franchise",
            1,
            sweeps,
            cases=[(CROWD, [AX, (("b",), "y")], [0.4, 0.7], [2, 5], 4, RNG)],
            draws=800,
        ),
    ),
    Exercise(
        "train",
        Property(
            "Returns n_samples seatings of the events",
            1,
            is_possible(
                chains, as_states, "Return n_samples franchises, each seating every event."
            ),
            cases=[([AX], 5, 2, *PRIOR, RNG), ([AX, BX, AX], 0, 1, *PRIOR, RNG)],
            repeats=12,
        ),
        UsesRng("Draws from rng", 1, cases=[([AX] * 4, 0, 2, [0.5, 0.5], [1, 1], 2, RNG)]),
        seating_sampler(
            "The samples have their exact joint distribution",
            2,
            chains,
            cases=[
                ([AX, AX], 0, 2, [0.3, 0.6], [2, 2], 2, RNG),
                ([((), "x")] * 6, 4, 1, [0.99], [0.01], 10, RNG),  # slow to forget its start
            ],
            draw=lambda rng: ([AX, BX, AX], 1, 1, *some_prior(rng), RNG),
            draws=1200,
            chain=True,
            mistakes={
                "Every sample is the last state. Sweeps change a franchise in place, so keep a "
                "copy.deepcopy of it.": last_state_only,
                "The burn-in sweeps are not run.": lambda events, _, *rest: chains(
                    events, 0, *rest
                ),
            },
        ),
    ),
]
