"""What the models that ignore word order share: their input, and lists of words (chapter 3)."""

import numbers
from collections.abc import Mapping, Set
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils.validation import check_is_fitted

from npb_lib._core.validation import by_word, check_count
from npb_lib.vocabulary import Vocabulary


class BagOfWordsModel(BaseEstimator):
    """A model whose topics or components are distributions over words.

    Documents may have any form that :func:`~npb_lib.vocabulary.encode_documents` takes. In new
    documents, words that the model has never seen are ignored.

    Attributes
    ----------
    vocabulary_
        The word of each column. For a matrix with no names, the column's number.
    n_features_in_
        The size of the vocabulary.
    feature_names_in_
        The words as an array, if all are strings.
    """

    def _set_vocabulary(self, vocabulary: Vocabulary) -> None:
        self.vocabulary_, self.n_features_in_ = vocabulary, len(vocabulary)
        self.__dict__.pop("feature_names_in_", None)
        if all(isinstance(word, str) for word in vocabulary):
            self.feature_names_in_ = np.array(vocabulary.words, dtype=object)

    def _counts(self, documents: Any) -> sparse.csr_array:
        check_is_fitted(self)
        return self.vocabulary_.count_matrix(documents)

    def _top_ids(self, n_words: int) -> list[np.ndarray]:
        """Return the ids of the most probable words of each topic or component."""
        raise NotImplementedError

    def top_words(self, n_words: int = 10, names: Any = None) -> list[list[Any]]:
        """Return the most probable words of each topic or component, the most probable first.

        A model that knows its words only by number can be given their ``names``, such as
        ``vectorizer.get_feature_names_out()`` or gensim's dictionary. For a pipeline, see
        :func:`top_words`.
        """
        check_is_fitted(self)
        words = self.vocabulary_ if names is None else _named(self.vocabulary_, names)
        ranked = self._top_ids(check_count("n_words", n_words, minimum=1))
        return [[words[w] for w in ids.tolist()] for ids in ranked]

    def coherence(self, documents: Any, n_words: int = 10) -> np.ndarray:
        """Return, for each topic or component, how well its top words go together: from -1 to 1.

        This is the mean, over pairs of those words, of their normalised pointwise mutual
        information, log(p(v, w) / (p(v) p(w))) / -log p(v, w). Each p is a share of ``documents``.
        A pair scores 1 if its words always occur together, 0 if they are independent, and -1 if
        they never meet. Where the documents give no evidence, the score is 0.
        """
        present = (self._counts(documents) > 0).astype(np.int64).tocsc()
        if present.nnz == 0:
            raise ValueError("The documents have no word that the model has seen.")
        ranked = self._top_ids(check_count("n_words", n_words, minimum=2))
        return np.array([_mean_npmi(present[:, ids]) for ids in ranked])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags


def top_words(model: Any, n_words: int = 10) -> list[list[Any]]:
    """Return the top words of a model, or of the one in a pipeline or a search, which names them.

    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.pipeline import make_pipeline
    >>> from npb_lib.finite_mixture import MultinomialMixture
    >>> pipeline = make_pipeline(CountVectorizer(), MultinomialMixture(1))
    >>> top_words(pipeline.fit(["Rum, rum and more rum", "and a parrot"]), 2)
    [['rum', 'and']]
    """
    check_is_fitted(model)
    steps = _steps(model)
    for place, step in enumerate(steps):
        if isinstance(step, BagOfWordsModel):
            if place == 0 or step.vocabulary_.has_names:
                return step.top_words(n_words)
            return step.top_words(n_words, make_pipeline(*steps[:place]).get_feature_names_out())
    return model.top_words(n_words)


def _steps(model: Any) -> list[Any]:
    """Return, in order, the estimators inside any nest of pipelines and searches."""
    if hasattr(model, "best_estimator_"):
        return _steps(model.best_estimator_)
    if isinstance(model, Pipeline):
        return [step for _, part in model.steps for step in _steps(part)]
    return [model]


def _named(vocabulary: Vocabulary, names: Any) -> list[Any]:
    """Return the name of each word of a vocabulary of numbers."""
    names = by_word(names)
    resorted = hasattr(names, "iloc") and not names.index.is_monotonic_increasing
    if resorted or isinstance(names, Set):
        raise TypeError(
            "names is a set, a dict's keys or a re-sorted Series, so its order may not be that of "
            "the columns. Pass a list in that order, or a dict between words and their numbers."
        )
    if isinstance(names, Mapping) and not all(isinstance(key, numbers.Integral) for key in names):
        names = Vocabulary(names)  # from words to numbers, as a vectorizer keeps them
    if not isinstance(names, Mapping):
        names = dict(enumerate(names))
    if list(names.values()) == list(vocabulary):
        return list(vocabulary)
    if not all(isinstance(word, numbers.Integral) for word in vocabulary):
        raise ValueError("The model knows its words already. Leave out names.")
    too_many = not vocabulary.has_names and len(names) > len(vocabulary)
    if too_many or not all(word in names for word in vocabulary):
        raise ValueError(f"Expected {max(vocabulary) + 1} names, not {len(names)}.")
    return [names[word] for word in vocabulary]


def _mean_npmi(present: sparse.csc_array) -> float:
    """``present`` has a row for each document, and a column of 0s and 1s for each word."""
    shares = (present.T @ present).toarray() / present.shape[0]
    first, second = np.triu_indices(len(shares), 1)
    together, by_chance = shares[first, second], shares[first, first] * shares[second, second]
    scores = np.where((together == 0) & (by_chance > 0), -1.0, 0.0)
    met = (together > 0) & (together < 1)
    scores[met] = np.log(together[met] / by_chance[met]) / -np.log(together[met])
    return float(scores.sum() / max(len(scores), 1))
