import numpy as np

ALPHA = 3
N_SIDES = 1000


def story(rng):
    """Return the atoms and the weights of (very nearly) one G."""
    atoms = rng.random(N_SIDES)  # the base is uniform
    weights = rng.dirichlet(np.full(N_SIDES, ALPHA / N_SIDES))
    return atoms, weights


atoms, weights = story(np.random.default_rng())
masses, edges = np.histogram(atoms, 20, (0, 1), weights=weights)
for edge, mass in zip(edges, masses, strict=False):
    print(f"{edge:.2f} {'█' * round(60 * mass)}")
print("atoms with over 1% each:", np.sum(weights > 0.01))
