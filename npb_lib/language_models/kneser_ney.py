"""Interpolated and modified Kneser-Ney smoothing (chapter 11)."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from npb_lib.language_models._ngrams import EMPTY, NgramIndex
from npb_lib.language_models._table import BackoffTable
from npb_lib.language_models.base import NgramModel, per_level
from npb_lib.language_models.sentences import Symbols
from npb_lib.language_models.smoothing import Counts, HeldOut, HeldOutLoss, interpolate

#: With no discount at all, an unseen word would be impossible.
MIN_DISCOUNT = 1e-3


def one_table_counts(index: NgramIndex) -> np.ndarray:
    """Return each dish's customers if every dish has one table.

    Each table sends one customer to the parent, so a dish has its own tokens and one customer
    for each different word that was seen before it.
    """
    customers = index.tokens + np.bincount(index.suffix, minlength=len(index.tokens))
    customers[EMPTY] = 0
    return customers.astype(np.int32)


def estimate_discounts(customers: np.ndarray, kinds: int) -> np.ndarray:
    """Return Chen and Goodman's discounts for counts of 1, 2, ... ``kinds`` or more.

    Their formula needs some n-grams of every small count. In a corpus too small or too regular
    for it to give sensible values, count k has the discount k / 2.

    >>> estimate_discounts(np.array([1, 1, 1, 1, 1, 1, 2, 2, 3, 4, 9]), kinds=1).round(3).tolist()
    [0.6]
    >>> estimate_discounts(np.array([2, 2, 5]), kinds=3).tolist()
    [0.5, 1.0, 1.5]
    """
    k = np.arange(1, kinds + 1)
    seen = np.bincount(np.minimum(customers, kinds + 2), minlength=kinds + 3)  # k times
    if seen[1 : kinds + 2].all():
        discounts = k - (k + 1) * seen[1] / (seen[1] + 2 * seen[2]) * seen[k + 1] / seen[k]
        if (discounts >= MIN_DISCOUNT).all():
            return discounts
    return k / 2


class KneserNeyLM(NgramModel):
    """An n-gram model with Kneser-Ney smoothing, as Chen and Goodman (1998) define it.

    Parameters
    ----------
    order
        The n of the n-grams: each word is predicted from the ``order - 1`` before it.
    modified
        Whether counts of one, of two, and of three or more each have their own discount.
    discount
        Fixes the discount, for ``modified=False``: one number, or one for each length of context
        from 0 up. By default discounts are estimated from the counts, or tuned on ``validation``.
    vocabulary
        The words to model. By default, those of the training text.

    Attributes
    ----------
    vocabulary_
        Every word that the model can predict, with ``"</s>"`` and ``"<unk>"``.
    discounts_
        Row ``m`` is for contexts of ``m`` words: one discount, or three if ``modified``.

    Examples
    --------
    >>> text = [line.split() for line in ["the cat sat", "the cat ran", "a dog sat"]]
    >>> model = KneserNeyLM(order=2).fit(text)
    >>> model.prob("cat", ["the"]) > model.prob("dog", ["the"]) > 0
    True
    >>> round(float(model.distribution(["never", "seen"]).sum()), 9)
    1.0
    """

    def __init__(
        self,
        order: int = 3,
        modified: bool = True,
        *,
        discount: float | Sequence[float] | None = None,
        vocabulary: Iterable[Hashable] | None = None,
    ) -> None:
        self.order = order
        self.modified = modified
        self.discount = discount
        self.vocabulary = vocabulary

    def _smooth(
        self, symbols: Symbols, index: NgramIndex, held_out: HeldOut | None
    ) -> tuple[Counts, BackoffTable]:
        if not isinstance(self.modified, bool | np.bool_):
            raise TypeError(f"modified must be True or False, not {self.modified!r}.")
        kinds = 3 if self.modified else 1
        customers = one_table_counts(index)
        counts = Counts(customers, np.minimum(customers, kinds) == np.arange(1, kinds + 1)[:, None])
        if self.discount is not None:
            if self.modified or held_out is not None:
                raise ValueError("A fixed discount needs modified=False, and no validation text.")
            discounts = per_level("discount", self.discount, index.order, MIN_DISCOUNT, 1)[:, None]
        else:
            levels = [customers[index.dishes(level)] for level in range(index.order)]
            discounts = np.array([estimate_discounts(level, kinds) for level in levels])
        if held_out is not None:
            low = np.tile([0.0, *[MIN_DISCOUNT] * kinds], (index.order, 1))  # no concentration
            high = np.tile(np.arange(kinds + 1.0), (index.order, 1))
            start = np.column_stack([np.zeros(index.order), discounts])
            discounts = HeldOutLoss(index, counts, held_out).minimise(start, low, high)[:, 1:]
        self.discounts_ = discounts if self.modified else discounts[:, 0]
        return counts, interpolate(index, counts, discounts)
