"""A results file says which sources made it."""

import json

import pytest

from book.experiments.sources import (
    RESULTS,
    fingerprint,
    fingerprint_loaded,
    read_sources,
    stale_results,
)


@pytest.mark.parametrize("path", sorted(RESULTS.glob("*.json")), ids=lambda path: path.stem)
def test_a_results_file_records_its_script_and_the_library(path):
    sources = json.loads(path.read_text("utf-8"))["sources"]
    assert f"book/experiments/{path.stem}.py" in sources
    assert any(source.startswith("npb_lib/") for source in sources)


def test_loaded_modules_are_recorded_and_no_others():
    import npb_lib.coin  # noqa: F401

    recorded = fingerprint_loaded(read_sources() | {"npb_lib/unused.py": ""})
    assert "npb_lib/coin.py" in recorded
    assert "npb_lib/unused.py" not in recorded


def test_a_change_of_code_makes_a_result_stale_and_a_change_of_wording_does_not(tmp_path):
    for folder in ("npb_lib", "book/results"):
        (tmp_path / folder).mkdir(parents=True)
    sources = {"npb_lib/model.py": fingerprint("def f(): return g(0, 'a')")}
    (tmp_path / "book/results/trial.json").write_text(json.dumps({"sources": sources}))
    stale = {"trial": ["npb_lib/model.py"]}
    assert stale_results(tmp_path) == stale
    for number, expected in [("0", {}), ("1", stale), ("0.0", stale)]:
        code = f'def f():\n    """Doc."""\n    return g(\n{number},  # why\n"a",\n)\n'
        (tmp_path / "npb_lib/model.py").write_text(code)
        assert stale_results(tmp_path) == expected


def test_every_python_gives_the_same_fingerprint():
    assert fingerprint("class A:\n    def f(x, *y): return f'{x!r:>3} {y}'") == "d2ff8d18dbcf"
