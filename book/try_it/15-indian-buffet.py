import numpy as np

ALPHA = 4
N_CUSTOMERS = 15
N_DISHES = 1000


def story(rng):
    """Return who took what, without the dishes that nobody took."""
    popularity = rng.beta(ALPHA / N_DISHES, 1, N_DISHES)
    took = rng.random((N_CUSTOMERS, N_DISHES)) < popularity
    return took[:, took.any(axis=0)]


took = story(np.random.default_rng())
for row in took[:, np.argsort(-took.sum(axis=0))]:
    print("".join("█" if taken else "·" for taken in row))
print(f"{took.shape[1]} dishes, and {took.sum() / N_CUSTOMERS:.1f} each")
