"""One round of estimating a document's topic proportions, with the topics fixed (chapter 4)."""

import numpy as np


def update_proportions(
    theta: np.ndarray, likelihoods: np.ndarray, repeats: np.ndarray, prior: np.ndarray
) -> np.ndarray:
    """Divide the tokens among the topics, and return the proportions that those counts give.

    The document has word ``w`` ``repeats[w]`` times, and ``likelihoods[w, k]`` is that word's
    probability in topic ``k``. ``prior`` holds a pseudocount for each topic.

    >>> half, likelihoods = np.full(2, 0.5), np.array([[0.3, 0.1]])
    >>> update_proportions(half, likelihoods, np.array([4]), half).round(2).tolist()
    [0.7, 0.3]
    """
    demand, total = np.zeros(len(theta)), 0.0
    for w in range(len(repeats)):
        probability = 0.0
        for k in range(len(theta)):
            probability += likelihoods[w, k] * theta[k]
        weight = repeats[w] / probability
        for k in range(len(theta)):
            demand[k] += weight * likelihoods[w, k]
        total += repeats[w]
    for k in range(len(theta)):
        total += prior[k]
    updated = np.zeros(len(theta))
    for k in range(len(theta)):
        updated[k] = (theta[k] * demand[k] + prior[k]) / total
    return updated
