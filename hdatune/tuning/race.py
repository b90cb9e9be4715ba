"""Giving the budget to the methods that earn it."""

import statistics
from dataclasses import dataclass

from hdatune.models.candidate import standard_error
from hdatune.tuning.trial_queue import TrialQueue

# A search would overrun its budget if many cheap candidates became dear ones.
DEAREST_HEIR = 2.0


@dataclass
class Race:
    """The streams of one split and role. Each tries its opening, and then waits for the others.

    One that trails the leader by more than the standard error of the leader's folds hands its other candidates to the
    best method that keeps up, has a range left to explore, and costs little more. Failing that, it keeps them.
    """

    streams: list[TrialQueue]

    @property
    def is_due(self) -> bool:
        return all(stream.has_ended_opening for stream in self.streams)

    def settle(self) -> None:
        scored = sorted(
            (stream for stream in self.streams if stream.best), key=lambda each: -statistics.mean(each.best)
        )
        if scored:
            bar = statistics.mean(scored[0].best) - standard_error(scored[0].best)
            ahead = [stream for stream in scored if statistics.mean(stream.best) >= bar]
            for stream in (stream for stream in self.streams if stream not in ahead):
                affordable = (each for each in ahead if each.seconds <= DEAREST_HEIR * stream.seconds)
                if heir := next((each for each in affordable if each.budget_.adaptive), None):
                    heir.inherit(stream)
        for stream in self.streams:
            stream.go_on()
