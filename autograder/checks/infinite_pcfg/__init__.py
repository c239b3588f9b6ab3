"""Checks for chapter 13: the infinite PCFG."""

from functools import partial

import numpy as np

from autograder.checks import inputs
from autograder.checks.common import altered
from autograder.checks.criteria import Product
from autograder.checks.infinite_pcfg import expected
from autograder.checks.infinite_pcfg.expected import as_tree, listed_chart, pairs, updated
from autograder.checks.inputs import some_tree
from autograder.toolkit import RNG, Exercise, Formula, Property, Sampler, UsesRng
from npb_lib.dirichlet import predictive
from npb_lib.grammars.enumeration import rules_used, subsymbol_counts


def some_trees(rng: np.random.Generator, longest: int = 3) -> list[tuple]:
    """Draw trees, of which one occurs twice, one has a label for a word, and one has twins."""
    trees = [some_tree(rng, inputs.some_size(rng, 1, longest)) for _ in range(3)]
    return [*trees, ("NP", ("A", "B"), ("N", "x")), trees[0], ("B", ("A", "we"), ("A", "we"))]


def some_array(rng: np.random.Generator, *shape: int, digits: int = 0) -> np.ndarray:
    """Draw weights, some of them above 1, and divide them all by ``10**digits``."""
    return (rng.integers(1, 10, shape) ** 2 / 50 / 10**digits).round(2 + digits)


def some_sentence(rng: np.random.Generator) -> tuple:
    """The longer the sentence, the fewer rules the grammar has, so that its trees can be listed."""
    n_words, n_labels = int(rng.integers(1, 7)), inputs.one_of(rng, 1, 2, 3, 3, 4)
    binary = some_array(rng, *[n_labels] * 3)
    binary *= rng.random(binary.shape) < (9 if n_words < 5 else 2.5) / n_labels**2 / max(
        1, n_words - 2
    )
    binary[0, -1, 0] = 0.3
    emit = some_array(rng, n_labels, 3, digits=inputs.one_of(rng, 0, 0, 12))
    return rng.integers(3, size=n_words).tolist(), binary, emit * (rng.random(emit.shape) < 0.85)


def long_sentence(rng: np.random.Generator, length: int = 25) -> tuple:
    """A grammar in which a rule's weight is a factor for its parent times one for each child."""
    parent, child = rng.integers(4, 9, (2, 3)) / 10
    binary = (parent[:, None, None] * np.outer(child, child)).round(3)
    return rng.integers(4, size=length).tolist(), binary, some_array(rng, 3, 4, digits=4)


def with_chart(words: list[int], binary: np.ndarray, emit: np.ndarray) -> tuple:
    return words, listed_chart(words, binary, emit), binary, RNG


def some_draw(rng: np.random.Generator) -> tuple:
    while not (case := with_chart(*some_sentence(rng)))[1][0, -1, 0]:
        pass
    return case


def long_draw(rng: np.random.Generator) -> tuple:
    words, binary, emit = long_sentence(rng, 8)
    return words, expected.factored_chart(words, binary, emit), binary, RNG


def some_pairs(rng: np.random.Generator) -> tuple:
    shape = rng.integers(1, 5, 3) if rng.random() < 0.7 else [rng.integers(2, 4)] * 3
    counts = some_array(rng, *shape) * inputs.some_counts(rng, tuple(shape))
    counts[-1] *= rng.random() < 0.7
    betas = (inputs.uneven_weights(rng, int(size)) for size in shape[1:])
    return counts.round(2), *betas, inputs.some_positive(rng, 0.01)


def some_refinement(rng: np.random.Generator, trees: list[tuple], most: int = 3) -> tuple:
    """Draw weights, some for rules that no tree uses, and each label's top-level weights."""
    sizes = {label: int(rng.integers(1, most + 1)) for label in ("A", "B", "N", "NP")}
    keys = [*(rule for tree in trees for rule in rules_used(tree)), ("A", "z"), ("B", "A", "B")]
    digits = inputs.one_of(rng, 0, 0, 8)
    weights = {
        key: some_array(rng, *map(sizes.__getitem__, key if key[2:] else key[:1]), digits=digits)
        for key in inputs.shuffled(rng, dict.fromkeys(keys))
    }
    return weights, {label: inputs.some_weights(rng, size) for label, size in sizes.items()}


