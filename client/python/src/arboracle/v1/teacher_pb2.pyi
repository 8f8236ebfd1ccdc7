from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Reason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    REASON_UNSPECIFIED: _ClassVar[Reason]
    REASON_MALFORMED: _ClassVar[Reason]
    REASON_TOO_LARGE: _ClassVar[Reason]
    REASON_UNKNOWN_TARGET: _ClassVar[Reason]
    REASON_UNKNOWN_RUN: _ClassVar[Reason]
    REASON_UNKNOWN_TEAM: _ClassVar[Reason]
    REASON_UNKNOWN_BASE: _ClassVar[Reason]
    REASON_RUN_CLOSED: _ClassVar[Reason]
    REASON_TARGET_CLOSED: _ClassVar[Reason]
    REASON_RANKED_TARGET: _ClassVar[Reason]
    REASON_BUDGET_SPENT: _ClassVar[Reason]
    REASON_SLOW_DOWN: _ClassVar[Reason]
    REASON_SOURCE_FORBIDDEN: _ClassVar[Reason]
    REASON_FORBIDDEN: _ClassVar[Reason]
    REASON_BAD_TOKEN: _ClassVar[Reason]
    REASON_CONFLICT: _ClassVar[Reason]
    REASON_LEDGER_UNAVAILABLE: _ClassVar[Reason]
    REASON_NO_SAMPLE: _ClassVar[Reason]
    REASON_NO_ROOM: _ClassVar[Reason]

