"""What `submit` sends: our three packages, and for each run what to do and whatever it has recorded."""

import hashlib
import io
import json
import pickle
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from hdatune.config import ResumeOptions, SearchOptions
from hdatune.errors import InputError
from hdatune.executors.ray_tune.startup import PACKAGES
from hdatune.runs import layout
from hdatune.studies.study import Study
from hdatune.tuning.search_space import SearchSpace
from hdatune.utils import versions

CONTENTS, SPEC_FILE, ARRAYS = "job.json", "job.pickle", "arrays"
UPLOAD_LIMIT = 100 * 2**20
# From this many bytes on, an array is sent once however many runs have it, as all seeds of a task do.
LARGE_ARRAY = 2**14


@dataclass(frozen=True)
class JobSpec:
    """A ``study`` brings its data along. Without one, the job makes it from data on the cluster.

    A new search then needs its ``space``, whose file is the submitter's. ``recorded`` is the submitter's folder of a
    run that goes on. A job of many runs knows each as a ``part``.
    """

    options: SearchOptions | ResumeOptions
    study: Study | None
    space: SearchSpace | None = None
    recorded: Path | None = None
    part: str | None = None


def make_package(specs: Iterable[JobSpec]) -> bytes:
    buffer, contents = io.BytesIO(), []
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        for package in PACKAGES:
            for file in sorted(package.rglob("*")):
                if file.is_file() and "__pycache__" not in file.parts[-2:]:
                    archive.write(file, file.relative_to(package.parent))
        archive.writestr(versions.FILE, json.dumps(versions.installed()))
        for number, spec in enumerate(specs):
            contents.append(_write_spec(archive, spec, _place(number)))
        archive.writestr(CONTENTS, json.dumps(contents))
    if buffer.tell() > UPLOAD_LIMIT:
        raise InputError(
            f"The job is {buffer.tell() / 2**20:,.0f} MiB when compressed, and Ray's upload limit is "
            f"{UPLOAD_LIMIT / 2**20:g} MiB. Copy the data to the head node, and name its paths with --data-on-cluster."
        )
    return buffer.getvalue()


def read_package(package: Path) -> Iterator[tuple[JobSpec, Path]]:
    """Yield each run's spec, and the folder that has what it has recorded."""
    for number, names in enumerate(json.loads((package / CONTENTS).read_bytes())):
        arrays, place = [bytearray((package / name).read_bytes()) for name in names], package / _place(number)
        yield pickle.loads((place / SPEC_FILE).read_bytes(), buffers=arrays), place


def _place(number: int) -> str:
    return f"run-{number}"


def _write_spec(archive: zipfile.ZipFile, spec: JobSpec, place: str) -> list[str]:
    """Return the names of its large arrays."""
    names: list[str] = []

    def is_kept_inside(array: pickle.PickleBuffer) -> bool:
        if (content := array.raw()).nbytes < LARGE_ARRAY:
            return True
        names.append(f"{ARRAYS}/{hashlib.sha256(content).hexdigest()}")
        if names[-1] not in archive.NameToInfo:
            archive.writestr(names[-1], content)
        return False

    archive.writestr(f"{place}/{SPEC_FILE}", pickle.dumps(spec, protocol=5, buffer_callback=is_kept_inside))
    for file in [] if spec.recorded is None else layout.own_files(spec.recorded):
        if spec.recorded is not None and file.name in (layout.CANDIDATES, *layout.INPUTS):
            archive.write(file, place / file.relative_to(spec.recorded))
    return names
