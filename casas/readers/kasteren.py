"""Van Kasteren's files: a legend that names each number, and then intervals with a start, an end and such a number."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from casas.arrays import map_distinct
from casas.errors import Faults
from casas.fileio.columns import read_columns
from casas.fileio.files import File
from casas.fileio.headers import HEADINGS, Header, find_header
from casas.fileio.names import tidy_name

NUMBERED = {"start": HEADINGS["start"], "end": HEADINGS["end"], "id": ("id",), "value": ("val",)}
ENTRY = re.compile(r"\W*?(\d+)[^\w']+'(.+)'[^\w']*")


class Legend(NamedTuple):
    header: Header
    names: dict[str, str]

    @property
    def is_of_sensors(self) -> bool:
        return "value" in self.header.positions


def find_legend(opening: Sequence[str]) -> Legend | None:
    """A legend may be longer than any title, so the header is looked for below it."""
    entries = {number: found for number, line in enumerate(opening, 1) if (found := ENTRY.fullmatch(line[:200]))}
    last = max(entries, default=0)
    if (header := find_header(opening[last:], ("start", "end", "id"), headings=NUMBERED)) is None:
        return None
    names = {str(int(entry[1])): tidy_name(entry[2]) for entry in entries.values()}
    uses = Counter(names.values())
    distinct = {number: name if uses[name] == 1 else f"{name} {number}" for number, name in names.items()}
    legend = Legend(header._replace(line=header.line + last), distinct)
    return legend if names or legend.is_of_sensors else None


def read_numbered(file: File, legend: Legend, column: str, faults: Faults) -> pd.DataFrame:
    """Return the intervals, with the name of each one's number in that ``column``."""
    table = read_columns(file, legend.header, faults)
    table = table[~table["start"].str.match("Length", case=False)]
    if legend.names:
        faults.add(
            "numbers that the legend lacks, kept as names", table["line"][~table["id"].isin(["", *legend.names])]
        )
    names = map_distinct(table["id"], lambda number: legend.names.get(number, number))
    return table[["line", "start", "end"]].assign(**{column: names})
