"""The exact probability of a few customers' dishes in a franchise (chapters 8 and 9)."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from npb_lib._core.validation import check_count, check_process

#: A table is its restaurant, its dish and its size.
Table = tuple[int, Hashable, int]
#: The number of seatings grows faster than exponentially.
MAX_ORDERS = 10


def franchise_probability(
    orders: Iterable[tuple[int, Hashable]],
    parents: Sequence[int],
    base: Callable[[Hashable], float],
    concentration: float,
    discount: float = 0.0,
) -> float:
    """Return the probability that some customers eat these dishes, summed over all seatings.

    It follows the generative story table by table, and shares no code with any sampler.

    Parameters
    ----------
    orders
        The (restaurant, dish) of each of up to 10 customers.
    parents
        The parent of each restaurant, or -1 for one that orders from the base.
    base
        Returns a dish's probability under the base distribution.
    concentration
        The concentration of every restaurant.
    discount
        The discount of every restaurant.

    Examples
    --------
    >>> franchise_probability([(0, "to"), (0, "to")], [-1], lambda dish: 0.5, concentration=1)
    0.375
    """
    concentration, discount = check_process(concentration, discount, "concentration")
    orders = list(orders)
    check_count("The number of orders", len(orders), maximum=MAX_ORDERS)

    def arrive(tables: list[Table], here: int, dish: Hashable) -> Iterator[tuple[list, float]]:
        """Yield each way for a customer to get the dish here, with its probability."""
        if here < 0:
            yield tables, base(dish)
            return
        sizes = [size for restaurant, _, size in tables if restaurant == here]
        total = sum(sizes) + concentration
        for k, (restaurant, served, size) in enumerate(tables):
            if (restaurant, served) == (here, dish):
                joined = [*tables[:k], (here, dish, size + 1), *tables[k + 1 :]]
                yield joined, (size - discount) / total
        opens = (concentration + discount * len(sizes)) / total if sizes else 1.0
        for above, probability in arrive(tables, parents[here], dish):
            yield [*above, (here, dish, 1)], opens * probability

    seatings: dict[tuple, float] = {(): 1.0}
    for restaurant, dish in orders:
        following: dict[tuple, float] = defaultdict(float)
        for tables, before in seatings.items():
            for after, probability in arrive(list(tables), restaurant, dish):
                following[tuple(sorted(after, key=repr))] += before * probability
        seatings = following
    return float(sum(seatings.values()))
