"""Reading text files, and splitting text only where the field's other tools do.

``str.split`` and ``str.splitlines`` also cut at a no-break space and at Unicode's other separators,
which in a tokenised corpus are parts of tokens.
"""

import re
from os import PathLike
from pathlib import Path

_TOKEN = re.compile(r"\S+", re.ASCII)


def read_text(path: str | PathLike) -> str:
    r"""Return a UTF-8 file's text, with ``\n`` for each line end. An error names the file.

    A stray ``\r`` ends no line, or it would put one side of a parallel corpus out of step.
    """
    try:
        text = Path(path).read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(
            f"{path}, line {line}, is not UTF-8 text. Save it as UTF-8, and not compressed."
        ) from error
    return text.replace("\r\n" if "\n" in text else "\r", "\n")


def read_lines(path: str | PathLike) -> list[str]:
    """Return a UTF-8 file's lines, without their ends."""
    return split_lines(read_text(path))


def split_lines(text: str) -> list[str]:
    r"""Split at ``\n`` alone. The last line need not end in one."""
    return text.removesuffix("\n").split("\n") if text else []


def split_tokens(line: str) -> list[str]:
    r"""Split at ASCII white space alone.

    >>> split_tokens(" 10\xa0000\teuros\n")
    ['10\xa0000', 'euros']
    """
    return line.split() if line.isprintable() else _TOKEN.findall(line)  # the same, but quicker
