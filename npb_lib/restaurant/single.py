"""One restaurant whose dishes have names: the compiled functions, with the bookkeeping done."""

from collections.abc import Hashable

from npb_lib._core.validation import Seed, as_rng, check_number, check_process
from npb_lib.restaurant import seating
from npb_lib.restaurant._layout import enlarged, make_restaurants
from npb_lib.restaurant._tables import table_sizes
from npb_lib.restaurant.hyperparameters import Prior, resample_hyperparameters
from npb_lib.restaurant.likelihood import log_seating_probability


class Restaurant:
    """A Chinese restaurant. With no discount, ``strength`` is the concentration of a DP.

    Wherever a method takes ``base``, it is the probability of the dish under the base distribution.

    Examples
    --------
    >>> restaurant = Restaurant(strength=2)
    >>> restaurant.seat("the", base=0.1)  # the first to order a dish always opens a table
    True
    >>> restaurant.tables
    {'the': [1]}
    >>> round(restaurant.predictive("the", base=0.1), 3)  # (1 + 2 * 0.1) / (1 + 2)
    0.4
    >>> restaurant.unseat("the")
    True
    """

    def __init__(
        self, strength: float = 1.0, discount: float = 0.0, *, random_state: Seed = None
    ) -> None:
        concentration, discount = check_process(strength, discount, "strength")
        self._capacity = 64
        self._arrays = make_restaurants([0], 64, 64, strength=concentration, discount=discount)
        self._slots: dict[Hashable, int] = {}
        self._free_slots: list[int] = []
        self._rng = as_rng(random_state)

    @property
    def strength(self) -> float:
        """The strength, or concentration."""
        return float(self._arrays.levels["concentration"][0])

    @property
    def discount(self) -> float:
        """The discount."""
        return float(self._arrays.levels["discount"][0])

    @property
    def n_customers(self) -> int:
        """How many customers are seated."""
        return int(self._arrays.totals["customers"][0])

    @property
    def n_tables(self) -> int:
        """How many tables are occupied."""
        return int(self._arrays.totals["tables"][0])

    @property
    def tables(self) -> dict[Hashable, list[int]]:
        """For each dish being eaten, the sizes of its tables, largest first."""
        return {dish: table_sizes(self._arrays, slot) for dish, slot in self._slots.items()}

    def predictive(self, dish: Hashable, base: float) -> float:
        """Return the probability that the next customer eats ``dish``."""
        base = check_number("base", base, 0, 1)
        return float(seating.predictive(self._arrays, 0, self._slots.get(dish, -1), base))

    def seat(self, dish: Hashable, base: float) -> bool:
        """Seat a customer who eats ``dish``, and say whether they opened a table."""
        base = check_number("base", base, 0, 1)
        if self.n_customers == self._capacity:
            self._capacity *= 2
            self._arrays = enlarged(
                self._arrays, n_slots=self._capacity, max_customers=self._capacity
            )
        if dish not in self._slots:
            self._slots[dish] = self._free_slots.pop() if self._free_slots else len(self._slots)
        return bool(seating.seat(self._arrays, 0, self._slots[dish], base, self._rng) == 1)

    def unseat(self, dish: Hashable) -> bool:
        """Remove a random customer who eats ``dish``, and say whether their table closed."""
        if dish not in self._slots:
            raise ValueError(f"No customer is eating {dish!r}.")
        size = seating.unseat(self._arrays, 0, self._slots[dish], self._rng)
        if self._arrays.slots["customers"][self._slots[dish]] == 0:
            self._free_slots.append(self._slots.pop(dish))
        return bool(size == 1)

    def log_seating_probability(self) -> float:
        """Return the log probability of who sits with whom, leaving out the dishes."""
        return log_seating_probability(self._arrays)

    def resample(
        self, strength_prior: Prior | None = (1.0, 1.0), discount_prior: Prior | None = None
    ) -> None:
        """Update the strength under a Gamma prior, and the discount under a Beta prior if given."""
        resample_hyperparameters(
            self._arrays, self._rng, strength_prior=strength_prior, discount_prior=discount_prior
        )

    def __repr__(self) -> str:
        return (
            f"<Restaurant with strength {self.strength:g} and discount {self.discount:g}: "
            f"{self.n_customers} customers, {self.n_tables} tables, {len(self._slots)} dishes>"
        )
