"""A synthetic Spanish-English corpus, drawn from a small grammar, so that its links are known.

A clause is a subject and either a verb with an object or a verbal idiom, with an optional adverbial
at either end. Spanish puts adjectives after nouns, agrees in gender, and marks a personal object
with *a*, which has no English partner. An idiom is one phrase pair, and every other pair is a word.
"""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from npb_lib._core.validation import Seed, as_rng, check_count
from npb_lib.alignment.links import Block, Links, block_links, phrases_of
from npb_lib.alignment.pairs import Pair, Phrase

Entry = tuple[Phrase, Phrase]
Item = TypeVar("Item")


def _entries(text: str) -> list[Entry]:
    sides = (entry.split("=") for entry in text.split(","))
    return [(tuple(spanish.split()), tuple(english.split())) for spanish, english in sides]


# Nouns and determiners are listed as (masculine, feminine).
NAMES = _entries("ana=ann, juan=john, pedro=peter, maría=mary, pablo=paul, elena=helen")
PEOPLE = (
    _entries("niño=boy, rey=king, médico=doctor, granjero=farmer, vecino=neighbour, juez=judge"),
    _entries("niña=girl, reina=queen, maestra=teacher, abogada=lawyer, viuda=widow, monja=nun"),
)
THINGS = (
    _entries("libro=book, coche=car, perro=dog, gato=cat, cubo=bucket, barco=boat, techo=roof"),
    _entries(
        "casa=house, mesa=table, flor=flower, pata=leg, toalla=towel, nube=cloud, silla=chair"
    ),
)
DETERMINERS = (
    _entries("el=the, un=a, este=this, ese=that, mi=my, cada=every"),
    _entries("la=the, una=a, esta=this, esa=that, mi=my, cada=every"),
)
ADJECTIVES = _entries(
    "grande=big, verde=green, azul=blue, triste=sad, fuerte=strong, joven=young, gris=grey, "
    "débil=weak, feliz=happy, pobre=poor"
)
VERBS = _entries(
    "vio=saw, encontró=found, pintó=painted, lavó=washed, pateó=kicked, dibujó=drew, "
    "olvidó=forgot, tocó=touched, empujó=pushed, perdió=lost, dio con=ran into, "
    "echó de menos=missed, se deshizo de=got rid of"
)
PREDICATES = _entries(
    "durmió=slept, cantó=sang, corrió=ran, lloró=cried, estiró la pata=kicked the bucket, "
    "metió la pata=blundered, dio a luz=gave birth, tuvo razón=was right, "
    "se rindió=gave up, perdió los estribos=hit the roof"
)
ADVERBIALS = _entries(
    "ayer=yesterday, hoy=today, aquí=here, entonces=then, sin embargo=however, "
    "por supuesto=of course, de repente=suddenly, a menudo=often, anoche=last night, "
    "de vez en cuando=now and then"
)
#: The entries with more than one word on a side.
IDIOMS = [entry for entry in VERBS + PREDICATES + ADVERBIALS if max(map(len, entry)) > 1]


class SyntheticCorpus(NamedTuple):
    """Sentence pairs, with the true phrases and word links of each."""

    pairs: list[Pair]
    phrases: list[list[Block]]
    links: list[Links]

    def idioms_found(self, phrases: Sequence[Sequence[Block]]) -> dict[Entry, float]:
        """Return, for each idiom, the share of its uses that are exactly one of ``phrases``."""
        hits: dict[Entry, list[bool]] = {}
        for (spanish, english), true, found in zip(self.pairs, self.phrases, phrases, strict=True):
            for block in true:
                entry = phrases_of(block, tuple(spanish), tuple(english))
                hits.setdefault(entry, []).append(block in found)
        return {idiom: float(np.mean(hits[idiom])) for idiom in IDIOMS if idiom in hits}


def draw_corpus(n_pairs: int = 1000, random_state: Seed = None) -> SyntheticCorpus:
    """Draw sentence pairs of (Spanish words, English words) from the grammar."""
    rng, corpus = as_rng(random_state), SyntheticCorpus([], [], [])
    for _ in range(check_count("n_pairs", n_pairs, minimum=1)):
        spanish: list = []
        english: list = []
        blocks = []
        for group in _clause(rng):
            starts = {}
            for entry in [*group[:1], *group[:0:-1]]:  # English: determiner, adjective, noun
                starts[entry] = len(english)
                english += entry[1]
            for entry in group:
                place = (starts[entry], starts[entry] + len(entry[1])) if entry[1] else (0, 0)
                blocks.append((len(spanish), len(spanish) + len(entry[0]), *place))
                spanish += entry[0]
        corpus.pairs.append((spanish, english))
        corpus.phrases.append(blocks)
        corpus.links.append(block_links(blocks))
    return corpus


def _pick(options: Sequence[Item], rng: np.random.Generator) -> Item:
    return options[int(rng.integers(len(options)))]


def _noun_phrase(person: bool, rng: np.random.Generator) -> list[Entry]:
    if person and rng.random() < 0.3:
        return [_pick(NAMES, rng)]
    gender = rng.integers(2)
    words = [_pick(DETERMINERS[gender], rng), _pick((PEOPLE if person else THINGS)[gender], rng)]
    return [*words, _pick(ADJECTIVES, rng)] if rng.random() < 0.4 else words


def _clause(rng: np.random.Generator) -> list[list[Entry]]:
    """Return groups of entries, in Spanish order."""
    groups = [_noun_phrase(True, rng)]
    if rng.random() < 0.4:
        groups.append([_pick(PREDICATES, rng)])
    else:
        verb, person = _pick(VERBS, rng), rng.random() < 0.2
        groups += [[verb], _noun_phrase(person, rng)]
        if person and verb not in IDIOMS and groups[-1][0][0] != ("el",):
            groups.insert(-1, [(("a",), ())])
        elif person or (verb[0][-1] == "de" and groups[-1][0][0] == ("el",)):
            return _clause(rng)  # these may need a contraction, which the grammar does without
    if rng.random() < 0.5:
        groups.insert(_pick([0, len(groups)], rng), [_pick(ADVERBIALS, rng)])
    return groups
