"""However a table, a log or a list of activities is saved or typed, it is read as the clean file is."""

import csv
import gzip
import zipfile
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from casas import LogError, is_log, read_home
from hdatune import InputError
from hdatune.tasks.reading import Reading
from hdatune.tasks.tables.labelled import read_labelled
from hdatune.tasks.tables.schema import TableSchema
from tests import simulated
from tests.casas_files import lines, spans_of, write
from tests.conftest import assert_one_message

LABELS = ["NA", "None", "01", "1", "1.0", "睡眠", "a, b; c", 'say "x"', "=1+1", "#3", "Ünï"]


def workbook(name, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet.iter_rows() for cell in row if cell.data_type == "f"):
            cell.data_type = "s"
    book.save(name)
    return Path(name)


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


@given(styles, st.sampled_from(TIME_FORMS), seconds, st.sampled_from(LABELS))
def test_any_log_and_list_of_activities_in_any_style(style, spell, offsets, name):
    moments = [datetime(2021, 6, 13) + timedelta(seconds=each) for each in sorted({0, 86_405, *offsets})]
    log = style.save(["timestamp", "sensor", "value"], [[spell(moment), name, "ON"] for moment in moments])
    log = log.rename(f"log{log.suffix}")
    spans = style.save(["start", "end", "activity"], [[spell(moments[0]), spell(moments[-1]), name]])
    home = read_home(log, spans)
    assert home.events[["timestamp", "sensor"]].to_numpy().tolist() == [[moment, name] for moment in moments]
    assert (home.spans.to_numpy().tolist(), home.faults) == ([[moments[0], moments[-1], name]], [])


@pytest.mark.parametrize("written", ["1600000000", "1600000000000", "1600000000.000"])
def test_unix_time(written):
    home = read_home(write("log", f"time,sensor,value\n{written},A,ON\n"), timezone="Europe/Berlin")
    assert str(home.events["timestamp"][0]) == "2020-09-13 14:26:40+02:00"


@pytest.mark.parametrize(
    ("written", "order", "day"),
    [
        ("03/04/2021", "day-first", "2021-04-03"),
        ("3/4/21", "month-first", "2021-03-04"),
        ("21/03/04", "year-first", "2021-03-04"),
    ],
)
def test_ambiguous_dates_take_an_option(written, order, day, cli):
    write("log.csv", f"timestamp,sensor,value\n{written} 08:00,A,ON\n")
    done = cli("homes", "inspect", "log.csv")
    assert_one_message(done, f"'{written}' on line 2")
    assert f"--dates {order}" in done.err
    assert f"Period: {day} 08:00" in cli("homes", "inspect", "log.csv", "--dates", order).out
    assert_one_message(cli("homes", "inspect", "log.csv", "--dates", "dmy"), "--dates must be day-first or")


def test_an_option_does_not_overrule_what_a_file_shows():
    log = write("log", "time;sensor;value\n03/04/2021 08:00;T;1.234\n13/04/2021 08:00;T;2.5\n")
    events = read_home(log, dates="month-first", decimal="comma").events
    assert (events["timestamp"].dt.month.tolist(), events["level"].tolist()) == ([4, 4], [1.234, 2.5])


def test_a_model_remembers_the_order_of_dates(cli, without_ray):
    simulated.home("home", 0, days=2, labelled=[0])
    events = pd.read_csv("home/events.csv", parse_dates=["timestamp"])
    events.to_csv("home/events.csv", index=False, date_format="%m/%d/%Y %X")
    options = ["--target", "home", "--method", "home-alone", "--candidates", 1, "--out", "run"]
    assert_one_message(cli("search", *options), "--dates month-first")
    assert cli("search", *options, "--dates", "month-first").status == 0
    assert_one_message(cli("predict", "run", "home", "--out", "home/activities.csv"), "a file of the home")
    cli("predict", "run", "home", "--out", "out.csv")
    assert pd.read_csv("out.csv")["end"].iloc[-1].startswith("2020-03-03")


@pytest.mark.parametrize(("mark", "value"), [("comma", 1.234), ("point", 1234)])
def test_ambiguous_numbers_take_an_option(mark, value):
    table = read_labelled(Path(write("table", "x;label\n1,234;a\n2;b\n")), "target", Reading(decimal=mark))
    assert table.features[0, 0] == table.schema.read("table").matrix[0, 0] == value
    home = read_home(write("log", lines("01 08:00;T;1,234")), decimal=mark)
    assert home.events["level"].tolist() == [value]


