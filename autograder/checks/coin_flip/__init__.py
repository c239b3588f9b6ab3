"""Checks for chapter 1: the coin flip."""

import itertools
import math
from typing import Any

import numpy as np
from scipy.special import expit, logit

from autograder.checks.common import not_logged
from autograder.toolkit import RNG, Aspect, Exercise, Formula, Property, Sampler, UsesRng
from npb_lib.coin import Belief, count_flips


def some_flips(rng: np.random.Generator, length: int, bias: float) -> str:
    return "".join(np.where(rng.random(length) < bias, "H", "T"))


def some_prior(rng: np.random.Generator) -> tuple[float, float]:
    return round(rng.uniform(0.2, 5), 1), round(rng.uniform(0.2, 5), 1)


def short(rng: np.random.Generator) -> tuple:
    return some_flips(rng, int(rng.integers(1, 13)), rng.random()), *some_prior(rng)


def long(rng: np.random.Generator) -> tuple:
    return some_flips(rng, int(rng.integers(2000, 5001)), rng.uniform(0.47, 0.53)), *some_prior(rng)


def with_second(case: tuple, value: float) -> tuple:
    return case[0], value, *case[1:]


def posterior(flips: str, alpha_h: float, alpha_t: float) -> tuple[float, float]:
    belief = Belief(alpha_h, alpha_t).update(flips)
    return belief.alpha_heads, belief.alpha_tails


def next_head(flips: str, alpha_h: float, alpha_t: float) -> float:
    return Belief(alpha_h, alpha_t).update(flips).predictive()


def all_heads(flips: str, n_future: int, alpha_h: float, alpha_t: float) -> float:
    return math.exp(Belief(alpha_h, alpha_t).update(flips).log_marginal("H" * n_future))


def evidence(flips: str, alpha_h: float, alpha_t: float) -> float:
    return Belief(alpha_h, alpha_t).log_marginal(flips)


def fair(flips: str, prior_fair: float, alpha_h: float, alpha_t: float) -> float:
    return expit(logit(prior_fair) - len(flips) * math.log(2) - evidence(flips, alpha_h, alpha_t))


def predictions(flips: str, alpha_h: float, alpha_t: float, peek: int = 0) -> list[float]:
    return [next_head(flips[: i + peek], alpha_h, alpha_t) for i in range(len(flips))]


def futures(flips: str, n_future: int, alpha_h: float, alpha_t: float, _: Any) -> dict[str, float]:
    belief = Belief(alpha_h, alpha_t).update(flips)
    sequences = map("".join, itertools.product("HT", repeat=n_future))
    return {future: math.exp(belief.log_marginal(future)) for future in sequences}


def independent_futures(flips: str, n_future: int, a: float, b: float, _: Any) -> dict[str, float]:
    chance = next_head(flips, a, b)
    sequences = futures(flips, n_future, a, b, _)
    return {s: chance ** s.count("H") * (1 - chance) ** s.count("T") for s in sequences}


def long_future(flips: str, n_future: int, alpha_h: float, alpha_t: float, _: Any) -> list[Aspect]:
    heads = Belief(alpha_h, alpha_t).update(flips).future_heads(n_future)
    return [
        Aspect("the number of heads", lambda future: future.count("H"), dict(enumerate(heads))),
        Aspect(
            "the first and last flips",
            lambda future: future[0] + future[-1],
            futures(flips, 2, alpha_h, alpha_t, _),
        ),
    ]


def is_flips(future: Any, flips: str, n_future: int, *_: Any) -> None:
    assert isinstance(future, str), "Return one string, such as 'HTT'."
    assert len(future) == n_future, f"Return the {n_future} future flips, and no others."
    assert set(future) <= {"H", "T"}, "Use only the letters H and T."


PLUG_IN = (
    "This treats the future flips as independent, each with the same probability of heads. "
    "They share one unknown bias, so each of them is evidence about the next."
)

