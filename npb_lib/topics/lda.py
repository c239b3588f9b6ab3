"""Latent Dirichlet allocation (chapter 4)."""

import numpy as np

from npb_lib._core.validation import Seed
from npb_lib.topics.estimator import TopicModel
from npb_lib.topics.sampler import LDASampler
from npb_lib.vocabulary import Corpus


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
    warm_start
        Whether ``fit`` goes on with the last chain, on the same data, for ``n_sweeps`` more.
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
        warm_start: bool = False,
    ) -> None:
        self.n_topics = n_topics
        self.alpha = alpha
        self.eta = eta
        self.n_sweeps = n_sweeps
        self.random_state = random_state
        self.progress = progress
        self.warm_start = warm_start

    def _make_sampler(self, corpus: Corpus, n_words: int, rng: np.random.Generator) -> LDASampler:
        return LDASampler(corpus, n_words, self.n_topics, self.alpha, self.eta, rng)
