"""The values that the shell offers for an option. Nothing heavy is imported, so that a tab is answered at once."""

from collections.abc import Callable
from pathlib import Path


def one_of(*values: str) -> Callable[[], list[str]]:
    return lambda: list(values)


def method_names() -> list[str]:
    """Each method has a default space of its name."""
    return sorted(file.stem for file in (Path(__file__).parents[2] / "searchspaces" / "default").glob("*.yaml"))
