"""The commands that repeat a run."""

import shlex
from typing import Any

# With the default of each, where that is not empty.
OPTIONS: dict[str, Any] = {
    **dict.fromkeys(["task", "source", "target", "data_dir", "activities", "mapping", "timezone", "source_timezone"]),
    "label_column": ["label"],
    **dict.fromkeys(["id_column", "category", "dates", "decimal", "test_fraction", "labelled_days", "causal"]),
    "space": "default",
    **dict.fromkeys(["method", "candidates", "time_limit", "average", "metric", "encoder", "seed"]),
}
FOLDER = "repeated-run"


def commands(settings: dict[str, Any]) -> list[str]:
    """A search that was extended takes a `resume` for each extension."""
    totals: list[int | None] = [*settings["earlier_candidates"], settings["candidates"]]
    first, later = totals[0], totals[1:]
    given = {name: settings[name] for name, default in OPTIONS.items() if settings[name] != default}
    options = given | {"candidates": first} | settings["comparing"] | {"out": FOLDER}
    words = [word for name, value in options.items() for word in _words(f"--{name.replace('_', '-')}", value)]
    return [shlex.join(["hdatune", "search", *words]), *(f"hdatune resume {FOLDER} --candidates {n:d}" for n in later)]


def _words(flag: str, value: Any) -> list[str]:
    if isinstance(value, list):
        return [word for each in value for word in _words(flag, each)]
    if value is None or isinstance(value, bool):
        return [flag] * bool(value)
    return [flag, str(value)]
