import numpy as np

WORDS = ["the", "of", "we", "union", "peace"]
BASE = np.array([0.4, 0.25, 0.2, 0.1, 0.05])
CONCENTRATION = 5
N_THROWS = 30


def story(rng):
    """Draw a die, then throw it."""
    die = rng.dirichlet(CONCENTRATION * BASE)
    return rng.multinomial(N_THROWS, die)


rng = np.random.default_rng()
for _ in range(3):
    for word, count in zip(WORDS, story(rng), strict=True):
        print(f"{word:>5} {'█' * count}")
    print()
