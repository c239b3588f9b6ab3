"""Opening a course folder of format 1, which kept one result for each grade and no copies.

Each grade in its gradebook becomes a file in the record, rebuilt from the formgrader's notebook.
"""

import dataclasses
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from autograder.classroom.course import FORMAT, Course, read_json
from autograder.classroom.ledger import Ledger
from autograder.classroom.naming import upload_number
from autograder.classroom.people import Roster
from autograder.classroom.publishing import notebook_path
from autograder.classroom.record import Marking, Received, Record, Records, digest
from autograder.classroom.repair import answers, repaired
from autograder.classroom.standing import Entry, Standing, outcome
from autograder.classroom.times import stamp
from autograder.engine.reading import UnreadableError, parse_notebook
from autograder.files import write_file
from autograder.rendering import render
from autograder.results import CriterionResult, ExerciseResult, Failure

_MARKED_LATE = "Canvas marked it late."
_SAID_ANEW = (_MARKED_LATE, "No exercise was attempted.")


def migrate(course: Course, ledger: Ledger, roster: Roster, say: Callable[[str], None]) -> None:
    """Bring a folder to the present format. If this is killed, the next call finishes it."""
    if read_json(course.root / "course.json")["format"] == FORMAT:
        course.settings["format"] = FORMAT
        return
    students = sorted({*ledger.students(), *Records(course).on_disk()})
    old = {student: _old_record(course, student) for student in students}
    files = {s: [*data["graded"].values(), *data["problems"]] for s, data in old.items()}
    roster.adopt(
        {student: {f["file"]: f["chapter"] for f in files[student]} for student in students},
        {student: old[student].get("lms_ids", {}) for student in students},
    )
    for student, data in old.items():
        record = Record(course, student)
        for file in data["problems"]:
            if file["status"] != "duplicate":  # a blank, which did not count
                status, note = file["status"], file["note"]
                problem = Received(file["file"], file["batch"], chapter=file["chapter"])
                problem.problem, problem.note = status, note
                record.add(problem)
        entries = ledger.entries(student)
        entered = {chapter for chapter, entry in entries.items() if _has_scores(entry)}
        for chapter in sorted((entered | data["graded"].keys()) & ledger.chapters.keys()):
            entry, points = entries.get(chapter, Entry()), ledger.chapters[chapter].points
            file = _rebuild(record, chapter, points, entry, data["graded"].get(chapter))
            user = roster[student].canvas
            file.upload = max(upload_number(part, user) for part in file.file.split("/"))
            if chapter in entered:
                new = dataclasses.replace(entry, standing=_standing(file, points, entry))
                ledger.enter(roster[student], chapter, entry, new)
                ledger.introduce(roster[student])
        record.save()
    ledger.commit()
    config, hooks = course.root / "nbgrader_config.py", render("nbgrader_hooks.txt")
    if hooks.encode() not in config.read_bytes():
        write_file(config, config.read_bytes() + f"\n{hooks}".encode())
    if not (course.root / "policy.toml").exists():
        write_file(course.root / "policy.toml", render("policy.txt"))
    course.settings["format"] = FORMAT
    course.save_settings()
    say(f"{course.root} is now in format {FORMAT}. Its old records are in records/format-1.")


def _old_record(course: Course, student: str) -> dict[str, Any]:
    path = course.root / "records" / f"{student}.json"
    backup = path.parent / "format-1" / path.name
    if path.is_file() and read_json(path)["format"] == 1:
        write_file(backup, path.read_bytes())
    return read_json(backup) if backup.is_file() else {"graded": {}, "problems": []}


def _has_scores(entry: Entry) -> bool:
    return any((row.auto_score, row.manual_score) != (None, None) for row in entry.scores.values())


def _rebuild(
    record: Record, chapter: str, points: dict[str, float], entry: Entry, old: dict[str, Any] | None
) -> Received:
    """Add the file behind a grade. ``nbgrader autograde`` left no record, or left an older one."""
    results = list(map(ExerciseResult.from_dict, old["results"])) if old else []
    in_submitted = f"{record.student}/{chapter}/{chapter}.ipynb"
    scores = {name: row.auto_score or 0 for name, row in entry.scores.items()}
    if not old or (_has_scores(entry) and {r.name: r.score for r in results} != scores):
        old = {"file": in_submitted, "batch": "", "note": ""}
        results = [
            _bare_result(name, int(scores.get(name, 0)), int(most)) for name, most in points.items()
        ]
    file = Received(old["file"], old["batch"], chapter=chapter, note=old["note"], rebuilt=True)
    file.late = _MARKED_LATE in file.note
    file.stamp = stamp(entry.time) if entry.time and not file.late else ""
    for sentence in _SAID_ANEW:
        file.note = file.note.replace(sentence, "").strip()
    marking = Marking(results)
    places = [notebook_path(record.course, record.student, chapter)]
    if file.file == in_submitted:  # nbgrader's --force deletes the first before we are called
        places.append(record.course.folder("submitted", record.student, chapter) / places[0].name)
    for path in filter(Path.is_file, places):
        with suppress(UnreadableError):
            notebook = repaired(chapter, parse_notebook(data := path.read_bytes()))
            marking.answers = {name: digest(code) for name, code in answers(notebook).items()}
            file.content = digest(data)
            write_file(record.copy(file.content), data)
            break
    file.code = digest([chapter, "rebuilt"])
    record.add(file)
    record.markings[file.code] = marking
    return file


def _bare_result(name: str, score: int, most: int) -> ExerciseResult:
    lost = CriterionResult("Checks failed", most - score, Failure("The details were not kept."))
    criteria = [CriterionResult("Checks passed", score), lost]
    return ExerciseResult(name, [criterion for criterion in criteria if criterion.points > 0])


def _standing(file: Received, points: dict[str, float], entry: Entry) -> Standing:
    """Return the grade as it stood. Its overrides are left out, so that they are noticed as new."""
    total = sum(
        ((row.auto_score or 0) if row.manual_score is None else row.manual_score)
        + (row.extra_credit or 0)
        for row in entry.scores.values()
    )
    said = outcome(max(0, total - entry.penalty), sum(points.values()), "graded")
    scores = {name: row._replace(manual_score=None) for name, row in entry.scores.items()}
    return Standing(said, file.code, file.file, [file.code], points, scores, entry.penalty)
