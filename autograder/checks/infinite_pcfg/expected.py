"""Chapter 13: exact answers, the forms of results, and known mistakes.

The references list every tree, or use a grammar simple enough to have a closed form.
"""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy.special import digamma

from autograder.toolkit import Aspect


def nodes(tree: tuple) -> list[tuple]:
    return [tree, *nodes(tree[1]), *nodes(tree[2])] if len(tree) == 3 else [tree]


def rule(node: tuple) -> tuple:
    return (node[0], node[1][0], node[2][0]) if len(node) == 3 else node


def frequencies(trees: list[tuple], group: Callable[[tuple], Any] = lambda r: r[0]) -> dict:
    used = [rule(node) for tree in trees for node in nodes(tree)]
    return {r: used.count(r) / list(map(group, used)).count(group(r)) for r in used}


def every_tree(words: list[int], n_labels: int) -> Iterator[tuple]:
    if len(words) == 1:
        yield from ((label, words[0]) for label in range(n_labels))
    for k in range(1, len(words)):
        sides = every_tree(words[:k], n_labels), every_tree(words[k:], n_labels)
        yield from itertools.product(range(n_labels), *sides)


def weight(tree: tuple, binary: np.ndarray, emit: np.ndarray) -> float:
    return math.prod(float((binary if len(n) == 3 else emit)[rule(n)]) for n in nodes(tree))


def parses(words: list[int], binary: np.ndarray, emit: np.ndarray) -> dict:
    return {t: weight(t, binary, emit) for t in every_tree(words, len(emit)) if t[0] == 0}


def listed_chart(words: list, binary: np.ndarray, emit: np.ndarray, add: Any = sum) -> np.ndarray:
    chart = np.zeros((len(words) + 1, len(words) + 1, len(emit)))
    for i, j in itertools.combinations(range(len(words) + 1), 2):
        for tree in every_tree(words[i:j], len(emit)):
            chart[i, j, tree[0]] = add([chart[i, j, tree[0]], weight(tree, binary, emit)])
    return chart


def factors(binary: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return binary[:, 0, 0], binary[0, 0] / binary[0, 0, 0]


def n_shapes(n_words: int) -> int:
    return math.comb(2 * n_words - 2, n_words - 1) // n_words


def factored_chart(words: list[int], binary: np.ndarray, emit: np.ndarray) -> np.ndarray:
    parent, child = factors(binary)
    chart, leaves = np.zeros((len(words) + 1, len(words) + 1, 3)), child @ emit[:, words]
    for i, j in itertools.combinations(range(len(words) + 1), 2):
        below = n_shapes(j - i) * (parent @ child) ** (j - i - 2) * leaves[i:j].prod()
        chart[i, j] = parent * below if j > i + 1 else emit[:, words[i]]
    return chart


def as_tree(tree: Any, words: list[int], *_: Any) -> tuple:
    def leaves(node: Any) -> list:
        form = "A tree is (label, word) or (label, left, right), with whole numbers for labels."
        assert isinstance(node, tuple), form
        assert len(node) in (2, 3), form
        assert isinstance(node[0], int), form
        return [node[1]] if len(node) == 2 else leaves(node[1]) + leaves(node[2])

    assert leaves(tree) == words, "The tree must have exactly the given words, in order."
    assert tree[0] == 0, "The root must be label 0."
    return tree


def has_weight(best: float, tree: Any, words: list[int], *grammar: np.ndarray) -> None:
    if best == 0:
        assert tree is None, "No tree with root 0 has a weight above 0, so return None."
        return
    found = weight(as_tree(tree, words), *grammar)
    assert math.isclose(found, best), f"This tree weighs {found:.6g}, but the best {best:.6g}."


def is_best(tree: Any, *case: Any) -> None:
    has_weight(max(parses(*case).values()), tree, *case)


def is_best_of_many(tree: Any, words: list[int], binary: np.ndarray, emit: np.ndarray) -> None:
    parent, child = factors(binary)
    leaves = (child[:, None] * emit[:, words]).max(axis=0).prod()
    best = parent[0] * (parent * child).max() ** (len(words) - 2) * leaves
    has_weight(best, tree, words, binary, emit)


def posterior(words: list[int], chart: np.ndarray, binary: np.ndarray, _: Any) -> dict:
    emit = np.zeros((len(binary), max(words) + 1))
    emit[:, words] = chart.diagonal(1)
    return {t: w / chart[0, -1, 0] for t, w in parses(words, binary, emit).items() if w > 0}


def first_split(words: list[int], *_: Any) -> list[Aspect]:
    n = len(words)
    chances = {k: n_shapes(k) * n_shapes(n - k) / n_shapes(n) for k in range(1, n)}
    name = "the number of words under the root's left child"
    return [Aspect(name, lambda tree: (len(nodes(tree[1])) + 1) // 2, chances)]


def dirichlet_weights(rows: np.ndarray, log: Callable[..., Any] = digamma) -> np.ndarray:
    return np.array([np.exp(log(row) - log(row.sum())) for row in rows])


def pairs(counts: np.ndarray, left: Any, right: Any, alpha: float, log: Any = digamma) -> Any:
    return dirichlet_weights(counts + alpha * left[:, None] * right, log)


def marginals(trees: list[tuple], weights: dict, any_root: bool = False) -> dict:
    """Write each tree's weight as one sum over all its subsymbols, and leave that to NumPy."""
    counts = {key: np.zeros(array.shape) for key, array in weights.items()}
    for tree, times in Counter(trees).items():
        listed = nodes(tree)
        axes = [
            [n, n + 1, n + 1 + len(nodes(node[1]))] if len(node) == 3 else [n]
            for n, node in enumerate(listed)
        ]
        root = np.arange(len(weights[rule(tree)])) == 0
        terms: list[Any] = [root | any_root, [0]]
        for node, own in zip(listed, axes, strict=True):
            terms += [weights[rule(node)], own]
        for node, own in zip(listed, axes, strict=True):
            joint = np.einsum(*terms, own, optimize=("greedy", 10**6) if len(axes) > 5 else False)
            counts[rule(node)] += times * joint / joint.sum()
    return counts


def updated(
    trees: list, weights: dict, beta: dict, alpha: float, eta: float, log: Any = digamma
) -> dict:
    counts, new = marginals(trees, weights), {}
    for label in beta:
        keys = [key for key in counts if key[0] == label]
        table = np.array([[row.sum() + eta for row in counts[key]] for key in keys]).T
        for key, chosen in zip(keys, dirichlet_weights(table, log).T, strict=True):
            if len(key) == 3:
                chosen = (pairs(counts[key], beta[key[1]], beta[key[2]], alpha, log).T * chosen).T
            new[key] = chosen
    return new
