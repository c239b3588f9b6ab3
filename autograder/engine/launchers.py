"""Starting a runner: confined, by a fork of the template, or unconfined, on any system."""

import atexit
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

import psutil

from autograder.errors import CourseError
from autograder.student.wire import read_frame

NO_SANDBOX = """\
Students' code cannot be confined on this computer: {cause}
If you trust these notebooks with all your files, grade with --no-sandbox."""


class Launched(NamedTuple):
    """A runner that is ready for requests."""

    process: psutil.Process
    requests: IO[bytes]
    replies: IO[bytes]
    scratch: Path


def launch(sandbox: bool) -> AbstractContextManager[Launched]:
    """Start a runner, which ends with the ``with`` block."""
    if not sandbox:
        return _unconfined()
    if not hasattr(_this_thread, "template") or _this_thread.template.process.poll() is not None:
        _this_thread.template = _Template()
    return _this_thread.template.fork()


_this_thread = threading.local()


def _start(module: str, scratch: str, **streams: Any) -> subprocess.Popen:
    """Start Python on one of our modules, with nothing of the instructor's environment."""
    needed = ("LD_LIBRARY_PATH", "SYSTEMROOT")
    environment = {
        **{name: os.environ[name] for name in needed if name in os.environ},
        **dict.fromkeys(("HOME", "TMPDIR", "TEMP"), scratch),
        **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MALLOC_ARENA_MAX"), "1"),
        "PYTHONHASHSEED": "0",
        "PYTHONPATH": os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path),
    }
    # On Windows, a virtual environment's python.exe is only a launcher for the real process.
    python = getattr(sys, "_base_executable", "") if os.name == "nt" else sys.executable
    command = [python, "-P", "-m", f"autograder.student.{module}"]
    return subprocess.Popen(command, cwd=scratch, env=environment, **streams)


@contextmanager
def _unconfined() -> Iterator[Launched]:
    with (
        tempfile.TemporaryDirectory(prefix="npb-", ignore_cleanup_errors=True) as scratch,
        suppress(BrokenPipeError),  # from closing the pipe to a runner that has died
        _start("runner", scratch, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child,
    ):
        assert child.stdin and child.stdout
        try:
            read_frame(child.stdout)
            yield Launched(psutil.Process(child.pid), child.stdin, child.stdout, Path(scratch))
        finally:
            child.kill()


class _Template:
    """Our end of ``autograder.student.template``."""

    def __init__(self) -> None:
        if sys.platform != "linux":
            raise CourseError(
                NO_SANDBOX.format(cause="it does not run Linux. Use a virtual machine.")
            )
        self.scratch = Path(tempfile.mkdtemp(prefix="npb-"), "npb-scratch")
        self.scratch.mkdir(mode=0o700)
        self.control, theirs = socket.socketpair()
        with theirs:
            self.process = _start(
                "template",
                str(self.scratch),
                stdin=theirs,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
            )
        atexit.register(self._close)

    def _close(self) -> str:
        """End the template, and return the last thing that it complained of."""
        atexit.unregister(self._close)
        self.control.close()
        complaints = self.process.communicate()[1].decode(errors="replace")
        shutil.rmtree(self.scratch.parent, ignore_errors=True)
        return complaints.strip().rpartition("\n")[2]

    def _refusal(self) -> CourseError:
        import resource  # Windows has none

        _, foreseen, cause = self._close().rpartition("ConfinementError: ")
        memory = resource.getrlimit(resource.RLIMIT_AS)[0]
        if not foreseen and memory != resource.RLIM_INFINITY:
            cause = f"the sandbox did not start in the {memory >> 20} MB of ulimit -v ({cause})."
        elif not foreseen:
            cause = f"the sandbox did not start ({cause})."
        return CourseError(NO_SANDBOX.format(cause=cause))

    @contextmanager
    def fork(self) -> Iterator[Launched]:
        (their_input, our_output), (our_input, their_output) = os.pipe(), os.pipe()
        with (
            suppress(BrokenPipeError),
            os.fdopen(our_output, "wb") as requests,
            os.fdopen(our_input, "rb") as replies,
        ):
            try:
                try:
                    socket.send_fds(self.control, [b"+"], [their_input, their_output])
                finally:
                    os.close(their_input)
                    os.close(their_output)
                pid = int.from_bytes(self.control.recv(4, socket.MSG_WAITALL))
                read_frame(replies)  # sent once it is confined, and before it has any code
            except (OSError, EOFError) as error:
                raise self._refusal() from error
            try:
                yield Launched(psutil.Process(pid), requests, replies, self.scratch)
            finally:
                self.control.sendall(b"-")
