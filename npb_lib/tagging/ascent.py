"""EM and variational Bayes for an HMM. They differ in how counts become weights (chapter 16)."""

import numpy as np
from scipy.special import digamma, gammaln

from npb_lib.tagging.chain import Tables, as_weights, normalise
from npb_lib.tagging.passes import expected_counts


class EM:
    """Maximum likelihood, from random parameters. It makes no use of the pseudocounts."""

    def __init__(
        self,
        words: np.ndarray,
        n_states: int,
        pseudocount: float,
        eta: float,
        rng: np.random.Generator,
    ) -> None:
        self.words, self.pseudocount, self.eta = words, pseudocount, eta
        frequencies, size = np.bincount(words)[:, None], n_states + 1
        self.counts = Tables(
            rng.uniform(1, 2, (size, size)),
            rng.uniform(1, 2, (len(frequencies), size)) * frequencies,
        )
        self.weights = normalise(self.counts)

    def sweep(self) -> float:
        """Take both steps. Return the old parameters' log likelihood."""
        self.counts, log_likelihood = expected_counts(self.words, self.weights)
        self.weights = normalise(self.counts)
        return log_likelihood

    def parameters(self) -> Tables:
        """Return the present estimate."""
        return self.weights


class VariationalBayes(EM):
    """Mean-field inference, with one factor for the states and one for the parameters."""

    def sweep(self) -> float:
        """Update both factors. Return the lower bound on the log evidence."""
        self.counts, bound = expected_counts(self.words, self.weights)
        (moves, emissions), old = self.counts, self.weights
        # The first two arguments hold one distribution in each row.
        bound += _update(moves, old.moves, self.pseudocount)
        bound += _update(emissions[1:, 1:].T, old.emissions[1:, 1:].T, self.eta)
        self.weights = as_weights(*old)
        return bound

    def parameters(self) -> Tables:
        """Return the mean of the parameters' factor."""
        return normalise(self.counts, self.pseudocount, self.eta)


def _update(counts: np.ndarray, weights: np.ndarray, pseudocount: float) -> float:
    """Replace the weights by mean-field weights, and return these rows' part of the bound.

    The bound is the entropy of the states plus the log evidence of their expected counts. The
    entropy is the log total weight, less the expected log of the weights that gave the counts.
    """
    posterior, prior_total = counts + pseudocount, counts.shape[1] * pseudocount
    totals = posterior.sum(axis=1, keepdims=True)
    part = (gammaln(posterior) - gammaln(pseudocount) - counts * np.log(weights)).sum()
    np.exp(digamma(posterior) - digamma(totals), out=weights)
    return float(part - (gammaln(totals) - gammaln(prior_total)).sum())
