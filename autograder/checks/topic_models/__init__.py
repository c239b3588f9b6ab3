"""Checks for chapter 4: topic models."""

import math
from functools import partial

import numpy as np
from numpy.random import Generator
from scipy.special import gammaln

from autograder.checks import inputs
from autograder.checks.common import CARRIED, LOG_SLACK, log_loss, out_of_order
from autograder.checks.inputs import one_of, some_positives, some_size, some_tokens
from autograder.checks.topic_models import expected
from autograder.checks.topic_models.expected import ONE_STEP, completion, proportions, sweeps
from autograder.toolkit import RNG, Exercise, Formula, Property, Sampler, UsesRng
from autograder.toolkit.wording import changes
from npb_lib.topics.model import log_joint, topic_counts

DOCUMENTS, TOPICS = [[0, 0, 1], [2, 2, 1]], [[0, 0, 1], [1, 1, 1]]
COUNTS = topic_counts(DOCUMENTS, TOPICS, 2, 3)
PHI = np.array([[0.9, 0.1], [0.3, 0.7]])


def some_state(rng: Generator, longest: int = 6, size: int = 5) -> tuple:
    """Return documents, topics, n_topics and n_words. There is at least one token."""
    n_documents, n_topics, n_words = (int(rng.integers(size)) + 1 for _ in range(3))
    lengths = [some_size(rng, 0, longest) for _ in range(n_documents)]
    lengths[rng.integers(n_documents)] = int(rng.integers(longest // 2, longest)) + 1
    words, topics = ([some_tokens(rng, range(n), k) for k in lengths] for n in (n_words, n_topics))
    return words, topics, n_topics, n_words


def some_sweep(rng: Generator, n_visits: int = 2, repeats: bool = True, **sizes: int) -> tuple:
    documents, topics, *shape = some_state(rng, **sizes)
    tokens = [(j, i) for j, document in enumerate(documents) for i in range(len(document))]
    visits = inputs.some_order(rng, len(tokens), n_visits if repeats else None)[:n_visits]
    priors = map(float, some_positives(rng, 2))
    return documents, topics, [tokens[t] for t in visits], *shape, *priors, RNG


def some_token(rng: Generator) -> tuple:
    documents, topics, [(j, i)], *shape, _, _, _ = some_sweep(
        rng, 1, longest=one_of(rng, 6, 6, 600)
    )
    tables = topic_counts(documents, topics, *shape)
    return *tables, j, documents[j][i], topics[j][i], *some_positives(rng, 2, 1e-6)


def some_test(rng: Generator, longest: int = 5) -> tuple:
    hidden, _, n_topics, n_words = some_state(rng, longest)
    shown = [some_tokens(rng, range(n_words), some_size(rng, 0, longest)) for _ in hidden]
    phi = np.array([inputs.uneven_weights(rng, n_words) for _ in range(n_topics)])
    return shown, hidden, phi, inputs.some_positive(rng), some_size(rng, 0, 8)


def some_document(rng: Generator) -> tuple:
    _, documents, *rest = some_test(rng, one_of(rng, 5, 5, 300))
    return max(documents, key=len), *rest


EXERCISES = [
    Exercise(
        "count_topics",
        Formula("Counts by document and by word", 2, topic_counts).on(
            cases=[
                (DOCUMENTS, TOPICS, 2, 3),
                ([[]], [[]], 3, 4),
                ([[1] * 300] * 3, [[0] * 300, [1] * 300, [0] * 300], 2, 2),
            ],
            draw=some_state,
            mistakes={
                "topic_word is transposed. It has a row for each topic.": (
                    lambda *case: (topic_counts(*case)[0], topic_counts(*case)[1].T)
                ),
                "Repeats count only once. With an index array, += does that: use a loop.": (
                    lambda *case: [np.minimum(table, 1) for table in topic_counts(*case)]
                ),
            },
        ),
        brackets="([",
    ),
    Exercise(
        "log_joint",
        Formula("Small corpora", 3, log_joint).on(
            cases=[(*COUNTS, 1, 1), (*topic_counts([[]], [[]], 2, 3), 0.5, 0.1)],
            draw=lambda rng: (*topic_counts(*some_state(rng)), *some_positives(rng, 2, 0.01, 20)),
            slack=LOG_SLACK,
            mistakes={
                "This is log p(x | z). Add log p(z).": (lambda n, *rest: log_joint(0 * n, *rest)),
                expected.DIVIDED: lambda by_doc, n, a, eta: log_joint(by_doc, n, a / len(n), eta),
                "A rising factorial is Gamma(a + n) / Gamma(a). Some Gamma(a) are missing.": (
                    lambda n, m, a, eta: (
                        log_joint(n, m, a, eta) + n.size * gammaln(a) + m.size * gammaln(eta)
                    )
                ),
            },
        ),
        Formula("Thousands of tokens, and extreme pseudocounts", 1, log_joint).on(
            cases=[(*(1000 * table for table in COUNTS), 0.5, 0.1), (*COUNTS, 1e-9, 1e4)],
            draw=lambda rng: (*topic_counts(*some_state(rng, 900, 12)), *some_positives(rng, 2)),
            n_drawn=4,
            slack=LOG_SLACK,
        ),
    ),
    Exercise(
        "topic_conditional",
        Formula(
            "Is the collapsed conditional, and leaves the counts alone", 4, expected.conditional
        ).on(
            cases=[
                (*COUNTS, 0, 1, 1, 1, 1),
                (*topic_counts([[1]], [[0]], 3, 2), 0, 1, 0, 1e-6, 1e-6),
            ],
            draw=some_token,
            mistakes=ONE_STEP,
            keeps={"doc_topic": 0, "topic_word": 1},
        ),
    ),
    Exercise(
        "infer_theta",
        Formula("One round", 1, proportions).on(
            cases=[([0, 0], PHI, 1, 1), ([0, 1], np.array([[1e-200, 1], [3e-200, 1]]), 0.5, 1)],
            draw=lambda rng: (*some_document(rng)[:-1], 1),
            n_drawn=20,
            mistakes={
                "The pseudocounts are missing.": lambda w, phi, _, n: proportions(w, phi, 1e-30, n),
                "The denominator needs the total of the pseudocounts, K * alpha_k.": (
                    lambda w, phi, a, n: (
                        proportions(w, phi, a, n) * (len(w) + len(phi) * a) / (len(w) + a)
                    )
                ),
            },
        ),
        Formula("Any number of rounds, and empty documents", 2, proportions).on(
            cases=[
                *((words, PHI, 0.5, n) for words, n in [([0, 0], 2), ([], 3), ([1], 0)]),
                ([0], np.array([[0.500002, 0.499998], [0.5, 0.5]]), 1e-4, 300),  # slow to settle
            ],
            draw=some_document,
            n_drawn=30,
            mistakes={
                "Later rounds change nothing. Divide the tokens using the latest theta.": (
                    lambda words, phi, alpha_k, n: proportions(words, phi, alpha_k, min(n, 1))
                )
            },
        ),
    ),
    Exercise(
        "perplexity",
        Formula("Short documents", 2, completion).on(
            cases=[
                ([[0, 0]], [[1]], PHI, 1, 1),
                ([[], [0], [1], [1]], [[0, 1], [], [1], [0, 1]], PHI, 0.5, 2),
            ],
            draw=some_test,
            n_drawn=30,
            mistakes={
                "The proportions have seen the hidden tokens. Use only the shown ones.": (
                    lambda shown, hidden, *rest: completion(
                        list(map(list.__add__, shown, hidden)), hidden, *rest
                    )
                ),
                "This averages over documents. Every hidden token should count equally.": (
                    lambda *c: math.exp(np.mean([x.mean() for x in expected.losses(*c) if len(x)]))
                ),
                **log_loss(completion),
            },
        ),
        Formula("Thousands of tokens, and tiny probabilities", 1, completion).on(
            cases=[([[0]], [[1, 0] * 1500], np.array([[1e-30, 1], [3e-30, 1]]), 1, 2)],
            draw=partial(some_test, longest=1500),
            n_drawn=1,
        ),
    ),
    Exercise(
        "lda_sweep",
        Property("Changes only the tokens that it visits", 1, expected.is_state).on(
            cases=[
                (DOCUMENTS, TOPICS, [], 9, 3, 9.0, 9.0, RNG),
                ([[]], [[]], [], 2, 1, 0.5, 0.5, RNG),
            ],
            draw=partial(some_sweep, n_visits=4, size=8),
            repeats=5,
        ),
        UsesRng(
            "Draws from rng", 1, cases=[(DOCUMENTS, TOPICS, [(0, 0), (1, 0)], 3, 3, 9.0, 9.0, RNG)]
        ),
        Sampler("One visit has the exact distribution", 2, sweeps).on(
            cases=[([[0, 1], [1] * 6], [[1, 0], [1] * 6], [(0, 0)], 3, 8, 0.9, 0.1, RNG)],
            draws=2500,
            glances=[([[0], [1] * 20], [[1], [0] * 20], [(0, 0)], 2, 2, 1e-6, 1e-6, RNG)],
            mistakes={text: partial(sweeps, step=step) for text, step in ONE_STEP.items()},
        ),
        Sampler("Each visit sees the ones before it", 3, sweeps).on(
            cases=[
                ([[0, 1], [1]], [[0, 1], [0]], [(0, 1), (0, 0)], 2, 2, 0.1, 2.0, RNG),
                ([[0], [0], [1]], [[0], [1], [2]], [(1, 0), (0, 0), (1, 0)], 3, 6, 1.0, 0.02, RNG),
            ],
            draws=2000,
            glance=partial(some_sweep, size=4),
            otherwise=CARRIED,
            mistakes={
                "The counts are not updated between visits.": expected.stale_sweeps,
                **out_of_order(sweeps, "tokens"),
            },
        ),
        Sampler("A sweep of many tokens", 1, expected.first_visits).on(
            draw=partial(some_sweep, n_visits=30, repeats=False, longest=30), draws=200
        ),
        words=changes("token ({}, {}) moves to topic {}", 1),
    ),
]
