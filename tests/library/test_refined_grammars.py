"""EM and mean-field inference over subsymbols, and synthetic treebanks."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import digamma, gammaln
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from npb_lib.datasets import load_ptb_sample
from npb_lib.grammars import HDPPCFG, LatentPCFG
from npb_lib.grammars.chart.structures import NONE, dense_grammar
from npb_lib.grammars.refinement._blocks import group_totals, rule_totals
from npb_lib.grammars.refinement.mean_field import MeanField, top_weights
from npb_lib.grammars.refinement.training import batches, expected_counts, split
from npb_lib.grammars.synthetic import draw_hdp_trees, draw_trees, synthetic_grammar
from npb_lib.grammars.treebank import Treebank
from npb_lib.testing import assert_matches_exact, assert_never_falls
from tests.library.test_parsing import TREES, nodes, words

GRAMMAR = """
    S -> NP_1 VP [1.0]
    VP -> V [0.3] | V NP_2 [0.5] | V NP_2 NP_2 [0.2]
    NP_1 -> 'she' [0.5] | 'they' [0.4] | NP_1 C NP_1 [0.1]
    NP_2 -> 'her' [0.4] | 'them' [0.4] | NP_2 C NP_2 [0.2]
    V -> 'saw' [0.5] | 'gave' [0.5]
    C -> 'and' [1.0]
"""
ONE = {"n_grammars": 1, "gradual": False}


@pytest.mark.parametrize(
    "model",
    [
        LatentPCFG(3, shrinkage=0, **ONE),
        LatentPCFG(3, shrinkage=0, pseudocount=0.01, **ONE),
        HDPPCFG(6, alpha=1, **ONE),
        HDPPCFG(5, alpha=30, gamma=3, eta=0.05, **ONE),
        HDPPCFG(4, alpha=0.01, n_grammars=1),
    ],
)
def test_the_objective_never_falls(model, rng):
    model.set_params(random_state=rng, n_sweeps=60).fit(draw_trees(GRAMMAR, 200, rng))
    assert_never_falls(model.objective_)
    assert model.objective_[-1] > model.objective_[0]


def test_the_bound_and_the_weights_match_a_plain_derivation(rng):
    """The bound of the new weights is log Z - KL, which lies between two of the trace's values."""
    bank, k, alpha, eta = Treebank(TREES * 3, min_count=1), 3, 2.5, 0.7
    rules, field = bank.rules, MeanField(bank.rules, k, alpha, 1, eta)
    grammar = split(rules, dense_grammar(rules, 1, rules.weight), k, rng)
    counts, log_weight = expected_counts(batches(bank), grammar)
    old_weights = grammar.weights.copy()
    before = field.update(grammar, counts, log_weight)
    logs, divergence = np.zeros(len(counts)), 0.0

    def choose(options, prior):
        """Add E[log p] to each option, a list of refined rules, and the Dirichlet's divergence."""
        nonlocal divergence
        posterior = prior + np.array([counts[option].sum() for option in options])
        expected = digamma(posterior) - digamma(posterior.sum())
        divergence += gammaln(posterior.sum()) - gammaln(posterior).sum()
        divergence += gammaln(prior).sum() - gammaln(prior.sum()) + (posterior - prior) @ expected
        for option, value in zip(options, expected, strict=True):
            logs[option] += value

    arity = (rules.left != NONE).astype(int) + (rules.right != NONE)
    for label, x in np.ndindex(len(bank.labels), k):
        kinds = []
        for n in set(arity[rules.parent == label]):
            own = np.flatnonzero((rules.parent == label) & (arity == n))
            rows = [np.arange(*grammar.first[r : r + 2]).reshape(k, -1)[x] for r in own]
            choose(rows, np.full(len(own), 1 / len(own) if n else eta))
            kinds.append(np.concatenate(rows))
            for r, row in zip(own, rows, strict=True) if n else ():
                right = field.beta[rules.right[r]] if n == 2 else 1
                choose(row, alpha * np.outer(field.beta[rules.left[r]], right).ravel())
        choose(kinds, np.ones(len(kinds)))
    assert grammar.weights == pytest.approx(np.exp(logs))
    new_counts, new_log_weight = expected_counts(batches(bank), grammar)
    entropy = log_weight - counts @ np.log(old_weights)
    assert before == pytest.approx(entropy + counts @ logs - divergence)
    assert (
        before <= new_log_weight - divergence <= field.update(grammar, new_counts, new_log_weight)
    )


