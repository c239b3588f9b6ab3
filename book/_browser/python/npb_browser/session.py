"""What the worker asks of Python. Each request starts afresh, like Restart and Run All."""

import ast
import builtins
import functools
import io
import json
import linecache
import sys
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from types import ModuleType
from typing import Any

from autograder import checker
from autograder.engine.statements import statements
from autograder.rendering import exercise_html
from autograder.student import calling
from autograder.student.explaining import describe_error
from autograder.student.imports import guarded_imports, supply_ipython
from npb_browser import no_scipy
from npb_browser.alarm import Alarm
from npb_browser.wide_integers import Widen, call_wide

no_scipy.install()

from autograder.toolkit.exercise import CPU_SECONDS  # noqa: E402  (it needs scipy.special)

MAX_PRINTED = 20_000


class _Printed(io.StringIO):
    """Keeps the start of what is printed, however much follows."""

    def write(self, text: str) -> int:
        left = MAX_PRINTED - self.tell()
        if left > 0:
            super().write(text if len(text) < left else f"{text[:left]}\n[and more]\n")
        return len(text)


class Session:
    """Runs a page's cells."""

    def __init__(self, set_alarm: Callable[[float | None], None]) -> None:
        self._alarm = Alarm(set_alarm)
        calling.Watchdog = lambda: self._alarm  # type: ignore[assignment, misc]
        supply_ipython()
        vars(builtins).update(__wide__=call_wide, display=print)

    def request(self, text: str) -> str:
        """Run ``above`` quietly, then ``cells``, then the check of ``exercise`` if there is one."""
        request = json.loads(text)
        sys.setrecursionlimit(3000)
        sys.modules["__main__"] = ModuleType("__main__")
        namespace = vars(sys.modules["__main__"])
        namespace["_ih"] = []
        for cell in request["above"]:
            self._run(cell, namespace)
        reply: dict[str, Any] = {
            "printed": "".join(self._run(c, namespace) for c in request["cells"])
        }
        if name := request.get("exercise"):
            namespace["check"] = checker(request["chapter"])
            result = eval(f"check({name!r})", namespace).result
            reply.update(feedback=exercise_html(result), score=result.score)
        return json.dumps(reply)

    def _run(self, cell: str, namespace: dict[str, Any]) -> str:
        """Run a cell, and return what it printed, its value, and any error."""
        parts, printed = statements(cell), _Printed()
        if errors := [part.error for part in parts if part.error]:
            return f"{errors[0]}\n"
        namespace["_ih"].append(cell)
        with redirect_stdout(printed), redirect_stderr(printed), guarded_imports(namespace):
            try:
                for part in parts:
                    code = _compiled(part.source, shows_value=part is parts[-1])
                    self._alarm.run(functools.partial(exec, code, namespace), CPU_SECONDS)
            except BaseException as error:
                return f"{printed.getvalue()}{describe_error(error, namespace)}\n"
        plots = any("plt" in part.reads for part in parts if part.kind == "other")
        return printed.getvalue() + "Plots are drawn only in the full notebook.\n" * plots


def _compiled(source: str, shows_value: bool) -> Any:
    name = f"statement {hash(source)}"
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    tree = Widen().visit(ast.parse(source))
    if shows_value and isinstance(tree.body[-1], ast.Expr):
        return compile(ast.Interactive(tree.body), name, "single")
    return compile(tree, name, "exec")
