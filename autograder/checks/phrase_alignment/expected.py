"""Chapter 12: adapters to the library, the forms of results, and known mistakes."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from autograder.checks.adapting import log_draws, uncompiled
from autograder.checks.common import altered
from autograder.toolkit.distributions import from_logs, marginal, normalised, replaced
from npb_lib.alignment import block_links, consistent_blocks
from npb_lib.hmm import forward

#: The pass has to cope with a thousand words, and takes less time on them than compiling would.
_forward = uncompiled(forward)


def passed(origins: list, target: list, table: dict, jump: Callable[[int], float]) -> tuple:
    """Run the library's forward pass, with a state 0 that comes before the source."""
    states = range(len(origins) + 1)
    transition = np.array([[jump(k - before) if k else 0.0 for k in states] for before in states])
    emission = np.array([[0.0, *(table[f][e] for f in origins)] for e in target])
    start, idle = np.eye(len(states))[0], np.zeros(len(target))
    return _forward(start, transition, emission.reshape(-1, len(states)), idle)


def model1(source: list, target: list, table: dict, null: tuple = (None,)) -> float:
    """Model 1 is the HMM in which all jumps are equally likely."""
    origins = [*null, *source]
    return passed(origins, target, table, lambda _: 1 / len(origins))[1].prod()


def hmm(source: list, target: list, table: dict, jumps: dict) -> float:
    return np.log(passed(source, target, table, jumps.__getitem__)[1]).sum()


def em_step(pairs: list, table: dict) -> dict:
    """Under Model 1, later words say nothing of an origin, so filtering gives its posterior."""
    shares: dict[Any, list] = defaultdict(list)
    for source, target in pairs:
        filtered, _ = passed([None, *source], target, table, lambda _: 1.0)
        for f, column in zip([None, *source], filtered[1:, 1:].T, strict=True):
            shares[f] += zip(target, column, strict=True)
    return {f: normalised(row) for f, row in shares.items()}


def blocks(n_source: int, n_target: int, links: set, max_length: int) -> set:
    return set(consistent_blocks(n_source, n_target, links, max_length))


def tight_blocks(n_source: int, n_target: int, links: set, max_length: int) -> set:
    ends = block_links((i, i + 1, j, j + 1) for (i, _), (_, j) in product(links, repeat=2))
    found = blocks(n_source, n_target, links, max_length)
    return {(a, b, c, d) for a, b, c, d in found if {(a, c), (b - 1, d - 1)} <= ends}


def together(*case: Any) -> float:
    return math.exp(log_draws(*case))


def independent(draws: list, bases: list, counts: dict, alpha: float) -> float:
    return math.prod(together([d], [b], counts, alpha) for d, b in zip(draws, bases, strict=True))


def unshared(draws: list, bases: list, counts: dict, alpha: float) -> float:
    """The total grows, but no draw sees an equal one before it."""
    pairs = enumerate(zip(draws, bases, strict=True))
    return math.prod(together([d], [b], counts | {None: k}, alpha) for k, (d, b) in pairs)


def log_weight(state: tuple, model: dict, draw: Callable[..., float] = together) -> float:
    """The log of a state's weight over that of the state with no links."""
    links = [(i, j) for i, j in enumerate(state) if j is not None]
    nulls = [model["null_source"][i] * model["null_target"][j] for i, j in links]
    pairs = [(model["source"][i], model["target"][j]) for i, j in links]
    bases, factors = ([model[key][i][j] for i, j in links] for key in ("base", "link"))
    drawn = draw(pairs, bases, model["counts"], model["alpha"])
    return np.log([drawn, *factors]).sum() - np.log(nulls).sum()


def swap_states(partners: list, first: int, second: int) -> set[tuple]:
    half_done = replaced(tuple(partners), first, partners[second])
    return {tuple(partners), replaced(half_done, second, partners[first])}


def toggle_states(partners: list, i: int, j: int) -> set[tuple]:
    states = {replaced(tuple(partners), i, partner) for partner in (j, None)}
    is_free = tuple(partners) in states and all(state.count(j) < 2 for state in states)
    return states if is_free else {tuple(partners)}


def gibbs(states: Callable[..., set], *case: Any, draw: Callable[..., float] = together) -> dict:
    options = sorted(states(*case[:3]), key=repr)
    return from_logs((state, log_weight(state, case[3], draw)) for state in options)


swapped, toggled = partial(gibbs, swap_states), partial(gibbs, toggle_states)


def mistakes(exact: Callable[..., dict]) -> dict[str, Callable[..., dict]]:
    def changed(key: str, change: Callable = np.ones_like) -> Callable[..., dict]:
        return altered(exact, 3, lambda model: model | {key: change(model[key])})

    def opposite(*case: Any) -> dict:
        return normalised((state, 1 / chance) for state, chance in exact(*case).items())

    def metropolis(partners: list, *rest: Any) -> dict:
        chances, now = exact(partners, *rest), tuple(partners)
        moves = {state: min(1, p / chances[now]) for state, p in chances.items() if state != now}
        return {**moves, now: 1 - sum(moves.values())}

    return {
        "The link factors are left out.": changed("link"),
        "The factors of null source phrases are left out.": changed("null_source"),
        "The factors of null target phrases are left out.": changed("null_target"),
        "The counts of the other sentences are left out.": changed("counts", lambda _: {}),
        "The sentence's pairs must count each other.": partial(exact, draw=independent),
        "A pair also linked elsewhere here has that in its count.": (partial(exact, draw=unshared)),
        "Each state gets the other's probability.": opposite,
        "This is a Metropolis step. Divide a state's weight by the sum of both.": metropolis,
    }


def recounted(count: Callable, partners: list, i: int, j: int, model: dict, _: Any) -> dict:
    """Toggle a lone link, with ``count(pairs, i)`` in the counts for this sentence's pairs."""
    pairs = {
        s: (model["source"][s], model["target"][t]) for s, t in enumerate(partners) if t is not None
    }
    model = model | {"counts": Counter(model["counts"]) + Counter(count(pairs, i))}
    lone = toggled([t if s == i else None for s, t in enumerate(partners)], i, j, model)
    return marginal(lone, lambda state: replaced(tuple(partners), i, state[i]))


def stays(result: Any, partners: list, *_: Any) -> None:
    assert result == tuple(partners), "There is no other state here, so return the same partners."


TOGGLE_MISTAKES = mistakes(toggled) | {
    "Take the toggled link out of the counts.": partial(recounted, lambda pairs, _: pairs.values()),
    "A pair that this sentence links twice must count twice.": partial(
        recounted, lambda pairs, i: {pairs[s] for s in pairs if s != i}
    ),
}
TINY = {"Weights can be tiny. Add no epsilon.": lambda _, *case: np.max(case[3]["base"]) < 1e-12}
