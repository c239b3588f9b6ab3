"""The Dirichlet process mixture of multinomials: document clustering with no K to choose."""

from functools import partial
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from npb_lib import dirichlet
from npb_lib._core.validation import Seed, as_rng, check_number
from npb_lib.components import as_documents, empty_components, widened
from npb_lib.finite_mixture.model import log_weights
from npb_lib.mixtures.base import BaseDPMixture
from npb_lib.mixtures.collapsed import CollapsedChain
from npb_lib.vocabulary import encode_documents


class DPMultinomialMixture(BaseDPMixture):
    """Clusters of documents, each cluster with its own distribution over words.

    Parameters
    ----------
    inference
        ``"split-merge"`` or ``"gibbs"``. Gibbs sampling alone hardly moves when documents are long.
    eta
        The pseudocount of each word in a cluster. A smaller one gives more clusters.
    start
        ``"one"`` cluster, or an array of labels.
    alpha, learn_alpha, n_sweeps, n_samples, random_state, progress
        As in :class:`DPGaussianMixture`.

    Attributes
    ----------
    labels_, n_clusters_
        The :func:`central_sample`, with larger clusters first, and how many clusters it has.
    weights_, word_probabilities_
        Each cluster's share of the documents, and its posterior mean distribution over words.
    vocabulary_
        The word of each column of ``word_probabilities_``.
    samples_, log_joint_, n_clusters_trace_, alpha_trace_
        As in :class:`DPGaussianMixture`.

    Examples
    --------
    >>> documents = [["war", "army"] * 9] * 3 + [["tax", "debt"] * 9] * 2
    >>> model = DPMultinomialMixture(random_state=0).fit(documents)
    >>> model.labels_.tolist(), model.predict([["debt", "crisis"]]).tolist()
    ([0, 0, 0, 1, 1], [1])
    """

    def __init__(
        self,
        inference: str = "split-merge",
        *,
        alpha: float = 1.0,
        eta: float = 0.1,
        learn_alpha: bool = False,
        n_sweeps: int = 200,
        n_samples: int = 100,
        start: Any = "one",
        random_state: Seed = None,
        progress: bool = False,
    ) -> None:
        self.inference = inference
        self.alpha = alpha
        self.eta = eta
        self.learn_alpha = learn_alpha
        self.n_sweeps = n_sweeps
        self.n_samples = n_samples
        self.start = start
        self.random_state = random_state
        self.progress = progress

    def fit(self, documents: Any, y: None = None) -> Self:
        """Cluster lists of tokens, or the rows of a count matrix. ``y`` is ignored."""
        self._check_settings(("gibbs", "split-merge"), ("one",))
        eta = check_number("eta", self.eta, 1e-12, 1e6)
        vocabulary, corpus = encode_documents(documents)
        counts = corpus.count_matrix(len(vocabulary))
        bags = as_documents(counts)
        empty = partial(widened, empty_components(bags, 0, eta))
        chain = CollapsedChain(empty, bags, self._given_labels(corpus.n_texts), float(self.alpha))
        self.labels_ = self._run(chain, self._collapsed_move, as_rng(self.random_state))
        self.vocabulary_, self.n_clusters_ = vocabulary, int(self.labels_.max()) + 1
        self.weights_ = np.bincount(self.labels_) / corpus.n_texts
        members = sparse.eye_array(self.n_clusters_, format="csc")[:, self.labels_]
        self.word_probabilities_ = dirichlet.predictive((members @ counts).toarray(), eta)
        return self

    def predict(self, documents: Any) -> np.ndarray:
        """Return the likeliest fitted cluster of each new document. Unknown words are ignored."""
        check_is_fitted(self)
        counts = self.vocabulary_.count_matrix(documents)
        return log_weights(counts, self.weights_, self.word_probabilities_).argmax(axis=1)
