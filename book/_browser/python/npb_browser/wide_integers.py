"""NumPy's whole numbers have 32 bits in a browser. A student's code gets 64, as everywhere else."""

import ast
from collections.abc import Callable
from typing import Any

import numpy as np

#: Calls that can overflow on what they are given, and calls that only hand back whole numbers.
_ARITHMETIC = "add convolve cumprod cumsum dot matmul multiply outer power prod square sum"
_MAKING = """
    append arange argmax argmin argsort array asarray astype bincount column_stack concatenate
    count_nonzero diag diff empty eye flatnonzero fromiter full hstack identity indices maximum
    minimum nonzero ones permutation reduceat repeat searchsorted sort stack tile unique vstack
    where zeros
"""
_WIDENS_ARGUMENTS = set(_ARITHMETIC.split())
_WIDENS_RESULT = _WIDENS_ARGUMENTS | set(_MAKING.split())


class Widen(ast.NodeTransformer):
    """Turns ``np.prod(x)`` into ``__wide__(np.prod, x)``, and likewise the other calls above."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if getattr(node.func, "attr", getattr(node.func, "id", "")) in _WIDENS_RESULT:
            wide = ast.copy_location(ast.Name("__wide__", ast.Load()), node.func)
            node.func, node.args = wide, [node.func, *node.args]
        return node


def call_wide(function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Any:
    """Call a function, and if it is NumPy's, see that it works with 64 bits."""
    owner = getattr(function, "__self__", None)
    is_method = isinstance(owner, np.ndarray | np.generic | np.ufunc | np.random.Generator)
    if not (is_method or str(getattr(function, "__module__", "")).startswith("numpy")):
        return function(*arguments, **named)
    given = [np.int64 if argument is int else argument for argument in arguments]
    if function.__name__ == "reduceat":  # the one that wants 32 bits
        given[1] = np.asarray(given[1], np.intp)
    elif function.__name__ in _WIDENS_ARGUMENTS and not is_method:
        given[0] = _widened(np.asarray(given[0])) if _is_plain(given[0]) else _widened(given[0])
    if named.get("dtype") is int:
        named["dtype"] = np.int64
    return _widened(function(*given, **named))


def _is_plain(value: Any) -> bool:
    return isinstance(value, int | list | tuple | range)


def _widened(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_widened, value))
    is_narrow = isinstance(value, np.ndarray | np.generic) and value.dtype == np.int32
    return value.astype(np.int64) if is_narrow else value
