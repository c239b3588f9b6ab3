"""The hierarchical Pitman-Yor language model, and its Dirichlet special case (chapter 11)."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from npb_lib._core.validation import Seed, as_rng, check_count, check_process
from npb_lib.fitting import run_sweeps
from npb_lib.language_models import seating
from npb_lib.language_models._averaging import Average
from npb_lib.language_models._backoff import BackoffTable
from npb_lib.language_models._ngrams import EMPTY, NgramIndex
from npb_lib.language_models.base import NgramModel, per_level
from npb_lib.language_models.kneser_ney import MIN_DISCOUNT
from npb_lib.language_models.smoothing import Counts, HeldOut, HeldOutLoss
from npb_lib.restaurant import Restaurants, resample_hyperparameters

#: The range in which tuning looks for a concentration and a discount.
LOW, HIGH = (1e-3, MIN_DISCOUNT), (1e6, 0.999)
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
        progress: bool = False,
        random_state: Seed = None,
    ) -> None:
        self.order = order
        self.discount = discount
        self.strength = strength
        self.n_sweeps = n_sweeps
        self.burn_in = burn_in
        self.vocabulary = vocabulary
        self.progress = progress
        self.random_state = random_state

    def _smooth(self, index: NgramIndex, held_out: HeldOut | None) -> tuple[Counts, BackoffTable]:
        n_sweeps = check_count("n_sweeps", self.n_sweeps, minimum=1)
        burn_in = n_sweeps // 2 if self.burn_in is None else check_count("burn_in", self.burn_in)
        if burn_in >= n_sweeps:
            raise ValueError(f"burn_in must be less than n_sweeps, {n_sweeps}, not {burn_in}.")
        low, high = self._bounds(index.order)
        free = low[0] < high[0]
        if held_out is not None and not free.any():
            raise ValueError(
                "The hyperparameters are all fixed, so validation has nothing to tune."
            )
        restaurants = seating.open_restaurants(index, *np.clip([1.0, 0.8], low, high).T)
        concentration_prior, discount_prior = (
            (1, 1) if f and held_out is None else None for f in free
        )
        rng, average, parameters = as_rng(self.random_state), Average(index), []

        def record() -> None:
            average.add(restaurants)
            parameters.append(restaurants.levels.tolist())

        def sweep(number: int) -> float:
            seating.sweep(index, restaurants, rng)
            if held_out is not None and number <= burn_in and (burn_in - number) % TUNE_EVERY == 0:
                _tune(index, restaurants, held_out, low, high)
            log_seating = resample_hyperparameters(
                restaurants, rng, strength_prior=concentration_prior, discount_prior=discount_prior
            )
            if number >= burn_in:
                record()
            return log_seating - restaurants.totals["tables"][EMPTY] * np.log(index.n_words)

        self.log_joint_ = run_sweeps(sweep, n_sweeps, progress=self.progress)
        if not parameters:  # interrupted during burn-in
            record()
        self.strengths_, self.discounts_ = np.mean(parameters, axis=0).T
        return average.counts(), average.table()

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

    It is here for comparison, and predicts text much worse.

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
        progress: bool = False,
        random_state: Seed = None,
    ) -> None:
        self.order = order
        self.strength = strength
        self.n_sweeps = n_sweeps
        self.burn_in = burn_in
        self.vocabulary = vocabulary
        self.progress = progress
        self.random_state = random_state


def _tune(
    index: NgramIndex, restaurants: Restaurants, text: HeldOut, low: np.ndarray, high: np.ndarray
) -> None:
    """Set the hyperparameters with which the present seating best predicts the held-out text."""
    counts = Counts(restaurants.slots["customers"], restaurants.slots["tables"][None])
    best = HeldOutLoss(index, counts, text).minimise(
        np.array(restaurants.levels.tolist()), low, high
    )
    restaurants.levels["concentration"], restaurants.levels["discount"] = best.T
