"""Gibbs sampling for a hierarchy of restaurants over n-grams (chapter 11).

The words are observed, so all that is hidden is who sits at which table. A token's *chain* has a
link for each restaurant from its own context up to the empty one. A link holds the ``restaurant``,
the token's ``dish`` there, and the probability that the dish has ``from_parent``.
"""

import numpy as np

from npb_lib.compiled import inlined, lean
from npb_lib.language_models._ngrams import EMPTY, NgramIndex
from npb_lib.restaurant import Restaurants, make_restaurants, predictive, seat, unseat

LINK = np.dtype(
    (np.record, [("restaurant", "i8"), ("dish", "i8"), ("from_parent", "f8")]), align=True
)


@inlined
def reseat_token(
    restaurants: Restaurants,
    chain: np.ndarray,
    n_words: int,
    seated: bool,
    rng: np.random.Generator,
) -> None:
    """Redraw one token's tables, given everyone else's."""
    if seated:
        remove_token(restaurants, chain, rng)
    predict_downward(restaurants, chain, 1 / n_words)
    add_token(restaurants, chain, rng)


@inlined
def remove_token(
    restaurants: Restaurants,
    chain: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Unseat a customer, and one more in the parent of each emptied table."""
    for link in chain:
        if unseat(restaurants, link.restaurant, link.dish, rng) > 1:
            break


@inlined
def predict_downward(
    restaurants: Restaurants,
    chain: np.ndarray,
    p: float,
) -> None:
    """Give each link its parent's prediction, starting from ``p``."""
    for height in range(len(chain) - 1, -1, -1):
        link = chain[height]
        link.from_parent = p
        p = predictive(restaurants, link.restaurant, link.dish, p)


@inlined
def add_token(
    restaurants: Restaurants,
    chain: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Seat a customer, and one more in the parent of each new table."""
    for link in chain:
        base = link.from_parent
        if seat(restaurants, link.restaurant, link.dish, base, rng) > 1:
            break


def open_restaurants(
    index: NgramIndex, concentrations: np.ndarray, discounts: np.ndarray
) -> Restaurants:
    """Return an empty restaurant for each context. An n-gram's id is the slot of its dish."""
    levels = np.repeat(np.arange(index.order), np.diff(index.levels[:-1], prepend=0))
    capacity = int(index.tokens.sum()) * index.order
    return make_restaurants(
        levels, len(index.tokens), capacity, strength=concentrations, discount=discounts
    )


def sweep(index: NgramIndex, restaurants: Restaurants, rng: np.random.Generator) -> None:
    """Reseat every token, or seat it for the first time if the restaurants are empty."""
    _sweep(index, restaurants, index.n_words, np.empty(index.order, LINK), rng)


@lean
def _sweep(
    index: NgramIndex,
    restaurants: Restaurants,
    n_words: int,
    buffer: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Visit the tokens of one n-gram together, since they have the same chain."""
    seated = restaurants.totals[EMPTY].customers > 0
    for ngram in range(len(index.tokens)):
        if index.tokens[ngram] == 0:
            continue
        length, dish = 0, ngram
        while dish != EMPTY:
            buffer[length].restaurant, buffer[length].dish = index.context[dish], dish
            length, dish = length + 1, index.suffix[dish]
        for _ in range(index.tokens[ngram]):
            reseat_token(restaurants, buffer[:length], n_words, seated, rng)
