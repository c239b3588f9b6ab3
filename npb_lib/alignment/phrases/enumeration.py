"""Every phrase alignment of a short pair, and maximum likelihood by summing over them."""

from collections.abc import Iterator, Mapping
from itertools import combinations, pairwise, permutations
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from npb_lib._core.validation import check_count, check_number
from npb_lib.alignment.links import Block, phrases_of
from npb_lib.alignment.pairs import PhrasePair, check_pairs

#: Two sentences of 7 words have 68,983 alignments, and each further word makes ten times as many.
MAX_ENUMERATED = 7


class EMStep(NamedTuple):
    """The log likelihood of the corpus, and the expected phrase pairs in a sentence pair."""

    log_likelihood: float
    phrases_per_pair: float


def all_alignments(n_source: int, n_target: int) -> Iterator[list[Block]]:
    """Yield every way to cut two sentences into phrases and pair them off, with no null phrases.

    >>> sum(1 for _ in all_alignments(3, 3))
    15
    """
    if max(check_count("n_source", n_source), check_count("n_target", n_target)) > MAX_ENUMERATED:
        raise ValueError(f"Only sentences of up to {MAX_ENUMERATED} words can be enumerated.")
    for n_cuts in range(min(n_source, n_target)):
        for source_cuts in combinations(range(1, n_source), n_cuts):
            sources = list(pairwise([0, *source_cuts, n_source]))
            for target_cuts in combinations(range(1, n_target), n_cuts):
                for targets in permutations(pairwise([0, *target_cuts, n_target])):
                    yield [source + target for source, target in zip(sources, targets, strict=True)]


def maximum_likelihood(
    pairs: Any, start: Mapping[PhrasePair, float], *, noise: float = 0.01, n_steps: int = 10
) -> tuple[dict[PhrasePair, float], list[EMStep]]:
    """Run EM on a model in which an alignment weighs the product of its pairs' probabilities.

    It begins with probabilities proportional to ``start``, mixed with a share ``noise`` of the
    uniform distribution over the phrase pairs that could occur. Return the last probabilities, and
    the state before each step.
    """
    noise, pairs = check_number("noise", noise, 1e-12, 1), check_pairs(pairs)
    if not pairs or not all(map(all, pairs)):
        raise ValueError("Give one or more pairs, each with words on both sides.")
    ids: dict[PhrasePair, int] = {}
    columns, offsets, owners = [], [0], []
    for index, (source, target) in enumerate(pairs):
        for blocks in all_alignments(len(source), len(target)):
            used = (phrases_of(block, tuple(source), tuple(target)) for block in blocks)
            columns += [ids.setdefault(phrases, len(ids)) for phrases in used]
            offsets.append(len(columns))
            owners.append(index)
    uses = sparse.csr_array((np.ones(len(columns)), columns, offsets))  # alignments by phrase pairs
    theta = np.array([check_number("start", start.get(pair, 0), 0) for pair in ids])
    theta = (1 - noise) * theta / (theta.sum() or 1) + noise / len(ids)
    theta, steps = theta / theta.sum(), []
    for _ in range(check_count("n_steps", n_steps, minimum=1)):
        weights = np.exp(uses @ np.log(np.maximum(theta, 1e-300)))
        likelihoods = np.bincount(owners, weights)
        counts = (weights / likelihoods[owners]) @ uses
        steps.append(EMStep(float(np.log(likelihoods).sum()), float(counts.sum() / len(pairs))))
        theta = counts / counts.sum()
    return dict(zip(ids, theta.tolist(), strict=True)), steps