class Source(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SOURCE_UNSPECIFIED: _ClassVar[Source]
    SOURCE_MQ: _ClassVar[Source]
    SOURCE_EQ: _ClassVar[Source]
    SOURCE_POSITIVE: _ClassVar[Source]
    SOURCE_NEGATIVE: _ClassVar[Source]

class Policy(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    POLICY_UNSPECIFIED: _ClassVar[Policy]
    POLICY_SMALLEST: _ClassVar[Policy]
    POLICY_RANDOM: _ClassVar[Policy]

class RunStatus(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    RUN_STATUS_UNSPECIFIED: _ClassVar[RunStatus]
    RUN_STATUS_OPEN: _ClassVar[RunStatus]
    RUN_STATUS_SOLVED: _ClassVar[RunStatus]
    RUN_STATUS_FAILED: _ClassVar[RunStatus]
    RUN_STATUS_VOID: _ClassVar[RunStatus]

class SampleKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SAMPLE_KIND_UNSPECIFIED: _ClassVar[SampleKind]
    SAMPLE_KIND_REPRESENTATIVE: _ClassVar[SampleKind]
    SAMPLE_KIND_SEPARATIVE: _ClassVar[SampleKind]
    SAMPLE_KIND_CHARACTERISTIC: _ClassVar[SampleKind]
    SAMPLE_KIND_RANDOM: _ClassVar[SampleKind]
REASON_UNSPECIFIED: Reason
REASON_MALFORMED: Reason
REASON_TOO_LARGE: Reason
REASON_UNKNOWN_TARGET: Reason
REASON_UNKNOWN_RUN: Reason
REASON_UNKNOWN_TEAM: Reason
REASON_UNKNOWN_BASE: Reason
REASON_RUN_CLOSED: Reason
REASON_TARGET_CLOSED: Reason
REASON_RANKED_TARGET: Reason
REASON_BUDGET_SPENT: Reason
REASON_SLOW_DOWN: Reason
REASON_SOURCE_FORBIDDEN: Reason
REASON_FORBIDDEN: Reason
REASON_BAD_TOKEN: Reason
REASON_CONFLICT: Reason
REASON_LEDGER_UNAVAILABLE: Reason
REASON_NO_SAMPLE: Reason
REASON_NO_ROOM: Reason
SOURCE_UNSPECIFIED: Source
SOURCE_MQ: Source
SOURCE_EQ: Source
SOURCE_POSITIVE: Source
SOURCE_NEGATIVE: Source
POLICY_UNSPECIFIED: Policy
POLICY_SMALLEST: Policy
POLICY_RANDOM: Policy
RUN_STATUS_UNSPECIFIED: RunStatus
RUN_STATUS_OPEN: RunStatus
RUN_STATUS_SOLVED: RunStatus
RUN_STATUS_FAILED: RunStatus
RUN_STATUS_VOID: RunStatus
SAMPLE_KIND_UNSPECIFIED: SampleKind
SAMPLE_KIND_REPRESENTATIVE: SampleKind
SAMPLE_KIND_SEPARATIVE: SampleKind
SAMPLE_KIND_CHARACTERISTIC: SampleKind
SAMPLE_KIND_RANDOM: SampleKind

class Alphabet(_message.Message):
    __slots__ = ("dimension", "symbols")
    DIMENSION_FIELD_NUMBER: _ClassVar[int]
    SYMBOLS_FIELD_NUMBER: _ClassVar[int]
    dimension: int
    symbols: _containers.RepeatedCompositeFieldContainer[Symbol]
    def __init__(self, dimension: _Optional[int] = ..., symbols: _Optional[_Iterable[_Union[Symbol, _Mapping]]] = ...) -> None: ...

class Symbol(_message.Message):
    __slots__ = ("name", "rank", "shape", "marks")
    NAME_FIELD_NUMBER: _ClassVar[int]
    RANK_FIELD_NUMBER: _ClassVar[int]
    SHAPE_FIELD_NUMBER: _ClassVar[int]
    MARKS_FIELD_NUMBER: _ClassVar[int]
    name: str
    rank: int
    shape: str
    marks: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, name: _Optional[str] = ..., rank: _Optional[int] = ..., shape: _Optional[str] = ..., marks: _Optional[_Iterable[int]] = ...) -> None: ...

class Forest(_message.Message):
    __slots__ = ("symbols", "children")
    SYMBOLS_FIELD_NUMBER: _ClassVar[int]
    CHILDREN_FIELD_NUMBER: _ClassVar[int]
    symbols: _containers.RepeatedScalarFieldContainer[int]
    children: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, symbols: _Optional[_Iterable[int]] = ..., children: _Optional[_Iterable[int]] = ...) -> None: ...

class Target(_message.Message):
    __slots__ = ("name", "description", "alphabet", "sources", "eq_cost", "budget", "policy", "ranked", "states", "id", "limits", "opens", "closes", "credit")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    ALPHABET_FIELD_NUMBER: _ClassVar[int]
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    EQ_COST_FIELD_NUMBER: _ClassVar[int]
    BUDGET_FIELD_NUMBER: _ClassVar[int]
    POLICY_FIELD_NUMBER: _ClassVar[int]
    RANKED_FIELD_NUMBER: _ClassVar[int]
    STATES_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    LIMITS_FIELD_NUMBER: _ClassVar[int]
    OPENS_FIELD_NUMBER: _ClassVar[int]
    CLOSES_FIELD_NUMBER: _ClassVar[int]
    CREDIT_FIELD_NUMBER: _ClassVar[int]
    name: str
    description: str
    alphabet: Alphabet
    sources: _containers.RepeatedScalarFieldContainer[Source]
    eq_cost: int
    budget: int
    policy: Policy
    ranked: bool
    states: int
    id: str
    limits: Limits
    opens: int
    closes: int
    credit: bool
    def __init__(self, name: _Optional[str] = ..., description: _Optional[str] = ..., alphabet: _Optional[_Union[Alphabet, _Mapping]] = ..., sources: _Optional[_Iterable[_Union[Source, str]]] = ..., eq_cost: _Optional[int] = ..., budget: _Optional[int] = ..., policy: _Optional[_Union[Policy, str]] = ..., ranked: bool = ..., states: _Optional[int] = ..., id: _Optional[str] = ..., limits: _Optional[_Union[Limits, _Mapping]] = ..., opens: _Optional[int] = ..., closes: _Optional[int] = ..., credit: bool = ...) -> None: ...

class Limits(_message.Message):
    __slots__ = ("request_bytes", "batch_trees", "batch_work", "hypotheses", "hypothesis_states", "hypothesis_transitions", "page_trees")
    REQUEST_BYTES_FIELD_NUMBER: _ClassVar[int]
    BATCH_TREES_FIELD_NUMBER: _ClassVar[int]
    BATCH_WORK_FIELD_NUMBER: _ClassVar[int]
    HYPOTHESES_FIELD_NUMBER: _ClassVar[int]
    HYPOTHESIS_STATES_FIELD_NUMBER: _ClassVar[int]
    HYPOTHESIS_TRANSITIONS_FIELD_NUMBER: _ClassVar[int]
    PAGE_TREES_FIELD_NUMBER: _ClassVar[int]
    request_bytes: int
    batch_trees: int
    batch_work: int
    hypotheses: int
    hypothesis_states: int
    hypothesis_transitions: int
    page_trees: int
    def __init__(self, request_bytes: _Optional[int] = ..., batch_trees: _Optional[int] = ..., batch_work: _Optional[int] = ..., hypotheses: _Optional[int] = ..., hypothesis_states: _Optional[int] = ..., hypothesis_transitions: _Optional[int] = ..., page_trees: _Optional[int] = ...) -> None: ...

class Counts(_message.Message):
    __slots__ = ("mq", "mq_nodes", "eq", "samples", "requests", "cost")
    MQ_FIELD_NUMBER: _ClassVar[int]
    MQ_NODES_FIELD_NUMBER: _ClassVar[int]
    EQ_FIELD_NUMBER: _ClassVar[int]
    SAMPLES_FIELD_NUMBER: _ClassVar[int]
    REQUESTS_FIELD_NUMBER: _ClassVar[int]
    COST_FIELD_NUMBER: _ClassVar[int]
    mq: int
    mq_nodes: int
    eq: int
    samples: int
    requests: int
    cost: int
    def __init__(self, mq: _Optional[int] = ..., mq_nodes: _Optional[int] = ..., eq: _Optional[int] = ..., samples: _Optional[int] = ..., requests: _Optional[int] = ..., cost: _Optional[int] = ...) -> None: ...

class Run(_message.Message):
    __slots__ = ("id", "target", "status", "counts", "credit")
    ID_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    CREDIT_FIELD_NUMBER: _ClassVar[int]
    id: str
    target: str
    status: RunStatus
    counts: Counts
    credit: float
    def __init__(self, id: _Optional[str] = ..., target: _Optional[str] = ..., status: _Optional[_Union[RunStatus, str]] = ..., counts: _Optional[_Union[Counts, _Mapping]] = ..., credit: _Optional[float] = ...) -> None: ...

class ListTargetsRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListTargetsResponse(_message.Message):
    __slots__ = ("targets",)
    TARGETS_FIELD_NUMBER: _ClassVar[int]
    targets: _containers.RepeatedCompositeFieldContainer[Target]
    def __init__(self, targets: _Optional[_Iterable[_Union[Target, _Mapping]]] = ...) -> None: ...

class StartRunRequest(_message.Message):
    __slots__ = ("target", "key", "ranked", "learner")
    TARGET_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    RANKED_FIELD_NUMBER: _ClassVar[int]
    LEARNER_FIELD_NUMBER: _ClassVar[int]
    target: str
    key: str
    ranked: bool
    learner: str
    def __init__(self, target: _Optional[str] = ..., key: _Optional[str] = ..., ranked: bool = ..., learner: _Optional[str] = ...) -> None: ...

class StartRunResponse(_message.Message):
    __slots__ = ("run", "target")
    RUN_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    run: Run
    target: Target
    def __init__(self, run: _Optional[_Union[Run, _Mapping]] = ..., target: _Optional[_Union[Target, _Mapping]] = ...) -> None: ...

class GetRunRequest(_message.Message):
    __slots__ = ("run",)
    RUN_FIELD_NUMBER: _ClassVar[int]
    run: str
    def __init__(self, run: _Optional[str] = ...) -> None: ...

class GetRunResponse(_message.Message):
    __slots__ = ("run",)
    RUN_FIELD_NUMBER: _ClassVar[int]
    run: Run
    def __init__(self, run: _Optional[_Union[Run, _Mapping]] = ...) -> None: ...

class Column(_message.Message):
    __slots__ = ("frames", "trees")
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    TREES_FIELD_NUMBER: _ClassVar[int]
    frames: _containers.RepeatedScalarFieldContainer[int]
    trees: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, frames: _Optional[_Iterable[int]] = ..., trees: _Optional[_Iterable[int]] = ...) -> None: ...

