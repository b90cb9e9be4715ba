"""The Python interface: `search` and `load_run`."""

import math
import os
import time
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from hdatune import __version__
from hdatune.errors import InputError, unknown
from hdatune.models.candidate import TRANSFER
from hdatune.models.material import Material
from hdatune.models.metrics import METRIC_NAMES
from hdatune.models.registry import METHODS
from hdatune.options import as_list, check_options, refuse
from hdatune.runs.folder import RunFolder, check_destination
from hdatune.runs.run import Run
from hdatune.tasks.home_logs import HomeOptions
from hdatune.tasks.label_similarity import Comparer
from hdatune.tasks.loading import named_task, own_task
from hdatune.tasks.task import Task
from hdatune.tuning.conduct import conduct
from hdatune.tuning.job import Job
from hdatune.tuning.launch import check_address
from hdatune.tuning.plan import Allotment, make_plan
from hdatune.tuning.request import compares, read_request, suit
from hdatune.webdistance.providers.base import CountProvider

PathLike = str | os.PathLike[str]


def search(
    task: str | None = None,
    *,
    source: Any = None,
    target: Any = None,
    method: str | Sequence[str] | None = None,
    space: PathLike = "default",
    candidates: int | None = None,
    time_limit: float | None = None,
    seed: int = 0,
    out: PathLike | None = None,
    overwrite: bool = False,
    data_dir: PathLike | None = None,
    address: str | None = None,
    metric: str | None = None,
    label_column: str = "label",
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
    """
    check_options(
        task=task,
        space=space,
        similarity=similarity,
        candidates=candidates,
        time_limit=time_limit,
        seed=seed,
        test_fraction=test_fraction,
        labelled_days=labelled_days,
        activities=activities,
        timezone=timezone,
        source_timezone=source_timezone,
        mapping=mapping,
        causal=causal,
        encoder=encoder,
    )
    if metric is not None and metric not in METRIC_NAMES:
        raise unknown("metric", metric, METRIC_NAMES)
    seed, sources, destination = int(seed), as_list(source), _path(out)
    request = read_request(space, as_list(method))
    if similarity is not None:
        refuse("counts, not with --similarity", provider=provider, endpoint=endpoint, counting=counting)
    comparer = Comparer.of(similarity, encoder, provider, endpoint, contact, cache, offline, counting, progress)
    mappings = [Path(each) for each in as_list(mapping)]
    homes = HomeOptions(_path(activities), timezone, source_timezone, mappings, comparer.encoder)
    if destination is not None:
        check_destination(destination, overwrite)
    if address is not None:
        check_address(address)

    if task is None:
        if target is None:
            raise InputError("Name a task, as in --task zer-fac, or give your own data with --target and --source.")
        refuse("--task", data_dir=data_dir, labelled_days=labelled_days)
        work = own_task(sources, target, label_column, test_fraction, seed, homes)
    else:
        refuse("your own data, not with --task", source=source, target=target, test_fraction=test_fraction)
        work = named_task(task, _path(data_dir), labelled_days, seed, progress, homes)
    for_homes = {"activities": _name(activities), "timezone": timezone, "source_timezone": source_timezone}
    if not work.is_homes:
        refuse("homes, not with tables", **for_homes, mapping=mappings, causal=causal or None)
    request = suit(request, work, causal)
    work = replace(work, metric=metric or work.metric)
    if work.basis == "outer_split" and not compares(request, work):
        # The outer folds multiply the work, and serve only the verdict.
        work = replace(work, basis="none", splits=work.splits[-1:])

    plan = make_plan(request, work, candidates)
    labels = comparer.compare(work) if _compares_labels(work, plan) else None
    if labels is not None:
        work = replace(work, notes=work.notes + labels.notes)
    problems = [split.problem for split in work.splits]
    material = Material(problems, work.sources, work.metric, seed, labels.matrices if labels else {})
    job = Job(material, plan, time.time() + (time_limit or math.inf), address)
    settings = {
        "task": task,
        "source": [_name(each) for each in sources],
        "target": _name(target),
        "method": as_list(method),
        "space": os.fspath(space),
        "candidates": None if candidates is None else int(candidates),
        "time_limit": None if time_limit is None else float(time_limit),
        "seed": seed,
        "data_dir": _name(data_dir),
        "metric": work.metric,
        "label_column": label_column,
        "test_fraction": None if test_fraction is None else float(test_fraction),
        "labelled_days": None if labelled_days is None else int(labelled_days),
        **for_homes,
        "mapping": [str(each) for each in mappings],
        "causal": bool(causal),
        "encoder": _name(encoder),
        "versions": {"hdatune": __version__}
        | {name: version(name) for name in ("numpy", "scikit-learn", "optuna", "ray")},
    }
    return conduct(work, job, RunFolder(destination, overwrite, work, settings, labels), progress)


def load_run(path: PathLike) -> Run:
    """Open the folder of a finished search."""
    return Run(path)


def _compares_labels(task: Task, plan: list[Allotment]) -> bool:
    """Nothing is read or counted unless a method needs it. On homes, all that transfer do, to match activities."""
    return any(each.role == TRANSFER and (task.is_homes or METHODS[each.method].compares_labels) for each in plan)


def _path(name: PathLike | None) -> Path | None:
    return None if name is None else Path(name)


def _name(data: Any) -> str | None:
    if data is None:
        return None
    return os.fspath(data) if isinstance(data, str | os.PathLike) else f"<{type(data).__name__}>"
