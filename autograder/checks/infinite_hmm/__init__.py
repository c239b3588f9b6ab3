"""Checks for chapter 16: the infinite hidden Markov model."""

import itertools
from functools import partial

import numpy as np

from autograder.checks.infinite_hmm.expected import (
    apart,
    by_row_totals,
    endless,
    filtered,
    flipped,
    is_possible,
    joint,
    mean_moves,
    moves_of,
    purity,
    state_chances,
    stretches,
    taggings,
    tallied,
)
from autograder.toolkit import RNG, Exercise, Formula, Property, Sampler, UsesRng

TRANSITION = np.array([[0.0, 0.8, 0.2], [0.2, 0.2, 0.6], [0.5, 0.4, 0.1]])
EMISSION = np.array([[0.0, 0.0, 0.0], [0.5, 0.1, 0.4], [0.4, 0.6, 0.0]])
#: States that like to go round in a cycle, and differ greatly in how they start and end.
CYCLE = np.array([[0, 12, 2, 6], [1, 2, 16, 1], [2, 1, 2, 15], [10, 8, 1, 1]]) / 20
VAGUE = np.array([[0, 0], [4, 6], [7, 3], [5, 5]]) / 10
#: State 2 can neither start a sentence nor follow itself, and state 1 cannot end one.
STRICT = np.array([[0.0, 1.0, 0.0], [0.0, 0.3, 0.7], [0.6, 0.4, 0.0]])


def some_labels(rng: np.random.Generator) -> tuple:
    n_tokens = int(rng.integers(8, 16))
    gold = rng.choice(["noun", "verb", "det"], n_tokens, p=[0.5, 0.3, 0.2]).tolist()
    return gold, rng.choice([-1, 0, 2, 40], n_tokens).tolist()


def some_text(rng: np.random.Generator, n_sentences: int = 3, longest: int = 5) -> tuple:
    n_states, n_words = int(rng.integers(1, 4)), int(rng.integers(5, 8))
    lengths = rng.integers(1, longest + 1, n_sentences)
    sentences = [rng.integers(3, size=n).tolist() for n in lengths]
    tags = [rng.integers(1, n_states + 1, n).tolist() for n in lengths]
    return (
        sentences,
        tags,
        n_states,
        n_words,
        round(rng.uniform(1.2, 3), 1),
        rng.integers(1, 9) / 10,
    )


def some_token(rng: np.random.Generator, same: bool) -> tuple:
    """Take a token out of a tagged text. With ``same``, both its neighbours have one state."""
    n_states = int(rng.integers(2, 5))
    before, after = rng.permutation(n_states + 1)[:2].tolist()
    if same:
        before = after = int(rng.integers(1, n_states + 1))
    tags = [rng.integers(1, n_states + 1, 6).tolist() for _ in range(3)]
    tags.append([before] * (before > 0) + [1] + [after] * (after > 0))
    moves = moves_of(tags, n_states) - tallied([(before, 1), (1, after)], (n_states + 1,) * 2)
    sizes = np.bincount([*itertools.chain(*tags[:-1]), before, after], minlength=n_states + 1)
    sizes[0] = 0
    beta = (1 + rng.multinomial(18 - n_states, rng.dirichlet(np.ones(n_states + 2))))[:-1] / 20
    settings = round(rng.uniform(1.5, 5), 1), rng.integers(1, 9) / 10, int(rng.integers(5, 20))
    return moves, rng.binomial(sizes, 0.4), sizes, before, after, beta, *settings


def some_hmm(rng: np.random.Generator, n_states: int = 3, n_tokens: int = 0) -> tuple:
    def rows(n_rows: int, size: int) -> np.ndarray:
        return (1 + rng.multinomial(20 - size, rng.dirichlet(np.ones(size), n_rows))) / 20

    sentence = rng.integers(5, size=n_tokens or rng.integers(2, 6)).tolist()
    return sentence, rows(n_states + 1, n_states + 1), np.pad(rows(n_states, 5), [(1, 0), (0, 0)])


def some_long(rng: np.random.Generator, n_tokens: int = 300) -> tuple:
    """Every fifth word can come only from state 1, so the pieces between can be enumerated."""
    sentence, transition, emission = some_hmm(rng, 2, n_tokens)
    sentence[2::5] = [5] * len(sentence[2::5])
    rare = np.column_stack([emission / 100, [0, 0.01, 0], [0, 0.98, 0.99]]).round(4)
    return sentence, transition, rare


