"""Making nbgrader's lists show each student once.

A download gives a login such as ``o'a`` a safe id. If ``nbgrader collect`` then makes a folder with
the login's own name, nbgrader sees two students. The folder must stay, for its exchange.
"""

import functools
import inspect
import sys
from pathlib import Path
from typing import Any


def hide_second_folders() -> None:
    """Have the formgrader list a second folder only while it holds something new."""
    if not (api := sys.modules.get("nbgrader.apps.api")):
        return
    listed = inspect.unwrap(api.NbGraderAPI.get_submitted_students)

    @functools.wraps(listed)
    def get_submitted_students(self: Any, assignment_id: str) -> set[str]:
        folders = listed(self, assignment_id)
        return folders - _taken_in(Path(self.coursedir.root), folders, assignment_id)

    api.NbGraderAPI.get_submitted_students = get_submitted_students


def _taken_in(root: Path, folders: set[str], chapter: str) -> set[str]:
    """Return the folders whose work is in a record of another name. "*" is any chapter."""
    # Every command loads the config that imports this module, and few need these.
    from autograder.classroom.course import Course
    from autograder.classroom.people import Roster
    from autograder.classroom.record import Records
    from autograder.classroom.submitted import is_recorded

    ids = {p.login: p.id for p in Roster(root) if p.login != p.id and p.login in folders}
    if not ids:
        return set()
    records = Records(course := Course(root))
    return {
        login
        for login in ids.keys() - records.on_disk()
        if chapter == "*"
        or is_recorded(records[ids[login]], course.folder("submitted", login, chapter), chapter)
    }
