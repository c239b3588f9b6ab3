"""A language model with a restaurant for every context, of any length (chapter 19)."""

import copy
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from npb_lib._core.validation import Seed, as_rng, check_number, check_token_lists, is_missing
from npb_lib.memoizer._state import Memoizer, copy_into, make_memoizer
from npb_lib.memoizer._tree import find_chain
from npb_lib.memoizer.seating import read
from npb_lib.vocabulary import END, UNK, UNKNOWN, Vocabulary, encode_tokens, given_vocabulary

#: The most symbols that one model reads, at about 250 bytes each.
MAX_SYMBOLS = 10_000_000
MAX_DISCOUNTS = 50


class Link(NamedTuple):
    """A restaurant on the present chain: see :meth:`SequenceMemoizer.chain`.

    ``length`` is that of its context, and ``distribution`` is its prediction.
    """

    length: int
    discount: float
    customers: int
    tables: int
    distribution: np.ndarray


class SequenceMemoizer(BaseEstimator):
    """Wood and others' (2009) model: chapter 11's hierarchy, with no limit on the context.

    It reads a text once, predicting each symbol from all those before it and then seating it. A
    *text* is a string, bytes or a list of symbols. It may also be a list of sentences, which are
    read one after another with ``"</s>"`` after each.

    Any later text is read as a continuation, and the model learns from it as it goes. So its
    perplexity includes the gain from adapting, which chapter 11's models do not have.

    Parameters
    ----------
    concentration
        That of the empty context, 0 or more. Each longer context multiplies it by its discount.
    discounts
        The discounts for contexts of 0, 1, 2, ... symbols. Past the end of the list, ``m``
        symbols have the discount (m + 1) / (m + 2).
    vocabulary
        The symbols to model. By default, all 256 for bytes, or else those of the text and
        ``"<unk>"``. Any other symbol is read as ``"<unk>"``, or refused if that is not among them.
    random_state
        The seed.

    Attributes
    ----------
    vocabulary_
        Every symbol that the model can predict.
    log_probabilities_
        The natural log probability that each symbol of the last ``fit`` or ``partial_fit`` had,
        given those before it.
    n_restaurants_
        How many restaurants are kept: at most two for each symbol read.

    Examples
    --------
    >>> model = SequenceMemoizer(random_state=0).fit("to be or not to be or no")
    >>> model.vocabulary_[model.distribution().argmax()]
    't'
    >>> model.perplexity("t to be") < model.perplexity("eb ot t")
    True
    """

    def __init__(
        self,
        concentration: float = 1.0,
        discounts: Sequence[float] = (),
        *,
        vocabulary: Iterable[Hashable] | None = None,
        random_state: Seed = None,
    ) -> None:
        self.concentration = concentration
        self.discounts = discounts
        self.vocabulary = vocabulary
        self.random_state = random_state

    def fit(self, text: Any, y: None = None) -> Self:
        """Forget any earlier text, and read this one. ``y`` is there for scikit-learn."""
        concentration = check_number("concentration", self.concentration, 0, 1e8)
        if np.ndim(self.discounts) != 1 or len(self.discounts) > MAX_DISCOUNTS:
            raise ValueError(f"discounts must be a list of at most {MAX_DISCOUNTS} numbers.")
        discounts = [check_number("A discount", d, 0.01, 0.999) for d in self.discounts]
        symbols = _symbols(text)
        vocabulary = self._vocabulary(symbols)
        ids = _encode(vocabulary, symbols)
        self.vocabulary_, self._rng = vocabulary, as_rng(self.random_state)
        self._form = _form(symbols)
        self._settings = len(vocabulary), concentration, discounts
        self._memoizer = make_memoizer(len(ids), *self._settings)
        return self._learn(ids)

    def partial_fit(self, text: Any, y: None = None) -> Self:
        """Read on from the text so far. The vocabulary stays as the first text left it."""
        if not hasattr(self, "vocabulary_"):
            return self.fit(text)
        ids = self._continuation(text)
        if (needed := self._n_read() + len(ids)) >= len(self._memoizer.sizes):
            self._memoizer = self._copy(min(2 * needed, MAX_SYMBOLS))
        return self._learn(ids)

    def score_tokens(self, text: Any) -> np.ndarray:
        """Return each symbol's natural log probability. A copy reads them, so the model stays."""
        ids = self._continuation(text)
        return _read(self._copy(self._n_read() + len(ids)), ids, copy.deepcopy(self._rng))

    def score(self, text: Any, y: None = None) -> float:
        """Return the mean of :meth:`score_tokens`."""
        return float(self.score_tokens(text).mean())

    def perplexity(self, text: Any) -> float:
        """Return ``exp(-score(text))``. Lower is better."""
        return float(np.exp(-self.score(text)))

    def distribution(self) -> np.ndarray:
        """Return the probability that each symbol of ``vocabulary_`` comes next."""
        return self.chain()[-1].distribution

    def chain(self) -> list[Link]:
        """Follow the next prediction from the empty context to the whole text."""
        check_is_fitted(self, "vocabulary_")
        tree, restaurants = self._memoizer.tree, self._memoizer.restaurants
        buffer = self._memoizer.chain
        height = find_chain(tree, tree.state["here"][0], buffer)
        p, links = np.full(len(self.vocabulary_), 1 / len(self.vocabulary_)), []
        for context in buffer["restaurant"][:height][::-1]:
            at = tree.contexts[context]
            concentration, discount = restaurants.levels[context].item()
            customers, tables, _ = restaurants.totals[context].item()
            if customers:
                menu = tree.dishes[at.menu : at.menu + at.n_dishes]
                dishes = restaurants.slots[menu["slot"]]
                p = (concentration + discount * tables) * p
                p[menu["symbol"]] += dishes["customers"] - discount * dishes["tables"]
                p /= concentration + customers
            links.append(Link(int(at.length), discount, customers, tables, p))
        return links

    def _vocabulary(self, symbols: Sequence[Hashable]) -> Vocabulary:
        if self.vocabulary is not None:
            given = self.vocabulary
            words = list(given) if isinstance(given, str | bytes) else given
            return given_vocabulary(words, symbols, "text")
        if isinstance(symbols, bytes):
            return Vocabulary(range(256))
        return encode_tokens([list(symbols)], "text", reserved=[UNK])[0]

    def _continuation(self, text: Any) -> np.ndarray:
        """Refuse symbols of another kind, such as letters for words, which would all be unknown."""
        check_is_fitted(self, "vocabulary_")
        symbols = _symbols(text, self._n_read())
        if not all(symbol in self.vocabulary_ for symbol in symbols):
            if (form := _form(symbols)) != self._form:
                raise TypeError(f"The model was fitted on {self._form}, but text is {form}.")
            self.vocabulary_.check_kind(symbols, "text")
        return _encode(self.vocabulary_, symbols)

    def _n_read(self) -> int:
        tree = self._memoizer.tree
        return int(tree.contexts["length"][tree.state["here"][0]])

    def _copy(self, capacity: int) -> Memoizer:
        return copy_into(make_memoizer(capacity, *self._settings), self._memoizer)

    def _learn(self, ids: np.ndarray) -> Self:
        self.log_probabilities_ = _read(self._memoizer, ids, self._rng)
        self.n_restaurants_ = int(self._memoizer.tree.state["n_contexts"][0])
        return self


