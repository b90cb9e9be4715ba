"""Count the false alarms of `predict`'s warnings on real tables, and how often they notice a fault that is put in.

    python -m scripts.check_surprises TABLE.csv ... [--draws 50]

Each draw cuts a table into random halves. The model has seen some or all rows of one, and a batch comes from the other,
so every warning is a false alarm. Then one of the batch's columns of numbers is spoilt. No model is fitted.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hdatune.runs.surprises import drift, far_values, fences_of, usual_spread
from hdatune.tasks.tables.labelled import read_labelled
from hdatune.tasks.tables.named_columns import NamedColumns
from hdatune.tasks.tables.profile import Profile
from hdatune.tasks.tables.schema import TableRows

SEEN_ROWS, BATCH_ROWS = (20, 100, None), (1, 10, 100, None)
# A column with fewer values than this holds codes, which have no unit.
MANY_VALUES = 20


def draws(path: Path, count: int) -> Iterator[dict[str, Any]]:
    table = read_labelled(path, "target")
    columns, X = NamedColumns.of(table.schema), np.asarray(table.features)
    measured = [at for at in range(columns.n_numbers) if len(np.unique(X[:, at])) >= MANY_VALUES]
    for random in map(np.random.default_rng, range(count)):
        known, later = np.array_split(random.permutation(X), 2)
        for n_seen in SEEN_ROWS:
            profile = Profile.of(known[:n_seen], columns, [], usual_spread)
            for n_rows in BATCH_ROWS:
                batch, column = later[:n_rows], random.choice(measured)
                slipped, converted = batch.copy(), batch.copy()
                slipped[0, column], converted[:, column] = 10 * np.nanmax(X[:, column]), 2.54 * batch[:, column]
                (is_far, is_drifted), (slip, _), unit = (
                    _warns(columns, profile, each) for each in (batch, slipped, converted)
                )
                sizes = {"table": path.stem, "seen": str(n_seen or "half"), "batch": str(n_rows or "half")}
                yield sizes | {"far": is_far, "drifted": is_drifted, "slip noticed": slip, "unit noticed": any(unit)}


def _warns(columns: NamedColumns, profile: Profile, X: np.ndarray) -> tuple[bool, bool]:
    rows = TableRows(X, {})
    return bool(far_values(columns, fences_of(profile), rows)), bool(drift(columns, profile, rows))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="+", type=Path)
    parser.add_argument("--draws", type=int, default=50)
    given = parser.parse_args()
    found = pd.DataFrame([draw for path in given.tables for draw in draws(path, given.draws)])
    for keys, part in ((["seen", "batch"], found), (["table"], found[found["seen"] == "half"])):
        print((100 * part.groupby(keys, sort=False).mean(numeric_only=True)).round(1).to_string(), end="\n\n")
