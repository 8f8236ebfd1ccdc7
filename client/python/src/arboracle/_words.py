"""Runs on languages of words."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, Generic, TypeVar

from . import _fta
from ._run import Rule, Run, write_rules
from ._target import Symbol
from .v1 import teacher_pb2 as wire

State = TypeVar("State", bound=Hashable)
Word = tuple[str, ...]

_START = 0


@dataclass
class Dfa(Generic[State]):
    """A deterministic automaton over words. A missing transition rejects. Any hashable value is a state."""

    initial: State
    transitions: Mapping[tuple[State, str], State]
    """From a state and a letter to the next state."""
    accepting: Collection[State]

    def accepts(self, word: Iterable[str]) -> bool:
        """Whether the word leads to an accepting state."""
        state = self.initial
        for letter in word:
            if (state, letter) not in self.transitions:
                return False
            state = self.transitions[state, letter]
        return state in self.accepting

    def save(self, path: str | Path) -> None:
        """Writes an .fta file."""
        rules: dict[tuple[Symbol, tuple[State, ...]], State] = {
            (Symbol(0, "", 0, "", (), 1), ()): self.initial
        }
        for (state, letter), to in self.transitions.items():
            rules[Symbol(0, letter, 1, ".", (), 1), (state,)] = to
        _fta.save(path, rules, self.accepting)


class WordRun(Run[Word, Dfa[Any]]):
    """A run whose queries are words."""

    @cached_property
    def letters(self) -> tuple[str, ...]:
        """The target's alphabet."""
        return tuple(symbol.name for symbol in self.target.symbols[1:])

    def member(self, queries: Iterable[Iterable[str]]) -> list[bool]:
        """Whether each word is in the language. A string stands for the word of its characters."""
        if isinstance(queries, str):
            raise TypeError(f"member takes a list of words, such as [{queries!r}]")
        return super().member(map(tuple, queries))

    def parse(self, term: str) -> Word:
        """The word that a term such as `a,b,b` stands for."""
        return tuple(letter.name for letter in self._reader.letters(term))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {letter: number for number, letter in enumerate(self.letters, 1)}

    def _number(self, letters: Iterable[str]) -> list[int]:
        try:
            return list(map(self._numbers.__getitem__, letters))
        except KeyError as letter:
            raise ValueError(f"{letter} is not a letter of {self.target.name}: see `letters`") from None

    def _write_queries(self, queries: Sequence[Word]) -> tuple[wire.Forest, list[int]]:
        # Each word is a chain of its own over one start leaf, so a node's child is mostly the node before it.
        symbols = [_START, *self._number(chain.from_iterable(queries))]
        children, roots, end = list(range(len(symbols) - 1)), [], 0
        for word in queries:
            if word:
                children[end] = 0
                end += len(word)
            roots.append(end if word else 0)
        return wire.Forest(symbols=symbols, children=children), roots

    def _read_queries(self, forest: wire.Forest, roots: Sequence[int]) -> list[Word]:
        symbols, children = list(forest.symbols), iter(forest.children)
        prefixes = [0 if symbol == _START else next(children) for symbol in symbols]
        words = []
        for node in roots:
            letters = []
            while symbols[node] != _START:
                letters.append(self.letters[symbols[node] - 1])
                node = prefixes[node]
            words.append(tuple(reversed(letters)))
        return words

    def _write_hypothesis(self, hypothesis: Dfa[Any]) -> wire.Hypothesis:
        symbols = self._number(letter for _, letter in hypothesis.transitions)
        steps = zip(symbols, hypothesis.transitions.items(), strict=True)
        rules: list[Rule] = [(_START, (), hypothesis.initial)]
        rules += [(symbol, (state,), target) for symbol, ((state, _), target) in steps]
        return write_rules(rules, set(hypothesis.accepting).__contains__)
