"""CASAS logs of two residents, in which an event ends with a resident's number and a task's, or with two such pairs."""

import re

import pandas as pd

from casas.arrays import map_distinct
from casas.errors import Faults
from casas.fileio.dates import DateReader
from casas.fileio.files import File
from casas.fileio.headers import find_header, has_column
from casas.fileio.names import fold_name
from casas.readers.casas_lines import LINE, CasasLinesReader

GAP = r'[\s,;|"]+'
ENDS_IN_PAIRS = re.compile(rf"{GAP}\w+{GAP}[A-Za-z]+(?:{GAP}[1-9](?:\.0)?{GAP}\d\d?(?:\.0)?)+(?:{GAP})?")


class TwoResidentsReader(CasasLinesReader):
    """Each resident's task is an activity of its own, such as "resident 1 task 4"."""

    since = 2

    def recognises(self) -> bool:
        rests = [found["rest"][:200] for found in map(LINE.match, self.opening) if found]
        if 2 * sum(bool(ENDS_IN_PAIRS.fullmatch(rest)) for rest in rests) <= len(rests):
            return False
        # Under another header, two numbers are the logger's own columns.
        return not find_header(self.opening, ("sensor", "value")) or self._has_header()

    def _has_header(self) -> bool:
        return any(has_column(self.opening[:1], name) for name in ("resident", "resident_id"))

    def read(self, file: File, dates: DateReader, faults: Faults) -> pd.DataFrame:
        rows = super().read(file, dates, faults).iloc[int(self._has_header()) :]
        # pandas adds ".0" to whole numbers once one is missing.
        tasks = pd.Series(map_distinct(rows.pop("label"), lambda label: fold_name(label).replace(".0", "")), rows.index)
        is_odd = ~tasks.astype("str").str.fullmatch(r"(?:\d+ \d+ ?)*")
        faults.add("labels that are no pairs of a resident and a task, skipped", rows["line"][is_odd])
        return rows.assign(tasks=tasks.astype("str").mask(is_odd, "").astype("category"))
