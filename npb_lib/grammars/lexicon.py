"""Which rules may emit a word, whether it is common, rare or new (chapter 13)."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from npb_lib.grammars.chart.structures import Readings
from npb_lib.grammars.punctuation import is_punctuation, spellings
from npb_lib.grammars.word_classes import word_class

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
        self._any_class = _commonest_of_each_label(spare, parents)
        self._punctuation = _commonest_of_each_label(self._punctuation_rules(parents), parents)

    @property
    def words(self) -> list[str]:
        """Every word of the treebank, however rare."""
        return list(self._by_word)

    def readings(self, tokens: Sequence[str]) -> Readings:
        """Return each token's rules, with the share of the rule's probability that it gets."""
        first, rules, factors = [0], list[int](), list[float]()
        for position in range(len(tokens)):
            shares: dict[int, float] = {}
            for word in self._respell(tokens, position):
                shares |= self._shares(word, position == 0)
            rules += shares
            factors += shares.values()
            first.append(len(rules))
        return Readings(np.array(first), np.array(rules), np.array(factors))

    def _respell(self, tokens: Sequence[str], position: int) -> list[str]:
        """Return what the treebank would have written for a token, or else the token itself."""
        token = tokens[position]
        if token in self._by_word:
            return [token]
        known = ([s for s in group if s in self._by_word] for group in spellings(tokens, position))
        return [group[0] for group in known if group] or [token]

    def _shares(self, word: str, first: bool) -> dict[int, float]:
        lowered = self._by_word.get(word.lower()) if first else None
        seen = self._by_word.get(word) or lowered or Counter[int]()
        shares = {rule: count / self._counts[rule] for rule, count in seen.items()}
        if not seen or (self._by_class and seen.total() < WELL_KNOWN):
            similar = self._by_class.get(word_class(word, first), self._any_class)
            if self._punctuation and is_punctuation(word):
                similar = self._punctuation
            extra = CLASS_PSEUDOCOUNT / similar.total()
            for rule in similar:
                shares[rule] = shares.get(rule, 0.0) + extra
        return shares

    def _punctuation_rules(self, parents: np.ndarray) -> Counter[int]:
        """Count the rules that emit punctuation, from labels that emit little else."""
        marks: Counter[int] = Counter()
        for word in filter(is_punctuation, self._by_word):
            marks.update(self._by_word[word])
        of_marks, of_all = (
            np.bincount(parents[list(counts)], list(counts.values()), parents.max() + 1)
            for counts in (marks, self._counts)
        )
        is_tag = 2 * of_marks > of_all
        return Counter({rule: count for rule, count in marks.items() if is_tag[parents[rule]]})


def _commonest_of_each_label(counts: Counter[int], parents: np.ndarray) -> Counter[int]:
    commonest = {parents[rule]: rule for rule, _ in reversed(counts.most_common())}
    return Counter({rule: counts[rule] for rule in commonest.values()})
