"""The real `arboracle serve`, as a child process on loopback."""

from __future__ import annotations

import json
import os
import subprocess
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).parents[3]
BINARY = Path(os.environ.get("ARBORACLE_BIN", REPOSITORY / "target/debug/arboracle")).resolve()
ADMIN_TOKEN = "the-admin-token-of-these-tests-only"
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("ARBORACLE_")}


class Server:
    def __init__(self, data: Path, *options: str) -> None:
        self._command = [str(BINARY), "serve", "--data", str(data), *options]
        self.start("127.0.0.1:0")

    def __enter__(self) -> Server:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def start(self, address: str) -> None:
        environment = {**ENVIRONMENT, "ARBORACLE_ADMIN_TOKEN": ADMIN_TOKEN, "ARBORACLE_LOG": "error"}
        command = [*self._command, "--listen", address]
        self._process = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)
        assert self._process.stdout
        with self._process.stdout as stdout:
            self.url = stdout.readline().removeprefix("listening on ").strip()
        assert self.url, "the server did not start"

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def run(self, *arguments: str, token: str = ADMIN_TOKEN) -> str:
        """Runs a command against this server, and gives its output."""
        command = [str(BINARY), *arguments, "--server", self.url, "--token", token]
        return subprocess.check_output(command, env=ENVIRONMENT, text=True)

    def json(self, *arguments: str, token: str = ADMIN_TOKEN) -> Any:
        return json.loads(self.run(*arguments, "--json", token=token))

    def add_team(self, name: str) -> str:
        return str(self.json("team", "add", name)["token"])
