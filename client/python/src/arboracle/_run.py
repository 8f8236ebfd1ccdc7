"""What runs over words and over trees share: the cache, batching and the counts."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property, partial
from typing import Generic, Literal, TypeVar

from ._channel import Channel
from ._errors import BudgetSpent, Inconsistent, Refused, SampleCutShort
from ._target import read_target
from ._terms import TermReader
from .v1 import teacher_pb2 as wire

Query = TypeVar("Query", bound=Hashable)
Hypothesis = TypeVar("Hypothesis")

Rule = tuple[int, Iterable[Hashable], Hashable]
"""A symbol's number, the states of its children and the state reached."""
SampleKind = Literal["representative", "separative", "characteristic", "random"]


@dataclass(frozen=True)
class Counts:
    """What the ledger has charged a run."""

    mq: int
    mq_nodes: int
    eq: int
    samples: int
    requests: int
    cost: int


@dataclass(frozen=True)
class Counterexample(Generic[Query]):
    """A word or tree that a hypothesis gets wrong. It is truthy even when the word is empty."""

    value: Query
    member: bool
    """Whether the target accepts it."""


class Run(ABC, Generic[Query, Hypothesis]):
    """One attempt at one target. Use it from one thread at a time."""

    def __init__(self, channel: Channel, started: wire.StartRunResponse, key: str, patience: float) -> None:
        self.id = started.run.id
        self.key = key
        """Starting again with this key resumes the run."""
        self.target = read_target(started.target)
        self.cache_hits = 0
        """The membership queries that were answered without being sent."""
        self.credit: float | None = None
        """After `finish` on a target with partial credit, that credit from 0 to 1."""
        self._call = partial(channel.call, patience=patience)
        self._limits = started.target.limits
        self._counts = started.run.counts
        self._known: dict[Query, bool] = {}

    @property
    def counts(self) -> Counts:
        """The ledger's counts, as of the latest reply."""
        return Counts(*(getattr(self._counts, count.name) for count in fields(Counts)))

    def member(self, queries: Iterable[Query]) -> list[bool]:
        """Whether each query is in the language. Only new queries are sent, in as few requests as fit."""
        queries = list(queries)
        unknown = [query for query in dict.fromkeys(queries) if query not in self._known]
        self.cache_hits += len(queries) - len(unknown)
        for start in range(0, len(unknown), self._limits.batch_trees):
            self._ask(unknown[start : start + self._limits.batch_trees])
        return [self._known[query] for query in queries]

    def equivalent(self, hypothesis: Hypothesis) -> Counterexample[Query] | None:
        """A counterexample or, if the hypothesis is right, `None`. That solves and closes the run."""
        request = wire.EquivalenceRequest(run=self.id, hypotheses=[self._write_hypothesis(hypothesis)])
        reply = self._call("Equivalence", request, wire.EquivalenceResponse)
        self._counts = reply.counts
        verdict = reply.verdicts[0]
        if verdict.HasField("equivalent"):
            return None
        if verdict.HasField("work_limit"):
            raise Refused(
                "WORK_LIMIT", "the teacher reached its work limit on the hypothesis, and charged it"
            )
        forest, member = verdict.counterexample.forest, verdict.counterexample.member
        [value] = self._read_queries(forest, [len(forest.symbols) - 1])
        self._remember(value, member)
        return Counterexample(value, member)

    def sample(
        self, kind: SampleKind, count: int | None = None, *, seed: int = 0
    ) -> list[tuple[Query, bool]]:
        """A sample's examples with their labels, or the first `count` of them. Each is charged.

        A random sample has no end, so it needs a `count`. Its `seed` chooses it.
        """
        if kind == "random" and count is None:
            raise ValueError("a random sample has no end: give a count")
        request = wire.SampleRequest(run=self.id, kind=f"SAMPLE_KIND_{kind.upper()}", seed=seed)
        examples: list[tuple[Query, bool]] = []
        while count is None or len(examples) < count:
            request.offset, request.limit = len(examples), 0 if count is None else count - len(examples)
            try:
                page = self._call("Sample", request, wire.SampleResponse)
            except BudgetSpent as spent:
                if not examples:
                    raise
                short = SampleCutShort(*spent.args)
                short.examples = examples
                raise short from None
            self._counts = page.counts
            values = self._read_queries(page.forest, page.roots)
            for value, member in zip(values, _bits(page.members, len(values)), strict=True):
                self._remember(value, member)
                examples.append((value, member))
            if page.last:
                break
            if not values:
                raise Inconsistent("the teacher sent an empty page before a sample's end")
        return examples

    @abstractmethod
    def parse(self, term: str) -> Query:
        """The query that a term stands for, in the syntax of the command line."""

    def finish(self, hypothesis: Hypothesis) -> bool:
        """Closes the run for good, and says whether the hypothesis is right. It is free."""
        request = wire.FinishRequest(run=self.id, hypothesis=self._write_hypothesis(hypothesis))
        reply = self._call("Finish", request, wire.FinishResponse)
        self._counts = reply.run.counts
        self.credit = reply.run.credit if reply.run.HasField("credit") else None
        return reply.correct

    @cached_property
    def _reader(self) -> TermReader:
        return TermReader(self.target)

    def _remember(self, value: Query, member: bool) -> None:
        if self._known.setdefault(value, member) != member:
            raise Inconsistent(f"the teacher first answered {not member} for {value!r}, then {member}")

    def _ask(self, queries: Sequence[Query]) -> None:
        forest, roots = self._write_queries(queries)
        request = wire.MembershipRequest(run=self.id, forest=forest, roots=roots)
        if len(queries) > 1 and request.ByteSize() > self._limits.request_bytes:
            self._ask(queries[: len(queries) // 2])
            self._ask(queries[len(queries) // 2 :])
            return
        reply = self._call("Membership", request, wire.MembershipResponse)
        self._counts = reply.counts
        self._known.update(zip(queries, _bits(reply.members, len(queries)), strict=True))

    @abstractmethod
    def _write_queries(self, queries: Sequence[Query]) -> tuple[wire.Forest, list[int]]:
        """The queries' nodes, and the position of each query among them."""

    @abstractmethod
    def _read_queries(self, forest: wire.Forest, roots: Sequence[int]) -> list[Query]:
        """The queries that are these nodes of the forest."""

    @abstractmethod
    def _write_hypothesis(self, hypothesis: Hypothesis) -> wire.Hypothesis: ...


def _bits(packed: bytes, count: int) -> list[bool]:
    return [bool(packed[i >> 3] >> (i & 7) & 1) for i in range(count)]


def write_rules(rules: Iterable[Rule], accepts: Callable[[Hashable], bool]) -> wire.Hypothesis:
    """Numbers states as the rules name them, so that a repeated run repeats its requests."""
    numbers: dict[Hashable, int] = {}
    transitions = []
    for symbol, children, target in rules:
        transitions.append(symbol)
        transitions += [numbers.setdefault(state, len(numbers)) for state in (*children, target)]
    accepting = [number for state, number in numbers.items() if accepts(state)]
    return wire.Hypothesis(states=len(numbers), accepting=accepting, transitions=transitions)
