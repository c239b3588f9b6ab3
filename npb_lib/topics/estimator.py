"""What a fitted topic model can do, whichever sampler fitted it (chapter 4)."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from npb_lib._core.validation import check_count
from npb_lib.fitting import run_sweeps
from npb_lib.topics.prediction import completion_perplexity, infer_proportions
from npb_lib.topics.sampler import TopicSampler
from npb_lib.vocabulary import Vocabulary


class TopicModel(TransformerMixin, BaseEstimator):
    """The methods and fitted attributes of :class:`.LDA` and :class:`.HDP`.

    Documents are lists of tokens, or the rows of a count matrix such as ``CountVectorizer`` makes.
    In new documents, words that the model has never seen are ignored.

    Attributes
    ----------
    topic_word_
        A row of word probabilities for each topic, the topic with the most tokens first. This
        and the next are posterior means given the last sweep's assignments.
    doc_topic_
        A row of topic proportions for each training document.
    topic_sizes_
        The number of training tokens in each topic.
    topic_prior_
        The pseudocount of each topic in a new document.
    eta_
        The pseudocount of each word in a topic.
    n_topics_
        The number of topics that have a token.
    vocabulary_
        The word of each column of ``topic_word_``. For a count matrix, the column's number.
    log_joint_
        The log joint probability after each sweep.
    """

    n_sweeps: int
    progress: bool

    def fit(self, documents: Any, y: Any = None) -> Self:
        """Learn topics from the documents. ``y`` is ignored."""
        raise NotImplementedError

    def _run(self, sampler: TopicSampler) -> np.ndarray:
        def sweep(number: int) -> float:
            if number in (20, 80):
                sampler.regroup()
            sampler.sweep()
            return sampler.log_joint()

        return run_sweeps(sweep, self.n_sweeps, progress=self.progress)

    def _keep(self, sampler: TopicSampler, vocabulary: Vocabulary, n_rows: int) -> None:
        """Set the fitted attributes from the ``n_rows`` largest topics."""
        largest = np.argsort(-sampler.totals, kind="stable")[:n_rows]
        self.vocabulary_, self.eta_ = vocabulary, sampler.eta
        self.topic_word_ = sampler.topic_word(largest)
        self.doc_topic_ = sampler.doc_topic(largest)
        self.topic_sizes_ = sampler.totals[largest].astype(np.int64)
        self.topic_prior_ = sampler.prior[largest]
        self.n_topics_ = sampler.n_topics

    def _count(self, documents: Any) -> sparse.csr_array:
        check_is_fitted(self)
        return self.vocabulary_.count_matrix(documents)

    def transform(self, documents: Any) -> np.ndarray:
        """Return each document's topic proportions. One with no known word gets the prior's."""
        counts = self._count(documents)
        return infer_proportions(self.topic_word_, self.topic_prior_, counts)

    def fit_transform(self, documents: Any, y: Any = None) -> np.ndarray:
        """Fit the model, and return a copy of ``doc_topic_``."""
        return self.fit(documents).doc_topic_.copy()

    def perplexity(self, documents: Any) -> float:
        """Return the perplexity of half of each new document, given its other half.

        Lower is better. Only models with the same vocabulary can be compared.
        """
        counts = self._count(documents)
        return completion_perplexity(self.topic_word_, self.topic_prior_, counts)

    def score(self, documents: Any, y: Any = None) -> float:
        """Return minus the log of :meth:`perplexity`, for scikit-learn's searches to maximise."""
        return -float(np.log(self.perplexity(documents)))

    def top_words(self, n_words: int = 10, names: Sequence[Any] | None = None) -> list[list[Any]]:
        """Return the most probable words of each topic, the most probable first.

        A list is cut short if fewer than ``n_words`` words have a token in the topic. For a model
        of a count matrix, ``names=vectorizer.get_feature_names_out()`` names the columns.
        """
        check_is_fitted(self)
        n_words = check_count("n_words", n_words, minimum=1)
        words = list(self.vocabulary_ if names is None else names)
        if len(words) != len(self.vocabulary_):
            raise ValueError(f"Expected {len(self.vocabulary_)} names, not {len(words)}.")
        lists = []
        for topic, size in zip(self.topic_word_, self.topic_sizes_, strict=True):
            counts = topic * (size + len(words) * self.eta_) - self.eta_
            present = np.flatnonzero(counts > 0.5)
            best = present[np.argsort(-topic[present], kind="stable")[:n_words]]
            lists.append([words[w] for w in best])
        return lists
