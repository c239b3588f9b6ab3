"""Listing the files of a folder or zip, and the notebooks of a zip inside it.

A zip is read in place and never unpacked, so its paths are only ever labels.
"""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from autograder.engine.reading import MAX_FILE_BYTES, UnreadableError
from autograder.errors import CourseError

MAX_FILES = 200_000
MAX_FOLDER_DEPTH = 30
#: A download may expand to this many times its size, or to 1 GB if that is more.
MAX_EXPANSION = 200
#: Limits on one student's zip, with all the zips inside it.
MAX_ZIP_DEPTH = 3
MAX_ZIP_FILES = 10_000
MAX_ZIP_BYTES = 256 * 2**20
MAX_ZIP_NOTEBOOKS = 50

_CLUTTER = re.compile(r"\._.*|\.(?!.*\.ipynb$).*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini")
_NOTEBOOK_START = re.compile(rb'(\xef\xbb\xbf)?\s*\{.*"(cells|nbformat)"\s*:', re.DOTALL)
# RuntimeError is for a password, and ValueError for a name that is not the UTF-8 it claims to be.
_READ_ERRORS = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error)


@dataclass
class File:
    """A file in a folder or zip."""

    path: PurePosixPath
    opener: Callable[[], IO[bytes]]
    #: When it was last changed, as a POSIX time. Anyone can set this, so it never decides lateness.
    modified: float = field(default=0, kw_only=True)

    def read(self, most: int = MAX_FILE_BYTES + 1) -> bytes:
        """Return the content, or one byte more than a notebook may have."""
        try:
            with self.opener() as file, io.BytesIO() as content:
                # In pieces, since one call would set aside memory for the largest file allowed.
                while piece := file.read(min(2**20, most - content.tell())):
                    content.write(piece)
                return content.getvalue()
        except _READ_ERRORS as error:
            raise UnreadableError(f"The file cannot be read: {error}") from error

    def is_zip(self) -> bool:
        """Whether it is called a zip, or is one under a notebook's name."""
        suffix = self.path.suffix.lower()
        return suffix == ".zip" or (suffix == ".ipynb" and self._start(2) == b"PK")

    def is_notebook(self) -> bool:
        """Whether it is called a notebook, or starts as one does."""
        called = ".ipynb" in self.path.name.lower()
        return called or bool(_NOTEBOOK_START.match(self._start(2**16)))

    def _start(self, size: int) -> bytes:
        with suppress(UnreadableError):
            return self.read(size)
        return b""


@contextmanager
def listing(source: Path, leave_out: Path) -> Iterator[list[File]]:
    """Yield the files of a folder or zip, without the clutter of editors and operating systems."""
    if source.is_dir():
        yield _counted(_walk(source, source, leave_out), source)
    elif source.suffix.lower() == ".ipynb":
        yield [_on_disk(PurePosixPath(source.name), source)]
    else:
        try:
            archive = zipfile.ZipFile(source)
        except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
            raise CourseError(f"{source} is not a folder or a whole zip file: {error}") from error
        with archive:
            if (size := _expanded(archive)) > max(2**30, MAX_EXPANSION * source.stat().st_size):
                raise CourseError(
                    f"{source} expands to {size >> 20:,} MB, far beyond real notebooks."
                )
            members = _members(archive).items()
            yield _counted((_in_zip(path, archive, entry) for path, entry in members), source)


def _counted(files: Iterator[File], source: Path) -> list[File]:
    found = [file for file, _ in zip(files, range(MAX_FILES + 1), strict=False)]
    if not found:
        raise CourseError(f"{source} holds 0 files.")
    if len(found) > MAX_FILES:
        raise CourseError(f"{source} holds over {MAX_FILES:,} files. Is it the right folder?")
    return found


def _walk(root: Path, folder: Path, leave_out: Path) -> Iterator[File]:
    for path in sorted(folder.iterdir()):
        if _CLUTTER.fullmatch(path.name) or path.resolve() == leave_out:
            continue
        label = PurePosixPath(path.relative_to(root).as_posix())
        if path.is_symlink() or not (path.is_file() or path.is_dir()):
            yield _refused(label, "it is a link, which could point at someone else's work")
        elif path.is_file():
            yield _on_disk(label, path)
        elif len(label.parts) > MAX_FOLDER_DEPTH:
            yield _refused(label, f"its folders are nested more than {MAX_FOLDER_DEPTH} deep")
        else:
            yield from _walk(root, path, leave_out)


