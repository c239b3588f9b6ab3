import numpy as np

WORDS = np.array(["war", "tax", "law", "sea", "oil", "aid"])
N_COMPONENTS, N_DOCUMENTS, LENGTH = 3, 10, 8
ALPHA, ETA = 6, 0.3


def story(rng):
    """Return each document's label, and its words."""
    weights = rng.dirichlet([ALPHA / N_COMPONENTS] * N_COMPONENTS)
    phi = rng.dirichlet([ETA] * len(WORDS), size=N_COMPONENTS)
    labels = rng.choice(N_COMPONENTS, N_DOCUMENTS, p=weights)
    return labels, [rng.choice(WORDS, LENGTH, p=phi[k]) for k in labels]


labels, documents = story(np.random.default_rng())
for label, words in zip(labels, documents, strict=True):
    print(*words, " <- component", label)
