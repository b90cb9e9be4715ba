"""When too little of a file can be read to go on with."""

from itertools import islice

import numpy as np
import pandas as pd

from casas.errors import LogError
from casas.fileio.files import File, open_text

TIME_ADVICE = "Write times as 2011-06-15 00:06:32, year first."


def check_text(file: File) -> None:
    """Another encoding or a binary file is the likelier cause of an unknown form, and has its own message."""
    with open_text(file) as text:
        text.read(1000)


def are_most(lacking: pd.Series | np.ndarray) -> bool:
    count = int(lacking.sum())
    return 0 < count == len(lacking) or count > max(len(lacking) / 2, 5)


def most_lack(what: str, lines: pd.Series, file: File, remedy: str) -> LogError:
    number = lines.iloc[len(lines) // 2]
    with open_text(file) as text:
        example = next(islice(text, number - 1, None)).strip()[:100]
    return LogError(f"Most lines of {file} lack {what}, such as line {number}: {example!r}. {remedy}")
