"""The bookkeeping of direct assignment: numbers for new topics, and the trace's long sum."""

import numpy as np

from npb_lib.compiled import formula, jit
from npb_lib.topics._counts import Rows
from npb_lib.topics._document import Document
from npb_lib.topics.hdp.sampler import TOO_MANY_TOPICS


@formula
def set_unused(document: Document, pseudocount: float) -> int:
    """Give the unused topics' pseudocount to the first number that has none, and return it."""
    n_topics, unused = document.n_topics[0], 0
    while unused < n_topics and document.prior[unused] > 0:
        unused += 1
    if unused == len(document.prior):
        raise ValueError(TOO_MANY_TOPICS)
    document.n_topics[0] = max(n_topics, unused + 1)
    document.prior[unused], document.counts[unused] = pseudocount, 0
    return unused


@jit
def log_numerators(by_document: Rows, prior: np.ndarray) -> float:
    """Return the sum over documents and topics of the log of ``prior[k]`` rising its count."""
    total, product = 0.0, 1.0
    for j in range(len(by_document.end)):
        for entry in range(by_document.start[j], by_document.end[j]):
            for seated in range(by_document.counts[entry]):
                product *= prior[by_document.topics[entry]] + seated
                if not 1e-100 < product < 1e100:  # a logarithm costs twenty multiplications
                    total, product = total + np.log(product), 1.0
    return total + np.log(product)
