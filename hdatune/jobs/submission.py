"""Sending a search, or the rest of one, to a cluster. All that can be checked here is checked first."""

import secrets
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from hdatune.config import ExecutorOptions, ResumeOptions, SearchOptions
from hdatune.errors import InputError
from hdatune.jobs.client import follow, settle
from hdatune.jobs.dashboard import Dashboard, Unreachable
from hdatune.jobs.handle import Handle
from hdatune.jobs.package import JobSpec, make_package
from hdatune.runs.folder import RunFolder, check_destination
from hdatune.runs.layout import SETTINGS
from hdatune.runs.run import Run
from hdatune.studies.own_methods import is_trusted, restore_own_methods
from hdatune.studies.progress import reporter_for, send_recorded
from hdatune.studies.study import Study, create_study, load_study
from hdatune.studies.update import catch_up
from hdatune.tuning.search_space import SearchSpace, read_search_space
from hdatune.utils import versions
from hdatune.utils.locks import check_platform
from hdatune.utils.options import as_list

COMMAND = "python -m hdatune.jobs.entrypoint"
# These paths are on the submitter's machine, wherever the data is.
LOCAL_PATHS = ("space", "out", "run", "tensorboard")


def submit(url: str, out: Path, options: SearchOptions, data_on_cluster: bool, wait: bool) -> Run | None:
    """Return the finished run, or None if the job has started and is not waited for."""
    dashboard, space = connect(url, options), read_search_space(options.space, as_list(options.method))
    check_destination(out, options.overwrite)
    study = None if data_on_cluster else create_study(options, space)
    uploaded = upload(dashboard, [new_spec(options, space, study)])
    with RunFolder.create(out, options.overwrite, "") as folder:
        if study:
            folder.keep(study.parts, study.answers)
        reporter = reporter_for(options, folder)
        (handle,) = start(dashboard, uploaded, {folder.work: None}, data_on_cluster)
        return follow(folder, handle, dashboard, wait, reporter)


def resubmit(url: str, options: ResumeOptions, wait: bool) -> Run | None:
    dashboard = connect(url, options)
    with RunFolder.open(Path(options.run)) as folder:
        data_on_cluster = settle(folder, url)
        if not folder.needs_work() and options.candidates is None:
            catch_up(folder, is_trusted(folder.read(SETTINGS), options))
            send_recorded(options, folder)
            return Run(options.run)
        uploaded = upload(dashboard, [resumed_spec(folder, options, data_on_cluster)])
        reporter = reporter_for(options, folder)
        (handle,) = start(dashboard, uploaded, {folder.work: None}, data_on_cluster)
        return follow(folder, handle, dashboard, wait, reporter)


def connect(url: str, options: ExecutorOptions) -> Dashboard:
    check_platform()
    options.refuse("address", goes_with="a search on one of the cluster's nodes, not with --dashboard")
    return Dashboard(url)


def new_spec(options: SearchOptions, space: SearchSpace, study: Study | None) -> JobSpec:
    """Without a ``study``, the data is on the cluster. The user's own methods travel inside the study and the space."""
    if study is None:
        _check_absolute(options)
    return JobSpec(space.named_in(options), study and replace(study, parts={}), space)


def resumed_spec(folder: RunFolder, options: ResumeOptions, data_on_cluster: bool) -> JobSpec:
    """The user's own methods are found here, as their files are not on the cluster."""
    if not data_on_cluster:
        sent = options.model_copy(update=dict.fromkeys(["method", "source", "target"]))
        return JobSpec(sent, load_study(folder, options), recorded=folder.work)
    _check_absolute(options)
    methods = restore_own_methods(folder.read(SETTINGS) or {"plan": []}, options)
    return JobSpec(options.model_copy(update={"method": list(methods.values())}), None, recorded=folder.work)


def _check_absolute(options: ExecutorOptions) -> None:
    for option, path in options.files():
        if option.name not in LOCAL_PATHS and not path.is_absolute():
            raise InputError(f"The data is on the cluster, so {option.flag} {path} must be an absolute path there.")


def upload(dashboard: Dashboard, specs: Iterable[JobSpec]) -> str:
    archive = make_package(specs)
    versions.compare(versions.installed(), {"ray": dashboard.ray_version()}, "The cluster")
    return dashboard.upload(archive)


def start(dashboard: Dashboard, uploaded: str, parts: Mapping[Path, str | None], data_on_cluster: bool) -> list[Handle]:
    """Start one job for the runs in the folders ``parts``, each of which it knows by that name."""
    job = Handle(dashboard.url, f"hdatune-{secrets.token_hex(8)}", data_on_cluster, seal=dashboard.seal)
    handles = {folder: replace(job, part=part) for folder, part in parts.items()}
    # First, so that no job ever runs that nobody can find.
    for folder, handle in handles.items():
        handle.write(folder)
    try:
        dashboard.start(job.id, COMMAND, uploaded)
    except InputError as error:
        for folder, handle in [] if isinstance(error, Unreachable) else handles.items():
            replace(handle, collected="FAILED").write(folder)
        raise
    return list(handles.values())
