"""Make two stand-in homes from one labelled CASAS log, by dealing its sensors out to them.

    python scripts/stand_in_homes.py LOG FOLDER

FOLDER/rooms gets them as the published CSV has them, with a handful of room names for sensors, and FOLDER/ids as
UCI data set 506 has them, with sensor ids. They are named hh102 and hh113 so that `--task hh102-hh113` finds them.
They are not those homes: they share one resident and one week, their rooms are made up, and their scores say
nothing about the real ones.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from casas import OTHER_ACTIVITY, read_home

NAMES = ("hh102", "hh113")
ROOMS = ("Bathroom", "Bedroom", "Kitchen", "LivingRoom", "WorkArea")


def published_csv(events: pd.DataFrame) -> str:
    """Mark where each run of an activity begins and ends. A run of one event gets a bare label."""
    activity = events["activity"]
    first, last = activity != activity.shift(), activity != activity.shift(-1)
    marks = np.select([first & last, first, last], ["", '="begin"', '="end"'], "")
    annotation = ("," + activity + marks).where((first | last) & (activity != OTHER_ACTIVITY), "")
    times = events["timestamp"].dt.strftime("%Y-%m-%d,%H:%M:%S.%f")
    return "".join(times + "," + events["room"] + "," + events["value"] + annotation + "\n")


def uci_text(events: pd.DataFrame) -> str:
    kind = np.where(events["room"] == "Ignore", "Control4-LightSensor", "Control4-Motion")
    times = events["timestamp"].dt.strftime("%Y-%m-%d %H:%M:%S.%f")
    fields = [events["sensor"], events["room"], events["room"], events["value"], kind, events["activity"]]
    return "".join(times.str.cat(fields, sep="\t") + "\n")


def write_stand_ins(log: Path, folder: Path) -> None:
    home = read_home(log)
    events = home.events.astype(dict.fromkeys(["sensor", "value", "activity"], "str"))
    events["activity"] = events["activity"].fillna(OTHER_ACTIVITY)
    switches = home.sensors.index[~home.sensors["numeric"]].tolist()
    readings = sorted(set(events["sensor"]) - set(switches))
    for turn, name in enumerate(NAMES):
        rooms = {sensor: ROOMS[number % len(ROOMS)] for number, sensor in enumerate(switches[turn::2])}
        rooms |= dict.fromkeys(readings[turn::2], "Ignore")
        own = events.assign(room=events["sensor"].map(rooms)).dropna(subset="room").reset_index(drop=True)
        files = {
            folder / "rooms" / "labeled" / f"{name}.csv": published_csv(own[own["room"] != "Ignore"]),
            folder / "ids" / f"csh{name[2:]}" / f"csh{name[2:]}.ann.txt": uci_text(own),
        }
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    write_stand_ins(Path(sys.argv[1]), Path(sys.argv[2]))
