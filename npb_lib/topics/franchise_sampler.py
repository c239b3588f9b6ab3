"""The franchise sampler of Teh, Jordan, Beal and Blei (2006) (chapter 8).

Restaurant 0 is the top of the franchise, and document ``j`` is restaurant ``j + 1``. A sweep
reseats each token, and then gives each table a dish anew, which moves all its tokens at once.
"""

import numpy as np

from npb_lib.compiled import lean
from npb_lib.franchise import (
    ROOT,
    Franchise,
    make_franchise,
    seat_customer,
    unseat_customer,
    with_capacity,
)
from npb_lib.restaurant import log_seating_probability
from npb_lib.topics.counts import State, pack, unpack
from npb_lib.topics.hierarchy import HDPSampler
from npb_lib.topics.sweep import (
    Document,
    draw_chances,
    make_document,
    resample_token,
    set_shares,
)
from npb_lib.topics.table_moves import TOP, clear_tables, redish_tables, set_prior


@lean
def _seat_all(state: State, franchise: Franchise, rng: np.random.Generator) -> None:
    for j in range(len(state.offsets) - 1):
        for i in range(state.offsets[j], state.offsets[j + 1]):
            seat_customer(franchise, j + 1, int(state.topics[i]), 0.0, rng)


@lean
def reseat_tokens(
    state: State,
    franchise: Franchise,
    document: Document,
    eta: float,
    chances: np.ndarray,
    first: int,
    rng: np.random.Generator,
) -> int:
    """Reseat the tokens from ``first`` on. Return the next, early if the menu needs more room."""
    set_prior(franchise, document.prior)
    for j in range(len(state.offsets) - 1):
        start, stop = max(first, state.offsets[j]), state.offsets[j + 1]
        if start >= stop:
            continue
        unpack(state.by_document, j, document.counts)
        total = set_shares(state, document, eta)
        for i in range(start, stop):
            if unseat_customer(franchise, j + 1, int(state.topics[i]), rng):
                set_prior(franchise, document.prior)
                total = set_shares(state, document, eta)
            total = resample_token(state, i, document, total, eta, chances)
            # The base probability is 0 for an old dish. A new one opens tables whatever it is.
            if seat_customer(franchise, j + 1, int(state.topics[i]), 0.0, rng):
                if set_prior(franchise, document.prior) < 0:
                    pack(state.by_document, j, document.counts)
                    return i + 1
                total = set_shares(state, document, eta)
        pack(state.by_document, j, document.counts)
    return len(state.words)


class FranchiseSampler(HDPSampler):
    """Keeps each token's topic and the tables. The global weights are integrated out."""

    def _start(self, n_topics: int) -> None:
        parents = [ROOT] + [TOP] * len(self.lengths)
        n_tokens = len(self.state.words)
        self.franchise = make_franchise(parents, n_topics, n_tokens, [self.gamma, self.alpha])
        self.prior = np.zeros(n_topics)
        _seat_all(self.state, self.franchise, self.rng)
        self._make_room()

    def _make_room(self) -> None:
        """Bring ``prior`` up to date, with a free number for the next new dish."""
        if self.totals.all():
            self._check_room(len(self.prior))
            self.prior = np.zeros(min(len(self.prior) * 5 // 4 + 1, self._most_topics))
            self.franchise = with_capacity(self.franchise, len(self.prior))
        self.fresh = set_prior(self.franchise, self.prior)

    def sweep(self) -> None:
        """Resample the tokens' tables, then the tables' dishes, then the concentrations."""
        self.reseat_tokens()
        self.redish_tables()
        self._resample_concentrations(int(self.franchise.restaurants.totals[TOP]["customers"]))
        self.franchise.restaurants.levels["concentration"] = self.gamma, self.alpha
        self._make_room()

    def reseat_tokens(self) -> None:
        """Let each token choose a table, and with it a topic."""
        chances, token = draw_chances(self.state, self.rng), 0
        while token < len(self.state.words):
            document = make_document(self.prior)
            token = reseat_tokens(
                self.state, self.franchise, document, self.eta, chances, token, self.rng
            )
            self._make_room()

    def redish_tables(self) -> None:
        """Let each table choose a topic for all its tokens."""
        state, rng = self.state, self.rng
        # The franchise keeps the tables' sizes, but not who sits where. Every way to deal a
        # document's tokens of one topic to its tables is equally likely, so deal them at random.
        documents = np.repeat(np.arange(len(self.lengths)), self.lengths)
        shuffled = rng.permutation(len(documents))
        keys = (documents * len(self.prior) + state.topics)[shuffled]
        tokens = shuffled[np.argsort(keys, kind="stable")]
        # The order of the visits must not depend on the dishes.
        tables = rng.permutation(clear_tables(state, self.franchise, tokens, rng))
        while len(tables):
            done = redish_tables(state, self.franchise, tables, tokens, self.eta, rng)
            tables = tables[done:]
            self._make_room()

    def log_joint(self) -> float:
        """Return the log probability of the words and of the seating of the whole franchise."""
        return log_seating_probability(self.franchise.restaurants) + self.log_words()
