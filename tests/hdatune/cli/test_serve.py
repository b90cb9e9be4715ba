"""What `serve` refuses before it does anything."""

import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import ROOT, assert_one_message


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--mqtt", "mqtt://127.0.0.1:9"], "--mqtt goes with --home-assistant"),
        (["--keep-days", 30], "--keep-days goes with --home-assistant"),
        ([], "has no model"),
    ],
)
def test_a_mistake_without_home_assistant(cli, flags, message):
    assert_one_message(cli("serve", "home", *flags), message)
    assert not Path("home").exists()


@pytest.mark.parametrize(
    ("flags", "variables", "message"),
    [
        (["--host", "0.0.0.0"], {}, "needs a password"),
        (["--host", "0.0.0.0"], {"HDATUNE_PASSWORD": "short"}, "too easy to guess"),
        (["--path-prefix", "/a b"], {}, "plain path"),
        (["--allow-host", "https://home.example/"], {}, "takes a name"),
        (["--keep-days", 1], {}, "from 2 to"),
        ([], {"HDATUNE_HA_TOKEN": "wrong"}, "token"),
    ],
)
def test_a_mistake_leaves_no_folder(cli, fake, monkeypatch, flags, variables, message):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert_one_message(cli("serve", "home", "--home-assistant", fake.url, "--port", 0, *flags), message)
    assert not Path("home").exists()


def test_a_port_that_is_taken(cli, fake):
    with socket.create_server(("127.0.0.1", 0)) as other:
        done = cli("serve", "home", "--home-assistant", fake.url, "--port", other.getsockname()[1])
    assert_one_message(done, "Address already in use")


def test_a_folder_that_is_no_homes_run(cli, fake):
    shutil.copytree(ROOT / "tests" / "stored" / "v2" / "table-run", "table")
    assert_one_message(cli("serve", "table"), "goes with homes")
    assert_one_message(cli("serve", ".", "--home-assistant", fake.url), "is not a run")


def test_the_serving_process_loads_neither_ray_nor_scikit_learn():
    code = "import sys, hdatune.cli, hdatune.live.web.server; print(sorted({'ray', 'sklearn'} & {*sys.modules}))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
