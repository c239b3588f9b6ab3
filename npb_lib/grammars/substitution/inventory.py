"""The fragments of several samples, and the context-free grammar that stands in for them."""

import itertools
from collections import Counter
from typing import NamedTuple

import numpy as np

from npb_lib.grammars.chart.structures import NONE, Grammar, sparse_grammar
from npb_lib.grammars.substitution._pieces import FRONTIER
from npb_lib.grammars.substitution._state import State
from npb_lib.grammars.substitution.fragments import Fragment
from npb_lib.grammars.treebank import Treebank

#: Each label's first two subsymbols: a node at which a fragment starts, and one inside a fragment
#: that the base distribution is growing. The others are the pieces inside known fragments.
SITE, GROWING = 0, 1


class Sample(NamedTuple):
    """What each restaurant predicts, in one state of a sampler."""

    #: Three rows: each piece's rule, left piece and right piece. They count from 1, children first.
    pieces: np.ndarray
    #: For each piece, its uses as a whole fragment.
    uses: np.ndarray
    #: For each piece, the probability of joining one of its tables.
    old_share: np.ndarray
    #: For each label, the probability of opening a table.
    new_share: np.ndarray
    #: For each label, the stop probability.
    stop: np.ndarray


def take_sample(state: State) -> Sample:
    """Copy from a chain's state what the parser's grammar needs."""
    slots, totals, levels, _ = state.restaurants
    used, first_use = np.unique(state.nodes["piece"][::-1], return_index=True)
    used = used[np.argsort(first_use)]
    entries, numbers = state.pieces.entries[used], np.full(len(slots), FRONTIER, np.uint32)
    numbers[used] = np.arange(1, len(used) + 1)
    concentration, discount, label = levels["concentration"], levels["discount"], entries["label"]
    whole = np.where(totals["customers"] > 0, totals["customers"] + concentration, 1)
    customers, tables = slots["customers"][used], slots["tables"][used]
    opening = np.where(totals["customers"] > 0, concentration + discount * totals["tables"], 1)
    return Sample(
        pieces=np.array([entries["first"], numbers[entries["second"]], numbers[entries["third"]]]),
        uses=customers,
        old_share=(customers - discount[label] * tables) / whole[label],
        new_share=opening / whole,
        stop=np.exp(state.stops["log_stop"]),
    )


class Inventory:
    """The average, over samples, of each restaurant's prediction of its next fragment."""

    def __init__(self, treebank: Treebank) -> None:
        self.treebank = treebank
        self.n_samples = 0
        #: Numbers each (rule, left piece, right piece), after its children. 0 is the frontier.
        self._pieces = {(NONE, FRONTIER, FRONTIER): FRONTIER}
        #: Sums for each piece: its uses as a whole fragment, and the probability of its tables.
        self._by_piece = np.zeros((2, 1))
        #: Sums for each label: the probability of a new table, and of stopping.
        self._by_label = np.zeros((2, len(treebank.labels)))

    def add(self, sample: Sample) -> None:
        """Add a state of a sampler to the average."""
        numbers = [FRONTIER]
        for rule, left, right in zip(*sample.pieces.tolist(), strict=True):
            key = rule, numbers[left], numbers[right]
            numbers.append(self._pieces.setdefault(key, len(self._pieces)))
        more = len(self._pieces) - self._by_piece.shape[1]
        self._by_piece = np.pad(self._by_piece, [(0, 0), (0, more)])
        self._by_piece[:, numbers[1:]] += [sample.uses, sample.old_share]
        self._by_label += [sample.new_share, sample.stop]
        self.n_samples += 1

    def fragments(self) -> dict[Fragment, float]:
        """Return the average number of uses of each fragment, the commonest first."""
        bank, built = self.treebank, list[Fragment]([()])
        labels = np.column_stack([bank.rules.parent, bank.rules.left, bank.rules.right]).tolist()
        for rule, *below in itertools.islice(self._pieces, 1, None):
            parent, *children = (bank.labels[label] for label in labels[rule] if label != NONE)
            parts = [built[n] or (child,) for child, n in zip(children, below, strict=False)]
            built.append((parent, *parts) if parts else (parent, bank.terminals[rule]))
        uses = self._by_piece[0] / self.n_samples
        return dict(Counter({built[n]: float(uses[n]) for n in np.flatnonzero(uses)}).most_common())

    def grammar(self, min_uses: float = 0.0) -> Grammar:
        """Return a refined PCFG that gives each tree the probability that the fragments give it.

        A fragment with fewer than ``min_uses`` uses on average hands its share to the base.
        """
        rules = self.treebank.rules
        rule, left, right = np.array(list(self._pieces)).T
        uses, share = self._by_piece / self.n_samples
        new, stop = self._by_label / self.n_samples
        label, kept = rules.parent[rule], (uses > 0) & (uses >= min_uses)
        new = new + np.bincount(label, share * ~kept, len(new))

        inner, reached = np.zeros(len(rule), bool), np.flatnonzero(kept)
        while len(reached := np.setdiff1d([left[reached], right[reached]], [FRONTIER])):
            inner[reached] = True
        subsymbol, sizes = np.full(len(rule), SITE), np.full(len(new), GROWING + 1)
        for piece in np.flatnonzero(inner).tolist():
            subsymbol[piece] = sizes[label[piece]]
            sizes[label[piece]] += 1
        below = subsymbol[left], subsymbol[right]
        parts = [
            _entries(kept, rule, SITE, *below, share),
            _entries(inner, rule, subsymbol, *below, 1.0),
        ]

        # The base distribution. A child that a rule does not have "stops" with probability 1.
        chance = {SITE: np.append(stop, 1.0), GROWING: np.append(1 - stop, 0.0)}
        for parent, one, other in itertools.product([SITE, GROWING], repeat=3):
            weight = rules.weight * chance[one][rules.left] * chance[other][rules.right]
            weight *= new[rules.parent] if parent == SITE else 1.0
            parts.append(_entries(weight > 0, np.arange(len(weight)), parent, one, other, weight))
        rows = np.concatenate(parts)
        return sparse_grammar(rules, sizes, rows[:, 0], rows[:, 1:4], rows[:, 4])


def _entries(wanted: np.ndarray, *columns: np.ndarray | float) -> np.ndarray:
    """Return rows of (rule, subsymbols of parent, left and right, weight)."""
    return np.column_stack(np.broadcast_arrays(*columns))[wanted]
