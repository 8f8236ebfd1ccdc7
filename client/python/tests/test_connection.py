import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from server import Server

from arboracle import Refused, Teacher, Unreachable


def test_a_run_rides_out_a_restart(tmp_path: Path) -> None:
    with Server(tmp_path) as server, Teacher(server.url) as teacher, ThreadPoolExecutor() as pool:
        run = teacher.start_words("tomita-1")
        run.member(["1"])
        server.kill()
        answers = pool.submit(run.member, ["0", "11"])
        server.start(server.url.removeprefix("http://"))
        assert (answers.result(), run.counts.mq) == ([False, True], 3)


def test_a_server_that_is_away_is_named(tmp_path: Path) -> None:
    with Server(tmp_path) as server:
        pass
    with pytest.raises(Unreachable, match=server.url):
        Teacher(server.url, patience=0.05).targets()


def test_the_token_is_sent(server: Server) -> None:
    assert Teacher(server.url, server.add_team("pythons")).targets()
    with pytest.raises(Refused) as refusal:
        Teacher(server.url, "not-a-token").targets()
    assert refusal.value.reason == "BAD_TOKEN"


def test_a_token_does_not_leave_the_machine_in_clear() -> None:
    with pytest.raises(ValueError, match="in clear"):
        Teacher("http://teacher.invalid", "secret")


def make_certificate(folder: Path, name: str) -> tuple[str, str]:
    certificate, key = str(folder / f"{name}.pem"), str(folder / f"{name}.key")
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=test"
    extensions = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
    arguments = [*command.split(), *extensions.split(), "-out", certificate, "-keyout", key]
    subprocess.run(arguments, check=True, capture_output=True)
    return certificate, key


def test_tls_trusts_only_the_given_authority(tmp_path: Path) -> None:
    (certificate, key), (stranger, _) = (make_certificate(tmp_path, name) for name in ["ours", "theirs"])
    with Server(tmp_path / "data", "--tls-cert", certificate, "--tls-key", key) as server:
        assert Teacher(server.url, ca_cert=certificate).start_words("tomita-1").member(["1"]) == [True]
        with pytest.raises(Unreachable):
            Teacher(server.url, ca_cert=stranger, patience=0).targets()
