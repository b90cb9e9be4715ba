"""The file of habits, and a user's additions to it."""

from pathlib import Path

import pytest

from casas import LogError
from casas.simulation import read_habits

PIANO = """\
format_version = 1
rising = 6

[activities.piano]
like = "resting"
name = "Piano"
minutes = 25

[activities.showering.throughout]
fan = 0
"""


def habits(text):
    Path("habits.toml").write_text(text, encoding="utf-8")
    return read_habits(Path("habits.toml"))


def test_a_file_changes_only_what_it_names():
    ours, changed = read_habits(), habits(PIANO)
    assert (changed.rising, changed.bedtime) == (6, ours.bedtime)
    assert changed.activities["showering"].throughout == ours.activities["showering"].throughout | {"fan": 0}
    piano = changed.activities["piano"]
    assert (piano.minutes, piano.rooms) == (25, ours.activities["resting"].rooms)


def test_a_file_that_windows_saved_reads_the_same():
    Path("saved.toml").write_bytes(PIANO.replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_habits(Path("saved.toml")) == habits(PIANO)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rising = 25", "at rising"),
        ("risng = 6", "at risng"),
        ("[activities.piano]\nrooms = { attic = 1 }", "'attic' is none of the rooms"),
        ("[activities.piano]\nthroughout = { piano = 1 }", "'piano' is none of the objects"),
        ("[activities.a]\nlike = 'b'\n[activities.b]\nlike = 'a'", "which is no other activity"),
        ("[routines.music]\nsteps = [['piano', 1]]", "'piano' is none of the activities"),
        ("[activities.sleep]\nrooms = { bedroom = 0 }", "no room has a weight"),
        ("activities = 3", "at activities"),
    ],
)
def test_a_fault_is_named(text, message):
    with pytest.raises(LogError, match=f"habits.toml.*{message}"):
        habits(f"format_version = 1\n{text}")
