"""What can be wrong with a log."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

LINES_SHOWN = 5


class LogError(ValueError):
    """A file or an option that cannot be read as it is.

    The message names the cause and what to do about it, and is fit to show to a user. It is a kind of `ValueError`.
    """


@dataclass
class Faults:
    """Collects what was repaired or skipped. ``file`` is named in each sentence, unless it is empty."""

    file: str = ""
    sentences: list[str] = field(default_factory=list)

    def add(self, what: str, line_numbers: Sequence[int] | np.ndarray | pd.Series) -> None:
        """Note a fault with its count and first lines, if it occurred."""
        lines = np.unique(np.asarray(line_numbers, dtype=np.int64))
        if len(lines):
            shown = ", ".join(map(str, lines[:LINES_SHOWN])) + (", ..." if len(lines) > LINES_SHOWN else "")
            place = f"{self.file}, " if self.file else ""
            self.sentences.append(f"{what}: {len(lines):,} ({place}line{'s' * (len(lines) > 1)} {shown})")
