import numpy as np

ALPHA = 3
N_CUSTOMERS = 100
N_ATOMS = 2000  # enough to pass for infinity


def story(rng):
    """Return the sizes of the tables, largest first."""
    weights = rng.dirichlet(np.full(N_ATOMS, ALPHA / N_ATOMS))
    sizes = rng.multinomial(N_CUSTOMERS, weights)
    return np.sort(sizes[sizes > 0])[::-1]


sizes = story(np.random.default_rng())
for size in sizes[:20]:
    print(f"{size:4} {'█' * round(30 * size / sizes[0])}")
expected = np.sum(ALPHA / (ALPHA + np.arange(N_CUSTOMERS)))
print(f"{len(sizes)} tables, against {expected:.1f} on average")
