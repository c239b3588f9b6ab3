"""Input in a form that could pass for another is read rightly or refused, by every model."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from nltk import Tree
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from benchmarks.estimators import CASES, WORDS
from npb_lib.adaptor_grammars import AdaptorGrammar
from npb_lib.alignment import WordAligner
from npb_lib.bag_of_words import top_words
from npb_lib.datasets import load_sotu, tokenize
from npb_lib.grammars import read_trees
from npb_lib.memoizer import SequenceMemoizer
from npb_lib.pitman_yor import best_parameters
from npb_lib.topics import LDA
from npb_lib.unigram import UnigramModel

TEXTS = [text.split() for text in ("the cat sat", "the dog sat down", "a cat", "the the end")]
LINES = list(map(" ".join, TEXTS))


def models(*kinds_of_data, named=(), setting=""):
    """Run a test on each estimator that takes such data, has such a name, or has the setting."""
    cases = [
        case
        for case in CASES
        if case.data.__name__ in kinds_of_data
        or case.name.endswith(named)
        or setting in case.briefly(seed=0).get_params()
    ]
    return pytest.mark.parametrize("case", cases, ids=lambda case: case.name)


BAGS = ("LDA", ".HDP", "MultinomialMixture")


@models(setting="vocabulary")
def test_a_vocabulary_that_would_make_every_word_unknown_is_refused(case):
    model, words = case.briefly(seed=0), Counter(word for text in TEXTS for word in text)
    model.set_params(vocabulary=iter([*words, "<unk>"])).fit(TEXTS)
    with pytest.raises(ValueError, match="earlier fit used up"):
        model.fit(TEXTS)
    for vocabulary in words.most_common(), dict(enumerate(words)):
        with pytest.raises(TypeError, match="words are like .* has 'the'"):
            model.set_params(vocabulary=vocabulary).fit(TEXTS)
    with pytest.raises(TypeError, match="flat list of words"):
        model.set_params(vocabulary=TEXTS).fit(TEXTS)


@models("paragraphs", "sentences")
def test_numbers_are_not_scored_as_unknown_words(case):
    model = case.briefly(seed=0).fit(TEXTS)
    for numbers in np.array([[0, 2, 1], [1, 0, 0]]), [[0, 2, 1]]:
        with pytest.raises((TypeError, ValueError), match="words are like|matrix"):
            model.score(numbers)


@models(named=("UnigramModel", "CacheModel"))
def test_a_dense_matrix_of_counts_is_not_fitted_as_tokens(case):
    with pytest.raises(TypeError, match="not a matrix of counts"):
        case.briefly(seed=0).fit(CountVectorizer().fit_transform(LINES).toarray())


@pytest.mark.parametrize("padding", [None, np.nan, pd.NA])
@models("paragraphs", "sentences")
def test_padding_is_not_a_word(case, padding):
    padded = [[*text, padding] for text in TEXTS]
    with pytest.raises(TypeError, match="missing value"):
        case.briefly(seed=0).fit(padded)
    if case.method in ("perplexity", "score"):  # the rest pass over a word that they do not know
        model = case.briefly(seed=0).fit(TEXTS)
        for _ in range(2):
            with pytest.raises(TypeError, match="missing value"):
                model.score(padded)


@models("paragraphs", "sentences")
def test_value_counts_are_read_as_counts_or_refused(case):
    counted = [pd.Series(text).value_counts() for text in TEXTS]
    if case.name.endswith(BAGS):
        expected = case.briefly(seed=0).fit(list(map(Counter, TEXTS)))
        assert case.briefly(seed=0).fit(counted).vocabulary_ == expected.vocabulary_
        assert expected.score(counted) == pytest.approx(expected.score(TEXTS))
    else:
        with pytest.raises(TypeError, match=r"\[0\] is a dict, not a list of tokens"):
            case.briefly(seed=0).fit(counted)


@models(named=BAGS)
def test_one_document_of_pairs_is_not_many_of_two_tokens(case):
    documents = [[(0, 1), (1, 2)], [(1, 1), (2, 1)]]
    with pytest.raises(TypeError, match="one document of .* pairs"):
        case.briefly(seed=0).fit(documents).score(documents[0])


@pytest.mark.parametrize("labelled", [dict, pd.Series])
def test_a_base_is_matched_to_its_words_by_name(labelled):
    base = labelled({"b": 0.8, "a": 0.1, "<unk>": 0.1})
    model = UnigramModel(98, vocabulary=["a", "b"], base=base).fit([["a", "b"]])
    assert model.prob("b") == pytest.approx((1 + 98 * 0.8) / 100)


def test_names_are_refused_if_their_order_is_in_doubt():
    vectorizer = CountVectorizer()
    model = LDA(2, n_sweeps=2).fit(vectorizer.fit_transform(LINES))
    ids, names = vectorizer.vocabulary_, pd.Series(vectorizer.get_feature_names_out())
    assert model.top_words(names=pd.Series(ids)) == model.top_words(names=names)
    for doubtful in set(ids), ids.keys(), names[::-1]:
        with pytest.raises(TypeError, match="order may not be"):
            model.top_words(names=doubtful)


def test_top_words_finds_the_model_in_a_search_and_before_a_classifier():
    def steps():
        return CountVectorizer(), LDA(2, n_sweeps=2, random_state=0)

    expected = top_words(make_pipeline(*steps()).fit(LINES))
    for wrapper in (
        GridSearchCV(make_pipeline(*steps()), {"lda__n_sweeps": [2]}, cv=2),
        make_pipeline(*steps(), LogisticRegression()),
        make_pipeline(make_pipeline(*steps()), LogisticRegression()),
    ):
        assert top_words(wrapper.fit(LINES, [0, 1, 0, 1])) == expected


def test_a_topic_model_can_transform_one_column_of_a_table():
    columns = ColumnTransformer([("topics", LDA(2, n_sweeps=2), "text")])
    table = columns.set_output(transform="pandas").fit_transform(pd.DataFrame({"text": TEXTS}))
    assert list(table) == ["topics__lda0", "topics__lda1"]


def test_the_memoizer_takes_no_whole_sentence_for_a_symbol():
    for method in SequenceMemoizer().fit, SequenceMemoizer().fit(TEXTS).score:
        with pytest.raises(TypeError, match="strings with spaces"):
            method(LINES)
    assert "new york" in SequenceMemoizer().fit(["in", "new york", " "]).vocabulary_


@pytest.mark.parametrize("spoiler", [np.nan, 1e200])
@models("points", "sums")
def test_a_refused_fit_leaves_the_columns_of_the_last(case, spoiler, rng):
    table = pd.DataFrame(rng.normal(size=(12, 3)), columns=list("abc"))
    model = case.briefly(seed=0).fit(table)
    score = model.score(table)
    with pytest.raises(ValueError, match="NaN|beyond"):
        model.fit(table[list("cba")].assign(a=spoiler))
    assert model.score(table) == score
    with pytest.raises(ValueError, match="same order"):
        model.score(table[list("cba")])


@models("points", "sums")
def test_a_missing_time_is_not_a_number(case):
    with pytest.raises(ValueError, match="NaT"):
        case.briefly(seed=0).fit(pd.DataFrame({"wait": pd.to_timedelta([1, None, 3], unit="h")}))


@models("points", "sums")
def test_rows_may_come_from_a_generator(case, rng):
    rows = rng.normal(size=(12, 3))
    expected = case.briefly(seed=0).fit(rows).score(rows)
    assert case.briefly(seed=0).fit(iter(rows)).score(iter(rows)) == expected


@models("trees")
def test_a_parser_does_not_learn_traces_as_words(case):
    text = "(S (NP (D The) (N dog)) (VP (V fell) (NP (-NONE- *T*-1))) (. .))"
    trees = [Tree.fromstring(text)] * 5
    assert case.briefly(seed=0).fit(trees).score(trees) == 100
    assert trees[0] == Tree.fromstring(text)


def test_an_adaptor_grammars_trees_read_back_and_its_errors_name_the_file(tmp_path):
    [tree] = AdaptorGrammar(WORDS, n_sweeps=1).fit(["a(b) c"]).trees()
    assert read_trees(str(tree)) == [tree]
    (tmp_path / "mine.txt").write_text("Words -> Word")
    with pytest.raises(ValueError, match="mine.txt: Grammar line 1"):
        AdaptorGrammar(tmp_path / "mine.txt").fit(["a"])


@pytest.mark.parametrize("typeset", ["of\u00adfice", "o\ufb03ce", "\ufeffof\u2060fi\u200ece"])
def test_typesetting_does_not_change_a_word(typeset):
    assert tokenize(f"the {typeset}\u200bdoor") == ["the", "office", "door"]


@models(named=("gramSegmenter", "EMSegmenter", "NGSSegmenter", "MBDPSegmenter", "AdaptorSegmenter"))
def test_words_are_not_segmented_as_symbols(case):
    model = case.briefly(seed=0).fit(list(map("".join, TEXTS)))
    assert "".join(map("".join, model.segment([list("thecat")])[0])) == "thecat"
    for method in model.segment, model.score:
        with pytest.raises(ValueError, match="'the' cannot be a symbol"):
            method(TEXTS)


def test_table_sizes_may_come_as_words_are_counted():
    counts = Counter("aaabbc")
    expected = best_parameters([3, 2, 1])
    assert expected[1] == 0
    for sizes in counts, counts.values(), iter([3, 2, 1]), pd.Series(list("aaabbc")).value_counts():
        assert best_parameters(sizes) == expected


def test_the_columns_of_a_table_of_pairs_are_not_taken_by_position():
    with pytest.raises(TypeError, match="source column and its target column"):
        WordAligner().fit(pd.DataFrame({"en": TEXTS, "es": TEXTS}))


def test_an_argument_of_the_wrong_type_is_named():
    with pytest.raises(TypeError, match="text must be a string, not nan"):
        tokenize(np.nan)
    with pytest.raises(TypeError, match="first_year must be a number"):
        load_sotu("1862")
