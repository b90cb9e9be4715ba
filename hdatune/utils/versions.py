"""Whether another machine can run hdatune. This imports nothing that the machine might lack."""

import platform
from importlib import metadata
from typing import TypeAlias

from hdatune.errors import InputError, listing

# Other versions of these may give other digits, and so another winner.
NUMERICAL = ("numpy", "scipy", "scikit-learn", "pandas", "optuna")
OTHERS = ("ray", "fsspec", "jinja2", "joblib", "platformdirs", "pooch", "psutil", "pyarrow", "pydantic", "pyyaml")
NEEDED = (*NUMERICAL, *OTHERS, "cloudpickle", "python-calamine", "requests", "rich", "threadpoolctl", "urllib3")
# A job finds its submitter's versions in this file.
FILE = "versions.json"
REMEDY = 'On every node, run pip install -c constraints.txt ".[cluster]" in a clone of hdatune.'

Versions: TypeAlias = dict[str, str | None]


def installed() -> Versions:
    return {"Python": platform.python_version()} | {name: _version(name) for name in NEEDED}


def _version(name: str) -> str | None:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None


def compare(ours: Versions, theirs: Versions, where: str) -> list[str]:
    """Refuse what cannot work, and return a remark on any other difference. ``theirs`` may list only some."""

    def differences(names: tuple[str, ...], parts: int) -> str:
        pairs = [(name, str(theirs[name]), str(ours[name])) for name in names if name in theirs]
        differing = [each for each in pairs if each[1].split(".")[:parts] != each[2].split(".")[:parts]]
        return listing(f"{name} {there} (here {here})" for name, there, here in differing)

    if missing := [name for name, version in theirs.items() if version is None]:
        raise InputError(f"{where} lacks {listing(missing, 20)}. {REMEDY}")
    if fatal := differences(("Python", "ray"), 2):
        raise InputError(f"{where} has other versions: {fatal}. Use the same on both sides. {REMEDY}")
    other = differences(NUMERICAL, 3)
    return [f"{where} has other versions, so its scores may differ slightly: {other}."] if other else []
