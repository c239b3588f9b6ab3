"""The restaurant and the chart parser, against the library's lists of seatings and of trees."""

from collections import Counter

import numpy as np
import pytest

from npb_lib import seatings
from npb_lib.grammars import TreebankPCFG
from npb_lib.grammars.chart.structures import NONE, dense_grammar
from npb_lib.grammars.enumeration import all_trees, factored_weight, subsymbol_counts, tree_weight
from npb_lib.grammars.refinement.training import batches, expected_counts
from npb_lib.grammars.substitution.fragments import as_tree
from npb_lib.grammars.treebank import Treebank
from npb_lib.restaurant import Restaurant
from npb_lib.testing import assert_matches_exact

LEVELS, BASE, CHILD = [(-0.2, 0.6), (2.0, 0.3)], 0.3, ("a",)
TREE = ("S", ("A", ("S", "x"), ("A", "y")), ("S", ("A", "x"), ("A", ("S", "x"), ("A", "y"))))


def followed(states, move, *how):
    after = Counter()
    for state, chance in states.items():
        after.update({new: chance * p for new, p in move(state, CHILD, *how).items()})
    return after


def posterior(dishes):
    joint = {(): 1.0}
    for dish in dishes:
        joint = followed(joint, seatings.arrivals, dish, BASE, LEVELS)
    return {state: chance / joint.total() for state, chance in joint.items()}


def hierarchy_is_exact(rng):
    root, child = (Restaurant(strength=a, discount=d, random_state=rng) for a, d in LEVELS)

    def seat(dish):
        if child.seat(dish, root.predictive(dish, BASE)):
            root.seat(dish, BASE)

    def step():
        for dish in "xyx":
            if child.unseat(dish):
                root.unseat(dish)
            seat(dish)
        named = {(): root.tables, CHILD: child.tables}.items()
        return tuple(sorted((u, w, n) for u, menu in named for w in menu for n in menu[w]))

    for dish in "xxxyy":
        seat(dish)
    assert_matches_exact(step, posterior("xxxyy"), 6000)


def test_two_restaurants_match_the_list_of_seatings(rng):
    hierarchy_is_exact(rng)


def test_a_wrong_list_of_seatings_is_caught(catches_bug):
    catches_bug(hierarchy_is_exact, seatings.arrivals, "*= base_probability", "*= 1")


def test_a_departure_and_an_arrival_keep_the_posterior():
    def come_back(state, *event):
        chances = seatings.arrivals(state, *event, BASE, LEVELS)
        return {new: chance / sum(chances.values()) for new, chance in chances.items()}

    exact = posterior("xxxxy")
    after = followed(followed(exact, seatings.departures, "x"), come_back, "x")
    assert dict(after) == pytest.approx(exact)


def labelled_rules(bank):
    """Write each rule as (label, word) or (label, left, right)."""
    rules = bank.rules
    return [
        (bank.labels[a], bank.terminals[n])
        if b == NONE
        else tuple(bank.labels[k] for k in (a, b, c))
        for n, (a, b, c) in enumerate(zip(rules.parent, rules.left, rules.right, strict=True))
    ]


def test_the_parser_matches_the_list_of_trees():
    model = TreebankPCFG(horizontal=0, vertical=1, min_count=1).fit([as_tree(TREE)])
    binary, emit, number = np.zeros((2, 2, 2)), np.zeros((2, 2)), {"S": 0, "A": 1, "x": 0, "y": 1}
    for rule, weight in zip(
        labelled_rules(model.treebank_), model.treebank_.rules.weight, strict=True
    ):
        (binary if len(rule) == 3 else emit)[tuple(map(number.get, rule))] = weight
    trees = all_trees([0, 1, 0, 0, 1], binary, emit)[0, 5, 0]
    assert len(trees) > 1
    assert model.log_prob(list("xyxxy")) == pytest.approx(np.log(sum(trees.values())))
    assert trees == pytest.approx({tree: tree_weight(tree, binary, emit) for tree in trees})


@pytest.mark.parametrize("words", [[1], [0, 1], [1, 0, 0, 1]])
def test_a_factored_grammar_has_a_closed_form(rng, words):
    parent, child, *emit = rng.random((4, 2))
    grammar = parent[:, None, None] * np.outer(child, child), np.array(emit)
    listed = [all_trees(words, *grammar)[0, len(words), a].values() for a in (0, 1)]
    assert factored_weight(words, *grammar) == pytest.approx([*map(sum, listed)])
    assert factored_weight(words, *grammar, best=True) == pytest.approx([*map(max, listed)])


def test_inside_outside_matches_the_sum_over_subsymbols(rng):
    bank = Treebank([as_tree(TREE)], min_count=1)
    weights = {rule: rng.random([2] * (3 if rule[2:] else 1)) for rule in labelled_rules(bank)}
    grammar = dense_grammar(bank.rules, 2, np.concatenate([*weights.values()], axis=None))
    exact = np.concatenate([*subsymbol_counts(TREE, weights).values()], axis=None)
    assert expected_counts(batches(bank), grammar)[0] == pytest.approx(exact)
