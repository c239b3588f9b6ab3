"""Finding words with an adaptor grammar, and voting over its samples (chapter 17)."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from npb_lib._core.validation import Seed, check_count, in_fixed_order
from npb_lib.adaptor_grammars.chain import AdaptorChain, Parses, Problem, read_utterances
from npb_lib.adaptor_grammars.voting import cut_by_majority
from npb_lib.adaptor_grammars.word_grammars import word_grammar
from npb_lib.fitting import run_sweeps, side_by_side, spawn_rngs, start_or_continue
from npb_lib.segmentation._stream import Stream, Symbols
from npb_lib.segmentation.segmenter import Segmenter

#: After burn-in, one sweep in this many gives a sample for the vote.
THINNING = 5


@dataclass
class Voter:
    """A chain, and how many of its samples start a word at each place."""

    chain: AdaptorChain
    votes: np.ndarray
    n_samples: int = 0


def word_starts(parses: Parses) -> np.ndarray:
    """Return whether a word of any kind starts at each place, under a grammar of words."""
    names = parses.grammar.adaptors
    return parses.starts("Word", *(name for name in names if name.startswith("Function")))


def majority(stream: Stream, votes: np.ndarray, n_samples: int) -> list[list[Symbols]]:
    """Return the words of each utterance, given the votes for a word's start at each place."""
    places = iter(np.split(votes, stream.edges + 1)[1:])
    return [
        cut_by_majority(utterance, next(places)[1:-1].tolist(), n_samples) if utterance else []
        for utterance in stream.utterances
    ]


class AdaptorSegmenter(Segmenter):
    """Words are grouped into collocations and, if the vowels are known, made of syllables.

    The grammars are those of :func:`~npb_lib.adaptor_grammars.word_grammar`. Every concentration
    and discount is learnt. An utterance may have up to 500 symbols.

    Parameters
    ----------
    vowels
        The symbols that can be the heart of a syllable, as a string or a list. Every word then
        has one, but for an utterance with none, which is one word.
    n_levels
        How many levels of collocations stand over the words: by default three with ``vowels``,
        and one without.
    function_words
        Whether, with ``vowels``, a collocation may begin with words of one syllable that have a
        lexicon of their own. That suits languages with articles and prepositions before the noun.
    n_sweeps
        How many times each chain redraws each utterance and each table's label.
    n_chains
        How many chains to run. The result has each boundary that most of their samples have,
        counting every fifth sweep of the second half.
    n_jobs
        How many chains to run at a time, or -1 for one on each core. The result is the same.
    warm_start
        Whether ``fit`` continues the last fit's chains on the same text, adding to their votes.
    progress
        Whether to show a progress bar.
    random_state
        A seed or a generator.

    Attributes
    ----------
    segmentation_
        The words of each utterance: strings, or tuples if it was a list of symbols.
    lexicon_
        How often each word occurs there, as a :class:`collections.Counter`.
    log_joint_
        The log probability of the text and the first chain's sample, after each sweep.
    traces_
        The same for each chain.

    Examples
    --------
    >>> animals = ["dog", "cat", "fox", "hen", "pig", "ram"]
    >>> text = [a + b + c for a in animals for b in animals for c in animals]
    >>> model = AdaptorSegmenter(vowels="aeiou", n_sweeps=50, random_state=0)
    >>> model.fit(text).segment(["catfoxdog"])
    [['cat', 'fox', 'dog']]
    """

    def __init__(
        self,
        vowels: Iterable[Hashable] | None = None,
        *,
        n_levels: int | None = None,
        function_words: bool = True,
        n_sweeps: int = 100,
        n_chains: int = 5,
        n_jobs: int | None = None,
        warm_start: bool = False,
        progress: bool = False,
        random_state: Seed = None,
    ) -> None:
        self.vowels, self.n_levels, self.n_sweeps = vowels, n_levels, n_sweeps
        self.function_words = function_words
        self.n_chains, self.n_jobs, self.warm_start = n_chains, n_jobs, warm_start
        self.progress, self.random_state = progress, random_state

    def fit(self, utterances: Any, y: None = None) -> Self:
        """Segment unspaced strings, or lists of symbols."""
        n_sweeps = check_count("n_sweeps", self.n_sweeps, minimum=1)
        stream = read_utterances(utterances)
        run = start_or_continue(self, lambda: (self._voters(stream), n_sweeps), stream.utterances)
        voters, n_first = run.state  # a warm start needs no more burn-in

        def advance(voter: Voter) -> Voter:
            def sweep(number: int) -> float:
                log_joint = voter.chain.sweep()
                if number >= n_first // 2 and (n_first - 1 - number) % THINNING == 0:
                    voter.votes += word_starts(voter.chain)
                    voter.n_samples += 1
                return log_joint

            chain = voter.chain
            chain.trace = run_sweeps(sweep, n_sweeps, earlier=chain.trace, progress=self.progress)
            chain.shrink()
            return voter

        with run.advancing():
            voters = side_by_side(advance, voters, self.n_jobs)
        self._chains = [voter.chain for voter in voters]
        self.traces_ = [chain.trace for chain in self._chains]
        self.log_joint_ = self.traces_[0]
        votes = np.sum([voter.votes for voter in voters], axis=0)
        n_samples = sum(voter.n_samples for voter in voters)
        if not n_samples:  # interrupted early
            votes, n_samples = word_starts(self._chains[0]), 1
        self.segmentation_ = majority(stream, votes, n_samples)
        self.lexicon_ = Counter(word for words in self.segmentation_ for word in words)
        return self

    def segment(self, utterances: Any) -> list[list[Symbols]]:
        """Return the words of each new utterance, without learning from it.

        The likeliest tree under each chain's last sample has a vote. Symbols that were never seen
        are welcome, and count as consonants unless ``vowels`` has them.
        """
        check_is_fitted(self, "segmentation_")
        stream = read_utterances(utterances, self._chains[0].grammar)
        self._check_symbols(stream)
        ballots = [word_starts(chain.parse(stream)[0]) for chain in self._chains]
        return majority(stream, np.sum(ballots, axis=0), len(ballots))

    def _voters(self, stream: Stream) -> list[Voter]:
        rngs = spawn_rngs(self.random_state, check_count("n_chains", self.n_chains, minimum=1))
        classes = None if self.vowels is None else {"vowel": self._vowels(stream)}
        n_levels = (3 if classes else 1) if self.n_levels is None else self.n_levels
        grammar = word_grammar(n_levels, bool(classes), bool(classes and self.function_words))
        problem = Problem(grammar, classes, stream)
        n_places = len(stream.symbols)
        return [Voter(AdaptorChain(problem, rng), np.zeros(n_places, np.int32)) for rng in rngs]

    def _vowels(self, stream: Stream) -> list[Hashable]:
        if not isinstance(self.vowels, Iterable):
            raise TypeError(f"vowels must be a string or a list of symbols, not {self.vowels!r}.")
        vowels = list(in_fixed_order(self.vowels))
        if not any(vowel in stream.alphabet for vowel in vowels):
            raise ValueError(
                f"None of the vowels {vowels} occurs in the text, whose symbols include "
                f"{list(stream.alphabet)[:10]}. Pass vowels=None to do without syllables."
            )
        for vowel in vowels:
            if set(map(type, stream.utterances)) == {str} and len(str(vowel)) != 1:
                raise ValueError(
                    f"The vowel {vowel!r} is not one character, and each character of a string is "
                    "a symbol. To use longer symbols, give each utterance as a list of them."
                )
        return vowels
