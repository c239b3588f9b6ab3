"""Grading a class with ``npb grade`` and with nbgrader's stock executor, feedback included.

python -m benchmarks.grading compare    100 chapter 1 submissions, both ways
python -m benchmarks.grading others     every other chapter, on fewer submissions
python -m benchmarks.grading scale      100 and 1,000 submissions, a tenth of them damaged
python -m benchmarks.grading start      releasing every chapter, and grading one notebook
"""

import csv
import json
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import joblib
import psutil

from autograder.chapters import chapter_names, exercises
from autograder.classroom.release import release
from autograder.kernel import local_answer
from autograder.notebooks import cells, source_notebook, without_solutions
from book.experiments.harness import hardware

FIRST = chapter_names()[0]
STOCK_CONFIG = 'c = get_config()\nc.CourseDirectory.course_id = "npb"\nc.Execute.timeout = 120\n'


def submission(chapter: str, number: int) -> tuple[dict[str, Any], int]:
    """Return a notebook like no other, and its score. One in five lacks the last answer."""
    notebook = json.loads(json.dumps(source_notebook(chapter)))
    points = [exercise.points for exercise in exercises(chapter).values()]
    answers = [cell for cell in notebook["cells"] if cell["id"].startswith("answer")]
    if number % 5 == 4:
        answers[-1]["source"] = without_solutions(answers[-1]["source"])
        points.pop()
    for cell in answers:
        cell["source"] += f"\n# submission {number}"
    return notebook, sum(points)


def damaged(notebook: dict[str, Any], kind: int) -> str | None:
    """Return a notebook's text after one of five kinds of damage. The last makes it unreadable."""
    if kind == 0:
        notebook["cells"] = [{**cell, "metadata": {}} for cell in reversed(notebook["cells"])]
    elif kind == 1:
        notebook["cells"] = 2 * [cell for cell in notebook["cells"] if "answer" in cell["id"]]
    elif kind == 2:
        for scratch in ("while True: pass", "!pip install x", "input()", "def f(:", "exit()"):
            notebook["cells"].insert(0, {"cell_type": "code", "source": scratch})
    elif kind == 3:
        notebook["cells"] = [{**cell, "cell_type": "markdown"} for cell in notebook["cells"]]
    return json.dumps(notebook) if kind < 4 else None


def make_course(folder: Path, chapter: str, size: int, damage: bool = False) -> dict[str, str]:
    """Release a course, fill its ``submitted`` folder, and return the right scores."""
    release(folder, [chapter])
    expected = {}
    for number in range(size):
        notebook, score = submission(chapter, number)
        hurt = damage and number % 10 == 0
        text = damaged(notebook, number // 10 % 5) if hurt else json.dumps(notebook)
        path = folder / f"submitted/s{number:04}/{chapter}/{chapter}.ipynb"
        path.parent.mkdir(parents=True)
        path.write_text(text or "{")
        expected[f"s{number:04}"] = str(score) if text else ""
    return expected


def timed(folder: Path, *arguments: str) -> tuple[float, float]:
    """Run a module, and return its wall time and the peak MB of it and its children."""
    started, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", *arguments]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet) as run:
        while run.poll() is None:
            with suppress(psutil.Error, subprocess.TimeoutExpired):
                process = psutil.Process(run.pid)
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                run.wait(0.5)
    if run.returncode:
        raise RuntimeError(f"{command} failed.")
    return time.perf_counter() - started, peak / 2**20


def verify(path: Path, student: str, expected: dict[str, str]) -> None:
    with path.open(newline="") as file:
        found = {row[student]: row["score"].removesuffix(".0") for row in csv.DictReader(file)}
    if found != expected:
        raise RuntimeError(f"Wrong grades: {found.items() ^ expected.items()}")


def ours(folder: Path, chapter: str, size: int, damage: bool = False) -> tuple[float, float]:
    expected = make_course(folder, chapter, size, damage)
    measured = timed(folder, "autograder.cli", "grade", "submitted", "--course", ".")
    verify(folder / "grades.csv", "student", expected)
    shutil.rmtree(folder)
    return measured


def stock(folder: Path, chapter: str, size: int) -> float:
    expected = make_course(folder, chapter, size)
    (folder / "nbgrader_config.py").write_text(STOCK_CONFIG)
    steps = ("autograde", "generate_feedback")
    seconds = sum(timed(folder, "nbgrader", step, chapter)[0] for step in steps)
    timed(folder, "nbgrader", "export")
    verify(folder / "grades.csv", "student_id", expected)
    shutil.rmtree(folder)
    return seconds


def answers_and_checks(chapter: str, repeats: int = 20) -> float:
    """Return the CPU time of a notebook's answers and checks, with no grader around them."""
    namespace: dict[str, Any] = {"__name__": "__main__"}
    for cell in cells(chapter):
        if cell.role in ("given", "answer"):
            exec(cell.source, namespace)
    times = []
    for seed in range(repeats + 1):
        started = time.process_time()
        for name, exercise in exercises(chapter).items():
            exercise.check(local_answer(namespace, name), str(seed))
        times.append(time.process_time() - started)
    return sum(times[1:]) / repeats


def compare(folder: Path, chapter: str, n_ours: int, n_stock: int) -> None:
    mine, theirs = ours(folder, chapter, n_ours)[0], stock(folder, chapter, n_stock)
    print(
        f"{chapter}: npb {mine:.1f} s for {n_ours}, nbgrader {theirs:.1f} s for {n_stock}, "
        f"{theirs / n_stock / (mine / n_ours):.1f} times as fast per submission",
        flush=True,
    )


def scale(folder: Path) -> None:
    seconds = {}
    for size in (100, 1000):
        seconds[size], peak = ours(folder, FIRST, size, damage=True)
        print(f"{size} submissions, all graded right: {seconds[size]:.1f} s, peak {peak:.0f} MB")
    each = (seconds[1000] - seconds[100]) / 900 * joblib.cpu_count()
    work = answers_and_checks(FIRST)
    print(f"Core-seconds per submission: {each:.3f}, of which answers and checks {work:.3f}")


def start(folder: Path) -> None:
    seconds, _ = timed(folder.parent, "autograder.cli", "release", folder.name)
    shutil.rmtree(folder)
    print(
        f"npb release: {seconds:.1f} s. npb grade, one notebook: {ours(folder, FIRST, 1)[0]:.1f} s"
    )


def main() -> None:
    print(hardware())
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, "course")
        match sys.argv[1:]:
            case ["compare"]:
                compare(folder, FIRST, 100, 100)
            case ["others", *chapters]:
                for chapter in chapters or chapter_names()[1:]:
                    compare(folder, chapter, 20, 2)
            case ["scale"]:
                scale(folder)
            case ["start"]:
                start(folder)
            case _:
                sys.exit(__doc__)


if __name__ == "__main__":
    main()
