"""Every form of file gives the same home."""

import bz2
import gzip
import lzma
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from casas import LogError, is_log, read_home
from tests.casas_files import OTHER, activities_of, days_of, home_from, lines, spans_of, write

ZONE = "Europe/Amsterdam"


def simulated_events():
    """Bouts of events, each marked on its first and last. A bout lasts until the next one starts."""
    random = np.random.default_rng(0)
    time, events = pd.Timestamp("2021-06-15 23:20"), []
    for label in ["Cook", "Eat", OTHER, "r1.Sleep", "NA", OTHER, "Cook", "Küche 掃除", OTHER]:
        bout = []
        for sensor in random.choice(["M001", "M002", "D001"], 3):
            for value in ("ON", "OFF"):
                time += pd.Timedelta(microseconds=int(random.integers(1e6, 2e8)))
                bout.append({"time": time, "sensor": sensor, "value": value, "label": label, "marker": ""})
        if label != OTHER:
            bout[0]["marker"], bout[-1]["marker"] = "begin", "end"
        events += bout
    table = pd.DataFrame(events)
    return table.assign(date=table["time"].dt.strftime("%Y-%m-%d"), clock=table["time"].dt.strftime("%X.%f"))


EVENTS = simulated_events()
STARTS = EVENTS.iloc[::6]
SPANS = [
    [start, end, label]
    for start, end, label in zip(STARTS["time"], STARTS["time"].shift(-1), STARTS["label"], strict=True)
    if label != OTHER
]
DIARY = "start,end,activity\n" + "".join(f"{start},{end},{label}\n" for start, end, label in SPANS)


def quoted(event):
    return f'{event.label}="{event.marker}"' if event.marker else ""


def spaced(event):
    return f"{event.label} {event.marker}" if event.marker else ""


def all_quoted(event, separator):
    fields = (event.date, event.clock, event.sensor, event.value, quoted(event).replace('"', '""'))
    return separator.join(f'"{field}"' for field in fields)


LOGS = {
    "the CSV of 2025": lambda e: f"{e.date},{e.clock},{e.sensor},{e.value},{quoted(e)}".rstrip(","),
    "classic": lambda e: f"{e.date}\t{e.clock}\t{e.sensor} {e.value}  {spaced(e)}",
    "classic, spaces": lambda e: f"{e.date} {e.clock} {e.sensor} {e.value} {spaced(e)}",
    "old hh": lambda e: f"{e.date} {e.clock}\t{e.sensor}\t{e.value}\t{quoted(e)}",
    "every event, commas": lambda e: f"{e.time},{e.sensor},{e.value},{e.label}",
    "every event, spaces": lambda e: f"{e.time} {e.sensor} {e.value} {e.label}",
    "UCI 506": lambda e: f"{e.time}\t{e.sensor}\tLiving Room\tBed\t{e.value}\tControl4-Motion\t{e.label}",
    "padded with tabs": lambda e: "\t\t".join((str(e.time), e.sensor, e.value, quoted(e))),
    "semicolons": lambda e: f"{e.date};{e.clock.replace('.', ',')};{e.sensor};{e.value.lower()};{quoted(e)}",
    "quoted": lambda e: all_quoted(e, ","),
    "quoted, with tabs": lambda e: all_quoted(e, "\t"),
    "day first": lambda e: f"{e.time:%d.%m.%Y %X.%f},{e.sensor},{e.value},{e.label}",
    "month first": lambda e: f"{e.time:%m/%d/%Y %I:%M:%S.%f %p},{e.sensor},{e.value},{e.label}",
    "month by name": lambda e: f"{e.time:%d %b %Y %X.%f},{e.sensor},{e.value},{e.label}",
}
TABLES = {
    "timestamp,sensor,value,activity": lambda e: f"{e.time},{e.sensor},{e.value},{e.label}",
    "date,time,sensor,value,label": LOGS["the CSV of 2025"],
    "Label ; VALUE; Time Stamp ;Sensor": lambda e: f"{e.label} ; {e.value}; {e.time.isoformat()} ;{e.sensor}",
    "My home\n\n,time,sensor,note,state,label": lambda e: f'{e.Index},{e.time},{e.sensor},"a\nb",{e.value},{e.label}',
    "time\tnote\tsensor\tvalue\tlabel": lambda e: f"{e.time}\t\t{e.sensor}\t{e.value}\t{e.label}",
}


