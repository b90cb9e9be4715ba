"""Tables and homes as two implementations of `Kind`. Which of them a search is on is decided here, once."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from casas import is_log
from casas.fileio import find_names, is_pipe
from hdatune.config import SearchOptions
from hdatune.errors import InputError
from hdatune.kinds.base import Kind
from hdatune.kinds.homes import Homes
from hdatune.kinds.tables import BUILT_IN_TASKS, Tables
from hdatune.methods.domain import Domain
from hdatune.tasks.homes.logs import home_name
from hdatune.tasks.identity import SAME_DATA
from hdatune.tasks.parts import Loaded, Part, copied_files, without_pipes
from hdatune.tasks.reading import existing_file, reading_files
from hdatune.tasks.tables.arrays import is_array_file
from hdatune.tasks.tables.table import is_parquet
from hdatune.tasks.task import Task
from hdatune.utils.options import as_list

TABLES, HOMES = Tables(), Homes()
KINDS = {kind.name: kind for kind in (TABLES, HOMES)}


def load_task(options: SearchOptions) -> tuple[Kind, Task]:
    """Read the data that the options name."""
    kind, loaded = load_data(options)
    return kind, loaded.task


def load_data(options: SearchOptions) -> tuple[Kind, Loaded]:
    """As `load_task`, with what a run must keep to make the task again."""
    with reading_files(options.encoding), without_pipes(options) as spooled:
        kind, loaded = _load_data(spooled)
    return kind, replace(loaded, task=replace(loaded.task, metric=options.metric or loaded.task.metric))


def _load_data(options: SearchOptions) -> tuple[Kind, Loaded]:
    if options.task is not None:
        kind: Kind = TABLES if options.task in BUILT_IN_TASKS else HOMES
        return kind, Loaded(kind.built_in_task(options.task, options))
    kind, (*sources, target), names = find_inputs(options)
    task, opened, answers = kind.own_task(names, sources, target, options)
    parts = [Part.of(*each) for each in zip(names, opened, [*sources, target], strict=True)]
    copies = {name: [*map(Part.copy_of, paths)] for name, paths in copied_files(options).items()}
    return kind, Loaded(task, answers, {"source": parts[:-1], "target": parts[-1:], **copies})


def find_inputs(options: SearchOptions) -> tuple[Kind, list[Any], list[str]]:
    """Return the kind of the user's data, the sources and then the target, and their names."""
    sources, target = [_find(each, "source") for each in as_list(options.source)], _find(options.target, "target")
    if isinstance(target, Path) and any(isinstance(s, Path) and s.resolve() == target.resolve() for s in sources):
        raise InputError(SAME_DATA)
    kind = _kind_of([*sources, target], options.label_columns(len(sources) + 1), options.reading)
    return kind, [*sources, target], [*(_name(each, "source") for each in sources), _name(target, "target")]


def _kind_of(inputs: list[Any], label_columns: list[str], reading: int) -> Kind:
    logs = [
        data for data, label_column in zip(inputs, label_columns, strict=True) if _is_log(data, label_column, reading)
    ]
    if 0 < len(logs) < len(inputs):
        name = logs[0] if isinstance(logs[0], Path) else "A data frame"
        raise InputError(f"{name} is an event log, but another input is a table. Give only logs, or only tables.")
    return HOMES if logs else TABLES


def _is_log(data: Any, label_column: str, reading: int) -> bool:
    """A data frame with a column of labels has always been a table, whatever its other columns."""
    if isinstance(data, pd.DataFrame):
        names = [str(name) for name in (*data.columns, *data.index.names)]
        return not any(find_names([label_column], names)) and is_log(data, label_column, reading)
    is_file = isinstance(data, Path) and not is_array_file(data) and not is_parquet(data)
    return is_file and is_log(data, label_column, reading)


def _find(data: Any, role: str) -> Any:
    if not isinstance(data, str | Path | pd.DataFrame | Domain):
        raise InputError(f"The {role} must be a path, a data frame or Domain(X, y), not {type(data).__name__}.")
    return existing_file(Path(data), role) if isinstance(data, str | Path) else data


def _name(data: Any, role: str) -> str:
    return home_name(data) if isinstance(data, Path) and not is_pipe(data) else role
