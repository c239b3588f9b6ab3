"""Synthetic treebanks, drawn from a PCFG or from the HDP-PCFG's prior (chapter 13)."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from nltk import PCFG, Nonterminal, Tree

from npb_lib._core.validation import Seed, as_rng, check_concentration, check_count, check_positive

#: A grammar may grow a tree for ever. One that passes this many nodes is thrown away.
MAX_NODES = 200
#: How many trees in a row may be thrown away before giving up.
MAX_TRIES = 1000

Expansion = Sequence[Nonterminal | str]


def draw_trees(grammar: str, n_trees: int, random_state: Seed = None) -> list[Tree]:
    """Draw trees of up to ``MAX_NODES`` nodes from a PCFG that is written as nltk writes it.

    The symbol ``X_2`` is a subsymbol of ``X``, and only ``X`` is shown in the trees.

    >>> print(*draw_trees("S -> X_1 X_2 [1.0]\\n X_1 -> 'a' [1.0]\\n X_2 -> 'b' [1.0]", 1))
    (S (X a) (X b))
    """
    pcfg, rng = PCFG.fromstring(grammar), as_rng(random_state)

    def expand(symbol: Nonterminal) -> Expansion:
        if not (options := pcfg.productions(lhs=symbol)):
            raise ValueError(f"The grammar has no rule for {symbol}.")
        return options[_choose([rule.prob() for rule in options], rng)].rhs()

    return [_grow(pcfg.start(), expand) for _ in range(check_count("n_trees", n_trees))]


def synthetic_grammar(n_kinds: int = 4) -> str:
    """Return the test of Liang et al.: two words of one kind, with four words to a kind."""
    kinds = range(1, check_count("n_kinds", n_kinds, 1) + 1)
    lines = [f"S -> X_{i} X_{i} [{1 / n_kinds:.9f}]" for i in kinds]
    return "\n".join(lines + [f"X_{i} -> '{c}{i}' [0.25]" for i in kinds for c in "abcd"])


def draw_hdp_trees(
    words: Sequence[str],
    n_trees: int,
    *,
    alpha: float = 1.0,
    gamma: float = 1.0,
    eta: float = 0.1,
    random_state: Seed = None,
) -> list[Tree]:
    """Draw trees from one HDP-PCFG grammar, which is revealed only as far as they need it.

    The symbols are ``1``, ``2``, ... in the order of the stick, and ``1`` is the start. Each
    symbol's chance of branching is uniform, and trees of over ``MAX_NODES`` nodes are redrawn.

    >>> {tree.label() for tree in draw_hdp_trees(["a", "b"], 3, random_state=0)}
    {'1'}
    """
    rng, alpha = as_rng(random_state), check_concentration("alpha", alpha)
    gamma, eta = check_concentration("gamma", gamma), check_positive("eta", eta)
    if isinstance(words, str) or not len(words):
        raise ValueError("words must be a list of one or more words.")
    fractions: Mapping[int, float] = defaultdict(lambda: rng.beta(1, gamma))
    branches: Mapping[Nonterminal, float] = defaultdict(rng.random)
    emits: Mapping[Nonterminal, np.ndarray] = defaultdict(lambda: rng.dirichlet([eta] * len(words)))
    pairs: Mapping[Nonterminal, list[Expansion]] = defaultdict(list)

    def from_stick() -> Nonterminal:
        k = 1
        while rng.random() > fractions[k]:
            k += 1
        return Nonterminal(str(k))

    def expand(symbol: Nonterminal) -> Expansion:
        if rng.random() > branches[symbol]:
            return [words[_choose(emits[symbol], rng)]]
        earlier = pairs[symbol]
        copied = int(rng.random() * (len(earlier) + alpha))
        earlier.append(earlier[copied] if copied < len(earlier) else (from_stick(), from_stick()))
        return earlier[-1]

    return [_grow(Nonterminal("1"), expand) for _ in range(check_count("n_trees", n_trees))]


def _choose(probabilities: Sequence[float] | np.ndarray, rng: np.random.Generator) -> int:
    bounds = np.cumsum(probabilities)
    return int(bounds.searchsorted(rng.random() * bounds[-1], side="right"))


def _grow(start: Nonterminal, expand: Callable[[Nonterminal], Expansion]) -> Tree:
    def node(symbol: Nonterminal) -> Tree:
        waiting.append((symbol, Tree(symbol.symbol().partition("_")[0], [])))
        return waiting[-1][1]

    for _ in range(MAX_TRIES):
        waiting: list[tuple[Nonterminal, Tree]] = []
        tree = node(start)
        for _ in range(MAX_NODES):
            symbol, parent = waiting.pop()
            parent.extend(c if isinstance(c, str) else node(c) for c in expand(symbol))
            if not waiting:
                return tree
    raise ValueError(f"This grammar hardly ever stops within {MAX_NODES} nodes.")
