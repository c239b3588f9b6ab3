"""What all parsers share, and the PCFG that is read straight off a treebank (chapter 13)."""

from collections.abc import Iterable, Sequence
from copy import deepcopy

import numpy as np
from nltk import Tree
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from npb_lib._core.validation import Seed, as_rng, check_token_lists, in_fixed_order
from npb_lib.fitting import spawn_rngs
from npb_lib.grammars._arguments import check_sentence, check_trees
from npb_lib.grammars.chart.cky import fill_chart
from npb_lib.grammars.scoring import bracket_f1, words_of
from npb_lib.grammars.treebank import Treebank


class Parser(BaseEstimator):
    """A grammar that is fitted to trees, and then parses."""

    treebank_: Treebank

    def parse(self, tokens: Sequence[str]) -> Tree:
        """Return a tree over exactly these tokens, in the labels of the training trees."""
        check_is_fitted(self)
        return self.treebank_.parse(tokens)

    def predict(self, sentences: Iterable[Sequence[str]]) -> list[Tree]:
        """Parse each of some lists of tokens."""
        return self._parse_all("sentences", check_token_lists("sentences", sentences))

    def score(self, trees: Iterable[Tree], y: None = None) -> float:
        """Parse the words of some trees, and return the bracket F1 against those trees."""
        trees = check_trees("trees", in_fixed_order(trees))
        return bracket_f1(trees, self._parse_all("trees", [words_of(tree) for tree in trees]))

    def _parse_all(self, name: str, sentences: list[list]) -> list[Tree]:
        """Check every sentence before spending time on any."""
        checked = [check_sentence(tokens, f"{name}[{n}]") for n, tokens in enumerate(sentences)]
        return [self.parse(tokens) for tokens in checked]


def generators(random_state: Seed, count: int) -> list[np.random.Generator]:
    """Return a generator for each chain or grammar. The first is the same whatever their number."""
    first = as_rng(random_state)
    return [first, *spawn_rngs(deepcopy(first), count - 1)]


class TreebankPCFG(Parser):
    """Rule probabilities by relative frequency, and the most probable tree by CKY.

    Parameters
    ----------
    horizontal
        How many earlier siblings a node added by binarisation remembers.
    vertical
        1 leaves labels as they are, 2 marks each phrase with its parent, and so on.
    min_count
        A word seen less often is replaced by its class.

    Attributes
    ----------
    treebank_
        The :class:`~npb_lib.grammars.treebank.Treebank`, with the rules and their probabilities.

    Examples
    --------
    >>> trees = [Tree.fromstring("(S (N dogs) (VP (V chase) (N cats)))")]
    >>> model = TreebankPCFG(min_count=1).fit(trees)
    >>> print(model.parse(["cats", "chase", "dogs"]))
    (S (N cats) (VP (V chase) (N dogs)))
    >>> round(float(np.exp(model.log_prob(["cats", "chase", "dogs"]))), 3)
    0.25
    """

    def __init__(self, *, horizontal: int = 1, vertical: int = 2, min_count: int = 2) -> None:
        self.horizontal = horizontal
        self.vertical = vertical
        self.min_count = min_count

    def fit(self, trees: Iterable[Tree], y: None = None) -> "TreebankPCFG":
        """Count the rules of some ``nltk.Tree`` objects."""
        self.treebank_ = Treebank(trees, **self.get_params())
        return self

    def log_prob(self, tokens: Sequence[str]) -> float:
        """Return the log weight of all trees of a sentence, or ``-inf`` if it has none.

        This is a probability if ``min_count`` is 1 and every word is known. Otherwise words also
        borrow weight from their classes, and the total over sentences is not exactly 1.
        """
        check_is_fitted(self)
        bank = self.treebank_
        chart = fill_chart(bank.rules, bank.lexicon.readings(check_sentence(tokens)))
        total = chart.inside[bank.rules.root, 0, -1]
        return float(np.log(total) + chart.scale[0, -1]) if total else -np.inf
