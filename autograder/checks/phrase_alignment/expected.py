"""Chapter 12: exact answers, the forms of results, and known mistakes."""

import math
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from autograder.toolkit.distributions import normalised, replaced
from npb_lib.alignment import block_links, consistent_blocks
from npb_lib.hmm import forward


def log_weight(origins: list, target: list, table: dict, jump: Callable[[int], float]) -> float:
    """Run the library's forward pass, uncompiled, with a state 0 that comes before the source."""
    states = range(len(origins) + 1)
    transition = np.array([[jump(k - before) if k else 0 for k in states] for before in states])
    emission = np.array([[0, *(table[f][e] for f in origins)] for e in target], dtype=float)
    arrays = np.eye(len(states))[0], transition.astype(float), emission.reshape(-1, len(states))
    _, scale = getattr(forward, "py_func", forward)(*arrays, np.zeros(len(target)))
    return float(np.log(scale).sum())


def model1(source: list, target: list, table: dict, null: tuple = (None,)) -> float:
    origins = [*null, *source]
    if not origins:
        return 0.0
    return math.exp(log_weight(origins, target, table, lambda _: 1 / len(origins)))


def hmm(source: list, target: list, table: dict, jumps: dict) -> float:
    return log_weight(source, target, table, jumps.__getitem__)


def em_step(pairs: list, table: dict, distinct: bool = False) -> dict:
    """Sum over whole alignments, three target words at a time, which is slow but plain."""
    counts: dict[Any, Any] = {}
    for source, target in pairs:
        origins = [None, *(dict.fromkeys(source) if distinct else source)]
        for part in (target[k : k + 3] for k in range(0, len(target), 3)):
            total = model1(origins[1:], part, table) * len(origins) ** len(part)
            for chosen in product(origins, repeat=len(part)):
                links = list(zip(chosen, part, strict=True))
                share = math.prod(table[f][e] for f, e in links) / total
                for f, e in links:
                    counts.setdefault(f, Counter())[e] += share
    return {f: {e: n / row.total() for e, n in row.items()} for f, row in counts.items()}


def blocks(n_source: int, n_target: int, links: set, max_length: int) -> set:
    return set(consistent_blocks(n_source, n_target, links, max_length))


def tight_blocks(n_source: int, n_target: int, links: set, max_length: int) -> set:
    ends = block_links((i, i + 1, j, j + 1) for (i, _), (_, j) in product(links, repeat=2))
    found = blocks(n_source, n_target, links, max_length)
    return {(a, b, c, d) for a, b, c, d in found if {(a, c), (b - 1, d - 1)} <= ends}


def rising(start: float, n: int) -> float:
    return math.exp(math.lgamma(start + n) - math.lgamma(start))


def together(draws: list, bases: list, counts: dict, alpha: float) -> float:
    """The Dirichlet-multinomial's closed form."""
    base = dict(zip(draws, bases, strict=True))
    above = [rising(counts.get(d, 0) + alpha * base[d], n) for d, n in Counter(draws).items()]
    return math.prod(above) / rising(sum(counts.values()) + alpha, len(draws))


def independent(draws: list, bases: list, counts: dict, alpha: float) -> float:
    return math.prod(together([d], [b], counts, alpha) for d, b in zip(draws, bases, strict=True))


def unshared(draws: list, bases: list, counts: dict, alpha: float) -> float:
    """The total grows, but no draw sees an equal one before it."""
    total = sum(counts.values()) + alpha
    return (
        independent(draws, bases, counts, alpha) * total ** len(draws) / rising(total, len(draws))
    )


def weight(state: tuple, model: dict, draw: Callable[..., float]) -> float:
    links = [(i, j) for i, j in enumerate(state) if j is not None]
    factors = [model["link"][i][j] / model["null_source"][i] for i, j in links]
    factors += [1 / model["null_target"][j] for _, j in links]
    pairs = [(model["source"][i], model["target"][j]) for i, j in links]
    bases = [model["base"][i][j] for i, j in links]
    return math.prod(factors) * draw(pairs, bases, model["counts"], model["alpha"])


def gibbs(states: set, model: dict, draw: Callable[..., float] = together) -> dict:
    return normalised((state, weight(state, model, draw)) for state in states)


def swapped(partners: list, first: int, second: int, model: dict, _: Any, **how: Any) -> dict:
    other = tuple(partners[{first: second, second: first}.get(i, i)] for i in range(len(partners)))
    return gibbs({tuple(partners), other}, model, **how)


def toggled(partners: list, i: int, j: int, model: dict, _: Any, **how: Any) -> dict:
    states = {replaced(tuple(partners), i, partner) for partner in (j, None)}
    if tuple(partners) not in states or any(state.count(j) > 1 for state in states):
        return {tuple(partners): 1.0}
    return gibbs(states, model, **how)


def without(exact: Callable[..., dict], key: str) -> Callable[..., dict]:
    """The distribution if the factors under ``key`` are taken to be 1."""
    return lambda state, i, j, model, rng: exact(
        state, i, j, model | {key: np.ones(np.shape(model[key])).tolist()}, rng
    )


def mistakes(exact: Callable[..., dict]) -> dict[str, Callable[..., dict]]:
    return {
        "The link factors are left out.": without(exact, "link"),
        "The factors of null source phrases are left out.": without(exact, "null_source"),
        "The factors of null target phrases are left out.": without(exact, "null_target"),
        "The pairs of this sentence do not see each other in the counts.": (
            partial(exact, draw=independent)
        ),
    }


def stays(result: Any, partners: list, *_: Any) -> None:
    assert result == tuple(partners), "There is no other state here, so return the same partners."
