"""Sending a search, or the rest of one, to a cluster. All that can be checked here is checked first."""

import secrets
from dataclasses import replace
from pathlib import Path
from typing import Any

from hdatune.errors import InputError
from hdatune.jobs.client import follow, settle
from hdatune.jobs.dashboard import Dashboard, Unreachable
from hdatune.jobs.handle import Handle
from hdatune.jobs.package import JobSpec, wrap
from hdatune.options import Options, Resources, as_list, check_changes
from hdatune.runs.folder import RunFolder, check_destination
from hdatune.runs.run import Run
from hdatune.studies.study import prepare, restore
from hdatune.tuning.search_space import read_request
from hdatune.utils import versions
from hdatune.webdistance.encoder import HUB_NAME

COMMAND = "python -m hdatune.jobs.entrypoint"
FILE_OPTIONS = ("source", "target", "data_dir", "activities", "mapping", "similarity", "cache")


def submit(
    url: str, out: Path, overwrite: bool, options: Options, resources: Resources, data_on_cluster: bool, wait: bool
) -> Run | None:
    """Return the finished run, or None if the job has started and is not waited for."""
    dashboard, request = Dashboard(url), read_request(options.space, as_list(options.method))
    check_destination(out, overwrite)
    if data_on_cluster:
        _check_absolute({name: getattr(options, name) for name in FILE_OPTIONS})
        _check_absolute({"encoder": None if options.encoder == HUB_NAME else options.encoder})
        order = JobSpec(resources, options=options, request=request)
    else:
        order = JobSpec(resources, study=prepare(options, request, progress=True))
    uploaded = _upload(dashboard, wrap(order))
    with RunFolder.create(out, overwrite, "") as folder:
        return _start(dashboard, uploaded, folder, data_on_cluster, wait)


def resubmit(url: str, run: Path, changes: dict[str, Any], resources: Resources, wait: bool) -> Run | None:
    dashboard = Dashboard(url)
    check_changes(changes)
    with RunFolder.open(run) as folder:
        data_on_cluster = settle(folder, url)
        if changes["candidates"] is None and folder.is_complete():
            return Run(run)
        if data_on_cluster:
            _check_absolute({name: changes[name] for name in ("source", "target")})
            order = JobSpec(resources, changes=changes)
        else:
            order = JobSpec(resources, study=restore(folder, changes, progress=True))
        return _start(dashboard, _upload(dashboard, wrap(order, folder.work)), folder, data_on_cluster, wait)


def _check_absolute(options: dict[str, Any]) -> None:
    for name, value in options.items():
        for path in as_list(value):
            if not Path(path).is_absolute():
                flag = name.replace("_", "-")
                raise InputError(f"The data is on the cluster, so --{flag} {path} must be an absolute path there.")


def _upload(dashboard: Dashboard, archive: bytes) -> str:
    versions.compare(versions.installed(), {"ray": dashboard.ray_version()}, "The cluster")
    return dashboard.upload(archive)


def _start(dashboard: Dashboard, uploaded: str, folder: RunFolder, data_on_cluster: bool, wait: bool) -> Run | None:
    handle = Handle(dashboard.url, f"hdatune-{secrets.token_hex(8)}", data_on_cluster, seal=dashboard.seal)
    # First, so that no job ever runs that nobody can find.
    handle.write(folder.work)
    try:
        dashboard.start(handle.id, COMMAND, uploaded)
    except InputError as error:
        if not isinstance(error, Unreachable):
            replace(handle, collected="FAILED").write(folder.work)
        raise
    return follow(folder, handle, dashboard, wait)