def test_top_weights_are_proportional_to_tables_unless_gamma_stretches_them():
    tables = np.array([[6.0, 3.0, 1.0]])
    assert top_weights(tables, 1)[0] == pytest.approx([0.6, 0.3, 0.1])
    assert top_weights(tables, 3)[0] == pytest.approx([0.5, 0.25, 0.25])


def test_each_subsymbols_rules_sum_to_one(rng):
    model = LatentPCFG(3, pseudocount=0.1, n_grammars=1, random_state=rng).fit(TREES)
    rules = model.treebank_.rules
    totals = group_totals(rules.parent, rule_totals(rules, 3, model.grammars_[0].weights))
    assert totals == pytest.approx(np.ones_like(totals))


def test_the_synthetic_grammar_is_recovered(rng):
    def recovered():
        model = HDPPCFG(20, alpha=1, eta=1, n_sweeps=200, random_state=rng, **ONE)
        model.fit(draw_trees(synthetic_grammar(), 2000, rng))
        return (sum(model.subsymbol_counts_["X"] >= 1), len(model.rules(1e-3))) == (4, 20)

    assert any(recovered() for _ in range(15))  # most runs succeed


@pytest.mark.parametrize("kind", [LatentPCFG, HDPPCFG])
def test_a_seed_fixes_the_result_and_the_model_can_be_copied(kind):
    trees = draw_trees(GRAMMAR, 50, 0)
    model = kind(n_sweeps=5, random_state=3)
    with pytest.raises(NotFittedError):
        model.parse(["she"])
    other = pickle.loads(pickle.dumps(clone(model).fit(trees)))
    assert model.fit(trees).rules() == other.rules()
    assert other.score(trees) > 85


@settings(max_examples=20)
@given(
    st.sampled_from([LatentPCFG, HDPPCFG]),
    st.lists(nodes, min_size=1, max_size=4),
    st.lists(words | st.text(), min_size=1, max_size=6),
    st.sampled_from([1, 5]),
)
def test_any_treebank_trains_and_any_sentence_parses(kind, trees, tokens, k):
    model = kind(k, n_sweeps=3, n_grammars=2, random_state=0).fit(trees)
    assert np.isfinite(model.objective_).all()
    assert model.parse(tokens).leaves() == tokens


@pytest.mark.parametrize(
    "model",
    [
        LatentPCFG(0),
        LatentPCFG(10**4),
        LatentPCFG(shrinkage=1),
        HDPPCFG(alpha=0),
        HDPPCFG(gamma=0.5),
    ],
)
def test_bad_settings_are_refused(model):
    with pytest.raises(ValueError, match="n_subsymbols|shrinkage|alpha|gamma"):
        model.fit(TREES)


def test_trees_are_drawn_with_their_probabilities(rng):
    grammar = "S -> X_1 X_2 [0.7] | 'c' [0.3]\n X_1 -> 'a' [0.2] | 'b' [0.8]\n X_2 -> 'a' [1.0]"
    drawn = ("".join(tree.leaves()) for tree in draw_trees(grammar, 4000, rng))
    assert_matches_exact(drawn.__next__, {"aa": 0.14, "ba": 0.56, "c": 0.3}, 4000, 0)
    with pytest.raises(ValueError, match="hardly ever stops"):
        draw_trees("S -> S [1.0]", 1, rng)


def test_two_children_in_the_prior_share_a_symbol_as_two_customers_share_a_table(rng, monkeypatch):
    def siblings_agree():
        expand = draw_hdp_trees(["a"], 1, gamma=3, random_state=rng)[0]
        children = expand("1")
        return len(children) == 2 and children[0] == children[1]

    monkeypatch.setattr("npb_lib.grammars.synthetic._grow", lambda start, expand: expand)
    assert_matches_exact(siblings_agree, {True: 1 / 8, False: 7 / 8}, 4000, 0)


def test_one_small_hdp_grammar_parses_the_penn_treebank_sample(corpus, rng):
    corpus("ptb-sample")
    train, validation, _ = load_ptb_sample()
    model = HDPPCFG(4, n_grammars=1, n_sweeps=20, random_state=rng).fit(train)
    assert_never_falls(model.objective_)
    assert model.score(tree for tree in validation if len(tree.leaves()) <= 30) > 76