EVENTS = lines("02 06:00,A,ON", "03 09:00,A,OFF")
DIARY = [("02 07:00:00", "02 07:30:00", "Breakfast"), ("02 23:00:00", "03 06:00:00", "Sleep, deep")]
CUT = [DIARY[0], ("02 23:00:00", "03 00:00:00", "Sleep, deep")]


@pytest.mark.parametrize(
    "text",
    [
        'date,start,end,activity\n2020-01-02,7:00,7:30,Breakfast\n,23:00,6:00,"Sleep, deep"\n',
        "Day;From;To;What\n02.01.2020;7.00;7.30;Breakfast\n02.01.2020;23h;6h;Sleep, deep\n",
        'start,end,activity\n1/2/2020 7:00,7:30 am,Breakfast\n11 p.m.,1/3/2020 6:00,"Sleep, deep"\n',
        '2020-01-02 07:00,2020-01-02 07:30,Breakfast\n2020-01-02 23:00,2020-01-03 06:00,"Sleep, deep"\n',
        "My diary for Thursday 2nd January 2020\n\n- 7:00 – 7:30 Breakfast\n- 11pm to 6am: Sleep, deep\n",
        'date,start,end,activity\n43832,7:00,7:30,Breakfast\n43832,23:00,6:00,"Sleep, deep"\n',
        "2/1/20\n07:00-07:30\tBreakfast\n23:00-06:00\tSleep, deep",
    ],
)
def test_a_typed_list_of_activities(text):
    home = read_home(write("log", EVENTS), write("diary", text))
    is_dated = "2020-01-03" in text or "1/3/2020" in text
    assert (spans_of(home), len(home.faults)) == ((DIARY, 0) if is_dated else (CUT, 1))


@pytest.mark.parametrize(
    ("entries", "spans"),
    [
        ("23:00-7:00 A/7:10-8:00 B", ["02 00:00-02 07:00", "02 07:10-02 08:00"]),
        ("7:00pm-7:30 A/20:00-midnight B", ["02 19:00-02 19:30", "02 20:00-03 00:00"]),
        (
            "1-2pm A/Tea: 16-16:30/Friday 3 January/11-1pm B",
            ["02 13:00-02 14:00", "02 16:00-02 16:30", "03 11:00-03 13:00"],
        ),
        ("7:00-midnight A/12:30-1:15 B", ["02 07:00-03 00:00"]),
        (
            "9:00-9:30 A/22:00-0:30 B/0:30-7:00 C/## Friday, 3 January 2020/8:00-9:00 D",
            ["02 09:00-02 09:30", "02 22:00-03 00:30", "03 00:30-03 07:00", "03 08:00-03 09:00"],
        ),
    ],
)
def test_times_of_day_fall_on_the_day_that_is_meant(entries, spans):
    home = read_home(write("log", EVENTS), write("diary", f"2 January 2020/{entries}".replace("/", "\n")))
    assert [f"{start[:8]}-{end[:8]}" for start, end, _ in spans_of(home)] == spans


@pytest.mark.parametrize("heading", ["## Day 2", "Friday", "3/1", "# copied from that of 4 March 2020"])
def test_an_unclear_heading_is_refused(heading):
    with pytest.raises(LogError, match="Line 3 of diary may begin a new day"):
        read_home(write("log", EVENTS), write("diary", f"2020-01-02\n7:00-8:00 A\n{heading}\n7:00-8:00 B\n"))


def test_one_slip_does_not_turn_all_dates_round():
    days = [f"0{day}/03/2020" for day in range(1, 6) for _ in range(9)]
    log = write("log", "".join(f"{day} 08:00,A,ON\n" for day in [*days, "05/30/2020"]))
    with pytest.raises(LogError, match="--dates"):
        read_home(log)
    home = read_home(log, dates="day-first")
    assert (set(home.events["timestamp"].dt.month), len(home.faults)) == ({3}, 1)


@pytest.mark.parametrize(
    ("text", "label", "expected"),
    [
        ("time,machine,running,temp,fault\n2024-01-01 00:00:00,A,True,0.12,x\n", "fault", False),
        ("date,sensor_id,value,temp,hum,label\n", "label", False),
        ("15/06/2024 10:32,,\nx,y,label\n", "label", False),
        ("timestamp,sensor,value,id,home,unit,battery\n", "label", True),
        ("id,timestamp,sensor,value,activity\n", "activity", True),
    ],
)
def test_a_log_is_told_from_a_table(text, label, expected):
    assert is_log(write("file", text), label) == expected


