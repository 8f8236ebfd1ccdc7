"""Lets AALpy's DFA learners learn from a run: pass them `RunSUL(run)` and `RunOracle(run)`.

AALpy wants an output after every letter of a query, and reads few of them. So an output that is not known
yet is a `Verdict`, which asks the teacher only when it is tested, compared or hashed.

KV reads each answer at once, but it asks in rounds whose queries are certain beforehand. Importing this
module wraps the method that starts a round, so that those go in batches. Other SULs are not affected.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import reduce, wraps
from typing import Any

from aalpy.base.Oracle import Oracle
from aalpy.base.SUL import SUL, CacheSUL
from aalpy.learning_algs.deterministic.ClassificationTree import ClassificationTree

from ._errors import BudgetSpent
from ._words import Dfa, Word, WordRun


class Verdict:
    """Whether one word is in the language. It acts as that `bool`, and is a node in a tree of words."""

    __slots__ = ("_letter", "_longer", "_member", "_prefix", "_sul")

    def __init__(self, sul: RunSUL, prefix: Verdict | None = None, letter: str = "") -> None:
        self._sul, self._prefix, self._letter = sul, prefix, letter
        self._member: bool | None = None
        self._longer: dict[str, Verdict] = {}

    def __bool__(self) -> bool:
        if self._member is None:
            self._sul._settle([self])
        return bool(self._member)

    def __eq__(self, other: object) -> bool:
        # AALpy's cache compares each output with the one that it has for the same word.
        return self is other or other == bool(self)

    def __hash__(self) -> int:
        return hash(bool(self))

    def __repr__(self) -> str:
        return repr(bool(self))

    def _then(self, letter: object) -> Verdict:
        # AALpy reads the label 0 from a file as an integer.
        name = str(letter)
        longer = self._longer.get(name)
        if longer is None:
            longer = self._longer[name] = Verdict(self._sul, self, name)
        return longer

    def _then_all(self, letters: Iterable[object]) -> Verdict:
        return reduce(Verdict._then, letters, self)

    def _output(self) -> Verdict | bool:
        return self if self._member is None else self._member

    def _word(self) -> Word:
        letters, node = [], self
        while node._prefix is not None:
            letters.append(node._letter)
            node = node._prefix
        return tuple(reversed(letters))


class RunSUL(SUL):
    """A run as AALpy's system under learning. Queries wait until an answer is read, then go in one batch."""

    def __init__(self, run: WordRun) -> None:
        super().__init__()
        self._run = run
        self._empty = self._current = Verdict(self)
        self._waiting: list[Verdict] = []

    def pre(self) -> None:
        self._current = self._empty

    def post(self) -> None:
        pass

    def step(self, letter: object) -> Verdict | bool:
        """AALpy asks about the empty word with the letter `None`."""
        if letter is not None:
            self._current = self._current._then(letter)
        return self._current._output()

    def query(self, word: Iterable[object]) -> list[Any]:
        outputs = super().query(tuple(word))
        if self._current._member is None:
            self._waiting.append(self._current)
        return outputs

    def _settle(self, wanted: Iterable[Verdict]) -> None:
        verdicts, self._waiting = [*self._waiting, *wanted], []
        answers = self._run.member(verdict._word() for verdict in verdicts)
        for verdict, member in zip(verdicts, answers, strict=True):
            verdict._member = member


def _sift_together(tree: Any, sul: RunSUL) -> None:
    """Sifts every transition that KV is about to sift, with one request for a step of them all."""
    words = [(*state.prefix, letter) for state, letter in tree.transitions_to_update]
    words += [(*leaf.access_string, letter) for leaf in tree.new_states for letter in tree.alphabet]
    sifting = [(sul._empty._then_all(word), tree.root) for word in words]
    while sifting:
        stuck, unknown = [], []
        for word, node in sifting:
            while not node.is_leaf():
                verdict = word._then_all(node.distinguishing_string)
                if verdict._member is None:
                    stuck.append((word, node))
                    unknown.append(verdict)
                    break
                if verdict._member not in node.children:
                    # KV will add a leaf here, and that ends the sifting.
                    break
                node = node.children[verdict._member]
        if unknown:
            sul._settle(unknown)
        sifting = stuck


def _in_batches(update_hypothesis: Callable[[Any], Any]) -> Callable[[Any], Any]:
    @wraps(update_hypothesis)
    def update(tree: Any) -> Any:
        sul = tree.sul.sul if type(tree.sul) is CacheSUL else tree.sul
        # A subclass may change the words on their way to the run.
        if type(sul) is RunSUL and tree.automaton_type == "dfa":
            # Near the end of a budget, KV goes on one word at a time.
            with suppress(BudgetSpent):
                _sift_together(tree, sul)
        return update_hypothesis(tree)

    return update


ClassificationTree.update_hypothesis = _in_batches(ClassificationTree.update_hypothesis)  # type: ignore[method-assign]


class RunOracle(Oracle):
    """A run's equivalence queries as AALpy's oracle. It asks no membership queries."""

    def __init__(self, run: WordRun) -> None:
        super().__init__(list(run.letters), RunSUL(run))
        self._run = run

    def find_cex(self, hypothesis: Any) -> tuple[Any, ...] | None:
        """A counterexample to an AALpy `Dfa`, which is `()` for the empty word, or else `None`."""
        counterexample = self._run.equivalent(from_aalpy(hypothesis))
        return counterexample.value if counterexample else None


def from_aalpy(automaton: Any) -> Dfa[Any]:
    """An AALpy `Dfa` as a hypothesis, for `finish`. It leaves plain `bool`s in its states."""
    for state in automaton.states:
        state.is_accepting = bool(state.is_accepting)
    transitions = {
        (state, str(letter)): target
        for state in automaton.states
        for letter, target in state.transitions.items()
    }
    return Dfa(
        automaton.initial_state, transitions, [state for state in automaton.states if state.is_accepting]
    )
