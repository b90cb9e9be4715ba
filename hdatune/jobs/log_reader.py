"""Copying what a job's log has into the submitter's run folder. A log may be read any number of times."""

import warnings
from typing import Any

from hdatune.errors import InputError, SearchError, last_lines
from hdatune.jobs.messages import read_messages, unpack
from hdatune.models.candidate import Trial
from hdatune.runs import layout
from hdatune.runs.folder import RunFolder
from hdatune.studies.progress import ProgressReporter


class LogReader:
    """``is_ready`` once the job's checks have passed; ``has_model`` once its outputs are in place."""

    def __init__(self, folder: RunFolder, reporter: ProgressReporter) -> None:
        self._folder, self._reporter = folder, reporter
        self._read = 0
        self._ids: list[set[int]] = []
        self.is_ready = self.has_model = False
        self.error: Exception | None = None

    def read(self, log: str) -> None:
        end = log.rfind("\n") + 1
        for message in read_messages(log[self._read : end]):
            self._take(message)
        self._read = max(self._read, end)

    def _take(self, message: dict[str, Any]) -> None:
        folder, kind = self._folder, message["kind"]
        if kind == "inputs":
            folder.begin(lambda stage: unpack(message["files"], stage, layout.INPUTS))
            self._reporter.follow(folder.read(layout.SETTINGS) or {})
            self._ids = [set() for _ in range(folder.n_splits)]
            for split in range(folder.n_splits):
                self._note(split, list(folder.trials(split)))
        elif kind == "records":
            split = message["split"]
            trials = [Trial(**each) for each in message["records"] if each["id"] not in self._ids[split]]
            folder.append(split, trials)
            self._note(split, trials)
            self._reporter.show("Searching")
        elif kind == "outputs":
            predictions = [f"{layout.FOLDS}/{split + 1}/{layout.PREDICTIONS}" for split in range(folder.n_splits)]
            folder.publish(lambda stage: unpack(message["files"], stage, [*layout.OUTPUTS, *predictions]), True)
            self.has_model = True
        elif kind == "ready":
            self.is_ready = True
            self._reporter.ready()
        elif kind == "warning":
            warnings.warn(message["text"], stacklevel=2)
        elif kind == "error":
            self.error = (InputError if message["is_input"] else SearchError)(last_lines(message["text"], longest=1000))

    def _note(self, split: int, trials: list[Trial]) -> None:
        self._ids[split] |= {trial.id for trial in trials}
        self._reporter.add(split, trials)
