"""Phrase tables, and the heuristic that fills one from word links."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path

import numpy as np

from npb_lib._core.text import read_lines
from npb_lib._core.validation import check_count
from npb_lib.alignment.links import Links, check_links, consistent_boxes, phrases_of
from npb_lib.alignment.pairs import Pair, Phrase, PhrasePair, check_pairs
from npb_lib.alignment.translation._moses import Scores, format_line, parse_line
from npb_lib.alignment.translation.lexicon import Lexicon


class PhraseTable(Mapping[PhrasePair, float]):
    """Maps (source phrase, target phrase), two tuples of words, to a count."""

    def __init__(self, counts: Mapping[PhrasePair, float], lexicon: Lexicon) -> None:
        self._counts, self.lexicon = dict(counts), lexicon

    def __getitem__(self, pair: PhrasePair) -> float:
        return self._counts[pair]

    def __iter__(self) -> Iterator[PhrasePair]:
        return iter(self._counts)

    def __len__(self) -> int:
        return len(self._counts)

    def __repr__(self) -> str:
        return f"<PhraseTable of {len(self):,} pairs>"

    def most_common(self, n: int | None = None) -> list[tuple[PhrasePair, float]]:
        """Return the ``n`` pairs with the largest counts, and those counts."""
        return sorted(self._counts.items(), key=lambda item: -item[1])[:n]

    def sizes(self) -> dict[tuple[int, int], float]:
        """Return the share of the counts that has each (source length, target length)."""
        shares: dict[tuple[int, int], float] = defaultdict(float)
        total = sum(self._counts.values())
        for (source, target), count in self._counts.items():
            shares[len(source), len(target)] += count / total
        return dict(sorted(shares.items()))

    def translations(self, source: Phrase) -> list[Phrase]:
        """Return the target phrases of a source phrase, commonest first."""
        if isinstance(source, str):
            raise TypeError(f"A phrase is a tuple of words, such as {tuple(source.split())}.")
        source = tuple(source)
        targets = self._index[0].get(source, [])
        return sorted(targets, key=lambda target: -self._counts[source, target])

    def scores(self, source: Phrase, target: Phrase) -> Scores:
        """Return a pair's four scores, in Moses's order.

        They are the relative frequency and the Model 1 probability of the source given the target,
        and then the same two for the target given the source.
        """
        count, (_, sources, targets) = self._counts[source, target], self._index
        return (
            count / targets[target],
            self.lexicon.phrase_probability(source, target, direction=1),
            count / sources[source],
            self.lexicon.phrase_probability(target, source, direction=0),
        )

    def to_moses(self, path: str | PathLike[str], *, counts: bool = False) -> None:
        """Write sorted lines of ``source ||| target ||| four scores``, with Moses's escapes.

        With ``counts``, add Moses's two further fields: links, left empty, and the counts.
        """
        lines, (_, sources, targets) = [], self._index
        for (source, target), count in self._counts.items():
            totals = [targets[target], sources[source], count] if counts else []
            lines.append(format_line((source, target), self.scores(source, target), totals))
        Path(path).write_bytes("".join(sorted(lines)).encode())

    @staticmethod
    def from_moses(path: str | PathLike[str]) -> "PhraseTable":
        """Read a table that :meth:`to_moses` or Moses wrote. It keeps the file's scores.

        Where a line has no count, the probability of the target given the source stands for it.
        """
        counts, scores = {}, {}
        for number, line in enumerate(read_lines(path), start=1):
            if not line.strip():
                continue
            try:
                pair, scores_of_pair, count = parse_line(line)
            except ValueError as error:
                raise ValueError(f"{path}, line {number}: {error}") from None
            if pair in scores:
                raise ValueError(f"{path}, line {number}: {pair} is there twice.")
            counts[pair], scores[pair] = count or scores_of_pair[2], scores_of_pair
        return _ScoredTable(counts, scores)

    @cached_property
    def _index(self) -> tuple[dict[Phrase, list[Phrase]], dict[Phrase, float], dict[Phrase, float]]:
        """Each source phrase's targets, and the total count of each source and each target."""
        options: dict[Phrase, list[Phrase]] = defaultdict(list)
        sources: dict[Phrase, float] = defaultdict(float)
        targets: dict[Phrase, float] = defaultdict(float)
        for (source, target), count in self._counts.items():
            options[source].append(target)
            sources[source] += count
            targets[target] += count
        return options, sources, targets


class _ScoredTable(PhraseTable):
    """A table that was given its scores, and has no lexicon."""

    def __init__(self, counts: dict[PhrasePair, float], scores: dict[PhrasePair, Scores]) -> None:
        self._counts, self._scores = counts, scores

    def scores(self, source: Phrase, target: Phrase) -> Scores:
        return self._scores[source, target]


def extract_phrases(
    pairs: Iterable[Pair], alignments: Iterable[Links], lexicon: Lexicon, max_length: int = 5
) -> PhraseTable:
    """Count every phrase pair that is consistent with the links, up to ``max_length`` a side."""
    max_length = check_count("max_length", max_length, minimum=1)
    pairs, alignments = check_pairs(pairs), list(alignments)
    if len(pairs) != len(alignments):
        raise ValueError(f"There are {len(pairs)} pairs, but links for {len(alignments)}.")
    for index, ((source, target), links) in enumerate(zip(pairs, alignments, strict=True)):
        try:
            check_links(len(source), len(target), links)
        except ValueError as error:
            raise ValueError(f"Pair {index}: {error}") from None
    lengths = np.array([list(map(len, pair)) for pair in pairs], np.int64).reshape(-1, 2)
    stops = lengths.cumsum(axis=0)
    sentences = np.stack([stops - lengths, stops], axis=2).reshape(-1, 4)
    ends = np.array([link for links in alignments for link in links], np.int64).reshape(-1, 2)
    ends += np.repeat(stops - lengths, list(map(len, alignments)), axis=0)
    boxes = consistent_boxes(sentences, ends[:, 0], ends[:, 1], max_length)
    sources, targets = (tuple(word for pair in pairs for word in pair[side]) for side in (0, 1))
    blocks = zip(*boxes.T.tolist(), strict=True)
    return PhraseTable(Counter(phrases_of(block, sources, targets) for block in blocks), lexicon)
