"""The CSV of an InfluxDB 2 query: a table for each field of each series, and a header for each set of columns."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import ClassVar

import pandas as pd
import pyarrow as pa

from casas.arrays import without_unused
from casas.errors import Faults
from casas.fileio.dates import DateReader
from casas.fileio.files import File, open_text
from casas.fileio.headers import Rows, split_rows
from casas.readers.base import LogReader, timed_events
from casas.readers.home_assistant.entities import ACTIONS, with_actions, with_kinds

BATCH_ROWS = 50_000
NO_TAGS = frozenset({"", "result", "table", "_start", "_stop", "_time", "_value", "_field", "_measurement"})
# Home Assistant writes each change to both, if its state is a word that stands for a number. The first is kept.
STATE_FIELDS = ("state", "value")
ACTION_FIELDS = [f"{name}_str" for name in ACTIONS.values()]
COLUMNS = ("line", "time", "sensor", "field", "value", "measurement")


class InfluxReader(LogReader):
    """The fields of a Home Assistant entity are its state and attributes. Any other field is a sensor of its own."""

    columns = (("time", "value", "field"), ("time", "value", "measurement"))
    headings: ClassVar[Mapping[str, Sequence[str]]] = {
        name: (name,) for name in ("time", "value", "field", "measurement")
    }
    since, keeps_states = 2, True

    def recognises(self) -> bool:
        return self.header is not None and "_value" in self.opening[self.header.line - 1].casefold()

    def is_log(self, has_label_column: bool) -> bool:
        return True

    def read(self, file: File, dates: DateReader, faults: Faults) -> pd.DataFrame:
        assert self.header is not None
        damaged: list[int] = []
        with open_text(file) as text:
            points = _points(split_rows(text, self.header.separator, 1, file), damaged)
            batches = iter(lambda: list(islice(points, BATCH_ROWS)), [])
            parts = [pa.table(list(zip(*batch, strict=True)), names=COLUMNS) for batch in batches]
        faults.add("rows that do not fit their header, skipped", damaged)
        if not parts:
            return pd.DataFrame()
        table = pa.concat_tables(parts).to_pandas(categories=COLUMNS[2:])

        described = table[table["field"] == "device_class_str"].drop_duplicates("sensor", keep="last")
        classes = dict(zip(described["sensor"], described["value"], strict=True))
        actions = table[table["field"].isin(ACTION_FIELDS)].drop_duplicates(["sensor", "time"])
        is_state, moments = table["field"].isin(STATE_FIELDS), ["sensor", "time"]
        states = pd.concat(table[table["field"] == field] for field in STATE_FIELDS).drop_duplicates(moments)
        others = table[~table["sensor"].isin(table["sensor"][is_state])]
        names = (others["sensor"].astype("str") + " " + others["field"].astype("str")).str.strip()
        table = pd.concat([states, others.assign(sensor=names)]).sort_values("line")
        table = table.merge(actions[[*moments, "value"]], "left", moments, suffixes=("", "_of_action"))
        table = table.assign(sensor=without_unused(table["sensor"].astype("str")), value=without_unused(table["value"]))
        # Home Assistant names the measurement after the unit.
        attributes = {
            name: {"device_class": classes.get(name), "unit_of_measurement": unit}
            for name, unit in table[["sensor", "measurement"]].drop_duplicates("sensor").itertuples(index=False)
        }
        rows = timed_events(table, table["time"], dates)
        return with_kinds(
            with_actions(rows, table["value_of_action"].astype("str").fillna("").astype("category")), attributes
        )


def _points(rows: Rows, damaged: list[int]) -> Iterator[tuple[int, str, str, str, str, str]]:
    names: list[str] = []
    for number, fields in rows:
        fields = [field.strip() for field in fields]
        if {"_time", "_value"} <= set(folded := [field.casefold() for field in fields]):
            names = folded
        elif names and any(fields) and not fields[0].startswith("#"):
            point = dict(zip(names, fields, strict=False))
            if len(fields) < names.index("_value") + 1 or any(fields[len(names) :]) or not point.get("_time"):
                damaged.append(number)
            else:
                yield number, point["_time"], *_sensor_and_field(point), point["_value"], point.get("_measurement", "")


def _sensor_and_field(point: dict[str, str]) -> tuple[str, str]:
    measurement, field = point.get("_measurement", ""), point.get("_field", "value")
    if entity := point.get("entity_id"):
        domain = point.get("domain") or (measurement.partition(".")[0] if measurement.endswith(f".{entity}") else "")
        return f"{domain}.{entity}" if domain and "." not in entity else entity, field
    tags = [tag for name, tag in point.items() if name not in NO_TAGS]
    return " ".join(filter(None, [measurement, *tags, field * (field != "value")])), "value"
