"""What an n-gram model can do, whether it was fitted or read from a file (chapter 11)."""

import math
from collections.abc import Hashable, Iterable
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np
from scipy import sparse

from npb_lib._core.validation import Seed, as_rng, check_count, is_hashable
from npb_lib.language_models._arpa_writer import write_arpa
from npb_lib.language_models._matching import Matcher, make_matcher
from npb_lib.language_models._ngrams import EMPTY, NgramIndex
from npb_lib.language_models._table import BackoffTable, log_terms, score_matches
from npb_lib.language_models.sentences import END_ID, Symbols, check_words
from npb_lib.sampling import draw_index
from npb_lib.vocabulary import START, Vocabulary

_BUILT_ON_DEMAND = "_matcher", "_terms", "_menus"


class BackoffModel:
    """A probability for each n-gram that was seen, and a back-off weight for each context.

    Every sentence begins with ``"<s>"``, which is given, and ends with ``"</s>"``, which is
    predicted and counts as a token. The model adds both marks itself.

    A word outside ``vocabulary_`` is read as ``"<unk>"``, which is an ordinary word: it has the
    counts that the training text gives it, or failing that its share of the uniform base.
    """

    order: int
    vocabulary_: Vocabulary

    def prob(self, word: Hashable, context: Iterable[Hashable] = ()) -> float:
        """Return the probability that ``word`` follows the words of ``context``.

        Only the last ``order - 1`` of them matter. For the first words of a sentence, begin the
        context with ``"<s>"``; otherwise a short context asks the restaurant of that length.
        """
        return math.exp(self._scores(self._ids(word, context))[-1])

    def distribution(self, context: Iterable[Hashable] = ()) -> np.ndarray:
        """Return the probability of each word of ``vocabulary_`` after ``context``."""
        self._fitted()
        return self._distribution(self._symbols.encode_context(context))

    def score_tokens(self, sentences: Any) -> list[np.ndarray]:
        """Return an array for each sentence: the natural log probability of each of its tokens.

        It has one more entry than the sentence has words. The last is for ``"</s>"``.
        """
        scores, starts = self._token_scores(sentences)
        return [sentence[1:] for sentence in np.split(scores, starts[1:])]

    def score_samples(self, sentences: Any) -> np.ndarray:
        """Return the natural log probability of each sentence, with its end mark."""
        scores, starts = self._token_scores(sentences)
        return np.add.reduceat(scores, starts)

    def score(self, sentences: Any, y: None = None) -> float:
        """Return the mean log probability of a token, counting each sentence's end as one."""
        scores, starts = self._token_scores(sentences)
        return float(scores.sum() / (len(scores) - len(starts)))

    def perplexity(self, sentences: Any) -> float:
        """Return ``exp(-score(sentences))``. Lower is better."""
        return float(np.exp(-self.score(sentences)))

    def generate(
        self, start: Iterable[Hashable] = (), *, max_words: int = 100, random_state: Seed = None
    ) -> list[Any]:
        """Draw a sentence that begins with the words ``start``. Add at most ``max_words``."""
        self._fitted()
        rng = as_rng(random_state)
        start = check_words("start", start)
        ids = self._symbols.encode_context([START, *start])
        for _ in range(check_count("max_words", max_words)):
            word = draw_index(self._distribution(ids), rng)
            if word == END_ID:
                break
            ids.append(word)
        return [*start, *self.vocabulary_.decode(ids[1 + len(start) :])]

    def to_arpa(self, path: str | PathLike[str]) -> None:
        """Write an ARPA file, which gives the same probabilities as the model.

        A word that would not be read back as itself is refused, before anything is written.
        """
        index = self._fitted()
        write_arpa(path, self._symbols, index, self._table)

    def _keep(self, symbols: Symbols, index: NgramIndex, table: BackoffTable) -> None:
        self._symbols, self._index, self._table = symbols, index, table
        self.vocabulary_ = Vocabulary(symbols[:-1])
        for name in _BUILT_ON_DEMAND:
            vars(self).pop(name, None)

    def _fitted(self) -> NgramIndex:
        return self._index

    @cached_property
    def _matcher(self) -> Matcher:
        return make_matcher(self._index)

    @cached_property
    def _terms(self) -> np.ndarray:
        return log_terms(self._index, self._table)

    def _recent(self, ids: list[int]) -> list[int]:
        return ids[max(0, len(ids) - self._index.order + 1) :]

    def _ids(self, word: Hashable, context: Iterable[Hashable]) -> np.ndarray:
        self._fitted()
        if not is_hashable(word):
            raise TypeError(
                f"Pass one word and then its context, as in ('york', ['new']), not {word!r}. "
                "For whole sentences, use score_samples."
            )
        if word == START:
            raise ValueError(f"{START} is never predicted. It can only be part of a context.")
        recent = self._recent(self._symbols.encode_context(context))
        return np.array(recent + self._symbols.encode_context([word]), dtype=np.int32)

    def _scores(self, ids: np.ndarray) -> np.ndarray:
        scores = np.empty(len(ids))
        score_matches(self._terms, self._matcher.longest(ids), scores)
        return scores

    def _token_scores(self, sentences: Any) -> tuple[np.ndarray, np.ndarray]:
        """Return each token's score, which is 0 for a start mark, and where those marks are."""
        index = self._fitted()
        stream = self._symbols.encode_sentences(sentences, "sentences")
        starts = np.flatnonzero(stream == index.n_words)
        scores = self._scores(stream)
        scores[starts] = 0.0
        return scores, starts

    @cached_property
    def _menus(self) -> sparse.csr_array:
        """The id of the dish for each restaurant (row) and word (column)."""
        index = self._index
        places = (index.context[1:], index.last_words()[1:])
        dishes = np.arange(1, len(index.context), dtype=np.int32)
        return sparse.csr_array((dishes, places), shape=(index.n_contexts, index.n_words + 1))

    def _distribution(self, ids: list[int]) -> np.ndarray:
        index, menus = self._index, self._menus
        matches = self._matcher.longest(np.array(self._recent(ids), dtype=np.int32))
        chain = [matches[-1] if len(matches) else EMPTY]
        while chain[-1] != EMPTY:
            chain.append(index.suffix[chain[-1]])
        probabilities = self._table.probability[1 : 1 + index.n_words].copy()
        for restaurant in reversed(chain[:-1]):
            menu = slice(menus.indptr[restaurant], menus.indptr[restaurant + 1])
            probabilities *= self._table.backoff[restaurant]
            probabilities[menus.indices[menu]] = self._table.probability[menus.data[menu]]
        return probabilities
