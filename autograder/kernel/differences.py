"""Where what a kernel holds differs from what grading will see. IPython's history tells how."""

import ast
import builtins
import re
import sys
from collections.abc import Collection, Iterator
from typing import Any

from autograder.engine.statements import Statement, statements
from autograder.results import ExerciseResult
from autograder.student.explaining import MISSING_NAME
from autograder.student.imports import Unavailable, is_forbidden, stand_in

_OUTSIDE = re.compile(
    r"\b(open|np\.(load|loadtxt|genfromtxt))\(|\.read_(text|bytes)\(|multiprocessing|subprocess"
    r"|ProcessPoolExecutor|urllib"
)


def _history(namespace: dict[str, Any]) -> list[tuple[int, Statement]]:
    """Return the statements that the kernel has run, each with the number of its run."""
    ran = enumerate(namespace.get("_ih", []))
    return [(run, s) for run, cell in ran for s in statements(cell) if not s.in_demo]


def made_with_other_packages(namespace: dict[str, Any]) -> dict[str, Unavailable]:
    """Return stand-ins for variables that were computed with a package that grading lacks."""
    package_of: dict[str, str] = {}
    variables: set[str] = set()
    for _, statement in _history(namespace):
        package = _package_behind(statement, package_of)
        for name in statement.binds:
            package_of[name] = package
        variables -= statement.binds
        variables |= statement.binds if package and statement.kind != "import" else set()
    return {name: stand_in(package_of[name]) for name in variables & namespace.keys()}


def _package_behind(statement: Statement, package_of: dict[str, str]) -> str:
    if statement.kind == "import":
        module = statement.source.split()[1]
        return module if is_forbidden(module) and not re.search("pylab|tqdm", module) else ""
    packages = [package_of[name] for name in sorted(statement.reads) if package_of.get(name)]
    if packages and isinstance(ast.parse(statement.source).body[0], ast.Assign | ast.AnnAssign):
        return packages[0] if statement.kind == "other" else ""
    return ""


def reasons(
    namespace: dict[str, Any], result: ExerciseResult, used: set[str], answers: Collection[str]
) -> Iterator[str]:
    """Yield a note for each reason why grading may give another score than this check did."""
    history = _history(namespace)
    if not result.lost:
        last = {name: s for _, s in history for name in s.binds & used}
        if outside := [m[0] for s in last.values() if (m := _OUTSIDE.search(s.source))]:
            yield (
                f"This relies on `{outside[0].strip('.(')}`. Grading has none of your files, and "
                "no network or other processes, so your score there may be lower."
            )
        return
    for name in sorted(used):
        if line := _spoiler(name, result.name, history, namespace, answers):
            cure = f"`del {name}`" if hasattr(builtins, name) else "the cell that defines it again"
            yield (
                f"This uses {name}, which was changed by `{line}`. To undo that, run {cure}. "
                "Grading will also try without that line, so your score there may be higher."
            )
    for name in sorted({m[1] for m in map(MISSING_NAME.match, result.messages) if m}):
        yield (
            f"Run the cell that defines {name}, if there is one. Grading looks for it in every "
            "cell, so your score there may be higher."
        )


def _spoiler(
    name: str,
    answer: str,
    history: list[tuple[int, Statement]],
    namespace: dict[str, Any],
    answers: Collection[str],
) -> str:
    """Return the line that changed a built-in, module or function from what the answer expects."""
    defined, spoiler = hasattr(builtins, name), None
    runs_of = {other: {run for run, s in history if other in s.binds} for other in answers}
    elsewhere = set().union(*runs_of.values()) - runs_of[answer]  # other exercises' cells
    for run, statement in history:
        later = run > max(runs_of[answer], default=0) and name not in answers
        if name in statement.binds and statement.kind in ("def", "import"):
            is_rival = defined and later and (run in elsewhere or statement.kind == "import")
            defined, spoiler = True, statement if is_rival else None
        elif defined and name in statement.binds | statement.alters and statement.kind != "def":
            spoiler = statement
        elif "*" in statement.binds and (hasattr(builtins, name) or (defined and later)):
            spoiler = statement if _is_exported(statement, name) else spoiler
    return spoiler.source.partition("\n")[0][:80] if spoiler and name in namespace else ""


def _is_exported(star_import: Statement, name: str) -> bool:
    module = sys.modules.get(star_import.source.split()[1])
    return name in getattr(module, "__all__", dir(module))
