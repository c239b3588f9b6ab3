"""A dense grammar's weights as NumPy sees them, when every label has ``k`` subsymbols."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from npb_lib.grammars.chart.structures import Rules

#: No weight falls below this, so every tree of the treebank's PCFG stays possible.
FLOOR = 1e-30


class Block(NamedTuple):
    """The binary, unary or emitting rules, with a number for each (rule, parent, left, right)."""

    rules: slice
    values: np.ndarray


def blocks(rules: Rules, k: int, values: np.ndarray) -> Iterator[Block]:
    """View the weights or counts of a grammar with ``k`` subsymbols to a label, as three arrays."""
    bounds = 0, rules.first_by_left[-1], len(rules.by_parent), len(rules.parent)
    used = 0
    for first, stop, children in zip(bounds, bounds[1:], [(k, k), (k, 1), (1, 1)], strict=False):
        size = (stop - first) * k * children[0] * children[1]
        yield Block(slice(first, stop), values[used : used + size].reshape(-1, k, *children))
        used += size


def rule_totals(rules: Rules, k: int, values: np.ndarray) -> np.ndarray:
    """Sum over the children's subsymbols, leaving a number for each (rule, parent subsymbol)."""
    return np.concatenate([block.values.sum(axis=(2, 3)) for block in blocks(rules, k, values)])


def group_totals(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Sum the rows of ``values`` that have the same number in ``groups``."""
    return np.column_stack([np.bincount(groups, column) for column in values.T])


def normalise(rules: Rules, k: int, values: np.ndarray) -> None:
    """Scale ``values`` in place, so that the rules of each subsymbol sum to 1."""
    totals = group_totals(rules.parent, rule_totals(rules, k, values))
    for part, block in blocks(rules, k, values):
        block /= totals[rules.parent[part], :, None, None]
