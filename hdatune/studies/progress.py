"""Telling how a search goes: on a progress bar, and to trackers and callbacks."""

from collections.abc import Collection, Iterable
from typing import Any, Self

from rich.progress import MofNCompleteColumn
from rich.text import Text

from hdatune.config import ResumeOptions, SearchOptions, TrackingOptions
from hdatune.models.candidate import SHUFFLED_SOURCE, Trial, ranked
from hdatune.runs import journal
from hdatune.runs.folder import RunFolder
from hdatune.runs.layout import SETTINGS, candidates_file
from hdatune.tracking.dispatcher import Dispatcher, is_tracked
from hdatune.utils.printable import printable
from hdatune.utils.progress import progress_bar


class ProgressReporter:
    """Counts the candidates of all splits, and shows the best of the last one."""

    def __init__(self, shown: bool) -> None:
        self._bar = progress_bar(MofNCompleteColumn(), shown)
        self._line = self._bar.add_task("Starting", total=None, remark="")
        self._eligible: Collection[str] = ()
        self._last_split = self.done = self.total = 0
        self.leader: Trial | None = None

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.stop()

    def follow(self, settings: dict[str, Any]) -> None:
        """Learn from a run's settings what to expect."""
        self._last_split, self.total = settings["splits"] - 1, settings["planned"]
        self._eligible = [each["method"] for each in settings["plan"] if each["eligible"]]
        self._bar.update(self._line, total=self.total)

    def warn(self, notes: list[str]) -> None:
        """Tell of the input at once, while a search on misread files can still be stopped."""
        for note in notes:
            self._bar.console.print(Text(printable(f"Note: {note}")), soft_wrap=True)

    def ready(self) -> None:
        self.show("Starting workers")

    def show(self, description: str) -> None:
        self._bar.update(self._line, description=description)

    def add(self, split: int, trials: Iterable[Trial]) -> None:
        if isinstance(trials, journal.Records):  # a batch, which is of one method, and need not be read
            self.done += len(trials)
            trials = filter(None, [trials.best])
        else:
            trials = [trial for trial in trials if trial.role != SHUFFLED_SOURCE]
            self.done += len(trials)
        if split == self._last_split:
            rivals = [each for each in (self.leader, *trials) if each and each.score and each.method in self._eligible]
            self.leader = next(iter(ranked(rivals)), None)
        remark = f"best validation {self.leader.score:.1%} ({self.leader.method})" if self.leader else ""
        self._bar.update(self._line, completed=self.done, remark=remark)


class TrackingReporter(ProgressReporter):
    """Also hands each candidate on. Its `with` block ends when the trackers have them all."""

    def __init__(self, shown: bool, dispatcher: Dispatcher) -> None:
        super().__init__(shown)
        self._dispatcher = dispatcher

    def __exit__(self, *raised: object) -> None:
        last_words = self._bar.tasks[0].description
        try:
            self._dispatcher.end(self.show, was_interrupted=raised[0] is KeyboardInterrupt)
        except KeyboardInterrupt:
            if raised[0] is not KeyboardInterrupt:  # the first says where the model is
                raise
        finally:
            self.show(last_words)
            super().__exit__()

    def follow(self, settings: dict[str, Any]) -> None:
        super().follow(settings)
        self._dispatcher.begin(settings)

    def add(self, split: int, trials: Iterable[Trial]) -> None:
        trials = list(trials)
        super().add(split, trials)
        self._dispatcher.add(split, trials)


def reporter_for(options: TrackingOptions, folder: RunFolder) -> ProgressReporter:
    """Connect to the trackers that the options name, or raise an InputError."""
    shown = options.progress if isinstance(options, SearchOptions | ResumeOptions) else True
    return TrackingReporter(shown, Dispatcher(options, folder)) if is_tracked(options) else ProgressReporter(shown)


def send_recorded(options: TrackingOptions, folder: RunFolder) -> None:
    """Give the trackers whatever they lack of a search that has nothing left to do."""
    if is_tracked(options) and (settings := folder.read(SETTINGS)):
        with reporter_for(options, folder) as reporter:
            reporter.follow(settings)
            for split in range(settings["splits"]):
                reporter.add(split, journal.read(candidates_file(folder.work, split, settings["splits"])))
            reporter.show("Sent")
