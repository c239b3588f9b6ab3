"""Checks on the trees and sentences that a user passes in."""

from collections.abc import Iterable, Mapping, Set

from nltk import Tree

#: The longest sentence that is parsed. Time grows with the cube of the length.
MAX_LENGTH = 250


def check_trees(name: str, trees: Iterable[Tree]) -> list[Tree]:
    """Return ``trees`` as a list, if it holds one or more trees in an order, and nothing else."""
    if isinstance(trees, Tree | str | Set | Mapping) or not isinstance(trees, Iterable):
        raise TypeError(f"{name} must be a list of nltk.Tree, not a {type(trees).__name__}.")
    trees = list(trees)
    if not trees:
        raise ValueError(f"{name} is empty: at least one tree is needed.")
    for index, tree in enumerate(trees):
        if not isinstance(tree, Tree):
            kind = type(tree).__name__
            raise TypeError(f"{name}[{index}] is a {kind}, not an nltk.Tree. See read_trees.")
    return trees


def check_sentence(tokens: Iterable[str], name: str = "the sentence") -> list[str]:
    """Return ``tokens`` as a list, if it holds from 1 to ``MAX_LENGTH`` strings in an order."""
    if isinstance(tokens, str | Set | Mapping) or not isinstance(tokens, Iterable):
        raise TypeError(
            f"Give {name} as a list of tokens, for example 'the dog barks'.split(), "
            f"not as a {type(tokens).__name__}."
        )
    tokens = list(tokens)
    if not all(isinstance(token, str) for token in tokens):
        raise TypeError(f"Each token of {name} must be a string. For a tree, pass tree.leaves().")
    if not 1 <= len(tokens) <= MAX_LENGTH:
        raise ValueError(f"There must be 1 to {MAX_LENGTH} tokens in {name}, not {len(tokens)}.")
    return [str(token) for token in tokens]  # not NumPy's strings
