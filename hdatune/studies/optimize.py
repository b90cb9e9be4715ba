"""A search from its Study to its finished run folder, whatever of it the folder has already."""

import time
import warnings
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

from threadpoolctl import threadpool_limits

from hdatune.errors import SearchError
from hdatune.evaluation.cross_validation import Workbench
from hdatune.evaluation.finalists import choose
from hdatune.evaluation.leaderboard import Leaderboard
from hdatune.evaluation.next_labels import survey
from hdatune.executors.base import Job, Notice, Ready, Results
from hdatune.executors.ray_tune.executor import run_job
from hdatune.models.candidate import OK
from hdatune.options import Resources
from hdatune.runs.classes import Judged, winning_sources
from hdatune.runs.details import build_details
from hdatune.runs.folder import RunFolder
from hdatune.runs.outputs import write_inputs, write_outputs
from hdatune.runs.result import build_result
from hdatune.runs.run import Run
from hdatune.studies.progress import ProgressReporter
from hdatune.studies.study import Study
from hdatune.tuning.plan import control_id


@dataclass
class Usage:
    """What this sitting has used. ``nodes`` counts the candidates that each address ran."""

    started: float = field(default_factory=time.monotonic)
    workers: set[tuple[str, int | None]] = field(default_factory=set)
    nodes: Counter[str] = field(default_factory=Counter)

    def add(self, results: Results) -> None:
        if results.node is not None:
            self.workers.add((results.node, results.process))
            self.nodes[results.node] += len(results.records)

    def describe(self) -> dict[str, Any]:
        seconds = round(time.monotonic() - self.started, 1)
        return {"workers": len(self.workers), "nodes": dict(sorted(self.nodes.items())), "seconds": seconds}


def conduct(study: Study, folder: RunFolder, resources: Resources, watch: ProgressReporter) -> Run:
    """Ctrl-C saves the best model so far, and is then raised again. A second one ends that too."""
    usage = Usage()
    begin(study, folder)
    watch.warn(study.task.notes)
    with watch:
        try:
            _search(study, folder, resources, watch, usage)
            watch.say("Refitting")
            conclude(study, folder, usage, was_stopped=False)
            watch.say("Searched")
        except KeyboardInterrupt as interruption:
            watch.say("Saving the best model so far")
            try:
                conclude(study, folder, usage, was_stopped=True)
                interruption.add_note(f"The best model so far is in {folder.work}.")
            except SearchError as error:
                interruption.add_note(str(error))
            interruption.add_note(f"`hdatune resume {folder.path}` goes on.")
            watch.say("Stopped")
            raise
    return Run(folder.path)


def begin(study: Study, folder: RunFolder) -> None:
    folder.begin(lambda stage: write_inputs(stage, study.settings(), study.similarity))


def _search(study: Study, folder: RunFolder, resources: Resources, watch: ProgressReporter, usage: Usage) -> None:
    watch.follow(study.settings())
    known = []
    for split in range(folder.n_splits):
        records = {record.id: record for record in folder.records(split)}
        known.append({id_: records[id_] for each in study.plan for id_ in each.all_ids() if id_ in records})
        watch.add(split, known[-1].values())
    job = Job(study.material, study.plan, known, study.time_limit, resources)
    if not job.n_remaining:
        watch.ready()
        return
    before = max((record.elapsed_seconds for split in known for record in split.values()), default=0)
    began = time.monotonic()
    with closing(run_job(job)) as events:
        for event in events:
            if isinstance(event, Results):
                elapsed = round(before + time.monotonic() - began, 2)
                folder.append(event.split, [replace(record, elapsed_seconds=elapsed) for record in event.records])
                usage.add(event)
                watch.say("Searching")
                watch.add(event.split, event.records)
            elif isinstance(event, Notice):
                warnings.warn(event.text, stacklevel=2)
            elif isinstance(event, Ready):
                began = time.monotonic()
                watch.ready()


def conclude(study: Study, folder: RunFolder, usage: Usage, was_stopped: bool) -> None:
    """Choose among the recorded candidates, refit, and write the result."""
    task, eligible, bench = study.task, study.eligible, Workbench(study.material)
    seed = bench.material.seed
    standings = [Leaderboard(folder.records(split)) for split in range(folder.n_splits)]
    tried = sum(each.n_candidates for each in standings)
    interrupted = was_stopped and tried < study.n_candidates
    has_winner = [any(each.status == OK and each.method in eligible for each in found.notable) for found in standings]
    if interrupted and not all(has_winner):
        raise SearchError("The search stopped too early to have a model.")
    # One thread, as on the workers: the order of a sum must not depend on the machine's size.
    with threadpool_limits(1):
        finalists = [
            choose(task, bench, split, found.notable, eligible, control_id(study.plan), study.average)
            for split, found in enumerate(standings)
        ]
        outlook = survey(task, finalists[-1].model, seed)
        # A winner that uses source homes describes its own matches.
        matches = [] if winning_sources(finalists[-1]) else bench.matches()
    for split, outcome in enumerate(finalists):
        if outcome.control and not interrupted and outcome.control.id not in standings[split].controls:
            folder.append(split, [outcome.control])
            standings[split].add(outcome.control)

    judged = Judged.of(task, finalists)
    result = build_result(task, standings, finalists, judged, seed)
    result["label_next"] = outlook.to_label
    details = build_details(task, judged, outlook, matches)
    if tried < study.n_candidates:
        cause = "An interruption" if interrupted else "The time limit"
        result["notes"].append(f"{cause} ended the search after {tried:,} of {study.n_candidates:,} candidates.")
    result |= {"planned": study.n_candidates, "tried": tried, **usage.describe()}
    folder.publish(
        lambda stage: write_outputs(stage, folder.work, task, finalists, result, details), is_final=not interrupted
    )
