"""A smoothed unigram language model over a fixed vocabulary (chapter 2)."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize_scalar
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from npb_lib._core.counts import refuse_count_matrix
from npb_lib._core.validation import by_word, check_concentration
from npb_lib.dirichlet import check_pseudocounts, log_marginal_likelihood, predictive
from npb_lib.vocabulary import UNKNOWN, Corpus, Vocabulary, encode_tokens, given_vocabulary

#: The word that stands for every word outside the vocabulary.
UNKNOWN_WORD = "<unk>"
#: The range in which :func:`best_concentration` looks.
CONCENTRATIONS = (1e-2, 1e9)


class UnigramModel(BaseEstimator):
    """Words drawn independently from one distribution, which has a Dirichlet prior.

    Parameters
    ----------
    alpha
        The concentration: the total of the pseudocounts. By default, the value that maximises
        the marginal likelihood of the training text.
    vocabulary
        The words to tell apart; by default those of the training text. ``"<unk>"`` is added at
        the end if it is missing, and every other word is counted and scored as ``"<unk>"``.
    base
        The prior's mean, with a probability for each word of ``vocabulary_``: a list in that order,
        or a dict. By default uniform.

    Attributes
    ----------
    vocabulary_, counts_, probabilities_
        The words, how often each was seen, and the predictive probability of each.
    alpha_
        The concentration that was used.
    log_marginal_likelihood_
        The log probability of the training text.

    Examples
    --------
    >>> model = UnigramModel(alpha=3).fit([["to", "be", "to"]])
    >>> model.vocabulary_.words, model.prob("to"), round(model.prob("thine"), 3)
    (['to', 'be', '<unk>'], 0.5, 0.167)
    >>> round(model.perplexity([["to", "to"]]), 3)
    2.0
    """

    def __init__(
        self,
        alpha: float | None = None,
        *,
        vocabulary: Iterable[Hashable] | None = None,
        base: ArrayLike | Mapping[Hashable, float] | None = None,
    ) -> None:
        self.alpha = alpha
        self.vocabulary = vocabulary
        self.base = base

    def fit(self, texts: Any, y: None = None) -> "UnigramModel":
        """Count the words of some lists of tokens."""
        refuse_count_matrix("texts", texts)
        seen, corpus = encode_tokens(texts)
        given = self.vocabulary
        words = seen if given is None else given_vocabulary(given, seen, "texts")
        vocabulary = Vocabulary([*words, UNKNOWN_WORD])
        counts = np.bincount(_ids_in(vocabulary, seen, corpus), minlength=len(vocabulary))
        base = self._checked_base(vocabulary)
        alpha = best_concentration(counts, base) if self.alpha is None else self.alpha
        self.probabilities_ = predictive(counts, check_concentration("alpha", alpha) * base)
        self.vocabulary_, self.counts_, self.alpha_ = vocabulary, counts, float(alpha)
        self.log_marginal_likelihood_ = float(log_marginal_likelihood(counts, alpha * base))
        return self

    def prob(self, word: Hashable) -> float:
        """Return the probability of a word, or that of ``"<unk>"`` if it is not known."""
        check_is_fitted(self)
        ids = self.vocabulary_.ids
        return float(self.probabilities_[ids.get(word, ids[UNKNOWN_WORD])])

    def score(self, texts: Any, y: None = None) -> float:
        """Return the mean log probability of a token of ``texts``, with the counts held fixed."""
        check_is_fitted(self)
        refuse_count_matrix("texts", texts)
        seen, corpus = encode_tokens(texts)
        self.vocabulary_.check_kind(seen, "texts")
        return float(np.log(self.probabilities_[_ids_in(self.vocabulary_, seen, corpus)]).mean())

    def perplexity(self, texts: Any) -> float:
        """Return ``exp(-score)``. Compare it only between models with the same vocabulary."""
        return float(np.exp(-self.score(texts)))

    def _checked_base(self, vocabulary: Vocabulary) -> np.ndarray:
        given, n_words = by_word(self.base), len(vocabulary)
        if given is None:
            return np.full(n_words, 1 / n_words)
        if isinstance(given, Mapping):
            given = [given.get(word, 0) for word in vocabulary]
        elif self.vocabulary is None or isinstance(self.vocabulary, set | frozenset):
            raise ValueError("Pass a vocabulary too: a list of the words, in the order of base.")
        base = np.asarray(given, dtype=float)
        if base.shape != (n_words,) or not ((base > 0).all() and np.isclose(base.sum(), 1)):
            raise ValueError(
                f"base must be {n_words} probabilities above 0 that sum to 1: "
                f"one for each word of the vocabulary, {UNKNOWN_WORD} included."
            )
        return base


def best_concentration(counts: ArrayLike, base: ArrayLike) -> float:
    """Return the alpha for which Dirichlet(alpha * base) makes ``counts`` most probable.

    Rows of counts are separate sequences. If the likelihood climbs for ever, as it does for
    counts that match the base closely, the answer is near an end of :data:`CONCENTRATIONS`.

    >>> round(best_concentration([8, 1, 1], [1 / 3, 1 / 3, 1 / 3]), 1)
    2.7
    """
    mean = check_pseudocounts(base)

    def cost(log_alpha: float) -> float:
        return -np.sum(log_marginal_likelihood(counts, np.exp(log_alpha) * mean))

    # With an uneven base there can be two peaks, so look over the whole range before refining.
    grid = np.log(np.geomspace(*CONCENTRATIONS, 23))
    best = int(np.argmin([cost(point) for point in grid]))
    bounds = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
    return float(np.exp(minimize_scalar(cost, bounds=bounds, method="bounded").x))


def _ids_in(vocabulary: Vocabulary, seen: Vocabulary, corpus: Corpus) -> np.ndarray:
    """Return the id in ``vocabulary`` of each token of a corpus whose words are ``seen``."""
    ids = vocabulary.look_up(seen)
    return np.where(ids == UNKNOWN, vocabulary.ids[UNKNOWN_WORD], ids)[corpus.ids]
