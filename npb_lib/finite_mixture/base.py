"""What a fitted mixture of multinomials can do, whether finite or not (chapter 3)."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import logsumexp, softmax
from sklearn.base import ClusterMixin
from sklearn.utils.validation import check_is_fitted

from npb_lib._core.counts import MAX_TOKENS
from npb_lib._core.validation import Seed, as_rng, check_count
from npb_lib.bag_of_words import BagOfWordsModel
from npb_lib.finite_mixture.model import log_weights
from npb_lib.vocabulary import Corpus


class DocumentMixture(ClusterMixin, BagOfWordsModel):
    """The methods of :class:`.MultinomialMixture` and :class:`.DPMultinomialMixture`.

    :class:`.BagOfWordsModel` adds ``top_words``, ``coherence`` and ``vocabulary_``.
    """

    random_state: Seed
    weights_: np.ndarray
    word_probabilities_: np.ndarray
    _mean_length: float

    def predict_proba(self, documents: Any) -> np.ndarray:
        """Return the probability of each component for each document."""
        return softmax(self._log_weights(self._counts(documents)), axis=1)

    def predict(self, documents: Any) -> np.ndarray:
        """Return the most probable component of each document."""
        return self._log_weights(self._counts(documents)).argmax(axis=1)

    def score_samples(self, documents: Any) -> np.ndarray:
        """Return the log probability of each document's known words, in one fixed order."""
        return self._log_probabilities(self._counts(documents))

    def score(self, documents: Any, y: None = None) -> float:
        """Return the log probability per known word. Higher is better."""
        counts = self._counts(documents)
        if counts.nnz == 0:
            raise ValueError("The documents have no word that the model has seen.")
        return float(self._log_probabilities(counts).sum() / counts.sum())

    def sample(
        self, n_samples: int = 1, length: int | None = None, random_state: Seed = None
    ) -> tuple[Any, np.ndarray]:
        """Draw new documents from the fitted components. Return them, and their labels.

        They are lists of tokens, or a sparse matrix if the model knows its words only as columns.

        Parameters
        ----------
        n_samples
            The number of documents.
        length
            The tokens in each. By default, the mean of the training documents.
        random_state
            A seed or a generator. By default the model's own.
        """
        check_is_fitted(self)
        n_samples = check_count("n_samples", n_samples, 1, MAX_TOKENS)
        length = max(1, round(self._mean_length)) if length is None else length
        length = check_count("length", length, 0, MAX_TOKENS // n_samples)
        rng = as_rng(self.random_state if random_state is None else random_state)
        labels = rng.choice(len(self.weights_), n_samples, p=self.weights_)
        ids = np.empty((n_samples, length), np.int32)
        for k, words in enumerate(self.word_probabilities_):
            ids[labels == k] = rng.choice(len(words), (np.sum(labels == k), length), p=words)
        if self.vocabulary_.has_names:
            return list(map(self.vocabulary_.decode, ids)), labels
        corpus = Corpus(ids.ravel(), length * np.arange(n_samples + 1))
        return corpus.count_matrix(self.n_features_in_), labels

    def _log_weights(self, counts: sparse.csr_array) -> np.ndarray:
        return log_weights(counts, self.weights_, self.word_probabilities_)

    def _log_probabilities(self, counts: sparse.csr_array) -> np.ndarray:
        return logsumexp(self._log_weights(counts), axis=1)

    def _top_ids(self, n_words: int) -> list[np.ndarray]:
        return list(np.argsort(-self.word_probabilities_, axis=1, kind="stable")[:, :n_words])
