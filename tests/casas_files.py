"""Small logs and workbooks for the tests of casas."""

from pathlib import Path

import openpyxl

from casas import TimeSlices, read_home

OTHER = "Other_Activity"


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding="utf-8", newline="")
    return name


def home_from(text, activities=None, timezone=None):
    diary = None if activities is None else write("diary", f"start,end,activity\n{activities}")
    return read_home(write("log", text), diary, timezone)


def lines(*events):
    return "".join(f"2020-01-{event}\n" for event in events)


def activities_of(home):
    return home.events["activity"].astype("str").fillna("?").tolist()


def spans_of(home):
    return [(f"{start:%d %X}", f"{end:%d %X}", activity) for start, end, activity in home.spans.to_numpy()]


def days_of(home):
    return [day.day for day in home.labelled_days.tolist()]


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


def on_spans(home, sensor, causal=False):
    """The first and the last minute of each run in which a sensor is active."""
    active = TimeSlices(home).features(causal=causal)[f"active:{sensor}"]
    runs = active[active == 1].groupby((active == 0).cumsum())
    return [(f"{run.index[0]:%d %H:%M}", f"{run.index[-1]:%d %H:%M}") for _, run in runs]
