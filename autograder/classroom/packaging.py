"""The zips that leave a course folder: the class's handout, and the one for Gradescope."""

import io
import zipfile
from pathlib import Path

from autograder.classroom.course import Course
from autograder.files import write_file
from autograder.rendering import render
from autograder.wheels import build_wheel


def write_zip(path: Path, files: dict[str, str | bytes], executable: tuple[str, ...] = ()) -> None:
    """Write a zip of ``files``, by name."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, so that the mode counts
            entry.external_attr = (0o100755 if name in executable else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    write_file(path, buffer.getvalue())


def write_handout(course: Course) -> None:
    """Write ``handout.zip``: the released notebooks, and a package with no model answer."""
    name, wheel = build_wheel(with_answers=False)
    chapters = sorted(course.settings["released"])
    instructions = render("handout.txt", wheel=name, chapters=chapters)
    files: dict[str, str | bytes] = {name: wheel, "README.txt": instructions}
    for chapter in chapters:
        notebook = course.folder("release", ".", chapter) / f"{chapter}.ipynb"
        if notebook.exists():
            files[f"notebooks/{notebook.name}"] = notebook.read_bytes()
    write_zip(course.root / "handout.zip", files)
