"""Rows of units above a table's data, and summaries below it."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hdatune import InputError
from hdatune.config import FileOptions
from hdatune.tasks.tables.labelled import read_labelled
from tests import simulated

COLUMNS = ["x0", "x1", "x2"]
DATA = simulated.table(0, 10, 3).assign(id=[f"S{row}" for row in range(30)])[["id", *COLUMNS, "label"]]
DATA[COLUMNS] += 10


def with_rows(*rows, data=DATA):
    return pd.concat([data, pd.DataFrame(list(rows))], ignore_index=True)


def summary(statistic, digits=2, data=DATA, **cells):
    return data[COLUMNS].agg(statistic).round(digits).to_dict() | cells


def read(frame, **options):
    frame.to_csv("table.csv", index=False)
    return read_labelled(Path("table.csv"), "target", FileOptions(**options))


def notes(table, word):
    return [note for note in table.notes if word in note]


@pytest.mark.parametrize(
    "rows",
    [
        [summary("sum", id="Total")],
        [summary("sum", label="Summe")],
        [summary("sum", 0)],
        [summary("sum", id="Jumla")],
        [summary("mean")],
        [summary("mean", 1, label="Moyenne :")],
        [summary("mean", label="Wastani")],
        [summary("median", 4)],
        [summary("mean", x0="Mittelwert")],
        [summary("mean", x0=DATA["x0"].sum())],
        [{"id": "合計", "x1": DATA["x1"].sum()}],
        [summary("sum", id="Total", data=DATA[:-2])],
        [{"id": "Total"}],
        [{"id": "Statistics"}, summary("mean", id="Mean"), summary("std", id="SD")],
        [summary(each, 3) for each in ("count", "sum", "mean", "min", "max")],
        DATA.describe().rename_axis("id").reset_index().to_dict("records"),
    ],
)
def test_a_summary_is_no_data(rows):
    table = read(with_rows(*rows))
    np.testing.assert_array_equal(table.features, DATA[COLUMNS])
    assert table.labels.classes.tolist() == sorted(simulated.ANIMALS)
    (note,) = notes(table, "summary")
    assert note.endswith(" " + ", ".join(map(str, range(32, 32 + len(rows)))) + ".")


@pytest.mark.parametrize(
    "row",
    [
        {"x0": 9.1, "x1": 10.2, "x2": 8.3},
        {"id": "Max", "x0": 9.1, "x1": 10.2, "x2": 8.3},
        {"id": "S30", "x0": 9.1, "x1": 10.2, "x2": 8.3, "label": "Average"},
        {"id": "S30"},
        {"x0": 0, "x1": 0, "x2": 0},
        summary("mean", 0),
        summary("mean", 3, id="S30"),  # its gaps were filled with the means
        summary("mean", 3, label=DATA["label"][0]),
        DATA.iloc[3][COLUMNS].to_dict(),
    ],
)
def test_a_last_row_of_data_stays(row):
    table = read(with_rows(row))
    assert (len(table.features), notes(table, "summary")) == (31, [])


def test_a_class_may_be_called_average():
    data = DATA.drop(columns="id").assign(label=["Good", "Poor", "Average"] * 10)
    for rows in ([], [summary("mean", 3, label="Average")]):
        assert np.bincount(read(with_rows(*rows, data=data)).labels.codes).tolist() == [10, 10, 10]


def test_a_heading_alone_drops_nothing_but_is_noted():
    table = read(with_rows({"id": "Total", "x0": 1.5, "x1": 2.5, "x2": 3.5}))
    assert len(table.features) == 31
    assert "no sums or means of the rows above: line 32" in notes(table, "summary")[0]


@pytest.mark.parametrize("form", ["xlsx", "semicolons", "parquet", "frame", "unnamed"])
def test_in_every_form_of_table_and_in_predict(form):
    frame, data = with_rows(summary("sum", id="Total"), summary("mean", id="Average")), Path(f"table.{form}")
    if form == "frame":
        data = frame
    elif form in ("xlsx", "parquet"):
        (frame.to_excel if form == "xlsx" else frame.to_parquet)(data, index=False)
    else:
        frame.set_index("id").rename_axis(None).to_csv(data, sep=";", decimal=",", index=form == "unnamed")
    table = read_labelled(data, "target")
    with pytest.warns(UserWarning, match="skipped, as a summary"):
        rows = table.schema.read(data, FileOptions())
    for matrix in (table.features, rows.matrix):
        np.testing.assert_allclose(matrix, DATA[COLUMNS])
    assert len(rows.present(np.array(["a"] * 30), np.ones(30))) == 30


def test_a_summary_of_a_long_and_wide_table():
    data = simulated.table(0, 700, 40)
    assert len(read_labelled(with_rows(data.mean(numeric_only=True).round(2), data=data), "target").features) == 2100


@pytest.mark.parametrize(
    "units",
    [
        ",kg,cm,°C,",
        "text,[-],%,1,class",
        "-,-,mg/dL,-,-",
        ",,(Jahre),,",
        ",Scheffel,Klafter,,",
        ",m,m,m,",
        ",1/min,,,",
        "S1,kg,cm,7,",
    ],
)
def test_a_row_of_units_is_skipped(units):
    header, *lines = DATA.to_csv(index=False).splitlines()
    Path("units.csv").write_text("\n".join([header, units, *lines]))
    table = read_labelled(Path("units.csv"), "target")
    np.testing.assert_array_equal(table.features, DATA[COLUMNS])
    assert "line 2 is skipped, as a row of units" in table.notes[0]
    Path("units.csv").write_text("\n".join([header, units, lines[0]]))
    with pytest.warns(UserWarning, match="row of units"):
        assert len(table.schema.read("units.csv", FileOptions())) == 1


@pytest.mark.parametrize("row", [f"S,low,high,,{DATA['label'][0]}", "S,kg,2,3,", "S,<0.1,<0.5,,", "S,error,error,,"])
def test_a_bad_first_row_is_not_taken_for_units(row):
    header, *lines = DATA.to_csv(index=False).splitlines()
    Path("table.csv").write_text("\n".join([header, row, *lines]))
    with pytest.raises(InputError, match=r"line 2, column 'x0'.*is text"):
        read_labelled(Path("table.csv"), "target")


@pytest.mark.parametrize("row", ["$5,€ 6", "(5),(6)", "5%,6 %", "−5 €,−6 €", "TRUE,FALSE"])
def test_numbers_in_any_form_are_no_units(row):
    Path("table.csv").write_text(f"x,y,label\n{row},\n1,2,a\n3,4,b\n")
    assert len(read_labelled(Path("table.csv"), "target").features) == 3
