"""`npb start`, `npb check` and the handout."""

import json
import os
import re
import select
import subprocess
import sys
import time
import zipfile
from urllib.error import URLError
from urllib.request import urlopen

import psutil

from autograder.chapters import chapter_names
from autograder.notebooks import notebook_data
from tests.grading.conftest import needs_linux, npb
from tests.grading.notebooks import FULL, Notebook


def test_a_folder_gets_a_table_of_progress(tmp_path):
    Notebook().plug_in().save(tmp_path / "01.ipynb")
    Notebook().save(tmp_path / "01 copy.ipynb")
    (tmp_path / "02.ipynb").write_text(json.dumps(notebook_data("02-dirichlet", blank=True)))
    (tmp_path / "notes.ipynb").write_text("")
    copy, first, second, notes, total = npb("check", tmp_path, tmp_path / "01.ipynb").splitlines()
    assert copy.endswith(f"{FULL} of {FULL}  done")
    assert first.endswith(f"{FULL - 4} of {FULL}  to do: sample_future")
    assert second.endswith("not started")
    assert "empty" in notes
    assert re.match(rf"In all +{FULL} of", total)


def test_an_empty_folder_says_how_to_start(tmp_path):
    assert "npb start" in npb("check", tmp_path, fails=True)


def test_a_handout_names_its_own_chapter_and_holds_the_light_package(tmp_path):
    npb("release", tmp_path / "course", "--chapter", "6")
    with zipfile.ZipFile(tmp_path / "course/handout.zip") as handout:
        assert "check notebooks/06-chinese-restaurant.ipynb" in handout.read("README.txt").decode()
        [wheel] = [name for name in handout.namelist() if name.endswith(".whl")]
        zipfile.ZipFile(handout.open(wheel)).extractall(tmp_path / "installed")
    command = [sys.executable, "-m", "autograder.cli", "release", "other"]
    run = subprocess.run(command, cwd=tmp_path / "installed", capture_output=True, text=True)
    assert "students' package" in run.stderr


@needs_linux
def test_start_opens_a_students_lab_and_waits_for_an_answer_to_ctrl_c(tmp_path):
    ours, theirs = os.openpty()
    command = [
        "setsid",
        "--ctty",
        "--wait",
        sys.executable,
        "-m",
        "autograder.cli",
        "start",
        "work",
    ]
    settings = {"allow_root": True, "ip": "127.0.0.1", "open_browser": False}
    (tmp_path / "jupyter_server_config.json").write_text(json.dumps({"ServerApp": settings}))
    environment = {**os.environ, "JUPYTER_CONFIG_DIR": str(tmp_path), "BROWSER": "true"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(command, cwd=tmp_path, env=environment, **streams) as start:

        def until(pattern):
            seen = ""
            while not (found := re.search(pattern, seen)):
                assert start.poll() is None, seen
                if select.select([ours], [], [], 1)[0]:
                    seen += os.read(ours, 4096).decode(errors="replace")
            return found

        try:
            address = until(r"(?s)(http://127\.0\.0\.1:\d+/lab\S*token=\w+)\s.*copy and paste")[1]
            assert "Start%20here.md" in address
            page = ""
            while not page:  # Jupyter prints its address before it listens
                assert start.poll() is None
                try:
                    page = urlopen(address).read().decode()
                except URLError as error:
                    assert isinstance(error.reason, ConnectionRefusedError)
                    time.sleep(0.1)
            assert "@jupyter/nbgrader:menu" in re.search(r'"disabledExtensions": \[.*?\]', page)[0]
            os.write(ours, b"\x03")
            until(r"\(y/\[n\]\)\?")
            os.write(ours, b"n\n")
            until("resuming")
            assert urlopen(address).status == 200
        finally:
            for process in psutil.Process(start.pid).children(recursive=True):
                process.kill()
            start.kill()
            os.close(ours)
            os.close(theirs)
    listed = (tmp_path / "work/Start here.md").read_text("utf-8")
    assert all(f"({chapter}.ipynb)" in listed for chapter in chapter_names())
