import shutil
import signal
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from casas import LogError, is_log, read_home
from hdatune.live.archive import Archive, ArchiveError, Entity
from hdatune.live.messages import DAY, HOUR, SECOND, Change
from tests.conftest import ROOT
from tests.fake_home_assistant import write_archive

T = 1_772_409_600 * SECOND  # 2026-03-02 00:00 UTC
BED, DOOR, HEAT = "binary_sensor.bed", "binary_sensor.door", "sensor.heat"


def switching(sensor, count, start=T, step=HOUR):
    return [Change(start + number * step + 1, sensor, ("on", "off")[number % 2]) for number in range(count)]


def test_a_change_is_there_once_however_often_and_in_whatever_pieces_it_comes(archive):
    changes = switching(BED, 10)
    assert archive.add(changes[6:]) == changes[6:]
    assert archive.add(changes[:8]) == changes[:6]
    assert archive.add([*changes, Change(T + DAY, BED, "off")]) == []
    assert archive.changes() == changes
    assert archive.changes(changes[2].time, changes[4].time) == changes[2:4]
    assert archive.states_at(changes[4].time) == [changes[3]]
    assert archive.changes(sensors=[DOOR]) == archive.changes(sensors=[]) == []


@pytest.mark.parametrize("is_apart", [False, True])
@pytest.mark.parametrize(
    ("states", "expected"), [("57.1 0.0", ["0.0"]), ("57.1 3", []), ("3 57.1", ["57.1"]), ("1 2 1", ["1"])]
)
def test_of_states_at_the_same_time_the_last_holds(archive, states, expected, is_apart):
    changes = [Change(T, HEAT, "3"), *(Change(T + HOUR, HEAT, state) for state in states.split())]
    for piece in [[each] for each in changes] if is_apart else [changes]:
        archive.add(piece)
    assert archive.add(changes) == []
    assert archive.changes() == [changes[0], *(Change(T + HOUR, HEAT, state) for state in expected)]


def test_a_restated_state_does_not_replace_an_event_of_its_time(archive):
    event, restated = Change(T, BED, "on"), Change(T, BED, "off", True)
    assert archive.add([event, restated]) == [event]
    assert archive.add([restated]) == []


def test_a_restated_state_becomes_an_event_when_more_is_known(archive):
    archive.add([Change(T, BED, "on", True), Change(T, DOOR, "on", True)])
    assert archive.span() is None
    archive.add([Change(T, BED, "on"), Change(T + 1, DOOR, "off", True), Change(T + 2, BED, "unavailable", True)])
    assert [change.is_restated for change in archive.changes()] == [False, True, False, True]
    assert archive.span() == (T, T + 1)


def test_a_sensor_keeps_its_name_through_renamings_and_replacements(archive):
    def describe(**ids):
        archive.describe([Entity(f"light.{name}", registry_id=key) for name, key in ids.items()], "UTC")
        return {entity[6:]: name[6:] for entity, name in archive.names().items()}

    describe(a="first")
    archive.add([], {"light.a": T})
    assert describe(b="first") == {"b": "a"}
    assert describe(c="first", new="second") == {"c": "a", "new": "new"}
    # The new device is given the id of the old one, and takes its place.
    assert describe(old="first", c="second") == {"c": "a", "old": "old"}
    assert archive.fetched_until()["light.old"] == T
    assert describe(a="third", old="first") == {"a": "a", "old": "old"}
    assert [sensor.name for sensor in archive.sensors() if not sensor.is_present] == ["light.new"]


def test_it_reads_as_the_same_home_as_the_download_and_so_does_its_export(live_log):
    write_archive("home", live_log)
    with Archive(Path("home")) as archive:
        Path("export.csv").write_text("".join(archive.csv_lines()))
        in_use = read_home("home")
    expected = read_home(live_log, timezone="Europe/Berlin")
    assert is_log("home") and is_log("home/archive.sqlite")
    for home in (in_use, read_home("home/archive.sqlite"), read_home("export.csv", timezone="Europe/Berlin")):
        pd.testing.assert_frame_equal(home.events.drop(columns="line"), expected.events.drop(columns="line"))
        assert (home.timezone, home.meanings) == ("Europe/Berlin", expected.meanings)
    assert read_home("home", timezone="Asia/Tokyo").timezone == "Asia/Tokyo"


def test_the_export_keeps_a_formula_as_text(archive):
    archive.add([Change(T, "sensor.a", "=1+1"), Change(T + 9 * DAY, "sensor.a", "-1.5")])
    assert "".join(archive.csv_lines()).splitlines()[1:] == [
        "sensor.a,'=1+1,2026-03-02T00:00:00.000000+00:00",
        "sensor.a,-1.5,2026-03-11T00:00:00.000000+00:00",
    ]


