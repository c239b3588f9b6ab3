"""Splitting one state of the infinite HMM in two, and merging two in one (chapter 16).

A split uses the sequential allocation of chapter 7. The tokens are dealt in the order of the text,
so the state before each one is already settled.
"""

import math
from typing import NamedTuple

import numpy as np

from npb_lib.compiled import lean
from npb_lib.tagging._counts import count
from npb_lib.tagging.chain import Tables
from npb_lib.tagging.joint import log_joint


class Tagging(NamedTuple):
    """Each position's state, the counts, and the global weights, of which the last is unused."""

    states: np.ndarray
    counts: Tables
    beta: np.ndarray


class Model(NamedTuple):
    """What the move holds fixed. ``tokens`` are the positions of ``words`` but the boundaries."""

    words: np.ndarray
    tokens: np.ndarray
    alpha: float
    gamma: float
    eta: float

    def tagging(self, states: np.ndarray, beta: np.ndarray) -> Tagging:
        """Return these states and weights with their counts."""
        counts = count(self.words, states, int(self.words.max()), len(beta) - 1)
        return Tagging(states, counts, beta)

    def log_joint(self, tagging: Tagging) -> float:
        """Return the log probability of the words and the states, given the global weights."""
        states, counts, beta = tagging
        return log_joint(self.words, states, counts, self.alpha * beta, self.eta)


def split_or_merge(
    model: Model,
    old: Tagging,
    eager: bool,
    rng: np.random.Generator,
) -> Tagging:
    """Return the tagging after one Metropolis-Hastings move."""
    anchors = rng.choice(model.tokens, 2, replace=False)
    splits = old.states[anchors[0]] == old.states[anchors[1]]
    if splits:
        new, log_q = propose_split(model, old, anchors, rng)
        log_c = log_weight_factor(model, new, anchors) - log_q
    else:
        new, log_q = propose_merge(model, old, anchors, rng)
        log_c = log_q - log_weight_factor(model, old, anchors)
    gain = model.log_joint(new) - model.log_joint(old)
    accepted = -rng.exponential() < gain + log_c
    return new if accepted or (eager and not splits and gain > 0) else old


def propose_split(
    model: Model, old: Tagging, anchors: np.ndarray, rng: np.random.Generator
) -> tuple[Tagging, float]:
    """Give the second anchor a new state. Return the result, and the log chance of its deal."""
    states, state = old.states.copy(), old.states[anchors[0]]
    beta = np.insert(old.beta, -1, rng.random() * old.beta[state])
    beta[state] -= beta[-2]
    states[anchors[1]] = len(beta) - 2
    log_q = deal(model, states, beta, anchors, draw=True, rng=rng)
    return model.tagging(states, beta), log_q


def propose_merge(
    model: Model, old: Tagging, anchors: np.ndarray, rng: np.random.Generator
) -> tuple[Tagging, float]:
    """Unite the anchors' states. Return the result, and the log chance of the deal back."""
    kept, emptied = old.states[anchors]
    beta = old.beta.copy()
    beta[kept], beta[emptied] = beta[kept] + beta[emptied], 0.0
    merged = model.tagging(np.where(old.states == emptied, kept, old.states), beta)
    return merged, deal(model, old.states, old.beta, anchors, draw=False, rng=rng)


def log_weight_factor(model: Model, apart: Tagging, anchors: np.ndarray) -> float:
    """Return what the weights add to the log ratio of a split.

    Each state has the prior density gamma / beta, and the Jacobian is the sum of the two weights.
    """
    weights = apart.beta[apart.states[anchors]]
    return float(np.log(model.gamma) - np.log(weights / weights.sum()).sum())


def deal(
    model: Model,
    states: np.ndarray,
    beta: np.ndarray,
    anchors: np.ndarray,
    draw: bool,
    rng: np.random.Generator,
) -> float:
    """Return the log probability of dealing the tokens of the anchors' states as in ``states``.

    With ``draw``, they are dealt afresh, in place. The anchors keep their states.
    """
    entered, left = np.zeros((2, len(beta), 2))
    sides = _Sides(entered, left, np.zeros((model.words.max() + 1, 2)), np.zeros(2), np.zeros(2))
    return _deal(model, states, model.alpha * beta, anchors, sides, draw, rng)


class _Sides(NamedTuple):
    """The counts of the tokens dealt so far. The last axis is for the two states."""

    entered: np.ndarray
    left: np.ndarray
    emitted: np.ndarray
    sizes: np.ndarray
    weights: np.ndarray


@lean
def _deal(
    model: Model,
    states: np.ndarray,
    prior: np.ndarray,
    anchors: np.ndarray,
    sides: _Sides,
    draw: bool,
    rng: np.random.Generator,
) -> float:
    entered, left, emitted, sizes, weights = sides
    pair, total_eta = (states[anchors[0]], states[anchors[1]]), (len(emitted) - 1) * model.eta
    log_probability = 0.0
    for i in range(len(states)):
        if states[i] != pair[0] and states[i] != pair[1]:
            continue
        before, after, word = states[i - 1], states[i + 1], model.words[i]
        onward = prior[after]
        if after == pair[0] or after == pair[1]:  # not dealt yet, so it could be either
            after, onward = pair[0], prior[pair[0]] + prior[pair[1]]
        side = int(states[i] == pair[1])
        if i != anchors[0] and i != anchors[1]:
            for s in range(2):
                weights[s] = entered[before, s] + prior[pair[s]]
                weights[s] *= (left[after, s] + onward) / (sizes[s] + model.alpha)
                weights[s] *= (emitted[word, s] + model.eta) / (sizes[s] + total_eta)
            if draw:
                side = int(rng.random() * (weights[0] + weights[1]) < weights[1])
                states[i] = pair[side]
            log_probability += math.log(weights[side] / (weights[0] + weights[1]))
        entered[before, side] += 1
        left[after, side] += 1
        emitted[word, side] += 1
        sizes[side] += 1
    return log_probability
