"""What a fitted n-gram model can do, whichever way it was smoothed (chapter 11)."""

from collections.abc import Hashable, Iterable
from functools import cached_property
from os import PathLike
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from npb_lib._core.validation import Seed, as_rng, check_count, check_number
from npb_lib.language_models._backoff import BackoffTable, last_probability, log_scores
from npb_lib.language_models._ngrams import (
    EMPTY,
    NgramIndex,
    index_ngrams,
    longest_matches,
    suffixes_by_level,
)
from npb_lib.language_models.arpa import write_arpa
from npb_lib.language_models.sentences import (
    END_ID,
    START,
    check_words,
    encode_context,
    encode_sentences,
    encode_training,
)
from npb_lib.language_models.smoothing import Counts, HeldOut, locate
from npb_lib.sampling import draw_index
from npb_lib.vocabulary import Vocabulary

MAX_ORDER = 50


class Step(NamedTuple):
    """One restaurant's part in a prediction: see :meth:`NgramModel.explain`.

    ``customers`` and ``tables`` are those of the word, and ``all_customers`` and ``all_tables``
    those of the whole restaurant. ``backoff`` is the weight that it gives to its parent.
    """

    context: tuple[Hashable, ...]
    customers: float
    tables: float
    all_customers: float
    all_tables: float
    backoff: float
    probability: float


