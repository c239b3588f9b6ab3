"""Writing out calls and results as Python."""

import itertools
import math
import reprlib
from typing import Any

import numpy as np

from autograder.student.wire import RNG, Code, pack_request, unpack_request

#: A call of more characters than the first is outlined. Up to the second, it is also given whole.
SHORT_CALL, LONGEST_CALL = 1000, 20_000


def written_call(name: str, case: tuple) -> tuple[str, str]:
    """Return the call, to be pasted into any cell that has ``np``, and its outline.

    A short call has no outline, and a very long one has nothing else.
    """
    arguments = unpack_request(pack_request(case))
    whole = f"{name}({', '.join(map(_source, arguments))})"
    if len(whole) <= SHORT_CALL:
        return whole, ""
    outline = f"{name}({', '.join(map(_Brief(4).repr, arguments))})"
    return whole if len(whole) <= LONGEST_CALL else "", outline


def written_result(result: Any, brackets: str) -> str:
    """Write out a result, shortened if it is long. ``brackets`` is as for ``Exercise``."""
    return _Result(brackets).repr(result)[:1500]


def _source(value: Any) -> str:
    match value:
        case Code() if value == RNG:
            return "np.random.default_rng()"
        case float() if not math.isfinite(value):
            return f"{'-' * (value < 0)}np.{abs(value)}"
        case np.ndarray() if value.size == 0:
            return f"np.zeros({value.shape}, dtype=np.{value.dtype.type.__name__})"
        case np.ndarray():
            return f"np.array({_source(value.tolist())})"
        case list():
            return f"[{', '.join(map(_source, value))}]"
        case tuple():
            return f"({', '.join(map(_source, value))}{',' * (len(value) == 1)})"
        case set() if value:
            return f"{{{', '.join(sorted(map(_source, value)))}}}"
        case dict():
            return f"{{{', '.join(f'{_source(k)}: {_source(v)}' for k, v in value.items())}}}"
    return repr(value)


class _Brief(reprlib.Repr):
    def __init__(self, items: int) -> None:
        super().__init__()
        self.maxlist = self.maxtuple = self.maxdict = self.maxset = self.maxfrozenset = items
        self.maxstring = self.maxother = 200
        self.maxlevel = 12

    def repr_ndarray(self, array: np.ndarray, level: int) -> str:
        kind = f", dtype={array.dtype.name}" if array.size == 0 else ""
        return f"np.array({self.repr1(array.tolist(), level)}{kind})"

    def repr_dict(self, mapping: dict, level: int) -> str:  # in its own order, not sorted
        if level <= 0:
            return "{...}"
        shown = itertools.islice(mapping.items(), self.maxdict)
        items = [f"{k!r}: {self.repr1(v, level - 1)}" for k, v in shown]
        return "{" + ", ".join(items + ["..."] * (len(mapping) > self.maxdict)) + "}"

    def repr1(self, value: Any, level: int) -> str:
        return super().repr1(value.item() if isinstance(value, np.generic) else value, level)


class _Result(_Brief):
    def __init__(self, brackets: str) -> None:
        super().__init__(24)
        self._brackets = brackets

    def repr_tuple(self, items: tuple, level: int) -> str:
        if self._brackets[: self.maxlevel - level + 1][-1] == "(":
            return super().repr_tuple(items, level)
        return self.repr_list(list(items), level)

    def repr_frozenset(self, items: frozenset, level: int) -> str:  # a set cannot hold a list
        return _Result("(").repr_set(set(items), level)

    def repr_float(self, number: float, level: int) -> str:
        return repr(float(f"{number:.9g}"))