def _on_disk(label: PurePosixPath, path: Path) -> File:
    return File(label, lambda: path.open("rb"), modified=path.stat().st_mtime)


def _in_zip(label: PurePosixPath, archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> File:
    file = File(label, partial(_member, archive, entry))
    with suppress(ValueError):  # a zip's dates need not exist
        file.modified = datetime(*entry.date_time, tzinfo=UTC).timestamp()
    return file


def _refused(path: PurePosixPath, reason: str) -> File:
    def refuse() -> IO[bytes]:
        raise OSError(reason)

    return File(path, refuse)


def _expanded(archive: zipfile.ZipFile) -> int:
    return sum(min(entry.file_size, MAX_FILE_BYTES) for entry in archive.infolist())


def _members(archive: zipfile.ZipFile) -> dict[PurePosixPath, zipfile.ZipInfo]:
    members: dict[PurePosixPath, zipfile.ZipInfo] = {}
    for number, entry in enumerate(archive.infolist()):
        parts = [part for part in re.split(r"[/\\]", entry.filename) if part.strip(".")]
        if not parts or entry.filename.endswith(("/", "\\")) or any(map(_CLUTTER.fullmatch, parts)):
            continue
        path = PurePosixPath(*parts)
        while path in members:  # a zip can hold one name twice
            path = path.with_stem(f"{path.stem}-Copy{number}")
        members[path] = entry
    return members


def _member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    # Python expands the other methods without regard to how much was asked for.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise OSError("it is compressed by a method other than deflate")
    return archive.open(entry)


def open_zip(file: File) -> tuple[list[File], list[File]]:
    """Return the notebooks and the other files of a student's zip.

    A zip that is damaged or passes a limit stands as a notebook, whose reading gives the cause.
    """
    contents = _Contents([], [])
    try:
        contents.add(file, file.read(), depth=1)
    except (UnreadableError, *_READ_ERRORS) as error:
        cause = str(error).removeprefix("The file cannot be read: ")
        return [_refused(file.path, cause)], []
    return contents.notebooks, contents.others


@dataclass
class _Contents:
    notebooks: list[File]
    others: list[File]
    n_files: int = 0
    n_bytes: int = 0

    def add(self, file: File, data: bytes, depth: int) -> None:
        if len(data) > MAX_FILE_BYTES:
            raise OSError(f"it is over {MAX_FILE_BYTES >> 20} MB")
        archive = zipfile.ZipFile(io.BytesIO(data))
        self.n_files += len(archive.infolist())
        self.n_bytes += _expanded(archive)
        if self.n_files > MAX_ZIP_FILES or self.n_bytes > MAX_ZIP_BYTES:
            raise OSError(f"it holds over {MAX_ZIP_FILES:,} files or {MAX_ZIP_BYTES >> 20} MB")
        for path, entry in _members(archive).items():
            # What is kept opens the zip anew, so that a class's zips are never all in memory.
            kept = File(file.path / path, partial(_reopen, file, entry))
            now = _in_zip(kept.path, archive, entry)
            if not now.is_zip():
                (self.notebooks if now.is_notebook() else self.others).append(kept)
            elif depth == MAX_ZIP_DEPTH:
                reason = f"zips are nested more than {MAX_ZIP_DEPTH} deep"
                self.notebooks.append(_refused(kept.path, reason))
            else:
                try:
                    self.add(kept, now.read(), depth + 1)
                except (UnreadableError, zipfile.BadZipFile) as error:
                    self.notebooks.append(_refused(kept.path, str(error)))
        if len(self.notebooks) > MAX_ZIP_NOTEBOOKS:
            raise OSError(f"it holds over {MAX_ZIP_NOTEBOOKS} notebooks")


def _reopen(file: File, entry: zipfile.ZipInfo) -> IO[bytes]:
    return _member(zipfile.ZipFile(io.BytesIO(file.read())), entry)
