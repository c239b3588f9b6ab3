"""A Markov chain over the topics of a corpus's tokens (chapter 4)."""

import numpy as np

from npb_lib._core.validation import check_count, check_pseudocount
from npb_lib.dirichlet import log_rising
from npb_lib.topics.counts import MAX_TOPICS, CountsOfCounts, as_matrix, make_state
from npb_lib.topics.sweep import draw_chances, make_document, sweep_tokens
from npb_lib.vocabulary import Corpus

#: The most numbers that the topics and the proportions may hold together: 8 GB of them.
MAX_CELLS = 10**9


def most_topics(n_words: int, n_documents: int) -> int:
    """Return the largest number of topics whose matrices fit in memory."""
    return min(MAX_TOPICS, MAX_CELLS // (n_words + n_documents))


def check_n_topics(name: str, n_topics: int, n_words: int, n_documents: int) -> int:
    """Return ``n_topics`` as an int, if it is from 1 to :func:`most_topics`."""
    most = most_topics(n_words, n_documents)
    if check_count(name, n_topics, minimum=1) > most:
        raise ValueError(
            f"{name} can be at most {most:,} for {n_documents:,} documents and {n_words:,} word "
            f"types, not {n_topics:,}."
        )
    return int(n_topics)


def _largest_first(corpus: Corpus, sizes: np.ndarray) -> np.ndarray:
    """Return the order that sorts each document's tokens by their words' ``sizes``."""
    ranks = np.argsort(np.argsort(sizes, kind="stable")[::-1])
    keys = np.repeat(np.arange(corpus.n_texts) * len(ranks), corpus.lengths) + ranks[corpus.ids]
    return np.argsort(keys, kind="stable")


def common_words_first(corpus: Corpus) -> Corpus:
    """Reorder each document from its commonest word to its rarest, which the models ignore.

    Neighbouring tokens then take about equally long to resample, and that speeds up a sweep.
    """
    return Corpus(corpus.ids[_largest_first(corpus, np.bincount(corpus.ids))], corpus.offsets)


class TopicSampler:
    """What the samplers of LDA and of the HDP share: the counts, and the topics' side of the joint.

    Parameters
    ----------
    corpus, n_words
        The documents as word ids, and the size of the vocabulary.
    topics
        The first topic of each token.
    max_topics
        Every topic's number is less than this.
    eta
        The pseudocount of each word in a topic.
    """

    #: The pseudocount that a new document gives to each topic.
    prior: np.ndarray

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
        self.word_counts = CountsOfCounts(self.state.by_word)

    def sweep(self) -> None:
        """Resample every hidden variable once."""
        raise NotImplementedError

    def log_joint(self) -> float:
        """Return the log probability of the words and of the present state."""
        raise NotImplementedError

    def regroup(self) -> None:
        """Reorder each document's tokens, from words with many topics to words with few.

        This improves on :func:`common_words_first`. An order that depends on the state is for
        the burn-in only.
        """
        state, rows = self.state, self.state.by_word
        order = _largest_first(Corpus(state.words, state.offsets), rows.end - rows.start[:-1])
        state.words[:], state.topics[:] = state.words[order], state.topics[order]

    @property
    def totals(self) -> np.ndarray:
        """The number of tokens in each topic."""
        return self.state.totals[: len(self.prior)]

    @property
    def n_topics(self) -> int:
        """The number of topics that have a token."""
        return int(np.count_nonzero(self.totals))

    def log_words(self) -> float:
        """Return the log probability of the words given their topics."""
        normalisers = log_rising(self.n_words * self.eta, self.totals).sum()
        return self.word_counts.log_rising(self.eta) - float(normalisers)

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
        self.prior = np.full(n_topics, check_pseudocount("alpha", alpha))
        topics = rng.integers(n_topics, size=len(corpus.ids))
        super().__init__(corpus, n_words, topics, n_topics, eta, rng)
        self._document = make_document(self.prior)
        self._document_counts = CountsOfCounts(self.state.by_document)
        self._log_normalisers = float(log_rising(self.prior.sum(), self.lengths).sum())

    def sweep(self) -> None:
        """Resample the topic of every token, in order."""
        chances = draw_chances(self.state, self.rng)
        sweep_tokens(self.state, self._document, self.eta, chances, 0, -1)

    def log_joint(self) -> float:
        """Return the log probability of the words and their topics."""
        log_topics = self._document_counts.log_rising(self.prior[0]) - self._log_normalisers
        return log_topics + self.log_words()
