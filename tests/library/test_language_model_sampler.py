"""The hierarchical Pitman-Yor sampler against exact answers."""

import functools
import math
import signal
from collections import Counter
from itertools import product

import numpy as np
import pytest

from npb_lib.language_models import BackoffModel, DirichletLM, KneserNeyLM, PitmanYorLM, seating
from npb_lib.language_models._averaging import Average
from npb_lib.language_models._ngrams import EMPTY, index_ngrams
from npb_lib.language_models.sentences import END_ID, encode_training
from npb_lib.restaurant import predictive, seat_at
from npb_lib.testing import assert_matches_exact

TEXT = [list("aaaa"), list("ab")]
DISCOUNTS, STRENGTHS = [0.3, 0.5, 0.6], [0.3, 6.0, 0.8]
WORDS = list("abcdefghij")
N_WORDS = len(WORDS) + 2  # with </s> and <unk>


def stirling(customers, tables, discount):
    """The total weight of the ways in which the customers can fill this many tables."""
    if customers == 0 or tables == 0:
        return float(customers == tables)
    joins = (customers - 1 - discount * tables) * stirling(customers - 1, tables, discount)
    return stirling(customers - 1, tables - 1, discount) + joins


def seatings(text, discounts, strengths):
    """Yield every assignment of (customers, tables) to n-grams, and its joint probability."""
    order = len(discounts)
    tokens = Counter(
        tuple(["<s>", *sentence, "</s>"][max(0, stop - order) : stop])
        for sentence in text
        for stop in range(2, len(sentence) + 3)
    )

    def descend(length, sent, state, joint):
        if length == 0:
            yield state, joint * N_WORDS ** -sent[()]
            return
        d, alpha = discounts[length - 1], strengths[length - 1]
        customers = sent + Counter({g: n for g, n in tokens.items() if len(g) == length})
        for choice in product(*(range(1, n + 1) for n in customers.values())):
            tables, weight, parents = dict(zip(customers, choice, strict=True)), joint, Counter()
            for context in {g[:-1] for g in customers}:
                dishes = [g for g in customers if g[:-1] == context]
                for k in range(1, sum(tables[g] for g in dishes)):
                    weight = weight * (alpha + d * k)
                for i in range(1, sum(customers[g] for g in dishes)):
                    weight = weight / (alpha + i)
            for g in customers:
                weight = weight * stirling(customers[g], tables[g], d)
                parents[g[1:]] += tables[g]
            level = {g: (customers[g], tables[g]) for g in customers}
            yield from descend(length - 1, parents, state | level, weight)

    return descend(order, Counter(), {}, 1.0)


def predict(state, word, context):
    base = predict(state, word, context[1:]) if context else 1 / N_WORDS
    d, alpha = DISCOUNTS[len(context)], STRENGTHS[len(context)]
    customers, tables = state.get((*context, word), (0, 0))
    total, all_tables = np.sum([(0, 0)] + [n for g, n in state.items() if g[:-1] == context], 0)
    return (customers - d * tables + (alpha + d * all_tables) * base) / (alpha + total)


def set_up(text=TEXT, discounts=DISCOUNTS, strengths=STRENGTHS):
    symbols, stream = encode_training(text, WORDS)
    index = index_ngrams(stream, stream == END_ID, len(symbols) - 1, len(discounts))
    names = [()]
    for first, suffix in zip(index.first_word[1:], index.suffix[1:], strict=True):
        names.append((symbols[first], *names[suffix]))
    return index, seating.open_restaurants(index, strengths, discounts), names


def test_sweep_is_exact(rng):
    index, restaurants, names = set_up()
    joint = {
        tuple(state.get(name, (0, 0))[1] for name in names): weight
        for state, weight in seatings(TEXT, DISCOUNTS, STRENGTHS)
    }

    def step():
        seating.sweep(index, restaurants, rng)
        return tuple(restaurants.slots["tables"].tolist())

    total = sum(joint.values())
    assert_matches_exact(step, {state: weight / total for state, weight in joint.items()}, 8000)


@pytest.mark.parametrize(
    ("function", "right", "wrong"),
    [
        (seating.add_token, "link.from_parent", "chain[0].from_parent"),
        (seating.predict_downward, "link.from_parent = p", "link.from_parent = 1 / 12"),
    ],
)
def test_exact_test_catches_a_bug(catches_bug, function, right, wrong):
    catches_bug(test_sweep_is_exact, function, right, wrong)


