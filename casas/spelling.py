"""Names that look like slips of the pen. They stay as written, but the user is told."""

import re
import unicodedata

import pandas as pd

from casas.errors import Faults


def note_lookalikes(names: pd.Series, lines: pd.Series, faults: Faults) -> None:
    counts = names.value_counts()
    commonest: dict[str, str] = {}
    for name in counts.index[counts > 0]:
        folded = re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFKC", name).casefold()).rstrip(".")
        if (usual := commonest.setdefault(folded, name)) != name:
            faults.add(f"{name!r} looks like {usual!r}, but is kept apart", lines[names == name])
