"""The nonparametric phrase aligner."""

from collections.abc import Sequence
from typing import Any, Self

from npb_lib._core.validation import (
    Seed,
    as_rng,
    check_choice,
    check_concentration,
    check_count,
    check_number,
)
from npb_lib.alignment.aligner import Aligner
from npb_lib.alignment.links import phrases_of
from npb_lib.alignment.pairs import check_pairs
from npb_lib.alignment.phrases._model import Settings, make_model
from npb_lib.alignment.phrases._samples import Samples
from npb_lib.alignment.phrases.chain import PhraseChain
from npb_lib.alignment.phrases.merging import merge_companions
from npb_lib.alignment.phrases.operators import OPERATORS
from npb_lib.alignment.translation.table import PhraseTable
from npb_lib.alignment.words.model import WordAligner
from npb_lib.fitting import run_sweeps

#: The probability of a longer phrase could be too small for a float.
MAX_PHRASE_LENGTH = 8


class PhraseAligner(Aligner):
    """Segments sentence pairs into linked phrases (DeNero, Bouchard-Côté and Klein 2008).

    A :class:`WordAligner` supplies the word translation tables of the base measure, and the start:
    the links that both of its directions chose, with every word a phrase of its own.

    Parameters
    ----------
    prior
        ``"dp"``, or ``"hdp"``, whose base measure also learns each language's phrases.
    alpha, gamma
        The concentration of the phrase pairs, and under the HDP that of each language's phrases.
        By default both are the number of different words in the two languages together.
    p_null
        The probability that a phrase has no partner.
    p_stop, p_end
        The probabilities that a phrase ends after a word, and a sentence after a phrase.
    distortion
        The factor that a pair pays for each word of its distance from the diagonal.
    max_phrase_length
        The most words on one side of a phrase pair, up to 8.
    operators
        Which of the five operators to use. Leave some out only to study the sampler.
    merge
        Whether, at every fifth sweep of the first half, to try joining phrase pairs that nearly
        always occur together. The operators alone seldom find an idiom of three words a side.
    n_sweeps
        The number of sweeps. Those of the second half are the samples.
    random_state, progress
        The seed, and whether to show a progress bar.

    Attributes
    ----------
    alignments_
        For each pair, the set of (source position, target position) that are in the same phrase
        pair in at least half of the samples.
    phrases_
        The last sample: for each pair, a list of (source start, source stop, target start, target
        stop). A null phrase has ``0, 0`` for the other side. A pair with an empty side has none.
    phrase_table_
        The mean count of each phrase pair over the samples.
    word_aligner_
        The fitted word aligner.
    log_joint_
        After each sweep, the log probability of the sentences, the alignments and the seating.

    Examples
    --------
    >>> from npb_lib.alignment import draw_corpus
    >>> model = PhraseAligner(random_state=0).fit(draw_corpus(500, random_state=0).pairs)
    >>> model.phrase_table_.translations(("sin", "embargo"))[0]
    ('however',)
    """

    def __init__(
        self,
        prior: str = "dp",
        *,
        alpha: float | None = None,
        gamma: float | None = None,
        p_null: float = 0.001,
        p_stop: float = 0.8,
        p_end: float = 0.1,
        distortion: float = 0.85,
        max_phrase_length: int = 5,
        operators: Sequence[str] = OPERATORS,
        merge: bool = True,
        n_sweeps: int = 100,
        random_state: Seed = None,
        progress: bool = False,
    ) -> None:
        self.prior = prior
        self.alpha = alpha
        self.gamma = gamma
        self.p_null = p_null
        self.p_stop = p_stop
        self.p_end = p_end
        self.distortion = distortion
        self.max_phrase_length = max_phrase_length
        self.operators = operators
        self.merge = merge
        self.n_sweeps = n_sweeps
        self.random_state = random_state
        self.progress = progress

    def fit(self, pairs: Any, targets: Any = None) -> Self:
        """Align ``pairs`` of token lists, or source sentences with their ``targets``."""
        self._settings(n_types=2)  # to refuse bad settings before any work is done
        n_sweeps = check_count("n_sweeps", self.n_sweeps, minimum=1)
        pairs = check_pairs(pairs, targets)
        words = WordAligner().fit(pairs)
        chain = self.make_chain(words)
        samples = Samples(chain.model)

        def one_sweep(number: int) -> float:
            chain.sweep(self.operators)
            if number >= n_sweeps // 2:
                samples.record(chain.spans)
            elif self.merge and number % 5 == 4:
                merge_companions(chain)
            return chain.log_joint()

        self.log_joint_ = run_sweeps(one_sweep, n_sweeps, progress=self.progress)
        if samples.n_samples == 0:  # interrupted early
            samples.record(chain.spans)
        text = tuple(word for side in (0, 1) for pair in pairs if all(pair) for word in pair[side])
        counts = {
            phrases_of(block, text, text): count
            for block, count in samples.expected_counts().items()
        }
        self.phrase_table_, self.word_aligner_ = PhraseTable(counts, words.lexicon_), words
        self.alignments_, self.phrases_ = samples.consensus(), chain.blocks()
        return self

    def make_chain(self, words: WordAligner) -> PhraseChain:
        """Return the chain that :meth:`fit` would run from a fitted word aligner."""
        links = (set.intersection(*words.one_way_links(n)) for n in range(len(words.alignments_)))
        blocks = [[(i, i + 1, j, j + 1) for i, j in agreed] for agreed in links]
        settings = self._settings(sum(map(len, words.lexicon_.vocabularies)))
        model = make_model(words._bitext, words.lexicon_, settings)
        return PhraseChain(model, blocks, as_rng(self.random_state))

    def _settings(self, n_types: int) -> Settings:
        check_choice("prior", self.prior, ("dp", "hdp"))
        if not self.operators or not set(self.operators) <= set(OPERATORS):
            raise ValueError(f"operators must list some of {OPERATORS}, not {self.operators!r}.")
        return Settings(
            self.prior == "hdp",
            check_concentration("alpha", n_types if self.alpha is None else self.alpha),
            check_concentration("gamma", n_types if self.gamma is None else self.gamma),
            check_number("p_null", self.p_null, 1e-20, 0.999),
            check_number("p_stop", self.p_stop, 0.001, 0.999),
            check_number("p_end", self.p_end, 0.001, 0.999),
            check_number("distortion", self.distortion, 0.25, 1),
            check_count("max_phrase_length", self.max_phrase_length, 1, MAX_PHRASE_LENGTH),
        )
