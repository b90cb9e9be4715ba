"""Names and labels as people write them, and the folds under which two spellings count as one.

The folds differ in strictness on purpose: the fewer names a mistake could confuse, the more is ignored.

================  ==========================================  =========================================
Function          What does not count                         Where it is used
================  ==========================================  =========================================
`tidy_name`       surrounding space, how an accent is stored  names as they are kept
`fold_name`       also case, width, and spaces or `_`         a table's header, labels
`loose_name`      also a final `.0` or full stop              matching the names that a user gives
`_lookalike_key`  as `fold_name`, with `-` and final stops    warnings only
`heading_key`     case, and all but letters and digits        a log's header, whose few names are known
================  ==========================================  =========================================
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import pandas as pd

from casas.errors import Faults


def tidy_name(text: str) -> str:
    """macOS stores é as two characters, and other systems as one."""
    return unicodedata.normalize("NFC", text.rstrip("\0").strip())


def _caseless(name: str) -> str:
    """Also with one form for characters that differ only in look, such as wide letters and ligatures."""
    return unicodedata.normalize("NFKC", name).casefold()


def fold_name(name: object) -> str:
    return " ".join(_caseless(str(name)).replace("_", " ").split())


def loose_name(name: str) -> str:
    """pandas adds ".0" to whole numbers once one is missing."""
    return re.sub(r"^(-?\d+)\.0$|\.$", r"\1", fold_name(name))


def _lookalike_key(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", _caseless(name)).rstrip(".")


def heading_key(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def find_names(wanted: Iterable[str], known: Sequence[str]) -> list[str | None]:
    """Match each name exactly, or else the only one that differs in no more than case and spacing."""
    exact = set(known)
    keys = pd.Series({name: loose_name(name) for name in exact}, dtype=object).drop_duplicates(keep=False)
    loose = {key: name for name, key in keys.items()}
    return [name if name in exact else loose.get(loose_name(name)) for name in wanted]


def note_lookalikes(names: pd.Series, lines: pd.Series, faults: Faults) -> None:
    """Tell of names that look like slips of the pen. They stay as written."""
    counts = names.value_counts()
    commonest: dict[str, str] = {}
    for name in counts.index[counts > 0]:
        if (usual := commonest.setdefault(_lookalike_key(name), name)) != name:
            faults.add(f"{name!r} looks like {usual!r}, but is kept apart", lines[names == name])
