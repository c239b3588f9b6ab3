"""A Markov chain over the topics of a corpus's tokens (chapter 4)."""

import numpy as np

from npb_lib._core.validation import check_pseudocount
from npb_lib.dirichlet import log_rising
from npb_lib.topics._counts import CountsOfCounts, as_matrix, check_n_topics, make_state
from npb_lib.topics._document import make_document
from npb_lib.topics._visits import draw_for_tokens
from npb_lib.topics.sweep import sweep_tokens
from npb_lib.vocabulary import Corpus


class TopicSampler:
    """What the samplers of LDA and of the HDP share: the counts, and the topics' side of the joint.

    Parameters
    ----------
    corpus
        The documents, as word ids.
    n_words
        The size of the vocabulary.
    topics
        The first topic of each token.
    max_topics
        Every topic's number is less than this.
    eta
        The pseudocount of each word in a topic.
    rng
        The generator that the chain draws from.
    """

    def __init__(
        self,
        corpus: Corpus,
        n_words: int,
        topics: np.ndarray,
        max_topics: int,
        eta: float,
        rng: np.random.Generator,
    ) -> None:
        if not 0 <= corpus.ids.min() <= corpus.ids.max() < n_words:
            raise ValueError(f"Word ids must be from 0 to {n_words - 1}. Drop unknown words first.")
        self.n_words, self.eta, self.rng = n_words, check_pseudocount("eta", eta), rng
        self.lengths = corpus.lengths
        self.state = make_state(corpus, n_words, topics, max_topics)
        self._word_counts = CountsOfCounts(self.state.by_word)
        self._document = make_document(max_topics, self.eta)

    def sweep(self) -> None:
        """Resample every hidden variable once."""
        raise NotImplementedError

    def log_joint(self) -> float:
        """Return the log probability of the words and of the present state."""
        raise NotImplementedError

    @property
    def prior(self) -> np.ndarray:
        """The pseudocount that a new document gives to each topic."""
        return self._document.prior[: self._document.n_topics[0]]

    def _set_prior(self, prior: np.ndarray) -> None:
        self._document.n_topics[0] = len(prior)
        self.prior[:] = prior

    @property
    def totals(self) -> np.ndarray:
        """The number of tokens in each topic."""
        return self.state.totals[: len(self.prior)]

    @property
    def n_topics(self) -> int:
        """The number of topics that have a token."""
        return int(np.count_nonzero(self.totals))

    def largest_topics(self) -> np.ndarray:
        """Return the numbers of the model's topics, the one with the most tokens first."""
        return np.argsort(-self.totals, kind="stable")

    def log_words(self) -> float:
        """Return the log probability of the words given their topics."""
        normalisers = log_rising(self.n_words * self.eta, self.totals).sum()
        return self._word_counts.log_rising(self.eta) - float(normalisers)

    def topic_word(self, topics: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Return the posterior mean of these topics' word probabilities, given the state."""
        counts = as_matrix(self.state.by_word, len(self.prior))[:, topics]
        return _normalised(counts.T.toarray() + self.eta)

    def doc_topic(self, topics: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Return the posterior mean of each document's proportions among these topics."""
        counts = as_matrix(self.state.by_document, len(self.prior))[:, topics]
        return _normalised(counts.toarray() + self.prior[topics])


def _normalised(rows: np.ndarray) -> np.ndarray:
    rows /= rows.sum(axis=1, keepdims=True)
    return rows


class LDASampler(TopicSampler):
    """The collapsed Gibbs sampler of LDA, for those who want to watch it a sweep at a time.

    Every token starts in a random topic. The settings are those of :class:`.LDA`.

    >>> from npb_lib.vocabulary import encode_documents
    >>> vocabulary, corpus = encode_documents([["a", "b"], ["b"]])
    >>> sampler = LDASampler(corpus, len(vocabulary), 3, 0.1, 0.01, np.random.default_rng())
    >>> sampler.sweep()
    >>> sampler.state.topics.shape, sampler.topic_word().shape
    ((3,), (3, 2))
    """

    def __init__(
        self,
        corpus: Corpus,
        n_words: int,
        n_topics: int,
        alpha: float,
        eta: float,
        rng: np.random.Generator,
    ) -> None:
        n_topics = check_n_topics("n_topics", n_topics, n_words, corpus.n_texts)
        topics = rng.integers(n_topics, size=len(corpus.ids))
        super().__init__(corpus, n_words, topics, n_topics, eta, rng)
        self._set_prior(np.full(n_topics, check_pseudocount("alpha", alpha)))
        self._document_counts = CountsOfCounts(self.state.by_document)
        self._log_normalisers = float(log_rising(self.prior.sum(), self.lengths).sum())

    def sweep(self) -> None:
        """Resample the topic of every token, in order."""
        sweep_tokens(self.state, self._document, draw_for_tokens(self.state, self.rng))

    def log_joint(self) -> float:
        """Return the log probability of the words and their topics."""
        log_topics = self._document_counts.log_rising(self.prior[0]) - self._log_normalisers
        return log_topics + self.log_words()
