import numpy as np

ALPHA = 1.5
N_POINTS, NOISE = 300, 0.5
N_STICKS = 300  # the rest of the stick is too short to matter


def story(rng):
    """Return each point's cluster, and its value."""
    fractions = np.append(rng.beta(1, ALPHA, N_STICKS - 1), 1)
    left = np.cumprod(np.append(1, 1 - fractions[:-1]))
    means = rng.normal(0, 4, N_STICKS)
    labels = rng.choice(N_STICKS, N_POINTS, p=fractions * left)
    return labels, rng.normal(means[labels], NOISE)


labels, values = story(np.random.default_rng())
counts, edges = np.histogram(values, 24)
for edge, count in zip(edges, counts, strict=False):
    print(f"{edge:5.1f} {'█' * int(np.ceil(30 * count / counts.max()))}")
print(len(set(labels)), "clusters")
