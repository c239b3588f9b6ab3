"""A corpus and the model's constants, laid out for the sampler, which never changes them."""

from typing import NamedTuple

import numpy as np

from npb_lib._core.substrings import EDGE, number_substrings
from npb_lib.alignment.translation.lexicon import FLOOR, Lexicon
from npb_lib.alignment.words._bitext import Bitext
from npb_lib.alignment.words._new_pairs import carry_over, match
from npb_lib.vocabulary import Vocabulary


class Settings(NamedTuple):
    """The constants, as :class:`~npb_lib.alignment.PhraseAligner` describes them."""

    hierarchical: bool
    #: Of the restaurant of pairs, and of the two restaurants of phrases.
    concentration: float
    phrase_concentration: float
    p_null: float
    p_stop: float
    p_end: float
    distortion: float
    max_phrase_length: int


class Model(NamedTuple):
    """A corpus with its words numbered in one series, source words first."""

    settings: Settings
    #: For each sentence pair: source start, source stop, target start, target stop.
    sentences: np.ndarray
    #: At ``[length, start]``. The two sides share no ids, and no phrase has the id 0.
    phrase_ids: np.ndarray
    #: At ``[side, length]``: the probability of any one phrase of that length.
    phrase_prior: np.ndarray
    #: A source word and a target word of one pair have the cell ``rows[source] + target``.
    rows: np.ndarray
    #: At ``[cell, 0]``: the probability of the target word given the source. At 1: the reverse.
    translation: np.ndarray
    #: The probability that the null word generates each word.
    from_null: np.ndarray


def make_model(
    vocabularies: tuple[Vocabulary, Vocabulary],
    bitext: Bitext,
    lexicon: Lexicon,
    settings: Settings,
) -> Model:
    """Lay out some pairs. They need not be those from which the lexicon was learnt."""
    words = np.full((bitext.word_pairs.shape[1], 2), FLOOR, np.float32)
    nulls = np.full((2, max(map(len, vocabularies))), FLOOR)
    carry_over(lexicon.words, lexicon.nulls, match(lexicon, vocabularies, bitext), words, nulls)
    source, target, first_cell, cells, _ = bitext
    sizes = np.array([len(vocabulary) for vocabulary in lexicon.vocabularies], dtype=float)
    targets = target.offsets + len(source.ids)
    sentences = np.column_stack(
        [source.offsets[:-1], source.offsets[1:], targets[:-1], targets[1:]]
    )
    symbols = np.concatenate([source.ids + 1, target.ids + source.ids.max() + 2, [EDGE]])
    lengths = np.arange(settings.max_phrase_length + 1)
    geometric = settings.p_stop * (1 - settings.p_stop) ** (lengths - 1.0)
    pair = np.repeat(np.arange(source.n_texts), source.lengths)  # of each source word
    row = np.arange(len(source.ids)) - source.offsets[pair]
    return Model(
        settings,
        sentences,
        number_substrings(symbols, settings.max_phrase_length),
        geometric / sizes[:, None] ** lengths,
        first_cell[pair] + row * target.lengths[pair] - targets[pair],
        words[cells],
        np.concatenate([nulls[1, source.ids], nulls[0, target.ids]]),
    )
