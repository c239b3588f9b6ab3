"""The finite mixture as a scikit-learn-style estimator (chapter 3)."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import logsumexp, softmax
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from npb_lib._core.validation import (
    Seed,
    as_rng,
    check_choice,
    check_count,
    check_number,
    check_positive,
)
from npb_lib.finite_mixture.em import EM
from npb_lib.finite_mixture.gibbs import CollapsedGibbs, Gibbs
from npb_lib.finite_mixture.model import Prior, log_weights, posterior_means
from npb_lib.fitting import annealing_power, run_sweeps
from npb_lib.vocabulary import encode_documents

METHODS: dict[str, Any] = {"collapsed": CollapsedGibbs, "gibbs": Gibbs, "em": EM}
#: The most numbers that the chains may hold between them, and the most labels that may be kept.
MAX_CELLS = 500_000_000


class MultinomialMixture(ClusterMixin, BaseEstimator):
    """Clusters documents: each takes all its words from one of K distributions over words.

    Parameters
    ----------
    n_components
        K, the number of components. Some may end up empty.
    alpha
        The concentration of the prior on the weights. Each component has ``alpha / K`` of it.
    eta
        The pseudocount of each word in each component.
    inference
        ``"collapsed"`` or ``"gibbs"`` to sample, or ``"em"`` for a point estimate.
    n_sweeps
        The number of passes over the documents in each chain.
    n_chains
        The number of independent runs from random labels. The one whose trace is highest on
        average over the last half of the sweeps supplies the fitted model.
    anneal
        Whether to flatten the labels' probabilities in the first half of the sweeps, which finds
        better clusters. Those sweeps are not draws from the posterior.
    keep_samples
        Whether to record every label after every sweep, in ``samples_``.
    progress
        Whether to show a progress bar.
    random_state
        A seed or a generator.

    Attributes
    ----------
    labels_ : shape (J,)
        The last sample of each document's component, or for EM the most probable one.
    weights_, word_probabilities_ : shapes (K,) and (K, V)
        The parameters' posterior means given those labels, or for EM its expected counts.
    log_joint_ : shape (n_sweeps,)
        log p(documents, labels) after each sweep, or for EM the objective that it climbs.
    traces_ : shape (n_chains, n_sweeps)
        The same for every chain, for :mod:`npb_lib.diagnostics`.
    samples_ : shape (n_chains, n_sweeps, J)
        The labels after each sweep. None without ``keep_samples``.
    vocabulary_
        The word of each column.

    Examples
    --------
    >>> notes = [["rum", "parrot"] * 5, ["smoke", "star"] * 5, ["parrot", "rum", "rum"] * 3]
    >>> model = MultinomialMixture(n_components=2, random_state=0).fit(notes)
    >>> (model.labels_ == model.labels_[0]).tolist()
    [True, False, True]
    >>> model.top_words(2)[model.predict([["rum", "gold"]])[0]]
    ['rum', 'parrot']
    """

    def __init__(
        self,
        n_components: int = 10,
        *,
        alpha: float = 1.0,
        eta: float = 0.1,
        inference: str = "collapsed",
        n_sweeps: int = 100,
        n_chains: int = 4,
        anneal: bool = True,
        keep_samples: bool = False,
        progress: bool = False,
        random_state: Seed = None,
    ) -> None:
        self.n_components = n_components
        self.alpha = alpha
        self.eta = eta
        self.inference = inference
        self.n_sweeps = n_sweeps
        self.n_chains = n_chains
        self.anneal = anneal
        self.keep_samples = keep_samples
        self.progress = progress
        self.random_state = random_state

    def fit(self, documents: Any, y: None = None) -> Self:
        """Fit to lists of tokens, or to a matrix of counts with a row for each document."""
        prior = self._checked_prior()
        vocabulary, corpus = encode_documents(documents)
        self._check_size(corpus.n_texts, len(vocabulary))
        counts = corpus.count_matrix(len(vocabulary)).astype(float)
        rng = as_rng(self.random_state)
        starts = rng.integers(prior.n_components, size=(self.n_chains, corpus.n_texts))
        chains = [METHODS[self.inference](counts, labels, prior, rng) for labels in starts]
        mean_length = max(1.0, corpus.lengths.mean())
        traces, samples = [], []

        def sweep(number: int) -> float:
            power = self._power(number, mean_length)
            traces.append([chain.sweep(power) for chain in chains])
            if self.keep_samples:
                samples.append(np.array([chain.labels for chain in chains], dtype=np.int32))
            return max(traces[-1])

        n_done = len(run_sweeps(sweep, self.n_sweeps, progress=self.progress))
        self.traces_ = np.array(traces).T
        self.samples_ = np.stack(samples, axis=1) if self.keep_samples else None
        best = self.traces_[:, n_done // 2 :].mean(axis=1).argmax()
        self.log_joint_, self.labels_ = self.traces_[best], chains[best].labels
        self.weights_, self.word_probabilities_ = posterior_means(
            counts, chains[best].shares, prior
        )
        self.vocabulary_ = vocabulary
        return self

    def predict_proba(self, documents: Any) -> np.ndarray:
        """Return the probability of each component for each document. Unknown words are ignored."""
        return softmax(self._log_weights(self._counts(documents)), axis=1)

    def predict(self, documents: Any) -> np.ndarray:
        """Return the most probable component of each document."""
        return self._log_weights(self._counts(documents)).argmax(axis=1)

    def score_samples(self, documents: Any) -> np.ndarray:
        """Return the log probability of each document's known words, in one fixed order."""
        return logsumexp(self._log_weights(self._counts(documents)), axis=1)

    def score(self, documents: Any, y: None = None) -> float:
        """Return the log probability per known word. Higher is better."""
        counts = self._counts(documents)
        if counts.nnz == 0:
            raise ValueError("The documents have no word that the model has seen.")
        return float(logsumexp(self._log_weights(counts), axis=1).sum() / counts.sum())

    def top_words(self, n_words: int = 10) -> list[list[Any]]:
        """Return each component's most probable words, the most probable first."""
        check_is_fitted(self)
        return self.vocabulary_.top_words(self.word_probabilities_, n_words)

    def _counts(self, documents: Any) -> sparse.csr_array:
        check_is_fitted(self)
        return self.vocabulary_.count_matrix(documents)

    def _log_weights(self, counts: sparse.csr_array) -> np.ndarray:
        return log_weights(counts, self.weights_, self.word_probabilities_)

    def _power(self, number: int, mean_length: float) -> float:
        """Climb from where a whole document counts as one word, by equal factors, to 1."""
        n_annealed = self.n_sweeps // 2
        if not self.anneal or number >= n_annealed:
            return 1.0
        return mean_length ** (annealing_power(number, n_annealed, stages=n_annealed) - 1)

    def _checked_prior(self) -> Prior:
        check_choice("inference", self.inference, METHODS)
        check_count("n_sweeps", self.n_sweeps, minimum=1)
        check_count("n_chains", self.n_chains, minimum=1)
        return Prior(
            check_count("n_components", self.n_components, minimum=1),
            check_number("alpha", check_positive("alpha", self.alpha), 1e-100, 1e100),
            check_number("eta", check_positive("eta", self.eta), 1e-100, 1e100),
        )

    def _check_size(self, n_documents: int, n_types: int) -> None:
        if int(self.n_chains) * int(self.n_components) * (n_documents + n_types) > MAX_CELLS:
            raise ValueError(
                f"n_chains * n_components * (documents + word types) is over {MAX_CELLS:,}. "
                "Use fewer chains or components, or drop the rare words."
            )
        if self.keep_samples and int(self.n_chains) * int(self.n_sweeps) * n_documents > MAX_CELLS:
            raise ValueError(f"keep_samples would keep over {MAX_CELLS:,} labels. Turn it off.")
