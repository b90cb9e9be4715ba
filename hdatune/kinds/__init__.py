"""Tables and homes as two implementations of `Kind`. Which of them a search is on is decided here, once."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from casas import is_log
from casas.fileio import is_pipe
from hdatune.config import SearchOptions
from hdatune.errors import InputError
from hdatune.kinds.base import Kind
from hdatune.kinds.homes import Homes
from hdatune.kinds.tables import BUILT_IN_TASKS, Tables
from hdatune.methods.domain import Domain
from hdatune.tasks.homes.logs import home_name
from hdatune.tasks.identity import SAME_DATA
from hdatune.tasks.reading import existing_file, reading_files
from hdatune.tasks.tables.arrays import is_array_file
from hdatune.tasks.tables.table import is_parquet
from hdatune.tasks.task import Task
from hdatune.utils.options import as_list

TABLES, HOMES = Tables(), Homes()
KINDS = {kind.name: kind for kind in (TABLES, HOMES)}


def load_task(options: SearchOptions) -> tuple[Kind, Task]:
    """Read the data that the options name."""
    with reading_files(options.encoding):
        return _load_task(options)


def _load_task(options: SearchOptions) -> tuple[Kind, Task]:
    if options.task is not None:
        kind: Kind = TABLES if options.task in BUILT_IN_TASKS else HOMES
        task = kind.built_in_task(options.task, options)
    else:
        sources, target = [_find(each, "source") for each in as_list(options.source)], _find(options.target, "target")
        if isinstance(target, Path) and any(isinstance(s, Path) and s.resolve() == target.resolve() for s in sources):
            raise InputError(SAME_DATA)
        kind = _kind_of([*sources, target], options.label_columns(len(sources) + 1), options.reading)
        name = "-".join([*(_name(each, "source") for each in sources), _name(target, "target")])
        task = kind.own_task(name, sources, target, options)
    return kind, replace(task, metric=options.metric or task.metric)


def _kind_of(inputs: list[Any], label_columns: list[str], reading: int) -> Kind:
    logs = [
        data
        for data, label_column in zip(inputs, label_columns, strict=True)
        if isinstance(data, Path)
        and not is_array_file(data)
        and not is_parquet(data)
        and is_log(data, label_column, reading)
    ]
    if 0 < len(logs) < len(inputs):
        raise InputError(f"{logs[0]} is an event log, but another input is a table. Give only logs, or only tables.")
    return HOMES if logs else TABLES


def _find(data: Any, role: str) -> Any:
    if not isinstance(data, str | Path | pd.DataFrame | Domain):
        raise InputError(f"The {role} must be a path, a data frame or Domain(X, y), not {type(data).__name__}.")
    return existing_file(Path(data), role) if isinstance(data, str | Path) else data


def _name(data: Any, role: str) -> str:
    return home_name(data) if isinstance(data, Path) and not is_pipe(data) else role
