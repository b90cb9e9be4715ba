"""What can be wrong with a log."""

from collections.abc import Iterable


class LogError(ValueError):
    """A log that cannot be read. The message gives the cause and the remedy."""


def fault(what: str, line_numbers: Iterable[int]) -> list[str]:
    """Describe a fault that was repaired or skipped, with its count and first lines; nothing if it never occurred."""
    lines = sorted(line_numbers)
    if not lines:
        return []
    shown = ", ".join(map(str, lines[:5])) + (", ..." if len(lines) > 5 else "")
    return [f"{what}: {len(lines):,} (line{'s' * (len(lines) > 1)} {shown})"]
