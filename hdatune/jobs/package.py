"""What `submit` sends: our three packages, what to do, and whatever the run has recorded."""

import io
import json
import pickle
import zipfile
from dataclasses import dataclass
from pathlib import Path

from hdatune.config import ResumeOptions, SearchOptions
from hdatune.errors import InputError
from hdatune.executors.ray_tune.startup import PACKAGES
from hdatune.runs import layout
from hdatune.studies.study import Study
from hdatune.tuning.search_space import SearchSpace
from hdatune.utils import versions

SPEC_FILE, RUN_FOLDER = "job.pickle", "run"
UPLOAD_LIMIT = 100 * 2**20


@dataclass(frozen=True)
class JobSpec:
    """A ``study`` brings its data along. Without one, the job makes it from data on the cluster.

    A new search then needs its ``space``, whose file is the submitter's.
    """

    options: SearchOptions | ResumeOptions
    study: Study | None
    space: SearchSpace | None = None


def make_package(spec: JobSpec, run: Path | None = None) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        for package in PACKAGES:
            for file in sorted(package.rglob("*")):
                if file.is_file() and "__pycache__" not in file.parts[-2:]:
                    archive.write(file, file.relative_to(package.parent))
        for file in [] if run is None else layout.own_files(run):
            if run is not None and file.name in (layout.CANDIDATES, *layout.INPUTS):
                archive.write(file, RUN_FOLDER / file.relative_to(run))
        archive.writestr(versions.FILE, json.dumps(versions.installed()))
        archive.writestr(SPEC_FILE, pickle.dumps(spec))
    if buffer.tell() > UPLOAD_LIMIT:
        raise InputError(
            f"The job is {buffer.tell() / 2**20:,.0f} MiB when compressed, and Ray's upload limit is "
            f"{UPLOAD_LIMIT / 2**20:g} MiB. Copy the data to the head node, and name its paths with --data-on-cluster."
        )
    return buffer.getvalue()
