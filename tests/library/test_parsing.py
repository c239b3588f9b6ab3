"""Binarising trees, and the chart parser against brute force."""

import itertools
import pickle
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk import Tree
from sklearn.base import clone

from npb_lib.datasets import load_ptb_sample
from npb_lib.grammars import TreebankPCFG, read_trees
from npb_lib.grammars._arguments import MAX_LENGTH
from npb_lib.grammars.binarisation import binarise, unbinarise
from npb_lib.grammars.chart import decoding, pruning
from npb_lib.grammars.chart.inside_outside import inside, outside
from npb_lib.grammars.chart.structures import NONE, dense_grammar, sparse_grammar
from npb_lib.grammars.treebank import Treebank
from npb_lib.testing import assert_matches_exact

TREES = read_trees("""
    (S (A a) (B (A a) (B b)))  (S (B (A (A b) (A a))) (A a))  (S (B b) (B (B a) (A b)))  (S (A a))
""")
WORDS = ["a", "b", "a"]

words = st.sampled_from(["a", "b", "(", "Zed", "3", "›"])
labels = st.sampled_from(["S", "NP", "P+D"])
nodes = st.recursive(
    st.builds(Tree, labels, st.lists(words, min_size=1, max_size=2)),
    lambda below: st.builds(Tree, labels, st.lists(below | words, min_size=1, max_size=4)),
    max_leaves=8,
)


def random_grammar(bank, kind, rng):
    """Return a grammar, and its refined rules as (rule, x, y, z, weight) in the caller's order."""
    rules, sizes = bank.rules, np.array([2, 3, 2, 1])
    refined = [
        (rule, *subsymbols)
        for rule, symbols in enumerate(zip(rules.parent, rules.left, rules.right, strict=True))
        for subsymbols in np.ndindex(*sizes[list(symbols)])
    ]
    if kind == "sparse":
        refined = [r for r in rng.permutation(refined).tolist() if r[1] == 0 or rng.random() < 0.5]
    weights, table = rng.gamma(0.5, size=len(refined)), np.array(refined)
    if kind == "sparse":
        grammar = sparse_grammar(rules, sizes[:3], table[:, 0], table[:, 1:], weights)
    else:
        grammar = dense_grammar(rules, sizes[:3], weights)
    return grammar, [(*entry, weight) for entry, weight in zip(refined, weights, strict=True)]


def brute_force(bank, refined, label, x, tokens):
    """List every derivation, as its refined rules from the top down, with its weight."""
    found, rules = [], bank.rules
    for n, (rule, parent, y, z, weight) in enumerate(refined):
        if (rules.parent[rule], parent) != (label, x):
            continue
        left, right = rules.left[rule], rules.right[rule]
        if left == NONE:
            found += [((n,), weight)] * (tokens == [bank.terminals[rule]])
        elif right == NONE:
            found += [((n, *d), weight * w) for d, w in brute_force(bank, refined, left, y, tokens)]
        else:
            for k in range(1, len(tokens)):
                ones = brute_force(bank, refined, left, y, tokens[:k])
                others = brute_force(bank, refined, right, z, tokens[k:])
                pairs = itertools.product(ones, others)
                found += [((n, *d, *e), weight * v * w) for (d, v), (e, w) in pairs]
    return found


@pytest.mark.parametrize("kind", ["dense", "sparse"])
def test_inside_outside_and_viterbi_match_brute_force(rng, kind):
    bank = Treebank(TREES, min_count=1)
    grammar, refined = random_grammar(bank, kind, rng)
    every = brute_force(bank, refined, bank.rules.root, 0, WORDS)
    total, counts = sum(weight for _, weight in every), np.zeros(len(refined))
    for derivation, weight in every:
        np.add.at(counts, list(derivation), weight / total)
    forest, gradient = bank.forest(WORDS, threshold=0), np.zeros(len(refined))
    below = inside(grammar, forest)
    posterior = outside(grammar, forest, below, gradient)
    assert below.log_weight[0] == pytest.approx(np.log(total))
    order = grammar.entries["number"] if kind == "sparse" else slice(None)
    assert gradient * grammar.weights == pytest.approx(counts[order])
    by_rule = np.bincount([entry[0] for entry in refined], counts)
    assert np.bincount(forest.edges["rule"], posterior, len(by_rule)) == pytest.approx(by_rule)
    best = decoding.viterbi(grammar, forest).refinements
    assert dict(every)[tuple(best)] == pytest.approx(max(weight for _, weight in every))


