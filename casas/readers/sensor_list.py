"""A home's list of sensors, which gives their rooms and kinds."""

import pandas as pd

from casas.errors import Faults, LogError
from casas.fileio.columns import Header, find_header, read_table
from casas.fileio.files import File, choose_sheet, count_lines, opening_lines


def _header(opening: list[str]) -> Header | None:
    return find_header(opening, "sensor", "room") or find_header(opening, "sensor", "kind")


def read_sensor_list(file: File, names: pd.Index, faults: Faults) -> pd.DataFrame:
    file = choose_sheet(file, _header)
    count_lines(file)
    header = _header(opening_lines(file))
    if header is None:
        raise LogError(f"{file} lacks its header. Start it with the line 'sensor,room,kind'.")
    listed = read_table(file, header, faults)
    faults.add("listed sensors without events, left out", listed["line"][~listed["sensor"].isin(names)])
    faults.add("sensors listed again, for which the first entry holds", listed["line"][listed["sensor"].duplicated()])
    return listed
