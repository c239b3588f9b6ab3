"""Checks for chapter 16: the infinite hidden Markov model."""

import itertools
from functools import partial

import numpy as np

from autograder.checks import inputs
from autograder.checks.common import LOG_SLACK, not_logged
from autograder.checks.infinite_hmm import expected
from autograder.checks.infinite_hmm.expected import filtered, flipped, joint, mean_moves
from autograder.toolkit import RNG, Exercise, Formula, Property, Sampler, UsesRng
from autograder.toolkit.wording import each

TRANSITION = np.array([[0.0, 0.8, 0.2], [0.2, 0.2, 0.6], [0.5, 0.4, 0.1]])
EMISSION = np.array([[0.0, 0.0, 0.0], [0.5, 0.1, 0.4], [0.4, 0.6, 0.0]])
#: States that like to go round in a cycle, and differ greatly in how they start and end.
CYCLE = np.array([[0, 12, 2, 6], [1, 2, 16, 1], [2, 1, 2, 15], [10, 8, 1, 1]]) / 20
VAGUE = np.array([[0, 0], [4, 6], [7, 3], [5, 5]]) / 10
#: State 2 can neither start a sentence nor follow itself, and state 1 cannot end one.
STRICT = np.array([[0.0, 1.0, 0.0], [0.0, 0.3, 0.7], [0.6, 0.4, 0.0]])
#: State 1 hardly ever moves to state 2.
RELUCTANT = np.array([[0, 1, 0], [0.2, 0.8 - 1e-14, 1e-14], [0.8, 0.1, 0.1]])


def some_labels(rng: np.random.Generator) -> tuple:
    n_tokens = inputs.some_size(rng, 2, 300)
    tags, states = (
        draw(rng, int(rng.integers(1, 13))) for draw in (inputs.some_words, inputs.some_names)
    )
    return inputs.some_tokens(rng, tags, n_tokens), inputs.some_tokens(rng, states, n_tokens)


def some_text(rng: np.random.Generator, n_sentences: int = 0, longest: int = 6) -> tuple:
    n_states, n_words = inputs.some_size(rng, 1, 20), inputs.some_size(rng, 1, 300)
    lengths = rng.integers(1, longest + 1, n_sentences or rng.integers(1, 5))
    words = rng.integers(n_words, size=4).tolist()
    states = rng.integers(1, n_states + 1, 3).tolist()
    sentences, tags = ([inputs.some_tokens(rng, of, n) for n in lengths] for of in (words, states))
    return sentences, tags, n_states, n_words, *inputs.some_positives(rng, 2, 1e-4, 1e3)


def some_token(rng: np.random.Generator, same: bool) -> tuple:
    """Take a token out of a tagged text. With ``same``, both its neighbours have one state."""
    n_states = inputs.some_size(rng, 1, 6)
    before, after = rng.permutation(n_states + 1)[:2].tolist() if rng.random() < 0.85 else (0, 0)
    if same:
        before = after = int(rng.integers(1, n_states + 1))
    tags = rng.integers(1, n_states + 1, (2, inputs.some_size(rng, 1, 40))).tolist()
    tags.append([before] * (before > 0) + [1] + [after] * (after > 0))
    moves = expected.moves_of(tags, n_states)
    moves -= expected.tallied([(before, 1), (1, after)], moves.shape)
    sizes = np.bincount([*itertools.chain(*tags[:-1]), before, after], minlength=n_states + 1)
    sizes[0] = 0
    beta = inputs.some_weights(rng, n_states + 2)[:-1]
    beta[rng.integers(n_states + 1)] *= inputs.one_of(rng, 1, 1, 1e-9)
    settings = *inputs.some_positives(rng, 2, 1e-4, 1e3), inputs.some_size(rng, 2, 50_000)
    return moves, rng.binomial(sizes, 0.3), sizes, before, after, beta, *settings


def some_hmm(rng: np.random.Generator, n_tokens: int = 0) -> tuple:
    """Draw a sentence with a very rare word, perhaps. A short one meets probabilities of 0."""
    size, n_words = 3 if n_tokens else inputs.some_size(rng, 2, 5), inputs.some_size(rng, 2, 5)
    sentence = rng.integers(n_words, size=n_tokens or rng.integers(1, 6)).tolist()
    states = rng.integers(1, size, len(sentence)).tolist()
    zeros = 0 if n_tokens else inputs.one_of(rng, 0, 0.4)

    def rows(n_columns: int, needed: tuple) -> np.ndarray:
        possible = rng.random((size, n_columns)) >= zeros
        possible[needed] = possible[~possible.any(axis=1), 0] = True
        matrix = np.zeros(possible.shape)
        matrix[possible] = np.concatenate([inputs.some_weights(rng, n) for n in possible.sum(1)])
        return matrix

    transition = rows(size, ([0, *states], [*states, 0]))
    emission = rows(n_words, (states, sentence))
    rare = np.ones(n_words)
    rare[sentence[-1]] = inputs.one_of(rng, 1, 1e-15)
    emission = np.column_stack([emission * rare, (emission @ (1 - rare)).round(2)])
    emission[0] = 0
    return sentence, transition, emission


