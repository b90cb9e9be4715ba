"""The rule by which one sensor is on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Meaning:
    """When a sensor is on.

    Parameters
    ----------
    rule : str
        A ``switch`` is on unless its state is one of rest. A ``presence`` is on at home. A ``press`` only fires.
        A ``cycle`` is on while its reading is above the threshold, and through short pauses. A ``total`` is on while
        it grows by more than the threshold. A ``rise`` is on from a sudden rise by the threshold until it falls again.
        A ``range`` is on above the middle of its range over the day before.
    threshold : float
        In the unit of the readings.
    seconds : float
        The longest pause of a cycle, the time between a total's reports, or the time within which a rise is sudden.
    rest : sequence of str
        The states of a switch that its behaviour has shown to be of rest, besides the known words.
    creep : float
        A total's step of up to this size is standby if it follows a long pause.
    """

    rule: Literal["switch", "presence", "press", "cycle", "total", "rise", "range"]
    threshold: float = 0.0
    seconds: float = 0.0
    rest: Sequence[str] = ()
    creep: float = 0.0

    @property
    def has_states(self) -> bool:
        return self.rule in ("switch", "presence", "press")
