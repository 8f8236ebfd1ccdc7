"""Reading terms over a target's symbols."""

import re
from collections.abc import Sequence

from ._syntax import BRACKETED, EMPTY, QUOTED, Node, Shape, read_name, read_nodes, read_shape, read_structure
from ._target import Symbol, Target, Tree

_LETTER = re.compile(rf'\s*({QUOTED}|{BRACKETED}|[^\s,"][^\s,]*)\s*(?:,(?=\s*\S))?')
_CHARACTER = re.compile(rf'\s*({QUOTED}|[^\s,"])\s*(?:,(?=\s*\S))?')


class TermReader:
    """Reads the terms of one target."""

    def __init__(self, target: Target) -> None:
        self._target = target
        self._has_characters = all(len(symbol.name) <= 1 for symbol in target.symbols)
        self._namesakes: dict[tuple[str, tuple[int, ...], int], list[Symbol]] = {}
        for symbol in target.symbols:
            self._namesakes.setdefault((symbol.name, symbol.marks, symbol.rank), []).append(symbol)

    def letters(self, text: str) -> list[Symbol]:
        """The letters of a word. If each letter is one character, they need no commas or blanks."""
        pattern = _CHARACTER if self._has_characters else _LETTER
        letters, offset, text = [], 0, text.rstrip()
        while offset < len(text):
            found = pattern.match(text, offset)
            if not found:
                raise ValueError(f"expected a letter at column {offset + 1}")
            if found[1] not in (EMPTY, '""'):
                letters.append(self._symbol(Node(found[1], ()), 1, None))
            offset = found.end()
        return letters

    def tree(self, text: str) -> Tree:
        dimension = self._target.dimension
        if dimension == 1:
            tree = self._target.symbols[0]()
            for letter in self.letters(text):
                tree = letter(tree)
            return tree
        nodes = read_nodes(text, dimension)
        trees: dict[int, Tree] = {}
        # A node's children come after it in the text.
        for position, node in reversed(list(enumerate(nodes))):
            children, shape = self._children(nodes, node)
            trees[position] = self._symbol(node, len(children), shape)(*map(trees.pop, children))
        if len(trees) > 1:
            raise ValueError(f"in dimension {dimension}, children are written `({dimension}: …)` or `[…]`")
        return trees[0]

    def _children(self, nodes: Sequence[Node], node: Node) -> tuple[list[int], Shape | None]:
        dimension = self._target.dimension
        if dimension not in node.successors:
            return [], ()
        if node.lists_children:
            return read_structure(nodes, node.successors[dimension], 1)[0], None
        return read_structure(nodes, node.successors[dimension], dimension - 1)

    def _symbol(self, node: Node, rank: int, shape: Shape | None) -> Symbol:
        name = "" if node.name == EMPTY and rank == 0 else read_name(node.name)
        namesakes = self._namesakes.get((name, node.marks, rank), [])
        found = [s for s in namesakes if shape is None or shape == read_shape(s.shape, s.dimension)]
        if len(found) > 1:
            raise ValueError(f"square brackets do not tell which {node.name} is meant: write the shape out")
        if not found:
            raise ValueError(f"{self._target.name} has no symbol {node.name} with these marks and children")
        return found[0]
