"""The fixed parts of DeNero, Bouchard-Côté and Klein's model: base, null phrases, distortion."""

import math

import numpy as np

from npb_lib.alignment.phrases._model import Model
from npb_lib.alignment.phrases.operators import Span, is_linked, span_at, turned
from npb_lib.compiled import inlined, lean


@inlined
def source_first(span: Span) -> Span:
    """Return a linked phrase pair as its source phrase sees it."""
    return turned(span) if 0 < span.partner_stop <= span.start else span


@inlined
def _model1(model: Model, span: Span) -> float:
    """Return Model 1's probability of a phrase given its partner."""
    probability, share = 1.0, 1 / (span.partner_stop - span.partner_start + 1)
    for word in range(span.start, span.stop):
        total = model.from_null[word]
        for given in range(span.partner_start, span.partner_stop):
            if given < word:
                total += model.translation[model.rows[given] + word, 0]
            else:
                total += model.translation[model.rows[word] + given, 1]
        probability *= total * share
    return probability


@inlined
def phrase_priors(model: Model, pair: Span) -> tuple[float, float]:
    """Return the probability of a pair's source phrase alone, and that of its target phrase."""
    prior = model.phrase_prior
    return prior[0, pair.stop - pair.start], prior[1, pair.partner_stop - pair.partner_start]


@inlined
def fixed_base(model: Model, pair: Span) -> float:
    """Return a pair's base probability under the DP, or its Model 1 factor under the HDP."""
    both_ways = _model1(model, pair) * _model1(model, turned(pair))
    if model.settings.hierarchical:
        return math.sqrt(both_ways)
    source, target = phrase_priors(model, pair)
    return math.sqrt(both_ways * source * target)


@inlined
def log_fixed(model: Model, sentence: Span, piece: Span) -> float:
    """Return the log of every factor that a piece brings, but for a draw from the restaurant."""
    settings = model.settings
    if piece.stop == 0:  # no piece at all
        return 0.0
    if not is_linked(piece):
        side = 0 if piece.start < sentence.stop else 1
        prior = model.phrase_prior[side, piece.stop - piece.start]
        return math.log((1 - settings.p_end) * settings.p_null * prior / 2)
    ratio = (sentence.stop - sentence.start) / (sentence.partner_stop - sentence.partner_start)
    pair = source_first(piece)
    distance = pair.start - sentence.start - ratio * (pair.partner_start - sentence.partner_start)
    log_distortion = abs(distance) * math.log(settings.distortion)
    return math.log((1 - settings.p_end) * (1 - settings.p_null)) + log_distortion


@lean
def log_all_fixed(model: Model, spans: np.ndarray) -> float:
    """Return the log of the fixed factors of the whole corpus, with the ends of its sentences."""
    total = 0.0
    for number in range(len(model.sentences)):
        sentence = span_at(model.sentences, number)
        if sentence.stop > sentence.start:
            total += math.log(model.settings.p_end / (1 - model.settings.p_end))
        for side in sentence, turned(sentence):
            for word in range(side.start, side.stop):
                piece = source_first(span_at(spans, word))
                if piece.start == word:
                    total += log_fixed(model, sentence, piece)
    return total
