"""Checks for chapter 10: word segmentation."""

import math
from functools import partial

import numpy as np

from autograder.checks.word_segmentation.expected import (
    Words,
    all_cuts,
    bigram,
    boundary,
    counted,
    cut_at,
    joint,
    keeps_the_rest,
    log_words,
    long_proposal,
    mean_scores,
    miscounted,
    misjudged,
    next_word,
    proposals,
    respelt,
    scores,
    spells,
    transitions,
    without_endings,
    without_twin,
)
from autograder.toolkit import RNG, Exercise, Formula, Property, Sampler, UsesRng

WORDS = ["a", "b", "ab", "ba", "aa", "aba", "abab"]


def some_words(rng: np.random.Generator, n_utterances: int) -> Words:
    return [rng.choice(WORDS, (rng.integers(1, 5),)).tolist() for _ in range(n_utterances)]


def some_prior(rng: np.random.Generator) -> tuple[float, float, int]:
    return round(rng.uniform(0.5, 9), 1), round(rng.uniform(0.1, 0.9), 2), int(rng.integers(2, 5))


def scores_case(rng: np.random.Generator) -> tuple:
    gold = some_words(rng, int(rng.integers(1, 4)))
    texts = ["".join(words) for words in gold]
    return gold, [list(cut_at(text, rng.integers(len(text), size=2).tolist())) for text in texts]


def next_word_case(rng: np.random.Generator) -> tuple:
    counts = counted(some_words(rng, 2))
    return str(rng.choice(WORDS)), counts, sum(counts.values()), *some_prior(rng)


def boundary_case(rng: np.random.Generator, twins: bool = False, hot: bool = False) -> tuple:
    counts = counted(some_words(rng, 2))
    n_words, (left, right) = sum(counts.values()), rng.permutation(WORDS[:5])[:2].tolist()
    power = round(rng.uniform(0.1, 0.9), 1) if hot else 1
    others = counts, n_words, int(rng.integers(1, n_words + 2))
    return left, left if twins else right, *others, *some_prior(rng), power


def bigram_case(rng: np.random.Generator, edge: bool = False) -> tuple:
    words = ["$", "a", "ab", "ba"]
    tables = [
        (str(rng.choice(words)), str(rng.choice(words)), int(rng.integers(1, 5)))
        for _ in range(rng.integers(2, 9))
    ]
    previous, word = str(rng.choice(words)), "$" if edge else str(rng.choice(words[1:]))
    (gamma, p_end, _), (alpha, p_stop, n_symbols) = some_prior(rng), some_prior(rng)
    return previous, word, tables, gamma, alpha, p_end, p_stop, n_symbols


def proposal_case(rng: np.random.Generator) -> tuple:
    utterance = "".join(rng.choice(["a", "b"], 4))
    words = sorted({word for words in all_cuts(utterance) for word in words})
    return utterance, {word: round(rng.uniform(0.3, 2), 1) for word in words}, RNG


def sweep_case(rng: np.random.Generator, n_utterances: int = 2, power: float = 1) -> tuple:
    segmentation = [["ab", *words[:2]] for words in some_words(rng, n_utterances)]
    sites = [(int(rng.integers(2)), int(i)) for i in rng.permutation([1, 2, 2])]
    return segmentation, sites, *some_prior(rng), power, RNG


TWINS = "When left equals right, the second word sees the first in the counts."
TABLES = [("$", "no", 2), ("$", "no", 1), ("no", "$", 3)]
ABC = {"a": 1, "b": 1, "c": 2, "ab": 3, "abc": 2}
NONO = [["nono"]], [(0, 2)], 1, 0.5, 2, 1, RNG

