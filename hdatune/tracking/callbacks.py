"""The user's callbacks: functions of a candidate, and those of Ray Tune, which need no Ray here."""

import copy
import inspect
import statistics
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from hdatune.errors import InputError
from hdatune.models.candidate import FAILED
from hdatune.tracking.records import Record, name_of

OWN_TUNER = "give it to a Tuner of your own, with hdatune.trainable"


class Callback:
    """Calls a function with each candidate."""

    def __init__(self, given: Any) -> None:
        self.given, self.title = given, f"The callback {getattr(given, '__name__', type(given).__name__)}"

    def begin(self, n_planned: int) -> None:
        pass

    def add(self, record: Record) -> None:
        self.given(copy.deepcopy(record))  # the search goes on with these parameters

    def end(self) -> None:
        pass


@dataclass(eq=False)
class TuneTrial:
    """What a candidate has of the attributes of Tune's Trial."""

    trial_id: str
    config: dict[str, Any]
    status: str = "RUNNING"
    last_result: dict[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        return self.trial_id


class TuneCallback(Callback):
    """Plays each finished candidate to a `ray.tune.Callback`, as a trial that reports once."""

    def __init__(self, given: Any) -> None:
        super().__init__(given)
        self._trials: list[TuneTrial] = []

    def begin(self, n_planned: int) -> None:
        self.given.setup(stop=None, num_samples=n_planned, total_num_samples=n_planned)

    def add(self, record: Record) -> None:
        record = copy.deepcopy(record)
        trial = TuneTrial(name_of(record), record["params"])
        self._trials.append(trial)
        about = {"iteration": len(self._trials), "trials": self._trials, "trial": trial}
        self.given.on_trial_start(**about)
        if record["status"] == FAILED:
            trial.status = "ERROR"
            self.given.on_trial_error(**about)
            return
        if scores := record["fold_scores"]:
            # As in Tune, one that was stopped early has the score that it had reached.
            score = statistics.fmean(scores) if record["score"] is None else record["score"]
            trial.last_result = record | {"score": score, "config": trial.config, "trial_id": trial.trial_id}
            trial.last_result |= {"training_iteration": len(scores), "time_total_s": record["seconds"], "done": True}
            self.given.on_trial_result(**about, result=trial.last_result)
        trial.status = "TERMINATED"
        self.given.on_trial_complete(**about)

    def end(self) -> None:
        self.given.on_experiment_end(trials=self._trials)


def as_callback(given: Any) -> Callback:
    """Refuse now what would fail at the first candidate."""
    name = getattr(given, "__name__", type(given).__name__)
    if isinstance(given, type):
        raise InputError(f"The callback {name} is a class. Give an instance of it: {name}().")
    ancestors = {(each.__module__.partition(".")[0], each.__name__) for each in type(given).__mro__}
    if ("ray", "LoggerCallback") in ancestors:
        raise InputError(
            f"The callback {name} needs Tune's folder for each trial, which a search does not make. "
            f"Use tensorboard= or mlflow=, or {OWN_TUNER}."
        )
    if ("ray", "Callback") in ancestors:
        return TuneCallback(given)
    if not callable(given) or not _takes_one_argument(given):
        raise InputError(
            f"The callback {name} must be a function of one argument, the candidate, or a ray.tune.Callback. "
            f"If it is a stopper, a scheduler or a searcher, {OWN_TUNER}."
        )
    return Callback(given)


def _takes_one_argument(function: Callable[..., Any]) -> bool:
    try:
        inspect.signature(function).bind(None)
    except TypeError:
        return False
    except ValueError:  # some built-in functions have no signature
        pass
    return not inspect.iscoroutinefunction(function)
