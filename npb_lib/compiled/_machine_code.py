"""Where the library's compiled functions are kept between runs.

numba does not notice when a function's callee is edited in another file. So each *part* of the
library, which is a module or package directly under ``npb_lib``, has a folder named after its own
sources and those of every part that it imports. An edit gives a fresh folder.
"""

import functools
import hashlib
import os
import re
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs

LIBRARY = Path(__file__).parents[1]
#: A part keeps this many folders. Any folder goes when it has not been used for this many days.
FOLDERS_KEPT, DAYS_KEPT = 3, 30

_IMPORT = re.compile(rb"^ *(?:from|import) npb_lib(?:\.(\w+)| import (\([^)]*|.*))", re.MULTILINE)
_FOLDER_NAME = re.compile(r"(\w+-[0-9a-f]{8}-)?[0-9a-f]{16}")


def folder_name(function: Callable[..., Any]) -> str:
    """Return the name of a function's folder, or "" if it is not in the library's source files."""
    source = Path(function.__code__.co_filename)
    if not (source.is_relative_to(LIBRARY) and source.is_file()):
        return ""
    return _name_for(source.relative_to(LIBRARY).parts[0].removesuffix(".py"))


@functools.cache
def _name_for(part: str) -> str:
    reached = [part]
    for importer in reached:
        reached += sorted(_read(importer)[1] - set(reached))
    installation = hashlib.sha256(bytes(LIBRARY)).hexdigest()[:8]
    sources = hashlib.sha256(b"".join(_read(name)[0] for name in reached)).hexdigest()[:16]
    return f"{part}-{installation}-{sources}"


@functools.cache
def _read(part: str) -> tuple[bytes, set[str]]:
    """Return a digest of a part's sources, and the parts that they import."""
    files = [*LIBRARY.glob(f"{part}.py"), *sorted((LIBRARY / part).rglob("*.py"))]
    text = b"".join(file.read_bytes() for file in files)
    names = b" ".join(dotted + listed for dotted, listed in _IMPORT.findall(text))
    return hashlib.sha256(text).digest(), set(re.findall(r"\w+", names.decode()))


@functools.cache
def open_folder(name: str) -> str:
    """Return the path of the folder with this name, or "" if nothing can be kept there."""
    if not name:
        return ""
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_path("npb") / "numba"
    folder = Path(root, name)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        os.utime(folder)
    except OSError:
        return ""
    with suppress(FileNotFoundError):  # another process is pruning too
        _prune(folder)
    return str(folder)


def _prune(current: Path) -> None:
    folders = [path for path in current.parent.iterdir() if _FOLDER_NAME.fullmatch(path.name)]
    ages = {path: time.time() - path.stat().st_mtime for path in folders if path != current}
    earlier = sorted((p for p in ages if p.name[:-16] == current.name[:-16]), key=ages.__getitem__)
    unused = [path for path, age in ages.items() if age > DAYS_KEPT * 24 * 3600]
    for path in earlier[FOLDERS_KEPT - 1 :] + unused:
        shutil.rmtree(path, ignore_errors=True)
