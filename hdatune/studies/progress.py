"""The progress bar of a search."""

from collections.abc import Collection, Iterable
from typing import Any, Self

from rich.progress import MofNCompleteColumn
from rich.text import Text

from hdatune.config import ResumeOptions, SearchOptions
from hdatune.models.candidate import SHUFFLED_SOURCE, Trial, ranked
from hdatune.runs.folder import RunFolder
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
        trials = [trial for trial in trials if trial.role != SHUFFLED_SOURCE]
        self.done += len(trials)
        if split == self._last_split:
            rivals = [each for each in (self.leader, *trials) if each and each.score and each.method in self._eligible]
            self.leader = next(iter(ranked(rivals)), None)
        remark = f"best validation {self.leader.score:.1%} ({self.leader.method})" if self.leader else ""
        self._bar.update(self._line, completed=self.done, remark=remark)


def reporter_for(options: SearchOptions | ResumeOptions, folder: RunFolder) -> ProgressReporter:
    return ProgressReporter(options.progress)
