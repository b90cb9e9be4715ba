"""What matters of a split's records, in memory that does not grow with their number."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain

from hdatune.models.average import MOST_MEMBERS
from hdatune.models.candidate import FAILED, OK, SHUFFLED_SOURCE, Trial, ranked


class Leaderboard:
    """``roles`` counts the records in each role, and ``controls`` has the ids of the shuffled-source ones."""

    def __init__(self, records: Iterable[Trial]) -> None:
        self.roles: Counter[str] = Counter()
        self.failures = 0
        self.controls: set[int] = set()
        self._firsts: dict[tuple[str, str], Trial] = {}
        self._best: dict[str, list[Trial]] = {}
        for record in records:
            self.add(record)

    def add(self, record: Trial) -> None:
        self.roles[record.role] += 1
        self.failures += record.status == FAILED
        if record.role == SHUFFLED_SOURCE:
            self.controls.add(record.id)
            if record.status != FAILED:
                return
        key = (record.method, record.status)
        self._firsts[key] = min(self._firsts.get(key, record), record, key=lambda each: each.id)
        if record.status == OK:
            self._best[record.method] = ranked([*self._best.get(record.method, []), record])[:MOST_MEMBERS]

    @property
    def notable(self) -> list[Trial]:
        """Each method's best few records, and its first of each status, in the order of ids."""
        by_id = {record.id: record for record in [*self._firsts.values(), *chain(*self._best.values())]}
        return [by_id[id_] for id_ in sorted(by_id)]

    @property
    def n_candidates(self) -> int:
        return self.roles.total() - self.roles[SHUFFLED_SOURCE]
