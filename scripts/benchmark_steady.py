"""Play labelled homes to a `Recogniser`. Compare its minutes with `predict`, and its steady activity with the labels.

    python -m scripts.benchmark_steady HOME ...

Each HOME is a folder with events.csv and activities.csv. The model is told the names of the activities, and no label.
The first ten days are played, with a question at the end of each minute. Exit with 1 if a minute differs.
"""

import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import hdatune
from casas import OTHER_ACTIVITY, TimeSlices, read_home
from hdatune.days.topics import AWAY, SLEEP
from hdatune.metrics import score
from hdatune.runs.days import topics_in

MINUTES, ALMOST_A_MINUTE = 10 * 1440, pd.Timedelta(60_000_000 - 1, "us")


def by_minute(timeline: pd.DataFrame, starts: pd.DatetimeIndex) -> np.ndarray:
    return timeline["activity"].to_numpy(dtype=object)[timeline["start"].searchsorted(starts, "right") - 1]


def play(run: hdatune.Run, events: pd.DataFrame, starts: pd.DatetimeIndex) -> tuple[np.ndarray, np.ndarray]:
    """Return the model's own activity in each minute, and the steady one at its end."""
    recogniser, rows, own, steady = hdatune.Recogniser(run), events[["timestamp", "sensor", "value"]].to_numpy(), [], []
    stops = events["timestamp"].searchsorted(starts + ALMOST_A_MINUTE, "right")
    for start, first, stop in zip(starts, [0, *stops], stops, strict=False):
        for row in rows[first:stop]:
            recogniser.add(*row)
        steady.append(recogniser.now(start + ALMOST_A_MINUTE).activity or "")
        if len(steady) % 1440 == 0 or len(steady) == len(starts):
            own += [*by_minute(recogniser.timeline(), starts[len(own) : len(steady)])]
    return np.array(own, dtype=object), np.array(steady, dtype=object)


def measures(told: np.ndarray, truth: np.ndarray, topics: dict[str, str]) -> dict[str, float]:
    changes, days, is_labelled = np.flatnonzero(told[1:] != told[:-1]), len(told) / 1440, pd.notna(truth)
    found = {
        "changes a day": len(changes) / days,
        "one-minute states a day": (np.diff(changes) == 1).sum() / days,
        "unknown, %": 100 * np.isin(told, ["", hdatune.NO_EVIDENCE]).mean(),
    }
    told, truth = told[is_labelled], truth[is_labelled]
    found |= {"right, %": 100 * (told == truth).mean(), "macro-F1": 100 * score("macro_f1", truth, told)}
    for topic in (SLEEP, AWAY):
        names = [name for name in topics if topics[name] == topic]
        found[f"{topic} wrong, minutes a day"] = 1440 * (np.isin(told, names) != np.isin(truth, names)).mean()
    return found


def main(folders: list[Path]) -> None:
    rows, compared, different = {}, 0, 0
    for folder in folders:
        home, log = read_home(folder), folder / "events.csv"
        slices, names = TimeSlices(home), sorted(set(home.spans["activity"]) - {OTHER_ACTIVITY})
        starts, truth = slices.starts[:MINUTES], np.asarray(slices.activities(home), dtype=object)[:MINUTES]
        with tempfile.TemporaryDirectory() as out:
            run = hdatune.search(target=log, recognise=names, causal=True, out=out, executor="inline", progress=False)
            (own, steady), predicted = play(run, home.events, starts), run.predict(log)
        compared, different = compared + len(own), different + (own != by_minute(predicted, starts)).sum()
        for name, told in (("model", own), ("steady", steady)):
            rows[folder.name, name] = measures(told, truth, topics_in(run.result, predicted))
    table = pd.DataFrame(rows).T
    print(table.round(1).to_string(), table.groupby(level=1).mean().T.round(1).to_string(), sep="\n\nMeans:\n")
    print(f"\n{different:,} of {compared:,} minutes differ from what predict gives.")
    sys.exit(int(different > 0))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main([*map(Path, sys.argv[1:])])
