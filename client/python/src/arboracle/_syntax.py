"""The syntax of terms and shapes, in any dimension. It knows no alphabet, and never recurses on a tree.

A node has at most one successor in each dimension: `,b` is that in dimension 1, `(b)` in 2, `(3: b)` in 3.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TypeVar

Item = TypeVar("Item")

Shape = tuple[tuple[tuple[int, int], ...], ...]
"""For each of a node's children, in level order: the dimension and the position of each of its successors."""

EMPTY = "ε"
QUOTED = r'"(?:[^"\\]|\\.)*"'
BRACKETED = r'\[[^][\x00-\x1f\x7f-\x9f"]*\]'
_BARE = re.compile(rf'{BRACKETED}|(?:(?!->)[^][(),;:^"→\s\x00-\x1f\x7f-\x9f])+')
# A comment must take its line's end. Otherwise a name would be sought inside it, in exponential time.
_ATOM = re.compile(rf"(?:\s|#.*\n)*(?!#)({QUOTED}|{_BARE.pattern})((?:\^[0-9]+)*)")
_PUNCTUATION = re.compile(r"\[|\s*(?:#.*\n\s*)*(\(\s*\)|\((?:\s*([0-9]+)\s*:)?|[]),]|(?:#.*)?\Z)")


@dataclass
class Node:
    """A node as it was typed."""

    name: str
    """Still with its quotes."""
    marks: tuple[int, ...]
    successors: dict[int, int] = field(default_factory=dict)
    lists_children: bool = False
    """Whether square brackets give its children without their shape."""


def write_name(name: str) -> str:
    """A name that reads back as itself: bare if it can be, else quoted."""
    is_reserved = name in (".", EMPTY, "□") or name.startswith(("#", "\ufeff"))
    return name if _BARE.fullmatch(name) and not is_reserved else json.dumps(name, ensure_ascii=False)


def read_name(text: str) -> str:
    return str(json.loads(text)) if text.startswith('"') else text


def read_nodes(text: str, dimension: int) -> list[Node]:
    """The nodes of a term, in the order of the text. Successors are positions in that list."""
    nodes: list[Node] = []
    brackets: list[tuple[int, str]] = []
    offset = 0
    while atom := _ATOM.match(text, offset):
        owner, offset = len(nodes), atom.end()
        nodes.append(Node(atom[1], tuple(sorted(map(int, atom[2].split("^")[1:])))))
        while found := _PUNCTUATION.match(text, offset):
            mark, offset = found[1] if found[1] is not None else "[", found.end()
            if brackets and mark == brackets[-1][1]:
                owner = brackets.pop()[0]
            elif not (mark.startswith("(") and mark.endswith(")")):
                break
        if not found:
            break
        if mark[:1] in ("", "#") and not brackets:
            return nodes
        step = {",": 1, "[": dimension, "(": int(found[2] or 2)}.get(mark[:1])
        if step is None or step in nodes[owner].successors:
            offset = found.start()
            break
        nodes[owner].successors[step] = len(nodes)
        nodes[owner].lists_children |= mark == "["
        if mark != ",":
            brackets.append((owner, "]" if mark == "[" else ")"))
    raise ValueError(f"the term is not well formed at column {offset + 1}: {text[offset : offset + 20]!r}")


def read_structure(nodes: Sequence[Node], root: int, dimension: int) -> tuple[list[int], Shape]:
    """The structure of this dimension at `root`: its nodes in level order, and its shape."""
    order = _level_order(nodes, root, dimension)
    positions = {node: position for position, node in enumerate(order)}
    links = (sorted(nodes[node].successors.items()) for node in order)
    return order, tuple(tuple((k, positions[to]) for k, to in own if to in positions) for own in links)


def _level_order(nodes: Sequence[Node], root: int, dimension: int) -> list[int]:
    # Each call lowers the dimension, so the size of the tree does not set the depth of the stack.
    order = [root]
    for node in order:
        if dimension > 0 and dimension in nodes[node].successors:
            order.extend(_level_order(nodes, nodes[node].successors[dimension], dimension - 1))
    return order


@lru_cache(maxsize=1024)
def read_shape(text: str, dimension: int) -> Shape:
    """The shape of a symbol's children, in a tree of this dimension."""
    return read_structure(read_nodes(text, dimension - 1), 0, dimension - 1)[1] if text else ()


def write_term(
    root: Item, dimension: int, describe: Callable[[Item], tuple[str, str, Sequence[Item]]]
) -> Iterator[str]:
    """A term in pieces. `describe` gives a node's name and marks as text, its shape and its children."""
    todo: list[str | tuple[Sequence[Item], Shape, int]] = [([root], ((),), 0)]
    while todo:
        step = todo.pop()
        if isinstance(step, str):
            yield step
            continue
        siblings, shape, position = step
        atom, own_shape, children = describe(siblings[position])
        yield atom
        successors = {k: (siblings, shape, to) for k, to in shape[position]}
        if children:
            successors[dimension] = (children, read_shape(own_shape, dimension), 0)
        # Groups are written by rising dimension, and the comma last.
        if 1 in successors:
            todo += (successors.pop(1), ",")
        for k, successor in reversed(successors.items()):
            todo += (")", successor, "(" if k == 2 else f"({k}: ")
