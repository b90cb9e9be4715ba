"""Past a limit, input is refused. Here the limits are made small; scripts/check_limits.py tries the real ones."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from casas import LogError, read_home
from hdatune import InputError
from hdatune.tasks.homes.mapping_file import read_mapping
from hdatune.tasks.tables.labelled import read_labelled
from hdatune.tuning.search_space import read_search_space
from searchspaces import load_space
from tests import simulated
from tests.casas_files import lines, write
from tests.conftest import ROOT

TABLE = simulated.table(0, 4, 5)
ARRAYS = {"X": TABLE.iloc[:, :5].to_numpy(), "y": np.arange(12) % 3}
WRITERS = {
    "csv": lambda path: TABLE.to_csv(path, index=False),
    "xlsx": lambda path: TABLE.to_excel(path, index=False),
    "parquet": TABLE.to_parquet,
    "npz": lambda path: np.savez(path, **ARRAYS),
    "mat": lambda path: savemat(path, ARRAYS),
}


@pytest.mark.parametrize("form", WRITERS)
@pytest.mark.parametrize(("limit", "at", "past"), [("ROWS", 12, 11), ("COLUMNS", 6, 4), ("CELLS", 72, 59)])
def test_a_table_at_a_limit_is_read_and_one_past_it_is_not(form, limit, at, past, monkeypatch):
    WRITERS[form](path := Path(f"table.{form}"))
    monkeypatch.setattr(f"hdatune.tasks.limits.{limit}", at)
    assert read_labelled(path, "target").features.shape == (12, 5)
    monkeypatch.setattr(f"hdatune.tasks.limits.{limit}", past)
    with pytest.raises(InputError, match=f"past the limit of {past} {limit.lower()}"):
        read_labelled(path, "target")


@pytest.mark.parametrize(
    ("limit", "at", "unit"), [("LINES", 3, "lines"), ("SENSORS", 3, "sensors"), ("RECORDED_DAYS", 4, "days")]
)
def test_a_log_at_a_limit_is_read_and_one_past_it_is_not(limit, at, unit, monkeypatch):
    write("log", lines("01 08:00,A,ON", "02 08:00,B,ON", "30 08:00,C,ON"))
    monkeypatch.setattr(f"casas.fileio.limits.{limit}", at)
    assert len(read_home("log").events) == 3
    monkeypatch.setattr(f"casas.fileio.limits.{limit}", at - 1)
    with pytest.raises(LogError, match=f"past the limit of {at - 1} {unit}"):
        read_home("log")


@pytest.mark.slow
def test_sizes_are_those_after_unpacking(monkeypatch):
    Path("line.csv.gz").write_bytes(gzip.compress(b"x,label\n" + b"1" * 2**25, 1))
    with pytest.raises(InputError, match="limit of 16 MiB in a line"):
        read_labelled(Path("line.csv.gz"), "target")
    monkeypatch.setattr("casas.fileio.limits.UNPACKED_BYTES", 2**20)
    with pytest.raises(LogError, match="limit of 1 MiB unpacked"):
        read_home("line.csv.gz")
    monkeypatch.setattr("casas.fileio.limits.WORKBOOK_BYTES", 2**20)
    pd.DataFrame({"label": [f"{row}{' ' * 30_000}." for row in range(40)]}).to_excel("book.xlsx")
    with pytest.raises(InputError, match="limit of 1 MiB unpacked"):
        read_labelled(Path("book.xlsx"), "target")


LAUGHS = "a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        pytest.param("[" * 50_000, "20 levels", marks=pytest.mark.slow),
        (LAUGHS, "200,000 values"),
        ("a: &a [*a]", "200,000 values"),
        ("#" * 2**21, "1 MiB"),
    ],
    ids=["nested", "aliases", "cycle", "long"],
)
def test_yaml_past_a_limit(text, message):
    write("file.yaml", text)
    for read in (lambda: read_search_space("file.yaml", []), lambda: read_mapping(Path("file.yaml"))):
        with pytest.raises(InputError, match=f"past the limit of {message}"):
            read()


def test_a_grid_is_counted_without_being_made():
    def grid(n_parameters):
        values = "".join(
            f"    {name}: {list(range(1, 101))}\n" for name in ("eta", "beta", "gamma", "m")[:n_parameters]
        )
        return read_search_space(write("space.yaml", f"methods:\n  scp-ova:\n{values}"), []).space.methods["scp-ova"]

    assert grid(3).count() == 1_000_000
    with pytest.raises(InputError, match="past the limit of 1,000,000 points"):
        grid(4)
    for space in load_space(ROOT / "searchspaces/home-features.yaml").methods.values():
        assert space.count() == len(list(space.points()))
