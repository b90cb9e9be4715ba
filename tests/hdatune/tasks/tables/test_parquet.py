"""Folders of Parquet files, and a named index."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hdatune import InputError
from hdatune.config import FileOptions, SearchOptions
from hdatune.kinds import load_task
from hdatune.tasks.tables.labelled import read_labelled

FRAME = pd.DataFrame(
    {"x": [0.5, 1.5, 2.5, 3.5], "site": ["a/b", "c d"] * 2, "year": [9, 10, 10, 9], "label": ["01", "1", None, "01"]},
    index=pd.Index(["p", "q", "r", "s"], name="patient"),
)


def predictions(table, data, **options):
    rows = table.schema.read(data, FileOptions(**options))
    return rows.present(np.array(["1"] * len(rows)), np.ones(len(rows)))


@pytest.mark.parametrize("partitions", [["label"], ["site", "year"]])
def test_a_partitioned_folder(partitions):
    FRAME.to_parquet("folder", partition_cols=partitions)
    Path("folder/_SUCCESS").touch(), Path("folder/.part-0.crc").touch()
    table = read_labelled(Path("folder"), "target")
    order = np.argsort(table.ids["patient"])
    assert table.schema.feature_names == ["x", "year", "site=a/b", "site=c d"]
    assert table.features[order].tolist() == [[0.5, 9, 1, 0], [1.5, 10, 0, 1], [2.5, 10, 1, 0], [3.5, 9, 0, 1]]
    assert table.labels.names(order).tolist() == ["01", "1", None, "01"]
    assert load_task(SearchOptions(target="folder"))[1].schema == table.schema


def test_parts_are_read_in_order_and_must_be_one_table():
    Path("parts.parquet").mkdir()
    for number, rows in {10: FRAME[2:], 2: FRAME[:2], 0: FRAME[:0]}.items():
        rows.to_parquet(f"parts.parquet/part-{number}.snappy.parquet")
    table = read_labelled(Path("parts.parquet"), "target")
    assert predictions(table, "parts.parquet")["patient"].tolist() == ["p", "q", "r", "s"]
    FRAME.assign(more=1).to_parquet("parts.parquet/part-11.parquet")
    with pytest.raises(InputError, match="differ in their columns: more"):
        read_labelled(Path("parts.parquet"), "target")
    Path("parts.parquet/_delta_log").mkdir()
    with pytest.raises(InputError, match="keeps old rows"):
        read_labelled(Path("parts.parquet"), "target")


@pytest.mark.parametrize("is_file", [True, False])
def test_a_named_index_is_carried_and_is_no_feature(is_file):
    def given(frame):
        frame.to_parquet("table.parquet")
        return Path("table.parquet") if is_file else frame

    data = given(FRAME.set_index(["year", "label"], append=True))
    table = read_labelled(data, "target")
    assert (table.schema.columns, table.schema.id_columns) == (["x", "site"], ["patient", "year"])
    assert table.labels.classes.tolist() == ["01", "1"]
    assert "the index is copied to the predictions, and is no feature: patient, year" in table.notes[0]
    assert predictions(table, data).reset_index()["patient"].tolist() == ["p", "q", "r", "s"]
    assert predictions(table, data, id_column="Year")["year"].tolist() == [9, 10, 10, 9]
    named = read_labelled(data, "target", FileOptions(id_column="patient", category="year"))
    assert (named.schema.columns, named.schema.id_columns) == (["x", "site", "year"], ["patient"])
    assert read_labelled(given(FRAME.set_index("x", drop=False)), "target").schema.columns == ["x", "site", "year"]
