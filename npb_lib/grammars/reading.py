"""Reading trees in the Penn Treebank's bracketed format (chapter 13)."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from nltk import Tree

from npb_lib._core.text import read_text
from npb_lib.grammars._brackets import parse_brackets, protect
from npb_lib.grammars.binarisation import bottom_up
from npb_lib.grammars.writing import ParseTree

#: The label given to a root that has none.
ROOT = "ROOT"
#: The tag of a trace: a place where the annotators mark something that is not pronounced.
TRACE = "-NONE-"

#: Between trees there may be blank space, and the comments and markup that treebanks have.
_BETWEEN = re.compile(r"(?:\s+|[*#%;][^\r\n]*|<[^>\n]*>)*")
_BRACKET = re.compile(r"[()]")
_NEW_TREE = re.compile(r"\n\(\s*\(")
_CATEGORY = re.compile(r"-.*|.[^-=]*", re.DOTALL)


def read_treebank(path: str | os.PathLike[str], *, clean: bool = True) -> list[Tree]:
    """Return the trees of a UTF-8 file, or of every file in a folder in order of name.

    They are read as :func:`read_trees` describes.
    """
    path = Path(path)
    if path.is_dir():
        files = sorted(entry for entry in path.iterdir() if not entry.name.startswith("."))
        return [tree for file in files for tree in read_treebank(file, clean=clean)]
    return read_trees(read_text(path), source=str(path), clean=clean)


def read_trees(text: str, source: str = "the text", *, clean: bool = True) -> list[Tree]:
    """Return the bracketed trees in some text.

    Parameters
    ----------
    text
        Trees, which may each run over many lines. Comments and markup between them are skipped.
    source
        What an error calls the text. It also gives the line.
    clean
        Whether to cut function tags and indices from labels, drop traces along with any node that
        they leave empty, and call an unlabelled root ``ROOT``.

    Examples
    --------
    >>> print(*read_trees("( (S (NP-SBJ (-NONE- *)) (VP=2 (VB Go))) (. !) )"))
    (ROOT (S (VP (VB Go))) (. !))
    """
    if not isinstance(text, str):
        raise TypeError(f"text must be a string, not {text!r:.50}. For a file, use read_treebank.")
    text, trees, start = protect(text), [], 0
    try:
        while (start := _skip_to_tree(text, start)) < len(text):
            end = _end_of_tree(text, start)
            trees.append(parse_brackets(text[start:end], ParseTree))
            start = end
    except ValueError as error:
        line = text.count("\n", 0, start) + 1
        raise ValueError(f"{source}, line {line}: {error}") from None
    return drop_traces(map(_relabelled, trees)) if clean else trees


def drop_traces(trees: Iterable[Tree]) -> list[Tree]:
    """Cut out each trace, and any node that it leaves empty. Return the trees that have words."""
    trees = list(trees)
    for tree in trees:
        for node in bottom_up(tree):
            kept = [child for child in node if isinstance(child, str) or len(child)]
            node[:] = [] if node.label() == TRACE else kept
    return list(filter(None, trees))


def category(label: str) -> str:
    """Return a label without its function tags and indices.

    >>> category("NP-SBJ=1"), category("-LRB-")
    ('NP', '-LRB-')
    """
    match = _CATEGORY.match(label)
    return match.group() if match else label


def _skip_to_tree(text: str, start: int) -> int:
    between = _BETWEEN.match(text, start)
    return between.end() if between else start


def _end_of_tree(text: str, start: int) -> int:
    """Find where to cut, since nltk parses one tree at a time."""
    if text[start] != "(":
        raise ValueError(f"{text[start : start + 30].split()[0]!r} stands outside any tree.")
    depth = 0
    for bracket in _BRACKET.finditer(text, start):
        depth += 1 if bracket[0] == "(" else -1
        if depth == 0:
            if _NEW_TREE.search(text, start + 2, bracket.end()):
                break
            return bracket.end()
    raise ValueError("this tree is not closed.")


def _relabelled(tree: Tree) -> Tree:
    for node in bottom_up(tree):
        node.set_label(category(node.label()))
    tree.set_label(tree.label() or ROOT)
    return tree
