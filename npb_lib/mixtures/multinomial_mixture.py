"""The Dirichlet process mixture of multinomials: document clustering with no K to choose."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from scipy import sparse

from npb_lib import dirichlet
from npb_lib._core.validation import Seed, as_rng, check_number
from npb_lib.components import as_documents
from npb_lib.finite_mixture.base import DocumentMixture
from npb_lib.mixtures._base import N_PROPOSALS, BaseDPMixture, Progress, check_switch
from npb_lib.mixtures.pseudocount import DocumentChain
from npb_lib.unigram import best_concentration
from npb_lib.vocabulary import encode_documents

#: The largest eta that is fitted. A corpus whose words are all equally common would ask for more.
MAX_ETA = 1.0


@dataclass
class _Progress(Progress):
    eta_trace: list[float] = field(default_factory=list)


class DPMultinomialMixture(BaseDPMixture, DocumentMixture):
    """Clusters of documents, each cluster with its own distribution over words.

    :class:`.DocumentMixture` lists the methods. The scores allow for a new cluster.

    Parameters
    ----------
    inference
        ``"split-merge"`` or ``"gibbs"``. Gibbs sampling alone hardly moves when documents are long.
    alpha
        The concentration.
    eta
        The pseudocount of each word in a cluster. A smaller one gives more clusters. None takes
        the value, up to 1, that makes the whole corpus most probable as one cluster. So a cluster
        is expected to be as varied in its words as the corpus is.
    learn_alpha
        Whether to resample the concentration, under a Gamma(1, 1) prior.
    learn_eta
        Whether to resample the pseudocount too, under the same prior. On real text that predicts
        better, with several times as many clusters.
    n_sweeps
        The number of sweeps, of which the first half are burn-in.
    n_samples
        The most partitions to keep.
    start
        ``"one"`` cluster, or an array of labels. ``"auto"`` starts from the many clusters that a
        few split-merge sweeps find with a tenth of eta: from one, a chain may never make a split.
    random_state
        A seed or a generator.
    progress
        Whether to show a progress bar.
    warm_start
        Whether ``fit`` goes on with the last run, on the same data, for ``n_sweeps`` more.

    Attributes
    ----------
    labels_
        The :func:`central_sample`, with larger clusters first.
    n_clusters_
        How many clusters ``labels_`` has.
    weights_
        Each cluster's share of the documents.
    word_probabilities_
        Each cluster's posterior mean distribution over words.
    eta_
        The pseudocount that was used: with ``learn_eta``, its median after the burn-in.
    samples_
        The kept partitions, one a row.
    log_joint_
        log p(partition, documents) after each sweep, given alpha and eta.
    n_clusters_trace_
        The number of clusters after each sweep.
    alpha_trace_
        The concentration after each sweep.
    eta_trace_
        The pseudocount after each sweep.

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
        eta: float | None = None,
        learn_alpha: bool = False,
        learn_eta: bool = False,
        n_sweeps: int = 200,
        n_samples: int = 100,
        start: Any = "auto",
        random_state: Seed = None,
        progress: bool = False,
        warm_start: bool = False,
    ) -> None:
        self.inference = inference
        self.alpha = alpha
        self.eta = eta
        self.learn_alpha = learn_alpha
        self.learn_eta = learn_eta
        self.n_sweeps = n_sweeps
        self.n_samples = n_samples
        self.start = start
        self.random_state = random_state
        self.progress = progress
        self.warm_start = warm_start

    def fit(self, documents: Any, y: None = None) -> Self:
        """Cluster lists of tokens, or counts. ``y`` is ignored."""
        self._check_settings(("gibbs", "split-merge"), ("auto", "one"))
        check_switch("learn_eta", self.learn_eta)
        vocabulary, corpus = encode_documents(documents)
        counts = corpus.count_matrix(len(vocabulary))

        def start() -> _Progress:
            rng, bags = as_rng(self.random_state), as_documents(counts)
            eta = self._first_eta(counts)
            labels, concentration = self._given_labels(corpus.n_texts), float(self.alpha)
            if isinstance(self.start, str) and self.start == "auto":
                labels = _explore(DocumentChain(bags, labels, concentration, eta / 10), rng)
            return _Progress(rng, DocumentChain(bags, labels, concentration, eta))

        data = vocabulary.words, counts.indptr, counts.indices, counts.data
        run = self._start_or_continue(start, data)
        self.labels_ = self._sample(run)
        self.eta_trace_ = np.array(run.state.eta_trace)
        self.eta_ = float(np.median(self.eta_trace_[len(self.eta_trace_) // 2 :]))
        self.n_clusters_ = int(self.labels_.max()) + 1
        self.weights_ = np.bincount(self.labels_) / corpus.n_texts
        members = sparse.eye_array(self.n_clusters_, format="csc")[:, self.labels_]
        self.word_probabilities_ = dirichlet.predictive((members @ counts).toarray(), self.eta_)
        self._mean_length = corpus.lengths.mean()
        self._set_vocabulary(vocabulary)
        return self

    def _first_eta(self, counts: sparse.csr_array) -> float:
        if self.eta is not None:
            return check_number("eta", self.eta, 1e-12, 1e6)
        totals, n_words = counts.sum(axis=0), counts.shape[1]
        return min(best_concentration(totals, np.full(n_words, 1 / n_words)) / n_words, MAX_ETA)

    def _move(self, chain: Any, state: _Progress) -> None:
        if self.learn_eta:
            chain.resample_eta(state.rng)
        state.eta_trace.append(chain.eta)
        super()._move(chain, state)

    def _log_probabilities(self, counts: sparse.csr_array) -> np.ndarray:
        """A new cluster's posterior mean is the prior's, which is uniform over the words."""
        n_documents, concentration = len(self.labels_), self._sample_alphas.mean()
        at_old = np.log(n_documents) + super()._log_probabilities(counts)
        at_new = np.log(concentration) - counts.sum(axis=1) * np.log(self.n_features_in_)
        return np.logaddexp(at_old, at_new) - np.log(n_documents + concentration)


def _explore(chain: DocumentChain, rng: np.random.Generator) -> np.ndarray:
    for _ in range(10):
        chain.split_merge(N_PROPOSALS, rng)
        chain.gibbs_sweep(rng)
    return chain.labels
