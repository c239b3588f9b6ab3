"""Ways of calling the library that several chapters' adapters share."""

import math
from collections import Counter
from collections.abc import Callable
from types import FunctionType
from typing import Any

from npb_lib.dirichlet_process import log_predictive


def log_draws(draws: list, bases: list[float], counts: dict, alpha: float) -> float:
    """Return the log probability of a Dirichlet process's next draws, given their bases."""
    seen, logs = [*Counter(counts).elements()], dict(zip(draws, map(math.log, bases), strict=True))
    return sum(
        log_predictive([draw], seen + draws[:k], alpha, logs.__getitem__).item()
        for k, draw in enumerate(draws)
    )


def uncompiled(function: Any) -> Callable[..., Any]:
    """Return a library function as plain Python, its callees too, so nobody waits for numba."""
    plain = getattr(function, "py_func", function)
    scope = dict(plain.__globals__)
    for name in plain.__code__.co_names:
        if hasattr(scope.get(name), "py_func"):
            scope[name] = uncompiled(scope[name])
    return FunctionType(plain.__code__, scope, argdefs=plain.__defaults__)
