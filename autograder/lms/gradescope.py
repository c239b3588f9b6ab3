"""Gradescope: the autograder zip, and the program that it runs for each submission."""

import json
import sys
from pathlib import Path
from typing import Any

from autograder.classroom.course import Course
from autograder.classroom.intake import intake
from autograder.classroom.packaging import build_wheel, write_zip
from autograder.engine.grading import Job, grade
from autograder.engine.reading import UnreadableError, parse_notebook, recognise
from autograder.engine.remote import Limits
from autograder.rendering import exercise_text, render


def export(course: Course, chapter: str, output: Path, sandbox: bool) -> None:
    """Write the zip to upload. It holds the model answers, so it is not for students."""
    name, wheel = build_wheel(with_answers=True)
    settings = {
        "chapter": chapter,
        "seed": course.seed("gradescope", chapter),
        "limits": {"sandbox": sandbox, "cpu_seconds": course.settings["cpu_seconds"]},
    }
    files: dict[str, str | bytes] = {
        name: wheel,
        "settings.json": json.dumps(settings),
        "setup.sh": render("gradescope_setup.sh"),
        "run_autograder": render("gradescope_run.sh"),
    }
    write_zip(output, files, executable=("setup.sh", "run_autograder"))


def results(root: Path) -> dict[str, Any]:
    """Grade the best notebook under ``root/submission``, in Gradescope's format."""
    settings = json.loads((root / "source/settings.json").read_bytes())
    chapter, limits = settings["chapter"], Limits(**settings["limits"])
    # Gradescope shows feedback at once, so each upload must meet new inputs.
    metadata = root / "submission_metadata.json"
    upload = json.loads(metadata.read_bytes()).get("id") if metadata.exists() else ""
    graded, remarks = [], []
    with intake(root / "submission", root) as download:
        for file in download.submissions:
            try:
                cells = parse_notebook(file.read())
                if (found := recognise(cells, hint=str(file.path))) != chapter:
                    raise UnreadableError(f"This is {found}, not {chapter}.")
            except UnreadableError as error:
                remarks.append(f"{file.path} was not graded. {error}")
                continue
            graded.append(grade(Job(chapter, cells, f"{settings['seed']}/{upload}", limits)))
    if len(graded) > 1:
        remarks.append(f"There are {len(graded)} notebooks for {chapter}. The best counts.")
    best = max(graded, key=lambda results: sum(result.score for result in results), default=[])
    tests = [
        {
            "name": result.name,
            "score": result.score,
            "max_score": result.max_score,
            "status": "passed" if result.score == result.max_score else "failed",
            "output": exercise_text(result),
            "visibility": "visible",
        }
        for result in best
    ]
    return {
        "score": sum(result.score for result in best),
        "output": "\n".join(remarks),
        "output_format": "text",
        "test_output_format": "text",
        "tests": tests,
    }


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    (folder / "results/results.json").write_text(json.dumps(results(folder)), encoding="utf-8")
