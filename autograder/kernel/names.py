"""Which of a running notebook's names an answer uses."""

import dis
import functools
import inspect
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any


def names_behind(namespace: dict[str, Any], name: str) -> set[str]:
    """Return ``name``, and the global names that it uses, itself or through the notebook's code."""
    found = [name]
    for current in found:
        for function in _functions(namespace.get(current), namespace):
            found += _globals_of(function.__code__).difference(found)
    return set(found)


def functions_of(namespace: dict[str, Any], names: set[str]) -> dict[str, Any]:
    """Return the values of those names that hold the notebook's own code."""
    return {n: namespace[n] for n in names if any(_functions(namespace.get(n), namespace))}


def _functions(value: Any, namespace: dict[str, Any]) -> Iterator[FunctionType]:
    """Yield the notebook's functions in a value: itself, what it wraps, or its methods."""
    kind = value if isinstance(value, type) else type(value)
    wrapped = inspect.getattr_static(value, "__wrapped__", None)
    for part in (value, wrapped, *vars(kind).values()):
        if isinstance(part, FunctionType) and part.__globals__ is namespace:
            yield part


@functools.lru_cache(maxsize=512)
def _globals_of(code: CodeType) -> frozenset[str]:
    own = frozenset(i.argval for i in dis.get_instructions(code) if i.opname == "LOAD_GLOBAL")
    return own.union(*(_globals_of(c) for c in code.co_consts if isinstance(c, CodeType)))
