"""What a reader of one form of log must do, and the steps and refusals that readers share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import ClassVar

import numpy as np
import pandas as pd

from casas.errors import Faults, LogError
from casas.fileio.columns import read_columns
from casas.fileio.dates import DateReader, parse_times
from casas.fileio.files import FIRST_READING, File, open_text
from casas.fileio.headers import HEADINGS, find_header

TIME_ADVICE = "Write times as 2011-06-15 00:06:32, year first."


class LogReader(ABC):
    """Reads one form of log. It is made from the ``opening`` lines of a file, which may be of any form.

    A form with a header sets ``columns``. One without overrides `recognises`.

    Attributes
    ----------
    columns
        The columns by which the header is known: one set of them, or several to be tried in turn.
    headings
        How each column may be headed, best first. A form with headings of its own replaces this.
    gives_intervals
        Whether the rows come in pairs, a start and then an end, and not in the order in which they happened.
    since
        The first version of the rules of reading that has this form.
    keeps_states
        Whether each sensor has one state at a time, so that a row which repeats it, or opens the period, is no event.
    has_statistics
        Whether hourly means may stand before a sensor's readings.
    has_lines
        Whether the file is made of lines, to which the limits on their number and length apply.
    timezone
        The name of the home's time zone, which `read` sets if the file has it.
    """

    columns: ClassVar[Sequence[Sequence[str]]] = ()
    headings: ClassVar[Mapping[str, Sequence[str]]] = HEADINGS
    gives_intervals = keeps_states = has_statistics = False
    since, has_lines = FIRST_READING, True
    timezone: str | None = None

    def __init__(self, opening: Sequence[str]) -> None:
        self.opening = opening
        self.header = find_header(opening, *self.columns, headings=self.headings)

    def recognises(self) -> bool:
        """Whether the file has this form, given that it is a log."""
        return self.header is not None

    def is_log(self, has_label_column: bool) -> bool:
        """Whether a file that it recognises is a log at all, and not a table of features that resembles one."""
        if self.header is None:
            return not has_label_column
        # Features may stand beside a time, a sensor and a value, but so may a logger's own columns.
        known = self.header.positions
        others = sum(map(bool, self.header.names)) - len(known)
        return others <= 1 if has_label_column else "label" not in known or others <= len(known)

    @abstractmethod
    def read(self, file: File, dates: DateReader, faults: Faults) -> pd.DataFrame:
        """Return a row for each event, and note in ``faults`` what was skipped.

        The columns are line, timestamp (as on the clock, or NaT), offset (minutes from UTC, or NaN), and the
        categoricals sensor and value, with those of label, room, kind and title that the form has. ``is_restated``
        may mark rows that tell a state which has not changed.
        """

    def read_columns(self, file: File, faults: Faults) -> pd.DataFrame:
        """Return ``line`` and the known columns under the header, as text."""
        assert self.header is not None
        return read_columns(file, self.header, faults)


def timed_events(table: pd.DataFrame, times: pd.Series, dates: DateReader) -> pd.DataFrame:
    """Return what `LogReader.read` must, from a table of text and the time of each row as it is written."""
    clock, offset = parse_times(times, table["line"], dates)
    return table.filter(["line", "sensor", "value", "label", "room", "kind"]).assign(timestamp=clock, offset=offset)


def check_text(file: File) -> None:
    """Another encoding or a binary file is the likelier cause of an unknown form, and has its own message."""
    with open_text(file) as text:
        text.read(1000)


def are_most(lacking: pd.Series | np.ndarray) -> bool:
    count = int(lacking.sum())
    return 0 < count == len(lacking) or count > max(len(lacking) / 2, 5)


def most_lack(what: str, lines: pd.Series, file: File, remedy: str, has_lines: bool = True) -> LogError:
    if not has_lines:
        return LogError(f"Most rows of {file} lack {what}. Fetch or copy it again.")
    number = lines.iloc[len(lines) // 2]
    with open_text(file) as text:
        example = next(islice(text, number - 1, None)).strip()[:100]
    return LogError(f"Most lines of {file} lack {what}, such as line {number}: {example!r}. {remedy}")
