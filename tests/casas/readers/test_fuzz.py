"""Damaged files give a sound result or a message, never another error. `--hypothesis-profile long` tries many more."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from casas import LogError, TimeSlices, inspect_home, is_log, read_home
from hdatune import InputError
from hdatune.tasks.homes.mapping_file import read_mapping
from hdatune.tasks.homes.selection import select_sensors
from hdatune.tasks.tables.labelled import read_labelled
from hdatune.tuning.search_space import read_search_space

pytestmark = pytest.mark.slow

LOGS = {
    "csv": '2011-06-15,00:06:32.83,Bedroom,ON,Sleep="begin"\n2011-06-15,03:37:47.7,Hall,OFF,Sleep="end"\n',
    "classic": "2010-11-04 00:03:50.2 M003 ON Sleeping begin\n2010-11-05\t00:15:08\tT002\t21.5 Sleeping end\n",
    "uci": "2011-06-15 00:06:33.9\tM021\tBedroom\tBed\tOFF\tControl4-Motion\tSleep\n" * 2,
    "assistant": "entity_id,state,last_changed\na.b,on,2026-03-29T01:02:11.412Z\nc.d,3.5,2026-03-29T00:40:00+01:00\n",
    "intervals": "Start time\t\tEnd time\t\tLocation\tType\n---\n2011-11-28 02:27\t\t2011-11-28 10:18\t\tBed\tPIR\n",
    "spreadsheet": "date;time;sensor;value\n13.06.11;7:00 PM;A;1,5\n14.06.11;8:00;B;on\n",
    "counts": "time,sensor,value\n40709.5,A,ON\n40709.75,A,OFF\n",
    "states": "entity_id,state,last_changed,hvac_action\n"
    + "".join(f"sensor.p,{hour % 3}00,2026-03-29T0{hour}:00:00.000Z\n" for hour in range(4))
    + "sensor.p,1,2026-03-29T04:00:01.5Z\n"
    + "sensor.p,unknown,2026-03-29T04:01:01.5Z\nsensor.p,900,2026-03-29T05:01:01.5Z\n"
    + 'climate.c,heat,2026-03-29T00:00:00.000Z,idle\nsensor.t,{"a":1,"b":2},2026-03-29T04:30:00.5Z\n',
    "reply": '[[{"entity_id":"a.b","state":"on","attributes":{},"last_changed":"2026-03-09T07:33:44Z"},'
    '{"state":"1","last_changed":"2026-03-09T07:34:13Z"}]]',
    "openhab": "2025-04-07 05:04:35.762 [INFO ] [ItemStateChangedEvent] - Item 'T' changed from NULL to 18.0 °C\n" * 2,
    "influx": "#group\n,_time,_value,_field,domain,entity_id\n,2025-10-06T06:44:20Z,1,value,a,b\n"
    ",2025-10-06T06:44:20Z,9,battery,a,b\n",
    "label rows": "Time,ItemName,Value\n2024-05-13 08:00,label,START:A\n2024-05-13 08:01,d,ON\n"
    "2024-05-13 08:03,label,STOP:A\n",
    "legend": "[ 2] 'Kettle'\nStart time\tEnd time\tID\tVal\n"
    "17-Sep-2012 00:16:11\t17-Sep-2012 00:16:14\t2\t1\nLength: 1\n",
    "residents": "2013-03-05,10:02:09,M05,ON,1,1\n2013-03-05,10:02:14,M05,OFF,1,2,2,3\n",
}
DIARIES = {
    "full": "start,end,activity\n2011-06-15 00:00,2011-06-15 07:00,Sleep\n2011-06-15 06:00,2011-06-16,Eat\n",
    "short": "date;from;to;what\n15/06/2011;7am;7.30;Eat\n;23:00;6:00;Sleep\n",
    "typed": "Wed 15 June 2011\n7:00-7:30 Eat\n2011-06-15 11pm to midnight: Sleep\nvon 8 bis 9 Uhr, 10:00-11:00 Work\n",
}
TABLES = {
    "csv": 'Title\nid;x;c;label\n1;1,5;u;a\n2;"1.000,5";u;b\n3;;v;\n',
    "svm": "1 qid:2 1:1.5 3:-2 # c\n2 2:300\n",
}
PIECES = [
    *",;\t|\"' \n\r:.-=#%\0/+[]{}&*!?",
    "",
    "0",
    "99999999999",
    "1e999",
    "\ufeff",
    "é",
    "٣",
    "²",
    "Z",
    "end",
    "24:00",
]
PIECES += ["\u2028", "ſ", "K", "<<", "!!int ", "!!set ", "2020-13-45", "nan", "inf"]


@st.composite
def damaged(draw, text):
    content = text.encode()
    piece = st.sampled_from(PIECES).map(str.encode) | st.binary(max_size=1)
    for _ in range(draw(st.integers(1, 4))):
        start, other = (draw(st.integers(0, len(content))) for _ in range(2))
        new = draw(piece | st.just(content[other : other + 25]))
        content = content[:start] + new + content[start + draw(st.sampled_from([0, 1, 1, 3, 20])) :]
    return content


def check_home(*files, timezone):
    with suppress(LogError):
        home = read_home(*files, timezone=timezone)
        assert home.events["timestamp"].is_monotonic_increasing
        assert (home.spans["start"] < home.spans["end"]).all()
        assert inspect_home(home).events == len(home.events) > 0
        slices = TimeSlices(home)
        assert len(slices.activities(home)) == len(slices) > 0
        assert np.isfinite(slices.features(np.arange(1)).to_numpy()).all()
        assert set(select_sensors(home).kept) <= set(slices.sensors)


zones = st.sampled_from([None, "Europe/Berlin"])


@pytest.mark.parametrize("form", LOGS)
@given(st.data(), zones)
def test_a_damaged_log(form, data, timezone):
    Path("log").write_bytes(data.draw(damaged(LOGS[form])))
    assert is_log("log") in (True, False)
    check_home("log", timezone=timezone)


@pytest.mark.parametrize("form", DIARIES)
@given(st.data(), zones)
def test_a_damaged_list_of_activities(form, data, timezone):
    Path("log").write_text(LOGS["csv"])
    Path("diary").write_bytes(data.draw(damaged(DIARIES[form])))
    check_home("log", "diary", timezone=timezone)


@pytest.mark.parametrize("form", TABLES)
@given(st.data())
def test_a_damaged_table(form, data):
    (path := Path(f"table.{form}")).write_bytes(data.draw(damaged(TABLES[form])))
    with suppress(InputError):
        table = read_labelled(path, "target")
        assert table.features.shape == (len(table.labels.codes), table.schema.width)


@given(damaged("methods:\n  scp-ecoc: &a\n    code: [random]\n    m: {integer: [1, 5], when: {code: random}}\n  tb:\n"))
def test_a_damaged_space(content):
    Path("space.yaml").write_bytes(content)
    with suppress(InputError):
        assert all(space.count() >= 1 for space in read_search_space("space.yaml", []).space.methods.values())


@given(damaged('format_version: 1\nsource: "old"\nsensors:\n  "bed": S4  # 0.9\n  a: null\nactivities: {b: c}\n'))
def test_a_damaged_mapping(content):
    Path("mapping.yaml").write_bytes(content)
    with suppress(InputError):
        assert all(isinstance(name, str) for name in read_mapping(Path("mapping.yaml")).sensors)
