"""Adding simulated residents to the home model, alone or beside real sources."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from casas import OTHER_ACTIVITY
from hdatune.models.home import own
from hdatune.models.home.alignment import fit_of
from hdatune.models.home.blind_spots import Rehearsal
from hdatune.models.home.predictor import Member
from hdatune.models.home.sample import Sample
from hdatune.models.home.simulated import SimulatedForest
from hdatune.tasks.homes.simulation import NAME

# The simulation's share beside real sources is the logistic function of its lead in fit over this scale.
LEAD_SCALE = 0.15


@dataclass(frozen=True)
class Simulated:
    """What the simulation brings to one fold: the ``classes``, its own ``member``, and one of the target's minutes.

    ``usual`` has the share of the simulated time of each class that the user has named.
    """

    grown: SimulatedForest
    classes: list[str]
    member: Member
    own: Member | None
    fit: float | None
    findings: dict[str, Any]
    usual: np.ndarray

    @classmethod
    def of(cls, rehearsal: Rehearsal, target: Sample, borrowed: list[str], leaf: int, is_final: bool) -> "Simulated":
        """``borrowed`` are the activities that only real sources show."""
        grown, given = rehearsal.grown, [*target.classes, *borrowed]
        names, seed, untold = grown.simulation.names, grown.simulation.seed, rehearsal.untold(given)
        ties = names.ties(given, untold)
        classes = _classes(given, ties)
        forest = grown.named(ties, classes)

        def guess(rows: np.ndarray) -> np.ndarray:
            shares = forest.shares(grown.features.matrix(target.minutes.slices, rows))
            return np.array(classes, dtype=object)[shares.argmax(axis=1)]

        # Answers are to the questions on which the model was in doubt, so they are no fair measure.
        fit = fit_of(target, guess, np.random.default_rng(seed)) if target.has_whole_days else None
        taught, mine, findings = grown.taught(grown.named(ties, classes, target), target, classes), None, {}
        if target.has_whole_days:
            mine = own.from_whole_days(target, grown.features, classes, leaf, seed)
        elif target.classes:
            mine = own.from_answers(target, grown.features, taught, classes, seed)
        if is_final:
            all_ties = names.ties(given)
            findings = {
                "ties": names.describe(ties, classes),
                "untold": sorted(untold),
                "alike": rehearsal.alike(ties, classes),
                "next_sensor": rehearsal.next_sensor(all_ties, _classes(given, all_ties)),
            }
        member = Member(taught, None, list(range(len(classes))), 1.0, by_role=True)
        usual = grown.shares_of_time(ties, classes) * np.isin(classes, [*target.classes, *names.wanted])
        return cls(grown, classes, member, mine, fit, findings, usual)

    def describe(self, weight: float) -> dict[str, Any]:
        measures = {"fit": self.fit and round(self.fit, 3), "weight": round(weight, 3)}
        return {"source": NAME, "simulated": True, **measures, "sensors": [], "activities": []}

    def share(self, best_real_fit: float) -> float:
        """Without labels to judge by, it rests on how many of the sensors have a role."""
        if self.fit is None:
            return 0.3 + 0.4 * float(np.mean([bool(each.room or each.object) for each in self.grown.simulation.roles]))
        return float(1 / (1 + np.exp((best_real_fit - self.fit) / LEAD_SCALE)))

    def beside(self, real: list[Member], share: float) -> list[Member]:
        """Return all the joint members. An activity that no real source knows has the simulation's vote in full."""
        knowing = np.zeros(len(self.classes), dtype=np.float32)
        for member in real:
            knowing[member.columns] += member.weight
        forest = replace(self.member.forest, votes=self.member.forest.votes * (1 - knowing) / np.float32(share))
        return [*real, replace(self.member, forest=forest, weight=share)]


def _classes(given: list[str], ties: dict[str, str]) -> list[str]:
    return list(dict.fromkeys([*given, *sorted({*ties.values(), OTHER_ACTIVITY})]))
