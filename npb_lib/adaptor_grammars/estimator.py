"""Fitting any adaptor grammar to a text (chapter 17)."""

from collections import Counter
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any, Self

from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from npb_lib._core.text import read_text
from npb_lib._core.validation import Seed, as_rng, check_count
from npb_lib.adaptor_grammars.chain import AdaptorChain, Problem, read_utterances
from npb_lib.adaptor_grammars.rules import ARROW, GrammarError
from npb_lib.fitting import start_or_continue
from npb_lib.segmentation._stream import Stream, Symbols


class AdaptorGrammar(BaseEstimator):
    """A context-free grammar in which some symbols remember the subtrees that they have produced.

    Each adapted symbol has a Pitman-Yor restaurant, whose base distribution is its own rules.
    An utterance may have up to 500 symbols.

    Parameters
    ----------
    grammar
        The rules as text, or the :class:`pathlib.Path` of a file. Each line is
        ``[weight [discount [concentration]]] Parent --> Child ...``, and the first parent is the
        start symbol. The weight, 1 by default, is the rule's pseudocount in a Dirichlet prior. A
        discount of 1 means that the parent is not adapted. A discount or concentration that is
        given stays fixed, and the others are learnt. A line that begins with ``#`` is a comment.
        ``Parent --> <any>`` stands for one rule for each symbol.
    classes
        Names for sets of symbols. With ``{"vowel": "aeiou"}``, a rule's only child may be
        ``<vowel>`` or ``<not-vowel>``.
    n_sweeps
        How many times to redraw each utterance and each table's label.
    warm_start
        Whether ``fit`` continues the last fit's chain on the same text.
    progress
        Whether to show a progress bar.
    random_state
        A seed or a generator.

    Attributes
    ----------
    restaurants_
        For each adapted symbol, its ``customers``, ``tables``, ``concentration`` and ``discount``.
    log_joint_
        The log probability of the text and the sample, after each sweep.
    acceptance_rate_
        The share of utterances whose proposal the last sweep accepted.

    Examples
    --------
    >>> grammar = '''
    ...     1 1 Words --> Word
    ...     1 1 Words --> Word Words
    ...     1 0 1 Word --> Letters
    ...     1 1 Letters --> Letter
    ...     1 1 Letters --> Letter Letters
    ...     1 1 Letter --> <any>
    ... '''
    >>> animals = ["dog", "cat", "horse", "sheep", "mouse"]
    >>> text = [a + b + c for a in animals for b in animals for c in animals]
    >>> model = AdaptorGrammar(grammar, random_state=0).fit(text)
    >>> print(model.parse(["catdog"])[0])
    (Words (Word c a t) (Word d o g))
    >>> model.pieces("Word")["cat"]
    75
    """

    def __init__(
        self,
        grammar: str | PathLike,
        classes: Mapping[str, Any] | None = None,
        *,
        n_sweeps: int = 200,
        warm_start: bool = False,
        progress: bool = False,
        random_state: Seed = None,
    ) -> None:
        self.grammar, self.classes, self.n_sweeps = grammar, classes, n_sweeps
        self.warm_start, self.progress, self.random_state = warm_start, progress, random_state

    def fit(self, utterances: Any, y: None = None) -> Self:
        """Sample a tree for each unspaced string, or list of symbols."""
        n_sweeps = check_count("n_sweeps", self.n_sweeps, minimum=1)
        stream = read_utterances(utterances)
        run = start_or_continue(self, lambda: self._start(stream), stream.utterances)
        chain = run.state
        self.log_joint_ = run.extend(lambda _: chain.sweep(), n_sweeps, progress=self.progress)
        chain.shrink()
        self.restaurants_, self.acceptance_rate_ = chain.restaurants(), chain.acceptance_rate
        self._chain = chain
        return self

    def start(self, utterances: Any) -> AdaptorChain:
        """Return a Markov chain such as ``fit`` runs, to step through one sweep at a time."""
        return self._start(read_utterances(utterances))

    def trees(self, show: Iterable[str] | None = None) -> list[Any]:
        """Return the last sample's :class:`nltk.Tree` for each training utterance.

        Below the root, a tree has the nodes of the symbols in ``show``: by default, the adapted.
        """
        check_is_fitted(self)
        return self._chain.trees(show)

    def pieces(self, symbol: str) -> Counter[Symbols]:
        """Count the strings that a nonterminal produces in the last sample's trees."""
        counts: Counter[Symbols] = Counter()
        for tree, utterance in zip(self.trees(symbol), self._chain.stream.utterances, strict=True):
            join: Any = "".join if isinstance(utterance, str) else tuple
            nodes = tree.subtrees(lambda node: len(node) and node.label() == symbol)
            counts.update(join(node.leaves()) for node in nodes)
        return counts

    def parse(self, utterances: Any, show: Iterable[str] | None = None) -> list[Any]:
        """Return the likeliest tree of each new utterance, without learning from it.

        ``show`` is as for :meth:`trees`. ``<any>`` also produces symbols that were never seen.
        """
        stream = self._read(utterances)
        return self._chain.parse(stream)[0].trees(show)

    def score(self, utterances: Any, y: None = None) -> float:
        """Return the log probability of new utterances, for each symbol, with the counts frozen."""
        stream = self._read(utterances)
        if not any(stream.utterances):
            raise ValueError("There is nothing to score: no utterance has a symbol.")
        log_ps = self._chain.parse(stream, best=False)[1]
        return float(log_ps.sum() / sum(map(len, stream.utterances)))

    def _read(self, utterances: Any) -> Stream:
        check_is_fitted(self)
        return read_utterances(utterances, self._chain.grammar)

    def _start(self, stream: Stream) -> AdaptorChain:
        text = read_text(self.grammar) if isinstance(self.grammar, PathLike) else self.grammar
        if not isinstance(text, str):
            raise TypeError(f"grammar must be a string or a Path, not a {type(text).__name__}.")
        if len(text.split()) == 1 and ARROW not in text:
            raise GrammarError(f"{text!r} is not a rule. To read a file, pass Path({text!r}).")
        try:
            return AdaptorChain(Problem(text, self.classes, stream), as_rng(self.random_state))
        except GrammarError as error:
            if isinstance(self.grammar, PathLike):
                raise GrammarError(f"{self.grammar}: {error}") from None
            raise
