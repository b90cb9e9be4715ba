"""Following, stopping and collecting the job of a run."""

import time
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

from hdatune.config import ResumeOptions, TrackingOptions
from hdatune.errors import InputError, SearchError
from hdatune.jobs.dashboard import ENDED, Dashboard, DashboardError, Unreachable
from hdatune.jobs.handle import Handle
from hdatune.jobs.log_reader import LogReader
from hdatune.jobs.messages import read_messages
from hdatune.models.candidate import Trial
from hdatune.runs import journal, layout
from hdatune.runs.folder import RunFolder
from hdatune.runs.run import Run
from hdatune.studies.optimize import Usage, begin, finish
from hdatune.studies.progress import ProgressReporter, reporter_for, send_recorded
from hdatune.studies.study import load_study
from hdatune.studies.update import catch_up
from hdatune.utils.storage import read_versioned

POLL_SECONDS = 0.5
# The API gives only the whole log, so a long one is asked for less often.
POLL_PAUSE_FACTOR = 10
OUTAGE_SECONDS, PENDING_SECONDS, STOP_SECONDS = 60.0, 30.0, 60.0


def _poll(folder: RunFolder, handle: Handle, dashboard: Dashboard, reader: LogReader) -> str:
    """Copy the log, and return the status that the job had just before, so that an ended job's log is whole."""
    status = dashboard.status(handle.id)
    reader.read(dashboard.log(handle.id))
    if status in ENDED or reader.has_model:
        status = "SUCCEEDED" if reader.has_model else status
        replace(handle, collected=status).write(folder.work)
    return status


def follow(
    folder: RunFolder, handle: Handle, dashboard: Dashboard, wait: bool, reporter: ProgressReporter | None = None
) -> Run | None:
    """Copy the job's work into the run until it ends, or without ``wait`` until it has passed its checks."""
    with reporter or ProgressReporter(shown=True) as reporter:
        reporter.show("Starting the job")
        reader = LogReader(folder, reporter)
        try:
            status = _watch(folder, handle, dashboard, reader, wait)
        except KeyboardInterrupt as interruption:
            interruption.add_note(f"The job goes on. Use `hdatune job collect {folder.path}`, or `hdatune job stop`.")
            raise
        reporter.show("Searched" if reader.has_model else status.capitalize())
        if status == "STOPPED":
            return _best_so_far(folder, handle)
    if status not in ENDED:
        return None
    if not reader.has_model:
        raise reader.error or SearchError(
            f"The job failed. `hdatune resume` goes on.\n{dashboard.explanation(handle.id)}"
        )
    catch_up(folder)
    return Run(folder.path)


def _watch(folder: RunFolder, handle: Handle, dashboard: Dashboard, reader: LogReader, wait: bool) -> str:
    answered = began = time.monotonic()
    status = ""
    while status not in ENDED and (wait or not reader.is_ready):
        asked = time.monotonic()
        try:
            status, answered = _poll(folder, handle, dashboard, reader), asked
        except Unreachable as error:
            if not status or asked - answered > OUTAGE_SECONDS:
                raise Unreachable(f"{error} The job may go on: try `hdatune job collect` later.") from None
            warnings.warn(f"{dashboard.url} does not answer. Trying again for a minute.", stacklevel=1)
        if status == "PENDING" and asked - began > PENDING_SECONDS:
            warnings.warn(f"The job has not started yet. {dashboard.explanation(handle.id)}", stacklevel=1)
        if status not in ENDED:
            time.sleep(max(POLL_SECONDS, min(POLL_PAUSE_FACTOR * (time.monotonic() - asked), 30)))
    return status


def _best_so_far(folder: RunFolder, handle: Handle) -> Run:
    if handle.data_on_cluster or folder.read(layout.SETTINGS) is None:
        raise SearchError("The job was stopped before it had a model. `hdatune resume --dashboard URL` goes on.")
    study = load_study(folder, ResumeOptions(run=folder.path))
    begin(study, folder)
    finish(study, folder, Usage(), was_stopped=True)
    return Run(folder.work)


def collect(run: Path, url: str | None, wait: bool, tracking: TrackingOptions | None = None) -> Run | None:
    handle, tracking = Handle.of(run), tracking or TrackingOptions()
    with RunFolder.open(run) as folder:
        if not handle.collected:
            return follow(folder, handle, handle.connect(url), wait, reporter_for(tracking, folder))
        # The log is not read again, since the run may have gone on without it.
        if handle.collected == "SUCCEEDED" or folder.is_complete():
            collected = Run(run)
        elif handle.collected == "STOPPED":
            collected = _best_so_far(folder, handle)
        else:
            raise SearchError(f"The job of {run} is over ({handle.collected.lower()}). `hdatune resume` goes on.")
        send_recorded(tracking, folder)
        return collected


def settle(folder: RunFolder, new_url: str | None = None) -> bool:
    """Before a run goes on, take whatever its job has done. Return whether its data is on the cluster."""
    handle = Handle.find(folder.work)
    if handle is None or handle.collected:
        return bool(handle and handle.data_on_cluster)
    for url in dict.fromkeys([new_url, None]):
        try:
            status = _poll(folder, handle, handle.connect(url), LogReader(folder, ProgressReporter(shown=False)))
        except DashboardError as error:
            cause = str(error).partition(". ")[0]
            continue
        if status not in ENDED:
            raise InputError(f"The job of {folder.path} is still running. Use `hdatune job collect` or `job stop`.")
        break
    else:
        warnings.warn(f"The job is taken as lost. {cause}.", stacklevel=2)
    return handle.data_on_cluster


def detach(folder: RunFolder) -> None:
    """The run now goes on here, so its job's log no longer describes it."""
    if handle := Handle.find(folder.work):
        replace(handle, collected=handle.collected or "LOST", data_on_cluster=False).write(folder.work)


def stop(run: Path, url: str | None) -> str:
    """Return the status with which the job has ended."""
    handle = Handle.of(run)
    dashboard, give_up = handle.connect(url), time.monotonic() + STOP_SECONDS
    dashboard.stop(handle.id)
    while (status := dashboard.status(handle.id)) not in ENDED:
        if time.monotonic() > give_up:
            raise SearchError(f"The job is still {status.lower()} a minute after it was told to stop.")
        time.sleep(POLL_SECONDS)
    return status


def describe(run: Path, url: str | None) -> dict[str, Any]:
    """Say how far the job is. Nothing is written, so this works beside a process that follows it."""
    handle, work, reporter = Handle.of(run), layout.working_folder(run), ProgressReporter(shown=False)
    status, messages = handle.collected, []
    if status is None:
        dashboard = handle.connect(url)
        status, messages = dashboard.status(handle.id), list(read_messages(dashboard.log(handle.id)))
    if (work / layout.SETTINGS).exists():
        settings = read_versioned(work / layout.SETTINGS, layout.FORMAT_VERSION)
        reporter.follow(settings)
        for split in range(settings["splits"]):
            here = journal.read(layout.candidates_file(work, split, settings["splits"]))
            there = (Trial(**each) for one in messages if one.get("split") == split for each in one["records"])
            reporter.add(split, {trial.id: trial for trial in (*here, *there)}.values())
    best = reporter.leader and {"method": reporter.leader.method, "validation": reporter.leader.score}
    last_word = next((each["text"] for each in reversed(messages[-1:]) if "text" in each), None)
    progress = {"tried": reporter.done, "planned": reporter.total, "best": best, "message": last_word}
    return {"id": handle.id, "status": status.lower(), "collected": bool(handle.collected), **progress}
