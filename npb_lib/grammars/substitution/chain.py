"""A Markov chain over the derivations of a treebank, and over the hyperparameters."""

import numpy as np

from npb_lib._core.slots import make_slots
from npb_lib._core.validation import Seed, as_rng, check_choice, check_number, check_positive
from npb_lib.grammars.structures import NONE
from npb_lib.grammars.substitution.blocked import blocked_sweep
from npb_lib.grammars.substitution.fragments import Address
from npb_lib.grammars.substitution.local import local_sweep
from npb_lib.grammars.substitution.pieces import PIECE
from npb_lib.grammars.substitution.state import NODE, State, put_in, rehang
from npb_lib.grammars.treebank import Treebank
from npb_lib.restaurant import log_seating_probability, make_restaurants, resample_hyperparameters

SAMPLERS = {"blocked": blocked_sweep, "local": local_sweep}


class Chain:
    """The state of a sampler, with a derivation for each tree.

    Parameters
    ----------
    treebank
        The base distribution uses the relative frequencies of its rules.
    discount, strength, stop
        A number that every label shares, or None to learn one for each label, with a Beta(1, 1),
        Gamma(1, 1) and Beta(1, 1) prior.
    start
        The probability that a node starts out cut: 1 for single rules, 0 for whole trees.

    Examples
    --------
    >>> from nltk import Tree
    >>> chain = Chain(Treebank([Tree.fromstring("(S (N dogs) (V bark))")]), start=1)
    >>> chain.cuts(0) == {(0,), (1,)}
    True
    >>> 0 <= chain.sweep("blocked") <= 1
    True
    """

    def __init__(
        self,
        treebank: Treebank,
        *,
        discount: float | None = None,
        strength: float | None = None,
        stop: float | None = None,
        start: float = 0.5,
        random_state: Seed = None,
    ) -> None:
        if stop is not None and not 0 < check_number("stop", stop) < 1:
            raise ValueError(f"stop must be greater than 0 and less than 1, not {stop}.")
        self.rng = as_rng(random_state)
        self._discount_prior = (1.0, 1.0) if discount is None else None
        self._strength_prior = (1.0, 1.0) if strength is None else None
        self._learns_stop = stop is None
        self.treebank, self.labels = treebank, treebank.labels
        nodes = _parents_first(treebank)
        roots = nodes["parent"] == NONE
        nodes["cut"] = roots | (self.rng.random(len(nodes)) < check_number("start", start, 0, 1))
        starts = np.append(np.flatnonzero(roots), len(nodes))
        capacity = len(nodes) + int(np.diff(starts).max())  # one tree may have two derivations
        restaurants = make_restaurants(
            np.arange(len(self.labels)),
            n_slots=capacity + 1,
            max_customers=len(nodes),
            discount=0.5 if discount is None else discount,
            strength=1.0 if strength is None else check_positive("strength", strength),
        )
        logs = np.empty((2, len(self.labels)))
        pieces = make_slots(capacity, PIECE)
        self.state = State(nodes, starts, pieces, restaurants, logs[0], logs[1])
        self._set_stop(0.5 if stop is None else stop)
        fragments = nodes["piece"][nodes["cut"] == 1]
        put_in(self.state, fragments, np.empty_like(fragments), self.rng)

    def sweep(self, sampler: str = "blocked") -> float:
        """Resample the cuts and then the hyperparameters. Return the share of moves accepted."""
        check_choice("sampler", sampler, SAMPLERS)
        accepted = SAMPLERS[sampler](self.state, self.rng)
        if self._discount_prior or self._strength_prior:
            resample_hyperparameters(
                self.state.restaurants,
                self.rng,
                strength_prior=self._strength_prior,
                discount_prior=self._discount_prior,
            )
        if self._learns_stop:
            self._resample_stop()
        return accepted

    def _resample_stop(self) -> None:
        """Count the frontier and inner nodes of each label, once for each table."""
        nodes, slots = self.state.nodes, self.state.restaurants.slots
        top = np.where(nodes["cut"], np.arange(len(nodes)), nodes["parent"])
        while not np.array_equal(higher := top[top], top):
            top = higher
        below = np.flatnonzero(nodes["parent"] != NONE)
        fragment = nodes["piece"][top[nodes["parent"][below]]]
        share = slots["tables"][fragment] / slots["customers"][fragment]
        kinds = 2 * nodes["label"][below] + nodes["cut"][below]
        inner, frontier = np.bincount(kinds, share, 2 * len(self.labels)).reshape(-1, 2).T
        self._set_stop(self.rng.beta(1 + frontier, 1 + inner))

    def _set_stop(self, stop: float | np.ndarray) -> None:
        self.state.log_stop[:], self.state.log_grow[:] = np.log(stop), np.log1p(-stop)
        rehang(self.state)

    def log_joint(self) -> float:
        """Return the log probability of the derivations and seating, given the hyperparameters."""
        restaurants = self.state.restaurants
        dishes = restaurants.slots["tables"] @ self.state.pieces.entries["log_base"]
        return log_seating_probability(restaurants) + float(dishes)

    def cuts(self, tree: int) -> frozenset[Address]:
        """Return the addresses at which a binarised tree is cut at present."""
        tree = range(len(self.state.starts) - 1)[tree]
        start, end = self.state.starts[tree : tree + 2].tolist()
        addresses: dict[int, Address] = {start: ()}
        found = []
        columns = self.state.nodes[["left", "right", "cut"]][start:end].tolist()
        for index, (left, right, cut) in enumerate(columns, start):
            addresses[left], addresses[right] = (*addresses[index], 0), (*addresses[index], 1)
            if cut and index != start:
                found.append(addresses[index])
        return frozenset(found)


def _parents_first(treebank: Treebank) -> np.ndarray:
    """Return the treebank's nodes as records, with the order reversed inside each tree."""
    forest = treebank.nodes
    sizes = np.diff(forest.roots, prepend=-1)
    mirror = np.repeat(2 * forest.roots + 1 - sizes, sizes) - np.arange(len(forest.rule))
    nodes = np.zeros(len(mirror), NODE)
    nodes["label"], nodes["rule"], nodes["parent"] = forest.label[mirror], forest.rule[mirror], NONE
    nodes["log_rule"] = np.log(treebank.rules.weight[nodes["rule"]])
    for side, children in (("left", forest.left[mirror]), ("right", forest.right[mirror])):
        parents = np.flatnonzero(children != NONE)
        nodes[side] = NONE
        nodes[side][parents] = mirror[children[parents]]
        nodes["parent"][nodes[side][parents]] = parents
    return nodes
