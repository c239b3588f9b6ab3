"""The two Gibbs samplers for the finite mixture (chapter 3).

``power`` raises the labels' conditional probabilities to a power, for annealing. Only at 1 does
a sweep leave the posterior unchanged.
"""

from typing import Any

import numpy as np

from npb_lib import dirichlet
from npb_lib.compiled import jit
from npb_lib.components import (
    Components,
    Documents,
    add_document,
    add_log_predictives,
    as_documents,
    empty_components,
    log_marginal_likelihood,
    remove_document,
)
from npb_lib.dirichlet import draw_dirichlet
from npb_lib.finite_mixture.model import Prior, as_shares, component_counts, log_joint, log_weights
from npb_lib.sampling import draw_from_logs


class _Sampler:
    def __init__(
        self, counts: Any, labels: np.ndarray, prior: Prior, rng: np.random.Generator
    ) -> None:
        """Start from a copy of ``labels``. The arguments are not checked."""
        self.counts, self.labels, self.prior, self.rng = counts, np.array(labels), prior, rng

    @property
    def shares(self) -> np.ndarray:
        """The labels as a matrix of zeros and ones."""
        return as_shares(self.labels, self.prior.n_components)


class Gibbs(_Sampler):
    """Draws the parameters given the labels, and then all the labels given the parameters."""

    def sweep(self, power: float = 1.0) -> float:
        """Redraw everything once, and return log p(documents, labels)."""
        self.weights, self.word_probabilities, self.labels = uncollapsed_sweep(
            self.counts, self.labels, self.prior, power, self.rng
        )
        return log_joint(self.counts, self.labels, self.prior)


class CollapsedGibbs(_Sampler):
    """Draws each label in turn given all the others, with the parameters integrated out."""

    def __init__(
        self, counts: Any, labels: np.ndarray, prior: Prior, rng: np.random.Generator
    ) -> None:
        """Start from a copy of ``labels``. The arguments are not checked."""
        super().__init__(counts, labels, prior, rng)
        self.documents = as_documents(counts)
        self.components = empty_components(self.documents, prior.n_components, prior.eta)
        _add_all(self.components, self.documents, self.labels)
        self.order = np.arange(len(labels))

    def sweep(self, power: float = 1.0) -> float:
        """Redraw the labels that ``self.order`` lists, and return log p(documents, labels)."""
        pseudocount = self.prior.alpha / self.prior.n_components
        collapsed_sweep(
            self.components, self.documents, self.labels, self.order, pseudocount, power, self.rng
        )
        log_prior = dirichlet.log_marginal_likelihood(self.components.sizes, pseudocount)
        return log_prior + log_marginal_likelihood(self.components)


def uncollapsed_sweep(
    counts: Any,
    labels: np.ndarray,
    prior: Prior,
    power: float,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return new weights, word probabilities and labels."""
    n_components, concentration, eta = prior
    shares = as_shares(labels, n_components)
    sizes, word_counts = component_counts(counts, shares)
    pi = draw_dirichlet(sizes + concentration / n_components, None, rng)
    phi = np.array([draw_dirichlet(n + eta, None, rng) for n in word_counts])
    labels = _draw_rows(power * log_weights(counts, pi, phi), rng)
    return pi, phi, labels


def _draw_rows(logs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The largest of a row's log weights, after Gumbel noise is added, is a draw from them."""
    return np.argmax(logs + rng.gumbel(size=logs.shape), axis=1)


@jit
def collapsed_sweep(
    components: Components,
    documents: Documents,
    labels: np.ndarray,
    order: np.ndarray,
    pseudocount: float,
    power: float,
    rng: np.random.Generator,
) -> None:
    """Redraw the labels that ``order`` lists. The pseudocount is alpha / K."""
    logs = np.empty(len(components.sizes))
    for j in order:
        remove_document(components, labels[j], documents, j)
        for k in range(len(logs)):
            logs[k] = np.log(components.sizes[k] + pseudocount)
        add_log_predictives(logs, components, documents, j)
        for k in range(len(logs)):
            logs[k] *= power
        labels[j] = draw_from_logs(logs, rng)
        add_document(components, labels[j], documents, j)


@jit
def _add_all(components: Components, documents: Documents, labels: np.ndarray) -> None:
    for j in range(len(labels)):
        add_document(components, labels[j], documents, j)
