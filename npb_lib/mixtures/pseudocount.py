"""Learning eta, the pseudocount of each word in a cluster of documents."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from npb_lib.components import Components, Documents, empty_components, widened
from npb_lib.dirichlet import log_rising
from npb_lib.mixtures.collapsed import CollapsedChain

#: The widths of the proposals on log eta. A large corpus needs narrow ones, and a small one wide.
WIDTHS = (1.0, 0.3, 0.1, 0.03, 0.01)


def draw_eta(
    eta: float,
    log_likelihood: Callable[[float], float],
    width: float,
    rng: np.random.Generator,
) -> float:
    """Take a Metropolis-Hastings step on log eta, with a Gamma(1, 1) prior."""
    proposal = eta * math.exp(width * rng.normal())
    log_r = log_likelihood(proposal) - log_likelihood(eta)
    log_r += eta - proposal
    log_r += math.log(proposal / eta)
    return proposal if -rng.exponential() < log_r else eta


def log_likelihood_of_eta(components: Components) -> Callable[[float], float]:
    """Return log p(words | partition) as a function of eta."""
    tallies = np.bincount(components.word_counts.ravel())
    counts, n_words = np.flatnonzero(tallies), len(components.word_counts)

    def log_likelihood(eta: float) -> float:
        numerators = tallies[counts] @ log_rising(eta, counts)
        return float(numerators - log_rising(n_words * eta, components.totals).sum())

    return log_likelihood


class DocumentChain(CollapsedChain):
    """A chain on a partition of documents, which can resample eta too."""

    components: Components

    def __init__(self, documents: Documents, labels: np.ndarray, alpha: float, eta: float) -> None:
        self.eta = eta
        empty = partial(widened, empty_components(documents, 0, eta))
        super().__init__(empty, documents, labels, alpha)

    def resample_eta(self, rng: np.random.Generator) -> None:
        """Update eta given the partition, once for each of the :data:`WIDTHS`."""
        log_likelihood = log_likelihood_of_eta(self.components)
        for width in WIDTHS:
            self.eta = draw_eta(self.eta, log_likelihood, width, rng)
        none = empty_components(self.data, 0, self.eta)
        self.empty, self.log_likelihood = partial(widened, none), log_likelihood(self.eta)
        self.components = self.components._replace(
            log_rising_word=none.log_rising_word, log_rising_total=none.log_rising_total
        )
