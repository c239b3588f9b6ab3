"""The Gradescope autograder. Unpacking its wheel stands in for setup.sh, which needs a network."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from autograder.lms import gradescope
from tests.grading.classes import mark
from tests.grading.conftest import needs_linux, npb
from tests.grading.notebooks import CHAPTER, FULL, WITHOUT_LEAF, Notebook
from tests.grading.test_confinement import LANDLOCK, needs_root, without

pytestmark = needs_linux


@pytest.fixture(scope="module")
def image(released, tmp_path_factory):
    root = tmp_path_factory.mktemp("gradescope")
    npb("export", "gradescope", "--course", released, "--chapter", "1", "-o", root / "a.zip")
    with zipfile.ZipFile(root / "a.zip") as archive:
        archive.extractall(root / "source")
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        assert "setup.sh" in archive.namelist()
    zipfile.ZipFile(next(root.glob("source/*.whl"))).extractall(root / "site")
    return root


@pytest.fixture
def root(image, tmp_path):
    shutil.copytree(image / "source", tmp_path / "source")
    (tmp_path / "site").symlink_to(image / "site")
    (tmp_path / "venv").symlink_to(sys.prefix)
    (tmp_path / "submission").mkdir()
    return tmp_path


def run(root, lacking=()):
    environment = {**os.environ, "AUTOGRADER_ROOT": str(root), "PYTHONPATH": str(root / "site")}
    command = ["bash", root / "source/run_autograder"]
    subprocess.run(command, env=environment, preexec_fn=without(*lacking), check=False)
    return json.loads((root / "results/results.json").read_text())


def test_the_best_notebook_counts_and_every_file_is_mentioned(root):
    with zipfile.ZipFile(root / "submission/mine.zip", "w") as archive:
        archive.writestr("mine.ipynb", Notebook().plug_in().bytes())
    Notebook(blank=True).save(root / f"submission/{CHAPTER}.ipynb")
    (root / "submission/other.ipynb").write_text("{")
    (root / "submission/essay.pdf").write_text("%PDF")
    results = run(root)
    assert results["score"] == sum(test["score"] for test in results["tests"]) == FULL - 4
    assert [test["status"] for test in results["tests"]] == ["passed"] * 5 + ["failed"]
    assert "other.ipynb was not graded" in results["output"]
    assert "essay.pdf" in results["output"]


@needs_root
def test_without_landlock_the_seed_is_still_out_of_reach(root):
    Notebook().leaf_does(f"open('{root}/source/settings.json')").save(root / "submission/a.ipynb")
    results = run(root, lacking=[LANDLOCK])
    assert results["score"] == WITHOUT_LEAF
    assert "PermissionError" in json.dumps(results)


def test_results_are_written_whatever_fails(root):
    assert "0 files" in run(root)["output"]
    Notebook().save(root / "submission/a.ipynb")
    refused = run(root, lacking=[LANDLOCK, "chroot"])
    assert (refused["score"], refused["tests"]) == (0, [])
    assert "no Landlock" in refused["output"]
    (root / "venv").unlink()
    assert "this 0 is not a grade" in run(root)["output"]


def test_a_held_exercise_comes_with_its_cause(root, monkeypatch):
    held = mark("posterior", 0, held="Needs Python 3.12.").result
    monkeypatch.setattr(gradescope, "grade", lambda job: [held, mark("log_marginal", 6).result])
    Notebook().save(root / "submission/a.ipynb")
    results = gradescope.results(root)
    assert "not final" in results["output"]
    assert "Needs Python 3.12." in results["output"]
    assert results["tests"][0]["output"] == "Needs Python 3.12."
