"""The process that holds a student's code. It runs statements and calls answers when told to."""

import codeop
import linecache
import os
import sys
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import IO, Any

import msgpack
import psutil  # noqa: F401  (this and SciPy are found before the search path is cut)
import scipy  # noqa: F401

from autograder.student.calling import call_answer, seed_global_generators
from autograder.student.explaining import describe_error
from autograder.student.imports import guarded_imports, supply_ipython
from autograder.student.wire import read_frame, unpack_request, write_frame

STANDARD_LIBRARY = Path(os.__file__).parent


class Runner:
    """Each public method is a request that the grader can make."""

    def __init__(self) -> None:
        # As in a kernel, the notebook is the main module, where dataclasses and pickle find it.
        self._ours, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        self._scopes = {"student": vars(sys.modules["__main__"]), "model": {"__name__": "__main__"}}
        self._compile = codeop.Compile()  # remembers what is imported from __future__
        self._borrowed: dict[str, Any] = {}
        self._count = 0

    def run(self, scope: str, source: str) -> str | None:
        """Run one statement, and return what went wrong, if anything."""
        self._count += 1
        name, namespace = f"statement {self._count}", self._scopes[scope]
        linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
        try:
            code = self._compile(f"{source}\n", name, "exec")
            with guarded_imports(namespace):
                exec(code, namespace)
            if source.startswith("try") and "import " in source:  # let a fallback have its turn
                with guarded_imports(namespace, absent=True), suppress(BaseException):
                    exec(code, namespace)
        except BaseException as error:
            return describe_error(error, namespace)
        finally:
            self._scopes["student"].update(self._borrowed)
        return None

    def borrow(self, name: str) -> None:
        """Keep the model answer in the place of the student's."""
        self._borrowed[name] = self._scopes["student"][name] = self._scopes["model"][name]

    def call(self, name: str, *arguments: Any) -> list:
        """Call an answer, with the further arguments of ``call_answer``."""
        return call_answer(self._scopes["student"], name, *arguments)


def serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    """Answer the grader's requests until it hangs up."""
    sys.path = [entry for entry in sys.path if _is_standard(Path(entry))]
    sys.setrecursionlimit(3000)
    supply_ipython()
    seed_global_generators(0)
    runner, reply = Runner(), None
    while True:
        write_frame(replies, msgpack.packb(reply, unicode_errors="replace"))
        try:
            method, *arguments = unpack_request(read_frame(requests))
        except EOFError:
            return
        reply = getattr(runner, method)(*arguments)


def silence(nowhere: IO[bytes]) -> None:
    """Attach the standard streams to the null device."""
    for descriptor in (0, 1, 2):
        os.dup2(nowhere.fileno(), descriptor)


def _is_standard(folder: Path) -> bool:
    return folder == STANDARD_LIBRARY or folder.name in ("lib-dynload", "DLLs")


if __name__ == "__main__":
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with Path(os.devnull).open("r+b") as null:
        silence(null)
    serve(*pipes)
