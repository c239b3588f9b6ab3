"""What a notebook's cells display."""

from typing import Any

from autograder.rendering import exercise_html, exercise_text
from autograder.results import ExerciseResult


class Report:
    """A result as a cell displays it."""

    def __init__(self, result: ExerciseResult) -> None:
        self.result = result

    def __repr__(self) -> str:
        return exercise_text(self.result)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        # nbgrader reads a test cell's plain-text value as its score.
        return {"text/html": exercise_html(self.result), "text/plain": str(self.result.score)}


class Text:
    """Some Markdown."""

    def __init__(self, markdown: str) -> None:
        self._markdown = markdown.strip()

    def __repr__(self) -> str:
        return self._markdown

    _repr_markdown_ = __repr__


class Interrupted(KeyboardInterrupt):
    """Stops Run All, and shows the student's own line in place of a traceback through ours."""

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()
