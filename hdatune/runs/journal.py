"""The journal of trials, candidates.jsonl. A damaged line is passed over, so its candidate runs again."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from hdatune.models.candidate import OK, Trial, ranked

_LAST_FIELD = "elapsed_seconds"


@dataclass(frozen=True)
class Records:
    """Some trials as the journal's lines, with the ``best`` and the ``mean_seconds`` of those that finished.

    A worker writes them. Whoever needs no more than that passes them on unread, at almost no cost for each trial.
    """

    lines: bytes
    count: int
    best: Trial | None
    mean_seconds: float | None

    @classmethod
    def of(cls, trials: Iterable[Trial]) -> "Records":
        if isinstance(trials, Records):
            return trials
        trials = list(trials)
        seconds = [trial.seconds for trial in trials if trial.status == OK]
        lines, best = "".join(map(_line, trials)).encode(), next(iter(ranked(trials)), None)
        return cls(lines, len(trials), best, sum(seconds) / len(seconds) if seconds else None)

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[Trial]:
        return (Trial(**json.loads(line)) for line in self.lines.splitlines())

    def recorded_after(self, elapsed_seconds: float) -> "Records":
        """Stamp trials that have no ``elapsed_seconds`` yet."""
        ends = (f'"{_LAST_FIELD}": {each}}}\n'.encode() for each in (0.0, float(elapsed_seconds)))
        return replace(self, lines=self.lines.replace(next(ends), next(ends)))


def _line(trial: Trial) -> str:
    fields = dict(vars(trial))
    fields[_LAST_FIELD] = fields.pop(_LAST_FIELD)
    return json.dumps(fields, allow_nan=False) + "\n"


def append(path: Path, trials: Iterable[Trial]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(Records.of(trials).lines)


def _entries(path: Path) -> Iterator[tuple[int, Trial]]:
    """Yield the first trial of each id, with the offset of its line."""
    if not path.exists():
        return
    offset, seen = 0, set()
    with path.open("rb") as file:
        for line in file:
            try:
                trial = Trial(**json.loads(line))
                if trial.id not in seen:
                    seen.add(trial.id)
                    yield offset, trial
            except (TypeError, ValueError):
                pass
            offset += len(line)


def read(path: Path) -> Iterator[Trial]:
    return (trial for _, trial in _entries(path))


def write_sorted(path: Path, destination: Path, without_id: int | None = None) -> None:
    """Copy the whole lines in the order of ids, which is the same on any number of workers."""
    offsets = {trial.id: offset for offset, trial in _entries(path) if trial.id != without_id}
    destination.parent.mkdir(parents=True, exist_ok=True)
    destination.write_bytes(b"")
    if offsets:
        with path.open("rb") as file, destination.open("ab") as copy:
            for id_ in sorted(offsets):
                file.seek(offsets[id_])
                copy.write(file.readline().rstrip() + b"\n")
