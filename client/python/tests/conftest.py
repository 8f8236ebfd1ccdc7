from collections.abc import Iterator

import pytest
from server import Server

from arboracle import Teacher


@pytest.fixture(scope="session")
def server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    with Server(tmp_path_factory.mktemp("data")) as server:
        yield server


@pytest.fixture
def teacher(server: Server) -> Iterator[Teacher]:
    with Teacher(server.url) as teacher:
        yield teacher


@pytest.fixture(autouse=True)
def _no_settings_of_the_user(monkeypatch: pytest.MonkeyPatch) -> None:
    for name in ["ARBORACLE_SERVER", "ARBORACLE_TOKEN", "ARBORACLE_CA_CERT"]:
        monkeypatch.delenv(name, raising=False)
