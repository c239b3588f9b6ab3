"""Writing files so that a kill never leaves half of one, and a spreadsheet runs nothing in them."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

_FORMULA = re.compile(r"\s*(?![+-][\d.,]*$)[=+\-@]")


def write_file(path: Path, content: str | bytes) -> None:
    """Replace a file in one step, unless it already has this content."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    if path.is_file() and path.read_bytes() == data:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(data)
    partial.replace(path)


def csv_text(rows: Iterable[Sequence[Any]], delimiter: str = ",") -> str:
    """Return a sheet, with every cell as it is."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def write_csv(path: Path, rows: Iterable[Sequence[Any]]) -> None:
    """Write a sheet. Text that a spreadsheet would take for a formula gets a leading apostrophe."""
    safe = ([f"'{cell}" if _FORMULA.match(str(cell)) else cell for cell in row] for row in rows)
    write_file(path, csv_text(safe))
