"""What stands in for Landlock when root grades: another root folder, and an unprivileged user.

The folder mirrors the paths that a runner may read, and has a closed stub for each of their
neighbours. So the computer's own files keep their modes, and are out of reach whatever those are.
"""

import ctypes
import os
import shutil
import stat
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

NOBODY = 65534
_NOT_NEEDED = ("test", "tests", "idlelib", "ensurepip")


class Jail:
    """The folder around a scratch folder, furnished as the root of a runner's file system."""

    def __init__(self, scratch: Path, readable: Iterable[Path]) -> None:
        self._root, self._scratch = scratch.parent, f"/{scratch.name}"
        self._ancestors: set[Path] = set()
        for path in readable:
            self._add(path)
        self._null = self._inside(Path(os.devnull))
        self._open_way_to(Path(os.devnull))
        self._add_null()
        for folder in self._ancestors:
            self._close_the_rest(folder)
        os.chown(scratch, NOBODY, NOBODY)

    def enter(self) -> None:
        """Move this process in, and give up the rights that could take it out again."""
        if self._null.is_file():
            self._null.write_bytes(b"")
        os.chroot(self._root)
        os.chdir(self._scratch)
        os.environ.update(dict.fromkeys(("HOME", "TMPDIR", "TEMP"), self._scratch))
        tempfile.tempdir = None
        os.setgroups([])
        os.setresgid(NOBODY, NOBODY, NOBODY)
        os.setresuid(NOBODY, NOBODY, NOBODY)

    def _inside(self, path: Path) -> Path:
        return self._root / path.relative_to("/")

    def _open_way_to(self, path: Path) -> None:
        for folder in reversed(path.parents):
            if folder not in self._ancestors:
                self._ancestors.add(folder)
                self._inside(folder).mkdir(exist_ok=True)
                self._inside(folder).chmod(0o755)

    def _add(self, top: Path) -> None:
        self._open_way_to(top)
        for path in _tree(top):
            mirror = self._inside(path)
            if path.is_dir():
                mirror.mkdir()
                mirror.chmod(0o755)
                continue
            _mirror(path, mirror)
            if path.suffix == ".so":  # loaded now, it brings the system's libraries that it needs
                with suppress(OSError):
                    ctypes.CDLL(str(path))

    def _add_null(self) -> None:
        try:
            os.mknod(self._null, stat.S_IFCHR, Path(os.devnull).stat().st_rdev)
            self._null.read_bytes()
        except OSError:  # some containers and mounts allow no devices
            self._null.unlink(missing_ok=True)
            self._null.touch()
        self._null.chmod(0o666)

    def _close_the_rest(self, folder: Path) -> None:
        with suppress(PermissionError):
            for path in folder.iterdir():
                if not self._inside(path).exists():
                    self._inside(path).mkdir(mode=0)


def _tree(path: Path) -> Iterator[Path]:
    if path.name in _NOT_NEEDED or path.name.startswith("config-") or ".opt-" in path.name:
        return
    if path.is_dir():
        yield path
        for child in path.iterdir():
            yield from _tree(child)
    elif path.is_file():
        yield path


def _mirror(path: Path, mirror: Path) -> None:
    """Link to a file if its own mode lets the runner read it and no more, and else copy it."""
    status = path.stat()
    if status.st_mode & 0o026 == 0o004 and NOBODY not in (status.st_uid, status.st_gid):
        with suppress(OSError):  # as across file systems
            mirror.hardlink_to(path.resolve() if path.is_symlink() else path)
            return
    shutil.copyfile(path, mirror)
    os.utime(mirror, ns=(status.st_atime_ns, status.st_mtime_ns))  # or bytecode would be stale
    mirror.chmod(0o644)
