"""Checks for chapter 1: the coin flip."""

import math
from functools import partial

import numpy as np
from numpy.random import Generator

from autograder.checks.coin_flip import expected
from autograder.checks.coin_flip.expected import all_heads, evidence, fair, posterior, predictions
from autograder.checks.common import LOG_SLACK, afterwards, not_logged
from autograder.checks.inputs import one_of, some_positives, some_probability, some_size
from autograder.toolkit import RNG, Exercise, Formula, Property, Sampler, UsesRng
from npb_lib.coin import count_flips


def short(rng: Generator, *second: float, most: int = 12, limits: tuple = (0.05, 20)) -> tuple:
    """Return flips, any ``second`` argument, and the prior."""
    heads = rng.random(some_size(rng, 0, most)) < one_of(rng, 0.5, 0.53, rng.random(), 0.01, 0.99)
    return np.where(heads, b"H", b"T").tobytes().decode(), *second, *some_positives(rng, 2, *limits)


long = partial(short, most=5000, limits=(1e-6, 1e4))

PLUG_IN = (
    "This treats the future flips as independent, each with the same probability of heads. "
    "They share one unknown bias, so each of them is evidence about the next."
)

EXERCISES = [
    Exercise(
        "update_prior",
        Formula("Adds what was seen to the prior", 2, posterior).on(
            cases=[("HTT", 1, 0.5), ("", 2, 3), ("HH", 1, 1), ("T", 0.5, 0.5)],
            draw=long,
            n_drawn=15,
            mistakes={
                "Heads and tails are swapped.": lambda f, a, b: posterior(f, b, a)[::-1],
                "These are the exponents of the density. Its parameters are larger by 1.": (
                    lambda *case: np.subtract(posterior(*case), 1)
                ),
                "The prior is left out.": lambda flips, *_: count_flips(flips),
            },
        ),
        brackets="([",
    ),
    Exercise(
        "prob_all_heads",
        Formula("One future flip", 1, all_heads).on(
            cases=[("HTT", 1, 1, 1), ("", 1, 1.2, 1), ("HT" * 50, 1, 1, 1)],
            draw=lambda rng: short(rng, 1, most=100),  # only later statements ask for thousands
            n_drawn=15,
        ),
        Formula("Any number of future flips", 2, all_heads).on(
            cases=[("HTT", 2, 1, 1), ("H", 0, 1, 1), ("", 3, 0.5, 2), ("HHT", 30, 2, 1)],
            draw=lambda rng: short(rng, some_size(rng, 0, 30)),
            n_drawn=50,
            mistakes={PLUG_IN: lambda flips, n, a, b: expected.next_head(flips, a, b) ** n},
        ),
    ),
    Exercise(
        "log_evidence",
        Formula("Short sequences", 3, evidence).on(
            cases=[("HTT", 1, 1), ("", 2, 3), ("H", 2, 3)],
            draw=short,
            mistakes={
                **not_logged(evidence),
                "This counts every order of the flips. Leave out the binomial coefficient.": (
                    lambda f, a, b: evidence(f, a, b) + math.log(math.comb(len(f), f.count("H")))
                ),
                "The prior's normalising constant is missing.": lambda f, a, b: (
                    evidence(f, a, b) + math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
                ),
            },
        ),
        Formula("Thousands of flips, and extreme priors", 1, evidence).on(
            cases=[("HT" * 2500, 1, 1), ("HT", 1e-6, 1e4), ("HTT", 900, 900)],
            draw=long,
            n_drawn=12,
            slack=LOG_SLACK,
        ),
    ),
    Exercise(
        "prob_fair",
        Formula("Short sequences", 3, fair).on(
            cases=[("HTT", 0.5, 1, 1), ("", 0.3, 1, 1), ("HH", 0.9, 1, 1)],
            draw=lambda rng: short(rng, some_probability(rng)),
            mistakes={
                "prior_fair is not used.": lambda flips, _, a, b: fair(flips, 0.5, a, b),
                "This is the probability that the coin is not fair.": lambda *case: 1 - fair(*case),
                "The other hypothesis has prior probability 1 - prior_fair, which is missing.": (
                    lambda flips, prior, a, b: fair(flips, prior / (1 + prior), a, b)
                ),
            },
        ),
        Formula("Thousands of flips, and extreme priors", 1, fair).on(
            cases=[
                *((flips, 0.5, 1, 1) for flips in ("HT" * 2500, "H" * 5000, "T" * 5000)),
                ("T" * 60, 1e-81, 1000, 1),  # a close call between two tiny probabilities
                ("HT" * 2500, 0.5, 1e4, 1),  # odds beyond 1e308 that it is fair
            ],
            draw=lambda rng: long(rng, some_probability(rng)),
            n_drawn=12,
        ),
    ),
    Exercise(
        "sequential_predictions",
        Formula("Predicts each flip from those before it", 3, predictions).on(
            cases=[("HTT", 1, 1), ("", 1, 1), ("T", 2, 3), ("HHT" * 100, 1e-6, 300)],
            draw=short,
            n_drawn=20,
            mistakes={
                "Predict each flip before you count it.": partial(predictions, peek=1),
                "There is one prediction too many: none is wanted after the last flip.": (
                    lambda flips, a, b: predictions(flips + "H", a, b)
                ),
                "These are the probabilities of what happened. Give those of a head.": (
                    lambda flips, a, b: np.abs(
                        np.subtract([flip == "T" for flip in flips], predictions(flips, a, b))
                    )
                ),
            },
        ),
    ),
    Exercise(
        "sample_future",
        Property("Returns the right number of flips", 1, expected.is_flips).on(
            cases=[("HTT", 0, 1, 1, RNG), ("", 1, 1, 1, RNG), ("HT" * 900, 1200, 1, 1, RNG)],
            draw=lambda rng: (*short(rng, some_size(rng, 0, 40)), RNG),
            n_drawn=20,
            repeats=2,
        ),
        UsesRng("Draws from rng", 1, cases=[("HT", 4, 1, 1, RNG)]),
        Sampler("A short future has the exact distribution", 3, expected.futures).on(
            cases=[("H", 3, 0.3, 0.8, RNG), ("TTH", 2, 3, 0.5, RNG), ("", 2, 0.2, 0.2, RNG)],
            draws=3000,
            glances=[("", 1, 1e-6, 0.1, RNG), ("T" * 400 + "H" * 100, 2, 1, 1, RNG)],
            glance=lambda rng: (*short(rng, some_size(rng, 1, 3), limits=(0.05, 1000)), RNG),
            view=lambda future, *_: "".join(future),
            mistakes={
                PLUG_IN: expected.independent_futures,
                "The heads all come first. Every order of the flips is equally likely.": afterwards(
                    expected.futures, lambda future: "".join(sorted(future))
                ),
                "The observed flips are not used.": lambda _, *rest: expected.futures("", *rest),
            },
        ),
        Sampler("So has a long future", 1, expected.long_future).on(
            cases=[("HTT", 40, 1, 1, RNG)], draws=600, view=lambda future, *_: "".join(future)
        ),
        words=lambda future, *_: ", ".join({"H": "heads", "T": "tails"}[f] for f in future),
    ),
]
