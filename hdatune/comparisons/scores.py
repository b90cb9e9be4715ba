"""The scores of many runs in one data frame, in which a task or a method has one name, and each name one meaning."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from hdatune.comparisons.records import CONTROLS, LeftOut, Record
from hdatune.errors import InputError, listing
from hdatune.runs import layout


def find_runs(path: Path) -> list[Path]:
    """Return the run at ``path``, or else every run under it, with seed-2 before seed-10."""
    if not (runs := list(_runs_under(path))):
        problem = "is not a run, and holds none" if path.exists() else "does not exist"
        raise InputError(f"{path} {problem}. Give folders that `hdatune search` or `experiment` wrote.")
    return sorted(runs, key=lambda run: Path(re.sub(r"\d+", lambda number: number[0].zfill(12), str(run))))


def _runs_under(path: Path) -> Iterator[Path]:
    for folder, subfolders, files in os.walk(path):
        if layout.is_run(Path(folder)) or {layout.SETTINGS, layout.RESULT} <= {*files}:
            subfolders.clear()
            yield Path(folder)


def read_scores(runs: Iterable[Path]) -> tuple[pd.DataFrame, list[str]]:
    """Return a row for each run, method and held-out fold, and notes on the runs that gave none."""
    records, left_out = [], defaultdict(list)
    for path in runs:
        try:
            records.append(Record.read(path))
        except LeftOut as reason:
            left_out[str(reason)].append(path)
    notes = [f"Left out, as {reason}: {listing(paths, room=300)}." for reason, paths in left_out.items()]
    if not records:
        raise InputError(" ".join(["There is no run to compare.", *notes]))
    if cut_short := [record.path for record in records if record.was_cut_short]:
        notes.append(f"A time limit ended these before their last candidate: {listing(cut_short, room=300)}.")
    return _frame(records), notes


def _frame(records: list[Record]) -> pd.DataFrame:
    rows, variants = [], []
    for record, task in zip(records, _task_names(records), strict=True):
        for entry in record.entries:
            for fold, (score, test_rows) in enumerate(zip(entry.scores, record.test_rows, strict=True), 1):
                if not test_rows:
                    continue
                variants.append(entry.variant)
                rows.append(
                    {"task": task, "method": entry.name, "is_control": entry.name in CONTROLS.values()}
                    | {"metric": record.metric, "seed": record.seed, "split": record.split, "fold": fold}
                    | {"score": np.nan if score is None else score, "run": str(record.path), "target": record.target}
                    | {"test_rows": test_rows, "test_share": record.test_share, "chosen": entry.chosen}
                    | {"candidates": entry.candidates, "could_use_more": entry.could_use_more}
                )
    scores, details = pd.DataFrame(rows), pd.DataFrame(variants)
    # Two files with the same ranges are one space.
    details["space"] = (
        details["space"].groupby([scores["task"], scores["method"], details["ranges"]]).transform("first")
    )
    scores["method"] = _told_apart(scores["method"], details, scores["task"])
    return scores.assign(target=scores.groupby("task")["target"].transform("first"))


def _task_names(records: list[Record]) -> list[str]:
    """Runs are of one task if a chain of shared keys joins them. It is named after the first."""
    owners = [number for number, record in enumerate(records) for _ in record.task_keys]
    keys = pd.factorize(np.array([key for record in records for key in record.task_keys]))[0]
    has_key = coo_array((np.ones(len(keys)), (owners, keys)))
    _, tasks = connected_components(has_key @ has_key.T)
    firsts = [records[index] for index in np.unique(tasks, return_index=True)[1]]
    names, details = pd.Series([each.task for each in firsts]), pd.DataFrame([each.details for each in firsts])
    for role in ("target", "source"):
        details[role] = _without_common_folder(details[role], names)
    details["number"] = [f"data {number + 1}" for number in names.groupby(names).cumcount()]
    return _told_apart(names, details, names).iloc[tasks].tolist()


def _without_common_folder(paths: pd.Series, names: pd.Series) -> pd.Series:
    def shortened(own: pd.Series) -> pd.Series:
        common = os.path.commonpath([Path(path).absolute().parent for path in own.dropna()] or [Path()])
        return own.map(lambda path: path.replace(f"{common}{os.sep}", ""), na_action="ignore")

    return paths.groupby(names).transform(shortened)


def _told_apart(names: pd.Series, details: pd.DataFrame, scopes: pd.Series) -> pd.Series:
    """Add to each name, in brackets, those of its ``details`` without which it would have two meanings in a scope."""
    added = pd.Series("", names.index)
    for _, column in details.items():
        words = pd.Series([f", {each}" if isinstance(each, str) else "" for each in column], names.index)
        is_ambiguous = words.groupby([names, added, scopes]).transform("nunique") > 1
        added += words.where(is_ambiguous.groupby(names).transform("any"), "")
    return names + added.map(lambda words: words and f" ({words[2:]})")
