import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPSConnection
from pathlib import Path

import pytest
from proxy import failing_proxy
from server import BINARY, ENVIRONMENT, Server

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


def test_tls_carries_http_1_and_the_system_s_authorities_are_trusted(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    certificate, key = make_certificate(tmp_path, "ours")
    with Server(tmp_path / "data", "--tls-cert", certificate, "--tls-key", key) as server:
        context = ssl.create_default_context(cafile=certificate)
        context.set_alpn_protocols(["http/1.1"])
        connection = HTTPSConnection(server.url.removeprefix("https://"), context=context)
        for path in ["/", "/healthz", "/metrics"]:
            connection.request("GET", path)
            response = connection.getresponse()
            assert (response.status, bool(response.read())) == (200, True)
        monkeypatch.setenv("SSL_CERT_FILE", certificate)
        assert Teacher(server.url).targets()


def test_a_stream_that_a_proxy_resets_is_retried() -> None:
    with failing_proxy("reset") as proxy, pytest.raises(Unreachable):
        Teacher(proxy.url, patience=0.2).targets()
    assert proxy.requests > 1


def test_a_proxy_s_413_is_a_refusal_in_both_clients() -> None:
    with failing_proxy("413") as proxy:
        with pytest.raises(Refused) as refusal:
            Teacher(proxy.url).targets()
        command = [str(BINARY), "targets", "--server", proxy.url]
        stderr = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True).stderr
    assert (refusal.value.reason, "too large" in stderr, proxy.requests) == ("TOO_LARGE", True, 2)
