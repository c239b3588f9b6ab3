import psutil
import pytest

from autograder.classroom.batch import Batch
from tests.grading.conftest import needs_linux, npb, scores
from tests.grading.notebooks import FULL, Notebook

distributed = pytest.importorskip("distributed")


@needs_linux
def test_a_cluster_grades_the_class_though_a_worker_is_killed(course, tmp_path, monkeypatch):
    expected = {f"s{number:02}": FULL - 4 * (number % 2) for number in range(12)}
    for student, score in expected.items():
        notebook = Notebook() if score == FULL else Notebook().plug_in()
        notebook.save(tmp_path / f"in/{student}.ipynb")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with distributed.LocalCluster(**options, dashboard_address="127.0.0.1:0") as cluster:
        victim, start, futures = psutil.Process(cluster.workers[0].pid), Batch._start, []

        def start_and_kill_midway(*arguments):
            futures.append(start(*arguments))
            if len(futures) == 6:
                futures[0].result()
                victim.kill()
            return futures[-1]

        monkeypatch.setattr(Batch, "_start", start_and_kill_midway)
        npb("grade", tmp_path / "in", "--course", course, "--scheduler", cluster.scheduler_address)
    assert len(futures) == len(expected)
    assert scores(course) == expected
