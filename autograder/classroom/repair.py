"""A submission as the well-formed nbgrader notebook that the formgrader shows."""

from collections.abc import Sequence
from typing import Any

from autograder.engine.program import Program
from autograder.engine.reading import SubmittedCell
from autograder.notebooks import cells, notebook_data
from autograder.rendering import exercise_html
from autograder.results import ExerciseResult


def repaired(chapter: str, submitted: Sequence[SubmittedCell]) -> dict[str, Any]:
    """Return the chapter's notebook with the student's answers in place.

    The student's other cells follow at the end. All become code cells without outputs, because
    nbgrader's pages would show any HTML in a text cell or an output as live HTML.
    """
    notebook, template = notebook_data(chapter, blank=True), cells(chapter)
    program = Program(submitted, template)
    familiar = {cell["source"].strip() for cell in notebook["cells"]} | {""}
    left = {i: c.source for i, c in enumerate(submitted) if c.source.strip() not in familiar}
    for cell, (role, _, name) in zip(notebook["cells"], template, strict=True):
        if role == "answer" and (index := program.answer_cell(name)) is not None:
            cell["source"] = submitted[index].source
            left.pop(index, None)
    for index, source in left.items():
        notebook["cells"].append(
            {
                "cell_type": "code",
                "execution_count": None,
                "id": f"own-{index}",
                "metadata": {},
                "outputs": [],
                "source": f"# Cell {index + 1} of the submission\n{source}",
            }
        )
    return notebook


def answers(notebook: dict[str, Any]) -> dict[str, str]:
    """Return the code of each answer in a repaired notebook."""
    return {
        cell["id"].removeprefix("answer-"): "".join(cell["source"])
        for cell in notebook["cells"]
        if cell["id"].startswith("answer-")
    }


def add_results(notebook: dict[str, Any], results: Sequence[ExerciseResult]) -> None:
    """Give each test cell its result as an output."""
    by_id = {f"check-{result.name}": result for result in results}
    for cell in notebook["cells"]:
        if result := by_id.get(cell["id"]):
            data = {"text/html": exercise_html(result), "text/plain": str(result.score)}
            output = {"output_type": "execute_result", "execution_count": None, "data": data}
            cell["outputs"] = [{**output, "metadata": {}}]