def text_of(line, events=EVENTS):
    return "".join(f"{line(event)}\n" for event in events.itertuples())


def assert_is_the_simulated_home(home):
    events, spans = home.events.copy(), home.spans.copy()
    for table, column in ((events, "timestamp"), (spans, "start"), (spans, "end")):
        assert table[column].dt.unit == "us"
        table[column] = table[column].dt.tz_localize(None)
    assert (
        events[["timestamp", "sensor", "value", "activity"]].to_numpy().tolist()
        == EVENTS[["time", "sensor", "value", "label"]].to_numpy().tolist()
    )
    assert events["level"].tolist() == [1, 0] * 27
    assert spans.to_numpy().tolist() == SPANS
    assert (days_of(home), home.sensors.index.tolist(), home.faults) == ([15, 16], ["D001", "M001", "M002"], [])


@pytest.mark.parametrize("form", [*LOGS, *TABLES])
@pytest.mark.parametrize(
    ("start", "newline"),
    [("", "\n"), *(pytest.param(*ends, marks=pytest.mark.slow) for ends in [("\ufeff", "\r\n"), ("\r", "\r")])],
)
def test_every_log_gives_the_same_home(form, start, newline):
    text = text_of(LOGS[form]) if form in LOGS else f"{form}\n{text_of(TABLES[form])}"
    assert_is_the_simulated_home(home_from(start + text.replace("\n", newline)))
    assert is_log("log")


def write_folder():
    write("home/events.csv", "timestamp,sensor,value\n" + text_of(lambda e: f"{e.time},{e.sensor},{e.value}"))
    write("home/activities.csv", DIARY)


def test_a_folder_gives_the_same_home():
    write_folder()
    assert is_log("home")
    assert_is_the_simulated_home(read_home("home"))


def test_intervals_give_the_same_home():
    rows = zip(EVENTS["time"][::2], EVENTS["time"][1::2], EVENTS["sensor"][::2], strict=True)
    write(
        "home/A_Sensors.txt",
        "Start time   \tEnd time   \tLocation\tType\t\tPlace\n-----\t-----\t-----\t-----\t-----\n"
        + "".join(f"{start}\t\t{end}\t\t{sensor}\t\t\tPIR\tHall\n" for start, end, sensor in rows),
    )
    write(
        "home/A_ADLs.txt",
        "Start time   \tEnd time   \tActivity\t\n-----\t-----\t-----\n"
        + "".join(f"{start}\t\t{end}\t\t{label}\t\n" for start, end, label in SPANS),
    )
    assert is_log("home") and is_log("home/A_Sensors.txt")
    for home in (read_home("home"), read_home("home/A_Sensors.txt", "home/A_ADLs.txt")):
        assert home.sensors.loc["M001 PIR Hall"].tolist() == ["Hall", "motion", False]
        home.events["sensor"] = home.events["sensor"].str.removesuffix(" PIR Hall")
        home.sensors.index = home.sensors.index.str.removesuffix(" PIR Hall")
        assert_is_the_simulated_home(home)


def test_a_home_assistant_download_gives_the_same_home():
    def line(event):
        return f"{event.sensor},{event.value.lower()},{(event.time - pd.Timedelta(hours=2)).isoformat()}Z"

    write("history.csv", "entity_id,state,last_changed\n" + text_of(line, EVENTS.sort_values(["sensor", "time"])))
    assert is_log("history.csv")
    assert_is_the_simulated_home(read_home("history.csv", write("diary.csv", DIARY), ZONE))


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
def test_compressed_files(module):
    write_folder()
    suffix = {gzip: "gz", bz2: "bz2", lzma: "xz"}[module]
    for file in list(Path("home").iterdir()):
        Path(f"{file}.{suffix}").write_bytes(module.compress(file.read_bytes()))
        file.unlink()
    assert is_log(f"home/events.csv.{suffix}")
    assert_is_the_simulated_home(read_home("home"))


@pytest.mark.slow
def test_zip_files_and_their_members():
    write_folder()
    with zipfile.ZipFile("one.zip", "w") as one, zipfile.ZipFile("many.zip", "w") as many:
        one.writestr("log.csv", text_of(LOGS["classic"]))
        many.write("home/events.csv")
        many.write("home/activities.csv")
    for path in ("one.zip", zipfile.Path("one.zip", "log.csv"), zipfile.Path("many.zip", "home/")):
        assert is_log(path)
        assert_is_the_simulated_home(read_home(path))
    with pytest.raises(LogError, match="Unpack it"):
        read_home("many.zip")


