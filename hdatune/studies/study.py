"""A search that is ready to run: created from options, or loaded from a run's settings."""

import math
import warnings
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from hdatune.config import ResumeOptions, SearchOptions
from hdatune.errors import InputError, listing
from hdatune.kinds import Kind, load_data
from hdatune.models.candidate import TRANSFER
from hdatune.models.fitters.base import Fitter
from hdatune.models.own.method import OwnMethod
from hdatune.runs.folder import RunFolder
from hdatune.runs.kept import Contents
from hdatune.runs.layout import DATA, OWN_METHODS, RESULT, SETTINGS, SIMILARITY_ORIGIN
from hdatune.studies.own_methods import describe_own_methods, notes_on_changes, restore_own_methods
from hdatune.studies.settings import INPUTS, KEPT, describe_data, describe_origin
from hdatune.tasks.label_similarity import LabelComparer, LabelSimilarity
from hdatune.tasks.parts import Part
from hdatune.tasks.task import Task
from hdatune.tuning.plan import Budget, control_id, extend_plan, make_plan, planned
from hdatune.tuning.search_space import SearchSpace, read_search_space
from hdatune.utils.options import as_list
from searchspaces import BUILT_IN

DEFAULT_MEMBERS = 4


@dataclass(frozen=True)
class Study:
    """A task, and the plan of its search.

    ``provenance`` is what settings.json has besides the plan, as it was where the study was made.
    ``time_limit`` holds until the study is next loaded, and is not stored. ``parts`` are for the run to keep.
    """

    options: SearchOptions
    kind: Kind
    task: Task
    plan: list[Budget]
    similarity: LabelSimilarity | None
    provenance: dict[str, Any]
    time_limit: float
    answers: pd.DataFrame | None = None
    parts: dict[str, list[Part]] = field(default_factory=dict)
    own_methods: dict[str, OwnMethod] = field(default_factory=dict)

    def fitter(self) -> Fitter:
        task, matrices = self.task, self.similarity.matrices if self.similarity else {}
        problems, seed = [split.problem for split in task.splits], self.options.seed
        fitter = self.kind.fitter(problems, task.sources, task.metric, seed, matrices, task.simulation)
        fitter.breaks_ties, fitter.own_methods = self.provenance["breaks_ties"], self.own_methods
        return fitter

    @property
    def notes(self) -> list[str]:
        """Those that are known before the search."""
        left_out = self.provenance["left_out"]
        dear = [f"Left out, as too dear for this data or this budget: {listing(left_out)}."] if left_out else []
        simulated = self.task.simulation.notes() if self.task.simulation else []
        bare = [each.method for each in self.plan if each.method in self.own_methods and not each.space.dimensions]
        untuned = [f"No space has parameters for {listing(bare)}, so only the defaults are tried."] * bool(bare)
        of_methods = dear + untuned + notes_on_changes(self.own_methods)
        return self.task.notes + simulated + (self.similarity.notes if self.similarity else []) + of_methods

    @property
    def n_candidates(self) -> int:
        return planned(self.plan, [len(split.problem.folds) for split in self.task.splits])

    @property
    def eligible(self) -> list[str]:
        """The methods that may supply the model."""
        return [budget.method for budget in self.plan if budget.eligible]

    @property
    def average(self) -> int:
        """The most candidates that make the model. Only a search whose methods race averages unasked."""
        return self.options.average or (DEFAULT_MEMBERS if any(budget.opening for budget in self.plan) else 1)

    def settings(self) -> dict[str, Any]:
        return {
            **self.provenance,
            **describe_own_methods(self.own_methods),
            "splits": len(self.task.splits),
            "planned": self.n_candidates,
            "control_id": control_id(self.plan),
            "plan": [budget.describe() for budget in self.plan],
        }


def create_study(options: SearchOptions, space: SearchSpace | None = None) -> Study:
    """A job brings its ``space`` along, as the file is not on the cluster."""
    space, comparer = space or read_search_space(options.space, as_list(options.method)), LabelComparer(options)
    options = space.named_in(options)
    kind, loaded = load_data(options)
    task = loaded.task
    provenance = describe_data(options, kind, task) | describe_origin(options, comparer.counter.provider)
    space = space.adapted(kind, task, options.causal)
    if "home" not in space.methods:
        task = replace(task, simulation=None)
    if not space.compares(task):
        task = _without_outer_folds(task)
    plan = make_plan(space, kind, task, options.candidates, options.candidates_per_method)
    provenance["left_out"] = space.left_out(task, [budget.method for budget in plan])
    provenance["breaks_ties"] = any(budget.opening for budget in plan)
    # Nothing is counted unless a method needs it.
    transfer = [space.method(budget.method) for budget in plan if budget.role == TRANSFER]
    is_needed = any(kind.matches_labels or method.compares_labels for method in transfer)
    similarity = comparer.compare(task) if is_needed else None
    own = {each.method: space.own[each.method] for each in plan if each.method in space.own}
    time_limit = options.time_limit or math.inf
    return Study(options, kind, task, plan, similarity, provenance, time_limit, loaded.answers, loaded.parts, own)


