"""Checks for chapter 2: the Dirichlet distribution."""

import numpy as np

from autograder.checks.common import MANY_WORDS, TWO_WORDS, not_logged
from autograder.checks.dirichlet.expected import (
    UNIGRAM_MISTAKES,
    evidence,
    fourth_word,
    frozen_urn,
    games,
    group_shares,
    is_colours,
    is_distribution,
    is_game,
    log_orders,
    long_game,
    long_urn,
    next_throw,
    tally,
    unigram,
    urn,
)
from autograder.toolkit import RNG, Exercise, Formula, Property, Sampler, UsesRng


def die(rng: np.random.Generator, sides: int = 0, throws: int = 0) -> tuple[list, list]:
    sides = sides or int(rng.integers(2, 6))
    pseudocounts = rng.uniform(0.2, 4, sides).round(1).tolist()
    theta = rng.dirichlet(np.ones(sides))
    return rng.choice(sides, throws or rng.integers(1, 10), p=theta).tolist(), pseudocounts


def some_urn(rng: np.random.Generator) -> tuple:
    seen, pseudocounts = die(rng, sides=3, throws=2)
    return seen, 2, pseudocounts, RNG


def texts(rng: np.random.Generator, n_types: int = 6, length: int = 8) -> tuple:
    words = np.array([f"w{number}" for number in range(n_types)])
    theta = rng.dirichlet(np.ones(n_types))
    train, test = (rng.choice(words, rng.integers(length // 2, length), p=theta) for _ in range(2))
    return train.tolist(), test.tolist(), words.tolist(), round(rng.uniform(0.05, 2), 2)


def with_unknowns(case: tuple) -> tuple:
    train, test, vocabulary, eta = case
    return train, [*test, vocabulary[0]], vocabulary[::2], eta


EXERCISES = [
    Exercise(
        "predict_next",
        Formula(
            "Adds the counts to the pseudocounts",
            2,
            next_throw,
            cases=[([0, 0, 1, 0], [2, 1, 1]), ([1], [0.5, 0.5, 2]), ([], [1, 3])],
            draw=die,
            mistakes={
                "The prior is left out.": lambda seen, alphas: (
                    tally(seen, alphas) / (len(seen) or 1)
                ),
                "The observations are not used.": lambda _, alphas: next_throw([], alphas),
                "These are the posterior's parameters. Divide them by their sum.": (
                    lambda seen, alphas: tally(seen, alphas) + alphas
                ),
            },
        ),
    ),
    Exercise(
        "log_evidence",
        Formula(
            "Short sequences",
            3,
            evidence,
            cases=[([0, 0, 1, 0], [2, 1, 1]), ([], [2, 3]), ([1], [0.5, 0.5, 2])],
            draw=die,
            mistakes={
                **not_logged(evidence),
                "This counts every order of the throws. Leave out the multinomial coefficient.": (
                    lambda seen, alphas: evidence(seen, alphas) + log_orders(seen)
                ),
                "Every throw is predicted from the prior. Count each before predicting the next.": (
                    lambda seen, alphas: np.log(next_throw([], alphas)[seen]).sum()
                ),
            },
        ),
        Formula(
            "Thousands of throws", 1, evidence, draw=lambda rng: die(rng, 200, 3000), n_drawn=2
        ),
    ),
    Exercise(
        "sample_groups",
        Property(
            "Returns a probability for each group",
            1,
            is_distribution,
            cases=[([], [1, 1], [0, 1], RNG), ([3, 0], [1, 0.2, 2, 1], [2, 0, 1, 0], RNG)],
            repeats=20,
        ),
        UsesRng("Draws from rng", 1, cases=[([0], [1, 1], [0, 1], RNG)]),
        Sampler(
            "Has the posterior's distribution",
            2,
            group_shares,
            cases=[
                ([0, 0, 1, 0], [2, 1, 1], [1, 0, 0], RNG),
                ([3], [0.3, 0.2, 0.6, 0.2], [2, 0, 1, 0], RNG),
            ],
            draw=lambda rng: (*die(rng, sides=5), rng.permutation([0, 0, 1, 1, 2]).tolist(), RNG),
            draws=2000,
            mistakes={
                "This is a draw from the prior: seen is not used.": (
                    lambda _, *rest: group_shares([], *rest)
                ),
            },
        ),
    ),
    Exercise(
        "polya_urn",
        Property(
            "Returns the right number of colours",
            1,
            is_colours,
            cases=[([0], 0, [1, 1], RNG), ([], 1, [1, 1], RNG), ([2, 2], 7, [1, 0.5, 2], RNG)],
            repeats=20,
        ),
        UsesRng("Draws from rng", 1, cases=[([0], 4, [1, 1, 1], RNG)]),
        Sampler(
            "A few draws have the exact distribution",
            2,
            urn,
            cases=[([], 3, [0.3, 0.8], RNG), ([2, 0, 2], 2, [0.5, 1.5, 0.2], RNG)],
            draw=some_urn,
            draws=3000,
            mistakes={
                "The urn does not change between draws. Add a ball after each.": frozen_urn,
                "The balls added by the draws in seen are missing.": (
                    lambda _, *rest: urn([], *rest)
                ),
            },
        ),
        Sampler(
            "So do many draws",
            1,
            long_urn,
            cases=[([1], 30, [1, 0.5, 0.5], RNG)],
            draws=800,
        ),
    ),
    Exercise(
        "pocket_game",
        Property(
            "Returns a word and a flag for each turn",
            1,
            is_game,
            cases=[
                (0, 1, TWO_WORDS, RNG),
                (1, 0.5, TWO_WORDS, RNG),
                (8, 2, MANY_WORDS, RNG),
            ],
            repeats=20,
        ),
        UsesRng("Draws from rng", 1, cases=[(4, 2, TWO_WORDS, RNG)]),
        Sampler(
            "A short game has the exact distribution",
            1,
            games,
            cases=[(2, 0.5, TWO_WORDS, RNG), (3, 2.5, TWO_WORDS, RNG)],
            draw=lambda rng: (3, round(rng.uniform(0.5, 4), 1), TWO_WORDS, RNG),
        ),
        Sampler(
            "The rich get richer",
            1,
            fourth_word,
            cases=[(4, 2.5, TWO_WORDS, RNG)],
            draws=20_000,
            mistakes={
                "Every word said so far is equally likely. A word said twice has two cards.": (
                    lambda *case: fourth_word(*case, per_type=True)
                )
            },
        ),
        Sampler(
            "A long game has the exact distribution",
            1,
            long_game,
            cases=[(25, 3, TWO_WORDS, RNG)],
            draws=2000,
        ),
        brackets="[(",
    ),
    Exercise(
        "perplexity",
        Formula(
            "Every word is in the vocabulary",
            2,
            unigram,
            cases=[(["a"], ["a", "b"], ["a", "b"], 0.5), ([], ["b"], ["a", "b"], 2)],
            draw=texts,
            n_drawn=20,
            mistakes=UNIGRAM_MISTAKES,
        ),
        Formula(
            "Some words are unknown",
            2,
            unigram,
            cases=[(["a", "a", "x"], ["a", "y"], ["a", "b"], 1), (["x"], ["x", "a"], ["a"], 0.5)],
            draw=lambda rng: with_unknowns(texts(rng)),
            n_drawn=20,
            mistakes=UNIGRAM_MISTAKES,
        ),
        Formula(
            "Thousands of tokens",
            1,
            unigram,
            draw=lambda rng: with_unknowns(texts(rng, 400, 4000)),
            n_drawn=2,
        ),
    ),
]
