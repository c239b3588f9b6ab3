"""ARPA files mean the same to this library and to KenLM, whatever the words."""

import math
import re
import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from npb_lib.datasets import load_sotu
from npb_lib.language_models import KneserNeyLM, PitmanYorLM, read_arpa

AWKWARD = ["10\xa0000", "\u2028", "\x85", "\x1c", "\u3000", "\ufeff", "\\end\\", "\\2-grams:", "#"]
AWKWARD += ["-0.5", "nan", "%s", "ngram", "<unk>", "<S>", "हिन्दी", "😀", "e\u0301", "é", "x" * 9999]
#: As a pruning tool may write it. "b c" is missing, though "a b c" is there, and so is <unk>.
PRUNED = """\
A remark.

\\data\\
ngram  1=   5
ngram 2=3
ngram 3=1

\\1-grams:
-99 <s> -0.5
-1 </s> -2
-0.7 a -0.25
-0.6 b 0.125
-5e-1 c

\\2-grams:
-0.1 <s> a
-0.2 a b -0.3
-0.3 </s> <s> -1

\\3-grams:
-0.4 a b c

\\end\\
"""


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("arpa") / "model.arpa"


@pytest.fixture(scope="module")
def text():
    sentences = [sentence for speech in load_sotu(1990, 1990) for sentence in speech.sentences()]
    return [AWKWARD, [], AWKWARD[::-1], *sentences]


def our_scores(model, sentences):
    return np.concatenate(model.score_tokens(sentences)) / math.log(10)


def kenlm_scores(path, sentences):
    kenlm = pytest.importorskip("kenlm", reason="needs the kenlm package of the benchmarks extra")
    peer = kenlm.Model(str(path))
    return [score for words in sentences for score, _, _ in peer.full_scores(" ".join(words))]


@pytest.mark.parametrize("reader", ["ours", "kenlm"])
@pytest.mark.parametrize("order", [1, 2, 5])
@pytest.mark.parametrize("model", [KneserNeyLM(), PitmanYorLM(n_sweeps=4, random_state=0)], ids=str)
def test_our_file_is_read_back_the_same(model, order, reader, text, path):
    for train in text[::2], [["the"], ["café"], []]:
        model.set_params(order=order).fit(train).to_arpa(path)
        found = our_scores(read_arpa(path), text) if reader == "ours" else kenlm_scores(path, text)
        np.testing.assert_allclose(found, our_scores(model, text), atol=1e-5)


@pytest.mark.skipif(not shutil.which("lmplz"), reason="needs KenLM's lmplz on the PATH")
@pytest.mark.parametrize("pruning", [[], ["--prune", "0", "1"]])
def test_kenlms_file_is_read_as_kenlm_reads_it(pruning, text, path):
    train = [[word for word in sentence if word != "<unk>"] for sentence in text[::2]]
    plain = "".join(" ".join(sentence) + "\n" for sentence in train).encode()
    command = ["lmplz", "-o", "3", "-S", "50M", "--discount_fallback", "--arpa", path, *pruning]
    subprocess.run(command, input=plain, check=True, capture_output=True)
    model = read_arpa(path)
    np.testing.assert_allclose(our_scores(model, text), kenlm_scores(path, text), atol=1e-5)
    assert model.distribution(["of", "the"]).sum() == pytest.approx(1, abs=1e-5)


@given(st.lists(st.lists(st.text(max_size=2), max_size=4), max_size=4).filter(any))
def test_any_words_come_back_or_one_is_named(path, sentences):
    model = KneserNeyLM().fit(sentences)
    try:
        model.to_arpa(path)
    except ValueError as error:
        assert any(repr(word) in str(error) for word in model.vocabulary_)
        return
    written, copy = path.read_bytes(), read_arpa(path)
    assert copy.vocabulary_ == model.vocabulary_
    copy.to_arpa(path)
    assert path.read_bytes().replace(b"-0.0000000", b"0.0000000") == written.replace(
        b"-0.0000000", b"0.0000000"
    )


@pytest.mark.parametrize(
    "word", ["new york", "", "a\rb", "a\fb", "\0", "\ud800", "<UNK>", 1, b"a", ("a",)]
)
def test_a_word_that_would_not_come_back_is_named(word, tmp_path):
    with pytest.raises(ValueError, match=re.escape(repr(word))):
        KneserNeyLM().fit([["1", word]]).to_arpa(tmp_path / "model.arpa")
    assert not list(tmp_path.iterdir())


def test_lines_hold_the_models_probabilities(path):
    model = PitmanYorLM(n_sweeps=4, random_state=0).fit([["a", "b"], ["a", 7, "b"]])
    model.to_arpa(path)
    lines = path.read_text("utf-8").splitlines()
    assert lines[:4] == ["\\data\\", "ngram 1=6", "ngram 2=5", "ngram 3=5"]
    entries = [line.split("\t") for line in lines if "\t" in line]
    assert (len(entries), lines[-1]) == (16, "\\end\\")
    for log_probability, ngram, *backoff in entries:
        *context, word = words = [7 if word == "7" else word for word in ngram.split(" ")]
        expected = -99 if ngram == "<s>" else math.log10(model.prob(word, context))
        assert log_probability == f"{expected:.7f}"
        if backoff:
            ratio = model.prob("<unk>", words) / model.prob("<unk>", words[1:])
            assert 10 ** float(backoff[0]) == pytest.approx(ratio)


@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig")])
def test_a_pruned_file_backs_off(newline, encoding, path):
    path.write_text(PRUNED, encoding, newline=newline)
    sentences = [["a", "b", "c"], ["b", "c"], ["a", "b", "new"]]
    expected = [-0.1, -0.2, -0.4, -1, -1.1, -0.375, -1, -0.1, -0.2, -100.175, -1]
    for _ in range(2):
        model = read_arpa(path)
        np.testing.assert_allclose(our_scores(model, sentences), expected)
        model.to_arpa(path)


def test_ids_are_not_taken_for_unknown_words(path):
    KneserNeyLM().fit([[1, 2], [2, 3]]).to_arpa(path)
    with pytest.raises(TypeError, match="'1'.* has 2"):
        read_arpa(path).score([[2, 3]])


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("\\data\\", "", "no line"),
        ("ngram  1=   5", "", "line 5.*a count"),
        ("ngram 2=3", "ngram 2=2", "line 18.*3-grams"),
        ("ngram 2=3", "ngram 2=4", "line 20.*a 2-gram"),
        ("-0.2 a b", "-0.2 a z", "line 17.*'z'"),
        ("-0.2 a b", "-0.2 <s> a", "line 17.*twice"),
        ("-0.2 a b", "0.2 a b", "line 17.*at most 0"),
        ("-0.2 a b", "-0,2 a b", "line 17.*-0,2"),
        ("a b -0.3", "a b nan", "line 17.*finite"),
        ("-1 </s>", "-1 d", "must include"),
        ("\\end\\", "", "stops before"),
    ],
)
def test_a_broken_file_is_named_with_its_line(right, wrong, message, path):
    path.write_text(PRUNED.replace(right, wrong))
    with pytest.raises(ValueError, match=f"model.arpa.*{message}"):
        read_arpa(path)
