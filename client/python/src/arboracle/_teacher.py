"""A remote teacher, before any run."""

from __future__ import annotations

import os
import secrets
from pathlib import Path
from typing import TypeVar

from ._channel import Channel
from ._target import Target, read_target
from ._trees import TreeRun
from ._words import WordRun
from .v1 import teacher_pb2 as wire

AnyRun = TypeVar("AnyRun", WordRun, TreeRun)

_LOCAL_SERVER = "http://127.0.0.1:50051"
_FIRST_PATIENCE = 1.0
_RUN_PATIENCE = 120.0


class Teacher:
    """A connection to a teacher.

    `url`, `token` and `ca_cert` default to `ARBORACLE_SERVER`, `ARBORACLE_TOKEN` and `ARBORACLE_CA_CERT`.
    `patience` is how many seconds to retry while the teacher is away or busy: 1, and 120 within a run.
    `learner` is a name that the teacher records with each run that starts here.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        ca_cert: str | Path | None = None,
        allow_plaintext: bool = False,
        patience: float | None = None,
        learner: str = "",
    ) -> None:
        self._channel = Channel(
            url or os.environ.get("ARBORACLE_SERVER") or _LOCAL_SERVER,
            token or os.environ.get("ARBORACLE_TOKEN"),
            ca_cert or os.environ.get("ARBORACLE_CA_CERT"),
            allow_plaintext,
        )
        self._learner = learner
        self._first_patience = _FIRST_PATIENCE if patience is None else patience
        self._run_patience = _RUN_PATIENCE if patience is None else patience

    def __enter__(self) -> Teacher:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the connection. Runs stay open on the teacher."""
        self._channel.close()

    def targets(self) -> list[Target]:
        """The targets that the caller may learn, by name."""
        request = wire.ListTargetsRequest()
        reply = self._channel.call("ListTargets", request, wire.ListTargetsResponse, self._first_patience)
        return [read_target(target) for target in reply.targets]

    def start_words(self, target: str, *, key: str | None = None, ranked: bool = False) -> WordRun:
        """Starts a run on a target of dimension 1, or resumes the one with this key.

        A ranked target needs `ranked=True`, since a team has one run on it.
        """
        run = self._start(WordRun, target, key, ranked)
        if run.target.dimension != 1:
            raise ValueError(f"{target} has dimension {run.target.dimension}: use start_trees")
        return run

    def start_trees(self, target: str, *, key: str | None = None, ranked: bool = False) -> TreeRun:
        """Like `start_words`, for a target of any dimension. A word is then a chain over the start leaf."""
        return self._start(TreeRun, target, key, ranked)

    def _start(self, kind: type[AnyRun], target: str, key: str | None, ranked: bool) -> AnyRun:
        # With a key, a retry finds the run that a lost reply had started.
        request = wire.StartRunRequest(
            target=target, key=key or secrets.token_hex(10), ranked=ranked, learner=self._learner
        )
        started = self._channel.call("StartRun", request, wire.StartRunResponse, self._first_patience)
        return kind(self._channel, started, request.key, self._run_patience)
