"""Runs on languages of trees, of any dimension."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Generic, TypeVar

from . import _fta
from ._run import Run, write_rules
from ._target import Symbol, Tree, number_subtrees
from .v1 import teacher_pb2 as wire

State = TypeVar("State", bound=Hashable)


@dataclass
class TreeAutomaton(Generic[State]):
    """A deterministic bottom-up automaton. A missing transition rejects. Any hashable value is a state."""

    transitions: Mapping[tuple[Symbol, tuple[State, ...]], State]
    """From a symbol and the states of its children to the state reached."""
    accepting: Collection[State]

    def accepts(self, tree: Tree) -> bool:
        """Whether the tree leads to an accepting state."""
        states: dict[Tree, State] = {}
        for node in tree.subtrees():
            lhs = node.symbol, tuple(states[child] for child in node.children)
            if lhs not in self.transitions:
                return False
            states[node] = self.transitions[lhs]
        return states[tree] in self.accepting

    def save(self, path: str | Path) -> None:
        """Writes an .fta file."""
        _fta.save(path, self.transitions, self.accepting)


class TreeRun(Run[Tree, TreeAutomaton[Any]]):
    """A run whose queries are trees."""

    def parse(self, term: str) -> Tree:
        """The tree that a term such as `f(a,b)` stands for."""
        return self._reader.tree(term)

    def _number(self, symbol: Symbol, children: int) -> int:
        if self.target.symbols[symbol.number : symbol.number + 1] != (symbol,):
            raise ValueError(f"{symbol} comes from another target than {self.target.name}")
        if symbol.rank != children:
            raise ValueError(f"{symbol.name!r} takes {symbol.rank} children, but got {children}")
        return symbol.number

    def _write_queries(self, queries: Sequence[Tree]) -> tuple[wire.Forest, list[int]]:
        positions: dict[Tree, int] = {}
        roots = [number_subtrees(tree, positions) for tree in queries]
        for symbol in {id(node.symbol): node.symbol for node in positions}.values():
            self._number(symbol, symbol.rank)
        symbols = [node.symbol.number for node in positions]
        children = [positions[child] for node in positions for child in node.children]
        return wire.Forest(symbols=symbols, children=children), roots

    def _read_queries(self, forest: wire.Forest, roots: Sequence[int]) -> list[Tree]:
        nodes: list[Tree] = []
        children = map(nodes.__getitem__, forest.children)
        for symbol in map(self.target.symbols.__getitem__, forest.symbols):
            nodes.append(Tree(symbol, tuple(islice(children, symbol.rank))))
        return [nodes[root] for root in roots]

    def _write_hypothesis(self, hypothesis: TreeAutomaton[Any]) -> wire.Hypothesis:
        rules = [
            (self._number(symbol, len(children)), children, target)
            for (symbol, children), target in hypothesis.transitions.items()
        ]
        return write_rules(rules, set(hypothesis.accepting).__contains__)
