"""Spanish and English sentences that translate each other (chapter 12).

A pair is (Spanish words, English words), in lower case. A link is (Spanish position, English
position), from 0.
"""

import html
from pathlib import Path
from typing import NamedTuple

from npb_lib._core.text import read_lines, split_tokens
from npb_lib._core.validation import check_choice
from npb_lib.datasets.downloads import corpus_files

Pair = tuple[list[str], list[str]]


class ParallelCorpus(NamedTuple):
    """Sentence pairs, and the links that people drew for some of them, by the pair's index."""

    pairs: list[Pair]
    gold: dict[int, set[tuple[int, int]]]

    def up_to(self, max_words: int) -> "ParallelCorpus":
        """Keep the pairs in which each side has from 1 to ``max_words`` words."""
        sizes = (sorted(map(len, pair)) for pair in self.pairs)
        kept = [n for n, (low, high) in enumerate(sizes) if low > 0 and high <= max_words]
        gold = {new: self.gold[old] for new, old in enumerate(kept) if old in self.gold}
        return ParallelCorpus([self.pairs[n] for n in kept], gold)


def load_europarl_gold() -> ParallelCorpus:
    """Return 5,401 pairs from the European Parliament, of which 200 have gold links."""
    files = corpus_files("europarl-es-en-gold")
    pairs = _read(files["corpus.es"], files["corpus.en"])
    pairs[0][0][0] = pairs[0][0][0].removeprefix("numerato")  # a stray word in this copy
    places = [pairs.index(pair) for pair in _read(files["dev.es"], files["dev.en"])]
    gold: dict[int, set[tuple[int, int]]] = {place: set() for place in places}
    for line in read_lines(files["dev.key"]):
        sentence, english, spanish = (int(number) - 1 for number in line.split())
        gold[places[sentence]].add((spanish, english))
    return ParallelCorpus(pairs, gold)


def load_europarl_20k() -> ParallelCorpus:
    """Return 20,000 more pairs from the European Parliament, with no gold links."""
    files = corpus_files("europarl-es-en-20k")
    return ParallelCorpus(_read(files["europarl-v7.es-en.es"], files["europarl-v7.es-en.en"]), {})


def load_xl_wa(split: str = "dev") -> ParallelCorpus:
    """Return the ``"dev"`` or ``"test"`` part of XL-WA, in which every pair has gold links."""
    check_choice("split", split, ("dev", "test"))
    corpus = ParallelCorpus([], {})
    for index, line in enumerate(read_lines(corpus_files("xl-wa-es")[f"{split}.tsv"])):
        english, spanish, links = (split_tokens(field) for field in line.lower().split("\t"))
        corpus.pairs.append((spanish, english))
        corpus.gold[index] = {(int(s), int(e)) for e, s in (link.split("-") for link in links)}
    return corpus


def _read(spanish: Path, english: Path) -> list[Pair]:
    sides = [
        [split_tokens(html.unescape(line).lower()) for line in read_lines(path)]
        for path in (spanish, english)
    ]
    return list(zip(sides[0], sides[1], strict=True))
