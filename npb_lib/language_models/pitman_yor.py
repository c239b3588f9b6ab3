"""The hierarchical Pitman-Yor language model, and its Dirichlet special case (chapter 11)."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from npb_lib._core.validation import Seed, as_rng, check_count, check_process
from npb_lib.fitting import start_or_continue
from npb_lib.language_models import seating
from npb_lib.language_models._averaging import Average
from npb_lib.language_models._ngrams import EMPTY, NgramIndex
from npb_lib.language_models._table import BackoffTable
from npb_lib.language_models.base import NgramModel, per_level
from npb_lib.language_models.kneser_ney import MIN_DISCOUNT
from npb_lib.language_models.sentences import Symbols
from npb_lib.language_models.smoothing import Counts, HeldOut, HeldOutLoss
from npb_lib.restaurant import resample_hyperparameters

#: The range in which tuning looks for a concentration and a discount, and where a chain starts.
LOW, HIGH, START = (1e-3, MIN_DISCOUNT), (1e6, 0.999), (1.0, 0.8)
#: The number of burn-in sweeps from one tuning to the next.
TUNE_EVERY = 3


class PitmanYorLM(NgramModel):
    """Teh's (2006) n-gram model: a Pitman-Yor restaurant for every context.

    The base of each restaurant is the restaurant of the context without its first word. All
    contexts of one length share a concentration and a discount. These are sampled, with Gamma(1, 1)
    and uniform priors, unless ``fit`` is given ``validation`` text: then they are tuned on it
    during burn-in, and held fixed afterwards.

    Parameters
    ----------
    order
        The n of the n-grams: each word is predicted from the ``order - 1`` before it.
    discount
        Fixes the discount: one number, or one for each length of context from 0 up.
    strength
        Fixes the concentration, in the same way.
    n_sweeps
        How many times to reseat every token.
    burn_in
        Predictions are averaged over the sweeps after this many. By default, half of them.
    vocabulary
        The words to model. By default, those of the training text.
    warm_start
        Whether ``fit`` continues the last chain, on the same text. Its sweeps then join the same
        average, and the burn-in is not repeated.
    progress
        Whether to show a progress bar.
    random_state
        The seed.

    Attributes
    ----------
    vocabulary_
        Every word that the model can predict, with ``"</s>"`` and ``"<unk>"``.
    discounts_, strengths_
        Entry ``m`` is for contexts of ``m`` words. Sampled values are averaged.
    log_joint_
        After each sweep, the log probability of the text and seating given the hyperparameters.

    Examples
    --------
    >>> text = [line.split() for line in ["the cat sat", "the cat ran", "a dog sat"]]
    >>> model = PitmanYorLM(order=2, random_state=0).fit(text)
    >>> model.prob("cat", ["the"]) > model.prob("dog", ["the"]) > 0
    True
    >>> [(step.context, step.customers) for step in model.explain("cat", ["the"])[1:]]
    [(('the',), 2.0)]
    """

    def __init__(
        self,
        order: int = 3,
        *,
        discount: float | Sequence[float] | None = None,
        strength: float | Sequence[float] | None = None,
        n_sweeps: int = 60,
        burn_in: int | None = None,
        vocabulary: Iterable[Hashable] | None = None,
        warm_start: bool = False,
        progress: bool = False,
        random_state: Seed = None,
    ) -> None:
        self.order = order
        self.discount = discount
        self.strength = strength
        self.n_sweeps = n_sweeps
        self.burn_in = burn_in
        self.vocabulary = vocabulary
        self.warm_start = warm_start
        self.progress = progress
        self.random_state = random_state

    def _smooth(
        self, symbols: Symbols, index: NgramIndex, held_out: HeldOut | None
    ) -> tuple[Counts, BackoffTable]:
        def start() -> _Chain:
            low, high = self._bounds(index.order)
            return _Chain(index, held_out, low, high, self._burn_in(), as_rng(self.random_state))

        data = symbols.words, index, held_out
        run = start_or_continue(self, start, data, may_change=["vocabulary"])
        self.log_joint_ = run.extend(run.state.sweep, self.n_sweeps, progress=self.progress)
        average = run.state.average_so_far()
        self.strengths_, self.discounts_ = average.hyperparameters().T
        return average.counts(), average.table()

    def _burn_in(self) -> int:
        n_sweeps = check_count("n_sweeps", self.n_sweeps, minimum=1)
        burn_in = n_sweeps // 2 if self.burn_in is None else check_count("burn_in", self.burn_in)
        if burn_in >= n_sweeps:
            raise ValueError(f"burn_in must be less than n_sweeps, {n_sweeps}, not {burn_in}.")
        return burn_in

    def _bounds(self, order: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the least and greatest (concentration, discount) of each level."""
        low, high = np.tile(LOW, (order, 1)), np.tile(HIGH, (order, 1))
        if self.strength is not None:
            low[:, 0] = high[:, 0] = per_level("strength", self.strength, order, high=HIGH[0])
        if self.discount is not None:
            low[:, 1] = high[:, 1] = per_level("discount", self.discount, order)
        for concentration, discount in low:
            check_process(concentration, discount, "strength")
        if (low.sum(axis=1) < MIN_DISCOUNT).any():
            raise ValueError(
                f"discount and strength must add up to at least {MIN_DISCOUNT}, "
                "or nothing is left for unseen words."
            )
        return low, high


