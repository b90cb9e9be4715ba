"""A search from its Study to its finished run folder, whatever of it the folder has already."""

import time
import warnings
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

from threadpoolctl import threadpool_limits

from hdatune.errors import SearchError
from hdatune.evaluation.finalists import choose
from hdatune.evaluation.leaderboard import Leaderboard
from hdatune.evaluation.predictions import Predictions
from hdatune.executors.base import Event, Executor, Notice, Ready, Results, Workload
from hdatune.executors.inline import InlineExecutor
from hdatune.models.candidate import OK
from hdatune.runs.folder import RunFolder
from hdatune.runs.importance import describe_parameters
from hdatune.runs.journal import Records
from hdatune.runs.outputs import write_inputs, write_outputs
from hdatune.runs.result import build_result
from hdatune.runs.run import Run
from hdatune.studies.progress import ProgressReporter
from hdatune.studies.study import Study
from hdatune.studies.update import catch_up
from hdatune.tasks.parts import Loaded
from hdatune.tuning.plan import control_id


@dataclass
class Usage:
    """What the search has used since it began or resumed. ``nodes`` counts the candidates that each address ran."""

    started: float = field(default_factory=time.monotonic)
    workers: set[tuple[str | None, int]] = field(default_factory=set)
    nodes: Counter[str] = field(default_factory=Counter)

    def add(self, results: Results) -> None:
        if results.node is not None:
            self.nodes[results.node] += len(results.trials)
        if results.process is not None:
            self.workers.add((results.node, results.process))

    def describe(self) -> dict[str, Any]:
        seconds = round(time.monotonic() - self.started, 1)
        workers = len(self.workers) or len(self.nodes)  # the caller counts only if it ran everything
        return {"workers": workers, "nodes": dict(sorted(self.nodes.items())), "seconds": seconds}


def optimize(study: Study, folder: RunFolder, executor: Executor, reporter: ProgressReporter) -> Run:
    """Ctrl-C saves the best model so far, and is then raised again. A second one ends that too."""
    usage = Usage()
    begin(study, folder)
    reporter.warn(study.notes)
    with reporter:
        try:
            _search(study, folder, executor, reporter, usage)
            reporter.show("Refitting")
            finish(study, folder, usage, was_stopped=False)
            reporter.show("Searched")
        except KeyboardInterrupt as interruption:
            reporter.show("Saving the best model so far")
            try:
                finish(study, folder, usage, was_stopped=True)
                interruption.add_note(f"The best model so far is in {folder.work}.")
            except SearchError as error:
                interruption.add_note(str(error))
            interruption.add_note(f"`hdatune resume {folder.path}` goes on.")
            reporter.show("Stopped")
            raise
    return Run(folder.path)


def begin(study: Study, folder: RunFolder) -> None:
    folder.begin(lambda stage: write_inputs(stage, study.settings(), study.similarity))


def _search(study: Study, folder: RunFolder, executor: Executor, reporter: ProgressReporter, usage: Usage) -> None:
    reporter.follow(study.settings())
    known = []
    for split in range(folder.n_splits):
        trials = {trial.id: trial for trial in folder.trials(split)}
        known.append({id_: trials[id_] for each in study.plan for id_ in each.all_ids() if id_ in trials})
        reporter.add(split, known[-1].values())
    workload = Workload(study.fitter(), study.plan, known, study.time_limit)
    if not workload.n_remaining:
        reporter.ready()
        return
    # Without folds, each method is fitted once, so Ray's workers are not worth their start.
    if not (any(workload.folds) or executor.options.address or workload.fitter.own_methods):
        executor = InlineExecutor(executor.options)
    before = max((trial.elapsed_seconds for split in known for trial in split.values()), default=0)
    with closing(executor.run(workload)) as events:
        record(events, folder, reporter, usage, before)


def record(
    events: Iterable[Event], folder: RunFolder, reporter: ProgressReporter, usage: Usage, before: float = 0
) -> None:
    """Write and show what an executor yields. The run has searched for so many seconds ``before``."""
    began = time.monotonic()
    for event in events:
        if isinstance(event, Results):
            elapsed = round(before + time.monotonic() - began, 2)
            recorded = Records.of(event.trials).recorded_after(elapsed)
            folder.append(event.split, recorded)
            usage.add(event)
            reporter.show("Searching")
            reporter.add(event.split, recorded)
        elif isinstance(event, Notice):
            warnings.warn(event.text, stacklevel=2)
        elif isinstance(event, Ready):
            began = time.monotonic()
            reporter.ready()


def finish(study: Study, folder: RunFolder, usage: Usage, was_stopped: bool) -> None:
    """Choose among the recorded candidates, refit, and write the result."""
    task, eligible, fitter = replace(study.task, notes=study.notes), study.eligible, study.fitter()
    leaderboards = [Leaderboard(folder.trials(split)) for split in range(folder.n_splits)]
    tried = sum(each.n_candidates for each in leaderboards)
    interrupted = was_stopped and tried < study.n_candidates
    has_winner = [
        any(each.status == OK and each.method in eligible for each in found.notable) for found in leaderboards
    ]
    if interrupted and not all(has_winner):
        raise SearchError("The search stopped too early to have a model.")
    # One thread, as on the workers: the order of a sum must not depend on the machine's size.
    with threadpool_limits(1):
        finalists = [
            choose(task, fitter, split, found.notable, eligible, control_id(study.plan), study.average)
            for split, found in enumerate(leaderboards)
        ]
        judged = Predictions.of(task, finalists)
        label_next, days = study.kind.preview(task, finalists[-1].model, judged, fitter.seed)
        # Nobody can answer for a built-in task.
        own = (
            {}
            if study.options.task
            else study.kind.details(Loaded(task, study.answers), finalists[-1].model, fitter.seed)
        )
        # A winner that uses source homes describes its own matches.
        matches = [] if finalists[-1].winning_model.sources else fitter.matches()
    for split, outcome in enumerate(finalists):
        if outcome.control and not interrupted and outcome.control.id not in leaderboards[split].controls:
            folder.append(split, [outcome.control])
            leaderboards[split].add(outcome.control)

    result = build_result(study.kind, task, leaderboards, finalists, judged, fitter.seed)
    # Nobody can add labels to a built-in task.
    result["label_next"] = [] if study.options.task else label_next
    result |= describe_parameters(study.settings()["plan"], folder.trials(folder.n_splits - 1), fitter.seed)
    details = {"confusion": judged.confusion(), "matches": matches, "days": days, **own}
    if tried < study.n_candidates:
        cause = "An interruption" if interrupted else "The time limit"
        result["notes"].append(f"{cause} ended the search after {tried:,} of {study.n_candidates:,} candidates.")
    result |= {"planned": study.n_candidates, "tried": tried, **usage.describe()}
    folder.publish(
        lambda stage: write_outputs(stage, folder.work, task, finalists, result, details), is_final=not interrupted
    )
    catch_up(folder, trust=True)
