"""From an experiment's options to its searches, each begun in its run folder before any of them runs.

From then on a run is all that it takes to go on, as `resume` does, here or on a cluster.
"""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rich.progress import MofNCompleteColumn

from hdatune.config import OWN_DATA_OPTIONS, OWN_HOME_OPTIONS, ExperimentOptions, ResumeOptions, SearchOptions
from hdatune.errors import InputError, listing
from hdatune.experiments.folder import RUNS, has_work
from hdatune.jobs.client import detach, settle
from hdatune.kinds.tables import BUILT_IN_TASKS
from hdatune.runs import layout
from hdatune.runs.folder import RunFolder
from hdatune.studies.optimize import begin
from hdatune.studies.study import Study, create_study
from hdatune.tasks.homes.logs import home_name
from hdatune.tuning.search_space import SearchSpace, read_search_space
from hdatune.utils.options import as_list
from hdatune.utils.progress import progress_bar
from hdatune.utils.storage import read_versioned

SEEDS, CANDIDATES, METHODS = 5, 16, ("tb", "scp-ecoc", "lsdhtl-wia")
# Where tasks of both sorts meet, each is spared the options that go with the other.
FOR_BUILT_IN = ("data_dir", "labelled_days")
FOR_OWN_DATA = (*OWN_DATA_OPTIONS, *OWN_HOME_OPTIONS)
LONGEST_NAME = 60


def folder_of(options: ExperimentOptions) -> Path:
    return Path(options.out or "runs/experiment")


class Design:
    """``searches`` has the options of each run, by its folder: every task with the first seed, then with the next."""

    def __init__(self, options: ExperimentOptions) -> None:
        self.options, self.folder, self.space = options, folder_of(options), _space(options)
        seeds = list(dict.fromkeys(as_list(options.seed) or range(options.seeds or SEEDS)))
        shared = {name: getattr(options, name) for name in SearchOptions.model_fields}
        shared |= {"method": options.method or self.space.methods, "candidates": None, "out": None, "overwrite": False}
        shared["candidates_per_method"] = options.candidates or options.candidates_per_method or CANDIDATES
        tasks = dict(_numbered(_tasks(options)))
        self.searches = {
            self.folder / RUNS / name / f"seed-{seed}": SearchOptions(**dict[str, Any](shared | data, seed=seed))
            for seed in seeds
            for name, data in tasks.items()
        }
        self._firsts = list(self.searches)[: len(tasks)]
        self._studies: dict[Path, Study] = {}

    def check_data(self) -> None:
        """Read each task's data, so that a slip is found now and not hours into the runs."""
        for run in self._firsts:
            study = self._studies[run] = create_study(self.searches[run], self.space)
            if all(split.held_out is None for split in study.task.splits):
                raise InputError(
                    f"The task {run.parent.name} would have no held-out rows to compare the methods on. "
                    "Give --test-fraction, or a source and a transfer method, and enough labels in the target."
                )

    def settle_jobs(self, url: str | None = None) -> None:
        """Take whatever an earlier job has done."""
        for run in self.folder.glob(f"{RUNS}/*/*/{layout.JOB}"):
            with RunFolder.open(run.parent) as folder:
                settle(folder, url)
                if not has_work(run.parent):
                    detach(folder)

    def check_unchanged(self, has_data: bool = True) -> None:
        """Tasks and seeds may be added. All else must stay, or the runs that are done would pass for others."""
        for first in self._firsts:
            if (run := next(filter(has_work, sorted(first.parent.glob("seed-*"))), None)) is None:
                continue
            before = read_versioned(run / layout.SETTINGS, layout.FORMAT_VERSION)
            options = self.searches[first].model_copy(update={"seed": before["seed"]})
            if has_data:
                study = self._studies.get(run) or create_study(options, self.space)
                then, now = _essentials(before), _essentials(json.loads(json.dumps(study.settings())))
            else:
                then, now = (
                    before,
                    self.space.named_in(options).stored() | {"metric": options.metric or before["metric"]},
                )
            if changed := [name for name in now if then.get(name) != now[name]]:
                raise InputError(
                    f"The runs in {first.parent} differ from this experiment in: {listing(changed)}. Give the same "
                    "options and data, or --overwrite, or another --out: `hdatune compare` takes several folders."
                )

    def begin_runs(self) -> None:
        """A run that has no candidate yet is begun anew."""
        waiting = [run for run in self.searches if not has_work(run)]
        with progress_bar(MofNCompleteColumn(), self.options.progress and bool(waiting)) as bar:
            for run in bar.track(waiting, task_id=bar.add_task("Preparing the runs", remark="")):
                study = self._studies.pop(run, None) or create_study(self.searches[run], self.space)
                with RunFolder.create(run, False, "") as folder:
                    folder.keep(study.parts, study.answers)
                    begin(study, folder)
        self._studies.clear()

    def resumptions(self) -> list[ResumeOptions]:
        """The data and the methods are given again, as they may have come from Python."""
        names = ResumeOptions.model_fields.keys() & SearchOptions.model_fields.keys() - {"method"}
        methods = [*map(self.space.method, self.space.methods)]
        return [
            ResumeOptions(run=run, method=methods, **{name: getattr(search, name) for name in names})
            for run, search in self.searches.items()
        ]


