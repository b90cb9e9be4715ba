"""A submitted search on the cluster's side. It has a run folder of its own, and says in the log what it writes."""

import os
import pickle
import shutil
from dataclasses import replace
from pathlib import Path

from hdatune.jobs.messages import pack, say
from hdatune.jobs.package import ORDER_FILE, RUN_FOLDER, JobSpec
from hdatune.models.candidate import Trial
from hdatune.runs.folder import RunFolder, Writer
from hdatune.studies.optimize import conduct
from hdatune.studies.progress import ProgressReporter
from hdatune.studies.study import prepare, restore
from hdatune.utils.scratch import scratch_folder


def _echoed(kind: str, write: Writer) -> Writer:
    def write_and_say(stage: Path) -> None:
        write(stage)
        say(kind, files=pack(stage))

    return write_and_say


class LoggingFolder(RunFolder):
    def begin(self, write_inputs: Writer) -> None:
        super().begin(_echoed("inputs", write_inputs))

    def append(self, split: int, records: list[Trial]) -> None:
        super().append(split, records)
        say("records", split=split, records=[vars(record) for record in records])

    def publish(self, write_outputs: Writer, is_final: bool) -> None:
        super().publish(_echoed("outputs", write_outputs), is_final)


class LoggingReporter(ProgressReporter):
    def ready(self) -> None:
        say("ready")


def run_order(parcel: Path) -> None:
    order: JobSpec = pickle.loads((parcel / ORDER_FILE).read_bytes())
    with scratch_folder() as scratch:
        run = scratch / RUN_FOLDER
        run.mkdir()
        if (parcel / RUN_FOLDER).exists():
            shutil.copytree(parcel / RUN_FOLDER, run, dirs_exist_ok=True)
        with LoggingFolder(run) as folder:
            if order.study is not None:
                study = order.study
            elif order.options is not None and order.request is not None:
                study = prepare(order.options, order.request, progress=False)
            else:
                study = restore(folder, order.changes, progress=False)
            resources = replace(order.resources, address=os.environ.get("RAY_ADDRESS", "auto"))
            conduct(study, folder, resources, LoggingReporter(shown=False))
