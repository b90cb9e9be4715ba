"""Pipes, standard input and output, and encodings."""

import io
import os
from pathlib import Path

import pandas as pd
import pytest

from tests import simulated
from tests.conftest import ROOT, assert_one_message

QUICK = ["--method", "lda", "--candidates", 1, "--test-fraction", 0.25, "--out", "run"]
TABLE = simulated.table(0, 8, 3, classes=["café", "Größe"], noise=0.1).rename(columns={"x0": "Höhe"})
SVMLIGHT = "".join(f"{row % 2} 1:{row % 2 + row / 100} 2:{row % 3}\n" for row in range(16))


@pytest.fixture
def give(monkeypatch):
    """Return the name of a stream that holds this content."""
    ends = []

    def stream(name, content):
        if name == "-":
            monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
            return name
        reader, writer = os.pipe()
        os.write(writer, content), os.close(writer), ends.append(reader)
        return f"/dev/fd/{reader}"

    yield stream
    for end in ends:
        os.close(end)


def predicted(done):
    assert (done.status, done.err) == (0, "")
    return pd.read_csv(io.StringIO(done.out))["prediction"].tolist()


@pytest.mark.parametrize(("name", "is_svmlight"), [("-", False), ("pipe", False), ("-", True)])
def test_from_a_pipe_to_standard_output(cli, give, name, is_svmlight):
    content, labels = (SVMLIGHT, [0, 1] * 8) if is_svmlight else (TABLE.to_csv(index=False), TABLE["label"].tolist())
    assert cli("search", "--target", give(name, content.encode()), *QUICK).status == 0
    assert predicted(cli("predict", "run", give(name, content.encode()), "--out", "-")) == labels
    assert cli("report", "run", "--out", "-").out == Path("run/report.html").read_text()
    assert not Path("-").exists()


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_predict_has_the_encoding_of_the_search(cli, give, encoding):
    TABLE.to_csv("table.csv", index=False, encoding=encoding)
    assert_one_message(cli("search", "--target", "table.csv", *QUICK), "--encoding")
    assert cli("search", "--target", "table.csv", "--encoding", encoding, *QUICK).status == 0
    assert predicted(cli("predict", "run", "table.csv", "--out", "-")) == TABLE["label"].tolist()
    other = give("-", TABLE.to_csv(index=False).encode())
    assert predicted(cli("predict", "run", other, "--encoding", "utf-8", "--out", "-")) == TABLE["label"].tolist()


@pytest.mark.parametrize(
    "command",
    [
        "search --task zer-fac --out -",
        "benchmark digits --quick --out -",
        "submit --dashboard http://127.0.0.1:9 --out - -- search --task zer-fac",
        "counts index . --out -",
        "counts export -",
        "homes map old new --json --out -",
    ],
)
def test_what_cannot_be_streamed_makes_no_file_called_minus(cli, no_search, command):
    assert_one_message(cli(*command.split()), "standard output")
    assert not Path("-").exists()


@pytest.mark.slow
def test_a_mapping_on_standard_output(cli):
    homes = [ROOT / "tests/stored/v1" / name for name in ("old", "new")]
    assert cli("homes", "map", *homes).status == 0
    assert cli("homes", "map", *homes, "--out", "-").out == Path("mapping.yaml").read_text()


@pytest.mark.parametrize("name", ["table.npz", "table.parquet"])
def test_a_pipe_carries_only_text(cli, name):
    os.mkfifo(name)
    assert_one_message(cli("search", "--target", name), "is a pipe, which can carry only text")
