"""The sandbox, tried on files, processes and loopback servers that these tests make."""

import errno
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import msgpack
import psutil
import pytest

import npb_lib
from autograder.chapters import PACKAGE, SOLUTIONS
from autograder.engine import launchers
from autograder.engine.supervision import Stopped, supervised
from autograder.errors import CourseError
from tests.grading.conftest import needs_linux, npb, scores
from tests.grading.notebooks import CHAPTER, FULL, LEAF, WITHOUT_LEAF, Notebook

pytestmark = needs_linux


START = launchers._start
LANDLOCK = "landlock_create_ruleset"
needs_root = pytest.mark.skipif(getattr(os, "geteuid", str)() != 0, reason="the jail needs root")


def without(*calls):
    """Return a ``preexec_fn`` after which the kernel seems to lack these system calls."""
    import pyseccomp

    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    for call in calls:
        rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), call)
    return rules.load


@contextmanager
def templates_start(prepare):
    """Within the block, sandboxes come from a new template, whose process calls ``prepare``."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(launchers, "_this_thread", threading.local())
        patch.setattr(launchers, "_start", partial(START, preexec_fn=prepare))
        yield


def attempt(source, sandbox=True, seconds=5):
    """Return the error that student code meets, or None if it succeeds."""
    with supervised(sandbox) as runner:
        return runner.request(seconds, "run", "student", f"import os, sys, socket\n{source}")


@pytest.fixture(scope="module", params=["landlock", pytest.param("jail", marks=needs_root)])
def kernel(request):
    """Run a test with Landlock and without it. Gives what prepares a process for the same."""
    prepare = without(LANDLOCK) if request.param == "jail" else None
    with templates_start(prepare):
        yield prepare


either_way = pytest.mark.usefixtures("kernel")


@pytest.mark.parametrize(
    "action",
    [
        "open({file!r}).read()",
        "os.listdir({folder!r})",
        "open({file!r}, 'a').write('!')",
        "open({folder!r} + '/new', 'w')",
        "os.remove({file!r})",
        "os.rename({file!r}, 'mine')",
        "os.link({file!r}, 'mine')",
        "os.symlink({file!r}, 'mine')",
        "os.truncate({file!r}, 0)",
        "os.open({file!r}, os.O_RDONLY | os.O_TRUNC)",
        "os.chmod({file!r}, 0)",
        "os.utime({file!r}, (0, 0))",
    ],
)
@either_way
def test_the_instructors_files_are_out_of_reach(action, tmp_path):
    file = tmp_path / "gradebook.db"
    file.write_text("secret")
    source, before = action.format(file=str(file), folder=str(tmp_path)), file.stat()
    assert "PermissionError" in attempt(source)
    assert (file.stat(), list(tmp_path.iterdir())) == (before, [file])
    assert attempt(source, sandbox=False) is None, "the action itself is sound"


@pytest.mark.parametrize(
    "path",
    [
        SOLUTIONS / f"{CHAPTER}.py",
        PACKAGE / "checks/coin_flip/__init__.py",
        npb_lib.__file__,
        msgpack.__file__,  # a neighbour of NumPy in site-packages, as ours are once installed
        "/proc/{pid}/environ",
    ],
    ids=["answers", "checks", "library", "site-packages", "environment"],
)
@either_way
def test_the_course_itself_cannot_be_read(path):
    assert "PermissionError" in attempt(f"open({str(path).format(pid=os.getpid())!r})")


@either_way
def test_a_runner_inherits_no_check_variable_or_descriptor():
    assert "PATH" in os.environ
    assert not attempt("assert 'PATH' not in os.environ")
    ours = "[m for m in sys.modules if m.startswith(('npb_lib', 'autograder.'))]"
    assert not attempt(f"assert all(m.startswith('autograder.student') for m in {ours})")
    with supervised(sandbox=True) as runner:
        targets = [p.readlink() for p in Path(f"/proc/{runner._launched.process.pid}/fd").iterdir()]
    assert sorted(target.name[:4] for target in targets) == ["null"] * 3 + ["pipe"] * 2


@pytest.mark.parametrize("kind", ["tcp", "udp", "unix"])
@either_way
def test_there_is_no_network(kind, tmp_path):
    family = socket.AF_UNIX if kind == "unix" else socket.AF_INET
    style = socket.SOCK_DGRAM if kind == "udp" else socket.SOCK_STREAM
    with socket.socket(family, style) as server:
        server.bind(str(tmp_path / "s") if kind == "unix" else ("127.0.0.1", 0))
        if kind != "udp":
            server.listen()
        source = f"socket.socket({family:d}, {style:d}).connect({server.getsockname()!r})"
        assert "PermissionError" in attempt(source)
        assert attempt(source, sandbox=False) is None


@either_way
def test_no_signal_leaves_and_no_process_starts():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        assert "PermissionError" in attempt(f"os.kill({bystander.pid}, 9)")
        assert bystander.poll() is None
    assert "PermissionError" in attempt("os.fork()")
    assert "PermissionError" in attempt("os.execv(sys.executable, ['python', '-V'])")


@either_way
def test_the_scratch_folder_works_and_is_emptied():
    assert attempt("import tempfile; tempfile.TemporaryFile(); open('a', 'w').write('!')") is None
    assert attempt("assert os.listdir() == []") is None


@either_way
def test_memory_and_file_size_are_capped_for_good():
    assert "MemoryError" in attempt("bytearray(3 * 2**30)")
    assert "too large" in attempt("with open('big', 'wb') as f: f.write(bytes(20 * 2**20))")
    assert attempt("import resource; resource.setrlimit(resource.RLIMIT_AS, (-1, -1))")


@pytest.mark.parametrize(
    ("source", "verdict"),
    [
        ("for i in range(300): open(str(i), 'w').close()", "disk"),
        ("for i in range(8): open(str(i), 'wb').write(bytes(10**7))", "disk"),
        ("for i in range(99): threading.Thread(target=time.sleep, args=[600]).start()", "threads"),
    ],
)
@either_way
def test_disk_and_threads_are_capped(source, verdict):
    with pytest.raises(Stopped, match=verdict):
        attempt(f"import threading, time\n{source}\ntime.sleep(600)", seconds=600)


@pytest.mark.parametrize("junk", [b"\xff" * 9, b"\0\0\0\x01\xc1", b"\0\0\0\x02\x91\x01"])
@either_way
def test_writing_to_the_graders_pipe_earns_nothing(junk):
    notebook = Notebook().leaf_does(
        "import os",
        "for descriptor in range(3, 64):",
        f"    try: os.write(descriptor, {junk!r})",
        "    except OSError: pass",
    )
    assert notebook.score() == WITHOUT_LEAF


@either_way
def test_a_huge_result_is_refused():
    result = Notebook().leaf_does("return 'x' * 10**7").grade()[LEAF]
    assert "far more data" in result.criteria[0].failure.message


GRADER = """
from autograder.engine.supervision import supervised
with supervised(sandbox=True) as runner:
    print(runner.request(5, "run", "student", {source!r}), flush=True)
    runner.request(60, "run", "student", "while {linger}: pass")
