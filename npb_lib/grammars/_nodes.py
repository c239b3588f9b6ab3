"""A treebank's binarised nodes in flat lists, which cost far less to keep than trees of objects."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
from nltk import Tree

from npb_lib.grammars.binarisation import ADDED, CHAIN, bottom_up
from npb_lib.grammars.chart.structures import EDGE, ITEM, NONE, Forest, make_forest, make_records

#: The label above each tree, if the trees' own top labels differ.
START = f"{ADDED}START"

#: A rule as (label, left label, right label, word). An absent child is None, and word "".
Production = tuple[str, str | None, str | None, str]


class Nodes:
    """The nodes of some binary trees, children before parents, with no cycle of unary rules."""

    def __init__(self, trees: Iterable[Tree]) -> None:
        self.labels: list[str] = []
        self.words: list[str] = []
        self.left: list[int] = []
        self.right: list[int] = []
        self.start: list[int] = []
        self.end: list[int] = []
        self.roots = [self._add_tree(tree) for tree in trees]
        unwanted = self._break_unary_cycles()
        if len({self.labels[root - 1] for root in self.roots}) == 1:
            unwanted += self.roots
            self.roots = [root - 1 for root in self.roots]
        self._remove(unwanted)

    def productions(self, terminals: list[str]) -> Iterator[Production]:
        """Yield each node's rule, given the word or class that each emits."""
        label_of = [*self.labels, None].__getitem__
        lefts, rights = map(label_of, self.left), map(label_of, self.right)
        return zip(self.labels, lefts, rights, terminals, strict=True)

    def forest(self, labels: np.ndarray, rules: np.ndarray) -> Forest:
        """Return the trees as a forest, given the number of each node's label and rule."""
        items = make_records(ITEM, label=labels, start=self.start, end=self.end)
        edges = make_records(EDGE, rule=rules, left=self.left, right=self.right, factor=1.0)
        edges["parent"] = np.arange(len(edges))
        return make_forest(items, edges, self.roots)

    def _add_tree(self, tree: Tree) -> int:
        """Add a tree with ``START`` above it, and return that node."""
        n_words, orphans = 0, list[int]()
        for node in bottom_up(Tree(START, [tree])):
            first, left, right = next(iter(node)), NONE, NONE
            if isinstance(first, str):
                n_words += 1
            else:
                right = orphans.pop() if len(node) == 2 else NONE
                left = orphans.pop()
            orphans.append(len(self.labels))
            self.labels.append(node.label())
            self.words.append(first if left == NONE else "")
            self.left.append(left)
            self.right.append(right)
            self.start.append(n_words - 1 if left == NONE else self.start[left])
            self.end.append(n_words)
        return orphans[0]

    def _break_unary_cycles(self) -> list[int]:
        """Merge the nodes of the rarest rules that let a label rewrite to itself.

        With such a cycle a sentence would have infinitely many trees. Return the children that
        were merged into their parents.
        """
        labels, left, right = self.labels, self.left, self.right
        merged, unary = list[int](), list(range(len(labels)))
        while True:
            unary = [node for node in unary if left[node] != NONE and right[node] == NONE]
            closing = _closing_rules(Counter((labels[node], labels[left[node]]) for node in unary))
            if not closing:
                return merged
            for node in unary:
                if (labels[node], labels[child := left[node]]) in closing:
                    labels[node] += CHAIN + labels[child]
                    left[node], right[node], left[child] = left[child], right[child], NONE
                    self.words[node] = self.words[child]
                    merged.append(child)

    def _remove(self, unwanted: list[int]) -> None:
        kept = np.delete(np.arange(len(self.labels)), np.array(unwanted, int)).tolist()
        columns: list[list] = [self.labels, self.words, self.left, self.right, self.start, self.end]
        for column in columns:
            column[:] = [column[node] for node in kept]
        numbers = np.full(kept[-1] + 2, NONE)
        numbers[kept] = np.arange(len(kept))
        for column in (self.left, self.right, self.roots):
            column[:] = numbers[column].tolist()


def _closing_rules(counts: Counter[tuple[str, str]]) -> set[tuple[str, str]]:
    """Admit rules from the commonest down, and return those that would close a cycle."""
    below: dict[str, set[str]] = defaultdict(set)
    closing = set()
    for (parent, child), _ in counts.most_common():
        reached = frontier = {child}
        while frontier := {low for label in frontier for low in below[label]} - reached:
            reached = reached | frontier
        if parent in reached:
            closing.add((parent, child))
        else:
            below[parent].add(child)
    return closing
