"""Random partitions: who sits with whom, with no dishes (chapter 6).

A partition is written as each customer's table, with tables numbered from 0 in the order in which
they open. The discount is 0 for a Dirichlet process; chapter 9 puts it to use.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping, ValuesView
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from npb_lib._core.validation import Seed, as_rng, check_count, check_process
from npb_lib.compiled import jit
from npb_lib.restaurant.likelihood import Summary, log_likelihood

#: The most customers that each function accepts, which keeps it within seconds.
MAX_LISTED, MAX_EXACT, MAX_DRAWN, MAX_EXPECTED = 11, 100_000, 100_000_000, 1_000_000_000


def partition_of(values: Iterable[Hashable]) -> tuple[int, ...]:
    """Return the partition that puts equal values at the same table.

    >>> partition_of(["to", "be", "or", "not", "to", "be"])
    (0, 1, 2, 3, 0, 1)
    """
    numbers: dict[Hashable, int] = {}
    return tuple(numbers.setdefault(value, len(numbers)) for value in values)


def all_partitions(n_customers: int) -> list[tuple[int, ...]]:
    """Return every partition of a few customers.

    >>> all_partitions(3)
    [(0, 0, 0), (0, 0, 1), (0, 1, 0), (0, 1, 1), (0, 1, 2)]
    """
    partitions: list[tuple[int, ...]] = [()]
    for _ in range(check_count("n_customers", n_customers, maximum=MAX_LISTED)):
        partitions = [(*z, k) for z in partitions for k in range(len(set(z)) + 1)]
    return partitions


def draw_partition(
    n_customers: int, alpha: float, discount: float = 0.0, random_state: Seed = None
) -> np.ndarray:
    """Draw a partition, in time proportional to the number of customers.

    >>> draw_partition(4, alpha=1e-30).tolist()
    [0, 0, 0, 0]
    """
    tables = np.zeros(check_count("n_customers", n_customers, maximum=MAX_DRAWN), np.int64)
    _arrive(tables, np.zeros_like(tables), *check_process(alpha, discount), as_rng(random_state))
    return tables


@jit
def _arrive(
    tables: np.ndarray,
    joined: np.ndarray,
    concentration: float,
    discount: float,
    rng: np.random.Generator,
) -> None:
    """Give each table ``1 - discount``, and 1 more for each customer who joined it once open."""
    n_tables = 1
    for i in range(1, len(tables)):
        n_joined = i - n_tables
        position = rng.random() * (i + concentration)
        if position < n_joined:
            tables[i] = joined[int(position)]
        else:
            tables[i] = int(min((position - n_joined) / (1 - discount), n_tables))
        if tables[i] == n_tables:
            n_tables += 1
        else:
            joined[n_joined] = tables[i]


def summarise_sizes(sizes: ArrayLike) -> Summary:
    """Return all that the parameters' likelihood needs to know of one restaurant's table sizes."""
    listed = sizes.values() if isinstance(sizes, Mapping) else sizes
    sizes = np.asarray(list(listed) if isinstance(listed, ValuesView | Iterator) else listed)
    if sizes.ndim != 1:
        raise ValueError(f"sizes must be a flat list, not of shape {sizes.shape}.")
    if sizes.size and sizes.dtype.kind not in "iu":
        raise ValueError(f"sizes must be integers, not of type {sizes.dtype}.")
    if (sizes < 1).any():
        raise ValueError(f"sizes must be 1 or more, not {sizes.min()}. Leave out empty tables.")
    if sizes.sum(dtype=float) > 2**53:
        raise ValueError("sizes must add up to 2**53 or less.")

    def histogram(values: np.ndarray) -> np.ndarray:
        return np.column_stack(np.unique(values[values > 1].astype(np.int64), return_counts=True))

    return Summary(*map(histogram, [sizes.sum(keepdims=True), np.array([len(sizes)]), sizes]))


def log_partition_probability(sizes: ArrayLike, alpha: float, discount: float = 0.0) -> float:
    """Return the log probability of *one* partition whose tables have these sizes.

    >>> round(float(np.exp(log_partition_probability([2, 1], alpha=2))), 4)
    0.1667
    """
    alpha, discount = check_process(alpha, discount)
    return float(log_likelihood(summarise_sizes(sizes), alpha, discount))


def table_count_distribution(n_customers: int, alpha: float, discount: float = 0.0) -> np.ndarray:
    """Return the probability of 0, 1, ..., ``n_customers`` tables. Below 1e-290 it may give 0.

    >>> table_count_distribution(3, alpha=2).round(4).tolist()
    [0.0, 0.1667, 0.5, 0.3333]
    """
    probabilities = np.zeros(check_count("n_customers", n_customers, maximum=MAX_EXACT) + 1)
    probabilities[min(n_customers, 1)] = 1
    concentration, discount = check_process(alpha, discount)
    tables = np.arange(len(probabilities))
    low, high = 1, 2  # the numbers of tables outside this range are too improbable to matter
    for seated in range(1, n_customers):
        share = probabilities[low:high] / (seated + concentration)
        probabilities[low:high] = share * (seated - discount * tables[low:high])
        probabilities[low + 1 : high + 1] += share * (concentration + discount * tables[low:high])
        if probabilities[high] > 1e-300:
            high += 1
        if probabilities[low] < 1e-300:
            low += 1
    return probabilities


def expected_tables(
    n_customers: ArrayLike, alpha: float, discount: float = 0.0, *, given: tuple[int, int] = (0, 0)
) -> Any:
    """Return the mean number of tables when ``n_customers`` are seated, or each of an array.

    ``given=(customers, tables)`` forecasts from a restaurant that is already partly full.

    >>> expected_tables([1, 2, 3], alpha=1).round(3).tolist()
    [1.0, 1.5, 1.833]
    """
    if np.shape(given) != (2,):
        raise TypeError(f"given must be a pair, (customers, tables), not {given!r}.")
    seated, n_tables = (check_count("given", count) for count in given)
    if not min(seated, 1) <= n_tables <= seated:
        raise ValueError(f"{seated} customers can't fill {n_tables} tables.")
    stops, places = np.unique(n_customers, return_inverse=True)
    if stops.size:
        check_count("n_customers", stops[0], minimum=seated)
        check_count("n_customers", stops[-1], maximum=MAX_EXPECTED)
    means = _grow(stops.astype(np.int64), seated, float(n_tables), *check_process(alpha, discount))
    return means[places][()]


@jit
def _grow(
    stops: np.ndarray, seated: int, mean: float, concentration: float, discount: float
) -> np.ndarray:
    means = np.zeros(len(stops))
    for index, stop in enumerate(stops):
        while seated < stop:
            mean += (
                (concentration + discount * mean) * (1 / (concentration + seated))
                if seated
                else 1.0
            )
            seated += 1
        means[index] = mean
    return means


def tables_so_far(values: Iterable[Hashable]) -> np.ndarray:
    """Return how many different values there are among the first 1, 2, 3, ... of them.

    >>> tables_so_far(["to", "be", "or", "not", "to", "be"]).tolist()
    [1, 2, 3, 4, 4, 4]
    """
    return np.maximum.accumulate(np.array(partition_of(values), dtype=np.int64)) + 1
