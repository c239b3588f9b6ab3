"""Chapter 1: exact answers, the forms of results, and known mistakes."""

import itertools
import math
from typing import Any

from scipy.special import expit, logit

from autograder.toolkit import Aspect
from npb_lib.coin import Belief


def posterior(flips: str, *prior: float) -> tuple[float, float]:
    belief = Belief(*prior).update(flips)
    return belief.alpha_heads, belief.alpha_tails


def next_head(flips: str, *prior: float) -> float:
    return Belief(*prior).update(flips).predictive()


def all_heads(flips: str, n_future: int, *prior: float) -> float:
    return math.exp(Belief(*prior).update(flips).log_marginal("H" * n_future))


def evidence(flips: str, *prior: float) -> float:
    return Belief(*prior).log_marginal(flips)


def fair(flips: str, prior_fair: float, *prior: float) -> float:
    return expit(logit(prior_fair) - len(flips) * math.log(2) - evidence(flips, *prior))


def predictions(flips: str, *prior: float, peek: int = 0) -> list[float]:
    return [next_head(flips[: i + peek], *prior) for i in range(len(flips))]


def futures(flips: str, n_future: int, alpha_h: float, alpha_t: float, _: Any) -> dict[str, float]:
    belief = Belief(alpha_h, alpha_t).update(flips)
    sequences = map("".join, itertools.product("HT", repeat=n_future))
    return {future: math.exp(belief.log_marginal(future)) for future in sequences}


def independent_futures(flips: str, n_future: int, *rest: Any) -> dict[str, float]:
    single = futures(flips, 1, *rest)
    return {s: math.prod(map(single.__getitem__, s)) for s in futures(flips, n_future, *rest)}


def long_future(flips: str, n_future: int, *rest: Any) -> list[Aspect]:
    heads = Belief(*rest[:2]).update(flips).future_heads(n_future)
    return [
        Aspect("the number of heads", lambda future: future.count("H"), dict(enumerate(heads))),
        Aspect("the first and last flips", lambda s: s[0] + s[-1], futures(flips, 2, *rest)),
    ]


def is_flips(future: Any, flips: str, n_future: int, *_: Any) -> None:
    assert isinstance(future, str), "Return one string, such as 'HTT'."
    assert len(future) == n_future, f"Return the {n_future} future flips, and no others."
    assert set(future) <= {"H", "T"}, "Use only the letters H and T."