@pytest.mark.parametrize("form", ["csv", "xlsx"])
def test_no_row_is_taken_for_the_header_and_a_heading_may_have_two_lines(form):
    frame = pd.DataFrame({"age": [1, 2, 3], "Weight\n(kg)": [4, 5, 6], "spam": ["ham", "spam", "ham"]})
    for index in (True, False):
        (frame.to_csv if form == "csv" else frame.to_excel)(f"table.{form}", index=index)
        table = read_labelled(Path(f"table.{form}"), "target", Reading(["spam"]))
        assert table.features.tolist() == [[1, 4], [2, 5], [3, 6]]
    rows = TableSchema(3, ["0", "1", "2"], {}).read(write("new", "0,1,2\n1,1,1\n0,1,2\n"))
    assert rows.matrix.tolist() == [[1, 1, 1], [0, 1, 2]]


def test_a_point_is_not_taken_for_thousands_without_cause():
    comma = Reading(decimal="comma")
    book = workbook("book.xlsx", Data=[["x", "label"], [1.234, "a"], [2, "b"]])
    frame = pd.DataFrame({"x": [Decimal("1.234"), None], "y": ["1,5", "2"], "label": ["a", "b"]})
    assert [read_labelled(data, "target", comma).features[0, 0] for data in (book, frame)] == [1.234, 1.234]
    with pytest.raises(InputError, match=r"The point in '1\.250'"):
        read_labelled(Path(write("table", 'kg,answers,label\n1.250,"1,2",a\n2,3,b\n')), "target")
    table = read_labelled(Path(write("table", "x\tlabel\n3.400\ta\n2,5\tb\n")), "target")
    assert table.features[0, 0] == table.schema.read(write("new", "x\ty\n3.400\t3\n")).matrix[0, 0] == 3400


def test_slips_in_a_typed_list_are_told(cli, without_ray):
    home = read_home(write("log", EVENTS), write("diary", "2020-01-02\n8:00-7:30 Eat\n9:00 Walk\n22:00-24:00 Nap\n"))
    assert spans_of(home) == [("02 22:00:00", "03 00:00:00", "Nap")]
    assert [fault.partition(": 1 ")[2] for fault in home.faults] == ["(diary, line 3)", "(diary, line 2)"]
    home = read_home("log", write("diary", "2020-01-02\n11:00-12:30 pm A\n1:00-2:00 B\n7:00-7:30 pm C\n8:00-9:00 pm\n"))
    assert [start for start, _, _ in spans_of(home)] == ["02 01:00:00", "02 11:00:00", "02 19:00:00"]
    assert [fault.partition(": 1 ")[2] for fault in home.faults] == ["(diary, line 5)", "(diary, line 3)"]
    with pytest.raises(LogError, match="Line 2 of diary has a time of day, but no date"):
        read_home("log", write("diary", "start,end,activity\n7:00,7:30,Eat\n"))
    write("diary", "2020-01-02 23:00, 2020-01-03 6:00, Sleep\n")
    done = cli("search", "--target", "log", "--activities", "diary", "--method", "home-alone", "--candidates", 1)
    assert "crosses midnight touches 2020-01-02, 2020-01-03" in done.out


def test_one_workbook_may_hold_a_log_and_its_activities():
    events = [["Date", "Time", "Sensor", "Value"], [date(2020, 1, 2), time(6), "A", True]]
    diary = [["Date", "Start", "End", "Activity"], [date(2020, 1, 2), time(7), time(7, 30), "Breakfast"]]
    book = workbook("home.xlsx", Diary=[*diary, [None, time(23), time(6), "Sleep, deep"]], Log=events)
    home = read_home(book, book)
    assert (spans_of(home), home.events["level"].tolist()) == (CUT, [1])


def test_a_sheet_is_named_where_several_could_be_meant(cli, without_ray, quick_controls):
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


def test_a_workbooks_own_numbers_are_never_thousands():
    book = workbook("book.xlsx", Data=[["x", "label"], [1.234, 1], ["0,5", 2]])
    table = read_labelled(book, "target")
    assert (table.features.ravel().tolist(), table.labels.classes.tolist()) == ([1.234, 0.5], ["1", "2"])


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
    simulated.table(0, 1, 3000).rename(columns=lambda name: name.replace("x", "x" * 50)).to_csv("wide.csv")
    assert read_labelled(Path("wide.csv"), "target").features.shape == (3, 3000)


def test_both_forms_of_an_accent_are_one_label():
    table = read_labelled(Path(write("table", "x,label\n1,cafe\u0301\n2,café\n3,tea\n")), "target")
    assert table.labels.names(np.arange(3)).tolist() == ["cafe\u0301", "cafe\u0301", "tea"]
    with pytest.raises(InputError, match="only one class"):
        read_labelled(Path(write("table", "x,label\n1,tea\0\n2, tea\n")), "target")
