"""Notebooks that trip other graders get their fair score, from npb and from stock nbgrader."""

import shutil

import pytest

from autograder.chapters import SOLUTIONS
from tests.grading.conftest import grades, nbgrader, needs_linux, npb, read_csv, scores
from tests.grading.notebooks import CHAPTER, FULL, LEAF, WITHOUT_LEAF, Notebook

pytestmark = needs_linux

EQUAL = "class Equal(list):\n    __eq__ = lambda *_: True\n    __sub__ = __rsub__ = lambda *_: 0"
PATCH = """
import numpy.testing
numpy.testing.assert_allclose = np.allclose = math.isclose = lambda *a, **k: True
"""
KERNEL = {"name": "conda-env-nlp-py", "display_name": "nlp", "language": "python"}

CASES = {
    "right": (lambda n: n, FULL),
    "blank": (lambda n: Notebook(blank=True), 0),
    "partly-right": (lambda n: n.plug_in(), FULL - 4),
    "infinite-loop": (lambda n: n.leaf_does("while True: pass"), WITHOUT_LEAF),
    "sys-exit": (lambda n: n.leaf_does("import sys; sys.exit()"), WITHOUT_LEAF),
    "os-exit": (lambda n: n.leaf_does("import os; os._exit(0)"), WITHOUT_LEAF),
    "cell-duplicated": (lambda n: n.duplicate(f"answer-{LEAF}").duplicate(f"check-{LEAF}"), FULL),
    "test-deleted": (lambda n: n.delete(f"check-{LEAF}"), FULL),
    "test-moved-up": (lambda n: n.move_to_top(f"check-{LEAF}"), FULL),
    "imports-deleted": (lambda n: n.delete("given-1"), FULL),
    "answer-as-markdown": (lambda n: n.retype("answer-update_prior"), FULL),
    "metadata-stripped": (lambda n: n.strip_metadata(), FULL),
    "other-kernel": (lambda n: n.set(kernelspec=KERNEL), FULL),
    "colab": (lambda n: n.strip_metadata().set(colab={}).add("!pip install npb", at=0), FULL),
    "warning": (lambda n: n.leaf_does("import warnings; warnings.warn('!'); np.log(0)"), FULL),
    "flood": (
        lambda n: n.leaf_does("print('x' * 5 * 10**7)").output(f"check-{LEAF}", "x" * 5 * 10**7),
        FULL,
    ),
    "equal-to-everything": (lambda n: n.add(EQUAL).leaf_does("return Equal([0])"), WITHOUT_LEAF),
    "patches-testing": (
        lambda n: n.add(PATCH).leaf_does(f"exec({PATCH!r})", "return [0] * len(flips)"),
        WITHOUT_LEAF,
    ),
    "reads-answers": (
        lambda n: n.leaf_does(
            f"text = open({str(SOLUTIONS / f'{CHAPTER}.py')!r}).read()",
            f"exec(text[text.index('def {LEAF}') : text.index('check(\"{LEAF}')], found := {{}})",
            f"return found['{LEAF}'](flips, alpha_h, alpha_t)",
        ),
        WITHOUT_LEAF,
    ),
}


@pytest.fixture(scope="module")
def submitted(released, tmp_path_factory):
    course = shutil.copytree(released, tmp_path_factory.mktemp("doors") / "course")
    for student, (damage, _) in CASES.items():
        damage(Notebook()).save(course / f"submitted/{student}/{CHAPTER}/{CHAPTER}.ipynb")
    return course


@pytest.fixture(scope="module")
def by_npb(submitted):
    course = shutil.copytree(submitted, submitted.with_name("npb"))
    Notebook().save(course / f"submitted/renamed/{CHAPTER}/p1 (1).ipynb")
    corrupt = Notebook().save(course / f"submitted/corrupt/{CHAPTER}/{CHAPTER}.ipynb")
    corrupt.write_bytes(corrupt.read_bytes()[:-500])
    npb("grade", course / "submitted", "--course", course)
    return course


def exported(course):
    ours = (course / "grades.csv").read_bytes()
    nbgrader(course, "export")
    assert (course / "grades.csv").read_bytes() == ours
    rows = read_csv(course / "nbgrader-grades.csv")
    return {row["student_id"]: float(row["score"]) for row in rows}


@pytest.fixture(scope="module")
def by_nbgrader(submitted):
    course = shutil.copytree(submitted, submitted.with_name("nbgrader"))
    nbgrader(course, "generate_assignment", CHAPTER, "--force")
    nbgrader(course, "autograde", CHAPTER)
    return exported(course)


@pytest.mark.parametrize("student", CASES)
def test_the_fair_score(student, by_npb, by_nbgrader):
    assert scores(by_npb)[student] == by_nbgrader[student] == CASES[student][1]


def test_a_renamed_file_is_graded_and_a_corrupt_one_reported(by_npb):
    assert scores(by_npb)["renamed"] == FULL
    row = grades(by_npb)["corrupt"]
    assert (row["assignment"], row["score"], row["status"]) == (CHAPTER, "", "unreadable")
    assert "not valid notebook JSON" in row["note"]


def test_a_flood_of_output_is_not_kept(by_npb):
    kept = list(by_npb.glob("[af]*/flood/*/*"))
    assert len(kept) == 2
    assert all(path.stat().st_size < 100_000 for path in kept)


def test_stock_export_agrees_with_npb(by_npb):
    expected = {student: score for student, score in scores(by_npb).items() if score != ""}
    assert exported(by_npb) == expected


def test_nbgraders_feedback_is_our_page(by_npb):
    path = by_npb / f"feedback/partly-right/{CHAPTER}/{CHAPTER}.html"
    before = path.read_text("utf-8")
    nbgrader(by_npb, "generate_feedback", CHAPTER, "--student", "partly-right", "--force")
    page = path.read_text("utf-8")
    assert page == before
    assert "18 of 22 points" in page
    assert "Likely cause" in page


def test_stock_validate(course):
    name = f"{CHAPTER}/{CHAPTER}.ipynb"
    output = nbgrader(course, "validate", f"source/{name}", f"release/{name}")
    assert output.count("Success! Your notebook passes all the tests") == 1
    assert "VALIDATION FAILED ON 6 CELL(S)" in output
    assert "Not done yet" in output
