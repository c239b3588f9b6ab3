"""Checks for chapter 10: word segmentation."""

import math
from functools import partial

import numpy as np

from autograder.checks import inputs
from autograder.checks.common import CARRIED, LOG_SLACK, altered, not_logged, out_of_order
from autograder.checks.criteria import Product, RestoresCounts
from autograder.checks.word_segmentation import expected
from autograder.checks.word_segmentation.expected import bigram, boundary, joint, transitions
from autograder.toolkit import RNG, Exercise, Formula, Property, Sampler, UsesRng
from autograder.toolkit.wording import each

WORDS = ["a", "b", "aa", "ab", "ba", "A", "aba", "abab", "é1" * 4, "ab" * 10]
LONG = "Abbé" * 6


def some_words(rng: np.random.Generator, n_utterances: int = 0, words: list = WORDS) -> list:
    n_utterances = n_utterances or inputs.some_size(rng, 1, 12)
    return [inputs.some_tokens(rng, words, int(rng.integers(1, 5))) for _ in range(n_utterances)]


def some_prior(rng: np.random.Generator) -> tuple[float, float, int]:
    return inputs.some_positive(rng), inputs.some_probability(rng, 2), inputs.some_size(rng, 5, 100)


def some_counts(rng: np.random.Generator) -> tuple[dict, int]:
    words = inputs.shuffled(rng, WORDS)[: inputs.some_size(rng, 0, 6)]
    counts = inputs.some_counts(rng, len(words), 500).tolist()
    return dict(zip(words, counts, strict=True)), sum(counts)


def scores_case(rng: np.random.Generator) -> tuple:
    gold = some_words(rng, words=WORDS[: inputs.one_of(rng, 1, 3, 10)])
    texts = ["".join(words) for words in gold]
    return gold, [list(expected.cut_at(t, rng.integers(len(t), size=3).tolist())) for t in texts]


def boundary_case(rng: np.random.Generator, twins: bool = False, hot: bool = False) -> tuple:
    (counts, n_words), (left, right, *_) = some_counts(rng), inputs.shuffled(rng, [*WORDS, LONG])
    right = left if twins or (hot and rng.random() < 0.3) else right
    power = round(rng.uniform(0.1, 0.9), 1) if hot else 1
    others = counts, n_words, inputs.some_size(rng, 1, n_words + 1)
    return left, right, *others, *some_prior(rng), power


def bigram_case(rng: np.random.Generator, edge: bool = False) -> tuple:
    words = ["$", *inputs.shuffled(rng, [*WORDS, LONG])[:3]]
    tables = [
        (*inputs.some_tokens(rng, words, 2), inputs.some_size(rng, 1, 20))
        for _ in range(inputs.some_size(rng, 0, 12))
    ]
    previous, word = inputs.one_of(rng, *words), "$" if edge else words[1]
    (gamma, p_end, _), (alpha, p_stop, n_symbols) = some_prior(rng), some_prior(rng)
    return previous, word, tables + tables[:1], gamma, alpha, p_end, p_stop, n_symbols


def proposal_case(rng: np.random.Generator) -> tuple:
    """Draw a sparse lexicon. Scaling a weight for each symbol changes no probability."""
    needed, scale = inputs.some_tokens(rng, WORDS[:7], 3), inputs.one_of(rng, 1, 1, 1e-9, 1e6)
    utterance = "".join(needed)
    others = [utterance[i : i + rng.integers(1, 5)] for i in rng.integers(len(utterance), size=6)]
    words = inputs.shuffled(rng, [*needed, *others, "bb"])
    weights = {
        w: float(f"{inputs.some_positive(rng, 0.01, 100) * scale ** len(w):.2g}") for w in words
    }
    return utterance, weights, RNG


def sweep_case(rng: np.random.Generator, n_utterances: int = 2, power: float = 1) -> tuple:
    words = WORDS[: inputs.one_of(rng, 3, 5, 10)]
    text = [["ab", *own[:2]] for own in some_words(rng, n_utterances, words)] + [["a"]]
    gaps = [(j, i) for j in (0, n_utterances - 1) for i in range(1, len("".join(text[j])))]
    return (
        text,
        [gaps[k] for k in inputs.some_order(rng, len(gaps), 4)],
        *some_prior(rng),
        power,
        RNG,
    )


TWINS = "When left equals right, the second word sees the first in the counts."
TABLES = [("$", "no", 2), ("$", "no", 1), ("no", "$", 3)]
ABC = {"a": 1, "b": 1, "c": 2, "ab": 3, "abc": 2}
NONO = [["nono"]], [(0, 2)], 1, 0.5, 2, 1, RNG

