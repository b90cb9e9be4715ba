"""Fixtures for the tests of the link to Home Assistant."""

import subprocess
from pathlib import Path

import pytest

from hdatune.live.archive import Archive
from hdatune.live.home_assistant import Server
from tests.fake_home_assistant import TOKEN, FakeHomeAssistant


@pytest.fixture
def fake(monkeypatch):
    monkeypatch.setenv("HDATUNE_HA_TOKEN", TOKEN)
    with FakeHomeAssistant() as fake:
        fake.server = Server.at(fake.url)
        yield fake


@pytest.fixture
def archive():
    with Archive(Path("home"), create=True) as archive:
        yield archive


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    """The files of a certificate for 127.0.0.1 that nobody has signed, and of its key."""
    own, key = (tmp_path_factory.mktemp("tls") / name for name in ("certificate.pem", "key.pem"))
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*request.split(), *names, "-out", own, "-keyout", key], check=True, capture_output=True)
    return str(own), str(key)
