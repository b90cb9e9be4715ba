"""A search's options as settings.json has them: enough to resume it, and to repeat it."""

import hashlib
import os
from pathlib import Path
from typing import Any, TypeGuard

from casas.fileio import workbook_of
from casas.readers import belongs_to_home
from hdatune import __version__
from hdatune.options import Options, PathLike, as_list
from hdatune.tasks.fingerprint import fingerprints
from hdatune.tasks.task import Task
from hdatune.utils import versions
from hdatune.webdistance.encoder import HUB_NAME
from hdatune.webdistance.providers.base import CountProvider
from searchspaces import BUILT_IN

# What a resumed search does not work out again.
KEPT = ("left_out", "comparing", "files", "earlier_candidates")


def describe(options: Options, task: Task) -> dict[str, Any]:
    """Paths become absolute, so that the run can be resumed from any folder."""
    data = {"source": as_list(options.source), "target": as_list(options.target)}
    installed = versions.installed()
    return {
        "task": options.task,
        "source": [_name(each) for each in data["source"]],
        "target": _name(options.target),
        "in_memory": [role for role, given in data.items() if not all(map(_is_path, given))],
        "method": as_list(options.method),
        "space": options.space if options.space in BUILT_IN else _name(options.space),
        "candidates": None if options.candidates is None else int(options.candidates),
        "time_limit": None if options.time_limit is None else float(options.time_limit),
        "average": None if options.average is None else int(options.average),
        "seed": int(options.seed),
        "data_dir": _name(options.data_dir),
        "metric": task.metric,
        "label_column": options.reading.label_columns,
        "id_column": as_list(options.id_column),
        "category": as_list(options.category),
        "dates": options.dates,
        "decimal": options.decimal,
        "test_fraction": None if options.test_fraction is None else float(options.test_fraction),
        "labelled_days": None if options.labelled_days is None else int(options.labelled_days),
        "activities": _name(options.activities),
        "timezone": options.timezone,
        "source_timezone": options.source_timezone,
        "mapping": [_name(each) for each in as_list(options.mapping)],
        "causal": bool(options.causal),
        "encoder": HUB_NAME if options.encoder == HUB_NAME else _name(options.encoder),
        "inputs": fingerprints(task),
        "versions": {"hdatune": __version__}
        | {name: installed[name] for name in ("Python", *versions.NUMERICAL, "ray")},
    }


def comparing(options: Options, provider: CountProvider) -> dict[str, str | None]:
    """Return the options that compared the labels. The contact is private."""
    return {
        "similarity": _name(options.similarity),
        "provider": options.provider if isinstance(options.provider, str | None) else provider.name,
        "endpoint": options.endpoint and provider.endpoint,
        "contact": options.contact and "YOUR-ADDRESS",
        "counting": options.counting,
    }


def checksums(options: Options) -> dict[str, str]:
    """Return the SHA-256 of each file that the options name, as `sha256sum` prints it."""
    named = [*as_list(options.source), options.target, options.activities, *as_list(options.mapping)]
    named += [options.similarity, None if options.space in BUILT_IN else options.space]
    found = {}
    for path in (Path(each).absolute() for each in named if _is_path(each)):
        for file in filter(belongs_to_home, sorted(path.iterdir())) if path.is_dir() else [workbook_of(path) or path]:
            if file.is_file():
                with file.open("rb") as content:
                    found[str(file)] = hashlib.file_digest(content, "sha256").hexdigest()
    return found


def _is_path(data: Any) -> TypeGuard[PathLike]:
    return isinstance(data, str | os.PathLike)


def _name(data: Any) -> str | None:
    return None if data is None else str(Path(data).absolute()) if _is_path(data) else f"<{type(data).__name__}>"
