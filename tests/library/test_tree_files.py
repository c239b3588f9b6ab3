"""Reading, writing and scoring trees."""

import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk import Tree

from npb_lib.grammars import (
    TreebankPCFG,
    bracket_f1,
    bracket_scores,
    read_treebank,
    read_trees,
    write_treebank,
    write_trees,
)
from npb_lib.grammars.substitution.fragments import as_fragment, bracketed

AWKWARD = ["(", ")", "\\", " ", "\xa0", "\n", "\u2028", "&", "&#40;", "&#;", "-LRB-", "#", "a"]
tokens = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=2), max_size=3).map("".join)
plain_tokens = st.text("ab&#4;-`'\"*/<é", min_size=1, max_size=4).filter(lambda t: "&#" not in t)


def trees_of(tokens):
    return st.recursive(
        st.builds(Tree, tokens, st.lists(tokens, max_size=2)),
        lambda below: st.builds(Tree, tokens, st.lists(below | tokens, max_size=3)),
        max_leaves=6,
    )


@given(st.lists(trees_of(tokens), min_size=1, max_size=3))
def test_any_trees_are_read_back_and_nltk_finds_the_same_shape(trees):
    text = write_trees(trees)
    read = read_trees(text, clean=False)
    assert read == trees == read_trees("\n".join(map(str, read)), clean=False)
    for line, tree in zip(text.splitlines(), trees, strict=True):
        assert Tree.fromstring(line).treepositions() == tree.treepositions()


@given(trees_of(plain_tokens))
def test_trees_that_nltk_can_hold_pass_both_ways_unchanged(tree):
    assert Tree.fromstring(write_trees([tree])) == tree
    assert read_trees(tree.pformat(margin=10), clean=False) == [tree]


def test_a_printed_parse_is_read_back(tmp_path):
    model = TreebankPCFG().fit(read_trees("(S (X a) (S (X b) (X c)))"))
    parse = model.parse(["(", "10\xa0000", ":-)", "\\"])
    write_treebank([parse], tmp_path / "parses.mrg")
    assert read_trees(str(parse)) == read_treebank(tmp_path / "parses.mrg") == [parse]
    assert len(Tree.fromstring(str(parse)).leaves()) == 4
    assert Tree.convert(parse) == pickle.loads(pickle.dumps(parse)) == parse.copy(deep=True)
    assert parse != Tree("S", ["a"])


@given(tokens.filter(bool), tokens)
def test_a_fragment_is_read_back(label, word):
    fragment = (label, (label,), word)
    assert as_fragment(bracketed(fragment)) == fragment


@pytest.mark.parametrize("text", ["", "a", "(A", "(A) (B)", "((A a))"])
def test_a_fragment_is_one_labelled_tree(text):
    with pytest.raises(ValueError, match="expected|label"):
        as_fragment(text)


def test_reading_real_shapes(tmp_path):
    text = "( (NP-SBJ-1 (-NONE- *) )\r\n  (VP=2 go (PRT up))\n (-LRB- -LRB-) )\n\n(S (X a))((Y b))"
    (tmp_path / "a.mrg").write_text(text, "utf-8-sig")
    wanted = ["(ROOT (VP go (PRT up)) (-LRB- -LRB-))", "(S (X a))", "(ROOT (Y b))"]
    assert [str(tree) for tree in read_treebank(tmp_path)] == wanted


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("(S (CD 10\xa0000) (NN \u3000))", ["10\xa0000", "\u3000"]),
        ("\xa0(S\n\xa0\xa0(X\xa0a)\xa0(X b))\xa0", ["a", "b"]),
        ("*x* Copyright (C) *x*\n# (one\n<S ID=1>\n(S (X #) (X *))\n</S>", ["#", "*"]),
        ("(((S (X a) ( (X b)))))", ["a", "b"]),
        (r"(S (L \() (X 1\/2) (R \)))", [r"\(", r"1\/2", r"\)"]),
        (r"(S (SYM \) (X a))", ["\\", "a"]),
        ("(S (X &#65;) (X &amp;))", ["&#65;", "&amp;"]),
        ("(S " * 300 + "a" + ")" * 300, ["a"]),
    ],
    ids=range(8),
)
def test_unusual_files_keep_their_words(text, words):
    assert [tree.leaves() for tree in read_trees(text)] == [words]


@pytest.mark.parametrize(
    "bad", ["( (S (X a)\n( (S (X b)) )", "( (X a)\n( (X b) ))", "(S (X a)))", "(S (X a)", "stray"]
)
def test_unbalanced_brackets_give_the_file_and_line(bad, tmp_path):
    (tmp_path / "bad.mrg").write_text(f"(S\n (X a))\n{bad}\n")
    with pytest.raises(ValueError, match=r"bad\.mrg, line 3"):
        read_treebank(tmp_path / "bad.mrg")


def test_another_encoding_gives_the_file_and_line(tmp_path):
    (tmp_path / "old.mrg").write_bytes("(S a)\n(S café)".encode("latin-1"))
    with pytest.raises(ValueError, match=r"old\.mrg, line 2"):
        read_treebank(tmp_path)


def test_scores_follow_evalbs_rules():
    gold = read_trees("( (S (NP (NP (N a))) (VP (V b) (PRT (R c))) (. .)) ) (S (. !))")
    guess = read_trees("( (S (NP (N a)) (VP (V b) (ADVP (X c) (. .)))) ) (S (N !))")
    assert bracket_scores(gold, guess) == pytest.approx((100, 80, 800 / 9, 0, 1))
    with pytest.raises(ValueError, match="different words"):
        bracket_scores(gold, guess[::-1])


def test_a_sentence_is_scored_whatever_the_parser_calls_punctuation():
    gold, same, wrong = read_trees("""
        (S (`` ") (NP (N a)) (VP (V b)))  (S (NP (P ") (, a)) (VP (V b)))  (X (Y (P ") (N a)) (V b))
    """)
    assert bracket_f1([gold], [same]) == 100
    assert bracket_f1([gold], [wrong]) == 0
    assert bracket_scores([gold] * 10, [gold] + [wrong] * 9) == pytest.approx(
        (100 * 3 / 21, 10, 100 * 6 / 51, 10, 0)
    )


def test_traces_in_gold_trees_are_neither_parsed_nor_scored():
    text = "(S (NP-SBJ (-NONE- *)) (VP (V go) (NP (N home))))"
    assert TreebankPCFG(min_count=1).fit(read_trees(text)).score([Tree.fromstring(text)]) == 100
