"""Why a question got no answer."""

from collections.abc import Sequence
from typing import Any


class ArboracleError(Exception):
    """The base of every failure of a call to the teacher."""


class Unreachable(ArboracleError):
    """The teacher stayed away or busy for longer than the client's patience."""


class Inconsistent(ArboracleError):
    """The teacher's answers cannot all be true."""


class Refused(ArboracleError):
    """The teacher refused. `reason` is the protocol's name for the cause, such as `RUN_CLOSED`."""

    def __init__(self, reason: str, message: str) -> None:
        # Passing both on lets the error be pickled, as multiprocessing does.
        super().__init__(reason, message)
        self.reason = reason

    def __str__(self) -> str:
        return str(self.args[1])


class BudgetSpent(Refused):
    """The answer would cost more than the run has left. The refusal is free, and `finish` still works."""


class SampleCutShort(BudgetSpent):
    """The budget ended inside a sample. `examples` has the part that was paid for."""

    examples: Sequence[tuple[Any, bool]] = ()
