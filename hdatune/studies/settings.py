"""What settings.json has besides the plan: enough to notice a change, and to repeat the search."""

import hashlib
from pathlib import Path
from typing import Any

from casas.fileio import is_pipe, workbook_of
from casas.readers import belongs_to_home
from hdatune import __version__
from hdatune.config import SearchOptions
from hdatune.kinds import Kind
from hdatune.tasks.identity import rows_fingerprint
from hdatune.tasks.parts import COPIED
from hdatune.tasks.task import Task
from hdatune.utils import versions
from hdatune.utils.options import as_list
from hdatune.webdistance.providers.base import CountProvider

# What a resumed search does not work out again.
KEPT = ("left_out", "comparing", "files", "earlier_candidates")
INPUTS = ("source", "target", "activities", "answers", *COPIED)


def describe_data(options: SearchOptions, kind: Kind, task: Task) -> dict[str, Any]:
    installed, data = versions.installed(), {role: as_list(getattr(options, role)) for role in INPUTS}
    return options.stored() | {
        "metric": task.metric,
        "in_memory": [role for role, given in data.items() if not all(map(_can_be_read_again, given))],
        "inputs": kind.fingerprints(task),
        "rows": rows_fingerprint(task),
        "versions": {"hdatune": __version__}
        | {name: installed[name] for name in ("Python", *versions.NUMERICAL, "ray")},
    }


def _can_be_read_again(data: Any) -> bool:
    return isinstance(data, str | Path) and not is_pipe(Path(data)) and Path(data) != Path("/dev/stdin")


def describe_origin(options: SearchOptions, provider: CountProvider) -> dict[str, Any]:
    """Return the SHA-256 of each input file, and the options that compared the labels. The contact is private."""
    checksums = {}
    for path in (path.absolute() for option, path in options.files() if option.group.is_stored):
        for file in filter(belongs_to_home, sorted(path.iterdir())) if path.is_dir() else [workbook_of(path) or path]:
            if file.is_file():
                with file.open("rb") as content:
                    checksums[str(file)] = hashlib.file_digest(content, "sha256").hexdigest()
    comparing = {
        "similarity": options.declared()["similarity"].stored(options.similarity),
        "provider": options.provider if isinstance(options.provider, str | None) else provider.name,
        "endpoint": options.endpoint and provider.endpoint,
        "contact": options.contact and "YOUR-ADDRESS",
        "counting": options.counting,
    }
    return {"files": checksums, "comparing": comparing, "earlier_candidates": []}
