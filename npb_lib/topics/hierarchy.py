"""What the two samplers of the hierarchical Dirichlet process share (chapter 8)."""

import numpy as np

from npb_lib._core.validation import check_pseudocount
from npb_lib.restaurant import resample_concentration
from npb_lib.topics.counts import MAX_TOPICS
from npb_lib.topics.sampler import TopicSampler, check_n_topics, most_topics
from npb_lib.vocabulary import Corpus

#: The shape and rate of the Gamma prior of a concentration that is learnt. It starts at the mean.
PRIOR = (1.0, 0.1)


class HDPSampler(TopicSampler):
    """A chain over the topics of an HDP. The settings are those of :class:`.HDP`.

    Topics keep their numbers from sweep to sweep, and a new topic takes the lowest free number.
    The free number that is next in line, ``fresh``, stands for all the topics that have no token
    yet, and ``prior[fresh]`` is the sum of their pseudocounts.
    """

    fresh: int

    def __init__(
        self,
        corpus: Corpus,
        n_words: int,
        n_initial_topics: int,
        alpha: float | None,
        gamma: float | None,
        eta: float,
        rng: np.random.Generator,
    ) -> None:
        self._learns_alpha, self._learns_gamma = alpha is None, gamma is None
        self.alpha = PRIOR[0] / PRIOR[1] if alpha is None else check_pseudocount("alpha", alpha)
        self.gamma = PRIOR[0] / PRIOR[1] if gamma is None else check_pseudocount("gamma", gamma)
        n_topics = check_n_topics("n_initial_topics", n_initial_topics, n_words, corpus.n_texts)
        self._most_topics = most_topics(n_words, corpus.n_texts)
        topics = rng.integers(n_topics, size=len(corpus.ids))
        super().__init__(corpus, n_words, topics, MAX_TOPICS, eta, rng)
        self.traces: dict[str, list[float]] = {"n_topics": [], "alpha": [], "gamma": []}
        self._start(int(topics.max()) + 1)

    def _start(self, n_topics: int) -> None:
        """Draw the rest of the first state, given topics that are all below ``n_topics``."""
        raise NotImplementedError

    def _check_room(self, n_topics: int) -> None:
        if n_topics >= self._most_topics:
            raise ValueError(
                f"The model has reached {self._most_topics:,} topics, the most that fit. "
                "Use a smaller gamma or n_initial_topics, or a larger eta."
            )

    def _resample_concentrations(self, n_tables: int) -> None:
        """Learn those that were not given, from the documents' tables, and extend the traces."""
        rng, n_topics = self.rng, self.n_topics
        if self._learns_alpha:
            self.alpha = resample_concentration(self.alpha, self.lengths, n_tables, rng, PRIOR)
        if self._learns_gamma:
            self.gamma = resample_concentration(self.gamma, n_tables, n_topics, rng, PRIOR)
        for name, trace in self.traces.items():
            trace.append(getattr(self, name))
