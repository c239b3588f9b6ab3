import os
import pickle
import subprocess
import sys
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from npb_lib.datasets import tokenize
from npb_lib.vocabulary import UNKNOWN, Vocabulary, encode_documents, encode_tokens

TEXTS = st.lists(st.lists(st.sampled_from(["a", "b", "", "é", 7, ("x", "y")]), max_size=6))


@given(TEXTS.filter(any))
def test_decoding_gives_the_texts_back(texts):
    vocabulary, corpus = encode_tokens(texts)
    assert [vocabulary.decode(ids) for ids in corpus.texts()] == texts
    assert (corpus.ids.dtype, corpus.offsets.dtype) == (np.int32, np.int64)
    assert corpus.lengths.tolist() == [len(text) for text in texts]


@given(TEXTS.filter(any), TEXTS)
def test_new_text_has_its_unknown_words_marked(train, test):
    vocabulary, _ = encode_tokens(train)
    seen = {word for text in train for word in text}
    corpus = vocabulary.encode_tokens(test)
    assert (corpus.ids == UNKNOWN).tolist() == [w not in seen for text in test for w in text]
    assert set(vocabulary) == seen
    kept = [[word for word in text if word in seen] for text in test]
    assert [vocabulary.decode(ids) for ids in corpus.known().texts()] == kept
    rows = [[Counter(text)[word] for word in vocabulary] for text in test]
    assert corpus.count_matrix(len(vocabulary)).toarray().tolist() == rows


@pytest.mark.parametrize(
    "kind", [np.array, np.float32, pd.DataFrame, sparse.csr_matrix, sparse.csc_array]
)
def test_every_kind_of_matrix_gives_the_same_corpus(kind):
    counts = np.array([[0, 0, 0, 0], [2, 0, 1, 0], [0, 0, 0, 0], [0, 3, 0, 0], [0, 0, 0, 0]])
    vocabulary, corpus = encode_documents(kind(counts))
    assert list(vocabulary) == [0, 1, 2, 3]
    assert [ids.tolist() for ids in corpus.texts()] == [[], [0, 0, 2], [], [1, 1, 1], []]
    assert (corpus.ids.dtype, corpus.offsets.dtype) == (np.int32, np.int64)
    assert np.array_equal(vocabulary.encode_documents(kind(counts)).ids, corpus.ids)


def test_count_vectorizer_output_survives_the_round_trip_untouched():
    counts = CountVectorizer().fit_transform(["the cat saw the dog", "dog ate cat"])
    before = counts.indices.copy()
    vocabulary, corpus = encode_documents(counts)
    assert np.array_equal(corpus.count_matrix(len(vocabulary)).toarray(), counts.toarray())
    assert np.array_equal(counts.indices, before)


def test_reserved_words_come_first_and_generators_work():
    texts = (iter(text) for text in [["a", "</s>"], ["b"]])
    vocabulary, corpus = encode_tokens(texts, reserved=["<s>", "</s>"])
    assert (vocabulary.words, corpus.ids.tolist()) == (["<s>", "</s>", "a", "b"], [2, 1, 3])
    assert pickle.loads(pickle.dumps(vocabulary)) == vocabulary


@pytest.mark.parametrize(
    ("documents", "error", "message"),
    [
        (["the cat"], TypeError, "not a list of tokens"),
        ([["a"], [["the"]]], TypeError, r"documents\[1\].*too deep"),
        ([["a"], [], [float("nan")]], TypeError, r"documents\[2\] has a float as a token"),
        ([["a"], float("nan")], TypeError, r"documents\[1\] is a float"),
        ([[(0, 1)], [(0, 0.7)]], ValueError, r"documents\[1\] has 0.7 for 0"),
        ([{"a": "b"}], ValueError, r"documents\[0\] has b for 'a'"),
        ([{"a": 10**12}], ValueError, "more than 500,000,000"),
        (pd.DataFrame([{"a": 1}, {"b": 1}]), ValueError, "row 0 of documents has nan for 'b'"),
        (pd.DataFrame({"text": ["a b"]}), TypeError, "pass that column alone"),
        ([], ValueError, "no words"),
        ([[], []], ValueError, "no words"),
        (np.zeros((2, 2)), ValueError, "no words"),
        (np.array([1, 2]), ValueError, "a row for each document"),
        (np.array([[0.5]]), ValueError, "whole numbers"),
        (np.array([[-1]]), ValueError, "whole numbers"),
        (np.array([[np.nan]]), ValueError, "whole numbers"),
        (np.array([[np.inf]]), ValueError, "whole numbers"),
        (np.array([[2**62, 2**62]]), ValueError, "more than 500,000,000"),
    ],
)
def test_bad_documents_are_refused(documents, error, message):
    with pytest.raises(error, match=message):
        encode_documents(documents)


