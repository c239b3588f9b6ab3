"""A small phrase-based translator, for comparing phrase tables."""

import heapq
import math
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import Any

from npb_lib._core.validation import check_count, check_number
from npb_lib.alignment.pairs import MAX_WORDS, Phrase
from npb_lib.alignment.translation.table import PhraseTable
from npb_lib.language_models.backoff import BackoffModel
from npb_lib.language_models.sentences import check_words
from npb_lib.vocabulary import END, START

#: The weights of each of the table's four log scores, and of the language model's.
TABLE_WEIGHT, LM_WEIGHT = 0.2, 0.5
#: What it costs to swap two phrases, and to copy a word that the table lacks.
SWAP_COST, COPY_COST = 0.6, 10.0
#: An extension is not tried if it promises to fall this far short of the best of its length.
MARGIN = 3.0

#: A score and the words that earn it.
Output = tuple[float, Phrase]
#: What a phrase promises, which is its score plus its fluency out of context; its score; its words.
Option = tuple[float, float, Phrase]


class Decoder:
    """Beam search from left to right. Two neighbouring phrases may change places.

    Parameters
    ----------
    table
        The phrase table.
    language_model
        A fitted model of the target language.
    word_bonus
        Added for each target word, since all the other scores favour short output.
    beam
        How many translations to keep of each beginning of the sentence.
    n_options
        How many translations to keep of each span.

    Examples
    --------
    >>> from npb_lib.alignment import WordAligner, draw_corpus
    >>> from npb_lib.language_models import KneserNeyLM
    >>> pairs = draw_corpus(500, random_state=0).pairs
    >>> english = KneserNeyLM().fit([target for _, target in pairs])
    >>> decoder = Decoder(WordAligner().fit(pairs).phrase_table_, english)
    >>> decoder.translate("juan vio una casa azul".split())
    ['john', 'saw', 'a', 'blue', 'house']
    """

    def __init__(
        self,
        table: PhraseTable,
        language_model: BackoffModel,
        *,
        word_bonus: float = 1.0,
        beam: int = 8,
        n_options: int = 5,
    ) -> None:
        self._table, self._model = table, language_model
        self._word_bonus = check_number("word_bonus", word_bonus)
        self._beam = check_count("beam", beam, minimum=1)
        self._n_options = check_count("n_options", n_options, minimum=1)
        self._longest = max([2, *(len(source) for source, _ in table)])
        self._word_score = lru_cache(500_000)(self._score_word)
        self._options = lru_cache(100_000)(self._find_options)

    def translate(self, sentence: Sequence[Hashable]) -> list[Any]:
        """Return the best translation that the search finds."""
        words = tuple(check_words("sentence", sentence))
        if len(words) > MAX_WORDS:
            raise ValueError(f"The sentence has {len(words)} words, and the limit is {MAX_WORDS}.")
        if START in words or END in words:
            raise ValueError(f"Remove {START} and {END} from the sentence.")
        # stacks[n] has translations of the first n words: the best for each way of ending.
        stacks: list[dict[Phrase, Output]] = [{} for _ in range(len(words) + 1)]
        stacks[0][(START,)[: self._model.order - 1]] = (0.0, ())
        best = [-math.inf] * len(stacks)
        for start in range(len(words)):
            kept = heapq.nlargest(self._beam, stacks[start].items(), key=lambda item: item[1][0])
            for stop in range(start + 1, min(start + self._longest, len(words)) + 1):
                for promise, gain, phrase in self._with_swaps(words[start:stop]):
                    for context, (score, output) in kept:
                        if score + promise < best[stop] - MARGIN:
                            break
                        fluency, ending = self._extend(context, phrase)
                        total = score + gain + fluency
                        if ending not in stacks[stop] or total > stacks[stop][ending][0]:
                            stacks[stop][ending] = total, output + phrase
                            best[stop] = max(best[stop], total)
        last = stacks[-1]
        return list(last[max(last, key=lambda end: last[end][0] + self._word_score(end, END))][1])

    def _score_word(self, context: Phrase, word: Hashable) -> float:
        return LM_WEIGHT * math.log(self._model.prob(word, context))

    def _extend(self, context: Phrase, phrase: Phrase) -> tuple[float, Phrase]:
        """Return the language model's score for more words, and the context that they leave."""
        total, order = 0.0, self._model.order
        for word in phrase:
            total += self._word_score(context, word)
            context = (*context, word)[len(context) + 1 >= order :]
        return total, context

    def _best(self, outputs: list[Output], n: int) -> list[Option]:
        options = [(score + self._extend((), words)[0], score, words) for score, words in outputs]
        return heapq.nlargest(n, options, key=lambda option: option[0])

    def _find_options(self, source: Phrase) -> list[Option]:
        options = []
        for target in self._table.translations(source)[: 4 * self._n_options]:
            adequacy = TABLE_WEIGHT * sum(map(math.log, self._table.scores(source, target)))
            options.append((adequacy + self._word_bonus * len(target), target))
        if not options and len(source) == 1:
            options.append((-COPY_COST, source))
        return self._best(options, self._n_options)

    def _with_swaps(self, source: Phrase) -> list[Option]:
        swapped = [
            (score + other_score - SWAP_COST, second + first)
            for cut in range(1, len(source))
            for _, score, first in self._options(source[:cut])[:2]
            for _, other_score, second in self._options(source[cut:])[:2]
        ]
        return self._options(source) + self._best(swapped, 2)
