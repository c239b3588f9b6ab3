"""Latent Dirichlet allocation (chapter 4)."""

from typing import Any, Self

from npb_lib._core.validation import Seed, as_rng
from npb_lib.topics.estimator import TopicModel
from npb_lib.topics.sampler import LDASampler, common_words_first
from npb_lib.vocabulary import encode_documents


class LDA(TopicModel):
    """Latent Dirichlet allocation (Blei, Ng and Jordan, 2003), by collapsed Gibbs sampling.

    :class:`.TopicModel` lists the fitted attributes. The matrices always have ``n_topics`` topics;
    any that got no token come last, and ``n_topics_`` does not count them.

    Parameters
    ----------
    n_topics
        The number of topics.
    alpha
        The pseudocount **of each topic** in a document, as in other LDA software. The
        concentration, which the book and :class:`.HDP` call alpha, is ``n_topics * alpha``.
    eta
        The pseudocount of each word in a topic.
    n_sweeps
        How often to resample every token.
    random_state
        A seed or a generator.
    progress
        Whether to show a progress bar.

    Examples
    --------
    >>> documents = [["tax", "tax", "debt"] * 5, ["war", "war", "navy"] * 4] * 5
    >>> model = LDA(n_topics=2, random_state=0).fit(documents)
    >>> model.top_words(2)
    [['tax', 'debt'], ['war', 'navy']]
    >>> model.transform([["navy", "war", "debt", "war", "zeppelin"]]).round(2).tolist()
    [[0.26, 0.74]]
    """

    def __init__(
        self,
        n_topics: int = 20,
        alpha: float = 0.1,
        eta: float = 0.01,
        *,
        n_sweeps: int = 500,
        random_state: Seed = None,
        progress: bool = False,
    ) -> None:
        self.n_topics = n_topics
        self.alpha = alpha
        self.eta = eta
        self.n_sweeps = n_sweeps
        self.random_state = random_state
        self.progress = progress

    def fit(self, documents: Any, y: Any = None) -> Self:
        """Learn topics from lists of tokens, or from a matrix of counts. ``y`` is ignored."""
        vocabulary, corpus = encode_documents(documents)
        corpus, rng = common_words_first(corpus), as_rng(self.random_state)
        sampler = LDASampler(corpus, len(vocabulary), self.n_topics, self.alpha, self.eta, rng)
        self.log_joint_ = self._run(sampler)
        self._keep(sampler, vocabulary, self.n_topics)
        return self