@pytest.mark.parametrize("header", ["", "timestamp,sensor,value,activity\n"])
def test_blocks_and_batches_change_nothing(header, monkeypatch):
    rows = text_of(LOGS["every event, commas"]).splitlines(keepends=True)
    text = header + "".join([*rows[:30], "\n", "damaged\n", *rows[30:]])
    whole = home_from(text)
    for name, size in (("files.BLOCK_CHARACTERS", 100), ("dates.BATCH_ROWS", 7), ("columns.BATCH_ROWS", 5)):
        monkeypatch.setattr(f"casas.fileio.{name}", size)
    pieces = home_from(text)
    pd.testing.assert_frame_equal(pieces.events, whole.events)
    assert (pieces.events["line"] - bool(header)).tolist() == [*range(1, 31), *range(33, 57)]
    assert pieces.faults == whole.faults
    assert pieces.faults[0].endswith(f"1 (line {32 + bool(header)})")


def test_a_file_is_read_alone_and_activities_replace_a_homes_own():
    write_folder()
    alone = read_home("home/events.csv")
    assert (alone.spans.shape, days_of(alone), set(activities_of(alone))) == ((0, 3), [], {"?"})
    write("diary", "start,end,activity\n2021-06-16 00:00,2021-06-17 00:00,Away\n")
    for path in ("home", write("log", text_of(LOGS["classic"]))):
        home = read_home(path, "diary")
        assert (spans_of(home), set(activities_of(home))) == ([("16 00:00:00", "17 00:00:00", "Away")], {"?", "Away"})


def test_a_list_of_sensors_gives_rooms_and_kinds():
    rows = ('01 08:00:00,"Bath,Tap",ON', "01 08:00:01,M001,ON", "01 08:00:02,NA,0", "01 08:00:03,#1,ON")
    write("home/events.csv", "timestamp,sensor,value\n" + lines(*rows))
    write("home/sensors.csv", 'sensor,room,kind\n"Bath,Tap",None,water\nM001,Hall,\nNA,,Power\nGone,,\n#1,Loft,\n')
    home = read_home("home")
    assert home.sensors.reset_index().to_numpy().tolist() == [
        ["#1", "Loft", "", False],
        ["Bath,Tap", "None", "water", False],
        ["M001", "Hall", "motion", False],
        ["NA", "", "Power", True],
    ]
    assert home.faults == ["listed sensors without events, left out: 1 (sensors.csv, line 5)"]


def test_home_assistants_kinds_states_and_further_columns():
    home = home_from(
        "entity_id,state,last_changed,current_temperature,hvac_action\n"
        "climate.hall,heat,2026-03-01T07:00:00.000Z,19.5,heating\n"
        "sensor.hall_illuminance,0,2026-03-01T07:00:01.000Z\n"
        "sensor.kettle,unknown,2026-03-01T07:00:02.000Z\n"
        "sensor.kettle,1800.5,2026-03-01T07:00:03.000Z\n"
        "binary_sensor.door_side_motion,unavailable,2026-03-01T07:00:04.000Z\n"
        'media_player.tv,"playing, loud",2026-03-01T07:00:05.000Z\n'
        "person.ada,not_home,2026-03-01T07:00:06.000Z\n"
    )
    np.testing.assert_array_equal(home.events["level"], [1, 0, np.nan, 1800.5, np.nan, 1, 0])
    assert home.sensors["kind"].tolist() == ["motion", "climate", "media player", "person", "light level", "sensor"]
    assert home.sensors["numeric"].tolist() == [False] * 4 + [True] * 2


def test_a_detail_column_tells_the_sensors_of_a_room_apart():
    home = home_from(lines("01 08:00:00 Kitchen Sink ON Cook", "01 08:00:05 Kitchen Stove OFF Cook"))
    assert home.sensors["room"].to_dict() == {"Kitchen/Sink": "Kitchen", "Kitchen/Stove": "Kitchen"}
    assert activities_of(home) == ["Cook", "Cook"]


def test_raw_uci_data_has_rooms_and_kinds_but_no_labels():
    home = home_from(
        lines(
            "01 08:00:00\tA\tLiving Room\tShelf\tABSENT\tControl4-Item",
            "01 08:00:01\tB\tIgnore\tIgnore\t1\tControl4-LightSensor",
        )
    )
    assert home.sensors.to_numpy().tolist() == [["Living Room", "item", False], ["", "light level", True]]
    assert activities_of(home) == ["?", "?"]


