import numpy as np

WORDS = np.array(["war", "tax", "law", "sea", "oil", "aid"])
N_TOPICS, N_DOCUMENTS, LENGTH = 3, 8, 8
ALPHA_K, ETA = 0.5, 0.1


def story(rng):
    """Return documents, each a list of (word, topic)."""
    phi = rng.dirichlet([ETA] * len(WORDS), size=N_TOPICS)
    documents = []
    for _ in range(N_DOCUMENTS):
        theta = rng.dirichlet([ALPHA_K] * N_TOPICS)
        topics = rng.choice(N_TOPICS, LENGTH, p=theta)
        documents.append([(rng.choice(WORDS, p=phi[k]), k) for k in topics])
    return documents


for document in story(np.random.default_rng()):
    print(*(f"{word}/{topic}" for word, topic in document))
