"""What the answers of homes and of tables share. They are a frame whose last column has the label, or is empty."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from casas.fileio import loose_name
from hdatune.errors import InputError
from hdatune.tasks.reading import existing_file

# What `write_csv` puts before text that a spreadsheet would take for a formula.
GUARD = re.compile(r"^'(?=\s*[-=+@＝＋－＠])")


def answers_input(data: Any) -> Path | pd.DataFrame:
    if isinstance(data, str | os.PathLike):
        return existing_file(Path(data), "file of answers")
    if not isinstance(data, pd.DataFrame):
        raise InputError(f"The answers must be a path or a data frame, not {type(data).__name__}.")
    return data


def name_of(data: Path | pd.DataFrame) -> str:
    return "The data frame of answers" if isinstance(data, pd.DataFrame) else str(data)


def spelt_as(names: Iterable[str], known: Iterable[str]) -> Any:
    """Give each name the spelling of the first known or earlier one that differs only in case and separators."""

    def key(name: str) -> str:
        return re.sub(r"(?<=\D)[ -]+|[ -]+(?=\D)", "", loose_name(name))

    exact = dict.fromkeys(known)
    usual = {key(name): name for name in reversed(exact)}
    plain = (name if name in exact else GUARD.sub("", name) for name in names)
    return pd.array([name if name in exact or not name else usual.setdefault(key(name), name) for name in plain], "str")


def joined_answers(*parts: pd.DataFrame | None) -> pd.DataFrame:
    """Keep each answer once, where it was last given, since a later one overrides an earlier one."""
    return pd.concat(parts).drop_duplicates(keep="last", ignore_index=True)


def filled(answers: pd.DataFrame) -> pd.DataFrame:
    return answers[answers.iloc[:, -1] != ""]


def lacking(answers: pd.DataFrame, among: pd.DataFrame | None) -> pd.DataFrame:
    """Return the filled answers that are not ``among`` others."""
    given, known = filled(answers), set() if among is None else set(among.itertuples(index=False, name=None))
    return given.loc[[row not in known for row in given.itertuples(index=False, name=None)]]
