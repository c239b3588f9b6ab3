"""Reading trees from a seating."""

from collections.abc import Collection, Iterable
from typing import Any

from nltk import Tree

from npb_lib.adaptor_grammars._grammar import Grammar
from npb_lib.adaptor_grammars._seating import Seating, in_use
from npb_lib.grammars.writing import ParseTree

#: A symbol's number and its children, which are None if it produces a terminal.
Node = tuple[int, Any]


class TreeReader:
    """Turns lists of steps into trees. It reads each table's label once."""

    def __init__(self, grammar: Grammar, seating: Seating) -> None:
        steps, tables = in_use(seating)
        self.grammar, self.parents = grammar, grammar.rules["parent"].tolist()
        self.steps = steps[["rule", "table", "next", "n_done"]].tolist()
        self.tables = tables[["adaptor", "label"]].tolist()
        self.nodes: dict[int, Node] = {}

    def tree(self, owner: int, symbols: Iterable, shown: Collection[str | None]) -> Tree:
        """Return an utterance's tree. Nodes that are not ``shown`` give way to their children."""
        top, leaves = Tree("", []), iter(symbols)
        waiting = [(self._node(owner), top)]
        while waiting:
            (symbol, children), parent = waiting.pop()
            if parent is top or self.grammar.names[symbol] in shown:
                parent.append(parent := ParseTree(self.grammar.names[symbol], []))
            if children is None:
                parent.append(next(leaves))
            else:
                waiting += [(child, parent) for child in reversed(children)]
        return top[0]

    def _node(self, table: int) -> Node:
        if table not in self.nodes:
            (adaptor, step), steps = self.tables[table], []
            while step:
                steps.append(self.steps[step])
                step = steps[-1][2]
            node = self._assemble(reversed(steps))
            self.nodes[table] = (adaptor, node[1]) if adaptor >= 0 else node
        return self.nodes[table]

    def _assemble(self, steps: Iterable[tuple]) -> Node:
        """Shift and reduce. ``early`` holds the nodes whose parent's rule is not yet chosen."""
        early: list[Node] = []
        unfinished: list[tuple[Node, tuple[int, ...], list[Node]]] = []
        for rule, table, _, n_done in steps:
            node = self._node(table) if table else (self.parents[rule], None)
            if 0 < rule < len(self.grammar.children):
                node = self.parents[rule], [early.pop() for _ in range(n_done)][::-1]
                if n_done < len(self.grammar.children[rule]):
                    unfinished.append((node, self.grammar.children[rule], early))
                    early = []
                    continue
            while unfinished and not early:
                (_, found), wanted, _ = unfinished[-1]
                if node[0] != wanted[len(found)]:
                    early.append(node)
                    break
                found.append(node)
                if len(found) < len(wanted):
                    break
                node, _, early = unfinished.pop()
            else:
                early.append(node)
        return early[0]