def refined_tree(rng: np.random.Generator) -> tuple:
    tree = some_tree(rng, int(rng.integers(2, 5)))
    return tree, some_refinement(rng, [tree])[0]


def large_tree(rng: np.random.Generator) -> tuple:
    twin = some_tree(rng, 4)
    tree = "A", twin, ("B", some_tree(rng, 2), twin)
    shapes = {rule: [3] * (3 if rule[2:] else 1) for rule in rules_used(tree)}
    return tree, {rule: some_array(rng, *shape, digits=4) for rule, shape in shapes.items()}


def some_update(rng: np.random.Generator, branching: bool = True) -> tuple:
    trees = some_trees(rng) if branching else [some_tree(rng, 1) for _ in range(4)]
    alpha, eta = inputs.some_positive(rng, 0.1, 100), inputs.some_positive(rng, 0.05, 100)
    return trees, *some_refinement(rng, trees), alpha, eta


ONE_LABEL = np.array([[[0.4]]]), np.array([[0.6]])
#: Label 0 only branches, into 1 and 1, and label 1 only emits.
PAIRS_ONLY = np.array([[[0, 0], [0, 1.0]], [[0, 0], [0, 0]]]), np.array([[0.0], [1.0]])
LOPSIDED = (
    np.array([[[0.1, 0.9], [0.1, 0.2]], [[0.5, 0], [0.1, 0.1]]]),
    np.array([[1, 0.2], [0.3, 2]]),
)
#: The two children of a node always have the same label, and long subtrees prefer label 1.
MATCHED = np.array([[[1, 0], [0, 0.5]], [[0.1, 0], [0, 3]]]), np.array([[1, 0.5], [0.5, 1]])
#: Trees can branch either way, but nearly always branch to the right.
RIGHTWARD = np.array([[[0, 0.001], [1, 0]], [[0, 0], [0, 0]]]), np.ones((2, 1))
#: Label a branches into two of a + 1. Label 2 has a second choice, and the last two emit.
BALANCED = np.zeros((5, 5, 5)), np.array([[0.0], [0], [0], [1], [1]])
BALANCED[0][[0, 1, 2, 2], [1, 2, 3, 4], [1, 2, 3, 4]] = 1
TWINS = {("S", "X", "X"): np.array([[[1.0, 5], [1, 1]]]), ("X", "a"): np.array([1.0, 3.0])}
COIN = {("X", "a"): np.array([0.5]), ("X", "b"): np.array([0.5])}
MEAN = "This is the posterior mean. A mean-field weight is exp E[log probability]."

