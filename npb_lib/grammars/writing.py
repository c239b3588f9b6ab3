"""Writing trees with brackets, so that they can be read back whatever their words (chapter 13).

A bracket or a space within a word is written as in HTML: ``&#40;``, ``&#41;``, ``&#32;``.
:func:`~npb_lib.grammars.reading.read_trees` restores the word. nltk reads the same tree, with that
spelling in the word. Every other word, ``-LRB-`` among them, is written as it is.
"""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from nltk import Tree

from npb_lib.grammars._arguments import check_trees
from npb_lib.grammars._brackets import escape


class ParseTree(Tree):
    """An ``nltk.Tree`` that can be read back from what it prints. Parsers and readers return these.

    >>> print(ParseTree("NP", [Tree("SYM", [":-)"])]))
    (NP (SYM :-&#41;))
    """

    def __eq__(self, other: object) -> bool:
        same_label = isinstance(other, Tree) and self.label() == other.label()
        return same_label and list.__eq__(self, other)

    def pformat(self, *arguments: Any, **options: Any) -> str:
        """Return the tree as bracketed text. The arguments are those of ``nltk.Tree.pformat``."""
        tree = Tree.convert(self) if "parens" in options else _escaped(self)
        return tree.pformat(*arguments, **options)


def write_trees(trees: Iterable[Tree]) -> str:
    """Return some trees as bracketed text, one to a line."""
    lines = (_escaped(tree).pformat(margin=10**9) for tree in check_trees("trees", trees))
    return "".join(line + "\n" for line in lines)


def write_treebank(trees: Iterable[Tree], path: str | os.PathLike[str]) -> None:
    """Write some trees to a UTF-8 file, one to a line."""
    Path(path).write_bytes(write_trees(trees).encode())


def _escaped(tree: Tree) -> Tree:
    copy = Tree(tree.label(), [])
    waiting = [(tree, copy)]
    while waiting:
        node, twin = waiting.pop()
        for child in node:
            if isinstance(child, Tree):
                twin.append(Tree(child.label(), []))
                waiting.append((child, twin[-1]))
            else:
                twin.append(escape(child) if isinstance(child, str) else child)
        # An empty label is left out, as in the Penn Treebank, unless a word would take its place.
        if node.label() != "" or (node and not isinstance(node[0], Tree)):
            twin.set_label(escape(str(node.label())))
    return copy
