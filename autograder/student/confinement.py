"""The sandbox, on Linux: Landlock for files, seccomp for system calls, rlimits for resources.

Everything is denied unless it is listed here. None of it needs root, and all of it binds root.
Where there is no Landlock, root can use a jail in its place.
"""

import ctypes
import errno
import fcntl
import os
import resource
import signal
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy
import psutil
import py_landlock as landlock
import pyseccomp as seccomp
import scipy
from py_landlock.abi import get_supported_fs
from py_landlock.prctl import set_no_new_privs

from autograder.student.jail import Jail
from autograder.student.runner import STANDARD_LIBRARY

MEMORY_BYTES = 2 * 2**30
FILE_BYTES = 16 * 2**20
OPEN_FILES = 64

# Computing, and using files that Landlock has let it open. There is no way here to start a
# program, open a socket, send a signal, raise a limit, or change a file's mode, owner or times.
_SYSTEM_CALLS = """
    access brk clock_getres clock_gettime clock_nanosleep close dup dup2 dup3 exit exit_group
    faccessat faccessat2 fstat fsync ftruncate futex getcwd getdents64 getegid geteuid getgid
    getpid getppid getrandom getrlimit getrusage gettid gettimeofday getuid lseek lstat madvise
    mmap mprotect mremap munmap nanosleep newfstatat poll ppoll pread64 pselect6 pwrite64 read
    readlink readlinkat readv rename renameat restart_syscall rseq rt_sigaction rt_sigprocmask
    rt_sigreturn sched_getaffinity sched_yield select set_robust_list sigaltstack stat statx
    sysinfo time times uname unlink unlinkat write writev
"""
_CLONE_THREAD = 0x10000
_PR_SET_PDEATHSIG = 1


class ConfinementError(Exception):
    """This computer cannot confine a runner. The message says what it lacks."""


class Confinement:
    """Rules that are prepared once, and that each forked process then imposes on itself."""

    def __init__(self, scratch: Path) -> None:
        self._files = _file_barrier(scratch)
        self._calls = _system_call_rules()
        self._memory = psutil.Process().memory_info().vms + MEMORY_BYTES
        self._libc = ctypes.CDLL(None)

    def impose(self) -> None:
        """Confine this process for good."""
        for kind, most in [
            (resource.RLIMIT_AS, self._memory),
            (resource.RLIMIT_FSIZE, FILE_BYTES),
            (resource.RLIMIT_NOFILE, OPEN_FILES),
            (resource.RLIMIT_CORE, 0),
        ]:
            hard = resource.getrlimit(kind)[1]
            limit = most if hard == resource.RLIM_INFINITY else min(most, hard)
            resource.setrlimit(kind, (limit, limit))
        set_no_new_privs()
        if isinstance(self._files, Jail):
            try:
                self._files.enter()
            except OSError as error:
                raise ConfinementError(
                    f"it has no Landlock, and root may not change its root folder or user: {error}."
                ) from error
        else:
            landlock.restrict_self(self._files, None)
            os.close(self._files)
        self._libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)  # a change of user would clear it
        self._calls.load()
        with suppress(OSError), Path(__file__).open("rb"):
            raise ConfinementError(
                "the course is installed among the files that students' code may read."
            )


def _file_barrier(scratch: Path) -> landlock.RulesetFd | Jail:
    try:
        version = landlock.get_abi_version()
    except landlock.LandlockError as error:
        if os.geteuid() == 0:
            return Jail(scratch, _python_files())
        raise ConfinementError(
            "it has no Landlock, which needs Linux 5.13 or later. Without that, grade as root."
        ) from error
    return _file_rules(scratch, get_supported_fs(version))


def _python_files() -> Iterator[Path]:
    """Yield the standard library, NumPy and SciPy.

    They are named one by one, because the folders above them may also hold our own packages.
    """
    yield from (path for path in STANDARD_LIBRARY.iterdir() if not path.name.endswith("-packages"))
    for package in (numpy, scipy):
        folder = Path(package.__path__[0])
        yield from (folder, folder.with_suffix(".libs"))


def _system_files() -> Iterator[Path]:
    """Yield the shared libraries that those may load."""
    loaded = [Path(region.path) for region in psutil.Process().memory_maps()]
    for folder in {path.parent for path in loaded if ".so" in path.suffixes}:
        yield from (path for path in folder.glob("lib*.so*") if path.is_file())
    yield from (Path("/etc/ld.so.cache"), Path("/dev/urandom"))


def _file_rules(scratch: Path, supported: landlock.AccessFs) -> landlock.RulesetFd:
    access = landlock.AccessFs
    rules = landlock.create_ruleset(landlock.RulesetAttr(handled_access_fs=supported))

    def allow(path: Path, rights: landlock.AccessFs) -> None:
        descriptor = os.open(path, os.O_PATH)
        rule = landlock.PathBeneathAttr(allowed_access=rights & supported, parent_fd=descriptor)
        landlock.add_rule(rules, rule)
        os.close(descriptor)

    for path in filter(Path.exists, [*_python_files(), *_system_files()]):
        allow(path, access.READ_FILE | access.READ_DIR if path.is_dir() else access.READ_FILE)
    allow(STANDARD_LIBRARY, access.READ_DIR)
    read_write = access.READ_FILE | access.WRITE_FILE | access.TRUNCATE
    allow(Path(os.devnull), read_write)
    allow(scratch, read_write | access.READ_DIR | access.MAKE_REG | access.REMOVE_FILE)
    return rules


def _system_call_rules() -> seccomp.SyscallFilter:
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow(call: str, *conditions: seccomp.Arg) -> None:
        rules.add_rule(seccomp.ALLOW, call, *conditions)

    for call in _SYSTEM_CALLS.split():
        allow(call)
    # Before Linux 6.2, Landlock lets a file that is opened only for reading be truncated.
    allow("openat", seccomp.Arg(2, seccomp.MASKED_EQ, os.O_TRUNC, 0))
    for mode in (os.O_WRONLY, os.O_RDWR):
        allow("openat", seccomp.Arg(2, seccomp.MASKED_EQ, os.O_ACCMODE, mode))
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC):
        allow("fcntl", seccomp.Arg(1, seccomp.EQ, command))
    allow("prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))
    # Threads, but no processes. These two errors make the C library and Python try another way.
    allow("clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    rules.add_rule(seccomp.ERRNO(errno.ENOTTY), "ioctl")
    return rules
