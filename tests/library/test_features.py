import itertools
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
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
