"""The HDP-PCFG for grammar refinement, with mean-field inference (chapter 13)."""

from typing import NamedTuple

import numpy as np
from scipy.special import digamma, gammaln

from npb_lib._core.validation import Seed, check_number
from npb_lib.grammars.refinement import (
    FLOOR,
    RefinedPCFG,
    Update,
    blocks,
    group_totals,
    rule_totals,
)
from npb_lib.grammars.structures import NONE, Grammar, Rules

#: An expected count below this is taken as 0, which most of them nearly are.
NEGLIGIBLE = 1e-12
#: The fewest tables that a subsymbol is credited with, which keeps its top weight above 0.
FEWEST_TABLES = 1e-3


class HDPPCFG(RefinedPCFG):
    """HDP-PCFG-GR: a refined PCFG in which the data decide how many subsymbols a label uses.

    Parameters
    ----------
    n_subsymbols
        The truncation: the most subsymbols that a label may use.
    alpha
        The concentration of each rule's distribution over its children's subsymbols.
    gamma
        The concentration of each label's top-level weights, at least 1.
    eta
        The pseudocount of each word that a label emits.
    gradual, n_grammars, min_count
        As in :class:`~npb_lib.grammars.latent.LatentPCFG`.

    Attributes
    ----------
    grammars_, subsymbol_counts_
        As in ``LatentPCFG``. The weights of a subsymbol's rules sum to less than 1.
    objective_
        The variational bound after each sweep at the full size. It never falls.

    References
    ----------
    Liang, Petrov, Jordan and Klein (2007), The infinite PCFG using hierarchical Dirichlet
    processes. Their settings are ``eta=1, gradual=False, n_grammars=1``.

    Examples
    --------
    >>> from npb_lib.grammars import read_trees
    >>> trees = read_trees("(S (X a) (X b))" * 10)
    >>> model = HDPPCFG(gradual=False, n_grammars=1, n_sweeps=200, random_state=0).fit(trees)
    >>> int(sum(model.subsymbol_counts_["X"] > 1))
    2
    """

    def __init__(
        self,
        n_subsymbols: int = 8,
        *,
        alpha: float = 5.0,
        gamma: float = 1.0,
        eta: float = 0.5,
        gradual: bool = True,
        n_grammars: int = 4,
        n_sweeps: int = 30,
        min_count: int = 5,
        random_state: Seed = None,
        progress: bool = False,
    ) -> None:
        self.n_subsymbols = n_subsymbols
        self.alpha = alpha
        self.gamma = gamma
        self.eta = eta
        self.gradual = gradual
        self.n_grammars = n_grammars
        self.n_sweeps = n_sweeps
        self.min_count = min_count
        self.random_state = random_state
        self.progress = progress

    def _updater(self, rules: Rules, k: int) -> Update:
        alpha = check_number("alpha", self.alpha, 1e-6, 1e9)
        eta = check_number("eta", self.eta, 1e-6, 1e9)
        return MeanField(rules, k, alpha, check_number("gamma", self.gamma, 1, 1e9), eta).update


def log_weights(counts: np.ndarray, prior: np.ndarray, groups: np.ndarray) -> tuple:
    """Return E[log probability] of each row under its group's Dirichlet, and the log evidence.

    Each column is a subsymbol, with distributions of its own. ``prior`` has a row's pseudocount.
    """
    posterior, prior_totals = counts + prior[:, None], np.bincount(groups, prior)[:, None]
    totals = group_totals(groups, posterior)
    evidence = (gammaln(posterior) - gammaln(prior)[:, None]).sum()
    evidence -= (gammaln(totals) - gammaln(prior_totals)).sum()
    return digamma(posterior) - digamma(totals)[groups], evidence


def top_weights(tables: np.ndarray, gamma: float) -> np.ndarray:
    """Return each row's stick weights, with each break at its most probable given the tables."""
    from_here = np.cumsum(tables[:, ::-1], axis=1)[:, ::-1]
    taken = tables[:, :-1] / (from_here[:, :-1] + gamma - 1)
    passed = (from_here[:, 1:] + gamma - 1) / (from_here[:, :-1] + gamma - 1)
    ones = np.ones((len(tables), 1))
    return np.hstack([taken, ones]) * np.hstack([ones, np.cumprod(passed, axis=1)])


class _Used(NamedTuple):
    """The refined unary and binary rules whose expected counts are not negligible."""

    position: np.ndarray
    expected: np.ndarray
    rule: np.ndarray
    #: Where each child's subsymbol is in the flattened top weights.
    left: np.ndarray
    right: np.ndarray


