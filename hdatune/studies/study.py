"""A search that is ready to run: made from options, or made again from a run's settings."""

import math
import warnings
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from hdatune.errors import InputError, listing
from hdatune.models.average import DEFAULT_MEMBERS
from hdatune.models.candidate import TRANSFER
from hdatune.models.material import Material
from hdatune.models.registry import METHODS
from hdatune.options import Options, PathLike, as_list, refuse
from hdatune.runs.folder import RunFolder
from hdatune.runs.layout import SETTINGS, SIMILARITY_ORIGIN
from hdatune.studies.settings import KEPT, checksums, comparing, describe
from hdatune.tasks.homes.logs import FileOptions
from hdatune.tasks.label_similarity import LabelComparer, LabelSimilarity
from hdatune.tasks.loading import named_task, own_task
from hdatune.tasks.task import Task
from hdatune.tuning.plan import Budget, control_id, extend_plan, make_plan, planned
from hdatune.tuning.search_space import Request, compares, suit
from hdatune.webdistance.encoder import Encoder


@dataclass(frozen=True)
class Study:
    """``options`` are as settings.json has them. ``time_limit`` is that of this sitting alone."""

    task: Task
    plan: list[Budget]
    similarity: LabelSimilarity | None
    options: dict[str, Any]
    time_limit: float

    @property
    def material(self) -> Material:
        problems, matrices = [split.problem for split in self.task.splits], self.similarity and self.similarity.matrices
        return Material(problems, self.task.sources, self.task.metric, self.options["seed"], matrices or {})

    @property
    def n_candidates(self) -> int:
        return planned(self.plan, [len(split.problem.folds) for split in self.task.splits])

    @property
    def eligible(self) -> list[str]:
        return [budget_.method for budget_ in self.plan if budget_.eligible]

    @property
    def average(self) -> int:
        """The most candidates that make the model. Only an open search on tables averages unasked."""
        is_raced = any(budget_.opening for budget_ in self.plan)
        return self.options["average"] or (DEFAULT_MEMBERS if is_raced else 1)

    def settings(self) -> dict[str, Any]:
        return {
            **self.options,
            "splits": len(self.task.splits),
            "planned": self.n_candidates,
            "control_id": control_id(self.plan),
            "plan": [budget_.describe() for budget_ in self.plan],
        }


def prepare(options: Options, request: Request, progress: bool) -> Study:
    counts = {
        name: getattr(options, name) for name in ("provider", "endpoint", "contact", "cache", "offline", "counting")
    }
    comparer = LabelComparer.of(given=options.similarity, encoder=options.encoder, progress=progress, **counts)
    task = _read_task(options, comparer.encoder, progress)
    stored = describe(options, task) | {"files": checksums(options), "earlier_candidates": []}
    stored["comparing"] = comparing(options, comparer.counter.provider)
    request = suit(request, task, options.causal)
    if not compares(request, task):
        task = _without_outer_folds(task)
    plan = make_plan(request, task, options.candidates)
    wanted = request.space.methods if compares(request, task) else request.methods
    stored["left_out"] = [
        name
        for name in METHODS
        if name in wanted
        and name not in {each.method for each in plan}
        and (not METHODS[name].transfers or (task.sources and name in request.methods))
    ]
    # Nothing is counted unless a method needs it. On homes, all that transfer do, to match activities.
    is_needed = any(each.role == TRANSFER and (task.is_homes or METHODS[each.method].compares_labels) for each in plan)
    return _study(task, plan, comparer.compare(task) if is_needed else None, stored)


def restore(folder: RunFolder, changes: dict[str, Any], progress: bool) -> Study:
    """Read the run's data again. ``changes`` may give ``source``, ``target``, ``candidates`` and ``time_limit`` anew.

    The plan and the label similarities are the stored ones, so neither a changed space nor new counts alter them.
    """
    settings, changes = folder.read(SETTINGS), {name: value for name, value in changes.items() if as_list(value)}
    time_limit = changes.pop("time_limit", None)
    if settings is None:
        raise InputError(
            f"The search in {folder.path} ended before it began, so there is nothing to resume. Repeat it."
        )
    try:
        written = {field.name: settings[field.name] for field in fields(Options) if field.name in settings} | changes
        plan, before = [Budget.restore(each) for each in settings["plan"]], settings["inputs"]
        kept = {name: settings[name] for name in KEPT}
        described = folder.read(SIMILARITY_ORIGIN)
        similarity = None if described is None else LabelSimilarity.restore(described)
        in_memory, old_versions = [role for role in settings["in_memory"] if role not in changes], settings["versions"]
    except (AttributeError, KeyError, TypeError) as error:
        raise InputError(
            f"The settings in {folder.work} are damaged ({error!r}). Restore them, or search again."
        ) from None
    if in_memory:
        raise InputError(f"The {' and '.join(in_memory)} came from Python. Pass the same data to hdatune.resume().")
    options = Options(**written)
    task = _read_task(options, None if options.encoder is None else Encoder(options.encoder), progress)
    stored = describe(options, task) | kept
    if changed := [name for name in before | stored["inputs"] if before.get(name) != stored["inputs"].get(name)]:
        raise InputError(
            f"The data has changed since the search in {folder.path} began: {listing(changed)}. "
            "Its scores no longer hold. Restore the data, or start a new search."
        )
    if others := [f"{name} {old}" for name, old in old_versions.items() if stored["versions"].get(name) != old]:
        warnings.warn(f"The search began under {listing(others)}, so later scores may differ slightly.", stacklevel=2)
    if settings["splits"] < len(task.splits):
        task = _without_outer_folds(task)
    if "candidates" in changes:
        plan, unextended = extend_plan(plan, task, changes["candidates"]), plan
        stored["earlier_candidates"] += [settings["candidates"]] * (plan is not unextended)
    study = _study(task, plan, similarity, stored)
    return replace(study, time_limit=time_limit or study.time_limit)


def _study(task: Task, plan: list[Budget], similarity: LabelSimilarity | None, stored: dict[str, Any]) -> Study:
    notes = task.notes + (similarity.notes if similarity else [])
    if stored["left_out"]:
        notes.append(f"Left out, as too dear for this data or this budget: {listing(stored['left_out'])}.")
    return Study(replace(task, notes=notes), plan, similarity, stored, stored["time_limit"] or math.inf)


def _without_outer_folds(task: Task) -> Task:
    """They multiply the work, and serve only the verdict."""
    return replace(task, basis="none", splits=task.splits[-1:]) if task.basis == "outer_split" else task


def _read_task(options: Options, encoder: Encoder | None, progress: bool) -> Task:
    seed, mappings = int(options.seed), [Path(each) for each in as_list(options.mapping)]
    zones = options.timezone, options.source_timezone
    files = FileOptions(_path(options.activities), *zones, mappings, encoder, options.reading)
    if options.task is None:
        sources = as_list(options.source)
        task = own_task(sources, options.target, options.test_fraction, seed, files)
    else:
        task = named_task(options.task, _path(options.data_dir), options.labelled_days, seed, progress, files)
    if not task.is_homes:
        for_homes = {name: getattr(options, name) for name in ("activities", "timezone", "source_timezone", "mapping")}
        refuse("homes, not with tables", **for_homes, causal=options.causal or None)
    else:
        refuse("tables, not with homes", id_column=options.id_column, category=options.category)
    return replace(task, metric=options.metric or task.metric)


def _path(name: PathLike | None) -> Path | None:
    return None if name is None else Path(name)
