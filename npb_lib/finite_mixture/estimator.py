"""The finite mixture as a scikit-learn-style estimator (chapter 3)."""

from typing import Any, Self

import numpy as np

from npb_lib._core.validation import (
    Seed,
    check_choice,
    check_concentration,
    check_count,
    check_number,
    check_positive,
)
from npb_lib.finite_mixture._chains import Chain
from npb_lib.finite_mixture.base import DocumentMixture
from npb_lib.finite_mixture.em import EM
from npb_lib.finite_mixture.gibbs import CollapsedGibbs, Gibbs
from npb_lib.finite_mixture.model import Prior, posterior_means
from npb_lib.fitting import Run, side_by_side, spawn_rngs, start_or_continue
from npb_lib.vocabulary import encode_documents

METHODS: dict[str, Any] = {"collapsed": CollapsedGibbs, "gibbs": Gibbs, "em": EM}
#: The most numbers that the chains may hold between them, and the most labels that may be kept.
MAX_CELLS = 500_000_000


class MultinomialMixture(DocumentMixture):
    """Clusters documents: each takes all its words from one of K distributions over words.

    :class:`.DocumentMixture` lists the methods.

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
    n_jobs
        How many chains to run at once, or -1 for one on each core. It does not change the result.
    warm_start
        Whether ``fit`` goes on with the last chains, on the same data, for ``n_sweeps`` more.
        Those sweeps are not annealed.

    Attributes
    ----------
    labels_ : shape (J,)
        The last sample of each document's component, or for EM the most probable one.
    weights_ : shape (K,)
        The weights' posterior mean given those labels, or for EM given its expected counts.
    word_probabilities_ : shape (K, V)
        The same for each component's distribution over words.
    log_joint_ : shape (n_sweeps,)
        log p(documents, labels) after each sweep, or for EM the objective that it climbs.
    traces_ : shape (n_chains, n_sweeps)
        The same for every chain, for :mod:`npb_lib.diagnostics`.
    samples_ : shape (n_chains, n_sweeps, J)
        The labels after each sweep. None without ``keep_samples``.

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
        n_jobs: int | None = None,
        warm_start: bool = False,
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
        self.n_jobs = n_jobs
        self.warm_start = warm_start

    def fit(self, documents: Any, y: None = None) -> Self:
        """Cluster lists of tokens, or counts. ``y`` is ignored."""
        prior = self._checked_prior()
        vocabulary, corpus = encode_documents(documents)
        self._check_size(corpus.n_texts, len(vocabulary))
        counts = corpus.count_matrix(len(vocabulary)).astype(float)
        mean_length = max(1.0, corpus.lengths.mean())

        def start_chain(rng: np.random.Generator) -> Chain:
            labels = rng.integers(prior.n_components, size=corpus.n_texts)
            sampler = METHODS[self.inference](counts, labels, prior, rng)
            n_annealed = self.n_sweeps // 2 if self.anneal else 0
            return Chain(sampler, n_annealed, mean_length, self.keep_samples)

        def start() -> list[Chain]:
            return list(map(start_chain, spawn_rngs(self.random_state, self.n_chains)))

        data = vocabulary.words, counts.indptr, counts.indices, counts.data
        chains = self._advance(start_or_continue(self, start, data))
        self.traces_ = np.array([chain.trace for chain in chains])
        self.samples_ = np.array([chain.samples for chain in chains]) if self.keep_samples else None
        best = chains[self.traces_[:, self.traces_.shape[1] // 2 :].mean(axis=1).argmax()]
        self.log_joint_, self.labels_ = best.trace, best.sampler.labels.copy()
        self.weights_, self.word_probabilities_ = posterior_means(
            counts, best.sampler.shares, prior
        )
        self._mean_length = mean_length
        self._set_vocabulary(vocabulary)
        return self

    def _advance(self, run: Run[list[Chain]]) -> list[Chain]:
        """Run the chains. Return all, or after Ctrl-C those that got farthest."""
        chains = run.state
        end = max(len(chain.trace) for chain in chains) + self.n_sweeps
        with run.advancing():
            side_by_side(lambda chain: chain.run_until(end, self.progress), chains, self.n_jobs)
        farthest = max(len(chain.trace) for chain in chains)
        return [chain for chain in chains if len(chain.trace) == farthest]

    def _checked_prior(self) -> Prior:
        check_choice("inference", self.inference, METHODS)
        check_count("n_sweeps", self.n_sweeps, minimum=1)
        check_count("n_chains", self.n_chains, minimum=1)
        return Prior(
            check_count("n_components", self.n_components, minimum=1),
            check_concentration("alpha", self.alpha),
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