def test_ordonez_as_published_is_the_converted_home(outside_data):
    published = read_home(outside_data("logs/OrdonezA_Sensors.txt"), outside_data("logs/OrdonezA_ADLs.txt"))
    converted = read_home(outside_data("homes/ordonezA"))
    pd.testing.assert_frame_equal(published.events.drop(columns="line"), converted.events.drop(columns="line"))
    pd.testing.assert_frame_equal(published.spans, converted.spans)
    assert published.faults == [
        "intervals that end before they start, skipped: 3 (OrdonezA_ADLs.txt, lines 72, 81, 83)"
    ]


def test_every_line_of_the_opening_of_hh102(outside_data):
    path = outside_data("logs/hh102-first-35-lines.csv")
    home = read_home(path)
    fields = [line.split(",") for line in path.read_text().splitlines()]
    assert home.events[["timestamp", "sensor", "value"]].to_numpy().tolist() == [
        [pd.Timestamp(f"{date} {time}"), sensor, value] for date, time, sensor, value, *_ in fields
    ]
    toilet = "Bed_Toilet_Transition"
    assert activities_of(home) == ["Sleep"] * 4 + ["Wake_Up"] * 7 + [OTHER] * 20 + [toilet, OTHER, toilet, toilet]
    assert spans_of(home) == [
        ("15 00:06:32", "15 03:38:11", "Sleep"),
        ("15 03:38:11", "15 03:38:15", "Wake_Up"),
        ("15 03:38:44", "15 03:38:45", toilet),
        ("15 03:38:47", "15 03:38:49", toilet),
    ]
    assert home.faults == ["begins without an end, which label their own event alone: 1 (line 35)"]


@pytest.mark.slow
def test_a_week_of_hh111(outside_data):
    home = read_home(outside_data("logs/hh111-week1.csv"))
    assert (len(home.events), len(home.sensors), home.events["activity"].nunique()) == (35_064, 84, 13)
    switches = home.sensors.index[~home.sensors["numeric"]]
    assert {sensor.rstrip("0123456789") for sensor in switches} == {"D", "L", "M", "MA"}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["kasterenA", "kasterenB", "mit1", "ordonezA", "ordonezB"])
def test_real_folders_lose_no_row(name, outside_data):
    folder = outside_data(f"homes/{name}")
    home = read_home(folder)
    assert home.events["sensor"].tolist() == pd.read_csv(folder / "events.csv")["sensor"].tolist()
    assert len(home.spans) == len(pd.read_csv(folder / "activities.csv"))
    # mit1 has no label for sleep, or for most of a day.
    assert ["partly labelled" in fault for fault in home.faults] == [True] * (name == "mit1")


def test_each_field_of_an_influxdb_series_is_a_sensor_unless_it_is_home_assistants():
    points = "".join(f",2025-10-06T06:00:00Z,{point},plug,desk\n" for point in ("ON,state", "40,power", "230,voltage"))
    home = home_from(
        ",_time,_value,_field,_measurement,room\n" + points.replace("00Z,4", "01Z,4").replace("00Z,2", "02Z,2")
    )
    assert home.sensors.index.tolist() == ["plug desk power", "plug desk state", "plug desk voltage"]


def test_openhabs_other_events_and_odd_states():
    changes = [
        "openhab.event.ItemStateChangedEvent] - Item 'A' changed from NULL to Ready to start",
        "openhab.event.ItemStateChangedEvent] - Item 'A' changed from Ready to start to Running (source: org.x)",
        "hab.event.GroupItemStateChangedEvent] - Item 'All' changed from OFF to ON through B",
        "openhab.event.ItemStateUpdatedEvent] - Item 'B' updated to ON",
        "openhab.event.ItemStateChangedEvent] - Item 'B' changed from 0,0,0 to 120,100,40",
        "openhab.event.ItemStateChangedEvent] - Item 'B' changed from 120,100,40 to UNDEF",
    ]
    home = home_from("".join(f"2025-04-07 0{hour}:04:35.762 [INFO ] [{text}\n" for hour, text in enumerate(changes)))
    assert (home.events["value"].tolist(), home.faults) == (["READY TO START", "RUNNING", "ON", "NULL"], [])
