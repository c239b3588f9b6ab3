"""Phrase tables, and the heuristic that fills one from word links."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path

from npb_lib._core.validation import check_count
from npb_lib.alignment.links import Links, consistent_blocks, phrases_of
from npb_lib.alignment.pairs import Pair, Phrase, PhrasePair
from npb_lib.alignment.translation.lexicon import Lexicon

#: These would break a Moses table. Its tokeniser escapes them in the same way.
ESCAPES = str.maketrans({"|": "&#124;", "[": "&#91;", "]": "&#93;"})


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
        targets = self._index[0].get(source, [])
        return sorted(targets, key=lambda target: -self._counts[source, target])

    def scores(self, source: Phrase, target: Phrase) -> tuple[float, float, float, float]:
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

    def to_moses(self, path: str | PathLike[str]) -> None:
        """Write sorted lines of ``source ||| target ||| four scores``, with Moses's escapes."""
        lines = []
        for pair in self._counts:
            fields = [" ".join(map(str, phrase)).translate(ESCAPES) for phrase in pair]
            if [len(field.split()) for field in fields] != [len(phrase) for phrase in pair]:
                raise ValueError(f"Moses cannot read {pair}: a word is empty or has a space in it.")
            fields.append(" ".join(f"{score:.6g}" for score in self.scores(*pair)))
            lines.append(" ||| ".join(fields) + "\n")
        Path(path).write_text("".join(sorted(lines)), encoding="utf-8", newline="\n")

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


def extract_phrases(
    pairs: Iterable[Pair], alignments: Iterable[Links], lexicon: Lexicon, max_length: int = 5
) -> PhraseTable:
    """Count every phrase pair that is consistent with the links, up to ``max_length`` a side."""
    max_length = check_count("max_length", max_length, minimum=1)
    pairs, alignments = list(pairs), list(alignments)
    if len(pairs) != len(alignments):
        raise ValueError(f"There are {len(pairs)} pairs, but links for {len(alignments)}.")
    counts: Counter[PhrasePair] = Counter()
    for pair, links in zip(pairs, alignments, strict=True):
        source, target = map(tuple, pair)
        blocks = consistent_blocks(len(source), len(target), links, max_length)
        counts.update([phrases_of(block, source, target) for block in blocks])
    return PhraseTable(counts, lexicon)
