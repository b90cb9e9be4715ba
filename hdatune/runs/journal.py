"""The journal of trials, candidates.jsonl. A damaged line is passed over, so its candidate runs again."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from hdatune.models.candidate import Trial


def append(path: Path, trials: Iterable[Trial]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.write("".join(json.dumps(vars(trial), allow_nan=False) + "\n" for trial in trials))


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
