"""Every notebook runs from top to bottom in a real kernel, blank and solved, and in the grader."""

import sys
from types import SimpleNamespace

import nbclient
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from autograder.chapters import chapter_names
from autograder.engine.grading import Job, grade
from autograder.engine.reading import cells_of
from autograder.engine.remote import Limits
from autograder.notebooks import blank_notebook, cells, source_notebook
from autograder.rendering import exercise_text
from tests.conftest import SEED


@pytest.fixture(scope="module", params=chapter_names())
def runs(request, tmp_path_factory):
    """The blank notebook and then the solved one, in one kernel, as a student would run them."""
    chapter = request.param
    blank, solved = blank_notebook(chapter), source_notebook(chapter)
    both = new_notebook(metadata=blank.metadata)
    both.cells = [*blank.cells, new_code_cell("%reset -f"), *solved.cells]
    nbclient.execute(both, cwd=tmp_path_factory.mktemp(chapter), timeout=300)
    return SimpleNamespace(
        blank=list(zip(cells(chapter), blank.cells, strict=True)),
        solved=list(zip(cells(chapter), solved.cells, strict=True)),
    )


def test_the_blank_notebook_says_what_is_not_done(runs):
    for cell, executed in runs.blank:
        assert "SOLUTION" not in executed.source
        if cell.role in ("check", "demo"):
            assert "Not done yet" in str(executed.outputs), cell.source


def test_nothing_is_written_to_stderr(runs):
    for _, executed in runs.blank + runs.solved:
        assert not [out for out in executed.get("outputs", []) if out.get("name") == "stderr"]


def test_the_solved_notebook_earns_full_marks_and_ends_in_a_picture(runs):
    for cell, executed in runs.solved:
        if cell.role == "check":
            assert executed.outputs[-1].data["text/plain"] == str(executed.metadata.nbgrader.points)
    last = [executed for cell, executed in runs.solved if cell.role == "demo"][-1]
    assert any("image/png" in output.get("data", {}) for output in last.outputs)


@pytest.mark.parametrize("chapter", chapter_names())
def test_the_grader_takes_off_only_the_points_of_a_missing_first_answer(chapter):
    notebook = source_notebook(chapter)
    notebook.cells.remove(next(cell for cell in notebook.cells if cell.id.startswith("answer")))
    limits = Limits(sandbox=sys.platform == "linux")
    first, *others = grade(Job(chapter, cells_of(notebook), str(SEED), limits))
    assert first.score == 0
    for result in others:
        assert result.score == result.max_score, exercise_text(result)
