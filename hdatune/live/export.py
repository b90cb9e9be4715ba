"""All of a household's data as one ZIP file of CSV files, made while it is sent."""

import io
import time
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd

from casas import Home, read_home
from hdatune.live.archive import Archive
from hdatune.live.household import Household
from hdatune.live.household.clock import DAY
from hdatune.runs.kept import Contents
from hdatune.runs.spreadsheet import csv_text

PIECE, ROWS = 2**16, 20_000


class _Outlet(io.RawIOBase):
    def __init__(self) -> None:
        self.held = bytearray()

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self.held += data
        return len(data)

    def taken(self) -> bytes:
        data, self.held = bytes(self.held), bytearray()
        return data


def exported(run: Path, household: Household, archive: Archive | None) -> Iterator[bytes]:
    outlet = _Outlet()
    with zipfile.ZipFile(outlet, "w") as package:
        for name, texts in _files(run, household, archive):
            entry = zipfile.ZipInfo(name, time.localtime()[:6])
            entry.compress_type = zipfile.ZIP_DEFLATED
            with package.open(entry, "w", force_zip64=True) as file:
                for text in texts:
                    file.write(text.encode())
                    if len(outlet.held) > PIECE:
                        yield outlet.taken()
    yield outlet.taken()


def _files(run: Path, household: Household, archive: Archive | None) -> Iterator[tuple[str, Iterable[str]]]:
    answers = household.clock.frame(household.answers.all()).replace({"activity": household.activities.renamed()})
    yield "answers.csv", [csv_text(answers)]
    yield "timeline.csv", _timeline(household)
    columns = ["sensor", "room", "object", "way", "use", "successor_of", "evidence"]
    yield "sensors.csv", [csv_text(pd.DataFrame(household.sensors.surveyed().values(), columns=columns))]
    if archive:
        yield "history.csv", archive.csv_lines()
    if contents := Contents.of(run):
        # A live run's latest home is mostly the archive again, and may be large.
        options = contents.of_search(run) if archive else contents.latest(run)
        if not (archive and household.store.get("is_from_archive")):
            home = read_home(options["target"])
            yield "log.csv", _log(home)
            yield "labels.csv", [csv_text(home.spans)]


def _timeline(household: Household) -> Iterator[str]:
    """A span that crosses the end of a month's piece is given as two."""
    yield "start,end,activity,confidence\n"
    first, last = household.days.period() or (0, 0)
    for start in range(first, last, 30 * DAY):
        yield csv_text(household.frame(household.days.between(start, start + 30 * DAY))).partition("\n")[2]


def _log(home: Home) -> Iterator[str]:
    yield "timestamp,sensor,value\n"
    reports = home.reports()[["timestamp", "sensor", "value"]]
    for first in range(0, len(reports), ROWS):
        yield csv_text(reports[first : first + ROWS].astype({"sensor": str, "value": str})).partition("\n")[2]
