"""Rewriting trees so that a chart parser can use their rules, and back again (chapter 13).

Three marks in a label record what was done, so that :func:`unbinarise` can undo it.
"""

from collections.abc import Iterator

from nltk import Tree

from npb_lib._core.validation import check_choice
from npb_lib.grammars.writing import ParseTree

#: ``@NP`` is a node that was added, and is a part of an NP.
ADDED = "@"
#: ``NP↑S`` is an NP whose parent is an S.
PARENT = "↑"
#: ``S›NP`` is an S whose only child is an NP. A treebank merges such nodes to break a cycle.
CHAIN = "›"
#: The deepest nesting that is binarised. Real trees are under 50 deep.
MAX_DEPTH = 200


def binarise(tree: Tree, horizontal: int = 0, vertical: int = 1, branching: str = "right") -> Tree:
    """Return a copy in which each node has one word, one subtree or two subtrees.

    An added node remembers the labels of the last ``horizontal`` children that were split off.
    A phrase is marked with its ``vertical - 1`` nearest ancestors. The added nodes lean to the
    side that ``branching`` names. A word that has siblings gets a node of its own.

    >>> print(binarise(Tree.fromstring("(NP (D the) (A old) (N man))"), horizontal=1))
    (NP (D the) (@NP|D (A old) (N man)))
    """
    check_choice("branching", branching, ("left", "right"))
    step = 1 if branching == "right" else -1

    def rewrite(node: Tree | str, above: tuple[str, ...]) -> Tree:
        if isinstance(node, str):
            return Tree(f"{ADDED}{node!a}", [node])
        label = _checked_label(node, len(above))
        if len(node) == 1 and isinstance(node[0], str):
            return Tree(label, node)
        children = [rewrite(child, (label, *above)) for child in node][::step]
        label = PARENT.join((label, *above[: vertical - 1]))
        while len(children) > 2:
            done = children[:-2][-horizontal:] if horizontal else []
            name = "|".join([ADDED + label, *(c.label().partition(PARENT)[0] for c in done)])
            children[-2:] = [Tree(name, children[-2:][::step])]
        return Tree(label, children[::step])

    return rewrite(tree, ())


def unbinarise(tree: Tree) -> Tree:
    """Undo :func:`binarise`, and part any nodes that were merged."""
    pieces: dict[int, list[Tree | str]] = {}
    for node in bottom_up(tree):
        parts = [p for c in node for p in ([c] if isinstance(c, str) else pieces[id(c)])]
        for label in reversed(node.label().split(CHAIN)):
            if not label.startswith(ADDED):
                parts = [ParseTree(label.partition(PARENT)[0], parts)]
        pieces[id(node)] = parts
    (whole,) = pieces[id(tree)]
    return whole


def bottom_up(tree: Tree) -> Iterator[Tree]:
    """Yield the nodes of a tree from left to right, each after its children."""
    nodes, waiting = [], [tree]
    while waiting:
        nodes.append(waiting.pop())
        waiting += [child for child in nodes[-1] if not isinstance(child, str)]
    return reversed(nodes)


def _checked_label(node: Tree, depth: int) -> str:
    if not isinstance(node, Tree) or not isinstance(label := node.label(), str):
        raise TypeError(f"The labels and words of a tree must be strings, but found {node!r}.")
    if not node:
        raise ValueError(f"The node {label!r} has no children.")
    if not all(child for child in node if isinstance(child, str)):
        raise ValueError(f"A word under {label!r} is the empty string.")
    if label.startswith(ADDED) or PARENT in label or CHAIN in label:
        raise ValueError(f"Rename {label!r}: {ADDED}, {PARENT} and {CHAIN} mark binarised labels.")
    if depth >= MAX_DEPTH:
        raise ValueError(f"A tree is nested more than {MAX_DEPTH} deep.")
    return label
