"""The joint probability of a Dirichlet process mixture, for any kind of component (chapter 7).

This defines the model. The samplers are tested against it on data small enough to enumerate.
"""

from collections.abc import Callable, Hashable, Iterable

from npb_lib.partitions import log_partition_probability


def log_joint(
    labels: Iterable[Hashable],
    concentration: float,
    log_marginal: Callable[[tuple[int, ...]], float],
) -> float:
    """Return log p(partition, data), with the components' parameters integrated out.

    Parameters
    ----------
    labels
        The cluster of each observation.
    concentration
        That of the Dirichlet process.
    log_marginal
        Takes the indices of a cluster's observations, and returns their log marginal likelihood.

    Examples
    --------
    >>> import math
    >>> round(1 / math.exp(log_joint("aab", 2.0, lambda members: -len(members) * math.log(2))))
    48
    """
    clusters: dict[Hashable, list[int]] = {}
    for index, label in enumerate(labels):
        clusters.setdefault(label, []).append(index)
    sizes = [len(members) for members in clusters.values()]
    log_likelihood = sum(log_marginal(tuple(members)) for members in clusters.values())
    return log_partition_probability(sizes, concentration) + log_likelihood
