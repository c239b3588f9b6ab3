"""What a fitted topic model can do, whichever sampler fitted it (chapter 4)."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from npb_lib._core.validation import Seed, as_rng
from npb_lib.bag_of_words import BagOfWordsModel
from npb_lib.fitting import start_or_continue
from npb_lib.topics._visits import common_words_first, regroup
from npb_lib.topics.prediction import completion_perplexity, infer_proportions
from npb_lib.topics.sampler import TopicSampler
from npb_lib.vocabulary import Corpus, encode_documents


class TopicModel(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BagOfWordsModel):
    """The methods and fitted attributes of :class:`.LDA` and :class:`.HDP`.

    :class:`.BagOfWordsModel` adds ``top_words``, ``coherence`` and ``vocabulary_``. A list of top
    words is cut short if fewer words have a token in the topic.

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
    log_joint_
        The log joint probability after each sweep.
    """

    n_sweeps: int
    random_state: Seed
    progress: bool

    def fit(self, documents: Any, y: Any = None) -> Self:
        """Learn topics from lists of tokens, or from counts. ``y`` is ignored."""
        vocabulary, corpus = encode_documents(documents)
        corpus = common_words_first(corpus)

        def start() -> TopicSampler:
            return self._make_sampler(corpus, len(vocabulary), as_rng(self.random_state))

        run = start_or_continue(self, start, (vocabulary.words, *corpus))
        sampler = run.state

        def sweep(number: int) -> float:
            if number in (20, 80):
                regroup(sampler.state)
            sampler.sweep()
            return sampler.log_joint()

        self.log_joint_ = run.extend(sweep, self.n_sweeps, progress=self.progress)
        self._set_vocabulary(vocabulary)
        self._keep(sampler)
        return self

    def _make_sampler(self, corpus: Corpus, n_words: int, rng: np.random.Generator) -> TopicSampler:
        raise NotImplementedError

    def _keep(self, sampler: Any) -> None:
        """Set the fitted attributes from the sampler's state."""
        largest = sampler.largest_topics()
        self.topic_word_ = sampler.topic_word(largest)
        self.doc_topic_ = sampler.doc_topic(largest)
        self.topic_sizes_ = sampler.totals[largest].astype(np.int64)
        self.topic_prior_ = sampler.prior[largest]
        self.eta_, self.n_topics_ = sampler.eta, sampler.n_topics
        self._n_features_out = len(largest)

    @property
    def components_(self) -> np.ndarray:
        """Each topic's count of each word, plus ``eta_``, as scikit-learn's LDA has them."""
        check_is_fitted(self)
        return self.topic_word_ * (self.topic_sizes_ + self.n_features_in_ * self.eta_)[:, None]

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return a name for each topic. The input's names, which may not be words, play no part."""
        return super().get_feature_names_out()

    def transform(self, documents: Any) -> np.ndarray:
        """Return each document's topic proportions. One with no known word gets the prior's."""
        counts = self._counts(documents)
        return infer_proportions(self.topic_word_, self.topic_prior_, counts)

    def fit_transform(self, documents: Any, y: Any = None) -> np.ndarray:
        """Fit the model, and return a copy of ``doc_topic_``."""
        return self.fit(documents).doc_topic_.copy()

    def perplexity(self, documents: Any) -> float:
        """Return the perplexity of half of each new document, given its other half.

        Lower is better. Only models with the same vocabulary can be compared.
        """
        counts = self._counts(documents)
        return completion_perplexity(self.topic_word_, self.topic_prior_, counts)

    def score(self, documents: Any, y: Any = None) -> float:
        """Return minus the log of :meth:`perplexity`, for scikit-learn's searches to maximise."""
        return -float(np.log(self.perplexity(documents)))

    def _top_ids(self, n_words: int) -> list[np.ndarray]:
        ranked = []
        for topic in self.components_:
            present = np.flatnonzero(topic - self.eta_ > 0.5)
            ranked.append(present[np.argsort(-topic[present], kind="stable")[:n_words]])
        return ranked
