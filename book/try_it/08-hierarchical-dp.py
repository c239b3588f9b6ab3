import numpy as np

GAMMA, ALPHA = 3, 2
N_DOCUMENTS, LENGTH = 8, 30
N_TOPICS = 500  # enough to pass for infinity


def story(rng):
    """Return the topic of each token of each document."""
    beta = rng.dirichlet(np.full(N_TOPICS, GAMMA / N_TOPICS))
    beta = np.sort(beta)[::-1]  # so that A is the commonest
    documents = []
    for _ in range(N_DOCUMENTS):
        theta = rng.dirichlet(ALPHA * beta + 1e-12)
        documents.append(rng.choice(N_TOPICS, LENGTH, p=theta))
    return documents


documents = story(np.random.default_rng())
for topics in documents:
    print("".join(chr(65 + k) if k < 26 else "+" for k in sorted(topics)))
print(len(np.unique(documents)), "topics in all")
