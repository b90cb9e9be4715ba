"""What the sensors cannot tell, as measured on simulated households that the forest has not seen."""

from itertools import combinations
from typing import Any

import numpy as np

from casas import OTHER_ACTIVITY
from casas.simulation import WISHES, minutes_active
from hdatune.models.heads.forest import Forest
from hdatune.models.home.episodes import nearness_to_change
from hdatune.models.home.simulated import KEPT_BACK, SimulatedForest, class_weights

ROWS, LEAST_CONFUSION, MOST_PAIRS, LEAST_GAIN, MOST_HELPED = 3000, 0.3, 5, 0.05, 3


def blind_spots(grown: SimulatedForest, forest: Forest, ties: dict[str, str], classes: list[str]) -> dict[str, Any]:
    """Return the pairs of activities that are ``alike``, and the ``next_sensor`` to buy.

    Two are alike if one is taken for the other in 30% of its minutes. A new sensor's state x changes the votes p to
    p · P(x | activity), and the one that raises macro-F1 most is named.
    """
    simulation, random = grown.simulation, np.random.default_rng(grown.simulation.seed)
    slices, labels = simulation.days
    truth = np.array([classes.index(ties.get(key, OTHER_ACTIVITY)) for key in labels.classes])[labels.codes]
    first, weights = round((1 - KEPT_BACK) * len(slices)), nearness_to_change(labels.codes) ** 0.5
    sizes = np.bincount(truth, weights, len(classes)) + 1e-9
    chances = (weights * (class_weights(np.array(classes), sizes, 0.5) / sizes)[truth])[first:]
    rows = first + np.sort(random.choice(len(chances), ROWS, p=chances / chances.sum()))
    shares = forest.shares(grown.features.matrix(slices, rows)) + 0.01

    def confusion(votes: np.ndarray) -> np.ndarray:
        pairs = truth[rows] * len(classes) + votes.argmax(axis=1)
        return np.bincount(pairs, minlength=len(classes) ** 2).reshape(len(classes), -1)

    def f1(counts: np.ndarray) -> np.ndarray:
        return 2 * counts.diagonal() / (counts.sum(axis=0) + counts.sum(axis=1) + 1e-9)

    before, named = confusion(shares), np.array(classes) != OTHER_ACTIVITY
    taken = before / (before.sum(axis=1, keepdims=True) + 5)
    pairs = [(max(taken[a, b], taken[b, a]), a, b) for a, b in combinations(np.flatnonzero(named), 2)]
    alike = [
        {"activities": [classes[a], classes[b]], "confusion": round(float(share), 2)}
        for share, a, b in sorted(pairs, reverse=True)[:MOST_PAIRS]
        if share >= LEAST_CONFUSION
    ]
    gains, present = {}, {(role.object, role.object or role.room) for role in simulation.roles}
    for wish, role in WISHES.items():
        if (role.object, role.object or role.room) not in present:
            state = np.isin(slices.numbers, minutes_active(simulation.lives, role, random))
            share = (np.bincount(truth, state, len(classes)) + 1) / (np.bincount(truth, minlength=len(classes)) + 50)
            gains[wish] = f1(confusion(shares * np.where(state[rows, None], share, 1 - share))) - f1(before)
    best = max(gains, key=lambda wish: gains[wish].sum(), default=None)
    helped = [] if best is None else [c for c in np.argsort(-gains[best]) if named[c] and gains[best][c] >= LEAST_GAIN]
    wanted = {"sensor": best, "helps": [classes[column] for column in helped[:MOST_HELPED]]}
    return {"alike": alike, "next_sensor": wanted if helped else None}
