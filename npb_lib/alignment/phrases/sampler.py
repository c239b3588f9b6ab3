"""The collapsed sampler: every operator at every place of every sentence pair."""

import numpy as np

from npb_lib.alignment.phrases._model import Model
from npb_lib.alignment.phrases._places import is_move, list_places, offer
from npb_lib.alignment.phrases._seating import (
    Seating,
    log_predictive,
    restore,
    seat_piece,
    unseat_piece,
)
from npb_lib.alignment.phrases.operators import Move, Span, span_at, write
from npb_lib.alignment.phrases.weights import log_fixed
from npb_lib.compiled import jit, lean


@jit(inline="always")
def resample_pieces(
    model: Model,
    seating: Seating,
    spans: np.ndarray,
    sentence: Span,
    move: Move,
    uniform: float,
    rng: np.random.Generator,
) -> None:
    """Choose between the two states of a move."""
    old_1, old_2, new_1, new_2 = move
    log_w_old = log_fixed(model, sentence, old_1)
    log_w_old += log_fixed(model, sentence, old_2)
    log_w_new = log_fixed(model, sentence, new_1)
    log_w_new += log_fixed(model, sentence, new_2)

    seat_2 = unseat_piece(model, seating, old_2, rng)
    seat_1 = unseat_piece(model, seating, old_1, rng)
    log_w_old += seat_1.log_probability + seat_2.log_probability

    trial = seat_piece(model, seating, new_1, rng)
    log_w_new += trial.log_probability + log_predictive(model, seating, new_2)

    if uniform < 1 / (1 + np.exp(log_w_old - log_w_new)):
        seat_piece(model, seating, new_2, rng)
        write(spans, new_1)
        write(spans, new_2)
    else:
        restore(seating, trial, seat_1, seat_2)


@lean
def sweep(
    model: Model,
    seating: Seating,
    spans: np.ndarray,
    operators: np.ndarray,
    places: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Try the ``operators`` throughout the corpus, in an order that ignores the state."""
    longest = model.settings.max_phrase_length
    for number in range(len(model.sentences)):
        sentence = span_at(model.sentences, number)
        for operator in operators:
            for index in range(list_places(places, operator, sentence)):
                move = offer(spans, operator, places[index], sentence, longest)
                if is_move(move):
                    resample_pieces(model, seating, spans, sentence, move, rng.random(), rng)
