"""However a table, a log or a list of activities is saved or typed, it is read as the clean file is."""

import csv
import gzip
import zipfile
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from casas import read_home
from hdatune import InputError
from hdatune.config import FileOptions
from hdatune.tasks.tables.labelled import read_labelled
from hdatune.tasks.tables.schema import TableSchema
from tests import simulated
from tests.casas_files import workbook, write
from tests.conftest import assert_one_message

LABELS = ["NA", "None", "01", "1", "1.0", "睡眠", "a, b; c", 'say "x"', "=1+1", "#3", "Ünï"]


@dataclass
class Style:
    separator: str | None
    encoding: str
    line_end: str
    quoting: int
    title: bool
    index: bool
    shouting: bool
    gaps: bool
    backwards: bool

    def save(self, header, rows):
        rows = [[f" {name.upper()} " if self.shouting else name for name in header], *rows]
        rows = [row[:: -1 if self.backwards else 1] for row in rows]
        rows = [[number or "", *row] for number, row in enumerate(rows)] if self.index else rows
        rows = [["Exported 2024-05-06, by hand"], []] * self.title + rows[:2] + [[""] * 3] * self.gaps + rows[2:]
        if self.separator is None:
            return workbook("saved.xlsx", Notes=[["About this file"]], Data=rows)
        with Path("saved.csv").open("w", encoding=self.encoding, newline="") as file:
            csv.writer(file, delimiter=self.separator, lineterminator=self.line_end, quoting=self.quoting).writerows(
                rows
            )
        return Path("saved.csv")


