"""The estimator that learns a tree substitution grammar from a treebank, and parses with it."""

from collections.abc import Iterable, Sequence

import numpy as np
from nltk import Tree
from sklearn.utils.validation import check_is_fitted

from npb_lib._core.validation import Seed, as_rng, check_choice, check_count, check_number
from npb_lib.fitting import run_sweeps
from npb_lib.grammars.pcfg import Parser
from npb_lib.grammars.substitution.chain import SAMPLERS, Chain
from npb_lib.grammars.substitution.decoders import DECODERS, decode
from npb_lib.grammars.substitution.inventory import Inventory
from npb_lib.grammars.treebank import Treebank, check_sentence


class TreeSubstitutionGrammar(Parser):
    """Tree fragments under a Pitman-Yor prior (Cohn, Blunsom and Goldwater, 2010).

    Parameters
    ----------
    sampler
        ``"blocked"`` resamples a tree at a time, and ``"local"`` a node at a time.
    n_sweeps, n_chains
        How many passes each chain makes over the treebank, and how many chains to run.
    n_samples
        How many states of each chain to average, spread over its second half.
    discount, strength, stop
        A number that every label shares, or None to learn one for each label. ``stop`` is the
        probability that the base distribution leaves a node on the frontier.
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
    horizontal, vertical, min_count
        As for :class:`~npb_lib.grammars.pcfg.TreebankPCFG`.

    Attributes
    ----------
    fragments_
        The average number of uses of each fragment, commonest first. Fragments are binarised, and
        are tuples such as ``("PP", ("IN", "of"), ("NP",))``.
    discount_, strength_, stop_
        Each label's hyperparameters, in the last state of the last chain.
    log_joint_, acceptance_
        For each sweep of the last chain, the log probability of the derivations and seating, and
        the share of proposals accepted.
    treebank_, grammar_
        The binarised trees, and the refined PCFG that stands in for the fragments.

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
        n_sweeps: int = 200,
        n_chains: int = 4,
        n_samples: int = 5,
        discount: float | None = None,
        strength: float | None = None,
        stop: float | None = None,
        start: float = 0.25,
        min_uses: float = 0.1,
        decoder: str = "mer",
        n_draws: int = 1000,
        threshold: float = 1e-4,
        horizontal: int = 1,
        vertical: int = 2,
        min_count: int = 2,
        progress: bool = False,
        random_state: Seed = None,
    ) -> None:
        self.sampler = sampler
        self.n_sweeps = n_sweeps
        self.n_chains = n_chains
        self.n_samples = n_samples
        self.discount = discount
        self.strength = strength
        self.stop = stop
        self.start = start
        self.min_uses = min_uses
        self.decoder = decoder
        self.n_draws = n_draws
        self.threshold = threshold
        self.horizontal = horizontal
        self.vertical = vertical
        self.min_count = min_count
        self.progress = progress
        self.random_state = random_state

    def fit(self, trees: Iterable[Tree], y: None = None) -> "TreeSubstitutionGrammar":
        """Sample derivations of some ``nltk.Tree`` objects."""
        self._check_settings()
        rng = as_rng(self.random_state)
        bank = Treebank(
            trees, min_count=self.min_count, horizontal=self.horizontal, vertical=self.vertical
        )
        inventory = Inventory(bank)
        for _ in range(self.n_chains):
            chain = self._run_chain(inventory, rng)
            if len(self.log_joint_) < self.n_sweeps:  # Ctrl-C
                break
        if inventory.n_samples == 0:
            inventory.add(chain.state)
        levels = chain.state.restaurants.levels
        self.discount_, self.strength_, self.stop_ = (
            dict(zip(bank.labels, values.tolist(), strict=True))
            for values in (
                levels["discount"],
                levels["concentration"],
                np.exp(chain.state.stops["log_stop"]),
            )
        )
        self.treebank_, self.grammar_ = bank, inventory.grammar(self.min_uses)
        self.fragments_ = inventory.fragments()
        self._parsing_seed = int(rng.integers(2**63))
        return self

    def _run_chain(self, inventory: Inventory, rng: np.random.Generator) -> Chain:
        settings = {name: getattr(self, name) for name in ("discount", "strength", "stop", "start")}
        chain = Chain(inventory.treebank, **settings, random_state=rng)
        kept = set(np.linspace(self.n_sweeps - 1, self.n_sweeps // 2, self.n_samples, dtype=int))
        accepted = []

        def sweep(number: int) -> float:
            accepted.append(chain.sweep(self.sampler))
            if number in kept:
                inventory.add(chain.state)
            return chain.log_joint()

        self.log_joint_ = run_sweeps(sweep, self.n_sweeps, progress=self.progress)
        self.acceptance_ = np.array(accepted)
        return chain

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
