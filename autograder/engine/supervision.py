"""Talking to a runner, and stopping it when it passes a limit."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import msgpack
import psutil

from autograder.engine.launchers import Launched, launch
from autograder.student.explaining import TOO_SLOW
from autograder.student.wire import pack_request, read_frame, write_frame

MAX_THREADS = 64
MAX_SCRATCH_FILES = 200
MAX_SCRATCH_BYTES = 64 * 2**20
#: The backstop in wall time, as a multiple of the CPU limit. It is there for systems that do not
#: tell a sleeping process from a waiting one, and is beyond the reach of a merely busy machine.
WALL_FACTOR = 100
_POLL_SECONDS = 0.05
ENDED = "The code ended the whole Python process, for example with os._exit or by a crash."


class Stopped(Exception):
    """The runner is gone. The message tells the student why."""


class Supervised:
    """A runner under watch."""

    def __init__(self, launched: Launched) -> None:
        self._launched = launched
        self._baseline = self._cpu_time()
        #: The CPU seconds that it has used so far.
        self.used = 0.0
        #: While a request is out: the CPU time, and the wall time, at which to stop it.
        self._deadline: tuple[float, float] | None = None
        #: For how much longer it may sleep during this request.
        self._may_sleep = 0.0
        self._verdict = ""

    def request(self, cpu_seconds: float, method: str, *arguments: Any) -> Any:
        """Call a method of the runner, which may use ``cpu_seconds`` more, or raise ``Stopped``."""
        message = pack_request([method, *arguments])
        limit = self.used + cpu_seconds
        self._may_sleep = max(cpu_seconds, 2)
        self._deadline = limit, time.monotonic() + WALL_FACTOR * max(limit, 1)
        try:
            write_frame(self._launched.requests, message)
            reply = msgpack.unpackb(read_frame(self._launched.replies))
        except (OSError, EOFError, ValueError) as error:
            raise Stopped(self._verdict or ENDED) from error
        finally:
            self._deadline = None
            self.used = max(self.used, self._cpu_time() - self._baseline)
        with suppress(psutil.Error, FileNotFoundError):  # now, so as not to blame the next request
            self._verdict = self._verdict or self._offence()
        if self._verdict or self.used > limit:
            raise Stopped(self._verdict or TOO_SLOW)
        return reply

    def watch(self, finished: threading.Event) -> None:
        """Kill the runner if it passes a limit."""
        while not finished.wait(_POLL_SECONDS):
            with suppress(psutil.Error, FileNotFoundError):
                if verdict := self._offence():
                    self._verdict = verdict
                    self._launched.process.kill()
                    return

    def _cpu_time(self) -> float:
        with suppress(psutil.Error):
            return sum(self._launched.process.cpu_times()[:2])
        return 0.0

    def _offence(self) -> str:
        process = self._launched.process
        if process.num_threads() > MAX_THREADS:
            return f"The code started more than {MAX_THREADS} threads."
        sizes = [path.stat().st_size for path in self._launched.scratch.iterdir()]
        if len(sizes) > MAX_SCRATCH_FILES or sum(sizes) > MAX_SCRATCH_BYTES:
            return "The code wrote too much to disk."
        if (deadline := self._deadline) is None:
            return ""
        # A process that is only waiting for its turn on a busy machine counts as running.
        if process.status() in (psutil.STATUS_SLEEPING, psutil.STATUS_ZOMBIE):
            self._may_sleep -= _POLL_SECONDS
        if self._may_sleep < 0 or time.monotonic() > deadline[1]:
            return "The code ran out of time while it slept or waited for something."
        return TOO_SLOW if self._cpu_time() - self._baseline > deadline[0] else ""


@contextmanager
def supervised(sandbox: bool) -> Iterator[Supervised]:
    """Start a runner and watch it until the ``with`` block ends."""
    with launch(sandbox) as launched:
        runner, finished = Supervised(launched), threading.Event()
        watcher = threading.Thread(target=runner.watch, args=[finished], daemon=True)
        watcher.start()
        try:
            yield runner
        finally:
            finished.set()
            watcher.join()