def _space(options: ExperimentOptions) -> SearchSpace:
    """The methods are always named, so that they do not race for the candidates."""
    space = read_search_space(options.space, as_list(options.method))
    if space.named:
        return space
    return read_search_space(options.space, METHODS if space.built_in else [*map(space.method, space.methods)])


def _tasks(options: ExperimentOptions) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each task's name, and the options of a search that are its own."""
    built_in = list(dict.fromkeys(as_list(options.task)))
    sources, targets = as_list(options.source), as_list(options.target)
    has_homes = any(task not in BUILT_IN_TASKS for task in built_in)
    for task in built_in:
        spared = [*FOR_OWN_DATA * bool(targets), *["labelled_days"] * (has_homes and task in BUILT_IN_TASKS)]
        yield task, {"task": task, "source": None, "target": None} | dict.fromkeys(spared)
    for number, target in enumerate(targets):
        own = as_list(sources[number]) if len(sources) == len(targets) else sources
        name = "-".join([*(_name(each, "source") for each in own), _name(target, "target")])[-LONGEST_NAME:]
        yield (
            name,
            {"task": None, "source": own or None, "target": target} | dict.fromkeys(FOR_BUILT_IN * bool(built_in)),
        )


def _name(data: Any, role: str) -> str:
    return home_name(Path(data)) if isinstance(data, str | Path) else role


def _numbered(tasks: Iterator[tuple[str, dict[str, Any]]]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Make each name a folder's, and one that no other task has, even on a disk that ignores case."""
    counts: Counter[str] = Counter()
    for name, data in tasks:
        safe = name.replace("/", "_").replace("#", "_").lstrip(".") or "task"
        counts[safe.casefold()] += 1
        yield safe + f"#{counts[safe.casefold()]}" * (counts[safe.casefold()] > 1), data


def _essentials(settings: dict[str, Any]) -> dict[str, Any]:
    """Return what decides a run's scores. Files count by their content, and may have moved."""
    options = [each for each in SearchOptions.declared().values() if each.is_stored and Path not in each.types]
    searched = [each for each in settings["plan"] if each["eligible"]]
    planned, comparing = ("method", "candidates", "candidates_per_method"), settings["comparing"]
    return {each.flag: settings.get(each.name) for each in options if each.name not in planned} | {
        "the methods": [each["method"] for each in searched],
        "their spaces": [each["space"] for each in searched],
        "their candidates": [each["count"] for each in searched],
        "their code": [
            [origin["checksum"], origin["settings"]] for origin in settings.get(layout.OWN_METHODS, {}).values()
        ],
        "the data or its split": settings["inputs"],
        "the label similarity": [settings["encoder"], comparing["provider"], bool(comparing["similarity"])],
    }