class NgramModel(BaseEstimator):
    """The methods that the language models share. A subclass supplies the smoothing.

    Every sentence begins with ``"<s>"``, which is given, and ends with ``"</s>"``, which is
    predicted and counts as a token. The model adds both marks itself.

    A word outside ``vocabulary_`` is read as ``"<unk>"``, which is an ordinary word: it has the
    counts that the training text gives it, or failing that its share of the uniform base.
    """

    order: int
    vocabulary: Iterable[Hashable] | None
    vocabulary_: Vocabulary
    discounts_: np.ndarray

    def _smooth(self, index: NgramIndex, held_out: HeldOut | None) -> tuple[Counts, BackoffTable]:
        raise NotImplementedError

    def fit(self, sentences: Any, y: None = None, *, validation: Any = None) -> Self:
        """Learn from ``sentences``, which are lists of tokens.

        ``validation`` is other text of the same kind. It adds no counts, but the model's
        hyperparameters are chosen to predict it well. ``y`` is there for scikit-learn.
        """
        if y is not None:
            raise TypeError("A language model takes no labels. For held-out text, use validation=.")
        order = check_count("order", self.order, 1, MAX_ORDER)
        symbols, stream = encode_training(sentences, self.vocabulary)
        index = index_ngrams(stream, len(symbols) - 1, order)
        held_out = None
        if validation is not None:
            held_out = locate(index, encode_sentences(symbols, validation, "validation"))
        self._counts, self._table = self._smooth(index, held_out)
        self._index, self._symbols, self.vocabulary_ = index, symbols, Vocabulary(symbols[:-1])
        self._scores = log_scores(index, self._table)
        self.__dict__.pop("_menus", None)
        return self

    def prob(self, word: Hashable, context: Iterable[Hashable] = ()) -> float:
        """Return the probability that ``word`` follows the words of ``context``.

        Only the last ``order - 1`` of them matter. For the first words of a sentence, begin the
        context with ``"<s>"``; otherwise a short context asks the restaurant of that length.
        """
        return float(last_probability(self._fitted(), self._table, self._ids(word, context)))

    def distribution(self, context: Iterable[Hashable] = ()) -> np.ndarray:
        """Return the probability of each word of ``vocabulary_`` after ``context``."""
        self._fitted()
        return self._distribution(encode_context(self._symbols, context))

    def score_samples(self, sentences: Any) -> np.ndarray:
        """Return the natural log probability of each sentence, with its end mark."""
        scores, starts = self._token_scores(sentences)
        return np.add.reduceat(scores, starts)

    def score(self, sentences: Any, y: None = None) -> float:
        """Return the mean log probability of a token, counting each sentence's end as one."""
        scores, starts = self._token_scores(sentences)
        return float(scores.sum() / (len(scores) - len(starts)))

    def perplexity(self, sentences: Any) -> float:
        """Return ``exp(-score(sentences))``. Lower is better."""
        return float(np.exp(-self.score(sentences)))

    def generate(
        self, start: Iterable[Hashable] = (), *, max_words: int = 100, random_state: Seed = None
    ) -> list[Any]:
        """Draw a sentence that begins with the words ``start``. Add at most ``max_words``."""
        self._fitted()
        rng = as_rng(random_state)
        start = check_words("start", start)
        ids = encode_context(self._symbols, [START, *start])
        for _ in range(check_count("max_words", max_words)):
            word = draw_index(self._distribution(ids), rng)
            if word == END_ID:
                break
            ids.append(word)
        return [*start, *self.vocabulary_.decode(ids[1 + len(start) :])]

    def explain(self, word: Hashable, context: Iterable[Hashable] = ()) -> list[Step]:
        """Follow a prediction from the empty context to the longest, one restaurant a step.

        A sampled model reports its counts averaged over samples.
        """
        index, context = self._fitted(), check_words("context", context)
        ids = self._ids(word, context)
        chains = suffixes_by_level(index, longest_matches(index, ids))
        steps = []
        for length in range(len(ids)):
            words = tuple(context[len(context) - length :])
            dish, restaurant = chains[length + 1, -1], chains[length, -2] if length else EMPTY
            menu = self._menus[[restaurant]].data if restaurant >= 0 else []
            counts = [
                float(column[..., dishes].sum())
                for dishes in ([dish] if dish >= 0 else [], menu)
                for column in self._counts
            ]
            backoff = float(self._table.backoff[restaurant]) if restaurant >= 0 else 1.0
            steps.append(Step._make([words, *counts, backoff, self.prob(word, words)]))
        return steps

    def effective_discounts(self, level: int) -> tuple[np.ndarray, np.ndarray]:
        """Return two arrays: the count of each seen n-gram, and what the model takes from it.

        The n-grams are those whose contexts have ``level`` words.
        """
        index = self._fitted()
        if check_count("level", level) >= index.order:
            raise ValueError(f"level must be less than the order, {index.order}, not {level}.")
        customers, units = (column[..., index.dishes(level)] for column in self._counts)
        taken = np.atleast_1d(self.discounts_[level]) @ units
        return customers[customers > 0], taken[customers > 0]

    def to_arpa(self, path: str | PathLike[str]) -> None:
        """Write an ARPA file, which gives the same probabilities as the model."""
        index = self._fitted()
        write_arpa(path, self._symbols, index, self._table)

    def _fitted(self) -> NgramIndex:
        if "_index" not in vars(self):  # scikit-learn's check is too slow for every call of prob
            check_is_fitted(self, "_index")
        return self._index

    def _recent(self, ids: list[int]) -> list[int]:
        return ids[max(0, len(ids) - self._index.order + 1) :]

    def _ids(self, word: Hashable, context: Iterable[Hashable]) -> np.ndarray:
        if word == START:
            raise ValueError(f"{START} is never predicted. It can only be part of a context.")
        recent = self._recent(encode_context(self._symbols, context))
        return np.array(recent + encode_context(self._symbols, [word]), dtype=np.int32)

    def _token_scores(self, sentences: Any) -> tuple[np.ndarray, np.ndarray]:
        """Return the score of each token and mark, and where each sentence starts."""
        index = self._fitted()
        stream = encode_sentences(self._symbols, sentences, "sentences")
        starts = np.flatnonzero(stream == index.n_words)
        return self._scores.take(longest_matches(index, stream)), starts

    @cached_property
    def _menus(self) -> sparse.csr_array:
        """The id of the dish for each restaurant (row) and word (column)."""
        index = self._index
        places = (index.context[1:], index.last_words()[1:])
        dishes = np.arange(1, len(index.context), dtype=np.int32)
        return sparse.csr_array((dishes, places), shape=(index.n_contexts, index.n_words + 1))

    def _distribution(self, ids: list[int]) -> np.ndarray:
        index, menus = self._index, self._menus
        matches = longest_matches(index, np.array(self._recent(ids), dtype=np.int32))
        chain = [matches[-1] if len(matches) else EMPTY]
        while chain[-1] != EMPTY:
            chain.append(index.suffix[chain[-1]])
        probabilities = self._table.probability[1 : 1 + index.n_words].copy()
        for restaurant in reversed(chain[:-1]):
            menu = slice(menus.indptr[restaurant], menus.indptr[restaurant + 1])
            probabilities *= self._table.backoff[restaurant]
            probabilities[menus.indices[menu]] = self._table.probability[menus.data[menu]]
        return probabilities


def per_level(
    name: str, value: Any, order: int, low: float = -np.inf, high: float = np.inf
) -> np.ndarray:
    """Return a setting for each length of context, from one number or ``order`` of them."""
    values = list(value) if np.ndim(value) else [value] * order
    if len(values) != order:
        raise ValueError(f"{name} must be one number, or {order}: one for each length of context.")
    return np.array([check_number(name, number, low, high) for number in values])
