"""From what the user named to a Task."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from casas import is_log
from casas.fileio import find_names
from hdatune.errors import InputError
from hdatune.methods.domain import Domain
from hdatune.tasks.datasets import digits, reviews
from hdatune.tasks.datasets.catalogue import find_homes
from hdatune.tasks.homes.logs import FileOptions, home_name
from hdatune.tasks.homes.splits import benchmark_task, own_homes_task
from hdatune.tasks.reading import existing_file
from hdatune.tasks.tables.arrays import is_array_file
from hdatune.tasks.tables.labelled import TableInput, read_labelled
from hdatune.tasks.tables.splits import table_task
from hdatune.tasks.tables.table import is_parquet
from hdatune.tasks.task import Task


def named_task(
    name: str, data_dir: Path | None, labelled_days: int | None, seed: int, progress: bool, options: FileOptions
) -> Task:
    if name in (*digits.TASKS, *reviews.TASKS) and labelled_days is not None:
        raise InputError(f"--labelled-days is for homes, and {name} has no days. Leave it out.")
    if name in digits.TASKS:
        return digits.digits_task(name, seed)
    if name in reviews.TASKS:
        return reviews.reviews_task(name, data_dir, seed, progress)
    source, target = find_homes(name, data_dir, progress)
    return benchmark_task(name, source, target, labelled_days or 1, options)


def own_task(sources: Sequence[Any], target: Any, test_fraction: float | None, seed: int, options: FileOptions) -> Task:
    inputs: list[Any] = [*(_resolve(source, "source") for source in sources), _resolve(target, "target")]
    identities = [data.resolve() if isinstance(data, Path) else id(data) for data in inputs]
    if identities[-1] in identities[:-1]:
        raise InputError("The same data is both source and target, so its held-out labels would be trained on.")
    roles = ["source"] * len(sources) + ["target"]
    name = "-".join(
        home_name(data) if isinstance(data, Path) else role for data, role in zip(inputs, roles, strict=True)
    )
    readings = options.reading.for_each(len(inputs))
    logs = [data for data, reading in zip(inputs, readings, strict=True) if _is_home(data, reading.label_column)]
    if len(logs) == len(inputs):
        return own_homes_task(name, logs[:-1], logs[-1], test_fraction, options)
    if logs:
        raise InputError(f"{logs[0]} is an event log, but another input is a table. Give only logs, or only tables.")
    tables = [read_labelled(*each) for each in zip(inputs, roles, readings, strict=True)]
    _check_named(options.reading.id_columns, "id-column", [name for table in tables for name in table.ids])
    _check_named(options.reading.category_columns, "category", [name for t in tables for name in t.schema.categories])
    return table_task(name, tables[:-1], tables[-1], test_fraction, seed)


def _check_named(wanted: Sequence[str], flag: str, found: list[str]) -> None:
    for name, match in zip(wanted, find_names(wanted, found), strict=True):
        if match is None:
            raise InputError(f"--{flag} {name} is no column that can serve as one, in any table. Check its spelling.")


def _is_home(data: Any, label_column: str) -> bool:
    return isinstance(data, Path) and not is_array_file(data) and not is_parquet(data) and is_log(data, label_column)


def _resolve(data: Any, role: str) -> TableInput:
    if isinstance(data, pd.DataFrame | Domain):
        return data
    if not isinstance(data, str | os.PathLike):
        raise InputError(f"The {role} must be a path, a data frame or Domain(X, y), not {type(data).__name__}.")
    return existing_file(Path(data), role)