EXERCISES = [
    Exercise(
        "token_scores",
        Formula(
            "Precision, recall and F",
            3,
            scores,
            cases=[
                ([["look", "at", "it"], ["a", "aa"]], [["lookat", "it"], ["aa", "a"]]),
                ([["a", "b"]], [["ab"]]),
                ([["a", "a"], ["a", "a"]], [["a", "a"], ["aa"]]),
            ],
            draw=scores_case,
            mistakes={
                "Precision and recall are swapped.": lambda gold, found: scores(found, gold),
                "Give the scores from 0 to 100.": lambda *case: [s / 100 for s in scores(*case)],
                "This is the mean of the utterances' scores. Add up the counts first.": mean_scores,
            },
        ),
        brackets="([",
    ),
    Exercise(
        "word_probability",
        Formula(
            "Old and new words",
            3,
            next_word,
            cases=[
                ("no", {"no": 2}, 2, 1, 0.5, 2),
                ("a", {}, 0, 3, 0.2, 26),
                ("cat", {"a": 4, "cat": 0}, 4, 20, 0.3, 26),
            ],
            draw=next_word_case,
            mistakes={
                "A word of k symbols goes on k - 1 times, not k times.": partial(
                    respelt, lambda word, alpha, p_stop, n_symbols: 1 - p_stop
                ),
                "The base probability must be multiplied by alpha.": partial(
                    respelt, lambda word, alpha, *_: 1 / alpha
                ),
                "Each symbol of the word has probability 1 / n_symbols.": partial(
                    respelt, lambda word, alpha, p_stop, n_symbols: n_symbols ** len(word)
                ),
            },
        ),
    ),
    Exercise(
        "log_joint",
        Formula(
            "Small texts",
            3,
            joint,
            cases=[([["no", "no"]], 1, 0.5, 2), ([["a"]], 2, 0.3, 3), ([["a"], ["a"]], 2, 0.3, 3)],
            draw=lambda rng: (some_words(rng, int(rng.integers(1, 4))), *some_prior(rng)),
            mistakes={
                "The probability of which words end their utterances is missing.": (
                    lambda words, *prior: log_words(counted(words), *prior)
                ),
                "The counts carry over from one utterance to the next.": (
                    lambda words, *prior: (
                        joint(words, *prior)
                        - log_words(counted(words), *prior)
                        + sum(log_words(counted([utterance]), *prior) for utterance in words)
                    )
                ),
            },
        ),
        Formula(
            "A long text",
            1,
            joint,
            draw=lambda rng: (some_words(rng, 700), *some_prior(rng)),
            n_drawn=2,
        ),
    ),
    Exercise(
        "boundary_probability",
        Formula(
            "Two different words",
            3,
            boundary,
            cases=[("a", "b", {}, 0, 1, 1, 0.5, 2, 1), ("a", "b", {"ab": 2}, 2, 3, 1, 0.5, 2, 1)],
            draw=boundary_case,
            mistakes={
                "This is the probability of one word, not of two.": lambda *c: 1 - boundary(*c),
                "The extra word does not end its utterance, and that factor is missing.": partial(
                    misjudged, without_endings
                ),
                "The second word follows the first, so its denominator is larger by 1.": partial(
                    misjudged, lambda *case: math.log1p(1 / (case[3] + case[5]))
                ),
            },
        ),
        Formula(
            "The same word twice",
            1,
            boundary,
            cases=[("no", "no", {}, 0, 1, 1, 0.5, 2, 1)],
            draw=partial(boundary_case, twins=True),
            n_drawn=10,
            mistakes={TWINS: partial(misjudged, without_twin)},
        ),
        Formula(
            "Annealing",
            1,
            boundary,
            draw=partial(boundary_case, hot=True),
            n_drawn=10,
            mistakes={
                "power is not used.": lambda *case: boundary(*case[:-1], 1),
                "Raise both choices to the power, and normalise afterwards.": (
                    lambda *case: boundary(*case[:-1], 1) ** case[-1]
                ),
            },
        ),
    ),
    Exercise(
        "bigram_probability",
        Formula(
            "A word",
            3,
            bigram,
            cases=[("$", "no", TABLES, 1, 2, 0.5, 0.5, 2), ("a", "!", [], 3, 2, 0.2, 0.4, 2)],
            draw=bigram_case,
            mistakes={
                "The shared restaurant has a customer for each table, whatever its size.": (
                    lambda previous, word, tables, *settings: bigram(
                        previous,
                        word,
                        [(v, w, 1) for v, w, size in tables for _ in range(size)],
                        *settings,
                    )
                ),
                "gamma and alpha are swapped.": lambda v, w, tables, gamma, alpha, *rest: bigram(
                    v, w, tables, alpha, gamma, *rest
                ),
                "A word's base probability is scaled by 1 - p_end.": lambda *case: bigram(
                    *case[:5], 0, *case[6:]
                ),
            },
        ),
        Formula(
            "The end of the utterance",
            1,
            bigram,
            cases=[("on", "$", TABLES, 1, 2, 0.5, 0.5, 2)],
            draw=partial(bigram_case, edge=True),
            n_drawn=15,
        ),
    ),
    Exercise(
        "sample_words",
        Property(
            "The words spell the utterance",
            1,
            spells,
            cases=[("a", {"a": 0.1}, RNG), ("abc", ABC, RNG), ("aab", {"a": 9, "ab": 1}, RNG)],
            repeats=20,
        ),
        UsesRng("Draws from rng", 1, cases=[("abc", ABC, RNG)]),
        Sampler(
            "A short utterance has the exact distribution",
            3,
            proposals,
            cases=[("abc", ABC, RNG), ("aaaaa", {"a" * k: 0.5**k for k in range(1, 6)}, RNG)],
            draw=proposal_case,
            draws=2000,
        ),
        Sampler(
            "So has a long one",
            1,
            long_proposal,
            cases=[("abcd" * 10, {**ABC, "d": 0.3, "cd": 0.5, "bcd": 2, "abcd": 1}, RNG)],
            draws=400,
        ),
    ),
    Exercise(
        "gibbs_sweep",
        Property(
            "Changes only the given sites",
            1,
            keeps_the_rest,
            cases=[
                ([["ab", "c"], ["d"]], [], 1, 0.5, 4, 1, RNG),
                NONO,
                ([["a", "bc", "d", "efg", "h"]], [(0, 6), (0, 4)], 5, 0.5, 8, 0.1, RNG),
            ],
            draw=sweep_case,
            n_drawn=8,
            repeats=20,
        ),
        UsesRng("Draws from rng", 1, cases=[([["abc"]], [(0, 1), (0, 2)], 5, 0.7, 3, 0.5, RNG)]),
        Sampler(
            "One site has the exact distribution",
            2,
            transitions,
            cases=[NONO, ([["a", "b"], ["ab"]], [(0, 1)], 9, 0.9, 2, 1, RNG)],
            draws=2000,
            mistakes={
                "The stretch's old words are still in n_words.": partial(miscounted, False),
                "The stretch's old words are not taken out first.": partial(miscounted, True),
            },
        ),
        Sampler(
            "So have several, in order",
            3,
            transitions,
            cases=[
                ([["ab"], ["ab"], ["a", "b"]], [(2, 1), (0, 1), (1, 1)], 1, 0.9, 2, 1, RNG),
                ([["ab"]], [(0, 1)] * 10, 0.5, 0.9, 2, 1, RNG),
                ([["a", "ba"], ["b"]], [(0, 2), (0, 1), (0, 2)], 3, 0.5, 2, 1, RNG),
            ],
            draw=sweep_case,
            draws=2400,
            mistakes={
                "The sites are not visited in the order given.": (
                    lambda words, sites, *rest: transitions(words, sorted(sites), *rest)
                )
            },
        ),
        Sampler(
            "Annealing, and a larger text",
            2,
            transitions,
            cases=[([["a", "b"], ["ab"]], [(0, 1)], 0.5, 0.5, 2, 0.3, RNG)],
            draw=partial(sweep_case, n_utterances=12, power=0.5),
            draws=1200,
            mistakes={"power is not used.": lambda *case: transitions(*case[:5], 1, RNG)},
        ),
    ),
]
