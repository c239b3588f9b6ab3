"""The collapsed Gibbs sampler of an HMM, which redraws one token at a time (chapter 16)."""

import numpy as np

from npb_lib.compiled import inlined, jit
from npb_lib.sampling import draw_index
from npb_lib.tagging._counts import Token, Urns, add_token, count, make_urns, remove_token
from npb_lib.tagging.chain import BOUNDARY, Tables, normalise, random_states
from npb_lib.tagging.joint import log_joint

#: One sample's counts are noisy, so the fitted parameters are from the mean of this many.
N_AVERAGED = 50


@inlined
def resample_token(
    urns: Urns,
    words: np.ndarray,
    states: np.ndarray,
    i: int,
    rng: np.random.Generator,
) -> None:
    """Redraw the state of token ``i``, given all the others."""
    token = Token(before=states[i - 1], word=words[i], after=states[i + 1])
    remove_token(urns, token, states[i])
    for k in range(1, len(urns.weights)):
        urns.weights[k] = state_weight(urns, token, k)
    states[i] = draw_index(urns.weights, rng)
    add_token(urns, token, states[i])


@inlined
def state_weight(urns: Urns, token: Token, k: int) -> float:
    """Return the weight of state ``k`` for a token that has been taken out of the counts."""
    before, word, after = token
    same_move_twice = (before == k) & (k == after)
    enter = urns.moves[before, k] + urns.prior[k]
    leave = urns.moves[k, after] + urns.prior[after] + same_move_twice
    emit = urns.emissions[word, k] + urns.eta
    totals = (urns.sizes[k] + urns.concentration) * (urns.sizes[k] + urns.total_eta)
    return enter * leave * emit / totals


@jit(fastmath=True)
def sweep_tokens(
    urns: Urns,
    words: np.ndarray,
    states: np.ndarray,
    rng: np.random.Generator,
    first: int,
    unused: int,
) -> int:
    """Redraw the tokens from ``first`` on, until one takes the state ``unused``. Return the next.

    A finite HMM has no such state, and passes -1.
    """
    for i in range(first, len(words) - 1):
        if words[i] != BOUNDARY:
            resample_token(urns, words, states, i, rng)
            if states[i] == unused:
                return i + 1
    return len(words)


def mean_parameters(
    words: np.ndarray,
    states: np.ndarray,
    counts: Tables,
    prior: np.ndarray,
    eta: float,
    rng: np.random.Generator,
) -> Tables:
    """Estimate the parameters' posterior mean from a short branch of the chain, on copies."""
    states, urns = states.copy(), make_urns(Tables(*(t.copy() for t in counts)), prior, eta)
    moves, emissions = np.zeros(urns.moves.shape), np.zeros(urns.emissions.shape)
    for _ in range(N_AVERAGED):
        sweep_tokens(urns, words, states, rng, 1, -1)
        moves += urns.moves
        emissions += urns.emissions
    return normalise(Tables(moves / N_AVERAGED, emissions / N_AVERAGED), prior, eta)


class CollapsedGibbs:
    """A chain over the states of a finite HMM, from a random start."""

    def __init__(
        self,
        words: np.ndarray,
        n_states: int,
        pseudocount: float,
        eta: float,
        rng: np.random.Generator,
    ) -> None:
        self.words, self.eta, self.rng = words, eta, rng
        self.prior = np.full(n_states + 1, float(pseudocount))
        self.states = random_states(words, n_states, rng)
        self.counts = count(words, self.states, int(words.max()), n_states)

    def sweep(self) -> float:
        """Redraw every token. Return the log probability of the words and their states."""
        urns = make_urns(self.counts, self.prior, self.eta)
        sweep_tokens(urns, self.words, self.states, self.rng, 1, -1)
        return log_joint(self.words, self.states, self.counts, self.prior, self.eta)

    def parameters(self) -> Tables:
        """Return an estimate of the parameters' posterior mean."""
        return mean_parameters(self.words, self.states, self.counts, self.prior, self.eta, self.rng)
