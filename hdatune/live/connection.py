"""Joining a household to its Home Assistant: the link, the recogniser's loop and the entities."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from queue import Empty, SimpleQueue

from hdatune.errors import listing
from hdatune.live import messages
from hdatune.live.archive import Archive
from hdatune.live.home_assistant import Follower, Server
from hdatune.live.household import Household
from hdatune.live.household.clock import DAY, MINUTE
from hdatune.live.household.days import Span
from hdatune.live.learning.files import model_stamp, twin_folder
from hdatune.live.learning.learner import Learner
from hdatune.live.now.engine import looks_ahead
from hdatune.live.now.loop import Loop
from hdatune.live.problems import Problems, reason_of
from hdatune.live.publishers import open_publisher
from hdatune.runs.run import Run
from hdatune.utils.printable import printable

# The seconds after the turn of a minute at which it is added to the days.
LAG = 4
# An episode is over once another has lasted so long.
OVER_AFTER = 2 * MINUTE
log = logging.getLogger(__name__)


class Connection:
    def __init__(self, run: Path, household: Household, archive: Archive, learner: Learner, problems: Problems) -> None:
        self._run, self._household, self._archive = run, household, archive
        self._learner, self._problems = learner, problems
        self._stamp: str | None = None
        self._sharing = threading.Lock()
        self._inbox = SimpleQueue[messages.Message | None]()
        self.loop = Loop(archive, self._inbox.put)
        self._changes = self.loop.sensor_changes

    @contextmanager
    def open(self, server: Server, mqtt: str | None) -> Iterator[None]:
        with ExitStack() as stack:
            has_served = self._archive.timezone is not None
            self._publisher = open_publisher(server, mqtt, self._deliver, patient=has_served)
            stack.callback(self._publisher.close)
            self.loop.start(self._publisher)
            stack.callback(self.loop.stop)
            (clerk := threading.Thread(target=self._attend, name="clerk", daemon=True)).start()
            stack.callback(clerk.join)
            stack.callback(self._inbox.put, None)
            with self._reported("model"):
                self.use_model()
            log.info("Fetching the history.")
            (follower := Follower(server, self._archive, self._deliver)).start()
            stack.callback(follower.stop)
            yield

    def use_model(self) -> None:
        """Hand the run's model to the loop, if it is a new one, and has a form that predicts from the past alone."""
        if (stamp := model_stamp(self._run)) and stamp != self._stamp:
            twin, run = twin_folder(self._run, stamp), Run(self._run)
            if twin.is_dir() or not looks_ahead(run):
                self.share()
                self.loop.use(Run(twin) if twin.is_dir() else run)
                log.info("A new model is in use." if self._stamp else "The model is in use.")
                self._stamp = stamp
        self.share()

    def drop_model(self) -> None:
        self.loop.use(None)
        self._stamp = None

    def share(self) -> None:
        """Pass on what the household has said, and what it is asked."""
        with self._sharing:
            household, now = self._household, int(time.time())
            clock, renamed = household.clock, household.activities.renamed()
            if clock.timezone:
                self.loop.correct(clock.frame(household.answers.within(now - 3 * DAY, now + DAY)))
            self.loop.rename_activities(renamed)
            question = None
            for first in household.questions.open()[:1]:
                guess, *choices = (renamed.get(name, name) for name in (first.guess, *household.choices_for(first)))
                question = messages.Question(clock.time(first.start), clock.time(first.end), guess, tuple(choices))
            self._publisher.ask(question)

    def _deliver(self, message: messages.Message) -> None:
        self.loop.deliver(message)
        if not isinstance(message, messages.Change):
            self._inbox.put(message)

    def _attend(self) -> None:
        """Whatever waits for the disk is done in this thread, so that no change waits behind it."""
        while True:
            try:
                if (message := self._inbox.get(timeout=MINUTE - (time.time() - LAG) % MINUTE)) is None:
                    return
                self._on_message(message)
            except Empty:
                with self._reported("timeline", "The days are not being recorded. "):
                    self.record()
                self._tell_of_sensors()

    def _tell_of_sensors(self) -> None:
        before, self._changes = self._changes, self.loop.sensor_changes
        if dead := sorted({*self._changes.dead} - {*before.dead}):
            log.warning("Warning: These sensors have gone silent: %s.", printable(listing(dead)))
        if new := sorted({*self._changes.new} - {*before.new}):
            log.info("The next refit takes in these new sensors: %s.", printable(listing(new)))

    def _on_message(self, message: messages.Message) -> None:
        match message:
            case messages.LinkUp():
                log.info("Connected to Home Assistant.")
                self._problems.set("link", None)
                self._learner.is_ready = True
                with self._reported("timeline"):
                    self._household.set_timezone(self._archive.timezone)
                if not self.loop.has_model:
                    self._learner.nudge(pause=0)
            case messages.SensorsChanged():  # at the first start this comes before the history, which may take long
                with self._reported("timeline"):
                    self._household.set_timezone(self._archive.timezone)
            case messages.LinkDown(reason):
                self._problems.set("link", reason)
            case messages.Trouble(topic, text):
                self._problems.set(topic, text)
            case messages.Backfilled(since):
                with self._reported("timeline"):
                    self._household.days.note_untold(since // messages.SECOND)
                    self._learner.nudge(pause=0)
            case messages.Answer(start, end, activity):
                with self._reported("answer", "An answer from an automation was not taken. "):
                    self._household.answer(
                        int(start.timestamp()), int(end.timestamp()), activity or "", time.time(), True
                    )
                    self._learner.nudge()
                    self.share()

    def record(self) -> None:
        """Add the minutes that have passed to the days."""
        household, days = self._household, self._household.days
        if not self.loop.is_linked or days.period() is None:
            return
        rows = household.clock.rows(self.loop.timeline(), "activity", "confidence")
        with household.store.transaction():
            end, had_gap = (days.period() or (0, float("inf")))[1], days.untold_since is not None
            if not (new := [Span(*row).clipped(int(end), row[1]) for row in rows if row[1] > end]):
                return
            days.record(new)
            *earlier, last = days.between(new[-1].end - DAY, new[-1].end)
            if earlier and last.end - last.start == OVER_AFTER:
                household.questions.consider(earlier[-1])
        if days.untold_since is not None and not had_gap:
            self._learner.nudge()
        self.share()
        household.summary(household.clock.time(time.time()).date())  # so that the week's page need not wait for it

    @contextmanager
    def _reported(self, topic: str, opening: str = "") -> Iterator[None]:
        try:
            yield
        except Exception as error:  # the thread has other work to go on with
            self._problems.set(topic, opening + reason_of(error))
        else:
            self._problems.set(topic, None)
