"""A treebank as arrays, and the way into the chart parser (chapter 13).

Every grammar in this package refines the labels of a :class:`Treebank`, and parses in the same
steps. The treebank's own PCFG prunes the chart to a forest, and the refined grammar weighs it.

1. ``bank = Treebank(trees)`` binarises, puts classes for rare words, and numbers the labels and
   rules. ``bank.rules.weight`` holds the maximum-likelihood probabilities, and ``bank.nodes``
   the training trees.
2. ``dense_grammar`` or ``sparse_grammar`` (in ``chart.structures``) gives weights to
   refinements of those rules. A label may have thousands of subsymbols.
3. ``bank.forest(tokens)`` packs the likely trees of a sentence, and ``bank.observed(t, t + 1)``
   is training tree ``t`` in the same form.
4. ``inside`` and ``outside`` (in ``chart.inside_outside``), and ``viterbi``, ``sample`` and
   ``best_edges`` (in ``chart.decoding``) work on any grammar and any forest.
5. ``bank.tree(forest, edges, tokens)`` turns the chosen edges into a tree in the original
   labels. ``bank.parse(tokens)`` always gives a tree, for when a refined grammar has none.

>>> from npb_lib.grammars.chart.decoding import viterbi
>>> from npb_lib.grammars.chart.structures import sparse_grammar
>>> bank = Treebank([Tree.fromstring("(S (X a) (X b))")], min_count=1)
>>> [bank.describe(rule) for rule in range(3)], bank.labels
(['S → X X', 'X → a', 'X → b'], ['S', 'X'])
>>> subsymbols = [(0, 0, 1), (0, 0, 0), (1, 0, 0)]  # S → X0 X1, X0 → a, X1 → b
>>> grammar = sparse_grammar(bank.rules, [1, 2], [0, 1, 2], subsymbols, [1.0, 1.0, 1.0])
>>> forest = bank.forest(["a", "b"])
>>> best = viterbi(grammar, forest)
>>> print(bank.tree(forest, best.edges, ["a", "b"]), best.subsymbols)
(S (X a) (X b)) [0 0 1]
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from graphlib import TopologicalSorter

import numpy as np
from nltk import Tree

from npb_lib._core.validation import check_choice, check_count, check_number, in_fixed_order
from npb_lib.grammars._arguments import check_sentence, check_trees
from npb_lib.grammars._nodes import START, Nodes, Production
from npb_lib.grammars.binarisation import binarise, unbinarise
from npb_lib.grammars.chart.cky import fill_chart
from npb_lib.grammars.chart.decoding import best_edges
from npb_lib.grammars.chart.pruning import prune_chart
from npb_lib.grammars.chart.structures import NONE, Forest, Rules, make_forest
from npb_lib.grammars.lexicon import Lexicon
from npb_lib.grammars.reading import TRACE, drop_traces
from npb_lib.grammars.word_classes import word_class

#: Edges with a lower posterior probability under the treebank's PCFG are pruned by default.
THRESHOLD = 1e-5


class Treebank:
    """Binarised trees, their rules, and the maximum-likelihood PCFG.

    A word seen fewer than ``min_count`` times is replaced by its class. The other settings are
    those of :func:`~npb_lib.grammars.binarisation.binarise`.

    Attributes
    ----------
    labels
        The name of each label.
    rules
        The :class:`~npb_lib.grammars.chart.structures.Rules`.
    counts
        How often each rule was used.
    terminals
        The word or class that each rule emits, or "" if none.
    nodes
        All the trees as one :class:`~npb_lib.grammars.chart.structures.Forest`. Node ``i`` is
        both item ``i`` and edge ``i``, and tree ``t`` ends at ``roots[t]``.
    """

    def __init__(
        self,
        trees: Iterable[Tree],
        *,
        min_count: int = 2,
        horizontal: int = 0,
        vertical: int = 1,
        branching: str = "right",
    ) -> None:
        min_count = check_count("min_count", min_count, 1)
        order = check_count("horizontal", horizontal), check_count("vertical", vertical, 1)
        branching = check_choice("branching", branching, ("left", "right"))
        trees = check_trees("trees", in_fixed_order(trees))
        nodes = Nodes(_binarised(trees, *order, branching))
        if TRACE in nodes.labels:  # no sentence to be parsed will have one
            spoken = check_trees("trees, less its traces,", drop_traces(map(Tree.convert, trees)))
            nodes = Nodes(_binarised(spoken, *order, branching))
        frequency = Counter(nodes.words)
        terminals = [
            word_class(word, start == 0) if word and frequency[word] < min_count else word
            for word, start in zip(nodes.words, nodes.start, strict=True)
        ]
        numbers = self._number(Counter(nodes.productions(terminals)), nodes.labels[nodes.roots[0]])
        rules = [numbers[production] for production in nodes.productions(terminals)]
        self.nodes = nodes.forest(self.rules.parent[rules], np.array(rules))
        emitted = Counter(pair for pair in zip(nodes.words, rules, strict=True) if pair[0])
        self.lexicon = Lexicon(emitted, self.terminals, self.rules.parent)

    def __len__(self) -> int:
        return len(self.nodes.roots)

    def contents(self) -> tuple:
        """Return plain data that is equal for two treebanks of the same trees and settings."""
        names = self.labels, self.terminals, self.lexicon.words
        return self.nodes.edges["rule"].copy(), self.nodes.roots, *names

    def observed(self, first: int, stop: int) -> Forest:
        """Return the training trees ``first:stop`` as a forest of their own."""
        items, edges, roots = self.nodes
        low, roots = roots[first - 1] + 1 if first else 0, roots[first:stop]
        edges = edges[low : roots[-1] + 1].copy()
        for end in ("parent", "left", "right"):
            edges[end] = np.maximum(edges[end] - low, NONE)
        return make_forest(items[low : roots[-1] + 1], edges, roots - low)

    def forest(self, tokens: Sequence[str], threshold: float = THRESHOLD) -> Forest | None:
        """Return the likely trees of a sentence (all, at threshold 0), or None if it has none."""
        readings = self.lexicon.readings(check_sentence(tokens))
        threshold = check_number("threshold", threshold, 0, 1)
        return prune_chart(self.rules, readings, fill_chart(self.rules, readings), threshold)

    def parse(self, tokens: Sequence[str]) -> Tree:
        """Return the most probable tree, or a flat one if the rules cannot build any."""
        tokens = check_sentence(tokens)
        rules, readings = self.rules, self.lexicon.readings(tokens)
        forest = prune_chart(rules, readings, fill_chart(rules, readings, best=True), np.inf)
        if forest is not None:
            return self.tree(forest, best_edges(forest, np.zeros(len(forest.edges))), tokens)
        evidence = np.split(self.counts[readings.rule] * readings.factor, readings.first[1:-1])
        chosen = readings.rule[readings.first[:-1] + [part.argmax() for part in evidence]]
        tags = [self.labels[label] for label in rules.parent[chosen]]
        top = self.nodes.roots[0] - (self.labels[rules.root] == START)
        words = [Tree(tag, [token]) for tag, token in zip(tags, tokens, strict=True)]
        return unbinarise(Tree(self.labels[self.nodes.items[top].label], words))

    def tree(self, forest: Forest, edges: np.ndarray, tokens: Sequence[str]) -> Tree:
        """Return the tree with these edges, each listed before its children, unbinarised."""
        words, built = list(tokens), list[Tree]()
        for rule, left, right in forest.edges[edges[::-1]][["rule", "left", "right"]].tolist():
            children = [built.pop() for child in (left, right) if child != NONE] or [words.pop()]
            built.append(Tree(self.labels[self.rules.parent[rule]], children))
        return unbinarise(built[0])

    def describe(self, rule: int, subsymbols: Sequence[int] = ()) -> str:
        """Return a rule as text, with the subsymbols (parent, left, right) if they are given."""
        rules = self.rules
        labels = rules.parent[rule], rules.left[rule], rules.right[rule]
        marks = [f"_{x}" for x in subsymbols] or [""] * 3
        parent, *children = (self.labels[a] + marks[n] for n, a in enumerate(labels) if a != NONE)
        return f"{parent} → {' '.join(children) or self.terminals[rule]}"

    def _number(self, counts: Counter[Production], root: str) -> dict[Production, int]:
        """Number the labels and rules in the order that ``Rules`` requires."""
        sorter = TopologicalSorter(dict.fromkeys(sorted({key[0] for key in counts}), ()))
        for label, child, second_child, _ in counts:
            if child is not None and second_child is None:
                sorter.add(label, child)
        self.labels: list[str] = list(sorter.static_order())
        ids = {None: NONE} | {label: n for n, label in enumerate(self.labels)}

        def place(key: tuple) -> tuple:
            parent, left, right = (ids[label] for label in key[:3])
            if right != NONE:
                return 0, left, right, parent
            return 1 + (left == NONE), parent, left, key[3]

        keys = sorted(counts, key=place)
        parent, left, right = (np.array([ids[key[n]] for key in keys]) for n in range(3))
        self.terminals: list[str] = [key[3] for key in keys]
        self.counts = np.array([counts[key] for key in keys])
        weight = self.counts / np.bincount(parent, self.counts)[parent]
        every = np.arange(len(self.labels) + 1)
        by_parent = np.argsort(parent[left != NONE], kind="stable")
        indexes = np.searchsorted(left[right != NONE], every), by_parent
        first_by_parent = np.searchsorted(parent[by_parent], every)
        self.rules = Rules(parent, left, right, weight, *indexes, first_by_parent, ids[root])
        return {key: n for n, key in enumerate(keys)}


def _binarised(trees: list[Tree], horizontal: int, vertical: int, branching: str) -> Iterator[Tree]:
    for index, tree in enumerate(trees):
        try:
            yield binarise(tree, horizontal, vertical, branching)
        except (TypeError, ValueError) as error:
            raise type(error)(f"trees[{index}]: {error}") from None
