"""A ``scipy`` with our special functions in it, and a clear message for all the rest."""

import sys
from types import ModuleType
from typing import Any, NoReturn

from autograder.student.imports import UnavailableError
from npb_browser import special

_PARTS = "fft integrate interpolate linalg ndimage optimize signal sparse spatial special stats"


class _Absent(ModuleType):
    """A part of SciPy. Any name can be imported from it, and says why when it is called."""

    def __getattr__(self, name: str) -> "_Absent":
        if name.startswith("__"):
            raise AttributeError(name)
        return _Absent(f"{self.__name__}.{name}")

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise UnavailableError(
            f"{self.__name__} is not available in the browser. Use NumPy, math or the common "
            "functions of scipy.special, or download the notebook, where all of SciPy works."
        )


def install() -> None:
    """Make ``import scipy`` work."""
    scipy = sys.modules["scipy"] = _Absent("scipy")
    for part in _PARTS.split():
        vars(scipy)[part] = sys.modules[f"scipy.{part}"] = _Absent(f"scipy.{part}")
    vars(scipy.sparse)["issparse"] = lambda _: False  # the library asks this of its arguments
    for name, function in vars(special).items():
        if name[0] != "_" and getattr(function, "__module__", "") in (special.__name__, "scipy"):
            function.__module__ = "scipy"  # which is among the packages that an answer may use
            setattr(scipy.special, name, function)
