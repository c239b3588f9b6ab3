"""The HDP-PCFG for grammar refinement, with mean-field inference (chapter 13)."""

from npb_lib._core.validation import Seed, check_concentration, check_number
from npb_lib.grammars.chart.structures import Rules
from npb_lib.grammars.refinement.estimator import RefinedPCFG
from npb_lib.grammars.refinement.mean_field import MeanField
from npb_lib.grammars.refinement.training import Update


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
        Each grammar, in which the weights of a subsymbol's rules sum to less than 1. What follows
        describes the first.
    subsymbol_counts_
        For each label, the expected number of training nodes that have each subsymbol.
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
        warm_start: bool = False,
        n_jobs: int | None = None,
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
        self.warm_start = warm_start
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.progress = progress

    def _updater(self, rules: Rules, k: int) -> Update:
        alpha = check_concentration("alpha", self.alpha)
        eta = check_number("eta", self.eta, 1e-6, 1e9)
        return MeanField(rules, k, alpha, check_number("gamma", self.gamma, 1, 1e9), eta).update
