"""The decorators that compile the samplers' inner loops.

numba starts when a decorated function is first called, so importing one costs nothing. Where numba
is not installed, or ``NUMBA_DISABLE_JIT=1`` is set for a debugger, the same functions run as plain
Python.

The library's machine code is kept on disk for the next run. Your own functions are compiled afresh
in each process, so they may live in a notebook and are never out of date.
"""

import functools
import os
from collections.abc import Callable
from typing import Any, TypeVar, cast, overload

from npb_lib.compiled._deferred import Deferred

Function = TypeVar("Function", bound=Callable[..., Any])


def _defer(function: Function, options: dict[str, Any], **how: bool) -> Function:
    if os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0"):
        return function
    return cast(Function, Deferred(function, options, **how))


@overload
def jit(function: Function, /) -> Function: ...
@overload
def jit(**options: Any) -> Callable[[Function], Function]: ...
def jit(function: Any = None, /, **options: Any) -> Any:
    """Compile a function with ``numba.njit``.

    Use it bare, or with numba's options: ``@jit(fastmath=True)``.
    """
    if function is None:
        return functools.partial(jit, **options)
    return _defer(function, options)


def lean(function: Function) -> Function:
    """Compile a function that allocates no arrays, and so need count no references to them.

    Without this, numba can spend longer counting references to the arrays than using them.
    """
    return _defer(function, {}, allocates=False)


def inlined(function: Function) -> Function:
    """Like :func:`lean`, and copy the function into the body of each compiled caller."""
    return _defer(function, {}, allocates=False, inline=True)


def formula(function: Function) -> Function:
    """Like :func:`inlined`, but a call from Python runs the function as it is written.

    This suits a closed form: NumPy applies it to whole arrays, and nobody waits for numba.
    """
    return _defer(function, {}, allocates=False, inline=True, interpreted=True)
