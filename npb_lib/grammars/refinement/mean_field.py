"""The mean-field update of the HDP-PCFG, from expected counts to rule weights (chapter 13)."""

from typing import NamedTuple

import numpy as np
from scipy.special import digamma, gammaln

from npb_lib.grammars.chart.structures import NONE, Grammar, Rules
from npb_lib.grammars.refinement._blocks import FLOOR, blocks, group_totals, rule_totals

#: An expected count below this is taken as 0, which most of them nearly are.
NEGLIGIBLE = 1e-12
#: The fewest tables that a subsymbol is credited with, which keeps its top weight above 0.
FEWEST_TABLES = 1e-3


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
    """Return each row's stick weights, with each break at its mode."""
    from_here = np.cumsum(tables[:, ::-1], axis=1)[:, ::-1]
    taken = tables[:, :-1] / (from_here[:, :-1] + gamma - 1)
    passed = (from_here[:, 1:] + gamma - 1) / (from_here[:, :-1] + gamma - 1)
    ones = np.ones((len(tables), 1))
    left_over = np.hstack([ones, np.cumprod(passed, axis=1)])
    return np.hstack([taken, ones]) * left_over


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

    def __init__(
        self, rules: Rules, k: int, concentration: float, gamma: float, eta: float
    ) -> None:
        self.rules, self.k, self.concentration, self.gamma = rules, k, concentration, gamma
        self.beta = np.full((rules.n_labels, k), 1 / k)
        n_children = rules.n_children
        kinds, self.kind = np.unique(3 * rules.parent + n_children, return_inverse=True)
        self.label_of_kind = kinds // 3
        self.prior = np.where(n_children == 0, eta, 1 / np.bincount(self.kind)[self.kind])

    def update(
        self,
        grammar: Grammar,
        counts: np.ndarray,
        log_weight: float,
    ) -> float:
        """Update the weights from expected counts, and return the bound."""
        live = np.flatnonzero(counts > NEGLIGIBLE)
        entropy = log_weight - counts[live] @ np.log(grammar.weights[live])
        by_rule = rule_totals(self.rules, self.k, counts)
        log_rules, rule_evidence = self._weigh_rules(by_rule)
        used = self._used(grammar, counts, live)
        pair_evidence = self._update_beta(used)
        pair_evidence -= self._weigh_pairs(grammar, used, by_rule, log_rules)
        return entropy + rule_evidence + pair_evidence

    def _weigh_rules(self, by_rule: np.ndarray) -> tuple[np.ndarray, float]:
        """Return the log weight of choosing each unrefined rule, and the log evidence."""
        by_kind = group_totals(self.kind, by_rule)
        log_kinds, kind_evidence = log_weights(by_kind, np.ones(len(by_kind)), self.label_of_kind)
        log_rules, rule_evidence = log_weights(by_rule, self.prior, self.kind)
        return log_rules + log_kinds[self.kind], kind_evidence + rule_evidence

    def _weigh_pairs(
        self, grammar: Grammar, used: _Used, by_rule: np.ndarray, log_rules: np.ndarray
    ) -> float:
        """Set each weight to that of its rule times that of its children's subsymbols.

        Return the log of the normalisers that divide the evidence of those subsymbols.
        """
        rules, k, weights = self.rules, self.k, grammar.weights
        totals = by_rule[: len(rules.by_parent)] + self.concentration
        # Both factors are taken relative to an empty restaurant, so that neither can overflow.
        log_empty = digamma(self.concentration)
        logs = log_rules[: len(totals)] + (log_empty - digamma(totals))
        binary, unary, emitting = blocks(rules, k, weights)
        emitting.values[..., 0, 0] = np.exp(log_rules[emitting.rules])
        for part, block in (binary, unary):  # first as if every count were 0, as most are
            prior = self.concentration * self.beta[rules.left[part], :, None]
            if block is binary.values:
                prior = prior * self.beta[rules.right[part], None, :]
            pairs = np.exp(digamma(prior + 1e-300) - log_empty)
            block[:] = np.exp(logs[part])[:, :, None, None] * pairs[:, None]
        rule = used.rule
        parent = (used.position - grammar.first[rule]) * k // np.diff(grammar.first)[rule]
        posterior = used.expected + self._pseudocounts(used, self.beta)
        log_pairs = digamma(posterior) - digamma(totals[rule, parent])
        weights[used.position] = np.exp(log_rules[rule, parent] + log_pairs)
        np.maximum(weights, FLOOR, out=weights)
        return (gammaln(totals) - gammaln(self.concentration)).sum()

    def _used(self, grammar: Grammar, counts: np.ndarray, live: np.ndarray) -> _Used:
        index = live[live < grammar.first[len(self.rules.by_parent)]]
        rule, k = np.searchsorted(grammar.first, index, side="right") - 1, self.k
        left, right, within = self.rules.left[rule], self.rules.right[rule], index % k**2
        unary = right == NONE
        first = left * k + np.where(unary, within % k, within // k)
        second = np.where(unary, NONE, right * k + within % k)
        return _Used(index, counts[index], rule, first, second)

    def _pseudocounts(self, used: _Used, beta: np.ndarray) -> np.ndarray:
        flat = np.append(beta, 1.0)  # a missing child has weight 1
        return np.maximum(self.concentration * flat[used.left] * flat[used.right], 1e-300)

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
