"""Checks for chapter 4: topic models."""

import math
from functools import partial

import numpy as np
from scipy.special import gammaln

from autograder.checks.common import log_loss
from autograder.checks.topic_models.expected import (
    ONE_STEP,
    completion,
    conditional,
    counts,
    dice,
    first_visits,
    is_state,
    joint,
    losses,
    proportions,
    transitions,
)
from autograder.toolkit import RNG, Exercise, Formula, Property, Sampler, UsesRng

DOCUMENTS, TOPICS = [[0, 0, 1], [2, 2, 1]], [[0, 0, 1], [1, 1, 1]]
PHI = np.array([[0.9, 0.1], [0.3, 0.7]])


def some_state(rng: np.random.Generator, longest: int = 5) -> tuple:
    n_topics, n_words = int(rng.integers(2, 4)), int(rng.integers(4, 7))
    lengths = rng.integers(longest // 2, longest + 1, size=rng.integers(2, 4))
    documents, topics = (
        [rng.integers(n, size=size).tolist() for size in lengths] for n in (n_words, n_topics)
    )
    return documents, topics, n_topics, n_words


def some_priors(rng: np.random.Generator) -> tuple[float, float]:
    return round(rng.uniform(0.1, 0.8), 1), round(rng.uniform(0.05, 0.5), 2)


def some_token(rng: np.random.Generator) -> tuple:
    state = some_state(rng)
    j = int(rng.integers(len(state[0])))
    return *counts(*state), j, state[0][j][0], state[1][j][0], *some_priors(rng)


def some_test(rng: np.random.Generator, longest: int = 5) -> tuple:
    shown, _, n_topics, n_words = some_state(rng, longest)
    hidden = [rng.integers(n_words, size=len(text) + j).tolist() for j, text in enumerate(shown)]
    phi = (1 + rng.multinomial(20 - n_words, rng.dirichlet(np.ones(n_words), n_topics))) / 20
    return shown, hidden, phi, some_priors(rng)[0], int(rng.integers(2, 6))


def some_document(rng: np.random.Generator) -> tuple:
    shown, _, *rest = some_test(rng)
    return shown[0], *rest


def some_sweep(rng: np.random.Generator, longest: int, n_visits: int) -> tuple:
    documents, topics, *sizes = some_state(rng, longest)
    tokens = [(j, i) for j, document in enumerate(documents) for i in range(len(document))]
    order = [tokens[t] for t in rng.permutation(len(tokens))[:n_visits]]
    return documents, topics, order, *sizes, *some_priors(rng), RNG


COUNTS = counts(DOCUMENTS, TOPICS, 2, 3)

EXERCISES = [
    Exercise(
        "count_topics",
        Formula(
            "Counts by document and by word",
            2,
            counts,
            cases=[(DOCUMENTS, TOPICS, 2, 3), ([[], [1, 1]], [[], [0, 0]], 3, 4)],
            draw=some_state,
            mistakes={
                "topic_word is transposed. It has a row for each topic.": (
                    lambda *case: (counts(*case)[0], counts(*case)[1].T)
                ),
                "Repeats count only once. With an index array, += does that: use a loop.": (
                    lambda *case: [np.minimum(table, 1) for table in counts(*case)]
                ),
            },
        ),
        brackets="([",
    ),
    Exercise(
        "log_joint",
        Formula(
            "Small corpora",
            3,
            joint,
            cases=[(*COUNTS, 1.0, 1.0), (*counts([[], [1]], [[], [0]], 2, 3), 0.5, 0.1)],
            draw=lambda rng: (*counts(*some_state(rng)), *some_priors(rng)),
            mistakes={
                "This is only log p(x | z). Add log p(z).": lambda _, n, __, eta: dice(n, eta),
                "alpha_k is already the pseudocount of one topic. Do not divide it by K.": (
                    lambda by_doc, n, alpha_k, eta: joint(by_doc, n, alpha_k / len(n), eta)
                ),
                "A rising factorial is Gamma(a + n) / Gamma(a). Some Gamma(a) are missing.": (
                    lambda by_doc, n, a, eta: (
                        joint(by_doc, n, a, eta) + by_doc.size * gammaln(a) + n.size * gammaln(eta)
                    )
                ),
            },
        ),
        Formula(
            "Thousands of tokens",
            1,
            joint,
            draw=lambda rng: (*counts(*some_state(rng, 3000)), *some_priors(rng)),
            n_drawn=3,
        ),
    ),
    Exercise(
        "topic_conditional",
        Formula(
            "Is the collapsed conditional",
            4,
            conditional,
            cases=[(*COUNTS, 0, 1, 1, 1.0, 1.0), (*counts([[1]], [[0]], 3, 2), 0, 1, 0, 0.5, 0.1)],
            draw=some_token,
            mistakes=ONE_STEP,
        ),
    ),
    Exercise(
        "infer_theta",
        Formula(
            "One round",
            1,
            proportions,
            cases=[([0, 0], PHI, 1.0, 1)],
            draw=lambda rng: (*some_document(rng)[:-1], 1),
            mistakes={
                "The pseudocounts are missing.": lambda w, phi, _, n: proportions(w, phi, 1e-30, n),
                "The denominator needs the total of the pseudocounts, K * alpha_k.": (
                    lambda w, phi, a, n: (
                        proportions(w, phi, a, n) * (len(w) + len(phi) * a) / (len(w) + a)
                    )
                ),
            },
        ),
        Formula(
            "Any number of rounds, and empty documents",
            2,
            proportions,
            cases=[([0, 0], PHI, 1.0, 2), ([], PHI, 0.5, 3), ([1], PHI, 0.5, 0)],
            draw=some_document,
            mistakes={
                "Later rounds change nothing. Divide the tokens using the latest theta.": (
                    lambda words, phi, alpha_k, n: proportions(words, phi, alpha_k, min(n, 1))
                )
            },
        ),
    ),
    Exercise(
        "perplexity",
        Formula(
            "Short documents",
            2,
            completion,
            cases=[
                ([[0, 0]], [[1]], PHI, 1.0, 1),
                ([[], [0], [1]], [[0, 1], [], [1]], PHI, 0.5, 2),
            ],
            draw=some_test,
            mistakes={
                "The proportions have seen the hidden tokens. Use only the shown ones.": (
                    lambda shown, hidden, *rest: completion(
                        list(map(list.__add__, shown, hidden)), hidden, *rest
                    )
                ),
                "This averages over documents. Every hidden token should count equally.": (
                    lambda *case: math.exp(np.mean([x.mean() for x in losses(*case) if len(x)]))
                ),
                **log_loss(completion),
            },
        ),
        Formula(
            "Thousands of tokens", 1, completion, draw=partial(some_test, longest=1500), n_drawn=2
        ),
    ),
    Exercise(
        "lda_sweep",
        Property(
            "Changes only the tokens that it visits",
            1,
            is_state,
            cases=[
                (DOCUMENTS, TOPICS, [], 2, 3, 1.0, 1.0, RNG),
                ([[], [0]], [[], [0]], [(1, 0)], 1, 1, 1.0, 1.0, RNG),
            ],
            draw=partial(some_sweep, longest=5, n_visits=3),
            repeats=20,
        ),
        UsesRng(
            "Draws from rng",
            1,
            cases=[([[0], [1]], [[0], [1]], [(0, 0), (1, 0)], 3, 2, 1.0, 1.0, RNG)],
        ),
        Sampler(
            "One visit has the exact distribution",
            2,
            transitions,
            cases=[([[0, 1], [1] * 6], [[1, 0], [1] * 6], [(0, 0)], 3, 8, 0.9, 0.1, RNG)],
            draws=2500,
            mistakes={text: partial(transitions, step=step) for text, step in ONE_STEP.items()},
        ),
        Sampler(
            "Each visit sees the ones before it",
            3,
            transitions,
            cases=[
                ([[0, 1], [1]], [[0, 1], [0]], [(0, 1), (0, 0)], 2, 2, 0.1, 2.0, RNG),
                ([[0], [0], [1]], [[0], [1], [2]], [(1, 0), (0, 0), (1, 0)], 3, 6, 1.0, 0.02, RNG),
            ],
            draw=partial(some_sweep, longest=3, n_visits=2),
            draws=2000,
            mistakes={
                "The counts are not updated between visits.": partial(transitions, stale=True),
                "The tokens are not visited in the given order.": (
                    lambda documents, topics, order, *rest: transitions(
                        documents, topics, sorted(order), *rest
                    )
                ),
            },
        ),
        Sampler(
            "A sweep of many tokens",
            1,
            first_visits,
            draw=partial(some_sweep, longest=30, n_visits=30),
            draws=400,
        ),
    ),
]
