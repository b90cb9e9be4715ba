"""What matters of a split's trials, in memory that does not grow with their number."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain

from hdatune.config import MOST_MEMBERS
from hdatune.models.candidate import FAILED, OK, SHUFFLED_SOURCE, Trial, ranked


class Leaderboard:
    """``roles`` counts the trials in each role, and ``controls`` has the ids of the shuffled-source ones."""

    def __init__(self, trials: Iterable[Trial]) -> None:
        self.roles: Counter[str] = Counter()
        self.failures = 0
        self.controls: set[int] = set()
        self._firsts: dict[tuple[str, str], Trial] = {}
        self._best: dict[str, list[Trial]] = {}
        for trial in trials:
            self.add(trial)

    def add(self, trial: Trial) -> None:
        self.roles[trial.role] += 1
        self.failures += trial.status == FAILED
        if trial.role == SHUFFLED_SOURCE:
            self.controls.add(trial.id)
            if trial.status != FAILED:
                return
        key = (trial.method, trial.status)
        self._firsts[key] = min(self._firsts.get(key, trial), trial, key=lambda each: each.id)
        if trial.status == OK:
            rivals = {each.id: each for each in [*self._best.get(trial.method, []), trial]}.values()
            self._best[trial.method] = [ranked(rivals)[0], *ranked(rivals, finely=False)[:MOST_MEMBERS]]

    @property
    def notable(self) -> list[Trial]:
        """Each method's best few trials, and its first of each status, in the order of ids."""
        by_id = {trial.id: trial for trial in [*self._firsts.values(), *chain(*self._best.values())]}
        return [by_id[id_] for id_ in sorted(by_id)]

    @property
    def n_candidates(self) -> int:
        return self.roles.total() - self.roles[SHUFFLED_SOURCE]
