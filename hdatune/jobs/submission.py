"""Sending a search, or the rest of one, to a cluster. All that can be checked here is checked first."""

import secrets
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
from hdatune.studies.progress import ProgressReporter, reporter_for, send_recorded
from hdatune.studies.study import create_study, load_study
from hdatune.studies.update import catch_up
from hdatune.tuning.search_space import read_search_space
from hdatune.utils import versions
from hdatune.utils.locks import check_platform
from hdatune.utils.options import as_list

COMMAND = "python -m hdatune.jobs.entrypoint"
# These paths are on the submitter's machine, wherever the data is.
LOCAL_PATHS = ("space", "out", "run", "tensorboard")


def submit(url: str, out: Path, options: SearchOptions, data_on_cluster: bool, wait: bool) -> Run | None:
    """Return the finished run, or None if the job has started and is not waited for."""
    dashboard, space = _connect(url, options), read_search_space(options.space, as_list(options.method))
    options = space.named_in(options)
    check_destination(out, options.overwrite)
    if data_on_cluster:
        _check_absolute(options)
    study = None if data_on_cluster else create_study(options, space)
    uploaded = _upload(dashboard, make_package(JobSpec(options, study and replace(study, parts={}), space)))
    with RunFolder.create(out, options.overwrite, "") as folder:
        if study:
            folder.keep(study.parts, study.answers)
        return _start(dashboard, uploaded, folder, data_on_cluster, wait, reporter_for(options, folder))


def resubmit(url: str, options: ResumeOptions, wait: bool) -> Run | None:
    dashboard = _connect(url, options)
    with RunFolder.open(Path(options.run)) as folder:
        data_on_cluster = settle(folder, url)
        if not folder.needs_work() and options.candidates is None:
            catch_up(folder, is_trusted(folder.read(SETTINGS), options))
            send_recorded(options, folder)
            return Run(options.run)
        if data_on_cluster:
            _check_absolute(options)
        study = None if data_on_cluster else load_study(folder, options)
        # The code of the user's own methods is here, wherever the data is.
        own = study.own_methods if study else restore_own_methods(folder.read(SETTINGS) or {"plan": []}, options)
        spec = JobSpec(options.model_copy(update={"method": list(own.values())}), study)
        uploaded = _upload(dashboard, make_package(spec, folder.work))
        return _start(dashboard, uploaded, folder, data_on_cluster, wait, reporter_for(options, folder))


def _connect(url: str, options: ExecutorOptions) -> Dashboard:
    check_platform()
    options.refuse("address", goes_with="a search on one of the cluster's nodes, not with --dashboard")
    return Dashboard(url)


def _check_absolute(options: ExecutorOptions) -> None:
    for option, path in options.files():
        if option.name not in LOCAL_PATHS and not path.is_absolute():
            raise InputError(f"The data is on the cluster, so {option.flag} {path} must be an absolute path there.")


def _upload(dashboard: Dashboard, archive: bytes) -> str:
    versions.compare(versions.installed(), {"ray": dashboard.ray_version()}, "The cluster")
    return dashboard.upload(archive)


def _start(
    dashboard: Dashboard,
    uploaded: str,
    folder: RunFolder,
    data_on_cluster: bool,
    wait: bool,
    reporter: ProgressReporter,
) -> Run | None:
    handle = Handle(dashboard.url, f"hdatune-{secrets.token_hex(8)}", data_on_cluster, seal=dashboard.seal)
    # First, so that no job ever runs that nobody can find.
    handle.write(folder.work)
    try:
        dashboard.start(handle.id, COMMAND, uploaded)
    except InputError as error:
        if not isinstance(error, Unreachable):
            replace(handle, collected="FAILED").write(folder.work)
        raise
    return follow(folder, handle, dashboard, wait, reporter)
