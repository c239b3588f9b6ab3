"""Subsymbols learned by EM, with or without smoothing (chapter 13)."""

from functools import partial

import numpy as np

from npb_lib._core.validation import Seed, check_number
from npb_lib.grammars.chart.structures import Grammar, Rules
from npb_lib.grammars.refinement._blocks import FLOOR, blocks, normalise
from npb_lib.grammars.refinement.estimator import RefinedPCFG
from npb_lib.grammars.refinement.training import Update

#: Words are sparser than rules, so a label that only emits shrinks this many times as far.
TAG_SHRINKAGE = 5


class LatentPCFG(RefinedPCFG):
    """A PCFG with a fixed number of hidden subsymbols to a label.

    Plain maximum likelihood is ``shrinkage=0, gradual=False, n_grammars=1``.

    Parameters
    ----------
    n_subsymbols
        The number of subsymbols of each label. Time and memory grow with its cube.
    pseudocount
        Added to the expected count of every refined rule.
    shrinkage
        How far each subsymbol's rules move toward the mean of its label's, from 0 to 0.2.
    gradual
        Whether to reach ``n_subsymbols`` by doubling, with ``n_sweeps`` at each size.
    n_grammars
        How many grammars to train from different starts. They parse together.
    n_sweeps
        How many updates to make at each size.
    min_count
        A word seen less often is replaced by its class.
    warm_start
        Whether another ``fit`` to the same trees goes on for ``n_sweeps`` more, at the full size.
    n_jobs
        How many grammars to train at a time, or -1 for one to a core. The result is the same.
    random_state
        A seed or a generator.
    progress
        Whether to show progress bars.

    Attributes
    ----------
    grammars_
        Each :class:`~npb_lib.grammars.chart.structures.Grammar`. What follows describes the first.
    objective_
        The log likelihood plus log prior before each sweep at the full size. With no
        shrinkage it never falls.
    subsymbol_counts_
        For each label, the expected number of training nodes that have each subsymbol.

    Examples
    --------
    >>> from npb_lib.grammars import read_trees
    >>> trees = read_trees("(S (X a) (X b))" * 10)
    >>> model = LatentPCFG(2, shrinkage=0, n_grammars=1, random_state=0).fit(trees)
    >>> model.n_rules(), model.subsymbol_counts_["X"].round().tolist()
    (3, [10.0, 10.0])
    """

    def __init__(
        self,
        n_subsymbols: int = 8,
        *,
        pseudocount: float = 0.0,
        shrinkage: float = 0.02,
        gradual: bool = True,
        n_grammars: int = 4,
        n_sweeps: int = 30,
        min_count: int = 5,
        warm_start: bool = False,
        n_jobs: int | None = None,
        random_state: Seed = None,
        progress: bool = False,
    ) -> None:
        self.n_subsymbols = n_subsymbols
        self.pseudocount = pseudocount
        self.shrinkage = shrinkage
        self.gradual = gradual
        self.n_grammars = n_grammars
        self.n_sweeps = n_sweeps
        self.min_count = min_count
        self.warm_start = warm_start
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.progress = progress

    def _updater(self, rules: Rules, k: int) -> Update:
        pseudocount = check_number("pseudocount", self.pseudocount, 0, 1e12)
        shrinkage = check_number("shrinkage", self.shrinkage, 0, 1 / TAG_SHRINKAGE)
        return partial(m_step, rules, pseudocount, shrinkage)


def m_step(
    rules: Rules,
    pseudocount: float,
    shrinkage: float,
    grammar: Grammar,
    counts: np.ndarray,
    log_likelihood: float,
) -> float:
    """Set the weights to smoothed relative frequencies, and return the old weights' objective."""
    weights, k = grammar.weights, grammar.sizes[0]
    log_prior = pseudocount * np.log(weights).sum() if pseudocount else 0.0
    np.add(counts, pseudocount + FLOOR, out=weights)
    normalise(rules, k, weights)
    if shrinkage:
        is_tag = np.diff(rules.first_by_parent) == 0
        shares = shrinkage * np.where(is_tag, TAG_SHRINKAGE, 1)[rules.parent, None, None, None]
        for part, block in blocks(rules, k, weights):
            mean = block.mean(axis=1, keepdims=True)
            block *= 1 - shares[part]
            block += shares[part] * mean
    return log_likelihood + log_prior
