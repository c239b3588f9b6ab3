"""A topic model with no fixed number of topics (chapter 8)."""

from typing import Any, Self

import numpy as np

from npb_lib._core.validation import Seed, as_rng, check_choice
from npb_lib.topics.direct_assignment import DirectAssignmentSampler
from npb_lib.topics.estimator import TopicModel
from npb_lib.topics.franchise_sampler import FranchiseSampler
from npb_lib.topics.hierarchy import HDPSampler
from npb_lib.topics.sampler import common_words_first
from npb_lib.vocabulary import encode_documents

SAMPLERS: dict[str, type[HDPSampler]] = {
    "direct": DirectAssignmentSampler,
    "franchise": FranchiseSampler,
}


class HDP(TopicModel):
    """The hierarchical Dirichlet process topic model (Teh, Jordan, Beal and Blei, 2006).

    The fitted matrices hold the topics that have a token, and proportions are among those.
    :class:`.TopicModel` lists the methods and most of the fitted attributes.

    Parameters
    ----------
    alpha
        The concentration of each document: a **total**, unlike :class:`.LDA`'s ``alpha``.
        None learns it, under a Gamma prior with shape 1 and rate 0.1.
    gamma
        The concentration of the global weights. None learns it, under the same prior.
    eta
        The pseudocount of each word in a topic. A larger one gives fewer, broader topics.
    inference
        ``"direct"`` for the direct-assignment sampler, or ``"franchise"``, whose sweeps create
        topics more readily but take far longer.
    n_initial_topics
        The tokens start scattered over this many topics. It is not a limit. None means one for
        every 50 word types that occur, but from 10 to 300.
    n_sweeps
        How often to resample every token.
    random_state
        A seed or a generator.
    progress
        Whether to show a progress bar.

    Attributes
    ----------
    alpha_, gamma_
        The concentrations after the last sweep.
    traces_
        A dict of ``"n_topics"``, ``"alpha"`` and ``"gamma"`` after each sweep.
    log_joint_
        Given the concentrations. The two samplers keep different variables, so their values
        cannot be compared.

    Examples
    --------
    >>> documents = [["tax", "tax", "debt"] * 5, ["war", "war", "navy"] * 4] * 5
    >>> model = HDP(random_state=0).fit(documents)
    >>> topic = model.transform([["navy"] * 20]).argmax()
    >>> "navy" in model.top_words(2)[topic]
    True
    >>> model.topic_word_.shape == (model.n_topics_, 4)
    True
    """

    def __init__(
        self,
        alpha: float | None = None,
        gamma: float | None = None,
        eta: float = 0.01,
        *,
        inference: str = "direct",
        n_initial_topics: int | None = None,
        n_sweeps: int = 300,
        random_state: Seed = None,
        progress: bool = False,
    ) -> None:
        self.alpha = alpha
        self.gamma = gamma
        self.eta = eta
        self.inference = inference
        self.n_initial_topics = n_initial_topics
        self.n_sweeps = n_sweeps
        self.random_state = random_state
        self.progress = progress

    def fit(self, documents: Any, y: Any = None) -> Self:
        """Learn topics from lists of tokens, or from a matrix of counts. ``y`` is ignored."""
        check_choice("inference", self.inference, SAMPLERS)
        vocabulary, corpus = encode_documents(documents)
        corpus, rng = common_words_first(corpus), as_rng(self.random_state)
        n_initial = self.n_initial_topics
        if n_initial is None:
            n_initial = int(np.clip(np.count_nonzero(np.bincount(corpus.ids)) // 50, 10, 300))
        sampler = SAMPLERS[self.inference](
            corpus, len(vocabulary), n_initial, self.alpha, self.gamma, self.eta, rng
        )
        self.log_joint_ = self._run(sampler)
        self._keep(sampler, vocabulary, sampler.n_topics)
        self.alpha_, self.gamma_ = sampler.alpha, sampler.gamma
        self.traces_ = {name: np.array(trace) for name, trace in sampler.traces.items()}
        return self
