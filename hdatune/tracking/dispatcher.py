"""Handing each candidate of a run to the trackers and callbacks that the options name."""

import secrets
import time
import warnings
import weakref
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from importlib.util import find_spec
from itertools import islice
from typing import Any

from hdatune.config import TrackingOptions
from hdatune.errors import InputError, excerpt
from hdatune.models.candidate import Trial
from hdatune.runs import journal, layout
from hdatune.runs.folder import RunFolder
from hdatune.tracking.callbacks import as_callback
from hdatune.tracking.records import Record, path_safe
from hdatune.tracking.relay import Relay
from hdatune.tracking.trackers import TRACKERS
from hdatune.utils.options import as_list
from hdatune.utils.storage import write_json

# How long the end of a search waits for a tracker that takes nothing, and for any tracker after Ctrl-C.
STALLED_SECONDS, INTERRUPTED_SECONDS = 90.0, 5.0
BATCH = 1000


def check_tracking(options: TrackingOptions) -> None:
    """Refuse all that can be told without a connection."""
    for option, place in _places(options).items():
        TRACKERS[option].check(place)
        # A folder of that name in the working folder would be found too, as a package without a file.
        if getattr(find_spec(option), "origin", None) is None:
            remedy = f'In a clone of hdatune, run pip install ".[{option}]"'
            raise InputError(f"--{option} needs {TRACKERS[option].title}. {remedy}.")
    for given in as_list(options.callbacks):
        as_callback(given)


def is_tracked(options: TrackingOptions) -> bool:
    return bool(_places(options) or as_list(options.callbacks))


def _places(options: TrackingOptions) -> dict[str, str]:
    return {option: str(place) for option in TRACKERS if (place := getattr(options, option)) is not None}


class Dispatcher:
    """Trackers are offered every candidate of the run, and callbacks those that finish from now on.

    It connects when it is made. After that, a tracker or a callback that fails is left out with a warning.
    """

    def __init__(self, options: TrackingOptions, folder: RunFolder) -> None:
        check_tracking(options)
        self._folder = folder
        self._callbacks = [as_callback(given) for given in as_list(options.callbacks)]
        self._seen: list[set[int]] = []
        self._warned: set[Relay] = set()
        with ExitStack() as stack:
            self._relays = [
                stack.enter_context(closing(Relay(option, place, _search_name(folder))))
                for option, place in _places(options).items()
            ]
            for relay in self._relays:
                relay.await_connection()
            self._open_relays = stack.pop_all()
        weakref.finalize(self, self._open_relays.close)  # the search may fail before it begins

    def begin(self, settings: dict[str, Any]) -> None:
        self._seen = [set() for _ in range(settings["splits"])]
        self._add_recorded(are_new=False)
        self._call("begin", settings["planned"])

    def add(self, split: int, trials: Iterable[Trial], are_new: bool = True) -> None:
        fold, seen = None if split == len(self._seen) - 1 else split + 1, self._seen[split]
        records: list[Record] = [vars(trial) | {"fold": fold} for trial in trials if trial.id not in seen]
        seen.update(record["id"] for record in records)
        for relay in self._relays:
            relay.send(records)
            if relay.failure:
                self._warn_of(relay, relay.failure)
        for record in records if are_new else []:
            self._call("add", record)

    def end(self, show: Callable[[str], None], was_interrupted: bool) -> None:
        """Send what was recorded unannounced, as the shuffled-source control is, and wait for the trackers."""
        with self._open_relays:
            try:
                self._add_recorded(are_new=True)
                self._call("end")
                give_up = time.monotonic() + (INTERRUPTED_SECONDS if was_interrupted else float("inf"))
                for relay in self._relays:
                    _await(relay, show, give_up)
            finally:
                for relay in (each for each in self._relays if each.n_waiting):
                    self._warn_of(relay, relay.failure or f"{relay.n_waiting:,} were still waiting")

    def _add_recorded(self, are_new: bool) -> None:
        for split in range(len(self._seen)):
            trials = journal.read(layout.candidates_file(self._folder.work, split, len(self._seen)))
            while batch := list(islice(trials, BATCH)):
                self.add(split, batch, are_new)

    def _call(self, event: str, *arguments: Any) -> None:
        for callback in list(self._callbacks):
            try:
                getattr(callback, event)(*arguments)
            except Exception as error:
                self._callbacks.remove(callback)
                cause = excerpt(f"{type(error).__name__}: {error}", 200)
                warnings.warn(f"{callback.title} failed, and is not called again. {cause}", stacklevel=2)

    def _warn_of(self, relay: Relay, cause: str) -> None:
        if relay not in self._warned:
            self._warned.add(relay)
            warnings.warn(
                f"{relay.title} misses candidates: {cause}. The run keeps them all, and "
                f"`hdatune resume {self._folder.path} --{relay.option} ...` sends the rest.",
                stacklevel=2,
            )


def _await(relay: Relay, show: Callable[[str], None], give_up: float) -> None:
    n_waiting, stalled = 0, 0.0
    while relay.n_waiting and not relay.failure:
        if relay.n_waiting != n_waiting:
            n_waiting, stalled = relay.n_waiting, time.monotonic() + STALLED_SECONDS
            show(f"Sending {n_waiting:,} more to {TRACKERS[relay.option].title}")
        if time.monotonic() > min(give_up, stalled):
            return
        time.sleep(0.02)


def _search_name(folder: RunFolder) -> str:
    """Return what trackers know the search by. It moves with the run, and a run that replaces it has another."""
    if (name := (folder.read(layout.TRACKING) or {}).get("search")) is None:
        path = folder.path.resolve()
        # An experiment's runs are named by their seeds, in a folder for each task.
        has_task = layout.is_experiment(path.parent.parent.parent)
        words = f"{path.parent.name[-24:]}-{path.name}" if has_task else path.name
        name = f"{path_safe(words)[:39]}-{secrets.token_hex(4)}"
        write_json(folder.work / layout.TRACKING, {"format_version": layout.FORMAT_VERSION, "search": name})
    return path_safe(str(name))