def _read(memoizer: Memoizer, ids: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    probabilities = np.empty(len(ids))
    read(memoizer, ids, probabilities, rng)
    return np.log(probabilities)


def _symbols(text: Any, n_read: int = 0) -> Sequence[Hashable]:
    """Return any form of text as one sequence."""
    if isinstance(text, Set | Mapping) or hasattr(text, "columns") or not np.iterable(text):
        raise TypeError(
            f"text must be a string, bytes, or a list of symbols or of sentences, "
            f"not a {type(text).__name__}."
        )
    symbols: Any = bytes(text) if isinstance(text, bytes | bytearray) else text
    if not isinstance(symbols, str | bytes):
        symbols = list(symbols)
        kinds = set(map(type, symbols))
        if any(issubclass(kind, Iterable) and not issubclass(kind, str | bytes) for kind in kinds):
            symbols = [
                word for words in check_token_lists("text", symbols) for word in (*words, END)
            ]
        elif 2 * sum(isinstance(s, str) and " " in s.strip() for s in symbols) > len(symbols):
            raise TypeError(
                "text is a list of strings with spaces in them, and each would be one symbol. "
                "Split each into a list of words, or join them all into one string."
            )
        if any(map(is_missing, set(symbols))):
            raise TypeError("text has a missing value, such as None or NaN. Remove it.")
    if not symbols:
        raise ValueError("text is empty. Pass at least one symbol.")
    if (total := n_read + len(symbols)) > MAX_SYMBOLS:
        raise ValueError(f"That makes {total:,} symbols, and the limit is {MAX_SYMBOLS:,}.")
    return symbols


def _form(symbols: Sequence[Hashable]) -> str:
    if isinstance(symbols, str):
        return "a string"
    return "bytes" if isinstance(symbols, bytes) else "a list"


def _encode(vocabulary: Vocabulary, symbols: Sequence[Hashable]) -> np.ndarray:
    ids = vocabulary.look_up(symbols)
    if (unknown := ids == UNKNOWN).any():
        if UNK not in vocabulary:
            place = int(unknown.argmax())
            raise ValueError(
                f"Symbol {place} of text, {symbols[place]!r}, is not in the vocabulary. "
                f"Add it, or add {UNK!r} to stand for all such symbols."
            )
        ids[unknown] = vocabulary.ids[UNK]
    return ids