def load_study(folder: RunFolder, resumed: ResumeOptions, for_its_data: bool = False) -> Study:
    """Read the run's data again.

    The plan and the label similarities are the stored ones, so neither a changed space nor new counts alter them.
    A study that is loaded ``for_its_data`` has the parts for a run to keep, and lacks the user's own methods.
    """
    if (settings := folder.read(SETTINGS)) is None:
        raise InputError(
            f"The search in {folder.path} ended before it began, so there is nothing to resume. Repeat it."
        )
    changes = {name: value for name in ("source", "target", "candidates") if as_list(value := getattr(resumed, name))}
    try:
        stored = SearchOptions.in_settings(settings)
        plan = [Budget.restore(each, settings.get(OWN_METHODS, ())) for each in settings["plan"]]
        before = settings["inputs"]
        own_methods = {} if for_its_data else restore_own_methods(settings, resumed)
        kept, described = {name: settings[name] for name in KEPT}, folder.read(SIMILARITY_ORIGIN)
        similarity = None if described is None else LabelSimilarity.restore(described)
        in_memory, old_versions = [role for role in settings["in_memory"] if role not in changes], settings["versions"]
    except (AttributeError, KeyError, TypeError) as error:
        raise InputError(
            f"The settings in {folder.work} are damaged ({error!r}). Restore them, or search again."
        ) from None
    if own := _kept_inputs(folder, settings):
        changes, in_memory = {name: changes[name] for name in changes.keys() - INPUTS} | own, []
    if lost := [role for role in in_memory if role not in ("source", "target")]:
        raise InputError(f"The {lost[0]} came from Python or a pipe, and {folder.work / DATA} is gone. Search again.")
    if in_memory:
        raise InputError(
            f"The {' and '.join(in_memory)} came from Python or a pipe. Pass the same data to hdatune.resume(), "
            f"or give it as --{in_memory[0]}."
        )
    if resumed.candidates:
        changes["candidates_per_method"] = None
    options = SearchOptions(**stored | changes, progress=resumed.progress)
    kind, loaded = load_data(options)
    task = loaded.task
    # A search that began without the finer score goes on without it.
    provenance = describe_data(options, kind, task) | kept | {"breaks_ties": settings.get("breaks_ties", False)}
    # The settings go on naming the user's files.
    provenance |= {name: settings[name] for name in (*own, "in_memory") if own and name in settings}
    if changed := [
        name for name in before | provenance["inputs"] if before.get(name) != provenance["inputs"].get(name)
    ]:
        raise InputError(
            f"The data has changed since the search in {folder.path} began: {listing(changed)}. "
            "Its scores no longer hold. Restore the data, or start a new search."
        )
    if others := [f"{name} {old}" for name, old in old_versions.items() if provenance["versions"].get(name) != old]:
        warnings.warn(f"The search began under {listing(others)}, so later scores may differ slightly.", stacklevel=2)
    if all(budget.method != "home" for budget in plan):
        task = replace(task, simulation=None)
    if settings["splits"] < len(task.splits):
        task = _without_outer_folds(task)
    if resumed.candidates:
        is_named = bool(options.method) or options.space not in BUILT_IN
        plan, unextended = extend_plan(plan, task, resumed.candidates, is_named), plan
        provenance["earlier_candidates"] += [settings["candidates"]] * (plan is not unextended)
    time_limit = resumed.time_limit or options.time_limit or math.inf
    return Study(
        options,
        kind,
        task,
        plan,
        similarity,
        provenance,
        time_limit,
        loaded.answers,
        loaded.parts if for_its_data else {},
        own_methods,
    )


def _kept_inputs(folder: RunFolder, settings: dict[str, Any]) -> dict[str, Any]:
    """Return the options that give the search's data from its run, if the user's may no longer do.

    Answering and updating rewrite the files that the search read, and `resume` takes only a source and a target.
    """
    if (contents := Contents.of(folder.work)) is None:
        with suppress(InputError):
            if "update" in (folder.read(RESULT) or {}):
                warnings.warn(f"{folder.work / DATA} is gone, so a new model lacks the earlier updates.", stacklevel=3)
        return {}
    is_needed = contents.revision or settings.get("answers") or set(settings["in_memory"]) - {"source", "target"}
    return contents.of_search(folder.work) if is_needed else {}


def _without_outer_folds(task: Task) -> Task:
    """They multiply the work, and serve only the verdict."""
    return replace(task, basis="none", splits=task.splits[-1:]) if task.basis == "outer_split" else task
