"""Recognising an answer that fails only because the grader's Python is older than the student's."""

import functools
import re
import subprocess
import sys
from collections.abc import Iterable

from autograder.engine.statements import Statement

_NEWER = [minor for minor in (12, 13, 14) if minor > sys.version_info.minor]
#: What the standard library has gained that an answer might use, as it appears in the error.
_ADDITIONS = {
    12: r"'(sumprod|batched|binomialvariate)'|'int' object has no attribute 'is_integer'"
    r"|passed to Fraction.__format__|unhashable type: 'slice'",
    13: r"'(fma|kde|kde_random|deprecated|TypeIs|ReadOnly)'|'copy' has no attribute 'replace'"
    r"|'replace' from 'copy'|(replace|batched)\(\) takes (no keyword|at most)",
    14: r"'(heap(ify|push|pop|pushpop|replace)_max|Placeholder|from_number|is_none|is_not_none)'"
    r"|(map|reduce)\(\) takes no keyword",
}


def needs_newer_python(broken: Iterable[Statement], errors: Iterable[str]) -> str:
    """Return why an exercise is held, if a syntax error or another error is none in a newer one."""
    found = [(_first_to_parse(statement.source), statement.error) for statement in broken]
    found += [(m, error) for error in errors for m in _NEWER if re.search(_ADDITIONS[m], error)]
    for minor, error in found:
        if minor:
            return (
                f"The answer needs Python 3.{minor} or later, and was graded on "
                f"3.{sys.version_info.minor}. Grade again with a newer Python, or by hand. "
                + " ".join(error.split())
            )
    return ""


@functools.lru_cache(maxsize=64)
def _first_to_parse(source: str) -> int | None:
    """Return the first newer version for which ruff finds no syntax error."""
    command = [sys.executable, "-P", "-m", "ruff", "check", "--isolated", "--no-cache", "-q"]
    for minor in _NEWER:
        options = ["--select", "E902", "--target-version", f"py3{minor}", "-"]
        run = subprocess.run([*command, *options], input=source.encode(), capture_output=True)
        if run.returncode == 0:
            return minor
    return None
