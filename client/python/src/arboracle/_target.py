"""Targets, their symbols, and trees over those."""

from __future__ import annotations

import io
import threading
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from itertools import repeat
from typing import ClassVar
from weakref import WeakValueDictionary

from ._syntax import EMPTY, write_name, write_term
from .v1 import teacher_pb2 as wire

_SHOWN_CHARACTERS = 10_000
_TERM_CHARACTERS = 4 << 20
_EPOCH = datetime.fromtimestamp(0, timezone.utc)
_LAST_SECOND = 253_402_300_799
"""The end of the year 9999, where `datetime` ends."""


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
    dimension: int = field(default=2, repr=False)
    """That of its target."""

    def __hash__(self) -> int:
        # Each new tree hashes its symbol, and hashing every field would take much of that time.
        return hash(self.name) ^ self.number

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
        if len(children) != symbol.rank or not all(map(isinstance, children, repeat(Tree))):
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

    def term(self) -> str:
        """The text that `run.parse` and the command line read. It is refused for a huge tree."""
        text = self._text(_TERM_CHARACTERS)
        if len(text) > _TERM_CHARACTERS:
            raise ValueError(f"the term has more than {_TERM_CHARACTERS} characters")
        return text

    def __repr__(self) -> str:
        """The term, such as `f(a,b)`, cut short if it is long."""
        text = self._text(_SHOWN_CHARACTERS)
        return text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "..."

    def _text(self, most: int) -> str:
        """The term, or a start of it that is longer than `most`."""
        if self.symbol.dimension == 1:
            return ",".join(write_atom(node.symbol) for node in self.subtrees()[1:]) or EMPTY
        text = io.StringIO()
        for piece in write_term(self, self.symbol.dimension, _describe):
            text.write(piece)
            if text.tell() > most:
                break
        return text.getvalue()


def _describe(tree: Tree) -> tuple[str, str, tuple[Tree, ...]]:
    return write_atom(tree.symbol), tree.symbol.shape, tree.children


def write_atom(symbol: Symbol) -> str:
    """A symbol's name and marks."""
    name = write_name(symbol.name) if symbol.name or symbol.rank else EMPTY
    return name + "".join(f"^{mark}" for mark in symbol.marks)


def number_subtrees(tree: Tree, numbers: dict[Tree, int]) -> int:
    """Gives the next numbers to those subtrees that have none, children first, and returns the tree's."""
    path = [(tree, iter(tree.children))]
    while path:
        for child in path[-1][1]:
            if child not in numbers:
                path.append((child, iter(child.children)))
                break
        else:
            numbers.setdefault(path.pop()[0], len(numbers))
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
    policy: str = "smallest"
    """How counterexamples are chosen: `smallest` or `random`."""
    opens: datetime | None = None
    closes: datetime | None = None
    """When it stops taking new queries from the caller."""
    credit: bool = False
    """Whether `finish` gives a wrong hypothesis partial credit."""

    def symbol(self, name: str, rank: int | None = None) -> Symbol:
        """The one symbol with this name, and this rank if it is given."""
        found = [symbol for symbol in self.symbols if symbol.name == name and rank in (None, symbol.rank)]
        if len(found) != 1:
            raise ValueError(f"{self.name} has {len(found)} such symbols {name!r}: pick one of `symbols`")
        return found[0]


def read_target(target: wire.Target) -> Target:
    symbols, dimension = enumerate(target.alphabet.symbols), target.alphabet.dimension
    return Target(
        name=target.name,
        description=target.description,
        dimension=dimension,
        symbols=tuple(Symbol(n, s.name, s.rank, s.shape, tuple(s.marks), dimension) for n, s in symbols),
        sources=frozenset(wire.Source.Name(s).removeprefix("SOURCE_").lower() for s in target.sources),
        eq_cost=target.eq_cost,
        budget=target.budget if target.HasField("budget") else None,
        ranked=target.ranked,
        states=target.states if target.HasField("states") else None,
        policy=wire.Policy.Name(target.policy).removeprefix("POLICY_").lower(),
        opens=_time(target.opens) if target.HasField("opens") else None,
        closes=_time(target.closes) if target.HasField("closes") else None,
        credit=target.credit,
    )


def _time(seconds: int) -> datetime:
    return _EPOCH + timedelta(seconds=min(max(seconds, 0), _LAST_SECOND))