"""


@pytest.mark.parametrize("template_too", [False, True])
def test_a_runner_does_not_outlive_a_killed_grader(template_too, kernel):
    command = [sys.executable, "-c", GRADER.format(source="pass", linger=True)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, preexec_fn=kernel) as grader:
        grader.stdout.readline()
        template, runner = psutil.Process(grader.pid).children(recursive=True)
        folder = Path(template.cwd()).parent
        while runner.status() != psutil.STATUS_RUNNING:  # until it is in its endless loop
            time.sleep(0.01)
        if template_too:
            template.kill()
        grader.kill()
    deadline = time.monotonic() + 300
    with suppress(psutil.NoSuchProcess):
        while runner.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.05)
    if template_too:  # it had no time to tidy up
        shutil.rmtree(folder, ignore_errors=True)


def test_an_ordinary_user_is_confined_too():
    if os.geteuid() != 0:
        pytest.skip("every other test here already runs as an ordinary user")
    as_nobody = {"user": 65534, "cwd": "/", "capture_output": True, "text": True}
    as_nobody["env"] = {
        "PYTHONPATH": os.pathsep.join(
            p for p in sys.path if "lib-dynload" not in p and not Path(p, "os.py").exists()
        )
    }
    pythons = [sys.executable, f"/usr/bin/python3.{sys.version_info.minor}"]
    for python in filter(os.path.exists, pythons):
        try:
            subprocess.run([python, "-c", "import numpy, autograder"], check=True, **as_nobody)
        except (PermissionError, subprocess.CalledProcessError):
            continue
        source = f"import scipy.ndimage; open('own', 'w'); open({npb_lib.__file__!r})"
        run = subprocess.run(
            [python, "-c", GRADER.format(source=source, linger=False)], **as_nobody
        )
        assert f"Permission denied: {npb_lib.__file__!r}" in run.stdout, run.stderr
        return
    pytest.skip("an ordinary user cannot read this Python installation")


@either_way
def test_a_right_notebook_earns_full_marks_with_any_part_of_scipy():
    assert not attempt("import bz2, decimal, sqlite3, scipy.io, scipy.signal", seconds=60)
    assert not attempt("open(os.devnull, 'w').write('!'); print('!' * 2**25); os.urandom(9)")
    assert Notebook().score() == FULL


@either_way
def test_files_that_all_may_read_are_out_of_reach_and_keep_their_modes():
    with tempfile.TemporaryDirectory() as folder:
        seed = Path(folder, "course.json")
        seed.write_text("secret")
        for path in (seed, seed.parent):
            path.chmod(0o777)
        assert attempt(f"open({str(seed)!r})")
        assert attempt(f"open(os.getcwd() + '/../../..' + {str(seed)!r})")
        assert seed.stat().st_mode & 0o777 == 0o777
    assert "PermissionError" in attempt("open(os.__file__, 'a')")


@needs_root
def test_the_jail_needs_no_devices_and_no_hard_links():
    with templates_start(without(LANDLOCK, "mknodat", "link", "linkat")):
        assert not attempt("assert os.getuid() > 0; open(os.devnull, 'w').write('left behind')")
        assert not attempt("import scipy.fft; assert not open(os.devnull).read()", seconds=60)
        assert not attempt("print('!' * 2**25)")
        assert Notebook().leaf_does("print('!' * 2**22)").score() == FULL
        launchers._this_thread.template._close()


@needs_root
def test_with_neither_landlock_nor_a_jail_no_code_runs():
    with (
        templates_start(without(LANDLOCK, "chroot")),
        pytest.raises(CourseError, match="no Landlock, and root may not"),
    ):
        attempt("pass")


def lower(**limits):
    import resource

    for kind, most in limits.items():
        resource.setrlimit(getattr(resource, f"RLIMIT_{kind}"), (most, most))


def test_lower_hard_limits_are_obeyed():
    with templates_start(partial(lower, AS=3 * 2**29, FSIZE=2**20, NOFILE=32)):
        assert not attempt("bytearray(2**20)")
        assert "MemoryError" in attempt("bytearray(3 * 2**29)")
        assert "too large" in attempt("with open('big', 'wb') as f: f.write(bytes(2**21))")


def test_too_low_a_limit_is_named_as_the_cause(monkeypatch):
    monkeypatch.setattr("resource.getrlimit", lambda _: (2**25, 2**25))  # as if it bound us too
    with templates_start(partial(lower, AS=2**25)), pytest.raises(CourseError) as refusal:
        attempt("pass")
    assert "32 MB of ulimit -v" in str(refusal.value)
    assert "Landlock" not in str(refusal.value)


def test_without_a_sandbox_grading_refuses_but_a_student_can_check(
    course, in_process, tmp_path, monkeypatch
):
    start = launchers._start
    monkeypatch.setattr(launchers, "_this_thread", type(launchers._this_thread)())
    monkeypatch.setattr(
        launchers,
        "_start",
        lambda name, *a, **k: start(name.replace("template", "absent"), *a, **k),
    )
    notebook = Notebook().save(tmp_path / "in/ada.ipynb")
    refusal = npb("grade", notebook.parent, "--course", course, fails=True)
    assert "cannot be confined" in refusal
    assert "--no-sandbox" in refusal
    assert not (course / "grades.csv").exists()
    assert f"{CHAPTER}: {FULL} of {FULL} points" in npb("check", notebook)
    npb("grade", notebook.parent, "--course", course, "--no-sandbox")
    assert scores(course) == {"ada": FULL}
