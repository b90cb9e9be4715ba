"""The commands that repeat a run."""

import shlex
from typing import Any

from hdatune.config import SearchOptions

FOLDER = "repeated-run"


def commands(settings: dict[str, Any]) -> list[str]:
    """A search that was extended takes a `resume` for each extension."""
    totals: list[int | None] = [*settings["earlier_candidates"], settings["candidates"]]
    first, later = totals[0], totals[1:]
    declared = SearchOptions.declared()
    given = {name: value for name, value in SearchOptions.in_settings(settings).items() if declared[name].is_stored}
    changed = {
        name: value for name, value in given.items() if value != declared[name].stored(declared[name].field.default)
    }
    options = changed | {"seed": settings["seed"], "candidates": first} | settings["comparing"] | {"out": FOLDER}
    words = [word for name, value in options.items() for word in _words(declared[name].flag, value)]
    return [shlex.join(["hdatune", "search", *words]), *(f"hdatune resume {FOLDER} --candidates {n:d}" for n in later)]


def _words(flag: str, value: Any) -> list[str]:
    if isinstance(value, list):
        return [word for each in value for word in _words(flag, each)]
    if value is None or isinstance(value, bool):
        return [flag] * bool(value)
    return [flag, str(value)]