def test_a_copy_has_its_part_and_opens_with_the_states(archive):
    archive.describe([Entity(BED), Entity(DOOR)], "Europe/Oslo")
    archive.add([*switching(BED, 4), *switching(DOOR, 4)])
    archive.copy(Path("bed"), T + 2 * HOUR, [BED])
    archive.copy(Path("both"), None, [BED], others_since=T + 3 * HOUR)
    with Archive(Path("bed")) as bed, Archive(Path("both")) as both:
        assert bed.changes() == [Change(T + 2 * HOUR, BED, "off", True), *switching(BED, 4)[2:]]
        assert both.changes(sensors=[BED]) == switching(BED, 4)
        assert both.changes(sensors=[DOOR]) == [Change(T + 3 * HOUR, DOOR, "on", True), switching(DOOR, 4)[3]]
    assert read_home("bed").timezone == "Europe/Oslo"


def test_what_is_forgotten_leaves_the_disk_and_does_not_come_back(archive):
    secrets = [Change(T + number, "sensor.secret_gone", f"secret {number}") for number in range(3000)]
    archive.add([*secrets, Change(T, HEAT, "secret"), Change(T + 1, HEAT, "20"), Change(T + 3 * DAY, HEAT, "21")])
    archive.describe([Entity(HEAT)], "UTC")
    archive.keep_days = 2
    archive.expire(T + 4 * DAY)
    assert archive.add(secrets) == []
    assert archive.changes() == [Change(T + 2 * DAY, HEAT, "20", True), Change(T + 3 * DAY, HEAT, "21")]
    assert not any(b"secret" in file.read_bytes() for file in Path("home").iterdir())
    assert archive.size() < 100_000


def test_its_files_are_the_owners_alone(archive):
    archive.add(switching(BED, 2))
    modes = {file.name: stat.S_IMODE(file.stat().st_mode) for file in (Path("home"), *Path("home").iterdir())}
    assert modes == {"home": 0o700} | {f"archive.sqlite{end}": 0o600 for end in ("", "-wal", "-shm")}


def test_a_killed_writer_loses_nothing_that_it_had_added():
    code = """
import itertools, pathlib
from hdatune.live.archive import Archive, Change
archive = Archive(pathlib.Path("home"), create=True)
for batch in itertools.count():
    archive.add([Change(10**15 + (100 * batch + n) * 10**6, "sensor.a", str(n)) for n in range(100)])
    print(batch, flush=True)
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, env={"PYTHONPATH": ROOT}) as writer:
        said = [writer.stdout.readline() for _ in range(30)]
        writer.send_signal(signal.SIGKILL)
        said += writer.stdout.readlines()
    assert len(read_home("home").events) in (100 * len(said), 100 * len(said) + 100)


def test_the_first_format_still_opens():
    shutil.copytree(ROOT / "tests" / "stored" / "archive-v1", "home")
    home = read_home("home")
    assert home.sensors.loc[BED].tolist() == ["Bedroom", "occupancy", False, "Bed"]
    assert [f"{row.timestamp} {row.value}" for row in home.events.itertuples()] == [
        "2026-03-02 01:00:00.000001+01:00 ON",
        "2026-03-02 02:00:00.000001+01:00 OFF",
    ]
    with Archive(Path("home")) as archive:
        assert (archive.names(), archive.keep_days) == ({"binary_sensor.mat": BED}, 400)
        assert archive.add(switching(BED, 3)) == switching(BED, 3)[2:]


@pytest.mark.parametrize(
    ("damage", "expected"),
    [("PRAGMA user_version = 2", "has format 2, and this hdatune reads up to 1"), (None, "malformed")],
)
def test_a_later_or_damaged_archive_is_refused_and_left_as_it_is(archive, damage, expected):
    archive.add(switching(BED, 2000))
    archive.close()
    if damage:
        with closing(sqlite3.connect(archive.path)) as database:
            database.execute(damage)
    else:
        archive.path.write_bytes(archive.path.read_bytes()[:20_000])
    content = archive.path.read_bytes()
    with pytest.raises(LogError, match=expected):
        read_home("home")
    with pytest.raises(ArchiveError, match=expected):
        Archive(Path("home"), create=True)
    assert archive.path.read_bytes() == content


def test_an_archive_without_changes_says_so(archive):
    archive.add([Change(T, BED, "on", True)])
    with pytest.raises(LogError, match="has no changes yet"):
        read_home("home")
