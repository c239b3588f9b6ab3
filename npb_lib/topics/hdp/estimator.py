"""The hierarchical Dirichlet process as a scikit-learn estimator (chapter 8)."""

import numpy as np

from npb_lib._core.validation import Seed, check_choice
from npb_lib.topics.estimator import TopicModel
from npb_lib.topics.hdp.direct_assignment import DirectAssignmentSampler
from npb_lib.topics.hdp.franchise_sampler import FranchiseSampler
from npb_lib.topics.hdp.sampler import HDPSampler
from npb_lib.vocabulary import Corpus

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
        The pseudocount of each word in a topic. A smaller one gives more and narrower topics,
        which predict better.
    inference
        ``"direct"`` for the direct-assignment sampler, or ``"franchise"``, whose sweeps create
        topics more readily but take far longer.
    n_initial_topics
        The tokens start scattered over this many topics. It is not a limit, but on a large
        corpus the count moves slowly. None means one for every 50 word types, from 10 to 75.
    n_sweeps
        How often to resample every token.
    warm_start
        Whether ``fit`` goes on with the last chain, on the same data, for ``n_sweeps`` more.
    random_state
        A seed or a generator.
    progress
        Whether to show a progress bar.

    Attributes
    ----------
    alpha_
        The documents' concentration after the last sweep.
    gamma_
        The concentration of the global weights after the last sweep.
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
        eta: float = 0.1,
        *,
        inference: str = "direct",
        n_initial_topics: int | None = None,
        n_sweeps: int = 300,
        random_state: Seed = None,
        progress: bool = False,
        warm_start: bool = False,
    ) -> None:
        self.alpha = alpha
        self.gamma = gamma
        self.eta = eta
        self.inference = inference
        self.n_initial_topics = n_initial_topics
        self.n_sweeps = n_sweeps
        self.random_state = random_state
        self.progress = progress
        self.warm_start = warm_start

    def _make_sampler(self, corpus: Corpus, n_words: int, rng: np.random.Generator) -> HDPSampler:
        kind = SAMPLERS[check_choice("inference", self.inference, SAMPLERS)]
        n_initial = self.n_initial_topics
        if n_initial is None:
            n_initial = int(np.clip(np.count_nonzero(np.bincount(corpus.ids)) // 50, 10, 75))
        return kind(corpus, n_words, n_initial, self.alpha, self.gamma, self.eta, rng)

    def _keep(self, sampler: HDPSampler) -> None:
        super()._keep(sampler)
        self.alpha_, self.gamma_ = sampler.alpha, sampler.gamma
        self.traces_ = {name: np.array(trace) for name, trace in sampler.traces.items()}
