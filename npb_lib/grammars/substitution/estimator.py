"""The estimator that learns a tree substitution grammar from a treebank, and parses with it."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field

import numpy as np
from nltk import Tree
from sklearn.utils.validation import check_is_fitted

from npb_lib._core.validation import Seed, check_choice, check_count, check_number
from npb_lib.fitting import run_sweeps, side_by_side, start_or_continue
from npb_lib.grammars._arguments import check_sentence
from npb_lib.grammars.pcfg import Parser, generators
from npb_lib.grammars.substitution.chain import SAMPLERS, Chain
from npb_lib.grammars.substitution.decoders import DECODERS, decode
from npb_lib.grammars.substitution.inventory import Inventory, Sample, take_sample
from npb_lib.grammars.treebank import Treebank

#: The settings that may change between warm starts, since no chain's state depends on them.
FREE_SETTINGS = ("sampler", "n_samples", "min_uses", "decoder", "n_draws", "threshold")


@dataclass
class _History:
    """A chain, with its log joint probability and its acceptance rate in each sweep so far."""

    chain: Chain
    log_joint: np.ndarray = field(default_factory=lambda: np.empty(0))
    acceptance: list[float] = field(default_factory=list)


class TreeSubstitutionGrammar(Parser):
    """Tree fragments under a Pitman-Yor prior (Cohn, Blunsom and Goldwater, 2010).

    Parameters
    ----------
    sampler
        ``"blocked"`` resamples a tree at a time, and ``"local"`` a node at a time.
    n_sweeps
        How many passes each chain makes over the treebank.
    n_chains
        How many chains to run.
    n_samples
        How many states of each chain to average, spread over its second half.
    strength
        The concentration of every label, or None to learn one for each.
    discount
        The discount of every label, or None to learn one for each.
    stop
        The probability that the base distribution leaves a node on the frontier, or None to learn
        one for each label.
    start
        The probability that a node starts out cut: 1 for single rules, 0 for whole trees.
    min_uses
        A fragment with fewer uses than this, on average, is left out of the parser's grammar.
    decoder
        ``"mer"``, ``"mpt"``, ``"mpd"`` or ``"viterbi"``. It may be changed after fitting, as may
        the next two.
    n_draws
        How many derivations MPD and MPT sample.
    threshold
        The parser ignores an anchored rule whose probability under the plain PCFG is below this.
    horizontal
        How many earlier siblings a node added by binarisation remembers.
    vertical
        1 leaves labels as they are, 2 marks each phrase with its parent, and so on.
    min_count
        A word seen less often is replaced by its class.
    warm_start
        Whether another ``fit`` to the same trees continues the chains for ``n_sweeps`` more. The
        grammar then averages states from those sweeps.
    n_jobs
        How many chains to run at a time, or -1 for one to a core. The result is the same.
    progress
        Whether to show progress bars.
    random_state
        A seed or a generator.

    Attributes
    ----------
    fragments_
        The average number of uses of each fragment, commonest first. Fragments are binarised, and
        are tuples such as ``("PP", ("IN", "of"), ("NP",))``.
    strength_
        Each label's concentration, in the last state of the last chain.
    discount_
        Each label's discount, in that state.
    stop_
        Each label's stop probability, in that state.
    log_joint_
        For each sweep of the last chain, the log probability of the derivations and seating.
    acceptance_
        For each sweep of the last chain, the share of proposals accepted.
    treebank_
        The binarised trees.
    grammar_
        The refined PCFG that stands in for the fragments.

    Examples
    --------
    >>> trees = [Tree.fromstring("(S (N dogs) (VP (V chase) (N cats)))")] * 2
    >>> model = TreeSubstitutionGrammar(n_sweeps=10, random_state=0).fit(trees)
    >>> print(model.parse(["cats", "chase", "dogs"]))
    (S (N cats) (VP (V chase) (N dogs)))
    """

    def __init__(
        self,
        *,
        sampler: str = "blocked",
        n_sweeps: int = 50,
        n_chains: int = 8,
        n_samples: int = 5,
        strength: float | None = None,
        discount: float | None = None,
        stop: float | None = None,
        start: float = 0.25,
        min_uses: float = 0.1,
        decoder: str = "mer",
        n_draws: int = 1000,
        threshold: float = 1e-4,
        horizontal: int = 1,
        vertical: int = 2,
        min_count: int = 2,
        warm_start: bool = False,
        n_jobs: int | None = None,
        progress: bool = False,
        random_state: Seed = None,
    ) -> None:
        self.sampler = sampler
        self.n_sweeps = n_sweeps
        self.n_chains = n_chains
        self.n_samples = n_samples
        self.strength = strength
        self.discount = discount
        self.stop = stop
        self.start = start
        self.min_uses = min_uses
        self.decoder = decoder
        self.n_draws = n_draws
        self.threshold = threshold
        self.horizontal = horizontal
        self.vertical = vertical
        self.min_count = min_count
        self.warm_start = warm_start
        self.n_jobs = n_jobs
        self.progress = progress
        self.random_state = random_state

    def fit(self, trees: Iterable[Tree], y: None = None) -> "TreeSubstitutionGrammar":
        """Sample derivations of some ``nltk.Tree`` objects."""
        self._check_settings()
        bank = Treebank(
            trees, min_count=self.min_count, horizontal=self.horizontal, vertical=self.vertical
        )
        run = start_or_continue(self, lambda: self._start(bank), bank.contents(), FREE_SETTINGS)
        with run.advancing():
            samples = side_by_side(self._extend, run.state, self.n_jobs)
        last = run.state[len(samples) - 1]
        bank, state = last.chain.treebank, last.chain.state
        inventory = Inventory(bank)
        for sample in [sample for own in samples for sample in own] or [take_sample(state)]:
            inventory.add(sample)  # there are no samples after an early Ctrl-C
        levels, stop = state.restaurants.levels, np.exp(state.stops["log_stop"])
        self.strength_, self.discount_, self.stop_ = (
            dict(zip(bank.labels, values.tolist(), strict=True))
            for values in (levels["concentration"], levels["discount"], stop)
        )
        last.chain.suspend()
        self.log_joint_, self.acceptance_ = last.log_joint, np.array(last.acceptance)
        self.treebank_, self.grammar_ = bank, inventory.grammar(self.min_uses)
        self.fragments_ = inventory.fragments()
        self._parsing_seed = int(deepcopy(last.chain.rng).integers(2**63))
        return self

    def _start(self, bank: Treebank) -> list[_History]:
        settings = {name: getattr(self, name) for name in ("strength", "discount", "stop", "start")}
        histories = []
        for rng in generators(self.random_state, self.n_chains):
            histories.append(_History(Chain(bank, **settings, random_state=rng)))
            histories[-1].chain.suspend()
        return histories

    def _extend(self, history: _History) -> list[Sample]:
        """Run a chain on, and return its samples."""
        chain, done, samples = history.chain, len(history.log_joint), []
        end = done + self.n_sweeps
        kept = set(np.linspace(end - 1, max(done, end // 2), self.n_samples, dtype=int))

        def sweep(number: int) -> float:
            history.acceptance.append(chain.sweep(self.sampler))
            if number in kept:
                samples.append(take_sample(chain.state))
            return chain.log_joint()

        history.log_joint = run_sweeps(
            sweep, self.n_sweeps, earlier=history.log_joint, progress=self.progress
        )
        chain.suspend()
        return samples

    def parse(self, tokens: Sequence[str]) -> Tree:
        """Return a tree over exactly these tokens. The same tokens always get the same tree."""
        check_is_fitted(self)
        self._check_settings()
        tokens, bank = check_sentence(tokens), self.treebank_
        if (forest := bank.forest(tokens, self.threshold)) is not None:
            rng = np.random.default_rng(self._parsing_seed)
            edges = decode(self.decoder, self.grammar_, forest, self.n_draws, rng)
            if edges is not None:
                return bank.tree(forest, edges, tokens)
        return bank.parse(tokens)

    def _check_settings(self) -> None:
        check_choice("sampler", self.sampler, SAMPLERS)
        check_choice("decoder", self.decoder, DECODERS)
        for name in ("n_sweeps", "n_chains", "n_samples", "n_draws"):
            check_count(name, getattr(self, name), minimum=1)
        check_number("min_uses", self.min_uses, 0)
        check_number("threshold", self.threshold, 0, 1)
