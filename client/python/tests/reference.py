"""An exact teacher in process, which shares nothing with the server, for AALpy's learners."""

from collections.abc import Sequence
from typing import Any

from aalpy.base.Oracle import Oracle
from aalpy.base.SUL import SUL

from arboracle import Word


def step(state: Any, letter: str) -> Any:
    """The next state of an AALpy automaton, or `None` for the dead state."""
    if state is None:
        return None
    return state.transitions.get(letter) or (state.transitions.get(int(letter)) if letter.isdigit() else None)


def accepts(state: Any) -> bool:
    return state is not None and bool(state.is_accepting)


class LocalSUL(SUL):
    """Answers from an AALpy `Dfa`, and keeps the distinct words that it is asked."""

    def __init__(self, target: Any) -> None:
        super().__init__()
        self.initial = self.state = target.initial_state
        self.words: set[Word] = set()

    def query(self, word: Word) -> list[Any]:
        self.words.add(tuple(word))
        return super().query(word)

    def pre(self) -> None:
        self.state = self.initial

    def post(self) -> None:
        pass

    def step(self, letter: str | None) -> bool:
        if letter is not None:
            self.state = step(self.state, letter)
        return accepts(self.state)


class LocalOracle(Oracle):
    """Gives the smallest counterexample in the server's order: by length, then from the last letter."""

    def __init__(self, letters: Sequence[str], sul: LocalSUL) -> None:
        super().__init__(list(letters), sul)
        self.initial = sul.initial
        self.counterexamples: list[Word] = []

    def find_cex(self, hypothesis: Any) -> tuple[Any, ...] | None:
        start = (self.initial, hypothesis.initial_state)
        words: dict[tuple[Any, Any], Word] = {start: ()}
        level = [start]
        while level:
            for pair in level:
                if accepts(pair[0]) != accepts(pair[1]):
                    self.counterexamples.append(words[pair])
                    return words[pair]
            shorter, level = level, []
            for letter in self.alphabet:
                for pair in shorter:
                    after = (step(pair[0], letter), step(pair[1], letter))
                    if after not in words:
                        words[after] = (*words[pair], letter)
                        level.append(after)
        return None