class MembershipRequest(_message.Message):
    __slots__ = ("run", "forest", "roots", "columns", "terms")
    RUN_FIELD_NUMBER: _ClassVar[int]
    FOREST_FIELD_NUMBER: _ClassVar[int]
    ROOTS_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    TERMS_FIELD_NUMBER: _ClassVar[int]
    run: str
    forest: Forest
    roots: _containers.RepeatedScalarFieldContainer[int]
    columns: _containers.RepeatedCompositeFieldContainer[Column]
    terms: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, run: _Optional[str] = ..., forest: _Optional[_Union[Forest, _Mapping]] = ..., roots: _Optional[_Iterable[int]] = ..., columns: _Optional[_Iterable[_Union[Column, _Mapping]]] = ..., terms: _Optional[_Iterable[str]] = ...) -> None: ...

class MembershipResponse(_message.Message):
    __slots__ = ("members", "answers", "counts")
    MEMBERS_FIELD_NUMBER: _ClassVar[int]
    ANSWERS_FIELD_NUMBER: _ClassVar[int]
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    members: bytes
    answers: _containers.RepeatedScalarFieldContainer[bool]
    counts: Counts
    def __init__(self, members: _Optional[bytes] = ..., answers: _Optional[_Iterable[bool]] = ..., counts: _Optional[_Union[Counts, _Mapping]] = ...) -> None: ...