def test_predictions_approach_the_posterior_predictive(rng):
    states, weights = zip(*seatings(TEXT, DISCOUNTS, STRENGTHS), strict=True)
    settings = {"discount": DISCOUNTS, "strength": STRENGTHS, "n_sweeps": 3000, "burn_in": 50}
    model = PitmanYorLM(3, **settings, vocabulary=WORDS, random_state=rng).fit(TEXT)
    for context in [(), ("a",), ("a", "a"), ("<s>", "a"), ("b", "b")]:
        for word in model.vocabulary_:
            exact = np.average([predict(s, word, context) for s in states], weights=weights)
            assert model.prob(word, context) == pytest.approx(exact, abs=0.01)


def test_sampled_hyperparameters_have_their_posterior_means(rng):
    d, alpha = np.meshgrid(np.arange(0.005, 1, 0.01), np.arange(0.01, 20, 0.02))
    posterior = np.exp(-alpha) * sum(weight for _, weight in seatings(TEXT, [d], [alpha]))
    model = PitmanYorLM(1, n_sweeps=6000, burn_in=50, vocabulary=WORDS, random_state=rng).fit(TEXT)
    assert model.discounts_[0] == pytest.approx(np.average(d, weights=posterior), abs=0.06)
    assert model.strengths_[0] == pytest.approx(np.average(alpha, weights=posterior), abs=0.2)


def test_log_joint_when_the_seating_is_forced():
    text = [["a", "b"]]
    ((_, joint),) = seatings(text, DISCOUNTS, STRENGTHS)
    model = PitmanYorLM(3, discount=DISCOUNTS, strength=STRENGTHS, n_sweeps=3, vocabulary=WORDS)
    model.fit(text)
    np.testing.assert_allclose(model.log_joint_, [math.log(joint)] * 3)


def test_one_table_per_dish_is_kneser_ney(rng):
    text = [rng.choice(list("abcde"), size).tolist() for size in rng.integers(0, 9, 30)]
    index, restaurants, names = set_up(text, strengths=[0, 0, 0])
    for dish in np.repeat(np.arange(len(names)), index.tokens):
        size = 1
        while size == 1 and dish != EMPTY:
            size = int(restaurants.slots[dish]["customers"]) + 1  # join the dish's only table
            seat_at(restaurants, int(index.context[dish]), int(dish), size)
            dish = index.suffix[dish]
    average = Average(index)
    average.add(restaurants)
    one_table = BackoffModel()
    one_table._keep(encode_training(text, WORDS)[0], index, average.table())
    kneser_ney = KneserNeyLM(3, modified=False, discount=DISCOUNTS, vocabulary=WORDS).fit(text)
    for *context, word in product(kneser_ney.vocabulary_, repeat=3):
        assert one_table.prob(word, context) == pytest.approx(
            kneser_ney.prob(word, context), rel=1e-9
        )


def test_seen_ngrams_get_exactly_the_mean_over_samples(rng):
    index, restaurants, names = set_up()
    average, samples = Average(index), []

    def sampled(dish):
        base = sampled(index.suffix[dish]) if len(names[dish]) > 1 else 1 / N_WORDS
        return predictive(restaurants, int(index.context[dish]), int(dish), base)

    for _ in range(20):
        seating.sweep(index, restaurants, rng)
        average.add(restaurants)
        samples.append([sampled(dish) for dish in range(1, len(names))])
    np.testing.assert_allclose(average.table().probability[1:], np.mean(samples, axis=0))


def test_an_interrupted_fit_leaves_a_usable_model(monkeypatch):
    def interrupt(sweep, *arguments):
        sweep(*arguments)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(seating, "sweep", functools.partial(interrupt, seating.sweep))
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.warns(UserWarning, match="Interrupted after 1 of"):
        model = PitmanYorLM(warm_start=True, random_state=0).fit(TEXT)
    signal.signal(signal.SIGINT, usual)
    assert model.distribution(["a"]).sum() == pytest.approx(1)
    monkeypatch.undo()
    model.set_params(n_sweeps=59).fit(TEXT)
    assert model.score(TEXT) == PitmanYorLM(random_state=0).fit(TEXT).score(TEXT)


@pytest.mark.parametrize("kind", [PitmanYorLM, DirichletLM])
@pytest.mark.parametrize("validation", [None, [list("aab")]])
def test_two_warm_fits_make_one_long_one(kind, validation):
    whole = kind(n_sweeps=9, burn_in=2, random_state=1).fit(TEXT, validation=validation)
    parts = kind(n_sweeps=4, warm_start=True, random_state=1).fit(TEXT, validation=validation)
    parts.set_params(n_sweeps=5).fit(TEXT, validation=validation)
    with pytest.raises(ValueError, match="the data changed"):
        parts.fit([list("bbbb"), list("ba")], validation=validation)
    assert parts.log_joint_.tolist() == whole.log_joint_.tolist()
    assert parts.distribution(["a"]).tolist() == whole.distribution(["a"]).tolist()
