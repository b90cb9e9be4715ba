"""Labels that stand in rows of their own, as in Orange4Home, or that number each resident's task."""

import re

import numpy as np
import pandas as pd

from casas.arrays import categorical_of
from casas.cleaning.spans import Annotation, annotate_from_bounds
from casas.errors import Faults

MARKER = re.compile(r"(?:(start|begin)|stop|end) ?: ?(.+)", re.IGNORECASE)
SECOND = np.timedelta64(1, "s")
LONGEST_PAUSE = np.timedelta64(1, "h")


def as_markers(rows: pd.DataFrame) -> pd.DataFrame:
    """Move a value such as START:Kitchen|Cooking, as Orange4Home has, to the column ``marker``. Its row is no event."""
    values = rows["value"].cat
    texts = values.categories
    is_marker = np.array(texts.str.fullmatch(MARKER.pattern, case=False), dtype=bool)[values.codes]
    share = (
        pd.Series(is_marker).groupby(rows["sensor"].cat.codes.to_numpy()).transform("mean") if is_marker.any() else 0
    )
    if not (is_marker := is_marker & np.asarray(share > 0.5)).any():
        return rows
    blank = len(texts)
    return rows.assign(
        marker=categorical_of([*texts, ""], np.where(is_marker, values.codes, blank)),
        value=categorical_of([*texts, ""], np.where(is_marker, blank, values.codes)),
    )


def annotate_from_markers(rows: pd.DataFrame, faults: Faults) -> Annotation:
    marked, begun, pairs, lone = rows[rows["marker"] != ""], dict[str, int](), [], []
    for row, text in enumerate(marked["marker"]):
        starts, name = MARKER.fullmatch(text).groups()  # type: ignore[union-attr]
        if starts:
            lone += [begun[name]] if name in begun else []
            begun[name] = row
        elif name in begun:
            pairs += [(begun.pop(name), name), (row, name)]
        else:
            lone.append(row)
    faults.add(
        "starts without a stop, or stops without a start, skipped", marked["line"].iloc[[*lone, *begun.values()]]
    )
    bounds = marked[["line", "timestamp"]].iloc[[row for row, _ in pairs]]
    bounds = bounds.assign(label=pd.array([name for _, name in pairs], dtype="str")).reset_index(drop=True)
    return annotate_from_bounds(rows, bounds, faults)


def annotate_from_tasks(rows: pd.DataFrame, faults: Faults) -> Annotation:
    """The residents' spans overlap, so an event takes the task of the first resident who caused it."""
    annotation = annotate_from_bounds(rows, _task_bounds(rows), faults)
    activity = annotation.activity
    own = activity.categories.get_indexer(pd.Series([next(iter(_task_names(each)), None) for each in rows["tasks"]]))
    codes = np.where(own >= 0, own, activity.codes)
    return annotation._replace(activity=pd.Categorical.from_codes(codes, dtype=activity.dtype))


def _task_names(tasks: str) -> list[str]:
    """Turn "1 4 2 3" into an activity for each of the two residents."""
    numbers = tasks.split()
    return [f"resident {resident} task {task}" for resident, task in zip(numbers[::2], numbers[1::2], strict=True)]


def _task_bounds(rows: pd.DataFrame) -> pd.DataFrame:
    """A task lasts from a resident's first event in it until a second after the last, or until the next task starts."""
    own = (
        rows[["line", "timestamp"]]
        .assign(label=[_task_names(each) for each in rows["tasks"]])
        .explode("label")
        .dropna()
    )
    bounds = []
    for _, events in own.groupby(own["label"].str.extract(r"(\d+)", expand=False).to_numpy()):
        begins = (events["label"] != events["label"].shift()) | (events["timestamp"].diff() > LONGEST_PAUSE)
        firsts, lasts = events[begins.to_numpy()], events[np.append(begins.to_numpy()[1:], True)]
        ends, following = (each["timestamp"].reset_index(drop=True) for each in (lasts, firsts))
        ends = (ends + SECOND).mask(following.shift(-1) < ends + SECOND, following.shift(-1))
        pair = firsts.reset_index(drop=True), lasts.reset_index(drop=True).assign(timestamp=ends)
        bounds.append(pd.concat(pair).sort_index(kind="stable"))
    return pd.concat(bounds or [own], ignore_index=True).astype({"label": "str"})
