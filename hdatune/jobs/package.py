"""What `submit` sends: our three packages, an order, and whatever the run has recorded."""

import io
import json
import pickle
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hdatune.errors import InputError
from hdatune.executors.ray_tune.startup import PACKAGES
from hdatune.jobs.entrypoint import VERSIONS_FILE
from hdatune.options import Options, Resources
from hdatune.runs import layout
from hdatune.studies.study import Study
from hdatune.tuning.search_space import Request
from hdatune.utils import versions

ORDER_FILE, RUN_FOLDER = "order.pickle", "run"
UPLOAD_LIMIT = 100 * 2**20


@dataclass(frozen=True)
class JobSpec:
    """A ``study`` that brings its data along, or else how to make one from data on the cluster.

    That is from ``options`` and a ``request``, or without them from the run's settings with ``changes``.
    """

    resources: Resources
    study: Study | None = None
    options: Options | None = None
    request: Request | None = None
    changes: dict[str, Any] = field(default_factory=dict)


def wrap(order: JobSpec, run: Path | None = None) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        for package in PACKAGES:
            for file in sorted(package.rglob("*")):
                if file.is_file() and "__pycache__" not in file.parts[-2:]:
                    archive.write(file, file.relative_to(package.parent))
        for file in [] if run is None else layout.own_files(run):
            if run is not None and file.name in (layout.CANDIDATES, *layout.INPUTS):
                archive.write(file, RUN_FOLDER / file.relative_to(run))
        archive.writestr(VERSIONS_FILE, json.dumps(versions.installed()))
        archive.writestr(ORDER_FILE, pickle.dumps(order))
    if buffer.tell() > UPLOAD_LIMIT:
        raise InputError(
            f"The job is {buffer.tell() / 2**20:,.0f} MiB when compressed, and Ray's upload limit is "
            f"{UPLOAD_LIMIT / 2**20:g} MiB. Copy the data to the head node, and name its paths with --data-on-cluster."
        )
    return buffer.getvalue()
