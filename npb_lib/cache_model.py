"""Words as the customers of one restaurant, whose seating is hidden (chapter 6)."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from npb_lib._core.counts import refuse_count_matrix
from npb_lib._core.validation import Seed, as_rng, check_count, check_number, check_process
from npb_lib.compiled import lean
from npb_lib.fitting import start_or_continue
from npb_lib.restaurant import (
    Restaurants,
    make_restaurants,
    resample_hyperparameters,
    seat,
    table_sizes,
    unseat,
)
from npb_lib.vocabulary import UNKNOWN, encode_tokens


@lean
def _seat_all(
    restaurant: Restaurants,
    words: np.ndarray,
    base: np.ndarray,
    rng: np.random.Generator,
    again: bool,
) -> None:
    for word in words:
        if again:
            unseat(restaurant, 0, word, rng)
        seat(restaurant, 0, word, base[word], rng)


class _Chain(NamedTuple):
    restaurant: Restaurants
    rng: np.random.Generator
    #: The (concentration, discount, number of tables) after each sweep.
    history: list[tuple[float, float, int]]


class CacheModel(BaseEstimator):
    """Words drawn from one distribution G, which is a Dirichlet or Pitman-Yor draw around a base.

    Gibbs sampling finds the seating and the parameters. Predictions are averaged over the second
    half of the sweeps.

    Parameters
    ----------
    log_base
        Returns the log probability of a word under the base distribution.
    alpha
        The concentration. None learns it.
    discount
        0 gives a Dirichlet process. None learns it, under a uniform prior (chapter 9).
    alpha_prior
        The shape and rate of the Gamma prior on ``alpha``.
    n_sweeps
        How many times to reseat every word.
    warm_start
        Whether ``fit`` continues the last chain, on the same text. Predictions then come from the
        second half of the new sweeps.
    random_state
        The seed.

    Attributes
    ----------
    alphas_, discounts_, n_tables_, log_joint_
        One value for each sweep. The last is that of the words and their seating, given the
        parameters.
    tables_
        For each word, the sizes of its tables after the last sweep.

    Examples
    --------
    >>> model = CacheModel(lambda word: np.log(0.1), alpha=2).fit([["to", "be", "to"]])
    >>> round(model.prob("to"), 2), round(model.prob("or"), 2)
    (0.44, 0.04)
    """

    def __init__(
        self,
        log_base: Callable[[Any], float],
        *,
        alpha: float | None = None,
        discount: float | None = 0.0,
        alpha_prior: tuple[float, float] = (1.0, 0.0001),
        n_sweeps: int = 400,
        warm_start: bool = False,
        random_state: Seed = None,
    ) -> None:
        self.log_base = log_base
        self.alpha = alpha
        self.discount = discount
        self.alpha_prior = alpha_prior
        self.n_sweeps = n_sweeps
        self.warm_start = warm_start
        self.random_state = random_state

    def fit(self, texts: Any, y: None = None) -> "CacheModel":
        """Seat the words of some lists of tokens."""
        n_sweeps = check_count("n_sweeps", self.n_sweeps, minimum=1)
        refuse_count_matrix("texts", texts)
        vocabulary, corpus = encode_tokens(texts)
        log_base = self._log_base_of(vocabulary.words)
        base, words = np.exp(log_base), np.sort(corpus.ids)  # any order is valid; this is quickest
        run = start_or_continue(self, lambda: self._start(words, base), (words, base), ["log_base"])
        (restaurant, rng, history), burn_in = run.state, len(run.trace) + n_sweeps // 2
        customers, tables = restaurant.slots["customers"], restaurant.slots["tables"]
        old_weights, new_weight = np.zeros(len(base)), np.zeros(1)

        def sweep(number: int) -> float:
            _seat_all(restaurant, words, base, rng, True)
            log_seating = resample_hyperparameters(
                restaurant,
                rng,
                strength_prior=self.alpha_prior if self.alpha is None else None,
                discount_prior=(1, 1) if self.discount is None else None,
            )
            concentration, discount = restaurant.levels[0].item()
            history.append((concentration, discount, tables.sum()))
            share = 1 / max(1, number - burn_in + 1)  # running means, which forget the burn-in
            old, new = customers - discount * tables, concentration + discount * tables.sum()
            old_weights[:] += share * (old / (len(words) + concentration) - old_weights)
            new_weight[:] += share * (new / (len(words) + concentration) - new_weight)
            return log_seating + tables @ log_base

        self.log_joint_ = run.extend(sweep, n_sweeps)
        self.alphas_, self.discounts_, self.n_tables_ = map(np.array, zip(*history, strict=True))
        self.vocabulary_ = vocabulary
        self.tables_ = {
            word: table_sizes(restaurant, slot) for slot, word in enumerate(vocabulary.words)
        }
        self._log_old, self._log_new = np.log(old_weights), np.log(new_weight[0])
        return self

    def _start(self, words: np.ndarray, base: np.ndarray) -> _Chain:
        concentration = check_number("alpha", len(base) if self.alpha is None else self.alpha)
        discount = max(0.5, (1 - concentration) / 2) if self.discount is None else self.discount
        concentration, discount = check_process(concentration, discount)
        restaurant = make_restaurants(
            [0], len(base), len(words), strength=concentration, discount=discount
        )
        rng = as_rng(self.random_state)
        _seat_all(restaurant, words, base, rng, False)
        return _Chain(restaurant, rng, [])

    def prob(self, word: Hashable) -> float:
        """Return the probability that the next word is this one."""
        return float(np.exp(self.score([[word]])))

    def score(self, texts: Any, y: None = None) -> float:
        """Return the mean log probability of a token of ``texts``, with the seating held fixed."""
        check_is_fitted(self)
        refuse_count_matrix("texts", texts)
        types, corpus = encode_tokens(texts)
        self.vocabulary_.check_kind(types, "texts")
        slots = self.vocabulary_.encode_tokens([types.words]).ids
        log_old = np.where(slots == UNKNOWN, -np.inf, self._log_old[slots])
        log_new = self._log_new + self._log_base_of(types.words)
        return float(np.logaddexp(log_old, log_new)[corpus.ids].mean())

    def perplexity(self, texts: Any) -> float:
        """Return ``exp(-score)``."""
        return float(np.exp(-self.score(texts)))

    def _log_base_of(self, words: Iterable[Hashable]) -> np.ndarray:
        if not callable(self.log_base):
            raise TypeError("log_base must be a function from a word to its log probability.")
        return np.array([check_number(f"log_base({w!r})", self.log_base(w), high=0) for w in words])
