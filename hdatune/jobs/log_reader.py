"""Copying what a job's log says into the submitter's run folder. A log may be read any number of times."""

import warnings
from typing import Any

from hdatune.errors import InputError, SearchError
from hdatune.jobs.messages import heard, unpack
from hdatune.models.candidate import Trial
from hdatune.runs import layout
from hdatune.runs.folder import RunFolder
from hdatune.studies.progress import ProgressReporter


class LogReader:
    """``is_ready`` once the job's checks have passed; ``has_model`` once its outputs are in place."""

    def __init__(self, folder: RunFolder, watch: ProgressReporter) -> None:
        self._folder, self._watch = folder, watch
        self._read = 0
        self._ids: list[set[int]] = []
        self.is_ready = self.has_model = False
        self.error: Exception | None = None

    def read(self, log: str) -> None:
        end = log.rfind("\n") + 1
        for message in heard(log[self._read : end]):
            self._take(message)
        self._read = max(self._read, end)

    def _take(self, message: dict[str, Any]) -> None:
        folder, kind = self._folder, message["kind"]
        if kind == "inputs":
            folder.begin(lambda stage: unpack(message["files"], stage, layout.INPUTS))
            self._watch.follow(folder.read(layout.SETTINGS) or {})
            self._ids = [set() for _ in range(folder.n_splits)]
            for split in range(folder.n_splits):
                self._note(split, list(folder.records(split)))
        elif kind == "records":
            split = message["split"]
            records = [Trial(**each) for each in message["records"] if each["id"] not in self._ids[split]]
            folder.append(split, records)
            self._note(split, records)
            self._watch.say("Searching")
        elif kind == "outputs":
            predictions = [f"{layout.FOLDS}/{split + 1}/{layout.PREDICTIONS}" for split in range(folder.n_splits)]
            folder.publish(lambda stage: unpack(message["files"], stage, [*layout.OUTPUTS, *predictions]), True)
            self.has_model = True
        elif kind == "ready":
            self.is_ready = True
            self._watch.ready()
        elif kind == "warning":
            warnings.warn(message["text"], stacklevel=2)
        elif kind == "error":
            self.error = (InputError if message["is_input"] else SearchError)(message["text"])

    def _note(self, split: int, records: list[Trial]) -> None:
        self._ids[split] |= {record.id for record in records}
        self._watch.add(split, records)
