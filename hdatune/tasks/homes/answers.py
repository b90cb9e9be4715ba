"""A home's answers: spans of which each labels its own minutes alone. An empty activity means "I don't know"."""

import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from casas import OTHER_ACTIVITY
from casas.cleaning import instants
from casas.readers import read_answer_spans
from hdatune.config import SearchOptions
from hdatune.tasks.answers import answers_input, joined_answers, name_of, spelt_as
from hdatune.tasks.homes.minutes import MINUTE, Minutes
from hdatune.tasks.reading import reading_files
from hdatune.utils.options import as_list


def read_answers(data: Any, minutes: Minutes, options: SearchOptions, known: Iterable[str] = ()) -> pd.DataFrame:
    """Return start, end and activity, of which later rows override earlier ones.

    A name takes the spelling of one that is ``known``, or that --recognise or an earlier answer has.
    """
    return answers_at(data, minutes.slices.starts, options, known)


def answers_at(data: Any, times: pd.DatetimeIndex, options: SearchOptions, known: Iterable[str] = ()) -> pd.DataFrame:
    """As `read_answers`, for a log of which only the ``times`` are known."""
    if data is None:
        return no_answers(times)
    given: Path | pd.DataFrame = answers_input(data)
    with reading_files(options.encoding):
        answers, faults = read_answer_spans(given, times, options.dates)
    for fault in faults:
        warnings.warn(f"{name_of(given)}: {fault}.", stacklevel=2)
    names = spelt_as(answers["activity"], [*as_list(options.recognise), *known, OTHER_ACTIVITY])
    return joined_answers(answers.assign(activity=names))


def no_answers(times: pd.DatetimeIndex) -> pd.DataFrame:
    return pd.DataFrame({"start": times[:0], "end": times[:0], "activity": pd.array([], dtype="str")})


def warn_of_outside(answers: pd.DataFrame, times: pd.DatetimeIndex) -> None:
    filled = answers[answers["activity"] != ""]
    outside = filled[(filled["end"] <= times[0]) | (filled["start"] >= times[-1] + MINUTE)]
    if len(outside):
        which = "All the answers lie" if len(outside) == len(filled) else f"Of the answers, {len(outside):,} lie"
        warnings.warn(
            f"{which} outside the log ({times[0]:%Y-%m-%d %H:%M} to {times[-1]:%Y-%m-%d %H:%M}), such as that of "
            f"{outside['start'].iloc[0]:%Y-%m-%d %H:%M}, and teach nothing yet. Check their dates, or add the events "
            "of those days with `hdatune update --events`.",
            stacklevel=2,
        )


def answered(answers: pd.DataFrame, minutes: Minutes) -> np.ndarray:
    """Return the answered activity of each minute, or None."""
    times, names = instants(minutes.slices.starts), np.full(len(minutes), None, dtype=object)
    firsts, stops = (times.searchsorted(instants(answers[bound])) for bound in ("start", "end"))
    for first, stop, name in zip(firsts, stops, answers["activity"], strict=True):
        if name:
            names[first:stop] = name
    return names