class Hypothesis(_message.Message):
    __slots__ = ("base", "states", "accepting", "rejecting", "transitions", "removed", "text")
    BASE_FIELD_NUMBER: _ClassVar[int]
    STATES_FIELD_NUMBER: _ClassVar[int]
    ACCEPTING_FIELD_NUMBER: _ClassVar[int]
    REJECTING_FIELD_NUMBER: _ClassVar[int]
    TRANSITIONS_FIELD_NUMBER: _ClassVar[int]
    REMOVED_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    base: bytes
    states: int
    accepting: _containers.RepeatedScalarFieldContainer[int]
    rejecting: _containers.RepeatedScalarFieldContainer[int]
    transitions: _containers.RepeatedScalarFieldContainer[int]
    removed: _containers.RepeatedScalarFieldContainer[int]
    text: str
    def __init__(self, base: _Optional[bytes] = ..., states: _Optional[int] = ..., accepting: _Optional[_Iterable[int]] = ..., rejecting: _Optional[_Iterable[int]] = ..., transitions: _Optional[_Iterable[int]] = ..., removed: _Optional[_Iterable[int]] = ..., text: _Optional[str] = ...) -> None: ...

class EquivalenceRequest(_message.Message):
    __slots__ = ("run", "hypotheses")
    RUN_FIELD_NUMBER: _ClassVar[int]
    HYPOTHESES_FIELD_NUMBER: _ClassVar[int]
    run: str
    hypotheses: _containers.RepeatedCompositeFieldContainer[Hypothesis]
    def __init__(self, run: _Optional[str] = ..., hypotheses: _Optional[_Iterable[_Union[Hypothesis, _Mapping]]] = ...) -> None: ...

class Counterexample(_message.Message):
    __slots__ = ("forest", "member", "term")
    FOREST_FIELD_NUMBER: _ClassVar[int]
    MEMBER_FIELD_NUMBER: _ClassVar[int]
    TERM_FIELD_NUMBER: _ClassVar[int]
    forest: Forest
    member: bool
    term: str
    def __init__(self, forest: _Optional[_Union[Forest, _Mapping]] = ..., member: bool = ..., term: _Optional[str] = ...) -> None: ...