EXERCISES = [
    Exercise(
        "update_prior",
        Formula(
            "Adds what was seen to the prior",
            2,
            posterior,
            cases=[("HTT", 1, 0.5), ("", 2, 3), ("HH", 1, 1), ("T", 0.5, 0.5)],
            draw=short,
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
        Formula(
            "One future flip",
            1,
            all_heads,
            cases=[("HTT", 1, 1, 1), ("", 1, 2, 3)],
            draw=lambda rng: with_second(short(rng), 1),
        ),
        Formula(
            "Any number of future flips",
            2,
            all_heads,
            cases=[("HTT", 2, 1, 1), ("H", 0, 1, 1), ("", 3, 0.5, 2), ("HHT", 30, 2, 0.5)],
            draw=lambda rng: with_second(short(rng), int(rng.integers(2, 9))),
            mistakes={PLUG_IN: lambda flips, n, a, b: next_head(flips, a, b) ** n},
        ),
    ),
    Exercise(
        "log_evidence",
        Formula(
            "Short sequences",
            3,
            evidence,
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
        Formula("Thousands of flips", 1, evidence, draw=long, n_drawn=3),
    ),
    Exercise(
        "prob_fair",
        Formula(
            "Short sequences",
            3,
            fair,
            cases=[("HTT", 0.5, 1, 1), ("", 0.3, 1, 1), ("HH", 0.9, 1, 1)],
            draw=lambda rng: with_second(short(rng), round(rng.uniform(0.05, 0.95), 2)),
            mistakes={
                "prior_fair is not used.": lambda flips, _, a, b: fair(flips, 0.5, a, b),
                "This is the probability that the coin is not fair.": lambda *case: 1 - fair(*case),
                "The other hypothesis has prior probability 1 - prior_fair, which is missing.": (
                    lambda flips, prior, a, b: fair(flips, prior / (1 + prior), a, b)
                ),
            },
        ),
        Formula(
            "Thousands of flips",
            1,
            fair,
            cases=[("HT" * 2500, 0.5, 1, 1), ("H" * 5000, 0.5, 1, 1)],
            draw=lambda rng: with_second(long(rng), 0.5),
            n_drawn=3,
        ),
    ),
    Exercise(
        "sequential_predictions",
        Formula(
            "Predicts each flip from those before it",
            3,
            predictions,
            cases=[("HTT", 1, 1), ("", 1, 1), ("T", 2, 3)],
            draw=short,
            n_drawn=20,
            mistakes={
                "Each prediction has already seen its own flip. Predict first, then count.": (
                    lambda flips, a, b: predictions(flips, a, b, peek=1)
                ),
                "There is one prediction too many: none is wanted after the last flip.": (
                    lambda flips, a, b: predictions(flips + "H", a, b)
                ),
                "These are the probabilities of what happened. Give those of a head.": (
                    lambda flips, a, b: [
                        chance if flip == "H" else 1 - chance
                        for flip, chance in zip(flips, predictions(flips, a, b), strict=True)
                    ]
                ),
            },
        ),
    ),
    Exercise(
        "sample_future",
        Property(
            "Returns the right number of flips",
            1,
            is_flips,
            cases=[("HTT", 0, 1, 1, RNG), ("", 1, 1, 1, RNG), ("HTT", 7, 1, 1, RNG)],
            repeats=20,
        ),
        UsesRng("Draws from rng", 1, cases=[("HT", 4, 1, 1, RNG)]),
        Sampler(
            "A short future has the exact distribution",
            3,
            futures,
            cases=[("H", 3, 0.3, 0.8, RNG), ("TTH", 2, 3, 0.5, RNG), ("", 2, 0.2, 0.2, RNG)],
            draw=lambda rng: (*with_second(short(rng), 3), RNG),
            view=lambda future, *_: "".join(future),
            mistakes={
                PLUG_IN: independent_futures,
                "The observed flips are not used.": lambda _, *rest: futures("", *rest),
            },
        ),
        Sampler(
            "So has a long future",
            1,
            long_future,
            cases=[("HTT", 40, 1, 1, RNG)],
            draws=1000,
            view=lambda future, *_: "".join(future),
        ),
    ),
]
