"""A stand-in for a proxy that fails: it speaks just enough HTTP/2 to spoil every request."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

DATA, HEADERS, RST_STREAM, SETTINGS, PING = 0, 1, 3, 4, 6
PREFACE_BYTES = 24


@dataclass
class Proxy:
    url: str
    requests: int = 0


def frame(kind: int, flags: int, stream: bytes, payload: bytes) -> bytes:
    return len(payload).to_bytes(3, "big") + bytes([kind, flags]) + stream + payload


def reset(stream: bytes) -> bytes:
    return frame(RST_STREAM, 0, stream, (2).to_bytes(4, "big"))


def too_large(stream: bytes) -> bytes:
    """The status 413 with a page, as nginx sends it."""
    headers = b"\x08\x03413" + b"\x0f\x10\x09text/html"
    return frame(HEADERS, 4, stream, headers) + frame(DATA, 1, stream, b"<html>Too large</html>")


@contextmanager
def failing_proxy(fault: str) -> Iterator[Proxy]:
    def talk(connection: socket.socket) -> None:
        with connection, connection.makefile("rb") as reader, suppress(OSError):
            reader.read(PREFACE_BYTES)
            connection.sendall(frame(SETTINGS, 0, bytes(4), b""))
            while head := reader.read(9):
                payload = reader.read(int.from_bytes(head[:3], "big"))
                kind, flags, stream = head[3], head[4], head[5:]
                if kind in (SETTINGS, PING) and not flags:
                    connection.sendall(frame(kind, 1, stream, payload if kind == PING else b""))
                if kind == HEADERS:
                    proxy.requests += 1
                    connection.sendall({"reset": reset, "413": too_large}[fault](stream))

    def accept() -> None:
        with suppress(OSError):
            while True:
                threading.Thread(target=talk, args=(listener.accept()[0],), daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        proxy = Proxy(f"http://127.0.0.1:{listener.getsockname()[1]}")
        threading.Thread(target=accept, daemon=True).start()
        yield proxy