class Equivalent(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class WorkLimit(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class NotCompared(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Verdict(_message.Message):
    __slots__ = ("equivalent", "counterexample", "work_limit", "not_compared", "digest")
    EQUIVALENT_FIELD_NUMBER: _ClassVar[int]
    COUNTEREXAMPLE_FIELD_NUMBER: _ClassVar[int]
    WORK_LIMIT_FIELD_NUMBER: _ClassVar[int]
    NOT_COMPARED_FIELD_NUMBER: _ClassVar[int]
    DIGEST_FIELD_NUMBER: _ClassVar[int]
    equivalent: Equivalent
    counterexample: Counterexample
    work_limit: WorkLimit
    not_compared: NotCompared
    digest: bytes
    def __init__(self, equivalent: _Optional[_Union[Equivalent, _Mapping]] = ..., counterexample: _Optional[_Union[Counterexample, _Mapping]] = ..., work_limit: _Optional[_Union[WorkLimit, _Mapping]] = ..., not_compared: _Optional[_Union[NotCompared, _Mapping]] = ..., digest: _Optional[bytes] = ...) -> None: ...

class EquivalenceResponse(_message.Message):
    __slots__ = ("verdicts", "counts")
    VERDICTS_FIELD_NUMBER: _ClassVar[int]
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    verdicts: _containers.RepeatedCompositeFieldContainer[Verdict]
    counts: Counts
    def __init__(self, verdicts: _Optional[_Iterable[_Union[Verdict, _Mapping]]] = ..., counts: _Optional[_Union[Counts, _Mapping]] = ...) -> None: ...

class QueriesRequest(_message.Message):
    __slots__ = ("membership", "equivalence")
    MEMBERSHIP_FIELD_NUMBER: _ClassVar[int]
    EQUIVALENCE_FIELD_NUMBER: _ClassVar[int]
    membership: MembershipRequest
    equivalence: EquivalenceRequest
    def __init__(self, membership: _Optional[_Union[MembershipRequest, _Mapping]] = ..., equivalence: _Optional[_Union[EquivalenceRequest, _Mapping]] = ...) -> None: ...

class QueriesResponse(_message.Message):
    __slots__ = ("membership", "equivalence")
    MEMBERSHIP_FIELD_NUMBER: _ClassVar[int]
    EQUIVALENCE_FIELD_NUMBER: _ClassVar[int]
    membership: MembershipResponse
    equivalence: EquivalenceResponse
    def __init__(self, membership: _Optional[_Union[MembershipResponse, _Mapping]] = ..., equivalence: _Optional[_Union[EquivalenceResponse, _Mapping]] = ...) -> None: ...

class SampleRequest(_message.Message):
    __slots__ = ("run", "kind", "offset", "limit", "seed")
    RUN_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    run: str
    kind: SampleKind
    offset: int
    limit: int
    seed: int
    def __init__(self, run: _Optional[str] = ..., kind: _Optional[_Union[SampleKind, str]] = ..., offset: _Optional[int] = ..., limit: _Optional[int] = ..., seed: _Optional[int] = ...) -> None: ...

class SampleResponse(_message.Message):
    __slots__ = ("forest", "roots", "members", "last", "counts")
    FOREST_FIELD_NUMBER: _ClassVar[int]
    ROOTS_FIELD_NUMBER: _ClassVar[int]
    MEMBERS_FIELD_NUMBER: _ClassVar[int]
    LAST_FIELD_NUMBER: _ClassVar[int]
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    forest: Forest
    roots: _containers.RepeatedScalarFieldContainer[int]
    members: bytes
    last: bool
    counts: Counts
    def __init__(self, forest: _Optional[_Union[Forest, _Mapping]] = ..., roots: _Optional[_Iterable[int]] = ..., members: _Optional[bytes] = ..., last: bool = ..., counts: _Optional[_Union[Counts, _Mapping]] = ...) -> None: ...

class FinishRequest(_message.Message):
    __slots__ = ("run", "hypothesis")
    RUN_FIELD_NUMBER: _ClassVar[int]
    HYPOTHESIS_FIELD_NUMBER: _ClassVar[int]
    run: str
    hypothesis: Hypothesis
    def __init__(self, run: _Optional[str] = ..., hypothesis: _Optional[_Union[Hypothesis, _Mapping]] = ...) -> None: ...

class FinishResponse(_message.Message):
    __slots__ = ("correct", "run")
    CORRECT_FIELD_NUMBER: _ClassVar[int]
    RUN_FIELD_NUMBER: _ClassVar[int]
    correct: bool
    run: Run
    def __init__(self, correct: bool = ..., run: _Optional[_Union[Run, _Mapping]] = ...) -> None: ...
