"""A search from its Job to its finished run folder."""

import time
from contextlib import closing

from rich.progress import MofNCompleteColumn
from threadpoolctl import threadpool_limits

from hdatune.models.candidate import Record, ranked
from hdatune.models.finalists import choose
from hdatune.models.workbench import Workbench
from hdatune.progress import progress_bar
from hdatune.runs.folder import RunFolder
from hdatune.runs.result import build_result
from hdatune.runs.run import Run
from hdatune.tasks.task import Task
from hdatune.tuning.job import Job
from hdatune.tuning.launch import run_job


def conduct(task: Task, job: Job, folder: RunFolder, progress: bool) -> Run:
    started = time.monotonic()
    eligible = {allotment.method for allotment in job.plan if allotment.eligible}
    records: list[list[Record]] = [[] for _ in task.splits]
    leader: list[Record] = []
    workers = set()
    with progress_bar(MofNCompleteColumn(), progress) as bar:
        line = bar.add_task("Starting Ray", total=job.n_candidates, remark="")
        with closing(run_job(job)) as batches:
            for split, batch, worker in batches:
                folder.append(split, batch)
                records[split] += batch
                workers.add(worker)
                if split == len(task.splits) - 1:
                    leader = ranked([*leader, *(each for each in batch if each.method in eligible and each.score)])[:1]
                remark = "".join(f"best validation {best.score:.1%} ({best.method})" for best in leader)
                bar.update(line, description="Searching", advance=len(batch), remark=remark)

        bar.update(line, description="Refitting")
        bench = Workbench(job.material)
        # One thread, as on the workers: the order of a sum must not depend on the machine's size.
        with threadpool_limits(1):
            finalists = [choose(task, bench, split, found, eligible) for split, found in enumerate(records)]
        bar.update(line, description="Searched")

    tried = sum(map(len, records))
    for found, outcome in zip(records, finalists, strict=True):
        found += [outcome.control] if outcome.control else []
    result = build_result(task, records, finalists, job.material.seed)
    if tried < job.n_candidates:
        result["notes"].append(f"The time limit ended the search after {tried:,} of {job.n_candidates:,} candidates.")
    result |= {"workers": len(workers - {None}), "seconds": round(time.monotonic() - started, 1)}
    folder.finish(records, finalists, result)
    return Run(folder.path)
