"""A submitted search on the cluster's side. It has a run folder of its own, and logs what it writes there."""

import os
import pickle
import shutil
from pathlib import Path

from hdatune.config import SearchOptions
from hdatune.executors import make_executor
from hdatune.jobs.messages import pack, write_message
from hdatune.jobs.package import RUN_FOLDER, SPEC_FILE, JobSpec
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

    def append(self, split: int, trials: list[Trial]) -> None:
        super().append(split, trials)
        write_message("records", split=split, records=[vars(trial) for trial in trials])

    def publish(self, write_outputs: Writer, is_final: bool) -> None:
        super().publish(_logged("outputs", write_outputs), is_final)


class LoggingReporter(ProgressReporter):
    def ready(self) -> None:
        write_message("ready")


def run_job(package: Path) -> None:
    spec: JobSpec = pickle.loads((package / SPEC_FILE).read_bytes())
    # The job was sent to use the cluster, whatever the environment of its head node prefers.
    address = None if spec.options.executor == "inline" else os.environ.get("RAY_ADDRESS", "auto")
    options = spec.options.model_copy(update={"address": address, "progress": False})
    with scratch_folder() as scratch:
        run = scratch / RUN_FOLDER
        run.mkdir()
        if (package / RUN_FOLDER).exists():
            shutil.copytree(package / RUN_FOLDER, run, dirs_exist_ok=True)
        with LoggingFolder(run) as folder:
            study = spec.study or (
                create_study(options, spec.space) if isinstance(options, SearchOptions) else load_study(folder, options)
            )
            optimize(study, folder, make_executor(options), LoggingReporter(shown=False))
