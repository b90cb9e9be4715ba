"""openHAB's events.log, in which only the change of an item's state is an event."""

import re

import pandas as pd

from casas.arrays import map_distinct
from casas.cleaning.kinds import kind_of_device
from casas.cleaning.values import NUMBER
from casas.errors import Faults
from casas.fileio.dates import DateReader
from casas.fileio.files import File, open_text
from casas.readers.base import LogReader, timed_events

GAP = r'[\s,;|"]*'
ANY_EVENT = re.compile(rf"\[[\w.]*Event\s*\]{GAP}- ?")
# The logger's name is cut short at its start. That of a group's event has "Group" before "Item".
CHANGE = re.compile(
    rf'"?(?P<time>[^\["]+?){GAP}(?:\[\w+\s*\]{GAP})?\[(?:[\w.]*\.)?ItemStateChangedEvent\s*\]{GAP}-{GAP}'
    r"(?:Item ')?(?P<sensor>\w+)'? changed from (?P<change>.*? to(?: .*?)?)(?: \(source: .*\))?" + GAP
)
WITH_UNIT = re.compile(rf"({NUMBER.pattern}) (\S+)")
COLOUR = re.compile(r"[\d.]+,[\d.]+,([\d.]+)")


class OpenHabReader(LogReader):
    """Commands, predictions, updates and the changes of groups and things are a part of the form, and no faults."""

    since, keeps_states = 2, True

    def recognises(self) -> bool:
        return any(map(ANY_EVENT.search, self.opening))

    def is_log(self, has_label_column: bool) -> bool:
        return not has_label_column

    def read(self, file: File, dates: DateReader, faults: Faults) -> pd.DataFrame:
        changes, damaged, states = [], [], dict[str, str]()
        with open_text(file) as text:
            for number, line in enumerate(text, 1):
                if "ItemStateChangedEvent" in line and "GroupItemState" not in line:
                    if found := CHANGE.fullmatch(line[:2000]):
                        # A state may have the word "to" itself.
                        sensor, change, old = found["sensor"], found["change"], states.get(found["sensor"], "")
                        start = len(old) if change.startswith(f"{old} to") else 0
                        states[sensor] = f"{change[start:]} ".partition(" to ")[2].strip()
                        changes.append((number, found["time"], sensor, states[sensor]))
                    else:
                        damaged.append(number)
        faults.add("changes of state that cannot be read, skipped", damaged)
        table = pd.DataFrame(changes, columns=["line", "time", "sensor", "state"])
        if table.empty:
            return table
        table["sensor"], table["value"] = table["sensor"].astype("category"), map_distinct(table["state"], _value)
        table["kind"] = map_distinct(table["state"], _kind)
        return timed_events(table, table["time"], dates)


def _value(state: str) -> str:
    if state in ("", "UNDEF"):
        return "NULL"
    if colour := COLOUR.fullmatch(state):  # hue, saturation and brightness
        return "ON" if colour[1].strip("0.") else "OFF"
    return measured[1] if (measured := WITH_UNIT.fullmatch(state)) else state


def _kind(state: str) -> str:
    return kind_of_device(None, measured[2]) if (measured := WITH_UNIT.fullmatch(state)) else ""