class DirichletLM(PitmanYorLM):
    """The hierarchical Dirichlet language model: :class:`PitmanYorLM` with no discount.

    It is here for comparison, and predicts text much worse. Its other parameters are the same.

    Examples
    --------
    >>> DirichletLM(order=2, random_state=0).fit([["to", "be"], ["to", "go"]]).discounts_.tolist()
    [0.0, 0.0]
    """

    discount = 0.0

    def __init__(
        self,
        order: int = 3,
        *,
        strength: float | Sequence[float] | None = None,
        n_sweeps: int = 60,
        burn_in: int | None = None,
        vocabulary: Iterable[Hashable] | None = None,
        warm_start: bool = False,
        progress: bool = False,
        random_state: Seed = None,
    ) -> None:
        self.order = order
        self.strength = strength
        self.n_sweeps = n_sweeps
        self.burn_in = burn_in
        self.vocabulary = vocabulary
        self.warm_start = warm_start
        self.progress = progress
        self.random_state = random_state


class _Chain:
    """The seating, its hyperparameters within their bounds, and the average after the burn-in."""

    def __init__(
        self,
        index: NgramIndex,
        held_out: HeldOut | None,
        low: np.ndarray,
        high: np.ndarray,
        burn_in: int,
        rng: np.random.Generator,
    ) -> None:
        free = low[0] < high[0]
        if held_out is not None and not free.any():
            raise ValueError(
                "The hyperparameters are all fixed, so validation has nothing to tune."
            )
        self.index, self.held_out, self.bounds = index, held_out, (low, high)
        self.burn_in, self.rng, self.average = burn_in, rng, Average(index)
        self.priors = [(1, 1) if is_free and held_out is None else None for is_free in free]
        self.restaurants = seating.open_restaurants(index, *np.clip(START, low, high).T)

    def sweep(self, number: int) -> float:
        """Reseat every token and update the hyperparameters. Return the log joint."""
        restaurants, to_go = self.restaurants, self.burn_in - number
        seating.sweep(self.index, restaurants, self.rng)
        if self.held_out is not None and to_go >= 0 and to_go % TUNE_EVERY == 0:
            self.tune(self.held_out)
        log_seating = resample_hyperparameters(
            restaurants, self.rng, strength_prior=self.priors[0], discount_prior=self.priors[1]
        )
        if to_go <= 0:
            self.average.add(restaurants)
        return log_seating - restaurants.totals["tables"][EMPTY] * np.log(self.index.n_words)

    def tune(self, text: HeldOut) -> None:
        """Set the hyperparameters with which the present seating best predicts held-out text."""
        slots, levels = self.restaurants.slots, self.restaurants.levels
        loss = HeldOutLoss(self.index, Counts(slots["customers"], slots["tables"][None]), text)
        best = loss.minimise(np.array(levels.tolist()), *self.bounds)
        levels["concentration"], levels["discount"] = best.T

    def average_so_far(self) -> Average:
        """Return the average, or the present seating alone if the burn-in was interrupted."""
        if self.average.n_samples:
            return self.average
        present = Average(self.index)
        present.add(self.restaurants)
        return present
