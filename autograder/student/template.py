"""A clean process, with NumPy and SciPy loaded, that forks each confined runner.

It never sees a check, an answer or the course's seed, so no fork has one in its memory.
"""

import gc
import os
import shutil
import signal
import socket
import traceback
from pathlib import Path

import scipy.special
import scipy.stats  # noqa: F401  (loaded once here, not in every fork)

from autograder.student.confinement import Confinement
from autograder.student.runner import serve, silence


def main() -> None:
    """Fork for each pair of pipes that arrives on standard input, one runner at a time."""
    control, scratch = socket.socket(fileno=0), Path.cwd()
    assert scratch.name == "npb-scratch", "the folder around it is deleted at the end"
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the grader decides when to stop
    try:
        confinement = Confinement(scratch)
        gc.freeze()
        while pipes := socket.recv_fds(control, 1, 2)[1]:
            pid = os.fork()
            if pid == 0:
                _run(confinement, *pipes)
            try:
                for pipe in pipes:
                    os.close(pipe)
                control.sendall(pid.to_bytes(4))
                control.recv(1)  # the grader has finished with this runner, or has died
            finally:
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)
                for path in scratch.iterdir():
                    path.unlink()
    except ConnectionError:
        pass
    finally:
        shutil.rmtree(scratch.parent)


def _run(confinement: Confinement, requests: int, replies: int) -> None:
    try:
        with Path(os.devnull).open("r+b") as nowhere:
            confinement.impose()
            silence(nowhere)
        serve(os.fdopen(requests, "rb"), os.fdopen(replies, "wb"))
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


if __name__ == "__main__":
    main()
