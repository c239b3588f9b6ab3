"""Checks for chapter 11: language models."""

import math
from functools import partial

import numpy as np

from autograder.checks import inputs
from autograder.checks.common import altered, is_possible, log_loss, out_of_order
from autograder.checks.criteria import Product
from autograder.checks.language_models import expected
from autograder.checks.language_models.expected import additions, as_state, averaged, chains
from autograder.toolkit import RNG, Exercise, Formula, Property, Sampler, UsesRng
from npb_lib.seatings import Seating, with_customer


def some_prior(rng: np.random.Generator, depth: int, zeros: bool = False) -> tuple:
    """Draw hyperparameters for contexts of up to ``depth`` words, and perhaps for longer ones."""
    size = depth + inputs.one_of(rng, 1, 3)
    discounts = [inputs.some_probability(rng, 2) for _ in range(size)]
    strengths = inputs.some_positives(rng, size, 1e-3, 1e3)
    for m in range(size * zeros):
        inputs.one_of(rng, discounts, strengths)[m] = 0
    return discounts, strengths, inputs.some_size(rng, 3, 50_000)


def some_events(rng: np.random.Generator, n_events: int, *lengths: int) -> list[expected.Event]:
    words = inputs.some_words(rng, inputs.one_of(rng, 2, 3))
    rows = (
        inputs.some_tokens(rng, words, inputs.one_of(rng, *lengths) + 1) for _ in range(n_events)
    )
    return [(tuple(row[:-1]), row[-1]) for row in rows]


def some_franchise(rng: np.random.Generator, events: list[expected.Event]) -> dict:
    state: Seating = ()
    for event in events:
        state = inputs.one_of(rng, *with_customer(state, *event))
    return expected.as_franchise(inputs.shuffled(rng, state))


