"""Ask an Arboracle teacher membership and equivalence queries about words and trees."""

from ._errors import ArboracleError, BudgetSpent, Inconsistent, Refused, SampleCutShort, Unreachable
from ._lines import answer_lines, parses
from ._run import Counterexample, Counts, Run
from ._target import Symbol, Target, Tree
from ._teacher import Teacher
from ._trees import TreeAutomaton, TreeRun
from ._words import Dfa, Word, WordRun

__all__ = [
    "ArboracleError",
    "BudgetSpent",
    "Counterexample",
    "Counts",
    "Dfa",
    "Inconsistent",
    "Refused",
    "Run",
    "SampleCutShort",
    "Symbol",
    "Target",
    "Teacher",
    "Tree",
    "TreeAutomaton",
    "TreeRun",
    "Unreachable",
    "Word",
    "WordRun",
    "answer_lines",
    "parses",
]
