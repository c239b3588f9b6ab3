"""Splitting a cell into top-level statements, and finding the names that each one involves.

Nothing is run here.
"""

import ast
import functools
import re
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from autograder.student.explaining import is_stub

_BAD_CODE = (SyntaxError, ValueError, RecursionError, MemoryError)
_BLOCK_START = re.compile(r"^(?=[^\s#)\]}])(?!(?:else|elif|except|finally)\b)", re.MULTILINE)
_DEFINED = re.compile(r"(?:@.*\n)*(?:def|class|type)\s+(\w+)")
_ASSIGNED = re.compile(r"^\s*(\w+)[^\n(]*=", re.MULTILINE)
_TRANSPARENT_MAGICS = ("time", "capture", "prun")


@dataclass(frozen=True)
class Statement:
    """One top-level statement."""

    source: str
    #: "import", "def", "alias" (such as ``f = g`` or ``f = cache(f)``), "stub", "broken", "other".
    kind: str
    binds: frozenset[str] = frozenset()
    reads: frozenset[str] = frozenset()
    #: Names whose items or attributes it assigns, or that its functions assign as globals.
    alters: frozenset[str] = frozenset()
    #: Names that it might alter, by calling their methods or passing them to a function.
    handles: frozenset[str] = frozenset()
    #: What it passes to ``check``: a name, or "*" for anything else, as in a loop over names.
    checks: frozenset[str] = frozenset()
    in_demo: bool = field(default=False, compare=False)
    #: For a broken statement, its syntax error.
    error: str = ""


@functools.lru_cache(maxsize=2048)
def statements(cell: str) -> tuple[Statement, ...]:
    """Return a cell's statements. Magics are set aside, and a syntax error breaks one block."""
    with warnings.catch_warnings(action="ignore"):
        return tuple(_statements(cell.replace("\r", "\n"), depth=0))


def _statements(cell: str, depth: int) -> Iterator[Statement]:
    if not isinstance(tree := _parse(cell), ast.Module):
        tree = _parse(cell := _without_ipython_syntax(cell))
    if isinstance(tree, ast.Module):
        yield from _unwrap(tree.body, cell.split("\n"), depth)
        return
    blocks = _BLOCK_START.split(cell)
    start = 0
    while start < len(blocks):
        # A decorator, or a string of several lines, carries on into the following blocks.
        least = start + 1
        while least < len(blocks) and blocks[least - 1].startswith("@"):
            least += 1
        carries_on = re.search(r"'''|\"\"\"|[(\[{\\]", blocks[least - 1])
        for stop in range(least, min(least + (30 if carries_on else 0), len(blocks)) + 1):
            if isinstance(tree := _parse(source := "".join(blocks[start:stop])), ast.Module):
                yield from _unwrap(tree.body, source.split("\n"), depth)
                start = stop
                break
        else:
            source, start = "".join(blocks[start:least]), least
            yield _broken(source, _parse(source))


def _parse(source: str) -> ast.Module | Exception:
    try:
        return ast.parse(source)
    except _BAD_CODE as error:
        return error


def _without_ipython_syntax(cell: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager  # slow, and seldom needed

    try:
        return TransformerManager().transform_cell(cell)
    except (*_BAD_CODE, RuntimeError, IndexError):
        return cell


def _broken(source: str, error: Any) -> Statement:
    definition = _DEFINED.match(source)
    binds = [definition[1]] if definition else _ASSIGNED.findall(source)
    line = (getattr(error, "text", "") or "").strip()[:200]
    message = f"{type(error).__name__}: {getattr(error, 'msg', error)}\n{line}"
    return Statement(source, "broken", frozenset(binds), error=message)


def _unwrap(nodes: list[Any], lines: list[str], depth: int) -> Iterator[Statement]:
    for node in nodes:
        match node, _magic(node):
            case ast.With(
                [ast.withitem(ast.Call(ast.Attribute(ast.Name("check"), "demo")))], body
            ), _:
                yield from (replace(s, in_demo=True) for s in _unwrap(body, lines, depth))
            case ast.Expr(), ("pylab", _):
                yield from _statements("import numpy\nfrom pylab import *", depth)
            case _, (magic, code) if magic in _TRANSPARENT_MAGICS and depth < 3:
                targets = [ast.unparse(target) for target in getattr(node, "targets", [])]
                yield from _statements(" = ".join([*targets, code]), depth + 1)
            case ((ast.Import() | ast.ImportFrom()), _):  # one name at a time
                for alias in list(node.names):
                    node.names = [alias]
                    yield _analyse(node, ast.unparse(node))
            case _:
                try:
                    yield _analyse(node, _source(node, lines))
                except _BAD_CODE as error:
                    yield _broken("\n".join(lines[node.lineno - 1 : node.end_lineno]), error)


def _magic(node: ast.stmt) -> tuple[str, str] | None:
    """Return the name and the code of a magic, if the statement is one or assigns from one."""
    match getattr(node, "value", None):
        case ast.Call(
            ast.Attribute(attr="run_cell_magic" | "run_line_magic"),
            [ast.Constant(str(magic)), *_, ast.Constant(str(code))],
        ):
            return magic, code
    return None


def _source(node: ast.stmt, lines: list[str]) -> str:
    """Return a statement as the student typed it, unless it is indented or follows a semicolon."""
    if node.col_offset:
        return ast.unparse(node)
    first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
    *above, last = lines[first - 1 : node.end_lineno]
    return "\n".join([*above, last.encode()[: node.end_col_offset].decode()])


def _analyse(node: ast.stmt, source: str) -> Statement:
    scopes = [symtable.symtable(source, "<cell>", "exec")]
    top = scopes[0].get_symbols()
    binds = {symbol.get_name() for symbol in top if symbol.is_assigned() or symbol.is_imported()}
    reads = {symbol.get_name() for symbol in top if symbol.is_referenced()}
    alters: set[str] = set()
    handles: set[str] = set()
    checks: set[str] = set()
    for scope in scopes:
        scopes.extend(scope.get_children())
        for symbol in scope.get_symbols() if scope is not scopes[0] else []:
            if symbol.is_global():
                reads.add(symbol.get_name())
                if symbol.is_assigned():
                    alters.add(symbol.get_name())
    for part in ast.walk(node):
        match part:
            case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store()):
                alters.add(_base_name(part))
            case ast.Call(ast.Name("check"), [ast.Constant(str(name))]):
                checks.add(name)
            case ast.Call(ast.Name("check"), [ast.Name(name)]) if name not in binds:
                checks.add(name)
            case ast.Call(ast.Name("check")):
                checks.add("*")
            case ast.Call(function, arguments):
                owner = [function] if isinstance(function, ast.Attribute) else []
                handles.update(map(_base_name, [*owner, *arguments]))
    kind = _kind(node, top)
    if kind == "import" and source.endswith("*"):
        binds = {"*"}
    sets = map(frozenset, (binds, reads, alters & reads, handles & reads, checks))
    return Statement(source, kind, *sets)  # type: ignore[arg-type]


def _base_name(node: ast.expr) -> str:
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _kind(node: ast.stmt, symbols: list[symtable.Symbol]) -> str:
    match node:
        case ast.Import() | ast.ImportFrom():
            return "import"
        case ast.FunctionDef() if is_stub(node):
            return "stub"
        case ast.Assign([ast.Name()], ast.Name() | ast.Lambda()):
            return "alias"
        case ast.Assign([ast.Name(name)], ast.Call(args=[ast.Name(first), *_])) if first == name:
            return "alias"
    # A definition inside `if` or `try` counts too.
    return "def" if any(s.is_namespace() and s.is_assigned() for s in symbols) else "other"
