"""The phrase sampler against a joint probability that is written here, without its code."""

import math
from collections import Counter
from itertools import combinations, pairwise, permutations, product

import numpy as np
import pytest

from npb_lib.alignment import PhraseAligner, WordAligner
from npb_lib.alignment.phrases._seating import seat_piece
from npb_lib.alignment.phrases.operators import OPERATORS
from npb_lib.alignment.phrases.sampler import resample_pieces
from npb_lib.testing import assert_matches_exact, normalise_logs

SETTINGS = {"alpha": 1.5, "gamma": 2.0, "p_null": 0.3, "p_stop": 0.5, "distortion": 0.7}
SETTINGS |= {"p_end": 0.2, "max_phrase_length": 3}


def set_up(text, prior, rng, **settings):
    pairs = [tuple(map(list, pair.split("/"))) for pair in text.split()]
    words = WordAligner().fit(pairs)
    for table in words.lexicon_.words, words.lexicon_.nulls:  # flat, so that every state is met
        table[:] = np.linspace(0.6, 1, table.size).reshape(table.shape)
    aligner = PhraseAligner(prior, **SETTINGS | settings, random_state=rng)
    return pairs, words.lexicon_, aligner, aligner.make_chain(words)


def segmentations(n, longest):
    cuts = (cut for k in range(n) for cut in combinations(range(1, n), k))
    spans = (list(pairwise([0, *cut, n])) for cut in cuts)
    return [phrases for phrases in spans if max(b - a for a, b in phrases) <= longest]


def alignments(pair, longest):
    for sources, targets in product(*(segmentations(len(side), longest) for side in pair)):
        for k in range(len(sources) + 1):
            for left, right in product(combinations(sources, k), permutations(targets, k)):
                yield frozenset(
                    [s + t for s, t in zip(left, right, strict=True)]
                    + [(*s, 0, 0) for s in sources if s not in left]
                    + [(0, 0, *t) for t in targets if t not in right]
                )


def joint(pairs, state, lexicon, model):
    def alone(phrase, side):
        stop = model.p_stop * (1 - model.p_stop) ** (len(phrase) - 1)
        return stop / len(lexicon.vocabularies[side]) ** len(phrase)

    def draws(orders, seated, tables):
        """Under the HDP, sum over whether each customer opens a table."""
        if not orders:
            return 1
        (f, e), *rest = orders
        base = math.sqrt(lexicon.phrase_probability(e, f, 0) * lexicon.phrase_probability(f, e, 1))
        for side, phrase in enumerate((f, e)):
            if model.prior == "hdp":
                n = sum(table[side] == phrase for table in tables)
                base *= (n + model.gamma * alone(phrase, side)) / (len(tables) + model.gamma)
            else:
                base *= math.sqrt(alone(phrase, side))
        old = seated.count((f, e)) * draws(rest, [*seated, (f, e)], tables)
        new = model.alpha * base * draws(rest, [*seated, (f, e)], [*tables, (f, e)])
        return (old + new) / (len(seated) + model.alpha)

    weight, orders = 1, []
    for (source, target), blocks in zip(pairs, state, strict=True):
        weight *= model.p_end * (1 - model.p_end) ** (len(blocks) - 1)
        for a, b, c, d in blocks:
            f, e = source[a:b], target[c:d]
            if f and e:
                distance = abs(a - c * len(source) / len(target))
                weight *= (1 - model.p_null) * model.distortion**distance
                orders.append((f, e))
            else:
                weight *= model.p_null * (alone(f, 0) if f else alone(e, 1)) / 2
    return weight * draws(orders, [], [])


def stepper(chain, operators=OPERATORS):
    known = {}

    def step():
        chain.sweep(operators)
        if (key := chain.spans.tobytes()) not in known:
            known[key] = tuple(map(frozenset, chain.blocks()))
        return known[key]

    return step


def check_posterior(rng, text, prior, n_steps=12_000, **settings):
    pairs, lexicon, aligner, chain = set_up(text, prior, rng, **settings)
    states = product(*(list(alignments(pair, aligner.max_phrase_length)) for pair in pairs))
    exact = normalise_logs({s: math.log(joint(pairs, s, lexicon, aligner)) for s in states})
    assert_matches_exact(stepper(chain), exact, n_steps, burn_in=20)


@pytest.mark.parametrize("prior", ["dp", "hdp"])
@pytest.mark.parametrize(("text", "longest"), [("aa/xx a/x", 3), ("aba/xyx", 2), ("aa/xxy b/x", 3)])
def test_the_sampler_matches_the_enumerated_posterior(rng, text, longest, prior):
    check_posterior(rng, text, prior, max_phrase_length=longest)


