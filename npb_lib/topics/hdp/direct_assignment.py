"""The direct-assignment sampler of Teh, Jordan, Beal and Blei (2006) (chapter 8).

Given the global weights, an HDP is LDA with uneven pseudocounts. So this sampler is LDA's sweep,
and a draw of the weights between sweeps. The weights are kept as ``prior``, which is alpha times
them. The first number that no topic has stands for all the unused topics together.
"""

import numpy as np

from npb_lib.compiled import jit, lean
from npb_lib.dirichlet import draw_dirichlet, log_rising
from npb_lib.sticks import break_stick
from npb_lib.topics._counts import Rows, State
from npb_lib.topics._document import Document, close_document, open_document, set_shares
from npb_lib.topics._visits import draw_for_tokens, look_ahead, tokens_of, uniform
from npb_lib.topics.hdp._weights import log_numerators, set_unused
from npb_lib.topics.hdp.sampler import HDPSampler
from npb_lib.topics.sweep import resample_token


class DirectAssignmentSampler(HDPSampler):
    """Keeps each token's topic and the global weights."""

    def _start(self, n_topics: int) -> None:
        self._set_prior(np.full(n_topics, self.alpha / n_topics))
        self.draw_weights(draw_tables(self.state.by_document, self.prior, self.rng))

    def sweep(self) -> None:
        """Resample the topics, the tables, the concentrations and the weights."""
        state, document, rng = self.state, self._document, self.rng
        draws = draw_for_tokens(state, rng)
        draw_topics(state, document, self.unused, self.gamma, draws, rng)
        tables = draw_tables(state.by_document, self.prior, rng)
        self.draw_concentrations(int(tables.sum()))
        self.draw_weights(tables)

    def draw_weights(self, tables: np.ndarray) -> None:
        """Drop the topics that have no table, and draw the others' weights and the unused rest."""
        used = np.flatnonzero(tables)
        weights = draw_dirichlet(np.append(tables[used], self.gamma), random_state=self.rng)
        prior = np.zeros(used[-1] + 1)
        prior[used] = self.alpha * weights[:-1]
        self._set_prior(prior)
        self.unused = set_unused(self._document, self.alpha * weights[-1])

    def log_joint(self) -> float:
        """Return the log probability of the words and their topics, given the global weights."""
        numerators = log_numerators(self.state.by_document, self.prior)
        return numerators - float(log_rising(self.alpha, self.lengths).sum()) + self.log_words()


@lean
def draw_topics(
    state: State,
    document: Document,
    unused: int,
    gamma: float,
    draws: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Resample every token. The topic ``unused`` stands for all new ones."""
    prior = document.prior
    for j in range(len(state.offsets) - 1):
        open_document(state, document, j)
        for i in tokens_of(state, j):
            look_ahead(state, i)
            resample_token(state, document, i, uniform(draws, i))
            if state.topics[i] == unused:
                prior[unused], rest = break_stick(prior[unused], gamma, rng)
                unused = set_unused(document, rest)
                set_shares(state, document)
        close_document(state, document, j)


@jit
def draw_tables(by_document: Rows, prior: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return how many tables serve each topic, in a seating drawn given the tokens' topics."""
    tables = np.zeros(len(prior), np.int64)
    for j in range(len(by_document.end)):
        for entry in range(by_document.start[j], by_document.end[j]):
            k, opened = by_document.topics[entry], 1
            for seated in range(1, by_document.counts[entry]):
                opened += rng.random() * (seated + prior[k]) < prior[k]
            tables[k] += opened
    return tables
