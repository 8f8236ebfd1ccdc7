"""Targets, their symbols, and trees over those."""

from __future__ import annotations

import threading
from dataclasses import dataclass, field
from typing import ClassVar
from weakref import WeakValueDictionary

from .v1 import teacher_pb2 as wire

_SHOWN_CHARACTERS = 10_000


@dataclass(frozen=True)
class Symbol:
    """A symbol of a target. Call it with its children to make a tree: `f(a(), b())`."""

    number: int = field(repr=False)
    name: str
    rank: int
    shape: str
    """The structure of the children, such as `.,.`."""
    marks: tuple[int, ...]
    """The dimensions for whose yield the symbol is a foot."""

    def __call__(self, *children: Tree) -> Tree:
        return Tree(self, children)


class Tree:
    """A symbol over children. Equal trees are one object, so comparing and hashing never unfold them."""

    __slots__ = ("__weakref__", "children", "symbol")
    _all: ClassVar[WeakValueDictionary[tuple[Symbol, tuple[Tree, ...]], Tree]] = WeakValueDictionary()
    _lock = threading.Lock()
    symbol: Symbol
    children: tuple[Tree, ...]

    def __new__(cls, symbol: Symbol, children: tuple[Tree, ...] = ()) -> Tree:
        if len(children) != symbol.rank or not all(isinstance(child, Tree) for child in children):
            raise ValueError(f"{symbol.name!r} takes {symbol.rank} trees, but got {children!r}")
        tree = super().__new__(cls)
        tree.symbol, tree.children = symbol, children
        with cls._lock:
            return cls._all.setdefault((symbol, children), tree)

    def __reduce__(self) -> tuple[type[Tree], tuple[Symbol, tuple[Tree, ...]]]:
        return Tree, (self.symbol, self.children)

    def subtrees(self) -> list[Tree]:
        """The distinct subtrees, children before parents, ending with the tree itself."""
        numbers: dict[Tree, int] = {}
        number_subtrees(self, numbers)
        return list(numbers)

    def __repr__(self) -> str:
        """Names and children, as in `f(a,b)`, cut short if the tree is huge."""
        text = ""
        todo: list[Tree | str] = [self]
        while todo and len(text) < _SHOWN_CHARACTERS:
            item = todo.pop()
            if isinstance(item, str):
                text += item
                continue
            text += item.symbol.name
            if item.children:
                separated = [part for child in item.children for part in (",", child)]
                todo += reversed(["(", *separated[1:], ")"])
        return text + "..." if todo else text


def number_subtrees(tree: Tree, numbers: dict[Tree, int]) -> int:
    """Gives the next numbers to those subtrees that have none, children first, and returns the tree's."""
    todo = [tree]
    while todo:
        missing = [child for child in todo[-1].children if child not in numbers]
        if missing:
            todo += reversed(missing)
        else:
            numbers.setdefault(todo.pop(), len(numbers))
    return numbers[tree]


@dataclass(frozen=True)
class Target:
    """What a learner may know about a target."""

    name: str
    description: str
    dimension: int
    """1 for words, 2 for ordinary trees, and so on."""
    symbols: tuple[Symbol, ...] = field(repr=False)
    """In dimension 1, the first is the nameless leaf over which every word is a chain."""
    sources: frozenset[str]
    """Some of `mq`, `eq`, `positive` and `negative`."""
    eq_cost: int
    budget: int | None
    ranked: bool
    states: int | None
    """The size of the minimal automaton, if the host publishes it."""

    def symbol(self, name: str, rank: int | None = None) -> Symbol:
        """The one symbol with this name, and this rank if it is given."""
        found = [symbol for symbol in self.symbols if symbol.name == name and rank in (None, symbol.rank)]
        if len(found) != 1:
            raise ValueError(f"{self.name} has {len(found)} such symbols {name!r}: pick one of `symbols`")
        return found[0]


def read_target(target: wire.Target) -> Target:
    symbols = enumerate(target.alphabet.symbols)
    return Target(
        name=target.name,
        description=target.description,
        dimension=target.alphabet.dimension,
        symbols=tuple(Symbol(number, s.name, s.rank, s.shape, tuple(s.marks)) for number, s in symbols),
        sources=frozenset(wire.Source.Name(s).removeprefix("SOURCE_").lower() for s in target.sources),
        eq_cost=target.eq_cost,
        budget=target.budget if target.HasField("budget") else None,
        ranked=target.ranked,
        states=target.states if target.HasField("states") else None,
    )
