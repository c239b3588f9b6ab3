"""Sums over trees by brute force or in closed form, for testing a chart parser (chapter 13).

A tree is a tuple: ``(label, word)`` at the bottom and ``(label, left, right)`` above. Where labels
and words are numbered from 0, ``binary[a, b, c]`` is the weight of a -> b c, and ``emit[a, w]``
that of a -> w.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, product
from typing import Any

import numpy as np


def rules_used(tree: tuple) -> list[tuple]:
    """Return each node's rule, parents first and from left to right.

    >>> rules_used(("S", ("N", "dogs"), ("V", "bark")))
    [('S', 'N', 'V'), ('N', 'dogs'), ('V', 'bark')]
    """
    if len(tree) == 2:
        return [tree]
    label, left, right = tree
    return [(label, left[0], right[0]), *rules_used(left), *rules_used(right)]


def relative_frequencies(rules: Iterable[tuple]) -> dict[tuple, float]:
    """Return each rule's share of those with its label, which is the rule's first item."""
    counts = Counter(rules)
    totals = Counter(rule[0] for rule in counts.elements())
    return {rule: count / totals[rule[0]] for rule, count in counts.items()}


def tree_weight(tree: tuple, binary: np.ndarray, emit: np.ndarray) -> float:
    """Return the product of the weights of a tree's rules."""
    return math.prod(float((binary if len(rule) == 3 else emit)[rule]) for rule in rules_used(tree))


def all_trees(
    words: Sequence[int], binary: np.ndarray, emit: np.ndarray
) -> dict[tuple[int, int, int], dict[tuple, float]]:
    """Return, at ``[i, j, a]``, every tree with root a over ``words[i:j]``, and its weight.

    Trees of weight 0 are left out.

    >>> all_trees([0, 0], np.array([[[0.5]]]), np.array([[2.0]]))[0, 2, 0]
    {(0, (0, 0), (0, 0)): 2.0}
    """
    rules = {tuple(rule): float(binary[tuple(rule)]) for rule in np.argwhere(binary).tolist()}
    found: dict[tuple[int, int, int], dict[tuple, float]] = {}
    for i, j in sorted(combinations(range(len(words) + 1), 2), key=lambda span: span[1] - span[0]):
        for a, weight in enumerate(emit[:, words[i]].tolist()):
            found[i, j, a] = {(a, words[i]): weight} if weight and j == i + 1 else {}
        for ((a, b, c), weight), k in product(rules.items(), range(i + 1, j)):
            for (left, v), (right, w) in product(found[i, k, b].items(), found[k, j, c].items()):
                found[i, j, a][a, left, right] = weight * v * w
    return found


def n_shapes(n_words: int) -> int:
    """Return the number of binary trees over some words, if labels are ignored.

    >>> [n_shapes(n) for n in range(1, 6)]
    [1, 1, 2, 5, 14]
    """
    return math.comb(2 * n_words - 2, n_words - 1) // n_words


def factored_weight(
    words: Sequence[int], binary: np.ndarray, emit: np.ndarray, best: bool = False
) -> np.ndarray:
    """Return the total weight of the trees over any number of words, for each label at the root.

    The grammar must factor as ``binary[a, b, c] = parent[a] * child[b] * child[c]``. Then the
    nodes choose their labels independently, and all shapes weigh the same. With ``best``, return
    the weight of the heaviest tree instead.
    """
    parent, child = binary[:, 0, 0], binary[0, 0] / binary[0, 0, 0]
    if len(words) == 1:
        return emit[:, words[0]]
    over_labels = np.max if best else np.sum
    inner, leaves = over_labels(child * parent), over_labels(child * emit.T[words], axis=1)
    return (
        parent * inner ** (len(words) - 2) * leaves.prod() * (1 if best else n_shapes(len(words)))
    )


def subsymbol_counts(tree: tuple, weights: Mapping[tuple, np.ndarray]) -> dict[tuple, np.ndarray]:
    """Return the expected uses of each refined rule in a tree whose root has subsymbol 0.

    ``weights[rule]`` has an axis for the subsymbols of each label in the rule. The tree's weight
    is written as one sum with an index for each of up to 52 nodes, and NumPy does the rest.
    """
    rules, axes = rules_used(tree), _axes(tree, 0)
    terms: list[Any] = [np.arange(len(weights[rules[0]])) == 0, [0]]
    for rule, own in zip(rules, axes, strict=True):
        terms += [weights[rule], own]
    counts = {rule: np.zeros(array.shape) for rule, array in weights.items()}
    for rule, own in zip(rules, axes, strict=True):
        joint = np.einsum(*terms, own, optimize=("greedy", 10**6) if len(rules) > 7 else False)
        counts[rule] += joint / joint.sum()
    return counts


def _axes(tree: tuple, number: int) -> list[list[int]]:
    """Number the nodes as ``rules_used`` lists them, and give each with its children."""
    if len(tree) == 2:
        return [[number]]
    left = _axes(tree[1], number + 1)
    right = _axes(tree[2], number + 1 + len(left))
    return [[number, left[0][0], right[0][0]], *left, *right]
