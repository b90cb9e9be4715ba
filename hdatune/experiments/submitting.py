"""An experiment as one job on a cluster. Each of its runs is a part of that job, and is collected as any run is."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hdatune.comparisons.comparison import Comparison
from hdatune.config import ExperimentOptions, ResumeOptions, TrackingOptions
from hdatune.errors import InputError, SearchError
from hdatune.experiments.design import Design
from hdatune.experiments.folder import conclude, has_work, runs_of
from hdatune.experiments.running import announce, prepare, resumptions
from hdatune.jobs import client, submission
from hdatune.jobs.dashboard import Dashboard
from hdatune.jobs.handle import Handle
from hdatune.jobs.package import JobSpec
from hdatune.runs import layout
from hdatune.runs.folder import RunFolder


def submit(url: str, options: ExperimentOptions, data_on_cluster: bool, wait: bool) -> Comparison | None:
    """Send whatever the folder lacks. Return the table, or None if the job has started and is not waited for."""
    dashboard, design = submission.connect(url, options), Design(options)
    searches = design.searches.items() if data_on_cluster else []
    new = {run: submission.new_spec(search, design.space, None) for run, search in searches}
    prepare(design, url, has_data=not data_on_cluster)
    new = {run: spec for run, spec in new.items() if not has_work(run)}
    for run in new:
        with RunFolder.create(run, False, ""):
            pass
    _send(dashboard, design.resumptions(), new, data_on_cluster)
    return collect(design.folder, url, wait, options)


def resubmit(url: str, options: ResumeOptions, wait: bool) -> Comparison | None:
    dashboard, each_run, data_on_cluster = submission.connect(url, options), resumptions(options), False
    for each in each_run:
        with RunFolder.open(Path(each.run)) as folder:
            data_on_cluster |= client.settle(folder, url)
    _send(dashboard, each_run, {}, data_on_cluster)
    return collect(Path(options.run), url, wait, options)


def _send(dashboard: Dashboard, runs: Sequence[ResumeOptions], new: dict[Path, JobSpec], data_on_cluster: bool) -> None:
    """The runs that are not ``new`` have begun, and are sent if they have work left."""
    parts: dict[Path, str] = {}

    def specs() -> Iterator[JobSpec]:
        """One at a time, since each holds its data."""
        for options in runs:
            with RunFolder.open(run := Path(options.run)) as folder:
                if run in new or folder.needs_work():
                    parts[run] = f"{run.parent.name}/{run.name}"
                    spec = new.get(run) or submission.resumed_spec(folder, options, data_on_cluster)
                    yield replace(spec, part=parts[run])

    uploaded = submission.upload(dashboard, specs())
    if parts:
        submission.start(dashboard, uploaded, parts, data_on_cluster)


def collect(folder: Path, url: str | None, wait: bool, tracking: TrackingOptions) -> Comparison | None:
    """Copy the job's work into the runs, in its order. Without ``wait``, return None at the first that goes on."""
    runs, failures = runs_of(folder), []
    try:
        for number, run in enumerate(runs, 1):
            if (handle := Handle.find(run)) is None or handle.collected == "LOST":
                continue
            if (handle.collected or handle.connect(url).status(handle.id)) == "STOPPED":
                # A model from some of the candidates would have no place in the table.
                with RunFolder.open(run) as opened:
                    client.settle(opened, url)
                continue
            if not handle.collected:
                announce(run, number, len(runs))
            try:
                if client.collect(run, url, wait, tracking) is None:
                    return None
            except SearchError as error:
                if Handle.of(run).collected != "STOPPED":
                    failures.append(f"{run}: {error}")
    except KeyboardInterrupt as interruption:
        interruption.__notes__ = [f"The job goes on. Use `hdatune job collect {folder}`, or `hdatune job stop`."]
        raise
    return conclude(folder, runs, failures)


def _parts(folder: Path) -> dict[Path, Handle]:
    """Return the runs of the experiment's latest job. Those that it has not finished with are newer than any other."""
    handles = {run: handle for run in runs_of(folder) if (handle := Handle.find(run))}
    if not handles:
        raise InputError(f"{folder} has no job. Give the folder that `hdatune submit` wrote.")
    latest = max(handles, key=lambda run: (not handles[run].collected, (run / layout.JOB).stat().st_mtime_ns))
    return {run: handle for run, handle in handles.items() if handle.id == handles[latest].id}


def job_id(folder: Path) -> str:
    return next(iter(_parts(folder).values())).id


def stop(folder: Path, url: str | None) -> str:
    """Return the status with which the job has ended."""
    return client.stop(next(iter(_parts(folder))), url)


def describe(folder: Path, url: str | None) -> dict[str, Any]:
    """As for a run, with the candidates of all. Scores of different tasks have no best."""
    parts = [client.describe(run, url) for run in _parts(folder)]
    telling = min(parts, key=lambda part: (part["collected"], part["status"] == "succeeded"))
    searched = sum(0 < part["planned"] == part["tried"] for part in parts)
    return telling | {
        "tried": sum(part["tried"] for part in parts),
        "planned": sum(part["planned"] for part in parts),
        "best": None,
        "message": f"{searched} of its {len(parts)} runs have all their candidates. {telling['message'] or ''}".strip(),
    }
