"""The page "Building your own model" runs as printed, and its test catches the slips it names."""

import pytest

from npb_lib.testing import SamplerError
from tests.course.test_book import BOOK, CODE_CELL

MODEL, TEST = CODE_CELL.findall((BOOK / "building.md").read_text("utf-8"))[:2]


def run(model, rng):
    assert TEST.count("np.random.default_rng(0)") == 1
    exec(f"{model}\n{TEST.replace('np.random.default_rng(0)', 'given')}", {"given": rng})


def test_the_model_passes_its_exact_test(rng):
    run(MODEL, rng)


@pytest.mark.parametrize("right", ["word, base)", "word, base, rng)"])
def test_a_slip_fails(rng, right):
    assert MODEL.count(right) == 1
    with pytest.raises(SamplerError):
        run(MODEL.replace(right, right.replace("base", "1.0")), rng)


def test_the_model_and_its_test_are_short():
    assert len([line for line in f"{MODEL}\n{TEST}".splitlines() if line]) <= 42
