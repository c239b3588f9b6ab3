"""Word translation probabilities, and what Model 1 makes of a phrase pair with them."""

from collections.abc import Hashable, Sequence
from functools import cached_property

import numpy as np

from npb_lib.vocabulary import Vocabulary

#: The probability of a translation that was never, or hardly ever, seen.
FLOOR = 1e-6


class Lexicon:
    """A translation table in each direction, from a word aligner's expected counts.

    Direction 0 is target given source, and 1 is source given target. ``None`` is the null word.
    A fitted :class:`WordAligner` has one as ``lexicon_``.
    """

    def __init__(
        self,
        vocabularies: tuple[Vocabulary, Vocabulary],
        word_pairs: np.ndarray,
        words: np.ndarray,
        nulls: np.ndarray,
    ) -> None:
        self.vocabularies, self.word_pairs = vocabularies, word_pairs
        self.words = np.empty_like(words)
        for direction, given in enumerate(word_pairs):
            seen = words[:, direction]
            self.words[:, direction] = seen / (np.bincount(given, seen) + FLOOR)[given]
        self.words = np.maximum(self.words, FLOOR)
        self.nulls = np.maximum(nulls / (nulls.sum(axis=1)[:, None] + FLOOR), FLOOR)

    def table(self, direction: int = 0) -> dict[Hashable, dict[Hashable, float]]:
        """Return ``table[given][word]``, without the entries at the floor."""
        return self._tables[direction]

    def phrase_probability(self, phrase: Sequence, given: Sequence, direction: int = 0) -> float:
        """Return Model 1's probability of ``phrase``, when its length and ``given`` are known."""
        rows = [self._tables[direction].get(word, {}) for word in (None, *given)]
        probability = 1.0
        for word in phrase:
            probability *= sum([row.get(word, FLOOR) for row in rows]) / len(rows)
        return probability

    @cached_property
    def _tables(self) -> list[dict[Hashable, dict[Hashable, float]]]:
        tables = []
        for direction in 0, 1:
            givens, words = self.vocabularies[direction], self.vocabularies[1 - direction]
            table: dict[Hashable, dict[Hashable, float]] = {given: {} for given in givens}
            table[None] = dict(zip(words, self.nulls[direction].tolist(), strict=False))
            kept = np.flatnonzero(self.words[:, direction] > np.float32(FLOOR))
            for given, word, probability in zip(
                givens.decode(self.word_pairs[direction, kept]),
                words.decode(self.word_pairs[1 - direction, kept]),
                self.words[kept, direction].tolist(),
                strict=True,
            ):
                table[given][word] = probability
            tables.append(table)
        return tables
