"""A job on the cluster's side. Each search has a run folder of its own, and logs what it writes there."""

import os
import shutil
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from hdatune.config import ResumeOptions, SearchOptions
from hdatune.errors import SearchError
from hdatune.executors import make_executor
from hdatune.executors.base import Executor
from hdatune.jobs.messages import pack, write_message
from hdatune.jobs.package import SPEC_FILE, JobSpec, read_package
from hdatune.models.candidate import Trial
from hdatune.runs.folder import RunFolder, Writer
from hdatune.studies.optimize import optimize
from hdatune.studies.progress import ProgressReporter
from hdatune.studies.study import create_study, load_study
from hdatune.utils.locks import scratch_folder


def _logged(kind: str, write: Writer) -> Writer:
    def write_and_log(stage: Path) -> None:
        write(stage)
        write_message(kind, files=pack(stage))

    return write_and_log


class LoggingFolder(RunFolder):
    def begin(self, write_inputs: Writer) -> None:
        super().begin(_logged("inputs", write_inputs))

    def append(self, split: int, trials: Iterable[Trial]) -> None:
        super().append(split, trials)
        write_message("records", split=split, records=[vars(trial) for trial in trials])

    def publish(self, write_outputs: Writer, is_final: bool) -> None:
        super().publish(_logged("outputs", write_outputs), is_final)


class LoggingReporter(ProgressReporter):
    def ready(self) -> None:
        write_message("ready")


def run_job(package: Path) -> bool:
    """Run the job's searches in turn on one executor, and return whether all ended with a model."""
    specs, succeeded = read_package(package), True
    first = next(specs)
    with make_executor(_on_cluster(first[0].options)) as executor:
        for spec, recorded in chain([first], specs):
            if spec.part is not None:
                write_message("part", name=spec.part)
            try:
                _run(spec, recorded, executor)
            except SearchError as error:
                write_message("error", is_input=False, text=str(error))
                succeeded = False
    return succeeded


def _on_cluster(options: SearchOptions | ResumeOptions) -> SearchOptions | ResumeOptions:
    """The job was sent to use the cluster, whatever the environment of its head node prefers."""
    address = None if options.executor == "inline" else os.environ.get("RAY_ADDRESS", "auto")
    return options.model_copy(update={"address": address, "progress": False})


def _run(spec: JobSpec, recorded: Path, executor: Executor) -> None:
    options = _on_cluster(spec.options)
    with scratch_folder() as scratch:
        run = shutil.copytree(recorded, scratch / "run", ignore=shutil.ignore_patterns(SPEC_FILE))
        with LoggingFolder(run) as folder:
            study = spec.study or (
                create_study(options, spec.space) if isinstance(options, SearchOptions) else load_study(folder, options)
            )
            optimize(study, folder, executor, LoggingReporter(shown=False))