EXERCISES = [
    Exercise(
        "rule_probabilities",
        Formula("Relative frequencies", 2, expected.frequencies).on(
            cases=[([("X", ("X", "a"), ("Y", "b"))],), ([("X", "we"), ("X", "dog")],)],
            draw=lambda rng: (some_trees(rng, 9),),
            n_drawn=12,
            mistakes={
                "Divide by the count of the rule's own label, not of all rules.": (
                    partial(expected.pooled, group=lambda _: 0)
                ),
                "A label's binary rules and its words share one distribution.": (
                    partial(expected.pooled, group=lambda r: (r[0], len(r)))
                ),
            },
        ),
    ),
    Exercise(
        "inside_chart",
        Product("Short sentences", 2, listed_chart).on(
            cases=[([0], *ONE_LABEL), ([0, 0, 0], *ONE_LABEL), ([0, 1], *LOPSIDED)],
            draw=some_sentence,
            n_drawn=16,
            mistakes={
                "The left and right children are swapped.": (
                    altered(listed_chart, 1, lambda binary: binary.swapaxes(1, 2))
                ),
                "This is the best tree's weight. Add up all.": (partial(listed_chart, add=max)),
            },
        ),
        Product("Too many trees to list", 1, expected.factored_chart).on(
            draw=long_sentence, n_drawn=1
        ),
    ),
    Exercise(
        "best_tree",
        Property("Short sentences, and some with no tree", 2, expected.is_best).on(
            cases=[
                ([0, 0], *ONE_LABEL),
                *(([0] * n, *PAIRS_ONLY) for n in (1, 2, 3)),
                ([0, 0, 0], *LOPSIDED),
            ],
            draw=some_sentence,
            n_drawn=50,
        ),
        Property("Too many trees to list", 1, expected.is_best_of_many).on(
            draw=long_sentence, n_drawn=1
        ),
        brackets="(",
    ),
    Exercise(
        "sample_tree",
        UsesRng("Draws from rng", 1, cases=[with_chart([0, 1, 0, 1], *LOPSIDED)]),
        Sampler("Has the exact distribution", 1, expected.posterior).on(
            cases=[with_chart([0, 1, 1], *LOPSIDED), with_chart([0, 1, 0, 0], *MATCHED)],
            draws=1400,
            glances=[
                with_chart([1], *LOPSIDED),
                with_chart([0] * 6, *RIGHTWARD),
                with_chart([0] * 8, *BALANCED),
            ],
            glance=some_draw,
            n_glanced=5,
            glance_draws=140,
            view=as_tree,
            mistakes={
                "The left and right children are swapped in binary.": partial(
                    expected.by_node, lambda rules, lefts, rights: rules.T * lefts * rights
                ),
                "Draw both children's labels together.": partial(expected.by_node, expected.apart),
                "A choice's weight includes that of its rule.": partial(
                    expected.by_node, lambda _, lefts, rights: lefts * rights
                ),
                "A choice's weight includes the inside weights of both children.": partial(
                    expected.by_node, lambda rules, lefts, rights: rules * (lefts * rights > 0)
                ),
            },
        ),
        Sampler("Too many trees to list", 1, expected.first_split).on(
            draw=long_draw, view=as_tree, draws=400
        ),
        brackets="(",
        words=expected.in_words,
    ),
    Exercise(
        "pair_weights",
        Formula("The weight of each pair", 2, pairs).on(
            cases=[(np.array([[[2.0, 0.0]]]), np.array([1.0]), np.array([0.5, 0.5]), 2)],
            draw=some_pairs,
            n_drawn=24,
            mistakes={
                MEAN: partial(pairs, weigh=predictive),
                "Each subsymbol x of the parent makes its own choice, and has its own total.": (
                    partial(pairs, weigh=expected.one_total)
                ),
                "Leave the weights unnormalised.": (
                    lambda *case: pairs(*case) / pairs(*case).sum(axis=(1, 2), keepdims=True)
                ),
            },
        ),
    ),
    Exercise(
        "expected_counts",
        Formula("Small trees", 3, subsymbol_counts).on(
            cases=[(("S", ("X", "a"), ("X", "a")), TWINS), (("X", "a"), TWINS)],
            draw=refined_tree,
            n_drawn=24,
            mistakes={"The root must have subsymbol 0.": expected.any_root},
        ),
        Formula("Too many assignments to list", 1, subsymbol_counts).on(draw=large_tree, n_drawn=1),
    ),
    Exercise(
        "mean_field_update",
        Formula("Trees of one word", 1, updated).on(
            cases=[([("X", "a")], COIN, {"X": np.array([1.0])}, 1, 1)],
            draw=partial(some_update, branching=False),
            n_drawn=5,
            mistakes={MEAN: partial(updated, weigh=predictive)},
        ),
        Formula("Trees that branch", 3, updated).on(
            draw=some_update,
            n_drawn=10,
            mistakes={
                MEAN: partial(updated, weigh=predictive),
                "A tree that occurs twice counts twice.": altered(updated, 0, set),
            },
        ),
    ),
]
