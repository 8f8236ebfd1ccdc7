"""Runs on languages of trees, of any dimension."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Generic, TypeVar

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


class TreeRun(Run[Tree, TreeAutomaton[Any]]):
    """A run whose queries are trees."""

    def _number(self, symbol: Symbol, children: int) -> int:
        if self.target.symbols[symbol.number : symbol.number + 1] != (symbol,):
            raise ValueError(f"{symbol} comes from another target than {self.target.name}")
        if symbol.rank != children:
            raise ValueError(f"{symbol.name!r} takes {symbol.rank} children, but got {children}")
        return symbol.number

    def _write_queries(self, queries: Sequence[Tree]) -> tuple[wire.Forest, list[int]]:
        positions: dict[Tree, int] = {}
        roots = [number_subtrees(tree, positions) for tree in queries]
        symbols = [self._number(node.symbol, len(node.children)) for node in positions]
        children = [positions[child] for node in positions for child in node.children]
        return wire.Forest(symbols=symbols, children=children), roots

    def _read_query(self, forest: wire.Forest) -> Tree:
        nodes: list[Tree] = []
        children = iter(forest.children)
        for number in forest.symbols:
            symbol = self.target.symbols[number]
            nodes.append(symbol(*(nodes[child] for child in islice(children, symbol.rank))))
        return nodes[-1]

    def _write_hypothesis(self, hypothesis: TreeAutomaton[Any]) -> wire.Hypothesis:
        rules = [
            (self._number(symbol, len(children)), children, target)
            for (symbol, children), target in hypothesis.transitions.items()
        ]
        return write_rules(rules, set(hypothesis.accepting).__contains__)
