"""The thread that starts a child process whenever there is something to learn or to tell."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from hdatune.errors import InputError, last_lines
from hdatune.live.archive import Archive
from hdatune.live.household import Household
from hdatune.live.learning.files import model_stamp
from hdatune.live.learning.history import has_changes
from hdatune.live.learning.schedule import next_refit
from hdatune.live.messages import SECOND
from hdatune.live.problems import Problems, reason_of

# In seconds. Answers come in bursts, so a refit waits for a pause. After a failure the wait doubles.
LOOK_EVERY, PAUSE, FIRST_RETRY, LAST_RETRY = 2, 5, 15, 1800
SECRETS = ("HDATUNE_HA_TOKEN", "HDATUNE_PASSWORD", "HDATUNE_MQTT_PASSWORD")


class Learner:
    """``on_model`` is called after each job that has ended well."""

    def __init__(
        self,
        run: Path,
        household: Household,
        archive: Archive | None,
        on_model: Callable[[], None],
        problems: Problems,
        moved: dict[str, Any],
    ) -> None:
        self._run, self._household, self._archive = run, household, archive
        self._on_model, self._problems, self._moved = on_model, problems, moved
        self._thread = threading.Thread(target=self._watch, name="learner", daemon=True)
        self._stopped, self._turn, self._starting = threading.Event(), threading.Lock(), threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None
        self._is_held, self._stamp, self._started_at = False, model_stamp(run), time.time()
        self._wants_fit, self._wants_telling = False, archive is not None
        self._not_before, self._retry = 0.0, FIRST_RETRY
        self._material: tuple[object, bool] = None, False
        self._first, self.is_working = self._first_event(), False
        # A live home is left alone until its history has come.
        self.is_ready = archive is None

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        with self.held():
            pass

    @contextmanager
    def held(self) -> Iterator[None]:
        """No child works within it. One that does is killed, which leaves the run as it was or as it would be."""
        with self._starting:
            self._is_held = True
            if self._child:
                self._child.kill()
        with self._turn:
            try:
                yield
            finally:
                self._is_held, self._not_before, self._retry = False, 0, FIRST_RETRY

    def nudge(self, fit: bool = False, pause: float = PAUSE) -> None:
        """Have the child look at the run soon, even if it last failed. It fits if asked to, or if there is news."""
        self._wants_fit, self._wants_telling = self._wants_fit or fit, True
        self._not_before = time.monotonic() + pause

    @property
    def is_behind(self) -> bool:
        return self._wants_fit or self._household.has_news

    def _is_fit_due(self) -> bool:
        if self.is_behind or self._archive is None:
            return self.is_behind
        store = self._household.store
        fitted_at = store.get("fitted_at", self._started_at)
        return time.time() >= next_refit(fitted_at, store.get("fitted_at") and self._first, self._household.clock)

    def _watch(self) -> None:
        while not self._stopped.wait(LOOK_EVERY):
            try:
                if self.is_ready and time.monotonic() >= self._not_before and self._has_material():
                    fit = self._is_fit_due()
                    if fit or self._wants_telling or model_stamp(self._run) != self._stamp:
                        self.work(fit)
            except Exception as error:  # were the thread to end, nothing would be learnt again
                outcome = "The model stays as it was" if model_stamp(self._run) else "There is no model yet"
                self._problems.set("model", f"{outcome}, and hdatune will try again. {reason_of(error)}")
                self._wants_telling, self._not_before = True, time.monotonic() + self._retry
                self._retry = min(2 * self._retry, LAST_RETRY)

    def _has_material(self) -> bool:
        """The first model waits for a sensor to go from one state to another."""
        if model_stamp(self._run) or not self._archive:
            return model_stamp(self._run) is not None
        if (span := self._archive.span()) != self._material[0]:
            self._material = span, has_changes(self._archive)
        return self._material[1]

    def _first_event(self) -> float | None:
        with suppress(InputError):
            if self._archive and (span := self._archive.span()):
                return span[0] / SECOND
        return None

    def work(self, fit: bool) -> None:
        """Do one job in this thread, and raise its failure."""
        with self._turn:
            wanted, self._wants_fit, self._wants_telling, self.is_working = self._wants_fit, False, False, True
            try:
                if self._run_child(fit):
                    self._stamp, self._first, self._retry = model_stamp(self._run), self._first_event(), FIRST_RETRY
                    self._on_model()
                    self._problems.set("model", None)
                    wanted = False
                else:
                    self._wants_telling = True
            finally:
                self._wants_fit, self.is_working = self._wants_fit or wanted, False

    def _run_child(self, fit: bool) -> bool:
        """Return False if it was stopped from here."""
        order = json.dumps({"run": str(self._run), "is_live": self._archive is not None, "fit": fit, **self._moved})
        environment = {name: value for name, value in os.environ.items() if name not in SECRETS}
        environment |= {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)), "OMP_NUM_THREADS": "1"}
        with self._starting:
            if self._is_held or self._stopped.is_set():
                return False
            self._child = child = subprocess.Popen(
                [sys.executable, "-P", "-m", "hdatune.live.learning.child", order],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                env=environment,
                process_group=0,
            )
        with child:
            assert child.stderr is not None
            if self._archive:  # the predictions come first
                os.setpriority(os.PRIO_PROCESS, child.pid, min(os.nice(0) + 10, 19))
            reason = child.stderr.read().decode(errors="replace")
            child.wait()
        if child.returncode and not self._is_held:
            killed = f"Its process was ended by signal {-child.returncode}, perhaps for lack of memory."
            raise InputError(last_lines(reason, 1, 500) if child.returncode > 0 else killed)
        return not child.returncode
