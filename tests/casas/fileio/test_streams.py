"""Logs in other encodings, and from pipes."""

import io
import os
import threading
from pathlib import Path

import pytest

from casas import LogError, read_home

LOG = "timestamp,sensor,value\n2020-01-01 08:00:00,Küche,ON\n"


@pytest.mark.parametrize(("saved", "named"), [("cp1252", "cp1252"), ("utf-16", "utf-16"), ("utf-16", "UTF-16LE")])
def test_an_encoding_is_named_and_never_guessed(saved, named):
    Path("log").write_text(LOG, encoding=saved)
    assert read_home("log", encoding=named).sensors.index.tolist() == ["Küche"]
    with pytest.raises(LogError, match=r"is not UTF-8 text.*--encoding"):
        read_home("log")
    with pytest.raises(LogError, match="is not ascii text"):
        read_home("log", encoding="ascii")


@pytest.mark.parametrize("name", ["klingon", "hex"])
def test_an_unknown_encoding_is_refused(name):
    with pytest.raises(LogError, match=f"Unknown encoding '{name}'"):
        read_home("log", encoding=name)


def test_a_pipe_is_read_anew_each_time_and_so_is_standard_input(monkeypatch):
    os.mkfifo("pipe")
    for room in ("Küche", "Flur"):
        threading.Thread(target=Path("pipe").write_text, args=[LOG.replace("Küche", room)], daemon=True).start()
        assert read_home("pipe").sensors.index.tolist() == [room]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(LOG.encode())))
    assert len(read_home("-").events) == 1
