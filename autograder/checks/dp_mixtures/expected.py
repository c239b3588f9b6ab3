"""Chapter 7: exact answers, the forms of results, and known mistakes."""

import math
from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from scipy.special import logsumexp, softmax

from autograder.toolkit import Aspect, Code
from autograder.toolkit.distributions import after_visits, summed
from npb_lib.mixtures import NormalInverseWishart, coclustering
from npb_lib.mixtures.normal_wishart import log_marginal, posterior
from npb_lib.partitions import partition_of


@cache
def function(source: str) -> Callable[..., float]:
    return eval(source, {"np": np})


def log_joint(data: list, labels: Any, alpha: float, log_f: Code, sizes: bool = True) -> float:
    """Return log p(partition, data), but for the factor that depends only on their number."""
    total = 0.0
    for label in set(labels):
        members = [x for x, k in zip(data, labels, strict=True) if k == label]
        total += math.log(alpha) + sizes * math.lgamma(len(members))
        total += sum(function(log_f.source)(x, members[:n]) for n, x in enumerate(members))
    return total


def student(x: float, members: list, m: float, kappa: float, nu: float, s: float) -> float:
    prior = NormalInverseWishart(np.full(1, m), kappa, nu, np.full((1, 1), s))
    powers = np.vander([*members, x], 3, increasing=True)
    before, after = log_marginal(prior, np.array([powers[:-1].sum(0), powers.sum(0)], float))
    return after - before


def student_with_old_nu(
    x: float, members: list, m: float, kappa: float, nu: float, s: float
) -> float:
    prior = NormalInverseWishart(np.full(1, m), kappa, nu, np.full((1, 1), s))
    after = posterior(prior, np.vander(members, 3, increasing=True).sum(0, keepdims=True))
    return student(x, [], after.mean.item(), after.kappa.item(), nu, after.scale.item())


def student_with_narrow_u(
    x: float, members: list, m: float, kappa: float, nu: float, s: float
) -> float:
    """Dividing u by nu_n narrows the density by the square root of that."""
    centre = (kappa * m + sum(members)) / (kappa + len(members))
    stretch = math.sqrt(nu + len(members))
    return student(centre + (x - centre) * stretch, members, m, kappa, nu, s) + math.log(stretch)


def moves(i: int, labels: Any) -> list[list[int]]:
    """Return the labels with observation ``i`` in each place that it could take."""
    before, after = list(labels[:i]), list(labels[i + 1 :])
    return [[*before, k, *after] for k in [*sorted({*before, *after}), max(labels) + 1]]


def seating(i: int, data: list, labels: Any, alpha: float, log_f: Code, sizes: bool = True) -> Any:
    return softmax([log_joint(data, z, alpha, log_f, sizes) for z in moves(i, labels)])


def seating_with_itself(i: int, data: list, labels: Any, *model: Any) -> Any:
    return seating(len(data), [*data, data[i]], [*labels, 0], *model)


def density(x: Any, data: list, samples: list, alpha: float, log_f: Code, new: bool = True) -> Any:
    gains = [
        log_joint([*data, x], z, alpha, log_f) - log_joint(data, labels, alpha, log_f)
        for labels in samples
        for z in moves(len(data), labels)[: None if new else -1]
    ]
    return logsumexp(gains) - math.log(len(samples) * (len(data) + alpha * new))


def is_central(result: Any, samples: list) -> None:
    assert isinstance(result, tuple) and len(result) == 2, "Return a pair: the matrix and an index."
    index = result[1]
    assert isinstance(index, int) and 0 <= index < len(samples), (
        "The second item must be an index into samples."
    )
    losses = [np.linalg.norm(coclustering([z]) - coclustering(samples)) ** 2 for z in samples]
    assert losses[index] <= min(losses) + 1e-9, (
        f"The squared differences of sample {index} from the co-clustering matrix add up to "
        f"{losses[index]:.3f}, but those of sample {np.argmin(losses)} to {min(losses):.3f}."
    )


def joint_ratio(values: list, sides: list, alpha: float, log_f: Code) -> float:
    merged = [0] * len(values)
    return log_joint(values, sides, alpha, log_f) - log_joint(values, merged, alpha, log_f)


def split_ratio(values: list, sides: list, alpha: float, log_f: Code, sizes: bool = True) -> float:
    """Each deal is a choice between two partitions of the observations so far."""
    ratio = joint_ratio(values, sides, alpha, log_f)
    for n in range(2, len(values)):
        both = [log_joint(values[: n + 1], [*sides[:n], k], alpha, log_f, sizes) for k in (0, 1)]
        ratio -= both[sides[n]] - np.logaddexp(both[0], both[1])
    return ratio


def sweep(
    data: list, labels: list, order: list, alpha: float, log_f: Code, _: Any, sizes: bool = True
) -> dict[tuple, float]:
    """Return the exact probability of each partition that the sweep can end in."""

    def move(state: tuple, i: int) -> dict:
        chances = seating(i, data, state, alpha, log_f, sizes)
        return summed(zip(map(partition_of, moves(i, state)), chances, strict=True))

    return after_visits(partition_of(labels), order, move)


def reseat_with_used_label(
    data: list, labels: list, order: list, alpha: float, log_f: Code, _: Any
) -> dict[tuple, float]:
    """Reseat one observation, labelling a new table with the number of occupied ones."""
    (i,) = order
    places = moves(i, labels)
    places[-1][i] = len(places) - 1
    chances = seating(i, data, labels, alpha, log_f)
    return summed(zip(map(partition_of, places), chances, strict=True))


def sweep_by_word(data: list, labels: list, order: list, *model: Any) -> list[Aspect]:
    """Different words never share a table, so each word's tokens have a sweep of their own."""

    def among(tokens: list[int], state: Any) -> tuple:
        return partition_of(state[i] for i in tokens)

    def n_mixed(state: tuple) -> int:
        return len(set(zip(state, data, strict=True))) - len(set(state))

    aspects = [Aspect("the number of tables shared by different words", n_mixed, {0: 1.0})]
    for word, count in Counter(data).items():
        tokens = [i for i, x in enumerate(data) if x == word]
        visits = [tokens.index(i) for i in order if i in tokens]
        exact = sweep([word] * count, list(among(tokens, labels)), visits, *model)
        aspects.append(Aspect(f"the partition of the {word!r}s", partial(among, tokens), exact))
    return aspects


def as_partition(result: Any, data: list, *_: Any) -> tuple:
    assert isinstance(result, tuple) and len(result) == len(data), "Return one label for each item."
    assert all(isinstance(label, int) for label in result), "Labels must be integers."
    return partition_of(result)


def leaves_the_rest(result: Any, data: list, labels: list, order: list, *_: Any) -> None:
    state, rest = as_partition(result, data), [i for i in range(len(data)) if i not in order]
    assert partition_of(state[i] for i in rest) == partition_of(labels[i] for i in rest), (
        "Observations that are not in order must stay together, or apart, as they were."
    )
