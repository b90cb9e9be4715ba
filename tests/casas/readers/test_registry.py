"""Telling a log from other files, and the table of readers by which that is done."""

import json
from pathlib import Path

import pandas as pd
import pytest

from casas import LogError, is_log, read_home
from casas.readers import registry
from casas.readers.base import LogReader, timed_events
from tests.casas_files import write


class JsonLinesReader(LogReader):
    def recognises(self):
        return self.opening[0].startswith('{"at"')

    def read(self, file, dates, faults):
        table = pd.DataFrame(map(json.loads, self.opening)).astype({"sensor": "category", "value": "category"})
        return timed_events(table.assign(line=table.index + 1), table["at"], dates)


class DutchReader(LogReader):
    columns = (("timestamp", "sensor", "value"),)
    headings = {"timestamp": ["tijd"], "sensor": ["melder"], "value": ["waarde"]}  # noqa: RUF012

    def read(self, file, dates, faults):
        table = self.read_columns(file, faults)
        return timed_events(table, table["timestamp"], dates)


@pytest.mark.parametrize(
    ("reader", "text"),
    [
        (JsonLinesReader, json.dumps({"at": "2020-01-01 08:00", "sensor": "door", "value": "open"})),
        (DutchReader, "Melder;Waarde;Tijd\ndoor;open;2020-01-01 08:00\n"),
    ],
)
def test_a_reader_in_the_table_is_used_to_tell_a_log_and_to_read_it(reader, text, monkeypatch):
    assert not is_log(write("log", text))
    with pytest.raises(LogError, match="has no events"):
        read_home("log")
    monkeypatch.setattr(registry, "READERS", [*registry.READERS, reader])
    assert is_log("log")
    events = read_home("log").events[["timestamp", "sensor", "value", "level"]]
    assert events.to_numpy().tolist() == [[pd.Timestamp("2020-01-01 08:00"), "door", "OPEN", 1]]


def test_the_first_reader_that_recognises_a_file_reads_it():
    log = write("log", "time,start,end,sensor,value\n2020-01-01 08:00,2020-01-01 09:00,2020-01-01 10:00,A,ON\n")
    assert read_home(log).events["timestamp"].dt.hour.tolist() == [8]


def test_a_list_of_activities_is_not_read_as_lines_of_events():
    with pytest.raises(LogError, match="give this as --activities"):
        read_home(write("diary", "start,end,activity\n2020-01-01 08:00,2020-01-01 09:00,Eat\n"))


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


@pytest.mark.parametrize(
    "text",
    [
        ",x,label\n2020-01-01 08:00:00,1.5,open\n",
        "timestamp,room,door,label\n2020-01-01 08:00:00,hall,open,a\n",
        "timestamp,x,y\n2020-01-01 08:00:00,1,2\n",
        "timestamp,sensor,value,a,b,c,d,e,label\n2020-01-01 08:00:00,s,1,1,2,3,4,5,x\n",
        "start,end,activity\n2020-01-01 08:00:00,2020-01-01 09:00:00,Eat\n",
        "",
    ],
)
def test_a_table_is_no_log(text):
    assert not is_log(write("table", text))


def test_what_else_is_a_log():
    assert is_log(write("log", "Zeit,Melder,Wert\n2020-01-01 08:00:00,D1,open\n"))
    Path("latin").write_bytes("2020-01-01 08:00:00,Küche,ON\n".encode("latin-1"))
    assert (is_log("latin"), is_log("absent"), is_log(".")) == (True, False, False)
