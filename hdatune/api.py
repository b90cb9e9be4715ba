"""The Python interface: `search`, `resume` and `load_run`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hdatune.errors import InputError
from hdatune.executors.ray_tune.executor import check_resources
from hdatune.jobs.client import detach, settle
from hdatune.options import Options, PathLike, Resources, as_list, check_changes, pick
from hdatune.runs.folder import RunFolder, check_destination
from hdatune.runs.run import Run
from hdatune.studies.optimize import conduct
from hdatune.studies.progress import ProgressReporter
from hdatune.studies.study import prepare, restore
from hdatune.tuning.search_space import read_request
from hdatune.webdistance.providers.base import CountProvider


def search(
    task: str | None = None,
    *,
    source: Any = None,
    target: Any = None,
    method: str | Sequence[str] | None = None,
    space: PathLike = "default",
    candidates: int | None = None,
    time_limit: float | None = None,
    average: int | None = None,
    seed: int = 0,
    out: PathLike | None = None,
    overwrite: bool = False,
    data_dir: PathLike | None = None,
    address: str | None = None,
    cpus_per_trial: int = 1,
    max_concurrent: int | None = None,
    candidate_timeout: float | None = None,
    metric: str | None = None,
    label_column: str | Sequence[str] = "label",
    id_column: str | Sequence[str] | None = None,
    category: str | Sequence[str] | None = None,
    dates: str | None = None,
    decimal: str | None = None,
    test_fraction: float | None = None,
    labelled_days: int | None = None,
    activities: PathLike | None = None,
    timezone: str | None = None,
    source_timezone: str | None = None,
    mapping: PathLike | Sequence[PathLike] | None = None,
    causal: bool = False,
    encoder: PathLike | None = None,
    provider: str | CountProvider | None = None,
    endpoint: str | None = None,
    contact: str | None = None,
    cache: PathLike | None = None,
    offline: bool = False,
    counting: str | None = None,
    similarity: Any = None,
    progress: bool = True,
) -> Run:
    """Search for the best model of the target, judge whether the source helped, and save both in a run folder.

    Give a ``task`` such as "zer-fac", or a ``target`` and any number of sources: paths, data frames or Domains.
    The other arguments are the options of `hdatune search`. Ray runs in a process of its own, so a Ray that the
    caller has started is left alone.

    Raises InputError for a mistake in the input, before Ray starts, and SearchError if no model results.
    On KeyboardInterrupt the best model so far is saved before it is raised again.
    """
    given = locals()
    options, resources = pick(Options, given), pick(Resources, given)
    request, destination = read_request(space, as_list(method)), None if out is None else Path(out)
    if destination is not None:
        check_destination(destination, overwrite)
    check_resources(resources)
    study = prepare(options, request, progress)
    with RunFolder.create(destination, overwrite, study.task.name) as folder:
        return conduct(study, folder, resources, ProgressReporter(progress))


def resume(
    run: PathLike,
    *,
    candidates: int | None = None,
    time_limit: float | None = None,
    source: Any = None,
    target: Any = None,
    address: str | None = None,
    cpus_per_trial: int = 1,
    max_concurrent: int | None = None,
    candidate_timeout: float | None = None,
    progress: bool = True,
) -> Run:
    """Go on with the search in the folder ``run``, to the result that it would have had without a break.

    ``candidates`` is a new, larger total, which extends it. A ``time_limit``, the search's own by default, starts
    anew, and may be infinite. Give ``source`` and ``target`` if their files have moved, or if they came from Python.
    """
    resources = pick(Resources, locals())
    check_resources(resources)
    changes = {"candidates": candidates, "time_limit": time_limit, "source": source, "target": target}
    check_changes(changes)
    with RunFolder.open(Path(run)) as folder:
        data_on_cluster = settle(folder)
        if candidates is None and folder.is_complete():
            return Run(run)
        if data_on_cluster and address is None and target is None:
            raise InputError(f"The data of {run} is on a cluster. Give --dashboard, or a --source and --target here.")
        study = restore(folder, changes, progress)
        detach(folder)
        return conduct(study, folder, resources, ProgressReporter(progress))


def load_run(path: PathLike) -> Run:
    """Open the folder of a finished search."""
    return Run(path)
