"""Chapter 13: adapters to the library, the forms of results, and known mistakes."""

import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.toolkit import Aspect
from autograder.toolkit.distributions import normalised
from npb_lib.grammars.enumeration import (
    all_trees,
    factored_weight,
    n_shapes,
    relative_frequencies,
    rules_used,
    subsymbol_counts,
    tree_weight,
)
from npb_lib.grammars.refinement.mean_field import log_weights


def frequencies(trees: list[tuple]) -> dict:
    return relative_frequencies(rule for tree in trees for rule in rules_used(tree))


def pooled(trees: list[tuple], group: Callable[[tuple], Any]) -> dict:
    """Relative frequencies, among the wrong group of rules."""
    used = [rule for tree in trees for rule in rules_used(tree)]
    return {r: used.count(r) / list(map(group, used)).count(group(r)) for r in used}


def listed_chart(words: list, binary: np.ndarray, emit: np.ndarray, add: Any = sum) -> np.ndarray:
    chart = np.zeros((len(words) + 1, len(words) + 1, len(emit)))
    for cell, trees in all_trees(words, binary, emit).items():
        chart[cell] = add([0, *trees.values()])
    return chart


def factored_chart(words: list[int], binary: np.ndarray, emit: np.ndarray) -> np.ndarray:
    chart = np.zeros((len(words) + 1, len(words) + 1, len(emit)))
    for i, j in itertools.combinations(range(len(words) + 1), 2):
        chart[i, j] = factored_weight(words[i:j], binary, emit)
    return chart


def as_tree(tree: Any, words: list[int], *_: Any) -> tuple:
    def leaves(node: Any) -> list:
        form = "A tree is (label, word) or (label, left, right), with whole numbers for labels."
        assert isinstance(node, tuple) and len(node) in (2, 3) and isinstance(node[0], int), form
        return [node[1]] if len(node) == 2 else leaves(node[1]) + leaves(node[2])

    assert leaves(tree) == words, "The tree must have exactly the given words, in order."
    assert tree[0] == 0, "The root must be label 0."
    return tree


def has_weight(best: float, tree: Any, words: list[int], *grammar: np.ndarray) -> None:
    if best == 0:
        assert tree is None, "No tree with root 0 has a weight above 0, so return None."
        return
    assert tree is not None, f"There is a tree with root 0. The best weighs {best:.6g}."
    found = tree_weight(as_tree(tree, words), *grammar)
    assert math.isclose(found, best), f"This tree weighs {found:.6g}, but the best {best:.6g}."


def is_best(tree: Any, words: list[int], binary: np.ndarray, emit: np.ndarray) -> None:
    has_weight(listed_chart(words, binary, emit, max)[0, -1, 0], tree, words, binary, emit)


def is_best_of_many(tree: Any, words: list[int], binary: np.ndarray, emit: np.ndarray) -> None:
    has_weight(factored_weight(words, binary, emit, best=True)[0], tree, words, binary, emit)


def posterior(words: list[int], chart: np.ndarray, binary: np.ndarray, _: Any) -> dict:
    emit = np.zeros((len(binary), max(words) + 1))
    emit[:, words] = chart.diagonal(1)
    return normalised(all_trees(words, binary, emit)[0, len(words), 0].items())


def by_node(weigh: Callable[..., Any], words: list, chart: Any, binary: Any, _: Any) -> dict:
    """The distribution if a node weighs its choices by ``weigh(rules, lefts, rights)``."""
    if len(binary) ** len(words) > 100:
        raise ValueError("There are too many trees to list.")

    def chance(tree: tuple, i: int, j: int) -> float:
        if len(tree) == 2:
            return 1.0
        (a, left, right), k = tree, i + (len(rules_used(tree[1])) + 1) // 2
        options = weigh(binary[a], chart[i, i + 1 : j, :, None], chart[i + 1 : j, j, None, :])
        own = options[k - i - 1, left[0], right[0]] / options.sum()
        return own and own * chance(left, i, k) * chance(right, k, j)

    trees = posterior(words, chart, np.ones_like(binary), _)
    return normalised((tree, chance(tree, 0, len(words))) for tree in trees)


def apart(rules: Any, lefts: Any, rights: Any) -> np.ndarray:
    both = rules * lefts * rights
    return np.nan_to_num(np.einsum("kbx,kyc,k->kbc", both, both, 1 / both.sum((1, 2))))


def in_words(tree: tuple, *_: Any) -> str:
    below = f"word {tree[1]}" if len(tree) == 2 else f"({' and '.join(map(in_words, tree[1:]))})"
    return f"{tree[0]} over {below}"


def first_split(words: list[int], *_: Any) -> list[Aspect]:
    n, name = len(words), "the number of words under the root's left child"
    chances = normalised((k, n_shapes(k) * n_shapes(n - k)) for k in range(1, n))
    return [Aspect(name, lambda tree: (len(rules_used(tree[1])) + 1) // 2, chances)]


def mean_field(counts: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """The weights of the choices in each row, under a Dirichlet prior."""
    return np.exp(log_weights(counts.T, prior, np.zeros(len(prior), dtype=int))[0].T)


def pairs(counts: Any, left: Any, right: Any, alpha: float, weigh: Any = mean_field) -> np.ndarray:
    prior = alpha * np.outer(left, right).ravel()
    return weigh(counts.reshape(len(counts), -1), prior).reshape(counts.shape)


def one_total(counts: np.ndarray, prior: np.ndarray) -> np.ndarray:
    return mean_field(counts.reshape(1, -1), np.tile(prior, len(counts)))


def any_root(tree: tuple, weights: dict) -> dict:
    top = ("top", tree[0], "end")
    above = {top: np.ones((1, len(weights[rules_used(tree)[0]]), 1)), ("end", ""): np.ones(1)}
    counts = subsymbol_counts(("top", tree, ("end", "")), weights | above)
    return {rule: counts[rule] for rule in weights}


def updated(trees: list, weights: dict, beta: dict, *prior: float, weigh: Any = mean_field) -> dict:
    (alpha, eta), each = prior, {tree: subsymbol_counts(tree, weights) for tree in trees}
    counts, new = {key: np.sum([each[tree][key] for tree in trees], axis=0) for key in weights}, {}
    for label in {key[0] for key in weights}:
        keys = [key for key in weights if key[0] == label]
        uses = np.array([[row.sum() for row in counts[key]] for key in keys]).T
        for key, chosen in zip(keys, weigh(uses, np.full(len(keys), eta)).T, strict=True):
            new[key] = chosen
            if len(key) == 3:
                children = pairs(counts[key], beta[key[1]], beta[key[2]], alpha, weigh)
                new[key] = chosen[:, None, None] * children
    return {key: new[key] for key in weights}
