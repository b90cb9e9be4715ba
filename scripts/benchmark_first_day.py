"""Measure the model of simulated residents on labelled homes, whose labels it gets only as answers.

    python -m scripts.benchmark_first_day answers HOME ...    the score against the number of answers
    python -m scripts.benchmark_first_day days HOME ...       errors of sleep and meals, and calibration, with no labels
    python -m scripts.benchmark_first_day corrections HOME ...    what one or two true corrections do to the score
    python -m scripts.benchmark_first_day speed               whole commands, on ten simulated days of 50 sensors

Each HOME is a folder with events.csv and activities.csv. The model is told the names of its activities.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from casas import OTHER_ACTIVITY, TimeSlices, read_home
from casas.simulation import EXAMPLE_SENSORS, EXAMPLE_ZONE, example_home
from hdatune.config import SearchOptions
from hdatune.days.summary import summarise_days
from hdatune.days.topics import topics_of
from hdatune.evaluation.questions import choose_episodes
from hdatune.kinds import load_task
from hdatune.metrics import score
from hdatune.models.candidate import TRANSFER, Candidate
from hdatune.models.home.episodes import bounds_of
from hdatune.models.predictor import Model
from hdatune.tasks.homes.answers import answered, no_answers
from hdatune.tasks.homes.minutes import MINUTE
from hdatune.tasks.homes.splits import NO_ROWS
from hdatune.tasks.task import Labels, Split
from scripts.measuring import calibration

HOME = Candidate(0, TRANSFER, "home", {"switch_cost": 0.5})
SHOWN, SEEDS, REPEATS = (0, 10, 20, 40, 80), 2, 3
WAYS = {"chosen": (False, 0.0), "random": (True, 0.0), "one in ten wrong": (False, 0.1)}


class Trial:
    """A model sees the events of one ``half`` of a home and is scored on the other, or else sees all of it."""

    def __init__(self, path: Path, half: int | None, seed: int) -> None:
        home, self.seed = read_home(path), seed
        events, slices = home.events[["timestamp", "sensor", "value"]], TimeSlices(home)
        self.truth = pd.Series(slices.activities(home), slices.starts).astype(object).fillna(OTHER_ACTIVITY)
        # A day with few activities was hardly annotated.
        by_day = self.truth.groupby(slices.starts.normalize()).agg(["nunique", "size"])
        self.days = by_day.index[(by_day["nunique"] >= 4) & (by_day["size"] == 1440)]
        middle = self.days[len(self.days) // 2]
        shown = events if half is None else events[(events["timestamp"] >= middle) == half]
        options = SearchOptions(target=shown, recognise=sorted(home.spans["activity"].unique()), seed=seed)
        kind, self.task = load_task(options)
        self.fitter = kind.fitter([], [], self.task.metric, seed, {}, self.task.simulation)
        self.whole = self.task.schema.rows(home)
        self.truth = self.truth.reindex(starts := self.whole.slices.starts, fill_value=OTHER_ACTIVITY)
        self.test = np.flatnonzero(starts.normalize().isin(self.days) & ((starts >= middle) != half))

    def fit(self, answers: pd.DataFrame | None = None, day: np.ndarray = NO_ROWS) -> Model:
        """``day`` has the minutes of a whole labelled day."""
        problem = self.task.splits[-1].problem
        names = np.full(len(problem.features), None) if answers is None else answered(answers, problem.features)
        rows = np.flatnonzero(pd.notna(names))
        names[day] = self.truth[problem.features.slices.starts[day]]
        training = np.union1d(problem.training, np.union1d(rows, day))
        problem = replace(problem, labels=Labels.of(names), training=training, answered=rows)
        self.task = replace(self.task, splits=[Split(problem)])
        self.fitter.problems.append(problem)
        return self.fitter.fit(HOME, len(self.fitter.problems) - 1)

    def score(self, model: Model) -> float:
        return 100 * score("macro_f1", self.truth.to_numpy()[self.test], model.predict(self.whole, self.test)[0])

    def curve(self, at_random: bool, wrong: float) -> Iterator[float]:
        """Each question is answered with the activity that fills most of its minutes."""
        random, minutes = np.random.default_rng(self.seed), self.task.rows
        answers, model = no_answers(minutes.slices.starts), self.fit()
        yield self.score(model)
        for before, after in pairwise(SHOWN):
            if at_random:
                asked = self._any_episodes(model, answers, after - before, random)
            else:
                asked = choose_episodes(self.task, model, answers, after - before, self.seed)[["start", "end"]]
            names = [self.truth[start : end - MINUTE].mode()[0] for start, end in asked.to_numpy()]
            names = [random.choice(model.classes[model.classes != n]) if random.random() < wrong else n for n in names]
            model = self.fit(answers := pd.concat([answers, asked.assign(activity=names)], ignore_index=True))
            yield self.score(model)

    def changes(self, has_day: bool) -> Iterator[float]:
        """Yield what it does to the score to give one or two true episodes that the model had mostly wrong."""
        random, minutes = np.random.default_rng(self.seed), self.task.rows
        truth, days = self.truth[starts := minutes.slices.starts].to_numpy(), minutes.slices.starts.normalize()
        day = np.flatnonzero(days == random.choice(self.days.intersection(days))) if has_day else NO_ROWS
        model, (firsts, stops) = self.fit(day=day), bounds_of(truth)
        right = np.add.reduceat(model.predict(minutes, np.arange(len(minutes)))[0] == truth, firsts, dtype=int)
        episodes = {"start": starts[firsts], "end": starts[stops - 1] + MINUTE, "activity": truth[firsts]}
        missed = pd.DataFrame(episodes)[(2 * right < stops - firsts) & ~np.isin(firsts, day)]
        before = self.score(model)
        for count in (1, 2, 1, 2):
            yield self.score(self.fit(missed.sample(count, random_state=random), day)) - before

    def _any_episodes(self, model: Model, answers: pd.DataFrame, count: int, random: Any) -> pd.DataFrame:
        minutes = self.task.rows
        is_open = pd.isna(answered(answers, minutes))
        firsts, stops = bounds_of(np.where(is_open, model.predict(minutes, np.arange(len(minutes)))[0], ""))
        chosen, starts = random.permutation(np.flatnonzero(is_open[firsts]))[:count], minutes.slices.starts
        return pd.DataFrame({"start": starts[firsts[chosen]], "end": starts[stops[chosen] - 1] + MINUTE})


def answers(homes: list[Path]) -> None:
    rows: list[list[Any]] = []
    for home, half, seed in ((home, half, seed) for home in homes for half in (0, 1) for seed in range(SEEDS)):
        trial = Trial(home, half, seed)
        rows += [[way, home.name, *trial.curve(*settings)] for way, settings in WAYS.items()]
    table = pd.DataFrame(rows, columns=["questions", "home", *SHOWN]).groupby(["questions", "home"]).mean()
    print(table.round(1).to_string(), table.groupby("questions").mean().round(1).to_string(), sep="\n\n")


def days(homes: list[Path]) -> None:
    outcomes = []
    for home in homes:
        trial = Trial(home, None, 0)
        minutes, truth = trial.whole, trial.truth.to_numpy()
        guess, confidence = trial.fit().predict(minutes, np.arange(len(minutes)))
        outcomes.append(pd.DataFrame({"right": guess == truth, "confidence": confidence}).iloc[trial.test])
        topics = topics_of(trial.task.simulation.names.concepts)
        told, real = (summarise_days(minutes.present(each, confidence), topics).days for each in (guess, truth))
        kept = real["day"].isin(minutes.slices.days[trial.test].astype(str))
        for measure in ("sleep_hours", "meals"):
            ours, theirs = (each.loc[kept, measure].astype(float).fillna(0) for each in (told, real))
            errors = f"mean error {(ours - theirs).abs().mean():.1f}, median {(ours - theirs).abs().median():.1f}"
            print(f"{home.name} {measure}: true {theirs.mean():.1f}, told {ours.mean():.1f}, {errors}")
        print(f"{home.name}: {outcomes[-1].mean().round(3).to_dict()}")
    pooled = pd.concat(outcomes)
    print(calibration(pooled["right"], pooled["confidence"]))


def corrections(homes: list[Path]) -> None:
    trials = (Trial(home, half, seed) for home in homes for half in (0, 1) for seed in range(SEEDS))
    rows = [(has_day, change) for trial in trials for has_day in (False, True) for change in trial.changes(has_day)]
    changes = pd.DataFrame(rows, columns=["with a labelled day", "change"]).groupby("with a labelled day")["change"]
    print(changes.agg(["size", "mean", "sem", "min", "max"]).round(2).to_string())


def speed(_: list[Path]) -> None:
    repeated = enumerate(islice(cycle(EXAMPLE_SENSORS.items()), 50))
    history, truth = example_home({f"{name}_{number}": role for number, (name, role) in repeated})
    with tempfile.TemporaryDirectory() as folder:
        history.to_csv(Path(folder, "history.csv"), index=False)
        truth.sample(20, random_state=0).to_csv(Path(folder, "answers.csv"), index=False)
        print(f"{len(history):,} events")
        for command in [
            f"search --target history.csv --timezone {EXAMPLE_ZONE} --out run --overwrite",
            "predict run history.csv --out timeline.csv",
            "ask run --out questions.csv",
            "update run --answers answers.csv",
        ] * REPEATS:
            begun = time.perf_counter()
            subprocess.run(
                [sys.executable, "-m", "hdatune", *command.split()], cwd=folder, capture_output=True, check=True
            )
            print(f"{command.split()[0]}: {time.perf_counter() - begun:.1f} s")


if __name__ == "__main__":
    measures = {each.__name__: each for each in (answers, days, corrections, speed)}
    measures[sys.argv[1]]([Path(each) for each in sys.argv[2:]])
