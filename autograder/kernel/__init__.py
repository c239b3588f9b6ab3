"""``check(...)`` in a notebook: the checks of grading, run in the student's own kernel."""

from autograder.kernel.checker import Checker, local_answer

__all__ = ["Checker", "local_answer"]
