"""A grade sheet that an instructor downloaded, and may have opened and saved since."""

import csv
import functools
import io
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bs4 import UnicodeDammit

from autograder.errors import CourseError
from autograder.files import csv_text, write_file

MAX_BYTES = 50 * 2**20


def plain(cell: str) -> str:
    """Return a cell in lower case, without spare spaces or a whole number's ".0"."""
    text = " ".join(unicodedata.normalize("NFKC", cell).split()).casefold()
    return re.sub(r"^(\d+)[.,]0+$", r"\1", text)


def number(cell: str) -> float | None:
    """Return a cell's value, if it is a number with a decimal point or comma."""
    text = plain(cell).replace(",", ".")
    return float(text) if re.fullmatch(r"\d+(\.\d+)?(e[+-]?\d\d?)?", text) else None


@dataclass
class Sheet:
    """A header and rows of the same length."""

    header: list[str]
    rows: list[list[str]]
    delimiter: str

    @classmethod
    def read(
        cls, path: Path, find_header: Callable[[list[list[str]]], int | None], expected: str
    ) -> "Sheet":
        """Read a sheet under the separator with which ``find_header`` finds a header's index."""
        if path.stat().st_size > MAX_BYTES:
            raise CourseError(f"{path} is over {MAX_BYTES >> 20} MB, too large for a grade sheet.")
        data = path.read_bytes()
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf")):
            raise CourseError(f"{path} is a workbook. Save it as CSV.")
        text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
        for delimiter in ",;\t|":
            # A cell's leading spaces are kept, unless they follow every separator of a line.
            padded = re.search(rf"^\S+?([{delimiter}] [^{delimiter}\n]+){{4}}", text[:1000])
            reader = csv.reader(
                io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=bool(padded)
            )
            try:
                rows = [row for row in reader if "".join(row).strip()]
            except csv.Error as error:
                raise CourseError(f"{path} is not a CSV file: {error}") from error
            if (start := find_header(rows)) is not None:
                rows = rows[start:]
                width = max(i + 1 for row in rows for i, cell in enumerate(row) if cell.strip())
                header, *rows = ([*row, *[""] * width][:width] for row in rows)
                return cls(header, rows, delimiter)
        raise CourseError(f"{path} does not look like {expected}.")

    def columns(self, *names: str) -> list[int]:
        """Return the columns that have any of these headers."""
        return [i for i, cell in enumerate(self.header) if plain(cell) in map(plain, names)]

    def column(self, name: str) -> int:
        """Return the one column whose header is ``name``, with or without Canvas's "(1234)"."""
        pattern = re.compile(rf"{re.escape(plain(name))}( \(\d+\))?")
        found = [i for i, cell in enumerate(self.header) if pattern.fullmatch(plain(cell))]
        if len(found) != 1:
            raise CourseError(
                f"{len(found)} columns are called {name!r}. The sheet has {self.header}."
            )
        return found[0]

    def format(self, value: float) -> str:
        """Write a number with the decimal mark that the sheet uses."""
        text = f"{round(value, 2):g}"
        return text.replace(".", ",") if "." in text and self._decimal_comma else text

    @functools.cached_property
    def _decimal_comma(self) -> bool:
        return any(re.fullmatch(r"\d+,\d\d?", cell.strip()) for row in self.rows for cell in row)

    def write(self, path: Path, accepted: str) -> None:
        """Write the sheet as UTF-8, with its own separator if that is accepted, or else commas."""
        delimiter = self.delimiter if self.delimiter in accepted else ","
        write_file(path, csv_text([self.header, *self.rows], delimiter))
