"""The file history.csv of the History panel, and the recorder's table of states saved as CSV."""

import re
from collections.abc import Mapping, Sequence
from typing import ClassVar

import pandas as pd

from casas.errors import Faults
from casas.fileio.columns import LONGEST_STATE, read_columns
from casas.fileio.dates import DateReader
from casas.fileio.files import NO_CONTENT, File
from casas.fileio.headers import HEADINGS
from casas.readers.base import LogReader, timed_events
from casas.readers.home_assistant.entities import ACTIONS, with_actions


class HistoryDownloadReader(LogReader):
    """In the recorder's table, ``last_updated`` is a row's time, and ``last_changed`` differs if the state is older."""

    columns = (("sensor", "value", "timestamp"), ("sensor", "value", "changed"))
    headings: ClassVar[Mapping[str, Sequence[str]]] = {
        **{column: HEADINGS[column] for column in ("label", "room", "kind")},
        "sensor": ("entity_id",),
        "value": ("state",),
        "timestamp": ("last_updated_ts", "last_updated"),
        "changed": ("last_changed_ts", "last_changed"),
        **{column: (column,) for column in (*ACTIONS.values(), "state_id")},
    }
    since, keeps_states, has_statistics = 2, True, True

    def read(self, file: File, dates: DateReader, faults: Faults) -> pd.DataFrame:
        assert self.header is not None
        table = read_columns(file, self.header, faults, self._mended)
        if "timestamp" in table and "changed" in table:
            changed, updated = table["changed"], table["timestamp"]
            has_changed, has_updated = (each.str.contains(r"\d") for each in (changed, updated))
            rows = timed_events(table, updated.where(has_updated, changed), dates)
            rows["is_restated"] = (
                has_changed & has_updated & (changed != updated) & (table.get("hvac_action", "") == "")
            )
        else:
            rows = timed_events(table, table.pop("changed" if "changed" in table else "timestamp"), dates)
        if "state_id" in table:  # the recorder keeps UTC, and does not say so
            rows["offset"] = rows["offset"].fillna(0)
        return with_actions(rows, *(table[column] for column in ACTIONS.values() if column in table))

    def _mended(self, block: str) -> str | None:
        """Until 2024 the download quoted no state, though one may hold separators, quotes and line breaks.

        A row runs from an entity's id to the last time before the next id. Its state is put on one line, without
        those signs, and empty lines keep the numbering. A piece of a row that is left over becomes a line to skip.
        """
        assert self.header is not None
        places, separator = self.header.positions, re.escape(self.header.separator)
        if (
            (places["sensor"], places["value"], places.get("changed")) != (0, 1, 2)
            or "timestamp" in places
            or not separator
        ):
            return None
        entity = rf'"?[a-z_]+\.\w+"? *{separator}'
        time = rf' *"?[^\n"{separator}]*\d[:.]\d\d[^\n"{separator}]*"?'
        state = rf"(?:(?!\n{entity}).){{0,{2 * LONGEST_STATE + 2}}}"
        plain = rf'[^\n"{separator}]*{separator}{time}(?:{separator}[^\n":]*)?$'

        def one_line(row: re.Match[str]) -> str:
            words = re.sub(rf'["{separator}]', " ", row[2]) if not _is_quoted(row[2]) else row[2]
            return row[1] + " ".join(words.split()) + row[3] + "\n" * row[2].count("\n")

        row = rf'^({entity})(?!{plain})({state})({separator}{time}(?:{separator}[^\n"]*)?)$'
        lines = re.sub(row, one_line, block, flags=re.MULTILINE | re.DOTALL).split("\n")
        return "\n".join("?" if line.count('"') % 2 and not NO_CONTENT.match(line) else line for line in lines)


def _is_quoted(field: str) -> bool:
    return bool(re.fullmatch(r' *"(?:[^"]|"")*"', field))