FORGETS_END = "The sentence ends, so the last state must also move to the boundary."
FLIPS = "The matrix is the wrong way round: transition[j, k] is for k following j."
SMALL = [
    ([0, 1], TRANSITION, EMISSION),
    ([1], TRANSITION, EMISSION),
    ([0, 2, 0], TRANSITION, EMISSION),
    ([0, 1, 0, 1], STRICT, EMISSION),
]
ALONE = np.array([[0]]), np.array([0]), np.array([0]), 0, 0, np.array([0.3]), 2.0, 0.5, 4
EXAMPLE = (
    *map(np.array, ([[0, 1], [1, 0]], [0, 1], [0, 2])),
    1,
    1,
    np.array([0.25, 0.5]),
    2.0,
    1.0,
    2,
)

EXERCISES = [
    Exercise(
        "many_to_one",
        Formula(
            "Gives each state its commonest tag",
            2,
            purity,
            cases=[(["N", "V", "N", "N", "D"], [1, 1, 1, 2, 3]), (["N"], [5])],
            draw=some_labels,
            mistakes={
                "This gives each tag a state. Give each state a tag.": lambda a, b: purity(b, a)
            },
        ),
    ),
    Exercise(
        "log_joint",
        Formula(
            "Short texts",
            3,
            joint,
            cases=[([[0, 1]], [[1, 1]], 1, 2, 1.0, 1.0), ([[2], [2]], [[2], [2]], 3, 4, 0.5, 0.2)],
            draw=some_text,
            mistakes={
                FORGETS_END: partial(joint, end=()),
                "Here alpha is the pseudocount of each move, not their total.": (
                    lambda *case: joint(*case[:4], case[4] / (case[2] + 1), case[5])
                ),
            },
        ),
        Formula(
            "Thousands of tokens",
            1,
            joint,
            draw=partial(some_text, n_sentences=100, longest=40),
            n_drawn=1,
        ),
    ),
    Exercise(
        "state_probabilities",
        Formula(
            "Between two different states",
            3,
            state_chances,
            cases=[ALONE],
            draw=partial(some_token, same=False),
            mistakes={
                "A new state must also move on, to the state after it.": (
                    lambda *case: state_chances(*case, new=1 / case[5][case[4]])
                ),
                "A new state must produce the word too, with probability 1 / V.": (
                    lambda *case: state_chances(*case, new=case[-1])
                ),
                "Divide the move out by sizes[k] + alpha. A row of moves can be one short.": (
                    by_row_totals
                ),
            },
        ),
        Formula(
            "Between two tokens of one state",
            2,
            state_chances,
            cases=[EXAMPLE],
            draw=partial(some_token, same=True),
            mistakes={
                "When all three states are equal, the move out sees the move in.": (
                    partial(state_chances, sees_itself=False)
                )
            },
        ),
    ),
    Exercise(
        "forward_filter",
        Formula(
            "Short sentences",
            2,
            filtered,
            cases=SMALL,
            draw=some_hmm,
            mistakes={FLIPS: partial(flipped, filtered)},
        ),
        Formula("Hundreds of words", 1, filtered, draw=some_long, n_drawn=1),
    ),
    Exercise(
        "expected_moves",
        Formula(
            "Short sentences",
            3,
            mean_moves,
            cases=SMALL,
            draw=some_hmm,
            mistakes={
                FORGETS_END: partial(endless, mean_moves),
                "Count the move back to the boundary too, in column 0.": (
                    lambda *case: mean_moves(*case) * (np.arange(len(case[1])) > 0)
                ),
            },
        ),
        Formula("Hundreds of words", 1, mean_moves, draw=some_long, n_drawn=1),
    ),
    Exercise(
        "sample_states",
        Property(
            "Returns a possible tagging, even of hundreds of words",
            1,
            is_possible,
            cases=[(*case, RNG) for case in [*SMALL, ([2, 0, 0], TRANSITION, EMISSION)]],
            draw=lambda rng: (*some_long(rng), RNG),
            n_drawn=1,
            repeats=12,
        ),
        UsesRng("Draws from rng", 1, cases=[([0, 1, 0], CYCLE, VAGUE, RNG)]),
        Sampler(
            "A short sentence has the exact distribution",
            3,
            taggings,
            cases=[([0, 1, 1], CYCLE, VAGUE, RNG), ([1, 1], CYCLE, VAGUE, RNG)],
            draw=lambda rng: (*some_hmm(rng, 2, 3), RNG),
            draws=2400,
            mistakes={
                FORGETS_END: partial(endless, taggings),
                FLIPS: partial(flipped, taggings),
                "Each state is right alone, but they must be drawn given each other.": apart,
            },
        ),
        Sampler(
            "So does a longer one",
            1,
            stretches,
            draw=lambda rng: (*some_long(rng, 16), RNG),
            draws=600,
        ),
    ),
]
