"""All that `serve` keeps running for one run, and all that the page can ask of it."""

import logging
import shutil
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

from hdatune.errors import InputError
from hdatune.live.archive import Archive, check_keep_days
from hdatune.live.connection import Connection
from hdatune.live.home_assistant import Server, check
from hdatune.live.household import Household
from hdatune.live.household.answers import Answer
from hdatune.live.household.clock import DAY
from hdatune.live.learning.files import SCRATCH, TWIN, archive_folder, model_stamp
from hdatune.live.learning.learner import Learner
from hdatune.live.messages import SECOND
from hdatune.live.now.state import Now
from hdatune.live.problems import Problems
from hdatune.runs import kept, layout
from hdatune.runs.run import Run
from hdatune.tasks.homes.silences import NO_EVIDENCE
from hdatune.utils.locks import lock
from searchspaces import load_space

LOCK = "serve.lock"
# A shorter record would not hold the last night.
log = logging.getLogger(__name__)


class Service:
    """It works within a `with` block. Without ``home_assistant`` it has the run's own log, and no ``connection``."""

    def __init__(
        self, run: Path, home_assistant: str | None = None, mqtt: str | None = None, moved: dict[str, Any] | None = None
    ) -> None:
        """``moved`` has the source and the target of a run that keeps no data, if they are not where they were."""
        self._moved = moved or {}
        self.run, self.problems, self._mqtt = run.absolute(), Problems(), mqtt
        self.archive: Archive | None = None
        self.connection: Connection | None = None
        self._server = None if home_assistant is None else Server.at(home_assistant)
        _check_run(run, may_be_new=self._server is not None)

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._open(stack)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _open(self, stack: ExitStack) -> None:
        folder, archived = layout.live_folder(self.run), archive_folder(self.run)
        if archived.is_dir():
            self.archive = stack.enter_context(Archive(archived, create=True))
        if self._server:
            check(self._server, self.archive)
        for each in (self.run, folder.parent, folder):
            each.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self.run / layout.LOCK).touch(mode=0o600)  # which marks a folder in which a search may write
        try:
            lock(stack.enter_context((folder / LOCK).open("a")))
        except BlockingIOError:
            raise InputError(f"Another `hdatune serve` is working on {self.run}. Stop that one first.") from None
        _close_to_others(self.run)
        self.household = Household(folder)
        stack.callback(self.household.store.close)
        if self._server:
            self.archive = self.archive or stack.enter_context(Archive(archived, create=True))
        self.learner = Learner(
            self.run, self.household, self.archive if self._server else None, self._on_model, self.problems, self._moved
        )
        if self._server and self.archive:
            self.connection = Connection(self.run, self.household, self.archive, self.learner, self.problems)
            stack.enter_context(self.connection.open(self._server, self._mqtt))
        stack.callback(self.learner.stop)
        if not self.connection and self.household.store.get("described") != model_stamp(self.run):
            log.info("Reading the run's log.")
            self.learner.work(fit=False)
        self.learner.start()

    def _on_model(self) -> None:
        if self.connection:
            self.connection.use_model()

    def _tell_of_change(self) -> None:
        if self.connection:
            self.connection.share()

    @property
    def has_model(self) -> bool:
        return self.household.store.get("described") is not None

    def moment(self) -> float:
        """The present, or the last moment of a log."""
        return time.time() if self.connection or not (period := self.household.days.period()) else period[1] - 1

    def now(self) -> Now:
        """Of a log, it is how that ends."""
        if self.connection:
            return self.connection.loop.now
        household, moment = self.household, int(self.moment())
        if not (spans := household.days.between(moment - DAY, moment + 1)):
            return Now()
        last, seen = spans[-1], tuple(household.store.get("last_seen", ()))
        if last.activity == NO_EVIDENCE:
            return Now()
        return Now(last.activity, round(last.confidence, 2), household.clock.time(last.start), seen)

    def answer(self, start: int, end: int, activity: str, may_add: bool = False) -> Answer:
        answer = self.household.answer(start, end, activity, time.time() if self.connection else None, may_add)
        self.problems.set("answer", None)
        self._learn_soon()
        return answer

    def undo(self, number: int) -> Answer:
        answer = self.household.answers.undo(number)
        self._learn_soon()
        return answer

    def correct_sensor(self, name: str, cells: dict[str, str]) -> None:
        self.household.sensors.correct(name, cells)
        self._learn_soon()

    def _learn_soon(self) -> None:
        self.learner.nudge()
        self._tell_of_change()

    def add_activity(self, text: str) -> None:
        if self.household.activities.find(text):
            raise InputError("There is such an activity already.")
        self.household.activities.add(text)
        self._tell_of_change()

    def rename_activity(self, name: str, text: str) -> None:
        self.household.activities.rename(name, text)
        self._tell_of_change()

    def remove_activity(self, name: str) -> None:
        self.household.activities.remove(name)
        self._tell_of_change()

    def keep(self, days: int | None) -> None:
        """Limit the record to so many days from now on, or lift the limit."""
        if not (self.connection and self.archive):
            raise InputError("A limit on the record goes with --home-assistant. A run's own log does not grow.")
        check_keep_days(days)
        if days == self.archive.keep_days:
            return
        self.archive.keep_days = days
        if days:
            with self.learner.held():
                self.archive.expire(int(time.time() * SECOND))
                self.household.forget(int(time.time()) - days * DAY)
                self.household.store.note_change()
                self.connection.loop.rebuild()
            self._learn_soon()

    def delete_everything(self) -> None:
        """The model goes too, since it has learnt the household's habits. A live home starts again from the present."""
        with self.learner.held(), (self.run / layout.LOCK).open("a") as file:
            try:
                lock(file)
            except BlockingIOError:
                raise InputError(f"Another process is working on {self.run}. Wait for it to end.") from None
            kept.settle(self.run)
            for each in reversed(layout.own_files(self.run)):
                each.unlink()
            kept.discard(self.run)
            live = layout.live_folder(self.run)
            for folder in (
                self.run / layout.REPLACEMENT,
                self.run / layout.STAGE,
                live / SCRATCH,
                *live.glob(f"{TWIN}-*"),
            ):
                shutil.rmtree(folder, ignore_errors=True)
            if self.archive:
                self.archive.forget(int(time.time() * SECOND))
            if self.connection:
                self.connection.drop_model()
            self.household.forget_all()
            self.household.set_timezone(self.archive.timezone if self.archive else None)
            self.learner.is_ready = self.connection is not None
        self._learn_soon()


def _check_run(run: Path, may_be_new: bool) -> None:
    is_empty = not run.exists() or (run.is_dir() and not any(run.iterdir()))
    if is_empty or (layout.live_folder(run).is_dir() and model_stamp(run) is None):
        if not may_be_new:
            raise InputError(
                f"{run} has no model. Give the folder that `hdatune search` wrote, or add --home-assistant to make one."
            )
    elif (result := Run(run).result)["kind"] != "homes":
        raise InputError(f"`hdatune serve` goes with homes, and the run in {run} is of a table.")
    elif own := [
        each["method"] for each in result["members"] or [result] if each["method"] not in load_space("default").methods
    ]:
        raise InputError(
            f"`hdatune serve` runs hdatune's methods alone, and the model in {run} is of {own[0]}. "
            "For that, give a Recogniser the run, loaded with trust=True."
        )
    kept.check_place(run)


def _close_to_others(run: Path) -> None:
    """Its report and its details will tell of each new day. A folder of another owner's is left to them."""
    with suppress(PermissionError):
        for folder in (run, run / layout.DATA):
            folder.chmod(0o700)
