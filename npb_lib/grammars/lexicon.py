"""Which rules may emit a word, whether it is common, rare or new (chapter 13)."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from npb_lib.grammars.chart.structures import Readings
from npb_lib.grammars.word_classes import BRACKETS, word_class

#: A word is treated as if it had been seen this many more times, tagged as its class is.
CLASS_PSEUDOCOUNT = 0.5
#: A word seen this often has shown all its tags.
WELL_KNOWN = 100


class Lexicon:
    """The emissions of a treebank.

    ``emissions`` counts each ``(word, rule)``. The rule emits ``terminals[rule]``, which is the
    word or its class, from the label ``parents[rule]``.
    """

    def __init__(
        self, emissions: Counter[tuple[str, int]], terminals: Sequence[str], parents: np.ndarray
    ) -> None:
        self._by_word: dict[str, Counter[int]] = defaultdict(Counter)
        self._by_class: dict[str, Counter[int]] = defaultdict(Counter)
        self._counts: Counter[int] = Counter()
        for (word, rule), count in emissions.items():
            self._by_word[word][rule] += count
            self._counts[rule] += count
            if terminals[rule] != word:
                self._by_class[terminals[rule]][rule] += count
        # A class that was never seen is read as any class, or failing that as any word. The
        # commonest such rule of each label stands for the rest.
        spare = sum(self._by_class.values(), Counter[int]()) or self._counts
        commonest = {parents[rule]: rule for rule, _ in reversed(spare.most_common())}
        self._any_class = Counter({rule: spare[rule] for rule in commonest.values()})

    def readings(self, tokens: Sequence[str]) -> Readings:
        """Return each token's rules, with the share of the rule's probability that it gets."""
        first, rules, factors = [0], list[int](), list[float]()
        for position, token in enumerate(tokens):
            shares = self._shares(token, position == 0)
            rules += shares
            factors += shares.values()
            first.append(len(rules))
        return Readings(np.array(first), np.array(rules), np.array(factors))

    def _shares(self, token: str, first: bool) -> dict[int, float]:
        spellings = (token, BRACKETS.get(token), token.lower() if first else None)
        seen = next((self._by_word[s] for s in spellings if s in self._by_word), Counter[int]())
        shares = {rule: count / self._counts[rule] for rule, count in seen.items()}
        if not seen or (self._by_class and seen.total() < WELL_KNOWN):
            similar = self._by_class.get(word_class(token, first), self._any_class)
            extra = CLASS_PSEUDOCOUNT / similar.total()
            for rule in similar:
                shares[rule] = shares.get(rule, 0.0) + extra
        return shares
