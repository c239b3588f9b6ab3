import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import special, stats
from sklearn.base import clone
from sklearn.utils.estimator_checks import check_estimator

from benchmarks.features import recovers_parts
from npb_lib.datasets import load_ewt
from npb_lib.features import (
    IMAGE_PARTS,
    LinearGaussianIBP,
    draw_buffet,
    draw_images,
    draw_popularities,
    left_ordered,
    log_buffet_probability,
    search,
)

BRIEF = {"n_moves": 10, "n_sweeps": 4}


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, min_side=0, max_side=12)), st.randoms())
def test_the_order_of_dishes_and_of_customers_does_not_matter(Z, random):
    rows, columns = (np.array(random.sample(range(n), n), dtype=int) for n in Z.shape)
    ordered = left_ordered(Z)
    assert np.array_equal(ordered, left_ordered(Z[:, columns]))
    assert ordered.T.tolist() == sorted(filter(any, Z.T.tolist()), reverse=True)
    assert log_buffet_probability(Z[rows], 2) == pytest.approx(log_buffet_probability(ordered, 2))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: left_ordered([[0, 2]]), "zeros and ones"),
        (lambda: log_buffet_probability([0, 1], 1), "matrix"),
        (lambda: log_buffet_probability([[1]], 0), "alpha"),
        (lambda: draw_buffet(10**6, 1000), "entries"),
        (lambda: draw_popularities(10**10, 1), "at most"),
        (lambda: draw_images(5, -1), "sigma_x"),
        (lambda: LinearGaussianIBP(sigma_x=-1).fit([[1]]), "sigma_x"),
        (lambda: LinearGaussianIBP(alpha=1e300).fit([[1]]), "alpha"),
        (lambda: LinearGaussianIBP(sigma_x=1e-6, sigma_a=1).fit([[1]]), "times sigma_a"),
        (lambda: LinearGaussianIBP(max_features=10**6).fit([[1]]), "Lower max_features"),
        (lambda: LinearGaussianIBP().fit([[1e200]]), "Rescale"),
        (lambda: LinearGaussianIBP(**BRIEF).fit([[1]]).transform([[1e100]]), "largest fitted"),
        (lambda: LinearGaussianIBP(**BRIEF).fit([[1]]).inverse_transform([[1] * 99]), "columns"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_the_defaults_recover_the_parts(rng):
    models = (LinearGaussianIBP(random_state=rng) for _ in range(10))
    fitted = (model.fit(draw_images(random_state=rng)[0]) for model in models)
    assert sum(recovers_parts(model.components_[:4]) for model in fitted) >= 8


def test_new_images_are_taken_apart(rng):
    model = LinearGaussianIBP(random_state=rng).fit(draw_images(300, 0.2, rng)[0])
    X, Z = draw_images(200, 0.2, rng)
    assert model.sigma_x_ == pytest.approx(0.2, rel=0.1)
    assert np.array_equal(model.inverse_transform(model.transform(X)).round(), Z @ IMAGE_PARTS)


@pytest.mark.parametrize("unit", [2.0**-400, 2.0**400])
def test_the_units_do_not_matter(rng, unit):
    X = draw_images(30, random_state=rng)[0]
    usual = LinearGaussianIBP(sigma_x=0.5, random_state=1, **BRIEF).fit(X)
    scaled = LinearGaussianIBP(sigma_x=0.5 * unit, random_state=1, **BRIEF).fit(X * unit)
    assert np.allclose(scaled.components_ / unit, usual.components_)
    assert np.allclose(scaled.log_joint_ + X.size * np.log(unit), usual.log_joint_)
    assert np.array_equal(
        pickle.loads(pickle.dumps(scaled)).transform(X * unit), usual.transform(X)
    )


@pytest.mark.filterwarnings("error", "ignore:The sampler reached")
@given(
    arrays(float, array_shapes(min_dims=2, max_dims=2), elements=st.floats(-1e100, 1e100)),
    st.sampled_from([None, 1e-10, 1.0, 1e10]),
    st.sampled_from(["alpha", "sigma_x", "sigma_a"]),
)
def test_any_matrix_gives_finite_results(X, ratio, name):
    X = X if abs(X).max() > 1e-100 else 0 * X
    unit = 1 if name == "alpha" else abs(X).max() or 1
    model = LinearGaussianIBP(max_features=20, random_state=0, **BRIEF)
    model.set_params(**{name: ratio and ratio * unit}).fit(X)
    assert np.isfinite(model.log_joint_).all()
    assert np.isfinite(model.inverse_transform(model.transform(X))).all()


@pytest.mark.parametrize("names", ["abc", [30, 10, 20], [0, 1, 2], [("a", 1), ("a", 2), ("b", 1)]])
def test_columns_in_another_order_are_refused(rng, names):
    table = pd.DataFrame(5 * rng.integers(2, size=(40, 3)), columns=list(names))
    model = LinearGaussianIBP(warm_start=True, random_state=rng, **BRIEF).fit(table)
    score = model.score(table)
    for method in model.transform, model.score, model.fit:
        with pytest.raises(ValueError, match="order"):
            method(table.iloc[:, ::-1])
    assert model.score(table) == score


def test_features_in_another_order_are_refused(rng):
    X = draw_images(100, 0.1, rng)[0]
    model = LinearGaussianIBP(n_sweeps=4, random_state=rng).set_output(transform="pandas")
    Z = model.fit_transform(X)
    assert np.array_equal(model.inverse_transform(Z), Z.to_numpy() @ model.components_)
    with pytest.raises(ValueError, match="order"):
        model.inverse_transform(Z.iloc[:, ::-1])


def test_the_score_is_the_main_term_of_the_density(rng):
    model = LinearGaussianIBP(n_sweeps=10, random_state=rng).fit(draw_images(100, 0.2, rng)[0])
    X, chances = draw_images(30, 0.2, rng)[0], model.assignments_.sum(axis=0) / 101
    terms = [
        stats.bernoulli.logpmf(z, chances).sum()
        + stats.norm.logpdf(X, z @ model.components_, model.sigma_x_).sum(axis=1)
        for z in map(np.array, itertools.product((0, 1), repeat=model.n_components_))
    ]
    assert np.isclose(terms, model.score_samples(X)).any(axis=0).all()
    assert np.median(special.logsumexp(terms, axis=0) - model.score_samples(X)) < 0.01
    assert model.score(X) == pytest.approx(model.score_samples(X).mean())


def test_two_warm_fits_make_one_long_one(rng):
    X = draw_images(30, random_state=rng)[0]
    whole = LinearGaussianIBP(n_moves=10, n_sweeps=9, random_state=1).fit(X)
    parts = clone(whole).set_params(n_sweeps=4, warm_start=True).fit(X)
    parts.set_params(n_sweeps=5).fit(X)
    with pytest.raises(ValueError, match="the data changed"):
        parts.fit(2 * X)
    assert parts.log_joint_.tolist() == whole.log_joint_.tolist()
    assert parts.score(X) == whole.score(X)


def test_reaching_max_features_warns(rng):
    with pytest.warns(UserWarning, match="max_features=2"):
        model = LinearGaussianIBP(max_features=2).fit(draw_images(random_state=rng)[0])
    assert model.n_components_ <= 2


def test_no_flip_of_one_or_two_entries_improves_an_assignment(rng):
    A, X, chances = rng.normal(size=(6, 3)), rng.normal(size=(50, 3)), rng.uniform(0.1, 0.9, 6)

    def score(Z):
        prior = np.log(np.where(Z, chances, 1 - chances)).sum(axis=1)
        return prior - np.square(X - Z @ A).sum(axis=1) / (2 * 0.4**2)

    Z = search.assign(X, A, chances, 0.4, start=rng.random((50, 6)) < 0.5)
    for pair in itertools.combinations_with_replacement(range(6), 2):
        assert (score(Z ^ np.isin(range(6), pair)) <= score(Z) + 1e-8).all()


@pytest.mark.filterwarnings("ignore")
def test_it_is_a_scikit_learn_transformer():
    check_estimator(LinearGaussianIBP(**BRIEF))


def test_the_web_treebank(corpus):
    files = corpus("ud-english-ewt")
    train, validation, test = load_ewt()
    assert (len(train), len(validation), len(test)) == (238, 80, 316)
    lines = files["en_ewt-ud-test.conllu"].read_text("utf-8").splitlines()
    fields = [line.split("\t") for line in lines]
    expected = [(f[1], f[3]) for f in fields if f[0].isdigit()]
    assert [token for document in test for sentence in document for token in sentence] == expected
