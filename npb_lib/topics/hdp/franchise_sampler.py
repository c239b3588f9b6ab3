"""A chain that makes the franchise sampler's two moves, for every token and table (chapter 8).

A compiled loop cannot enlarge the menu. So each stops when the menu is full, and says how far it
got.
"""

import numpy as np

from npb_lib.compiled import jit, lean
from npb_lib.franchise import ROOT, Franchise, make_franchise, seat_customer, with_capacity
from npb_lib.restaurant import log_seating_probability
from npb_lib.topics._counts import State
from npb_lib.topics._document import Document, close_document, open_document
from npb_lib.topics._visits import draw_for_tokens, uniform
from npb_lib.topics.hdp._tables import (
    TOP,
    Table,
    clear_tables,
    deal_tokens,
    is_full,
    restore_table,
    topic_of,
    update_pseudocounts,
)
from npb_lib.topics.hdp.franchise_moves import move_table, move_token
from npb_lib.topics.hdp.sampler import TOO_MANY_TOPICS, HDPSampler


class FranchiseSampler(HDPSampler):
    """Keeps each token's topic and the tables. The global weights are integrated out."""

    def _start(self, n_topics: int) -> None:
        parents = [ROOT] + [TOP] * len(self.lengths)
        n_tokens = len(self.state.words)
        self.franchise = make_franchise(parents, n_topics, n_tokens, [self.gamma, self.alpha])
        _seat_all(self.state, self.franchise, self.rng)
        self._refresh_menu()

    def sweep(self) -> None:
        """Resample the tokens' tables, then the tables' dishes, then the concentrations."""
        self.move_tokens()
        self.move_tables()
        self.draw_concentrations(int(self.franchise.restaurants.totals[TOP]["customers"]))
        self.franchise.restaurants.levels["concentration"] = self.gamma, self.alpha
        self._refresh_menu()

    def move_tokens(self) -> None:
        """Let each token choose a table, and with it a topic."""
        draws, done = draw_for_tokens(self.state, self.rng), 0
        while done < len(self.state.words):
            done = _move_tokens(self.state, self._document, self.franchise, draws, done, self.rng)
            self._refresh_menu()

    def move_tables(self) -> None:
        """Let each table choose a topic for all its tokens."""
        state, rng = self.state, self.rng
        tokens = deal_tokens(state, self.franchise.n_dishes, rng)
        # The order of the visits must not depend on the dishes.
        tables = rng.permutation(clear_tables(state, self.franchise, tokens, rng))
        while len(tables):
            tables = tables[_move_tables(state, self.franchise, tables, tokens, self.eta, rng) :]
            self._refresh_menu()

    def _refresh_menu(self) -> None:
        """Bring ``prior`` up to date, with a free number for the next new dish."""
        n_dishes, most = self.franchise.n_dishes, len(self._document.prior)
        if is_full(self.franchise):
            if n_dishes == most:
                raise ValueError(TOO_MANY_TOPICS)
            self.franchise = with_capacity(self.franchise, min(n_dishes * 5 // 4 + 1, most))
        update_pseudocounts(self.state, self._document, self.franchise)

    def log_joint(self) -> float:
        """Return the log probability of the words and of the seating of the whole franchise."""
        return log_seating_probability(self.franchise.restaurants) + self.log_words()


@lean
def _seat_all(state: State, franchise: Franchise, rng: np.random.Generator) -> None:
    for j in range(len(state.offsets) - 1):
        for i in range(state.offsets[j], state.offsets[j + 1]):
            seat_customer(franchise, j + 1, topic_of(state, i), 0.0, rng)


@lean
def _move_tokens(
    state: State,
    document: Document,
    franchise: Franchise,
    draws: np.ndarray,
    done: int,
    rng: np.random.Generator,
) -> int:
    for j in range(len(state.offsets) - 1):
        if done < state.offsets[j + 1] and not is_full(franchise):
            open_document(state, document, j)
            while done < state.offsets[j + 1] and not is_full(franchise):
                move_token(state, document, franchise, j + 1, done, uniform(draws, done), rng)
                done += 1
            close_document(state, document, j)
    return done


@jit
def _move_tables(
    state: State,
    franchise: Franchise,
    tables: np.ndarray,
    tokens: np.ndarray,
    eta: float,
    rng: np.random.Generator,
) -> int:
    repeats, weights, done = np.zeros(len(state.by_word.end)), np.zeros(franchise.n_dishes), 0
    while done < len(tables) and not is_full(franchise):
        table = Table(tables[done, 0], tokens[tables[done, 1] : tables[done, 2]], eta, repeats)
        restore_table(franchise, table, move_table(state, franchise, table, weights, rng))
        done += 1
    return done
