"""Planting a bug, to show that a test can fail."""

import ast
import inspect
import io
import re
import textwrap
import tokenize
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import accumulate, pairwise
from types import CodeType
from typing import Any


@contextmanager
def planted_bug(function: Callable[..., Any], right: str, wrong: str) -> Iterator[None]:
    """Within the block, ``function`` runs with the code ``right`` replaced by ``wrong``.

    ``right`` must occur once. Write it as if no line had been wrapped: spacing, comments and the
    kind of quotation mark do not matter. Every caller sees the change. Compiled functions need
    ``NUMBA_DISABLE_JIT=1``.
    """
    if not inspect.isfunction(function):
        raise TypeError("Bugs can be planted only in plain Python: set NUMBA_DISABLE_JIT=1.")
    source = _unwrapped(textwrap.dedent(inspect.getsource(function)))
    source, n_found = re.subn(_pattern(right), lambda _: wrong, source)
    if n_found != 1:
        raise ValueError(f"{right!r} occurs {n_found} times in {function.__name__}.")
    module = compile(source, "<planted bug>", "exec")
    codes = {code.co_name: code for code in module.co_consts if isinstance(code, CodeType)}
    original, function.__code__ = function.__code__, codes[function.__name__]
    try:
        yield
    finally:
        function.__code__ = original


def _pattern(code: str) -> str:
    """Match ``code`` with any spaces between its words and signs."""
    pieces = re.findall(r"^ +|\w+|[^ \w]", code)
    return " *".join("['\"]" if piece in "'\"" else re.escape(piece) for piece in pieces)


def _unwrapped(source: str) -> str:
    """Blank out comments, and the line ends, commas and parentheses that wrapping a line adds."""
    starts = [0, *accumulate(map(len, io.StringIO(source)))]
    tokens = tokenize.generate_tokens(io.StringIO(source).readline)
    opened: list[tuple[int, bool]] = []
    blanks: list[int] = []
    doubtful: list[list[int]] = []
    for token, following in pairwise(tokens):
        at = starts[token.start[0] - 1] + token.start[1]
        if token.type == tokenize.COMMENT or (token.type == tokenize.NL and opened):
            blanks += range(at, at + len(token.string))
        elif token.exact_type in (tokenize.LPAR, tokenize.LSQB, tokenize.LBRACE):
            opened.append((at, following.type in (tokenize.NL, tokenize.COMMENT)))
        elif token.exact_type in (tokenize.RPAR, tokenize.RSQB, tokenize.RBRACE):
            start, wrapped = opened.pop()
            if wrapped:
                before = _blanked(source[:at], blanks).rstrip()
                doubtful += [[len(before) - 1]] * before.endswith(",") + [[start, at]]
    source, meaning = _blanked(source, blanks), ast.dump(ast.parse(source))
    for places in doubtful:
        with suppress(SyntaxError):
            if ast.dump(ast.parse(_blanked(source, places))) == meaning:
                source = _blanked(source, places)
    return re.sub(r"(?<=\S) +$", "", source, flags=re.MULTILINE)


def _blanked(text: str, places: list[int]) -> str:
    characters = list(text)
    for place in places:
        characters[place] = " "
    return "".join(characters)
