"""Calling an answer on a check's inputs. The same code runs in the kernel and in the grader."""

import copy
import functools
import io
import random
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

import numpy as np

from autograder.student.explaining import describe_error, no_function
from autograder.student.imports import UnavailableError, only_allowed_modules
from autograder.student.watchdog import Runaway, Watchdog
from autograder.student.wire import PRINTS, WATCH, Code, result_packer

MAX_RESULT_BYTES = 32 * 2**20
MAX_PRINTED_BYTES = 2**14
_IMMUTABLE = (int, float, str, bool, bytes, type(None))


class _Sink(io.BytesIO):
    """Discards what is printed. Not every sandbox has a null device."""

    def write(self, data: Any) -> int:
        return len(data)


class _Ends(io.BytesIO):
    """Keeps the beginning and the end of what is printed."""

    kept = b""

    def write(self, data: Any) -> int:
        self.kept += bytes(data)
        if len(self.kept) > 2 * MAX_PRINTED_BYTES:
            self.kept = b" ... ".join(
                [self.kept[:MAX_PRINTED_BYTES], self.kept[-MAX_PRINTED_BYTES:]]
            )
        return len(data)


def call_answer(
    namespace: dict[str, Any],
    name: str,
    cases: list[tuple],
    repeats: int,
    seed: int,
    cpu_seconds: float,
) -> list[list[bytes] | str]:
    """Call ``namespace[name]`` ``repeats`` times on each case.

    Returns, for each case, the encoded results or else a description of what went wrong. If the
    code runs away or is interrupted, that case and all after it get the same description.
    """
    if name not in namespace:
        return [no_function(name)] * len(cases)
    outcomes: list[list[bytes] | str] = []
    rngs = np.random.default_rng(seed).spawn(len(cases))

    def call_all() -> None:
        for case, rng in zip(cases, rngs, strict=True):
            outcomes.append(
                _call(namespace, name, case, repeats, rng, MAX_RESULT_BYTES // len(cases))
            )

    with (
        io.TextIOWrapper(_Sink(), encoding="utf-8", errors="replace") as nowhere,
        redirect_stdout(nowhere),
        redirect_stderr(nowhere),
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
        only_allowed_modules(namespace),
        Watchdog() as watchdog,
    ):
        try:
            watchdog.run(call_all, cpu_seconds)
        except (Runaway, KeyboardInterrupt) as error:
            outcomes += [describe_error(error, namespace)] * (len(cases) - len(outcomes))
    return outcomes


def seed_global_generators(seed: int) -> None:
    """Make the grade repeatable even for an answer that ignores its ``rng``."""
    random.seed(seed)
    np.random.seed(seed % 2**32)


def _call(
    namespace: dict[str, Any],
    name: str,
    case: tuple,
    repeats: int,
    rng: np.random.Generator,
    allowance: int,
) -> list[bytes] | str:
    if case and isinstance(case[-1], Code) and case[-1] == PRINTS:
        with (
            io.TextIOWrapper(ends := _Ends(), encoding="utf-8", errors="replace") as text,
            redirect_stdout(text),
            redirect_stderr(text),
        ):
            _call(namespace, name, case[:-1], 1, rng, allowance)
        return [ends.kept]
    function, pack = namespace[name], result_packer().pack
    if case and isinstance(case[-1], Code) and case[-1] == WATCH:
        case = case[:-1]
        function = functools.partial(_watched, function, case)
    arguments = [eval(a.source, {"np": np, "rng": rng}) if isinstance(a, Code) else a for a in case]
    # Each call gets its own copy of the inputs, so an answer is free to change them.
    copiers = [
        (position, _copier(argument))
        for position, argument in enumerate(case)
        if not isinstance(argument, Code) and not _is_immutable(argument)
    ]
    results = []
    try:
        for _ in range(repeats):
            for position, make_copy in copiers:
                arguments[position] = make_copy()
            result = pack(function(*arguments))
            results.append(result)
            allowance -= len(result)
            if allowance < 0:
                return "The answer returned far more data than the exercise asks for."
    except (Exception, SystemExit, UnavailableError) as error:
        return describe_error(error, namespace, name)
    return results


def _watched(function: Callable[..., Any], case: tuple, *arguments: Any) -> tuple:
    pairs = zip(case, arguments, strict=True)
    return function(*arguments), [None if isinstance(given, Code) else a for given, a in pairs]


def _is_immutable(value: Any) -> bool:
    return type(value) in _IMMUTABLE or (type(value) is tuple and all(map(_is_immutable, value)))


def _copier(value: Any) -> Callable[[], Any]:
    """Return a function that copies ``value``, many times faster than ``deepcopy``."""
    if _is_immutable(value):
        return lambda: value
    if isinstance(value, np.ndarray | set):
        return value.copy
    if all(map(_is_immutable, value.values() if isinstance(value, dict) else value)):
        return functools.partial(copy.copy, value)
    if isinstance(value, dict):
        items = [(key, _copier(item)) for key, item in value.items()]
        return lambda: {key: make_copy() for key, make_copy in items}
    kind, parts = type(value), [_copier(item) for item in value]
    return lambda: kind([make_copy() for make_copy in parts])
