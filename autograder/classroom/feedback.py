"""A student's feedback page, which needs no other file."""

from autograder.classroom.view import Grade
from autograder.rendering import render


def feedback_page(grade: Grade, code: dict[str, str]) -> str:
    """Return the page for a grade, or for a file that got none. ``code`` is by exercise."""
    return render("feedback.html", grade=grade, code=code, comment_html=_comment_html)


def _comment_html(text: str) -> str:
    from autograder.classroom.markdown import comment_html  # few pages need it

    return comment_html(text)
