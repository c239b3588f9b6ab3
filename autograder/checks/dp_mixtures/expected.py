"""Chapter 7: exact answers, the forms of results, and known mistakes."""

import math
from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from scipy.special import logsumexp, softmax

from autograder.toolkit import Aspect, Code
from autograder.toolkit.distributions import after_visits, marginal, replaced, summed
from autograder.toolkit.wording import who_sits_together
from npb_lib.mixtures import NormalInverseWishart, coclustering, model, normal_wishart
from npb_lib.partitions import partition_of


@cache
def function(source: str) -> Callable[..., float]:
    return eval(source, {"np": np})


def joint_of(data: list, alpha: float, log_f: Code, *, sizes: bool = True) -> Callable[..., float]:
    """Return log p(labels, data), as a function of the labels of the first so many."""

    @cache
    def log_marginal(members: tuple[int, ...]) -> float:
        *earlier, last = members
        gain = function(log_f.source)(data[last], [data[i] for i in earlier])
        gain -= 0 if sizes else math.log(len(earlier) or 1)
        return gain + log_marginal(members[:-1]) if earlier else gain

    of_partition = cache(lambda partition: model.log_joint(partition, alpha, log_marginal))
    return lambda labels: of_partition(partition_of(labels))


def gaussian(points: list, m: float, kappa: float, nu: float, s: float) -> tuple:
    """Return the prior and the points' statistics, as the library takes them."""
    powers = np.vander(np.array(points, float), 3, increasing=True)
    return NormalInverseWishart(np.full(1, m), kappa, nu, np.full((1, 1), s)), powers.sum(0)[None]


def student(x: float, members: list, *prior: float) -> float:
    before, after = (gaussian(points, *prior) for points in (members, [*members, x]))
    return (normal_wishart.log_marginal(*after) - normal_wishart.log_marginal(*before)).item()


def wrong_student(x: float, members: list, *prior: float, narrow: bool = False) -> float:
    """Either u is divided by nu_n, or nu does not grow."""
    after = normal_wishart.posterior(*gaussian(members, *prior))
    m, kappa, nu, s = (field.item() for field in after)
    return student(x, [], m, kappa, nu, s / nu) if narrow else student(x, [], m, kappa, prior[2], s)


def moves(i: int, labels: Any) -> list[list[int]]:
    """Return the labels with observation ``i`` in each place that it could take."""
    before, after = list(labels[:i]), list(labels[i + 1 :])
    return [[*before, k, *after] for k in [*sorted({*before, *after}), -1]]


def seating(i: int, data: list, labels: Any, alpha: float, log_f: Code, sizes: bool = True) -> Any:
    return softmax([*map(joint_of(data, alpha, log_f, sizes=sizes), moves(i, labels))])


def density(x: Any, data: list, samples: list, alpha: float, log_f: Code, new: bool = True) -> Any:
    joint, n = joint_of([*data, x], alpha, log_f), len(data)
    gains = [joint(z) - joint(old) for old in samples for z in moves(n, old)[: None if new else -1]]
    return logsumexp(gains) - math.log(len(samples) * (1 if new else n / (n + alpha)))


def is_central(result: Any, samples: list) -> None:
    assert isinstance(result, tuple) and len(result) == 2, "Return a pair: the matrix and an index."
    index, matrix = result[1], coclustering(samples)
    assert isinstance(index, int) and 0 <= index < len(samples), "Return an index into samples."
    losses = [np.linalg.norm(coclustering([z]) - matrix) ** 2 for z in samples]
    assert losses[index] <= min(losses) + 1e-9, (
        f"The squared differences of sample {index} from the co-clustering matrix add up to "
        f"{losses[index]:.3f}, but those of sample {np.argmin(losses)} to {min(losses):.3f}."
    )


def split_ratio(values: list, sides: list, *prior: Any, power: int = -1, sizes: bool = True) -> Any:
    """Each deal is a choice between two partitions of the observations so far."""
    joint, dealt, log_q = joint_of(values, *prior), joint_of(values, *prior, sizes=sizes), 0.0
    for n in range(2, len(values)):
        both = [dealt([*sides[:n], side]) for side in (0, 1)]
        log_q += both[sides[n]] - np.logaddexp(both[0], both[1])
    return joint(sides) - joint([0] * len(sides)) + power * log_q


def sweep(data: list, labels: list, order: list, *rest: Any, sizes: bool = True) -> dict:
    """Return the exact probability of each partition that the sweep can end in."""
    joint = joint_of(data, *rest[:2], sizes=sizes)

    def move(state: tuple, i: int) -> dict:
        places = [*map(partition_of, moves(i, state))]
        return summed(zip(places, softmax([*map(joint, places)]), strict=True))

    return after_visits(partition_of(labels), order, move)


def misnamed(names: Callable, data: list, labels: list, order: list, *rest: Any) -> dict:
    """The sweep in which the choices get the labels ``names(others' labels, first labels)``."""

    def move(z: tuple, i: int) -> dict:
        places = [replaced(z, i, k) for k in names(z[:i] + z[i + 1 :], labels)]
        return summed(
            zip(places, seating(i, data, [k - min(z) for k in z], *rest[:2]), strict=True)
        )

    return marginal(after_visits(tuple(labels), order, move), partition_of)


def sweep_by_word(data: list, labels: list, order: list, *rest: Any) -> list[Aspect]:
    """Different words never share a table, so each word's tokens have a sweep of their own."""

    def among(tokens: list[int], state: Any) -> tuple:
        return partition_of(state[i] for i in tokens)

    aspects = []
    for word, count in Counter(data).items():
        tokens = [i for i, x in enumerate(data) if x == word]
        visits = [tokens.index(i) for i in order if i in tokens]
        exact = sweep([word] * count, list(among(tokens, labels)), visits, *rest)
        aspects.append(
            Aspect(
                f"the partition of the {word!r}s", partial(among, tokens), exact, who_sits_together
            )
        )
    return aspects


NAMES: dict[str, Callable] = {
    "A new table gets a label that is in use.": lambda z, _: [*sorted({*z}), len({*z})],
    "Sort the labels, as their probabilities are.": lambda z, _: [*dict.fromkeys(z), max(z) + 1],
    "New tables share a label. Find one at each visit.": lambda z, z0: [*sorted({*z}), max(z0) + 1],
}
MISNAMED = {message: partial(misnamed, names) for message, names in NAMES.items()}
