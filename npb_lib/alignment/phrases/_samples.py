"""What a chain's samples add up to: votes for links, and counts of phrase pairs."""

from itertools import pairwise
from typing import Any

import numpy as np

from npb_lib.alignment.links import Block, Links
from npb_lib.alignment.phrases._model import Model
from npb_lib.alignment.phrases.operators import Span


def columns(spans: np.ndarray) -> Any:
    """Return rows of spans as one :class:`Span` of arrays."""
    return Span(*spans.T)


def linked_pairs(model: Model, spans: np.ndarray) -> np.ndarray:
    """Return the rows of ``spans`` that start a source phrase with a partner."""
    sources = spans[: len(model.rows)]
    words = columns(sources)
    return sources[(words.start == np.arange(len(sources))) & (words.partner_stop > 0)]


def pair_keys(model: Model, pairs: np.ndarray) -> np.ndarray:
    """Return an integer for each linked pair, which is the same if its words are."""
    starts, stops = pairs[:, ::2], pairs[:, 1::2]
    sources, targets = model.phrase_ids[stops - starts, starts].astype(np.int64).T
    return sources << 32 | targets


class Samples:
    """Totals over the states that were recorded."""

    def __init__(self, model: Model) -> None:
        self.model, self.n_samples = model, 0
        self._votes = np.zeros(len(model.translation), np.int32)
        #: Each different phrase pair's key, one place where it occurs, and its total count.
        self._keys = np.zeros(0, np.int64)
        self._places = np.zeros((0, 4), np.int64)
        self._counts: np.ndarray = np.zeros(0)

    def record(self, spans: np.ndarray) -> None:
        """Count a state as a sample."""
        self.n_samples += 1
        sources = columns(spans[: len(self.model.rows)])
        for offset in range(self.model.settings.max_phrase_length):
            partners = sources.partner_start + offset
            self._votes[(self.model.rows + partners)[partners < sources.partner_stop]] += 1
        pairs = linked_pairs(self.model, spans)
        self._count(pair_keys(self.model, pairs), pairs, np.ones(len(pairs)))

    def add(self, other: "Samples") -> None:
        """Count the samples of another chain on the same model."""
        self.n_samples += other.n_samples
        self._votes += other._votes
        self._count(other._keys, other._places, other._counts)

    def _count(self, keys: np.ndarray, places: np.ndarray, counts: np.ndarray) -> None:
        self._keys, firsts, kinds = np.unique(np.concatenate([self._keys, keys]), True, True)
        self._places = np.concatenate([self._places, places])[firsts]
        self._counts = np.bincount(kinds, np.concatenate([self._counts, counts]))

    def expected_counts(self) -> dict[Block, float]:
        """Return each phrase pair's mean count. A pair is given by one place where it occurs."""
        means = (self._counts / self.n_samples).tolist()
        return dict(zip(map(Span._make, self._places.tolist()), means, strict=True))

    def consensus(self) -> list[Links]:
        """Return the word links that at least half of the samples have."""
        sentences = columns(self.model.sentences)
        n_target = sentences.partner_stop - sentences.partner_start
        first_cells = np.concatenate(
            [[0], np.cumsum((sentences.stop - sentences.start) * n_target)]
        )
        cells = np.flatnonzero(self._votes >= self.n_samples / 2)
        owners = np.searchsorted(first_cells, cells, side="right") - 1
        sources, targets = np.divmod(cells - first_cells[owners], n_target[owners])
        links = list(zip(sources.tolist(), targets.tolist(), strict=True))
        bounds = np.searchsorted(cells, first_cells).tolist()
        return [set(links[start:stop]) for start, stop in pairwise(bounds)]
