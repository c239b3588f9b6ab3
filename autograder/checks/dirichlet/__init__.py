"""Checks for chapter 2: the Dirichlet distribution."""

import math
from functools import partial

import numpy as np
from numpy.random import Generator

from autograder.checks import common, inputs
from autograder.checks.common import MANY_WORDS, TWO_WORDS, altered, not_logged, two_values
from autograder.checks.dirichlet import expected
from autograder.checks.dirichlet.expected import evidence, next_throw, tally, unigram
from autograder.checks.inputs import shuffled, some_positive, some_size, some_tokens
from autograder.toolkit import RNG, Exercise, Formula, Property, Sampler, UsesRng
from autograder.toolkit.wording import each


def die(rng: Generator, sides: tuple = (1, 6), throws: int = 9, limits: tuple = (0.2, 20)) -> tuple:
    pseudocounts = inputs.some_positives(rng, some_size(rng, *sides), *limits)
    return some_tokens(rng, range(len(pseudocounts)), some_size(rng, 0, throws)), pseudocounts


large_die = partial(die, sides=(1, 200), throws=3000, limits=(1e-6, 1e4))


def some_groups(rng: Generator) -> tuple:
    seen, pseudocounts = die(rng, (2, 12), 300, (0.2, 1000))
    n_groups = some_size(rng, 2, len(pseudocounts))
    groups = [*range(n_groups), *some_tokens(rng, range(n_groups), len(pseudocounts) - n_groups)]
    return seen, pseudocounts, shuffled(rng, groups), RNG


def some_urn(rng: Generator, most: int = 2) -> tuple:
    seen, pseudocounts = die(rng, (1, 12), 300, (0.05, 1000))
    return seen, some_size(rng, 1, most), pseudocounts, RNG


def some_game(rng: Generator) -> tuple:
    base = two_values(*inputs.some_words(rng, 2), chance=inputs.some_probability(rng))
    return some_size(rng, 1, 3), some_positive(rng), base, RNG


def texts(rng: Generator, n_unknown: int = 3, n_types: int = 6, length: int = 8) -> tuple:
    words = inputs.some_words(rng, some_size(rng, 1, n_types) + n_unknown)
    train, test = (some_tokens(rng, words, some_size(rng, least, length)) for least in (0, 1))
    return train, test, words[n_unknown:], some_positive(rng, 1e-6)


