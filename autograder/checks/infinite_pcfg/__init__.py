"""Checks for chapter 13: the infinite PCFG."""

import functools

import numpy as np
from scipy.special import digamma

from autograder.checks.infinite_pcfg.expected import (
    as_tree,
    dirichlet_weights,
    factored_chart,
    first_split,
    frequencies,
    is_best,
    is_best_of_many,
    listed_chart,
    marginals,
    pairs,
    posterior,
    updated,
)
from autograder.checks.inputs import some_tree, some_weights
from autograder.toolkit import RNG, Exercise, Formula, Property, Sampler, UsesRng


def some_trees(rng: np.random.Generator) -> list[tuple]:
    trees = [some_tree(rng, n) for n in (2, 3, 1)]
    return [*trees, trees[0]]


def some_array(rng: np.random.Generator, *shape: int) -> np.ndarray:
    return (rng.integers(1, 10, shape) ** 2 / 50).round(2)


def some_sentence(rng: np.random.Generator, longest: int = 4) -> tuple:
    words = rng.integers(3, size=rng.integers(3, longest + 1)).tolist()
    return words, some_array(rng, 2, 2, 2), some_array(rng, 2, 3)


def long_sentence(rng: np.random.Generator, length: int = 25) -> tuple:
    """A grammar in which a rule's weight is a factor for its parent times one for each child."""
    parent, child = rng.integers(4, 9, (2, 3)) / 10
    binary = (parent[:, None, None] * np.outer(child, child)).round(3)
    return rng.integers(3, size=length).tolist(), binary, rng.integers(2, 9, (3, 3)) / 10


def with_chart(words: list[int], binary: np.ndarray, emit: np.ndarray) -> tuple:
    return words, listed_chart(words, binary, emit), binary, RNG


def long_draw(rng: np.random.Generator) -> tuple:
    words, binary, emit = long_sentence(rng, 8)
    return words, factored_chart(words, binary, emit), binary, RNG


def some_pairs(rng: np.random.Generator) -> tuple:
    shape = rng.integers(2, 4, 3)
    betas = some_weights(rng, shape[1], 10), some_weights(rng, shape[2], 10)
    return 3 * some_array(rng, *shape), *betas, int(rng.integers(2, 9))


SIZES = {"A": 2, "B": 3}


def some_refinement(rng: np.random.Generator, trees: list[tuple]) -> dict:
    keys = [*frequencies(trees), ("A", "z"), ("B", "z"), ("B", "A", "B")]
    return {key: some_array(rng, *(SIZES[s] for s in key if s in SIZES)) for key in keys}


def refined_tree(rng: np.random.Generator, n_words: int) -> tuple:
    tree = some_tree(rng, n_words)
    return tree, some_refinement(rng, [tree])


def some_update(rng: np.random.Generator, trees: list[tuple] | None = None) -> tuple:
    trees = trees or some_trees(rng)
    beta = {label: some_weights(rng, size, 10) for label, size in SIZES.items()}
    alpha, eta = int(rng.integers(2, 9)), round(rng.uniform(0.3, 2), 1)
    return trees, some_refinement(rng, trees), beta, alpha, eta


ONE_LABEL = np.array([[[0.4]]]), np.array([[0.6]])
#: Label 0 only branches, into 1 and 1, and label 1 only emits.
PAIRS_ONLY = np.array([[[0, 0], [0, 1.0]], [[0, 0], [0, 0]]]), np.array([[0.0], [1.0]])
LOPSIDED = (
    np.array([[[0.1, 0.9], [0.1, 0.2]], [[0.5, 0], [0.1, 0.1]]]),
    np.array([[1, 0.2], [0.3, 2]]),
)
TWINS = {("S", "X", "X"): np.ones((1, 2, 2)), ("X", "a"): np.array([1.0, 3.0])}
COIN = {("X", "a"): np.array([0.5]), ("X", "b"): np.array([0.5])}
MEAN = "This is the posterior mean. A mean-field weight is exp E[log probability]."

