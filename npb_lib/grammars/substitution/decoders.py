"""Four ways to choose a parse from a forest."""

import numpy as np

from npb_lib.grammars.chart.decoding import best_edges, sample, viterbi
from npb_lib.grammars.chart.inside_outside import inside, rule_posteriors
from npb_lib.grammars.chart.structures import Forest, Grammar
from npb_lib.grammars.substitution.inventory import SITE
from npb_lib.grammars.substitution.voting import commonest

DECODERS = ("viterbi", "mpd", "mpt", "mer")

#: What MER pays for a rule. Without it, MER would add unlikely unary rules for their few votes.
RULE_COST = 0.3


def decode(
    decoder: str, grammar: Grammar, forest: Forest, n_draws: int, rng: np.random.Generator
) -> np.ndarray | None:
    """Return the edges of the parse that one of the ``DECODERS`` chooses, or None if none fits."""
    if decoder == "viterbi":
        best = viterbi(grammar, forest)
        return None if best is None else best.edges
    below = inside(grammar, forest)
    if not np.isfinite(below.log_weight[-1]):
        return None
    if decoder == "mer":
        return best_edges(forest, rule_posteriors(grammar, forest, below) - RULE_COST)
    draws = sample(grammar, forest, below, n_draws, rng)
    if decoder == "mpt":
        items = forest.edges["parent"]
        votes = [items[draw.edges].tobytes() for draw in draws]
    else:
        votes = [draw.edges.tobytes() + (draw.subsymbols == SITE).tobytes() for draw in draws]
    return draws[votes.index(commonest(votes))].edges