EXERCISES = [
    Exercise(
        "predict_next",
        Formula("Adds the counts to the pseudocounts", 2, next_throw).on(
            cases=[([0, 0, 1, 0], [2, 1, 1]), ([1], [0.5, 0.5, 2]), ([], [1e-6, 3e-6])],
            draw=lambda rng: inputs.one_of(rng, die, die, large_die)(rng),
            mistakes={
                "The prior is left out.": lambda seen, a: tally(seen, a) / (len(seen) or 1),
                "The observations are not used.": lambda _, alphas: next_throw([], alphas),
                "These are the posterior's parameters. Divide them by their sum.": (
                    lambda seen, alphas: tally(seen, alphas) + alphas
                ),
            },
        ),
    ),
    Exercise(
        "log_evidence",
        Formula("Short sequences", 3, evidence).on(
            cases=[([0, 0, 1, 0], [2, 1, 1]), ([], [2, 3]), ([1], [0.5, 0.5, 2])],
            draw=die,
            slack=common.LOG_SLACK,
            mistakes={
                **not_logged(evidence),
                "This counts every order of the throws. Leave out the multinomial coefficient.": (
                    lambda seen, alphas: evidence(seen, alphas) + expected.log_orders(seen)
                ),
                "Every throw is predicted from the prior. Count each before predicting the next.": (
                    lambda seen, alphas: np.log(next_throw([], alphas)[seen]).sum()
                ),
            },
        ),
        Formula("Thousands of throws, and extreme pseudocounts", 1, evidence).on(
            cases=[([199, 7, 7] * 1000, [0.5] * 200), ([0], [1e-6, 1e4])],
            draw=large_die,
            n_drawn=8,
            slack=common.LOG_SLACK,
        ),
    ),
    Exercise(
        "sample_groups",
        Property("Returns a probability for each group", 1, expected.is_distribution).on(
            cases=[([], [1, 1], [0, 1], RNG), ([3, 0], [1, 0.2, 2, 1], [2, 0, 1, 0], RNG)],
            draw=some_groups,
            n_drawn=20,
        ),
        UsesRng("Draws from rng", 1, cases=[([0], [1, 1], [0, 1], RNG)]),
        Sampler("Has the posterior's distribution", 2, expected.group_shares).on(
            cases=[
                ([0, 0, 1, 0], [2, 1, 1], [1, 0, 0], RNG),
                ([3], [0.3, 0.2, 0.6, 0.2], [2, 0, 1, 0], RNG),
            ],
            draws=2000,
            glances=[([10] * 30, [1] * 11, [*range(11)], RNG)],
            glance=some_groups,
            n_glanced=8,
            mistakes={
                "This is a draw from the prior: seen is not used.": altered(
                    expected.group_shares, 0, lambda _: []
                ),
                "totals[groups] += ... adds only one item a group.": expected.last_of_group,
            },
            signs={
                "A group always gets 0. Are pseudocounts cut to whole numbers?": (
                    lambda draws, *_: all(0 in shares for shares in draws)
                )
            },
        ),
    ),
    Exercise(
        "polya_urn",
        Property("Returns the right number of colours", 1, expected.is_colours).on(
            cases=[([0], 0, [1, 1], RNG), ([], 1, [1], RNG), ([2, 2], 1200, [1, 0.5, 2], RNG)],
            draw=partial(some_urn, most=20),
            n_drawn=20,
        ),
        UsesRng("Draws from rng", 1, cases=[([0], 4, [1, 1, 1], RNG)]),
        Sampler("A few draws have the exact distribution", 2, expected.urn).on(
            cases=[([], 3, [0.3, 0.8], RNG), ([2, 0, 2], 2, [0.5, 1.5, 0.2], RNG)],
            draws=3000,
            glances=[([], 1, [1e-6, 0.1], RNG), ([299] * 300, 1, [0.01] * 300, RNG)],
            glance=some_urn,
            n_glanced=10,
            mistakes={
                "The urn does not change. Add a ball after each draw.": expected.frozen_urn,
                "The balls from seen are missing.": altered(expected.urn, 0, lambda _: []),
                "Each repeat in seen adds a ball. balls[seen] += 1 adds just one.": altered(
                    expected.urn, 0, lambda seen: [*{*seen}]
                ),
            },
        ),
        Sampler("So do many draws", 1, expected.long_urn).on(
            cases=[([1], 30, [1, 0.5, 0.5], RNG)], draws=700
        ),
        words=each("colour {}"),
    ),
    Exercise(
        "pocket_game",
        Property("Returns a word and a flag for each turn", 1, expected.is_game).on(
            cases=[(0, 1, TWO_WORDS, RNG), (1, 0.5, TWO_WORDS, RNG), (1200, 2, MANY_WORDS, RNG)],
            repeats=2,
        ),
        UsesRng("Draws from rng", 1, cases=[(4, 2, TWO_WORDS, RNG)]),
        Sampler("A short game has the exact distribution", 1, expected.games).on(
            cases=[(2, 0.5, TWO_WORDS, RNG), (3, 2.5, TWO_WORDS, RNG)],
            glances=[(2, 0.01, two_values("joker", "JOKER", chance=0.5), RNG)],
            glance=some_game,
            mistakes={
                "Every turn adds a card, not only a turn with a joker.": expected.jokers_cards,
                "alpha is rounded up. It need not be whole.": altered(expected.games, 1, math.ceil),
            },
        ),
        Sampler("The rich get richer", 1, expected.fourth_word).on(
            cases=[(4, 2.5, TWO_WORDS, RNG)],
            draws=20_000,
            mistakes={
                "Every word said so far is equally likely. A word said twice has two cards.": (
                    partial(expected.fourth_word, per_type=True)
                )
            },
        ),
        Sampler("A long game has the exact distribution", 1, expected.long_game).on(
            cases=[(25, 3, TWO_WORDS, RNG)],
            draws=1400,
            glances=[(150, 30, common.MOSTLY_A, RNG)],
            glance_draws=20,
        ),
        brackets="[(",
        words=lambda turns, *_: ", then ".join(
            f"{w!r} by a {'joker' if j else 'card'}" for w, j in turns
        ),
    ),
    Exercise(
        "perplexity",
        Formula("Every word is in the vocabulary", 2, unigram).on(
            cases=[(["a"], ["a", "b"], ["a", "b"], 0.5), ([], ["b"], ["a", "b"], 2)],
            draw=partial(texts, n_unknown=0),
            mistakes=expected.UNIGRAM_MISTAKES,
        ),
        Formula("Some words are unknown", 2, unigram).on(
            cases=[
                (["a", "a", "x"], ["a", "y"], ["a", "b"], 1),
                (["x"], ["x", "a"], [], 0.5),
                (["<unk>", "x", "A", "a", "a"], ["<unk>", "unk", "a"], ["unk", "<UNK>", "a"], 0.5),
            ],
            draw=texts,
            mistakes=expected.UNIGRAM_MISTAKES,
        ),
        Formula("Thousands of tokens", 1, unigram).on(
            cases=[(["a", "x"] * 2000, ["b", "a", "y"] * 1000, ["b", "a"], 1e-6)],
            draw=partial(texts, n_unknown=50, n_types=400, length=4000),
            n_drawn=3,
        ),
    ),
]
