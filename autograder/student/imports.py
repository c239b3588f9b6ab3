"""The rule that answers use only the standard library, NumPy and SciPy.

A notebook may import what it likes, for its plots for instance. What counts is what an answer
*uses* while it is checked. The kernel and the grader both enforce that with this module.
"""

import builtins
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any, NoReturn

_ALLOWED = {*sys.stdlib_module_names, "numpy", "scipy"}
#: The part of ``pylab`` that is not matplotlib's.
_PYLAB = """
from numpy import *
from numpy.fft import *
from numpy.random import *
from numpy.linalg import *
import datetime, numpy as np, numpy.ma as ma
from builtins import abs, bool, bytes, max, min, pow, round
"""


class UnavailableError(BaseException):
    """Raised by :class:`Unavailable`. An answer's ``except Exception`` does not hide it."""


class Unavailable:
    """Stands in for something that an answer cannot have, and says why when it is used.

    Outside a check, calling it does nothing, so that a cell carries on past its plots.
    """

    in_check = False

    def __init__(self, reason: str) -> None:
        self.__reason = reason

    def __getattr__(self, name: str) -> "Unavailable":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> "Unavailable":
        """Say why this cannot be used, if an answer is being checked."""
        return self.__refuse() if Unavailable.in_check else self

    def __iter__(self) -> Iterator["Unavailable"]:
        return iter([self(), self()])  # enough for `fig, ax = plt.subplots()`

    def __repr__(self) -> str:
        return f"<{self.__reason}>"

    def __refuse(self, *_: Any) -> NoReturn:
        raise UnavailableError(self.__reason)

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __call__
    __truediv__ = __rtruediv__ = __getitem__ = __setitem__ = __call__
    __len__ = __float__ = __index__ = __refuse


def is_forbidden(module: str) -> bool:
    """Say whether an answer may not use a module."""
    return module.partition(".")[0] not in _ALLOWED


def stand_in(module: str) -> Unavailable:
    """Return what takes the place of a forbidden module, or of something made with it."""
    package = module.partition(".")[0]
    unavailable = Unavailable(
        f"This answer uses {package}. An answer may use only the standard library, NumPy and SciPy."
    )
    if module in ("pylab", "matplotlib.pylab"):
        exec(_PYLAB, vars(unavailable))
    if package == "tqdm":  # a loop needs its items, with or without a progress bar
        vars(unavailable).update(
            tqdm=lambda items, *_, **__: items, trange=lambda *n, **_: range(*n)
        )
    return unavailable


@contextmanager
def guarded_imports(namespace: dict[str, Any], absent: bool = False) -> Iterator[None]:
    """Within the block, ``namespace`` imports other packages as stand-ins, or finds them absent."""
    real_import = builtins.__import__

    def guarded_import(name: str, globals: Any = None, *args: Any, **kwargs: Any) -> Any:
        if globals is not namespace or not is_forbidden(name):
            return real_import(name, globals, *args, **kwargs)
        if absent:
            raise ModuleNotFoundError(f"No module named {name!r}")
        return stand_in(name)

    builtins.__import__ = guarded_import  # type: ignore[assignment]
    try:
        yield
    finally:
        builtins.__import__ = real_import


@contextmanager
def replaced(namespace: dict[str, Any], values: dict[str, Any]) -> Iterator[None]:
    """Within the block, some of the names in ``namespace`` have other values."""
    usual = {name: namespace[name] for name in values if name in namespace}
    namespace.update(values)
    try:
        yield
    finally:
        namespace.update(usual)


@contextmanager
def only_allowed_modules(namespace: dict[str, Any]) -> Iterator[None]:
    """Within the block, code in ``namespace`` fails if it uses another package."""
    hidden = {
        name: stand_in(module)
        for name, value in namespace.items()
        for module in _origins(value)
        if module != namespace.get("__name__")
        and not module.startswith("IPython")
        and is_forbidden(module)
    }
    with replaced(namespace, hidden), guarded_imports(namespace):
        Unavailable.in_check = True
        try:
            yield
        finally:
            Unavailable.in_check = False


def _origins(value: Any) -> list[str]:
    """Return the names of the modules that a value and its type come from."""
    if isinstance(value, Unavailable):
        return []
    if isinstance(value, ModuleType):
        return [value.__name__]
    modules = [getattr(value, "__module__", None), type(value).__module__]
    # Compiled extensions often report a bare name, under which no module is loaded.
    return [module for module in modules if isinstance(module, str) and module in sys.modules]


def supply_ipython() -> None:
    """Let code that was written for a kernel call ``display`` and magics, to no effect."""
    vars(builtins).update(display=_nothing, get_ipython=_Shell)


class _Shell:
    def __getattr__(self, _: str) -> Any:
        return _nothing


def _nothing(*args: Any, **kwargs: Any) -> None:
    return None
