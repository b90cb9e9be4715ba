"""Finding a run's own methods again. Its settings alone never make anything run."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

from hdatune.config import ResumeOptions
from hdatune.errors import InputError, listing
from hdatune.models.own.finding import find_method, find_methods, installed_methods, method_called
from hdatune.models.own.method import OwnMethod
from hdatune.runs.layout import OWN_METHODS
from hdatune.utils.options import as_list


def describe_own_methods(methods: dict[str, OwnMethod]) -> dict[str, Any]:
    return {OWN_METHODS: {name: method.origin for name, method in methods.items()}} if methods else {}


def restore_own_methods(settings: dict[str, Any], resumed: ResumeOptions) -> dict[str, OwnMethod]:
    """Take each from those that are named again, or with ``trust`` import it by the name that the search had."""
    given, restored = find_methods(as_list(resumed.method)), {}
    planned = {each["method"] for each in settings["plan"]}
    for name, origin in settings.get(OWN_METHODS, {}).items():
        method = method_called(name, given)
        if method is not None:
            del given[method.name]
        elif origin["reference"] is None:
            raise InputError(
                f"The method {name} came from a notebook or a script, or was an instance, so it cannot be imported. "
                "Pass it again, as in hdatune.resume(run, method=...)."
            )
        elif not resumed.trust:
            raise InputError(
                f"The search in {resumed.run} runs the code of {name}, which is not hdatune's. "
                "If you trust the run's author, add --trust, or name that method again with --method."
            )
        elif ":" not in origin["reference"] and origin["reference"] not in installed_methods():
            raise InputError(f"No installed package registers the method {origin['reference']}. Install it again.")
        else:
            folder = Path(origin["folder"] or "")
            method = find_method(origin["reference"], name, folder if folder.is_dir() else None)
        assert isinstance(method, OwnMethod)
        restored[name] = replace(method, name=name, origin=_continued(name, method.origin, origin))
    if strangers := [name for name in given if name not in planned]:
        raise InputError(
            f"The search in {resumed.run} has no method {listing(strangers)}. A new one needs a new search."
        )
    return restored


def is_trusted(settings: dict[str, Any] | None, resumed: ResumeOptions) -> bool:
    """Whether the user has vouched for all the code of a run."""
    if resumed.trust or not (names := (settings or {}).get(OWN_METHODS)):
        return resumed.trust
    given = find_methods(as_list(resumed.method))
    return all(isinstance(method_called(name, given), OwnMethod) for name in names)


def _continued(name: str, now: dict[str, Any], then: dict[str, Any]) -> dict[str, Any]:
    """Return the origin that the run has from now on, which remembers each later version of the code."""
    if changed := [f"{key}={old}" for key, old in then["settings"].items() if now["settings"].get(key) != old]:
        raise InputError(
            f"The search ran {name} with {listing(changed)}, which it no longer has, so the scores would not be of "
            "one method. Restore that, or start a new search."
        )
    later = then.get("later_checksums", [])
    if now["checksum"] == (later[-1] if later else then["checksum"]):
        return then
    warnings.warn(
        f"The code of {name} has changed since the search began. The candidates that ran before keep their scores.",
        stacklevel=2,
    )
    return then | {"later_checksums": [*later, now["checksum"]]}


def notes_on_changes(methods: dict[str, OwnMethod]) -> list[str]:
    changed = [name for name, method in methods.items() if method.origin.get("later_checksums")]
    note = f"The code of {listing(changed)} changed during this search, so its scores are not all of one version."
    return [note] * bool(changed)
