"""Calls to the teacher: TLS, the token and retries."""

import ipaddress
import random
import ssl
import time
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

import grpc
from google.protobuf.message import Message
from google.rpc import error_details_pb2
from grpc_status import rpc_status

from ._errors import BudgetSpent, Refused, Unreachable

Reply = TypeVar("Reply", bound=Message)

_FIRST_WAIT = 0.005
_LONGEST_WAIT = 1.0
_PASSING_REASONS = {"SLOW_DOWN", "LEDGER_UNAVAILABLE", "UNAVAILABLE", "UNKNOWN", "CANCELLED"}
_OPTIONS = [
    ("grpc.max_receive_message_length", 64 << 20),
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
    # Left alone, gRPC waits up to two minutes before it notices that a server is back.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.use_local_subchannel_pool", 1),
]


class Channel:
    """One connection to a teacher."""

    def __init__(
        self, url: str, token: str | None, ca_cert: str | Path | None, allow_plaintext: bool
    ) -> None:
        self.url = url if "://" in url else f"http://{url}"
        parts = urlsplit(self.url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError(f"{url!r} is not a server address such as http://127.0.0.1:50051")
        host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
        if parts.scheme == "https":
            credentials = grpc.ssl_channel_credentials(
                Path(ca_cert).read_bytes() if ca_cert else _system_roots()
            )
            self._channel = grpc.secure_channel(f"dns:///{host}:{parts.port or 443}", credentials, _OPTIONS)
        elif token and not allow_plaintext and not _is_loopback(parts.hostname):
            raise ValueError(
                f"the token would travel to {url} in clear: use https://, or allow_plaintext=True"
            )
        else:
            # A proxy from the environment would see the token in clear.
            options = [*_OPTIONS, ("grpc.enable_http_proxy", 0)]
            self._channel = grpc.insecure_channel(f"dns:///{host}:{parts.port or 80}", options)
        self._metadata = (("authorization", f"Bearer {token.strip()}"),) if token else ()

    def close(self) -> None:
        self._channel.close()

    def call(self, method: str, request: Message, reply: type[Reply], patience: float) -> Reply:
        """Makes a call, and repeats it while the teacher is away or busy. A repeat is never charged."""
        send = self._channel.unary_unary(
            f"/arboracle.v1.Teacher/{method}", type(request).SerializeToString, reply.FromString
        )
        wait, deadline = _FIRST_WAIT, None
        while True:
            try:
                answer: Reply = send(request, metadata=self._metadata)
            except grpc.RpcError as error:
                refusal = _refusal(error)
            else:
                return answer
            if refusal.reason not in _PASSING_REASONS:
                raise refusal
            deadline = deadline or time.monotonic() + patience
            if time.monotonic() >= deadline:
                raise Unreachable(f"no answer from the teacher at {self.url}: {refusal}")
            time.sleep(wait * random.SystemRandom().uniform(0.5, 1))
            wait = min(2 * wait, _LONGEST_WAIT)


def _refusal(error: grpc.RpcError) -> Refused:
    """The teacher's reason or, for a failure of the transport, the name of the gRPC code."""
    assert isinstance(error, grpc.Call)
    status, info = rpc_status.from_call(error), error_details_pb2.ErrorInfo()
    explained = status is not None and any(detail.Unpack(info) for detail in status.details)
    reason = info.reason if explained else error.code().name
    message = error.details() or reason
    # Only the message tells what a proxy did.
    if not explained and "status: 413" in message:
        return Refused("TOO_LARGE", "a proxy before the teacher refuses the request as too large (HTTP 413)")
    if not explained and "RST_STREAM" in message:
        reason = "UNAVAILABLE"
    return (BudgetSpent if reason == "BUDGET_SPENT" else Refused)(reason, message)


def _system_roots() -> bytes | None:
    """The authorities that this system trusts. If Python finds none, gRPC uses its own list."""
    if file := ssl.get_default_verify_paths().cafile:
        return Path(file).read_bytes()
    # Windows has a store instead of a file.
    roots = ssl.create_default_context().get_ca_certs(binary_form=True)
    return "".join(map(ssl.DER_cert_to_PEM_cert, roots)).encode() or None


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