EXERCISES = [
    Exercise(
        "token_scores",
        Formula("Precision, recall and F", 3, expected.scores).on(
            cases=[
                ([["look", "at", "it"], ["a", "aa"]], [["lookat", "it"], ["aa", "a"]]),
                ([["a", "b"]], [["ab"]]),
                ([["a", "a"], ["a", "a"]], [["a", "a"], ["aa"]]),
            ],
            draw=scores_case,
            n_drawn=20,
            mistakes={
                "Precision and recall are swapped.": lambda *pair: expected.scores(*pair[::-1]),
                "Give the scores from 0 to 100.": lambda *case: [
                    s / 100 for s in expected.scores(*case)
                ],
                "This is the utterances' mean score. Add the counts first.": (expected.mean_scores),
            },
        ),
        brackets="([",
    ),
    Exercise(
        "word_probability",
        Product("Old and new words", 3, expected.next_word).on(
            cases=[
                ("no", {"no": 2}, 2, 1, 0.5, 2),
                ("aaa", {}, 0, 3, 0.2, 1),
                (LONG * 2, {}, 0, 3, 0.2, 26),
                ("cat", {"a": 4, "cat": 0}, 4, 20, 0.3, 26),
            ],
            draw=lambda rng: (inputs.one_of(rng, *WORDS), *some_counts(rng), *some_prior(rng)),
            n_drawn=24,
            mistakes={
                "A word of k symbols goes on k - 1 times, not k times.": partial(
                    expected.respelt, lambda word, alpha, p_stop, n_symbols: 1 - p_stop
                ),
                "The base probability must be multiplied by alpha.": partial(
                    expected.respelt, lambda word, alpha, *_: 1 / alpha
                ),
                "Each symbol of the word has probability 1 / n_symbols.": partial(
                    expected.respelt, lambda word, alpha, p_stop, n_symbols: n_symbols ** len(word)
                ),
            },
        ),
    ),
    Exercise(
        "log_joint",
        Formula("Small texts", 3, joint).on(
            cases=[([["no", "no"]], 1, 0.5, 2), ([["a"]], 2, 0.3, 3), ([["a"], ["a"]], 2, 0.3, 3)],
            draw=lambda rng: (some_words(rng), *some_prior(rng)),
            n_drawn=20,
            slack=LOG_SLACK,
            mistakes={
                **not_logged(joint),
                "The probability of which words end their utterances is missing.": (
                    lambda text, *prior: expected.log_words(sum(text, []), {}, *prior)
                ),
            },
        ),
        Formula("A long text", 1, joint).on(
            cases=[([WORDS * 200], 20, 0.5, 50), ([WORDS[:2]] * 1000, 1, 0.5, 2)],
            draw=lambda rng: (some_words(rng, 40) * 12, *some_prior(rng)),
            n_drawn=1,
            slack=LOG_SLACK,
        ),
    ),
    Exercise(
        "boundary_probability",
        Formula("Two different words", 3, boundary).on(
            cases=[("a", "b", {}, 0, 1, 1, 0.5, 2, 1), ("a", "b", {"ab": 2}, 2, 3, 1, 0.5, 2, 1)],
            draw=boundary_case,
            n_drawn=30,
            mistakes={
                "This is the probability of one word, not of two.": lambda *c: 1 - boundary(*c),
                "The extra word's factor for not ending is missing.": (expected.without_endings),
                "The second word follows the first, so its denominator is larger by 1.": partial(
                    boundary, log_error=lambda *case: math.log1p(1 / (case[3] + case[5]))
                ),
            },
        ),
        RestoresCounts("The same word twice", 1, boundary).on(
            cases=[
                ("no", "no", {}, 0, 1, 1, 0.5, 2, 1),
                ("a", "a", {"a": 3, "aa": 1}, 4, 2, 1, 0.5, 2, 1),
            ],
            draw=partial(boundary_case, twins=True),
            n_drawn=10,
            mistakes={TWINS: partial(boundary, log_error=expected.without_twin)},
        ),
        Formula("Annealing", 1, boundary).on(
            draw=partial(boundary_case, hot=True),
            n_drawn=10,
            mistakes={
                "power is not used.": altered(boundary, 8, lambda _: 1),
                "Raise both choices to the power, and normalise afterwards.": (
                    lambda *case: boundary(*case[:-1], 1) ** case[-1]
                ),
            },
        ),
    ),
    Exercise(
        "bigram_probability",
        Product("A word", 3, bigram).on(
            cases=[
                ("$", "no", TABLES, 1, 2, 0.5, 0.5, 2),
                ("a", "!" + LONG, [], 3, 2, 0.2, 0.4, 9),
            ],
            draw=bigram_case,
            n_drawn=30,
            mistakes={
                "The shared restaurant has a customer for each table, whatever its size.": (
                    altered(bigram, 2, lambda t: [(v, w, 1) for v, w, n in t for _ in range(n)])
                ),
                "gamma and alpha are swapped.": lambda v, w, tables, gamma, alpha, *rest: bigram(
                    v, w, tables, alpha, gamma, *rest
                ),
                "A word's base is scaled by 1 - p_end.": altered(bigram, 5, lambda _: 0),
            },
        ),
        Product("The end of the utterance", 1, bigram).on(
            cases=[("on", "$", TABLES, 1, 2, 0.5, 0.5, 2)],
            draw=partial(bigram_case, edge=True),
            n_drawn=15,
        ),
    ),
    Exercise(
        "sample_words",
        Property("The words spell the utterance", 1, expected.spells).on(
            cases=[("a", {"a": 0.1}, RNG), ("abc", ABC, RNG), ("aab", {"a": 9, "ab": 1}, RNG)],
            repeats=20,
        ),
        UsesRng("Draws from rng", 1, cases=[("abc", ABC, RNG)]),
        Sampler("A short utterance has the exact distribution", 3, expected.proposals).on(
            cases=[("abc", ABC, RNG), ("aaaaa", {"a" * k: 0.5**k for k in range(1, 6)}, RNG)],
            draws=1600,
            glances=[
                ("abcdef", {"ab": 1e-20, "cd": 1e-20, "ef": 1e-20, "f": 1}, RNG),
                ("ab" * 20, {"ab" * 20: 2, "ab" * 19: 3, "a": 1, "b": 1, "ab" * 13: 1}, RNG),
                ("aaaaa", {"a": 10**5, "aa": 10**9}, RNG),
            ],
            glance=proposal_case,
            signs={
                "A string not in weights has weight 0, with no floor.": (
                    lambda draws, _, weights, rng: any({*words} - {*weights} for words in draws)
                )
            },
            n_glanced=8,
            mistakes={
                "A word's weight must be multiplied by the forward sum of all that precedes it.": (
                    partial(expected.greedy, end=-1)
                ),
                "The forward pass needs sum, not max.": partial(expected.greedy, end=-1, best=True),
                "Long words are never drawn. A word may have any length.": altered(
                    expected.proposals, 1, lambda menu: {w: menu[w] for w in menu if len(w) <= 20}
                ),
                "Each word is drawn without regard to the weight of what must follow it.": (
                    partial(expected.greedy, end=0)
                ),
            },
        ),
        Sampler("So has a long one", 1, expected.long_proposal).on(
            cases=[("abcd" * 10, {**ABC, "d": 0.3, "cd": 0.5, "bcd": 2, "abcd": 1}, RNG)], draws=200
        ),
        words=each("{!r}"),
    ),
    Exercise(
        "gibbs_sweep",
        Property("Changes only the given sites", 1, expected.keeps_the_rest).on(
            cases=[
                ([["ab", "c"], ["d"]], [], 1, 0.5, 4, 1, RNG),
                NONO,
                ([["a", "bc", "d", "efg", "h"]], [(0, 6), (0, 4)], 5, 0.5, 8, 0.1, RNG),
            ],
            draw=sweep_case,
            n_drawn=8,
            repeats=10,
        ),
        UsesRng("Draws from rng", 1, cases=[([["abc"]], [(0, 1), (0, 2)], 5, 0.7, 3, 0.5, RNG)]),
        Sampler("One site has the exact distribution", 2, transitions).on(
            cases=[NONO, ([["a", "b"], ["ab"]], [(0, 1)], 9, 0.9, 2, 1, RNG)],
            draws=1600,
            glances=[
                ([[LONG[:22], LONG[22:]], [LONG]], [(0, 22)], 1, 0.5, 26, 1, RNG),
                ([["ab", "ab"]], [(0, 2)], 1e4, 1e-6, 10, 1, RNG),
                ([["a", "b"], ["ab"]] + [["a"], ["b"]] * 20, [(1, 1)], 1, 0.5, 2, 1, RNG),
            ],
            mistakes={
                "The old words are still in n_words.": partial(expected.miscounted, False),
                "The old words are not taken out first.": partial(expected.miscounted, True),
            },
        ),
        Sampler("So have several, in order", 3, transitions).on(
            cases=[
                ([["ab"], ["ab"], ["a", "b"]], [(2, 1), (0, 1), (1, 1)], 1, 0.9, 2, 1, RNG),
                ([["ab"]], [(0, 1)] * 10, 0.5, 0.9, 2, 1, RNG),
                ([["a", "ba"], ["b"]], [(0, 2), (0, 1), (0, 2)], 3, 0.5, 2, 1, RNG),
            ],
            draws=1200,
            glances=[
                ([["aa"], ["aa"]], [(0, 1), (1, 1)] * 3, 1, 0.9, 2, 1, RNG),
                ([["abab"]], [(0, 2), (0, 1), (0, 3)], 0.01, 0.9, 26, 1, RNG),
            ],
            glance=sweep_case,
            n_glanced=8,
            mistakes=out_of_order(transitions, "sites", position=1),
            otherwise=f"{CARRIED} A split adds 1 to n_words, and two equal words count twice.",
        ),
        Sampler("Annealing, and a larger text", 2, transitions).on(
            cases=[([["a", "b"], ["ab"]], [(0, 1)], 0.5, 0.5, 2, 0.3, RNG)],
            draws=1200,
            glance=lambda rng: sweep_case(rng, 12, inputs.one_of(rng, 0.1, 0.5)),
            n_glanced=4,
            mistakes={"power is not used.": altered(transitions, 5, lambda _: 1)},
        ),
        words=expected.boundaries,
    ),
]
