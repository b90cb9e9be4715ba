"""Names and labels as people write them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import pandas as pd

from casas.errors import Faults


def fold_name(name: object) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(name)).replace("_", " ").split()).casefold()


def loose_name(name: str) -> str:
    """Also without a final ".0", which pandas adds to whole numbers once one is missing, or a full stop."""
    return re.sub(r"^(-?\d+)\.0$|\.$", r"\1", fold_name(name))


def find_names(wanted: Iterable[str], known: Sequence[str]) -> list[str | None]:
    """Match each name exactly, or else the only one that differs in no more than case and spacing."""
    exact = set(known)
    keys = pd.Series({name: loose_name(name) for name in exact}, dtype=object).drop_duplicates(keep=False)
    loose = {key: name for name, key in keys.items()}
    return [name if name in exact else loose.get(loose_name(name)) for name in wanted]


def tidy_name(text: str) -> str:
    """macOS stores é as two characters, and other systems as one."""
    return unicodedata.normalize("NFC", text.rstrip("\0").strip())


def note_lookalikes(names: pd.Series, lines: pd.Series, faults: Faults) -> None:
    counts = names.value_counts()
    commonest: dict[str, str] = {}
    for name in counts.index[counts > 0]:
        folded = re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFKC", name).casefold()).rstrip(".")
        if (usual := commonest.setdefault(folded, name)) != name:
            faults.add(f"{name!r} looks like {usual!r}, but is kept apart", lines[names == name])
