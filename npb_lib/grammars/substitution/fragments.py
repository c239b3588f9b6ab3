"""Elementary trees and derivations, as plain tuples, for examples small enough to read.

A tree is ``(label, child, ...)`` and a word is a string. In a *fragment*, or elementary tree, a
label with no children is a frontier node: ``("VP", ("V", "saw"), ("NP",))``. A node's *address*
lists the children to follow from the root, counting from 0. A derivation of a tree is the set of
addresses at which it is cut.
"""

import itertools
import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from npb_lib.grammars._brackets import escape, parse_brackets, protect
from npb_lib.grammars.enumeration import relative_frequencies

if TYPE_CHECKING:
    from nltk import Tree

Fragment = tuple
Address = tuple[int, ...]


def as_fragment(text: str) -> Fragment:
    """Read a tree or a fragment that is written with brackets.

    >>> as_fragment("(VP (V saw) (NP))")
    ('VP', ('V', 'saw'), ('NP',))
    """
    from nltk import Tree  # takes a second to import

    def convert(tree: Tree) -> Fragment:
        if not tree.label():
            raise ValueError(f"Each pair of brackets needs a label, but one has none in {text!r}.")
        return (tree.label(), *(c if isinstance(c, str) else convert(c) for c in tree))

    return convert(parse_brackets(protect(text), Tree))


def as_tree(fragment: Fragment) -> "Tree":
    """Return a tree or a fragment as an ``nltk.Tree``, for fitting or drawing."""
    from nltk import Tree

    return Tree(fragment[0], [c if isinstance(c, str) else as_tree(c) for c in fragment[1:]])


def bracketed(fragment: Fragment | str) -> str:
    """Write a tree or a fragment with brackets, so that :func:`as_fragment` reads it back."""
    if isinstance(fragment, str):
        return escape(fragment)
    return f"({' '.join(map(bracketed, fragment))})"


def nodes(fragment: Fragment, address: Address = ()) -> Iterator[tuple[Address, Fragment]]:
    """Yield each labelled node with its address, parents first and from left to right."""
    yield address, fragment
    for index, child in enumerate(fragment[1:]):
        if not isinstance(child, str):
            yield from nodes(child, (*address, index))


def rule_at(node: Fragment) -> Fragment:
    """Return the context-free rule at a node, which is a fragment one level deep."""
    return (node[0], *(child if isinstance(child, str) else child[:1] for child in node[1:]))


def rule_probabilities(trees: Iterable[Fragment]) -> dict[Fragment, float]:
    """Return the relative frequency of each rule among those with its label."""
    return relative_frequencies(rule_at(node) for tree in trees for _, node in nodes(tree))


def elementary_trees(tree: Fragment, cuts: Collection[Address]) -> list[Fragment]:
    """Return the fragments into which ``cuts`` divide a tree, in the order of their roots.

    >>> elementary_trees(("S", ("N", "dogs"), ("V", "bark")), {(0,)})
    [('S', ('N',), ('V', 'bark')), ('N', 'dogs')]
    """
    found = dict(nodes(tree))
    if strays := [address for address in cuts if not address or address not in found]:
        raise ValueError(f"The tree has no labelled node below its root at {strays[0]}.")
    hanging: dict[Address, Fragment] = {}
    for address, (label, *children) in reversed(found.items()):
        for index, child in enumerate(children):
            below = (*address, index)
            children[index] = child[:1] if below in cuts else hanging.get(below, child)
        hanging[address] = (label, *children)
    return [hanging[address] for address in sorted({(), *cuts})]


def derivations(tree: Fragment) -> Iterator[frozenset[Address]]:
    """Yield every set of cuts. There are two choices for each labelled node below the root."""
    _, *sites = (address for address, _ in nodes(tree))
    for choices in itertools.product([False, True], repeat=len(sites)):
        yield frozenset(itertools.compress(sites, choices))


def log_base(
    fragment: Fragment, rules: Mapping[Fragment, float], stop: Mapping[str, float]
) -> float:
    """Return the log probability of growing a fragment from its root's label.

    ``rules`` gives each rule's probability, and ``stop`` the probability that a node with a given
    label is left on the frontier.
    """
    total = 0.0
    for address, node in nodes(fragment):
        if len(node) == 1:
            chance = stop[node[0]]
        else:
            chance = rules.get(rule_at(node), 0) * (1 - stop[node[0]] if address else 1)
        total += math.log(chance) if chance else -math.inf
    return total


def log_joint(
    fragments: Iterable[Fragment],
    rules: Mapping[Fragment, float],
    stop: Mapping[str, float],
    alpha: float,
) -> float:
    """Return the log probability of a sequence of fragments, with a discount of 0."""
    counts = Counter(fragments)
    total = 0.0
    for fragment, count in counts.items():
        log_weight = math.log(alpha) + log_base(fragment, rules, stop)
        total += log_weight + math.lgamma(math.exp(log_weight) + count)
        total -= math.lgamma(math.exp(log_weight) + 1)
    for count in Counter(fragment[0] for fragment in counts.elements()).values():
        total -= math.lgamma(alpha + count) - math.lgamma(alpha)
    return total


def tree_probability(tree: Fragment, grammar: Mapping[Fragment, float]) -> float:
    """Return the total probability of a tree's derivations, given each fragment's probability."""
    inside: dict[Address, float] = {}
    found = dict(nodes(tree))
    for address in reversed(found):
        inside[address] = 0.0
        for fragment, probability in grammar.items():
            for offset, part in nodes(fragment, address):
                if offset not in found or part[0] != found[offset][0]:
                    break
                if len(part) == 1:
                    probability *= inside[offset]
                elif rule_at(part) != rule_at(found[offset]):
                    break
            else:
                inside[address] += probability
    return inside[()]
