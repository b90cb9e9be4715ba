"""What the sensors cannot tell, as measured on simulated households that the forest has not seen."""

from itertools import combinations
from typing import Any

import numpy as np

from casas import OTHER_ACTIVITY
from casas.simulation import WISHES, minutes_active
from hdatune.models.home.episodes import nearness_to_change
from hdatune.models.home.simulated import KEPT_BACK, SimulatedForest

ROWS, LEAST_CONFUSION, MOST_PAIRS, LEAST_GAIN, MOST_HELPED = 3000, 0.3, 5, 0.05, 3
# An activity whose F1 is below this even on simulated days would be mostly invented.
LEAST_F1 = 0.5
# One that the model has told so far stays down to this, since an automation may rest on it.
LEAST_FAMILIAR_F1 = 0.2


class Rehearsal:
    """The forest's votes, under some ``ties``, for a sample of those households' minutes."""

    def __init__(self, grown: SimulatedForest) -> None:
        self.grown, (slices, self._labels) = grown, grown.simulation.days
        codes, first = self._labels.codes, round((1 - KEPT_BACK) * len(slices))
        weights = nearness_to_change(codes) ** 0.5
        chances = (weights * np.bincount(codes, weights)[codes] ** -0.3)[first:]
        random = np.random.default_rng(grown.simulation.seed)
        self._rows = first + np.sort(random.choice(len(chances), ROWS, p=chances / chances.sum()))
        self._leaves = np.array(list(grown.forest.leaves(grown.features.matrix(slices, self._rows))))

    def _outcome(self, ties: dict[str, str], classes: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """Return the class of every simulated minute, and the votes for the sample."""
        columns = np.array([classes.index(ties.get(key, OTHER_ACTIVITY)) for key in self._labels.classes])
        return columns[self._labels.codes], self.grown.named(ties, classes).votes[self._leaves].mean(axis=0) + 0.01

    def _confusion(self, truth: np.ndarray, votes: np.ndarray) -> np.ndarray:
        size = votes.shape[1]
        return np.bincount(truth[self._rows] * size + votes.argmax(axis=1), minlength=size**2).reshape(size, size)

    def untold(self, given: list[str]) -> list[str]:
        """Return the plain names that the sensors tell too little of. The worst goes first, which may save another."""
        names, watched = self.grown.simulation.names, {role.object for role in self.grown.simulation.roles}
        unseen = {each.name for each in names.habits.activities.values() if each.needs and not watched & {*each.needs}}
        dropped = sorted(unseen - {*given, ""}) * names.is_plain
        while names.is_plain:
            ties = names.ties(given, dropped)
            classes = sorted({*ties.values(), OTHER_ACTIVITY})
            scores = dict(zip(classes, _f1(self._confusion(*self._outcome(ties, classes))), strict=True))
            least = dict.fromkeys(names.familiar, LEAST_FAMILIAR_F1) | dict.fromkeys([*given, OTHER_ACTIVITY], 0)
            weak = [name for name in classes if scores[name] < least.get(name, LEAST_F1)]
            if not weak or len(classes) < 4:
                break
            dropped.append(min(weak, key=scores.__getitem__))
        return dropped

    def alike(self, ties: dict[str, str], classes: list[str]) -> list[dict[str, Any]]:
        """Two activities are alike if one is taken for the other in 30% of its minutes."""
        counts = self._confusion(*self._outcome(ties, classes))
        taken, named = counts / (counts.sum(axis=1, keepdims=True) + 5), np.array(classes) != OTHER_ACTIVITY
        pairs = [(max(taken[a, b], taken[b, a]), a, b) for a, b in combinations(np.flatnonzero(named), 2)]
        return [
            {"activities": [classes[a], classes[b]], "confusion": round(float(share), 2)}
            for share, a, b in sorted(pairs, reverse=True)[:MOST_PAIRS]
            if share >= LEAST_CONFUSION
        ]

    def next_sensor(self, ties: dict[str, str], classes: list[str]) -> dict[str, Any] | None:
        """A new sensor's state x changes the votes p to p · P(x | activity). Name the one that raises macro-F1 most."""
        simulation, (truth, votes) = self.grown.simulation, self._outcome(ties, classes)
        random, before = np.random.default_rng(simulation.seed), _f1(self._confusion(truth, votes))
        gains, present = {}, {role.object or role.room for role in simulation.roles}
        for wish, role in WISHES.items():
            if (role.object or role.room) not in present:
                is_on = np.isin(simulation.days[0].numbers, minutes_active(simulation.lives, role, random))
                share = (np.bincount(truth, is_on, len(classes)) + 1) / (np.bincount(truth, None, len(classes)) + 50)
                likelihood = np.where(is_on[self._rows, None], share, 1 - share)
                gains[wish] = _f1(self._confusion(truth, votes * likelihood)) - before
        if not gains:
            return None
        best = max(gains, key=lambda wish: gains[wish].sum())
        helped = [classes[column] for column in np.argsort(-gains[best]) if gains[best][column] >= LEAST_GAIN]
        helped = [name for name in helped if name != OTHER_ACTIVITY]
        return {"sensor": best, "helps": helped[:MOST_HELPED]} if helped else None


def _f1(counts: np.ndarray) -> np.ndarray:
    return 2 * counts.diagonal() / (counts.sum(axis=0) + counts.sum(axis=1) + 1e-9)