FORGETS_END = "The sentence ends, so the last state must also move to the boundary."
FLIPS = "The matrix is the wrong way round: transition[j, k] is for k following j."
SMALL = [
    ([0, 1], TRANSITION, EMISSION),
    ([1], TRANSITION, EMISSION),
    ([0, 2, 0], TRANSITION, EMISSION),
    ([0, 1, 0, 1], STRICT, EMISSION),
    ([0, 2, 1], RELUCTANT, np.array([[0, 0, 0], [1, 0, 1], [0, 1, 1]]) / 2),
]
ALTERNATING = [1, 0, 0, 1] * 200, STRICT, EMISSION
some_long = partial(some_hmm, n_tokens=400)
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
        Formula("Gives each state its commonest tag", 2, expected.purity).on(
            cases=[
                (["N", "V", "N", "N", "D"], [1, 1, 1, 2, 3]),
                (["N"], [5]),
                (list("VNNNDDA"), [0, 0, 0, -1, 9, 9, 9]),
            ],
            draw=some_labels,
            n_drawn=16,
            mistakes={
                "Give each state a tag, not each tag a state.": lambda a, b: expected.purity(b, a)
            },
        ),
    ),
    Exercise(
        "log_joint",
        Formula("Short texts", 3, joint).on(
            cases=[([[0, 1]], [[1, 1]], 1, 2, 1.0, 1.0), ([[2], [2]], [[2], [2]], 3, 4, 0.5, 0.2)],
            draw=some_text,
            n_drawn=20,
            slack=LOG_SLACK,
            mistakes={
                **not_logged(joint),
                FORGETS_END: partial(joint, end=()),
                "Here alpha is the pseudocount of each move, not their total.": (
                    lambda *case: joint(*case[:4], case[4] / (case[2] + 1), case[5])
                ),
            },
        ),
        Formula("Thousands of tokens", 1, joint).on(
            draw=partial(some_text, n_sentences=100, longest=40), n_drawn=1
        ),
    ),
    Exercise(
        "state_probabilities",
        Formula("Between two different states", 3, expected.state_chances).on(
            cases=[ALONE],
            draw=partial(some_token, same=False),
            n_drawn=24,
            mistakes={
                "A new state must also move on, to the state after it.": (
                    lambda *case: expected.state_chances(*case, new=1 / case[5][case[4]])
                ),
                "A new state must produce the word too, with probability 1 / V.": (
                    lambda *case: expected.state_chances(*case, new=case[-1])
                ),
                "Divide by sizes[k] + alpha. A row of moves can be short.": expected.by_row_totals,
            },
        ),
        Formula("Between two tokens of one state", 2, expected.state_chances).on(
            cases=[EXAMPLE],
            draw=partial(some_token, same=True),
            n_drawn=12,
            mistakes={
                "When all three states are equal, the move out sees the move in.": (
                    partial(expected.state_chances, sees_itself=False)
                )
            },
        ),
    ),
    Exercise(
        "forward_filter",
        Formula("Short sentences", 2, filtered).on(
            cases=SMALL, draw=some_hmm, n_drawn=30, mistakes={FLIPS: partial(flipped, filtered)}
        ),
        Formula("Hundreds of words", 1, filtered).on(
            cases=[ALTERNATING], draw=some_long, n_drawn=1
        ),
    ),
    Exercise(
        "expected_moves",
        Formula("Short sentences", 3, mean_moves).on(
            cases=SMALL,
            draw=some_hmm,
            n_drawn=30,
            mistakes={
                FORGETS_END: partial(expected.endless, mean_moves),
                "Count the move back to the boundary too, in column 0.": (
                    lambda *case: mean_moves(*case) * (np.arange(len(case[1])) > 0)
                ),
            },
        ),
        Formula("Hundreds of words", 1, mean_moves).on(
            cases=[ALTERNATING], draw=some_long, n_drawn=1
        ),
    ),
    Exercise(
        "sample_states",
        Property(
            "Returns a possible tagging, even of hundreds of words", 1, expected.is_possible
        ).on(
            cases=[
                (*case, RNG) for case in [*SMALL, ([2, 0, 0], TRANSITION, EMISSION), ALTERNATING]
            ],
            repeats=4,
        ),
        UsesRng("Draws from rng", 1, cases=[([0, 1, 0], CYCLE, VAGUE, RNG)]),
        Sampler("A short sentence has the exact distribution", 3, expected.taggings).on(
            cases=[([0, 1, 1], CYCLE, VAGUE, RNG), ([1, 1], CYCLE, VAGUE, RNG)],
            draws=1600,
            glances=[(*case, RNG) for case in SMALL],
            glance=lambda rng: (*some_hmm(rng), RNG),
            n_glanced=8,
            mistakes={
                FORGETS_END: partial(expected.endless, expected.taggings),
                FLIPS: partial(flipped, expected.taggings),
                "Going back, use the next state's column of transition, not its row.": partial(
                    expected.backwards, lambda moves, later: moves[later[-1]]
                ),
                "Weigh by the move to the state just drawn, not to the last word's.": partial(
                    expected.backwards, lambda moves, later: moves[:, later[:2][-1]]
                ),
                "Each state is right alone, but they must be drawn given each other.": (
                    lambda *case: expected.apart(expected.smoothed(*case)[0])
                ),
                "Filtering ignores the later words. Weigh each state by the move to the next.": (
                    lambda *case: expected.apart(filtered(*case[:3]))
                ),
            },
        ),
        Sampler("So does a longer one", 1, expected.each_state).on(
            cases=[([0, 1, 1, 0, 1, 0, 0] * 2, CYCLE, VAGUE, RNG)], draws=400
        ),
        words=each("state {}"),
    ),
]
