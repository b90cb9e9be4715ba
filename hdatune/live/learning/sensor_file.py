"""The run's file of sensors, with the household's corrections in it."""

from pathlib import Path

import pandas as pd

from hdatune.config import SearchOptions
from hdatune.runs.spreadsheet import csv_text
from hdatune.tasks.homes.roles.corrections import PARTS, read_rows
from hdatune.tasks.parts import Part

COLUMNS = ["sensor", *PARTS, "use", "successor_of"]


def stated_rows(options: SearchOptions | None) -> list[dict[str, str]]:
    """Return the rows of the run's file, in which an empty cell now always leaves that part to hdatune."""
    if options is None or options.sensors is None:
        return []
    rows = read_rows(Path(options.sensors), options.encoding)[0].values()
    return [
        row
        | {part: "none" for part in PARTS if row.get(part) == "" and row.get("evidence")}
        | {column: row[column].removeprefix("'") for column in ("sensor", "successor_of") if column in row}
        for row in rows
    ]


def corrected_file(options: SearchOptions, corrections: dict[str, dict[str, str]], present: str) -> Part:
    """Such a file must name a sensor that is ``present`` in the log, if only to say nothing of it."""
    rows = [
        {column: text for column, text in row.items() if column not in corrections.get(row["sensor"], ())}
        for row in stated_rows(options)
        if corrections.get(row["sensor"]) != {}
    ]
    rows += [{"sensor": name, **cells} for name, cells in corrections.items()]
    table = pd.DataFrame(rows, columns=COLUMNS, dtype="str").fillna("").drop_duplicates()
    table = pd.concat([table[(table[COLUMNS[1:]] != "").any(axis=1)], pd.DataFrame({"sensor": [present]})])
    return Part("sensors.csv", csv_text(table).encode(options.encoding or "utf-8"))