EXERCISES = [
    Exercise(
        "rule_probabilities",
        Formula(
            "Relative frequencies",
            2,
            frequencies,
            cases=[([("X", ("X", "a"), ("Y", "b"))],), ([("X", "a")],)],
            draw=lambda rng: (some_trees(rng),),
            mistakes={
                "Divide by the count of the rule's own label, not of all rules.": (
                    functools.partial(frequencies, group=lambda _: 0)
                ),
                "A label's binary rules and its words share one distribution.": (
                    functools.partial(frequencies, group=lambda r: (r[0], len(r)))
                ),
            },
        ),
    ),
    Exercise(
        "inside_chart",
        Formula(
            "Short sentences",
            2,
            listed_chart,
            cases=[([0], *ONE_LABEL), ([0, 0, 0], *ONE_LABEL), ([0, 1], *LOPSIDED)],
            draw=some_sentence,
            n_drawn=5,
            mistakes={
                "The left and right children are swapped.": (
                    lambda words, binary, emit: listed_chart(words, binary.swapaxes(1, 2), emit)
                ),
                "This is the weight of the best tree. Add up all the trees.": (
                    functools.partial(listed_chart, add=max)
                ),
            },
        ),
        Formula("Too many trees to list", 1, factored_chart, draw=long_sentence, n_drawn=2),
    ),
    Exercise(
        "best_tree",
        Property(
            "Short sentences, and some with no tree",
            2,
            is_best,
            cases=[
                ([0, 0], *ONE_LABEL),
                *(([0] * n, *PAIRS_ONLY) for n in (1, 2, 3)),
                ([0, 0, 0], *LOPSIDED),
            ],
            draw=some_sentence,
            n_drawn=25,
        ),
        Property("Too many trees to list", 1, is_best_of_many, draw=long_sentence, n_drawn=2),
        brackets="(",
    ),
    Exercise(
        "sample_tree",
        UsesRng("Draws from rng", 1, cases=[with_chart([0, 1, 0, 1], *LOPSIDED)]),
        Sampler(
            "Has the exact distribution",
            1,
            posterior,
            cases=[with_chart([0, 1, 1], *LOPSIDED)],
            draw=lambda rng: with_chart(*some_sentence(rng, 3)),
            view=as_tree,
            draws=2400,
        ),
        Sampler("Too many trees to list", 1, first_split, draw=long_draw, view=as_tree, draws=1200),
        brackets="(",
    ),
    Exercise(
        "pair_weights",
        Formula(
            "The weight of each pair",
            2,
            pairs,
            cases=[(np.array([[[2.0, 0.0]]]), np.array([1.0]), np.array([0.5, 0.5]), 2)],
            draw=some_pairs,
            mistakes={
                MEAN: functools.partial(pairs, log=np.log),
                "Each subsymbol x of the parent makes its own choice, and has its own total.": (
                    lambda counts, left, right, alpha: dirichlet_weights(
                        (counts + alpha * np.outer(left, right)).reshape(1, -1, len(right)), digamma
                    ).reshape(counts.shape)
                ),
                "Leave the weights unnormalised.": (
                    lambda *case: dirichlet_weights(pairs(*case), np.log)
                ),
            },
        ),
    ),
    Exercise(
        "expected_counts",
        Formula(
            "Small trees",
            3,
            lambda tree, weights: marginals([tree], weights),
            cases=[(("S", ("X", "a"), ("X", "a")), TWINS), (("X", "a"), TWINS)],
            draw=lambda rng: refined_tree(rng, int(rng.integers(2, 4))),
            mistakes={
                "The root must have subsymbol 0.": lambda tree, w: marginals([tree], w, True)
            },
        ),
        Formula(
            "Too many assignments to list",
            1,
            lambda tree, weights: marginals([tree], weights),
            draw=lambda rng: refined_tree(rng, 10),
            n_drawn=2,
        ),
    ),
    Exercise(
        "mean_field_update",
        Formula(
            "Trees of one word",
            1,
            updated,
            cases=[([("X", "a")], COIN, {"X": np.array([1.0])}, 1, 1)],
            draw=lambda rng: some_update(rng, [some_tree(rng, 1) for _ in range(4)]),
            n_drawn=5,
            mistakes={MEAN: functools.partial(updated, log=np.log)},
        ),
        Formula(
            "Trees that branch",
            3,
            updated,
            draw=some_update,
            n_drawn=6,
            mistakes={
                MEAN: functools.partial(updated, log=np.log),
                "A tree that occurs twice counts twice.": (
                    lambda trees, *rest: updated(list(set(trees)), *rest)
                ),
            },
        ),
    ),
]