styles = st.builds(
    Style,
    st.sampled_from([",", ";", "\t", "|", None]),
    st.sampled_from(["utf-8", "utf-8-sig"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    *[st.booleans()] * 5,
)
NUMBER_FORMS = [
    lambda value: value,
    lambda value: f"{value:.6E}",
    lambda value: f"{value:.2f}".replace(".", ","),
    lambda value: f"{value:,.2f}",
    lambda value: f"{value:,.2f}".translate(str.maketrans(",.", ".,")),
    lambda value: f"{value:,.2f}".translate(str.maketrans(",.-", "\xa0,−")),
    lambda value: f"(${-value:,.2f})" if value < 0 else f"${value:,.2f}",
    lambda value: f"{round(100 * value)} %",
]
cents = st.none() | st.integers(-999_999, 999_999).map(lambda number: number / 100)


@pytest.mark.slow
@given(styles, st.sampled_from(NUMBER_FORMS), st.lists(st.tuples(cents, st.sampled_from([*LABELS, None])), max_size=6))
def test_any_table_in_any_style(style, spell, rows):
    rows = [(0.5, "p"), (-2.25, "q"), *rows]
    path = style.save(["big x", "y", "label"], [["" if x is None else spell(x), 7, label or ""] for x, label in rows])
    table = read_labelled(path, "target")
    expected = [[np.nan if x is None else x, 7] for x, _ in rows]
    np.testing.assert_array_equal(table.features[:, :: -1 if style.backwards else 1], expected)
    assert table.labels.names(np.arange(len(rows))).tolist() == [label for _, label in rows]


TIME_FORMS = [
    *(
        lambda moment, form=form: moment.strftime(form)
        for form in (
            *("%Y-%m-%dT%H:%M:%S", "%Y/%m/%d %H.%M.%S", "%Y%m%d %H:%M:%S", "%Y年%m月%d日 %H:%M:%S"),
            *("%d.%m.%Y %H:%M:%S", "%d/%m/%y %H:%M:%S", "%-m/%-d/%Y %-I:%M:%S %p", "%-m/%-d/%y %-H:%M:%S"),
            *("%d-%b-%y %H:%M:%S", "%a, %d %b %Y %H:%M:%S", "%B %dth, %Y %I:%M:%S %p"),
        )
    ),
    lambda moment: round((moment - datetime(1899, 12, 30)) / timedelta(days=1), 7),
    lambda moment: moment,
]
seconds = st.lists(st.integers(0, 20 * 86_400), max_size=6)


@pytest.mark.slow
@given(styles, st.sampled_from(TIME_FORMS), seconds, st.sampled_from(LABELS))
def test_any_log_and_list_of_activities_in_any_style(style, spell, offsets, name):
    moments = [datetime(2021, 6, 13) + timedelta(seconds=each) for each in sorted({0, 86_405, *offsets})]
    log = style.save(["timestamp", "sensor", "value"], [[spell(moment), name, "ON"] for moment in moments])
    log = log.rename(f"log{log.suffix}")
    spans = style.save(["start", "end", "activity"], [[spell(moments[0]), spell(moments[-1]), name]])
    home = read_home(log, spans)
    assert home.events[["timestamp", "sensor"]].to_numpy().tolist() == [[moment, name] for moment in moments]
    assert (home.spans.to_numpy().tolist(), home.faults) == ([[moments[0], moments[-1], name]], [])


@pytest.mark.parametrize("form", ["csv", "xlsx"])
def test_no_row_is_taken_for_the_header_and_a_heading_may_have_two_lines(form):
    frame = pd.DataFrame({"age": [1, 2, 3], "Weight\n(kg)": [4, 5, 6], "spam": ["ham", "spam", "ham"]})
    for index in (True, False):
        (frame.to_csv if form == "csv" else frame.to_excel)(f"table.{form}", index=index)
        table = read_labelled(Path(f"table.{form}"), "target", FileOptions(label_column="spam"))
        assert table.features.tolist() == [[1, 4], [2, 5], [3, 6]]
    rows = TableSchema(3, ["0", "1", "2"], {}).read(write("new", "0,1,2\n1,1,1\n0,1,2\n"), FileOptions())
    assert rows.matrix.tolist() == [[1, 1, 1], [0, 1, 2]]


@pytest.mark.slow
def test_a_sheet_is_named_where_several_could_be_meant(cli, quick_controls):
    tables = {"old": simulated.table(0, 9, 5), "new": simulated.table(1, 5, 2)}
    workbook("book.xlsx", **{name: [list(table), *table.to_numpy().tolist()] for name, table in tables.items()})
    assert_one_message(
        cli("search", "--target", "book.xlsx"), "could be meant: old, new. Name one, as in 'book.xlsx/old'"
    )
    assert_one_message(cli("search", "--target", "book.xlsx/newer"), "has no sheet 'newer'")
    data = ["--source", "book.xlsx/old", "--target", "book.xlsx/new", "--test-fraction", 0.4]
    assert "book old-book new: " in cli("search", *data, "--method", "scp-ova", "--candidates", 1, "--out", "run").out
    assert cli("predict", "run", "book.xlsx/new", "--out", "out.csv").status == 0
    assert_one_message(cli("search", "--target", write("broken.xlsx", "x,label")), "as a workbook")


CLEAN = "label,x,y\na,1,2\nb,3,4\n"


@pytest.mark.parametrize(
    "text",
    [
        f"```csv\n{CLEAN}```\n",
        f"{CLEAN},,\nSource: our own survey,,\n",
        "label,x,y,remark\n,-,-,\na,1,2,ok\nb,3,4,ok\n",
        "label,x,y\na,1,2\nlabel,x,y\nb,3,4\n",
        '"label","x","y"\n"1","a",1,2\n"2","b",3,4\n',
        "Unnamed: 0.1,Unnamed: 0,label,x,y\n0,0,a,1,2\n1,1,b,3,4\n",
    ],
)
def test_what_surrounds_a_table_is_no_data(text):
    table = read_labelled(Path(write("table", text)), "target")
    assert (table.features.tolist(), table.labels.classes.tolist()) == ([[1, 2], [3, 4]], ["a", "b"])


def test_a_table_may_be_compressed_and_very_wide():
    Path("table.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    with zipfile.ZipFile("table.zip", "w") as archive:
        archive.writestr("../outside.csv", CLEAN), archive.writestr("__MACOSX/._outside.csv", "")
    assert all(read_labelled(Path(name), "target").features.sum() == 10 for name in ("table.csv.gz", "table.zip"))
    assert not Path("../outside.csv").exists()
    # The header is longer than the csv module lets one field be, as it is under a wrong separator.
    simulated.table(0, 1, 150).rename(columns=lambda name: name.replace("x", "x" * 1000)).to_csv("wide.csv")
    assert read_labelled(Path("wide.csv"), "target").features.shape == (3, 150)


def test_both_forms_of_an_accent_are_one_label():
    table = read_labelled(Path(write("table", "x,label\n1,cafe\u0301\n2,café\n3,tea\n")), "target")
    assert table.labels.names(np.arange(3)).tolist() == ["cafe\u0301", "cafe\u0301", "tea"]
    with pytest.raises(InputError, match="only one class"):
        read_labelled(Path(write("table", "x,label\n1,tea\0\n2, tea\n")), "target")