def some_query(rng: np.random.Generator, depth: int, zeros: bool = False) -> tuple:
    """The query's context, or only the end of it, may be in the franchise."""
    events = some_events(rng, 5, depth, depth, depth // 2)
    franchise = some_franchise(rng, events[zeros:] * 2)
    return franchise, *events[0], *some_prior(rng, depth, zeros)


def some_test(rng: np.random.Generator, n_samples: int, copies: int = 1) -> tuple:
    events = some_events(rng, 7, 0, 1, 2, 2)
    samples = [some_franchise(rng, events[:4] * 2) for _ in range(n_samples)]
    return samples, [*events[2:], events[-1]] * copies, *some_prior(rng, 2, rng.random() < 0.3)


def some_visit(rng: np.random.Generator) -> tuple:
    events = some_events(rng, 3, inputs.some_size(rng, 1, 4))
    franchise = some_franchise(rng, events + events[:2] * inputs.one_of(rng, 0, 1, 3))
    return franchise, events[::-1], *some_prior(rng, 4, rng.random() < 0.4), RNG


def some_token(rng: np.random.Generator) -> tuple:
    franchise, events, *prior = some_visit(rng)
    return franchise, *inputs.one_of(rng, *events), *prior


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
X, Y, BY = ((), "x"), ((), "y"), (("b",), "y")
#: With these, customers first sit alone and then slowly gather, so every sweep shows.
SLOW = [0.99], [0.01], 25
#: Each visit to y opens tables, so it matters whether x is visited before or after.
SPREADING = {("b",): {"y": [5]}, (): {"x": [3], "y": [1]}}
COUNTING_MISTAKES = {
    "The shorter contexts count tokens. They should count tables.": expected.raw_counts,
    "Repeats of an event are lost.": altered(expected.fewest_tables, 0, set),
}
SWEEP_MISTAKES = {
    **out_of_order(expected.sweeps, "events", position=1),
    "A lone customer is skipped, but its parent's customer can move.": expected.skips_loners,
    "Remove the token first, and then add it.": expected.comes_first,
}
UNCHANGED = "When a table opens or closes, the parent should gain or lose a customer."
BOOKS = "Each table must have one customer of the same word in the parent restaurant."

EXERCISES = [
    Exercise(
        "predict",
        Product("The empty context", 1, expected.probability).on(
            cases=[(EXAMPLE, (), "states", *PRIOR), (EXAMPLE, (), "new", *PRIOR)],
            draw=lambda rng: some_query(rng, 0),
            n_drawn=6,
        ),
        Product("Longer contexts", 2, expected.probability).on(
            cases=[(EXAMPLE, ("united",), "states", *PRIOR), (DEEP, *ABX, *DEEP_PRIOR)],
            draw=lambda rng: some_query(rng, inputs.some_size(rng, 1, 5)),
            n_drawn=16,
            mistakes=expected.level_mistakes(expected.probability),
        ),
        Product("Unseen contexts, and a strength or discount of 0", 1, expected.probability).on(
            cases=[
                ({}, *AX, [0.5, 0.5], [0, 0], 4),
                (EXAMPLE, ("new",), "states", [0.5, 0.5], [0, 0], 10),
                (DEEP, ("c", "b"), "x", [0, 0, 0], [1, 2, 3], 5),
            ],
            draw=lambda rng: some_query(rng, inputs.some_size(rng, 1, 5), zeros=True),
            n_drawn=12,
        ),
    ),
    Exercise(
        "one_table_seating",
        Formula("Bigrams", 2, expected.fewest_tables).on(
            cases=[([AX, AX, BX],), ([],)],
            draw=lambda rng: (some_events(rng, 8, 1),),
            n_drawn=6,
            view=lambda franchise, _: expected.as_franchise(as_state(franchise)),
            mistakes=COUNTING_MISTAKES,
        ),
        Formula("Longer contexts, and contexts of different lengths", 2, expected.fewest_tables).on(
            cases=[
                ([ABX, ABX, (("c", "b"), "x"), (("<s>",), "x")],),
                ([((), "x")] * 2,),
                ([BX, ABX, BX, ABX, ((), "x")],),
            ],
            draw=lambda rng: (some_events(rng, 12, 0, 1, 2, 3, 5),),
            n_drawn=12,
            view=lambda franchise, _: expected.as_franchise(as_state(franchise)),
            mistakes=COUNTING_MISTAKES,
        ),
    ),
    Exercise(
        "perplexity",
        Formula("One sample", 1, averaged).on(
            draw=lambda rng: some_test(rng, 1),
            n_drawn=4,
            mistakes={
                **log_loss(averaged),
                "Average the events' log probabilities, not their probabilities.": (
                    lambda *case: 1 / np.exp(expected.log_table(*case)).mean()
                ),
            },
        ),
        Formula("Several samples", 1, averaged).on(
            cases=[
                ([EXAMPLE, {}], [((), "states")], *PRIOR),
                ([EXAMPLE, {}, EXAMPLE], [((), "states"), (("the",), "x")], *PRIOR),
                ([DEEP, AT_ODDS], [ABX, (("a", "b"), "z")], [0] * 3, [1e-4] * 3, 50_000),
            ],
            draw=lambda rng: some_test(rng, inputs.some_size(rng, 2, 5)),
            n_drawn=4,
            mistakes={
                "This averages the samples' log probabilities. Average their probabilities.": (
                    lambda *case: math.exp(-expected.log_table(*case).mean())
                ),
                "This averages the samples' perplexities. Average their probabilities.": (
                    lambda *case: np.exp(-expected.log_table(*case).mean(axis=0)).mean()
                ),
            },
        ),
        Formula("A thousand events", 1, averaged).on(
            cases=[([EXAMPLE], [(("the",), "new")] * 1000, *PRIOR)],
            draw=lambda rng: some_test(rng, 2, copies=50),
            n_drawn=1,
        ),
    ),
    Exercise(
        "add_token",
        Property(
            "Adds one token, and keeps the parents in step",
            1,
            is_possible(additions, as_state, f"Adding one token cannot lead here. {BOOKS}"),
        ).on(
            cases=[
                ({}, (), "x", *PRIOR, RNG),
                ({}, *ABX, [0.5] * 3, [0] * 3, 4, RNG),
                (EXAMPLE, ("the",), "states", *PRIOR, RNG),
                (DEEP, *ABX, *DEEP_PRIOR, RNG),
            ],
            repeats=40,
        ),
        UsesRng("Draws from rng", 1, cases=[(DEEP, *ABX, *DEEP_PRIOR, RNG)]),
        Sampler("Chooses every table with the exact probabilities", 3, additions).on(
            view=as_state,
            cases=[
                (DEEP, *ABX, *DEEP_PRIOR, RNG),
                ({("a",): {"x": [1, 3]}, (): {"x": [2]}}, *AX, [0, 0], [1, 6], 50, RNG),
                (AT_ODDS, *ABX, [0.2, 0.1, 0.3], [2, 1, 3], 2, RNG),
                ({(): {"x": [1]}}, (), "x", [0.75], [0.25], 4, RNG),  # the two weights tie
                ({(): {"x": [1], "y": [1] * 6}}, (), "x", [0.7], [0], 2, RNG),
            ],
            draws=1600,
            glances=[
                ({("a",): {"x": [1]}, (): {"x": [1], "y": [99]}}, *AX, [0.1, 0.5], [0, 9], 2, RNG),
                ({(): {"x": [1]}}, *ABX, [0, 0.9, 0.9], [0.01, 50, 50], 2, RNG),
            ],
            glance=some_token,
            n_glanced=8,
            mistakes={
                **expected.level_mistakes(additions),
                **{m: partial(expected.misweighed, slip=s) for s, m in expected.NEW_TABLE.items()},
                UNCHANGED: expected.parents_unchanged(additions),
                "The discounts are not used.": altered(additions, 3, lambda d: [0] * len(d)),
            },
        ),
        words=expected.in_words,
    ),
    Exercise(
        "remove_token",
        Property(
            "Removes one token, and keeps the parents in step",
            1,
            is_possible(expected.removals, as_state, f"One removal cannot lead here. {BOOKS}"),
        ).on(
            cases=[
                ({("a",): {"x": [1]}, (): {"x": [1]}}, *AX, RNG),
                (EXAMPLE, ("our",), "people", RNG),
                (DEEP, *ABX, RNG),
            ],
            repeats=40,
        ),
        UsesRng("Draws from rng", 1, cases=[(CROWD, *AX, RNG)]),
        Sampler("Chooses every customer uniformly", 2, expected.removals).on(
            view=as_state,
            cases=[(CROWD, *AX, RNG), (DEEP, *ABX, RNG)],
            draws=1600,
            glances=[({("a",): {"x": [1] * 9}, (): {"x": [1, 7, 1]}}, *AX, RNG)],
            glance=lambda rng: (*some_token(rng)[:3], RNG),
            n_glanced=6,
            mistakes={
                "Give every customer the same chance, not every table.": (expected.any_table),
                UNCHANGED: expected.parents_unchanged(expected.removals),
            },
        ),
        words=expected.in_words,
    ),
    Exercise(
        "sweep",
        UsesRng("Draws from rng", 1, cases=[(DEEP, [ABX] * 2, *DEEP_PRIOR, RNG)]),
        Sampler("Has the exact transition probabilities", 1, expected.sweeps).on(
            view=as_state,
            cases=[
                ({("a",): {"x": [4]}, (): {"x": [1]}}, [AX] * 3, [0.3, 0.7], [2, 4], 2, RNG),
                ({("a",): {"x": [1, 1]}, (): {"x": [1, 1]}}, [AX], [0.5, 0.3], [0, 0], 9, RNG),
            ],
            draws=800,
            glances=[
                ({("a",): {"x": [1]}, (): {"x": [1]}}, [], *PRIOR, RNG),
                (expected.fewest_tables([AX, BX]), [AX], [0.9, 0.5], [99, 1], 2, RNG),
            ],
            glance=some_visit,
            n_glanced=3,
            mistakes=SWEEP_MISTAKES,
        ),
        Sampler("So has a sweep in a crowded franchise", 1, expected.sweeps).on(
            view=as_state,
            cases=[
                (SPREADING, scan, [0.99, 0], [0, 1e4], 3, RNG)
                for scan in ([X, *[BY] * 6], [X, *[BY] * 4, X])
            ],
            draws=600,
            glances=[(CROWD, [AX, BY], [0.4, 0.7], [2, 5], 4, RNG)],
            mistakes=SWEEP_MISTAKES,
        ),
        words=expected.in_words,
    ),
    Exercise(
        "train",
        Property(
            "Returns n_samples seatings of the events",
            1,
            is_possible(
                chains, expected.as_states, "Return n_samples franchises, each seating every event."
            ),
        ).on(
            cases=[
                ([AX], 5, 2, *PRIOR, RNG),
                ([AX, BX, AX], 0, 1, *PRIOR, RNG),
                ([ABX, Y, BX], 1, 4, *DEEP_PRIOR, RNG),
            ],
            repeats=12,
        ),
        UsesRng("Draws from rng", 1, cases=[([AX] * 4, 0, 2, [0.5, 0.5], [1, 1], 2, RNG)]),
        Sampler("The samples have their exact joint distribution", 2, chains).on(
            view=expected.as_states,
            cases=[
                ([AX, AX], 0, 2, [0.3, 0.6], [2, 2], 2, RNG),
                ([X] * 4, 0, 2, *SLOW, RNG),
                ([X] * 6, 1, 1, *SLOW, RNG),
            ],
            draws=900,
            glances=[
                ([X] * 6, 6, 1, *SLOW, RNG),
                ([AX, AX, AX, AX, X], 0, 1, [0.99, 0.9], [0, 0], 400, RNG),
            ],
            glance_draws=160,
            mistakes={
                "Every sample is the last state. Sweeps change a franchise in place, so keep a "
                "copy.deepcopy of it.": expected.last_state_only,
                "Start by adding the tokens at random.": partial(chains, slip="fewest"),
                "Each sweep must go on from the one before.": partial(chains, slip="restart"),
                "The burn-in sweeps are not run.": altered(chains, 1, lambda _: 0),
                "There is one sweep too many.": altered(chains, 1, lambda burn_in: burn_in + 1),
                "Keep states after sweeps, not before.": altered(chains, 1, lambda n: n - 1),
            },
        ),
        words=expected.chain_in_words,
    ),
]