def test_new_data_must_fit_the_vocabulary():
    columns = Vocabulary(range(3))
    with pytest.raises(ValueError, match="2 columns"):
        columns.encode_documents(np.ones((1, 2)))
    with pytest.raises(TypeError, match="fitted on a count matrix"):
        columns.encode_documents([["the"]])
    with pytest.raises(ValueError, match="Only ids from 0 to 2"):
        columns.decode([UNKNOWN])
    with pytest.raises(ValueError, match="does not fit"):
        columns.encode_documents(np.ones((1, 3))).count_matrix(2)


BAGS = [["war", "tax", "war"], [], ["navy", "war"]]
FRAME = pd.DataFrame({"navy": [0, 0, 1], "tax": [1, 0, 0], "war": [2, 0, 1]})
FORMS = {
    "lists": lambda: BAGS,
    "generators": lambda: (iter(bag) for bag in BAGS),
    "series": lambda: pd.Series(BAGS, index=[2, 0, 1]),
    "counters": lambda: [Counter(bag) for bag in BAGS],
    "pairs": lambda: [Counter(bag).most_common() for bag in BAGS],
    "pairs from JSON": lambda: [[["war", 2.0], ["tax", 1]], [], [["navy", 1], ["war", 1]]],
    "a set among lists": lambda: [BAGS[0], set(), {"navy", "war"}],
    "frame": lambda: FRAME,
    "reordered frame": lambda: FRAME[["war", "navy", "tax"]],
    "nullable frame": lambda: FRAME.astype("Int64"),
    "sparse frame": lambda: FRAME.astype(pd.SparseDtype(int, 0)),
    "a column twice": lambda: pd.concat([FRAME - FRAME // 2, FRAME // 2], axis=1),
}


@pytest.mark.parametrize("old", FORMS)
def test_words_are_matched_by_name_in_every_form(old):
    vocabulary, corpus = encode_documents(FORMS[old]())
    expected = FRAME[vocabulary.words].to_numpy()
    assert np.array_equal(corpus.count_matrix(3).toarray(), expected)
    for new in FORMS.values():
        assert np.array_equal(vocabulary.count_matrix(new()).toarray(), expected)
    other_words = pd.DataFrame({"zeppelin": [5], "tax": [2]})
    assert vocabulary.decode(vocabulary.encode_documents(other_words).known().ids) == ["tax"] * 2


def test_columns_without_names_are_never_matched_to_words():
    named, numbered = encode_documents(BAGS)[0], encode_documents(FRAME.to_numpy())[0]
    with pytest.raises(ValueError, match="could be in any order"):
        named.encode_documents(FRAME.to_numpy())
    with pytest.raises(TypeError, match="no names for its words"):
        numbered.encode_documents(FRAME)
    for ids in ([[(0, 2)]], [[2, 0, 1]], pd.DataFrame({7: [1]})):
        with pytest.raises(TypeError, match="words are like 'navy'"):
            named.encode_documents(ids)
    shuffled = pd.DataFrame(FRAME.to_numpy())[[2, 0, 1]]
    assert np.array_equal(numbered.count_matrix(shuffled).toarray(), FRAME)


def test_gensims_pairs_are_counts_and_never_words():
    pairs = [[(0, 3), (4, 1)], [], [(2, 2)]]
    vocabulary, corpus = encode_documents(pairs)
    assert vocabulary.decode(corpus.ids) == [0, 0, 0, 4, 2, 2]
    for encode in (encode_tokens, vocabulary.encode_tokens):
        with pytest.raises(TypeError, match="pairs"):
            encode(pairs)
    assert len(encode_tokens([[(60, 1), (62, 2), (60, 2)]])[0]) == 3  # a word twice: not a bag


def test_sets_give_the_same_ids_in_every_process():
    program = """
from npb_lib.vocabulary import *
words = {"war", "tax", "navy", "debt", 7, ("a", "b")}
print(Vocabulary(words).words, encode_documents([words])[1])
print(encode_tokens({(word, "of") for word in words})[0].words)
print(encode_documents({frozenset(words - {word}) for word in words})[1])
"""
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", program], env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert len(outputs) == 1
    with pytest.raises(TypeError, match="no order"):  # results could not be matched to the texts
        Vocabulary(["a"]).encode_documents({("a",), ("b",)})


def test_a_vectorizers_dict_of_ids_is_obeyed():
    vectorizer = CountVectorizer().fit(["war tax navy"])
    assert Vocabulary(vectorizer.vocabulary_).ids == vectorizer.vocabulary_
    assert Vocabulary(Counter(["war", "war", "tax"])).words == ["war", "tax"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("हिन्दी भाषा।", ["हिन्दी", "भाषा"]),
        ("தமிழ், كِتَاب", ["தமிழ்", "كِتَاب"]),
        ("nai\u0308ve NAÏVE", ["naïve", "naïve"]),
        ("İstanbul'da I\u0307zmir", ["istanbul'da", "izmir"]),
        ("می\u200cروم", ["می\u200cروم"]),
        ("Col·legi · צה\u05f4ל", ["col·legi", "צה\u05f4ל"]),
        ("4th of_July\u00a0’76", ["th", "of", "july"]),
    ],
)
def test_tokenize_keeps_marks_with_their_letters(text, words):
    assert tokenize(text) == words