@pytest.mark.parametrize("kind", ["dense", "sparse"])
def test_sampled_derivations_have_the_exact_distribution(kind, rng, draws=20_000):
    bank = Treebank(TREES, min_count=1)
    grammar, refined = random_grammar(bank, kind, rng)
    exact = Counter(dict(brute_force(bank, refined, bank.rules.root, 0, WORDS)))
    forest = bank.forest(WORDS, threshold=0)
    drawn = decoding.sample(grammar, forest, inside(grammar, forest), draws, rng)
    states = (tuple(derivation.refinements.tolist()) for derivation in drawn)
    total = exact.total()
    assert_matches_exact(states.__next__, {d: w / total for d, w in exact.items()}, draws, 0)


def exact_test_of_few_draws(rng):
    test_sampled_derivations_have_the_exact_distribution("dense", rng, draws=4000)


def test_a_sampler_that_ignores_what_lies_below_is_caught(catches_bug):
    catches_bug(exact_test_of_few_draws, decoding._draw_term, "* left[y] * right[z]", "")


@pytest.mark.parametrize("length", range(1, 6))
def test_cky_matches_brute_force(length, rng):
    model = TreebankPCFG(horizontal=0, vertical=1, min_count=1).fit(TREES)
    bank, tokens = model.treebank_, rng.choice(["a", "b"], length).tolist()
    refined = [(rule, 0, 0, 0, weight) for rule, weight in enumerate(bank.rules.weight)]
    weights = [weight for _, weight in brute_force(bank, refined, bank.rules.root, 0, tokens)]
    assert model.log_prob(tokens) == pytest.approx(np.log(sum(weights)))
    probability = {bank.describe(rule): weight for rule, *_, weight in refined}
    used = [str(rule).replace("->", "→") for rule in model.parse(tokens).productions()]
    chosen = np.prod([probability[rule.replace("'", "")] for rule in used])
    assert chosen == pytest.approx(max(weights))


def test_the_longest_sentence_does_not_underflow():
    trees = [Tree("X", [Tree("X", [f"w{n}"]), Tree("X", [f"w{n + 1}"])]) for n in range(500)]
    model, tokens = TreebankPCFG(vertical=1, min_count=1).fit(trees), ["w7"] * MAX_LENGTH
    assert -np.inf < model.log_prob(tokens) < -1000
    assert model.parse(tokens).leaves() == tokens
    with pytest.raises(ValueError, match="1 to 250 tokens"):
        model.parse([*tokens, "w7"])


@given(st.lists(nodes, min_size=1, max_size=3), st.integers(0, 2), st.integers(1, 3), st.booleans())
def test_binarising_can_be_undone(trees, horizontal, vertical, left):
    settings = {
        "horizontal": horizontal,
        "vertical": vertical,
        "branching": "left" if left else "right",
    }
    binary = [binarise(tree, **settings) for tree in trees]
    assert all(len(node) <= 2 for tree in binary for node in tree.subtrees())
    assert [unbinarise(tree) for tree in binary] == trees
    bank = Treebank(trees, **settings)
    for t, tree in enumerate(trees):
        forest = bank.observed(t, t + 1)
        edges = decoding.best_edges(forest, np.zeros(len(forest.edges)))
        assert bank.tree(forest, edges, tree.leaves()) == tree


def test_a_forest_that_outgrows_its_buffer_is_whole(monkeypatch):
    bank = Treebank(TREES, min_count=1)
    whole = bank.forest(WORDS, threshold=0)
    monkeypatch.setattr(pruning, "CAPACITY", 2)
    assert bank.forest(WORDS, threshold=0).edges.tolist() == whole.edges.tolist()


