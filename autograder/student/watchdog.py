"""Stopping a call that runs away, from inside its own process, on any system.

The exception is raised at the student's own line, so feedback can show where the code was. It
cannot break into one long call of compiled code: in grading, the supervisor ends those.
"""

import ctypes
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

MAX_GROWTH_BYTES = 2 * 2**30
_POLL_SECONDS = 0.05


class Runaway(BaseException):
    """Ends a call. An answer's ``except Exception`` does not hide it."""


class OutOfTime(Runaway):
    """The call used up its processor time."""


class OutOfMemory(Runaway):
    """The call took so much memory that, left alone, it could bring the computer down."""


class Watchdog:
    """A thread that, within a ``with`` block, watches the calls made through :meth:`run`."""

    def __enter__(self) -> Self:
        self._deadline: float | None = None
        self._finished = threading.Event()
        threading.Thread(target=self._watch, args=[threading.get_ident()], daemon=True).start()
        return self

    def __exit__(self, *_: Any) -> None:
        self._finished.set()

    def run(self, work: Callable[[], Any], cpu_seconds: float) -> Any:
        """Return ``work()``, or raise :class:`Runaway`."""
        try:
            self._deadline = time.process_time() + cpu_seconds
            return work()
        finally:
            self._deadline = None

    def _watch(self, thread: int) -> None:
        interrupt, target = ctypes.pythonapi.PyThreadState_SetAsyncExc, ctypes.c_ulong(thread)
        least = float("inf")
        while not self._finished.wait(_POLL_SECONDS):
            now, memory = time.process_time(), _memory()
            least = min(least, memory)
            swollen = memory - least > MAX_GROWTH_BYTES
            error = ctypes.py_object(OutOfMemory if swollen else OutOfTime)
            # Python changes threads only at calls and loops, so the work cannot end between this
            # test and the interruption. It is repeated, in case the code catches everything.
            if self._deadline is not None and (swollen or now > self._deadline):
                interrupt(target, error)


def _memory() -> int:
    import psutil  # which a browser lacks

    with suppress(psutil.Error, OSError):  # the sandbox hides it, and has a limit of its own
        return psutil.Process().memory_info().rss
    return 0
