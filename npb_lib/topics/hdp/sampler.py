"""What the two samplers of the hierarchical Dirichlet process share (chapter 8)."""

import numpy as np

from npb_lib._core.validation import check_concentration, check_pseudocount
from npb_lib.restaurant import resample_concentration
from npb_lib.topics._counts import check_n_topics, most_topics
from npb_lib.topics.sampler import TopicSampler
from npb_lib.vocabulary import Corpus

#: The shape and rate of the Gamma prior of a concentration that is learnt. It starts at the mean.
PRIOR = (1.0, 0.1)
TOO_MANY_TOPICS = (
    "The model has reached the most topics that fit in memory. "
    "Use a smaller gamma or n_initial_topics, or a larger eta."
)


class HDPSampler(TopicSampler):
    """A chain over the topics of an HDP. The settings are those of :class:`.HDP`.

    Topics keep their numbers from sweep to sweep, and a new topic takes the lowest free number.
    """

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
        self.alpha, self.gamma = _first_value("alpha", alpha), _first_value("gamma", gamma)
        n_topics = check_n_topics("n_initial_topics", n_initial_topics, n_words, corpus.n_texts)
        topics = rng.integers(n_topics, size=len(corpus.ids))
        super().__init__(corpus, n_words, topics, most_topics(n_words, corpus.n_texts), eta, rng)
        self.traces: dict[str, list[float]] = {"n_topics": [], "alpha": [], "gamma": []}
        self._start(int(topics.max()) + 1)

    def _start(self, n_topics: int) -> None:
        """Draw the rest of the first state, given topics that are all below ``n_topics``."""
        raise NotImplementedError

    def largest_topics(self) -> np.ndarray:
        """Return the numbers of the topics that have a token, the one with the most first."""
        return super().largest_topics()[: self.n_topics]

    def draw_concentrations(self, n_tables: int) -> None:
        """Learn those that were not given, from the documents' tables, and extend the traces."""
        rng, n_topics = self.rng, self.n_topics
        if self._learns_alpha:
            self.alpha = resample_concentration(self.alpha, self.lengths, n_tables, rng, PRIOR)
        if self._learns_gamma:
            self.gamma = resample_concentration(self.gamma, n_tables, n_topics, rng, PRIOR)
        for name, trace in self.traces.items():
            trace.append(getattr(self, name))


def _first_value(name: str, concentration: float | None) -> float:
    if concentration is None:
        return PRIOR[0] / PRIOR[1]
    # The topics' pseudocounts are made from it, and the sweep adds them to counts.
    return check_pseudocount(name, check_concentration(name, concentration))