class MeanField:
    """The top-level weights ``beta``, and the step from expected counts to rule weights.

    A node chooses its kind of rule (binary, unary or emission), then a rule of that kind, and
    then its children's subsymbols. A weight is the product of exp E[log p] for the three.
    """

    def __init__(self, rules: Rules, k: int, alpha: float, gamma: float, eta: float) -> None:
        self.rules, self.k, self.alpha, self.gamma = rules, k, alpha, gamma
        self.beta = np.full((len(rules.first_by_left) - 1, k), 1 / k)
        n_children = rules.n_children
        kinds, self.kind = np.unique(3 * rules.parent + n_children, return_inverse=True)
        self.label_of_kind = kinds // 3
        self.prior = np.where(n_children == 0, eta, 1 / np.bincount(self.kind)[self.kind])

    def update(self, grammar: Grammar, counts: np.ndarray, log_weight: float) -> float:
        """Update ``beta`` and the grammar's weights, and return the variational bound."""
        rules, k, weights = self.rules, self.k, grammar.weights
        live = np.flatnonzero(counts > NEGLIGIBLE)
        entropy = log_weight - counts[live] @ np.log(weights[live])
        by_rule = rule_totals(rules, k, counts)
        by_kind = group_totals(self.kind, by_rule)
        kind_logs, kind_evidence = log_weights(by_kind, np.ones(len(by_kind)), self.label_of_kind)
        logs, rule_evidence = log_weights(by_rule, self.prior, self.kind)
        logs += kind_logs[self.kind]

        n_inner = len(rules.by_parent)
        used = self._used(grammar, counts, live[live < grammar.first[n_inner]])
        pair_evidence = self._update_beta(used)
        totals = by_rule[:n_inner] + self.alpha
        pair_evidence -= (gammaln(totals) - gammaln(self.alpha)).sum()
        logs[:n_inner] -= digamma(totals)

        binary, unary, emitting = blocks(rules, k, weights)
        emitting.values[..., 0, 0] = np.exp(logs[emitting.rules])
        for part, block in (binary, unary):  # first as if every count were 0
            prior = self.alpha * self.beta[rules.left[part], :, None]
            if block is binary.values:
                prior = prior * self.beta[rules.right[part], None, :]
            block[:] = (
                np.exp(logs[part])[:, :, None, None] * np.exp(digamma(prior + 1e-300))[:, None]
            )
        rule = used.rule
        parent = (used.position - grammar.first[rule]) * k // np.diff(grammar.first)[rule]
        posterior = used.expected + self._pseudocounts(used, self.beta)
        weights[used.position] = np.exp(logs[rule, parent] + digamma(posterior))
        np.maximum(weights, FLOOR, out=weights)
        return entropy + kind_evidence + rule_evidence + pair_evidence

    def _used(self, grammar: Grammar, counts: np.ndarray, index: np.ndarray) -> _Used:
        rule, k = np.searchsorted(grammar.first, index, side="right") - 1, self.k
        left, right, within = self.rules.left[rule], self.rules.right[rule], index % k**2
        unary = right == NONE
        first = left * k + np.where(unary, within % k, within // k)
        second = np.where(unary, NONE, right * k + within % k)
        return _Used(index, counts[index], rule, first, second)

    def _pseudocounts(self, used: _Used, beta: np.ndarray) -> np.ndarray:
        flat = np.append(beta, 1.0)  # a missing child has weight 1
        return np.maximum(self.alpha * flat[used.left] * flat[used.right], 1e-300)

    def _evidence(self, used: _Used, beta: np.ndarray) -> float:
        """Return the terms of the bound that depend on ``beta``."""
        prior = self._pseudocounts(used, beta)
        # The logs of what each break leaves add up to the log of the last weight.
        log_stick = (self.gamma - 1) * np.log(np.maximum(beta[:, -1], 1e-300)).sum()
        return (gammaln(prior + used.expected) - gammaln(prior)).sum() + log_stick

    def _update_beta(self, used: _Used) -> float:
        """Move toward the weights that the expected tables suggest, if that raises the bound."""
        prior = self._pseudocounts(used, self.beta)
        opened = prior * (digamma(prior + used.expected) - digamma(prior))
        children = np.append(used.left, used.right) + 1  # so that NONE is counted apart, at 0
        tables = np.bincount(children, np.tile(opened, 2), self.beta.size + 1)
        tables = np.maximum(tables[1:], FEWEST_TABLES).reshape(self.beta.shape)
        target, before = top_weights(tables, self.gamma), self._evidence(used, self.beta)
        for step in (1, 0.25):
            beta = (1 - step) * self.beta + step * target
            if (after := self._evidence(used, beta)) >= before:
                self.beta = beta
                return after
        return before