@pytest.mark.parametrize(
    ("prior", "right", "wrong"),
    [
        ("dp", "1 / (1 + np.exp", "1 / (4 + np.exp"),
        ("dp", "+ log_predictive(model, seating, new_2)", "+ seat_2.log_probability"),
        ("hdp", "seat_1.log_probability + ", ""),
    ],
)
def test_the_posterior_test_catches_a_bug(catches_bug, prior, right, wrong):
    catches_bug(
        check_posterior, resample_pieces, right, wrong, text="aa/xx", prior=prior, n_steps=4000
    )


def check_tables(rng, n_steps=8000):
    """Two pairs that stay linked: how many tables are there, above and below?"""
    *_, chain = set_up("a/x a/x", "hdp", rng)
    for pair in 0, 1:
        chain.set_blocks(pair, [(0, 1, 0, 1)])
    model1 = math.sqrt(np.prod((chain.model.translation[0] + chain.model.from_null[[0, 2]]) / 2))
    second = 1.5 * model1 / 9  # a new table's weight, but for its two phrases' own seats
    weights = {(1, 1, 1): 1, (2, 1, 1): second, (2, 1, 2): second}
    weights |= {(2, 2, 1): second, (2, 2, 2): second}  # as gamma times the phrase prior is 1

    def step():
        chain.sweep(["move"])  # which offers nothing here
        return tuple(chain.seating.restaurants.totals["tables"].tolist())

    assert_matches_exact(step, normalise_logs({k: np.log(w) for k, w in weights.items()}), n_steps)


def test_the_hierarchy_seats_its_customers_exactly(rng):
    check_tables(rng)


def test_the_seating_test_catches_a_bug(catches_bug):
    catches_bug(
        check_tables,
        seat_piece,
        "(base, order.source_base, order.target_base)",
        "(base, 0.0, order.target_base)",
    )


def visited(step, wanted):
    """Run in batches until every wanted state has been seen, or for much longer than that takes."""
    seen = set()
    for _ in range(100):
        seen |= {step() for _ in range(2000)}
        if wanted <= seen:
            break
    return seen


@pytest.mark.parametrize("prior", ["dp", "hdp"])
def test_five_operators_reach_every_alignment_and_two_do_not(rng, prior):
    (pair,), _, _, chain = set_up("aa/xxx", prior, rng, p_null=0.7, p_stop=0.7, p_end=0.01)
    everything = {(state,) for state in alignments(pair, 3)}
    step = stepper(chain)
    assert visited(step, everything) == everything

    def n_links(state):
        return sum(b > a and d > c for a, b, c, d in state[0])

    chain.set_blocks(0, [(0, 1, 0, 1)])
    step = stepper(chain, ["swap", "flip"])
    one_link = {state for state in everything if n_links(state) == 1}
    assert visited(step, one_link) == one_link < everything


@pytest.mark.parametrize(("prior", "n_seatings"), [("dp", 2), ("hdp", 5)])
def test_log_joint_sums_over_seatings_to_the_joint(rng, prior, n_seatings):
    pairs, lexicon, aligner, chain = set_up("a/x a/x bcd/yz", prior, rng, gamma=10, alpha=500)
    values = Counter()
    for _ in range(1500):
        for pair, blocks in enumerate([[(0, 1, 0, 1)], [(0, 1, 0, 1)], [(1, 3, 0, 1)]]):
            chain.set_blocks(pair, blocks)
        values[round(chain.log_joint(), 9)] += 1
    assert len(values) == n_seatings
    assert np.exp(list(values)).sum() == pytest.approx(
        joint(pairs, chain.blocks(), lexicon, aligner), rel=1e-5, abs=0
    )


@pytest.mark.parametrize(
    "move",
    [("swap", 0, 2), ("flip", 1), ("toggle", 2, 2), ("flip_two", 1, 1, True), ("move", 1)],
    ids=lambda move: move[0],
)
def test_a_move_has_the_odds_of_the_joint_and_undoes_itself(rng, move):
    pairs, lexicon, aligner, chain = set_up("aba/xyx", "dp", rng)
    chain.set_blocks(0, [(0, 2, 0, 2), (2, 3, 2, 3)])
    before = chain.blocks()
    odds = chain.apply(0, *move)
    old, new = (joint(pairs, state, lexicon, aligner) for state in (before, chain.blocks()))
    assert odds == pytest.approx(new / old, rel=1e-5)
    assert chain.apply(0, *move) == pytest.approx(1 / odds)
    assert chain.blocks() == before


def test_impossible_moves_and_states_are_refused(rng):
    *_, chain = set_up("ab/xy", "dp", rng)
    for move in ("swap", 0, 5), ("flip", 0), ("move", 1), ("toggle", -1, 0):
        with pytest.raises(ValueError, match="no move"):
            chain.apply(0, *move)
    for blocks in [(0, 3, 0, 1)], [(0, 1, 0, 1), (0, 2, 1, 2)]:
        with pytest.raises(ValueError, match="overlap"):
            chain.set_blocks(0, blocks)