@given(st.lists(nodes, min_size=1, max_size=4), st.lists(words | st.text(), min_size=1, max_size=6))
def test_every_sentence_gets_a_tree_in_the_treebanks_labels(trees, tokens):
    tree = TreebankPCFG().fit(trees).parse(tokens)
    assert tree.leaves() == tokens
    assert {node.label() for node in tree.subtrees()} <= {"S", "NP", "P+D"}


@pytest.mark.parametrize(
    "trees", [[], TREES[0], ["(S a)"], [Tree("S", [])], [Tree("S", [1])], [Tree("@S", ["a"])]]
)
def test_bad_trees_are_refused(trees):
    with pytest.raises((TypeError, ValueError)):
        TreebankPCFG().fit(trees)


@pytest.mark.parametrize("tokens", [[], "a b", [("a", "A")], None, {"a", "b"}])
def test_bad_sentences_are_refused(tokens):
    with pytest.raises((TypeError, ValueError), match="token"):
        TreebankPCFG().fit(TREES).parse(tokens)


def test_an_error_gives_the_index_of_the_sentence_or_tree():
    model = TreebankPCFG().fit(TREES)
    for bad in ([], "a b", [1], ["a"] * 251):
        with pytest.raises((TypeError, ValueError), match=r"sentences\[2\]"):
            model.predict([WORDS, WORDS, bad])
    with pytest.raises(ValueError, match=r"trees\[4\]"):
        model.score([*TREES, Tree("S", ["a"] * 251)])
    for bad in (Tree("S", []), Tree("S", [1]), Tree("S", [""]), Tree("@S", ["a"])):
        with pytest.raises((TypeError, ValueError), match=r"trees\[4\]"):
            model.fit([*TREES, bad])


QUOTED = read_trees("""
    (S (`` ``) (S (N we) (V win)) (, ,) ('' '') (N he) (V said) (. .))
    (S (N he) (V said) (, ,) (`` ``) (S (N we) (V win)) ('' '') (. !))
    (S (N (N he) (POS 's) (N dog)) (: --) (V won) (PP (P @) (N ($ $) (C 5))) (: ...) (. .))
    (S (N we) (-LRB- -LRB-) (N he) (-RRB- -RRB-) (V win) (. .))
""")


@pytest.mark.parametrize(
    ("tree", "text"),
    [
        (0, '" we win , " he said .'),
        (0, "“ we win ， ” he said 。"),
        (0, "„ we win , ” he said ‽"),
        (0, "「 we win 、 」 he said ."),
        (1, 'he said , " we win " !!!'),
        (1, "he said , ‘ we win ’ ?!"),
        (1, "he said , « we win » ！"),
        (1, 'he said , `` we win " !'),
        (2, "he ’s dog — won @ € 5 … ."),
        (3, "we ( he ) win ."),
        (3, "we 【 he ] win ."),
    ],
)
def test_punctuation_that_the_treebank_spells_otherwise_gets_the_same_tags(tree, text):
    parse = TreebankPCFG().fit(QUOTED * 2).parse(text.split())
    assert parse.pos() == list(
        zip(text.split(), (tag for _, tag in QUOTED[tree].pos()), strict=True)
    )


def test_a_new_mark_is_read_only_as_punctuation():
    bank = TreebankPCFG().fit(QUOTED).treebank_
    tags = {bank.labels[a] for a in bank.rules.parent[bank.lexicon.readings(["§"]).rule]}
    assert {",", ".", ":"} <= tags
    assert not tags & {"N", "V", "POS", "C"}


def test_the_penn_treebank_sample(corpus):
    corpus("ptb-sample")
    train, validation, test = load_ptb_sample()
    assert (len(train), len(validation), len(test)) == (3396, 273, 245)
    model = pickle.loads(pickle.dumps(clone(TreebankPCFG()).fit(train)))
    assert model.score(validation[:100]) > 70
    for marks in ('""', "“”"):
        tags = model.parse([marks[0], "We", "will", "win", ",", marks[1], "he", "said", "."]).pos()
        assert (tags[0][1], tags[5][1]) == ("``", "''")
