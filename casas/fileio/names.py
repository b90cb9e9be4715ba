"""Names and labels as people write them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import pandas as pd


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
