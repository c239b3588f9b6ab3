"""A small tree substitution grammar, for treebanks whose true fragments are known."""

from collections.abc import Mapping

import numpy as np

from npb_lib._core.validation import Seed, as_rng, check_count
from npb_lib.grammars.substitution.fragments import Fragment, as_fragment

_PHRASES = {
    "(S (NP) (VP))": 1.0,
    "(NP (D) (N))": 0.65,
    "(NP she)": 0.1,
    "(NP he)": 0.1,
    "(NP (NP (D the) (N price)) (PP (P of) (NP)))": 0.15,
    "(VP (V) (NP))": 0.5,
    "(VP (VP (V put) (NP)) (PP (P on) (NP)))": 0.25,
    "(VP (V kicked) (NP (D the) (N bucket)))": 0.15,
    "(VP (V spilled) (NP (D the) (N beans)))": 0.1,
}
_WORDS = {
    "D": ["the", "a", "every"],
    "N": ["book", "table", "ball", "bucket", "lamp", "shelf", "cup", "chair"],
    "V": ["saw", "kicked", "found", "liked", "forgot"],
}


def idiom_grammar() -> dict[Fragment, float]:
    """Return the probability of each fragment of a grammar with four set phrases."""
    words = {(tag, word): 1 / len(own) for tag, own in _WORDS.items() for word in own}
    return {as_fragment(text): probability for text, probability in _PHRASES.items()} | words


def draw_trees(
    grammar: Mapping[Fragment, float], n_trees: int, root: str = "S", random_state: Seed = None
) -> list[Fragment]:
    """Draw trees by substituting a random fragment at each frontier node, until none is left.

    >>> draw_trees({("S", ("N",), ("V", "bark")): 1.0, ("N", "dogs"): 1.0}, 1)
    [('S', ('N', 'dogs'), ('V', 'bark'))]
    """
    rng = as_rng(random_state)

    def complete(node: Fragment) -> Fragment:
        if len(node) == 1:
            options = [fragment for fragment in grammar if fragment[0] == node[0]]
            weights = np.array([grammar[fragment] for fragment in options])
            if not np.isclose(weights.sum(), 1):
                raise ValueError(f"The fragments of {node[0]} add up to {weights.sum()}, not 1.")
            node = options[rng.choice(len(options), p=weights / weights.sum())]
        return (node[0], *(c if isinstance(c, str) else complete(c) for c in node[1:]))

    return [complete((root,)) for _ in range(check_count("n_trees", n_trees))]
