"""The E step over a treebank, and the splitting of subsymbols (chapter 13)."""

from collections.abc import Callable

import numpy as np

from npb_lib.grammars.chart.inside_outside import inside, outside
from npb_lib.grammars.chart.structures import Forest, Grammar, Rules, dense_grammar
from npb_lib.grammars.refinement._blocks import blocks, normalise
from npb_lib.grammars.treebank import Treebank

#: Trees whose inside weights are held at one time.
BATCH = 200

#: Given a grammar, its expected counts and its log likelihood, overwrites the grammar's weights
#: with better ones and returns the objective.
Update = Callable[[Grammar, np.ndarray, float], float]


def batches(bank: Treebank) -> list[Forest]:
    """Return the training trees, as forests of ``BATCH`` trees each."""
    return [bank.observed(first, first + BATCH) for first in range(0, len(bank), BATCH)]


def expected_counts(forests: list[Forest], grammar: Grammar) -> tuple[np.ndarray, float]:
    """Return how often each refined rule is used in the trees on average, and their log weight."""
    gradient, log_weight = np.zeros(len(grammar.weights)), 0.0
    for trees in forests:
        below = inside(grammar, trees)
        outside(grammar, trees, below, gradient)
        log_weight += below.log_weight.sum()
    gradient *= grammar.weights
    return gradient, log_weight


def split(rules: Rules, grammar: Grammar, k: int, rng: np.random.Generator) -> Grammar:
    """Copy subsymbols until each label has ``k``, with noise so that the copies can part ways."""
    larger, old = dense_grammar(rules, k), grammar.sizes[0]
    source = np.arange(k) % old
    pairs = zip(blocks(rules, k, larger.weights), blocks(rules, old, grammar.weights), strict=True)
    for (_, block), (_, smaller) in pairs:
        lefts, rights = source[: block.shape[2]], source[: block.shape[3]]
        copies = np.outer(np.bincount(lefts)[lefts], np.bincount(rights)[rights])
        block[:] = (smaller[:, :, lefts][..., rights] / copies)[:, source]
        block *= rng.uniform(0.4, 1.6, block.shape)
    normalise(rules, k, larger.weights)
    return larger
