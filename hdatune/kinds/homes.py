"""Homes: each minute is an example, and is much like its neighbours."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from casas import Home
from casas.readers import is_stored_home
from casas.simulation import Role
from hdatune.config import SearchOptions
from hdatune.errors import listing
from hdatune.evaluation.finalists import Finalists
from hdatune.evaluation.next_labels import suggest_days
from hdatune.evaluation.predictions import Predictions
from hdatune.evaluation.questions import choose_episodes
from hdatune.evaluation.timelines import timelines
from hdatune.kinds.base import Kind
from hdatune.methods.domain import UNLABELLED
from hdatune.models.costs import Size
from hdatune.models.fitters.homes import HomeFitter
from hdatune.models.home.predictor import HomePredictor
from hdatune.models.home.sample import TABLE_ROWS, UNLABELLED_ROWS
from hdatune.models.method import HomeMethod, Method
from hdatune.models.predictor import Model
from hdatune.tasks.answers import joined_answers, spelt_as
from hdatune.tasks.datasets.catalogue import find_homes
from hdatune.tasks.homes.answers import answers_at, no_answers, warn_of_outside
from hdatune.tasks.homes.identity import home_fingerprints
from hdatune.tasks.homes.minutes import Minutes
from hdatune.tasks.homes.opening import already_open, as_log, open_home
from hdatune.tasks.homes.schema import HomeSchema
from hdatune.tasks.homes.selection import describe_left_out
from hdatune.tasks.homes.splits import benchmark_task, home_task
from hdatune.tasks.parts import Loaded
from hdatune.tasks.reading import existing_file
from hdatune.tasks.task import Labels, Task
from hdatune.utils.options import as_list
from searchspaces import MethodSpace, home_features

QUESTIONS = 10


class Homes(Kind):
    name, rows_noun, class_noun, classes_noun, prints_classes = "homes", "Minutes", "Activity", "Activities", True
    fitter, is_competitive, fewest_candidates, matches_labels = HomeFitter, False, 2, True

    def built_in_task(self, name: str, options: SearchOptions) -> Task:
        return benchmark_task(name, *find_homes(name, options.data_dir, options.progress), options)

    def own_task(
        self, names: list[str], sources: list[Any], target: Any, options: SearchOptions
    ) -> tuple[Task, list[Any], pd.DataFrame | None]:
        options.refuse("id_column", "group_column", "category", "unlabelled", goes_with="tables, not with homes")
        sources, target = [as_log(each, "source") for each in sources], as_log(target, "target")
        lists = [as_log(each, "activities") for each in as_list(options.activities)]
        home = open_home(target, lists, options.timezone, options)
        homes = [*(open_home(each, None, options.source_timezone, options) for each in sources), home]
        known = [name for each in reversed(homes) for name in each.spans["activity"].unique()]
        answers = None if options.answers is None else self.read_answers(options.answers, home, options, known)
        # A data frame may bring a named zone, in which the model must read later logs too.
        timezone = options.timezone or (None if (home.timezone or "UTC").startswith("UTC") else home.timezone)
        options = options.model_copy(update={"activities": lists, "answers": answers, "timezone": timezone})
        with already_open(dict(zip([*sources, target], homes, strict=True))):
            task = home_task("-".join(names), sources, target, options)
        if answers is not None:
            spelt = spelt_as(answers["activity"], task.splits[-1].problem.labels.classes)
            answers = joined_answers(answers.assign(activity=spelt))
        return task, homes, answers

    def open_target(self, options: SearchOptions) -> Home:
        return open_home(options.target, None, None, options)

    def read_answers(self, data: Any, target: Any, options: SearchOptions, known: Sequence[str]) -> pd.DataFrame:
        times = pd.DatetimeIndex(target.reports()["timestamp"].iloc[[0, -1]])
        answers = answers_at(data, times, options, known)
        # Of those that a run keeps, the user was told when they came.
        if not (data is options.answers and is_stored_home(options.target)):
            warn_of_outside(answers, times)
        return answers

    def with_events(self, target: Any, events: Any, options: SearchOptions) -> Home | None:
        log = as_log(existing_file(Path(events), "log") if isinstance(events, str | os.PathLike) else events, "events")
        later = open_home(log, None, target.timezone, options)
        for fault in later.faults:
            warnings.warn(f"{log}: {fault}.", stacklevel=2)
        joined = target.joined(later)
        if len(joined.events) == len(target.events) and len(joined.spans) == len(target.spans):
            warnings.warn(f"{log} has only events that the run has already, so it changes nothing.", stacklevel=2)
            return None
        last, first = target.events["timestamp"].iloc[-1], later.reports()["timestamp"].iloc[0]
        if first - last > pd.Timedelta(days=1):
            warnings.warn(f"Between {last:%Y-%m-%d %H:%M} and the start of {log}, events are missing.", stacklevel=2)
        return joined

    def questions(self, loaded: Loaded, model: Model, count: int, seed: int) -> pd.DataFrame:
        asked = (
            no_answers(loaded.task.splits[-1].problem.features.slices.starts)
            if loaded.answers is None
            else loaded.answers
        )
        episodes = choose_episodes(loaded.task, model, asked, count, seed)
        return episodes[["start", "end", "guess"]].assign(activity="")

    def details(self, loaded: Loaded, model: Model, seed: int) -> dict[str, Any]:
        episodes = self.questions(loaded, model, QUESTIONS, seed).itertuples()
        return {
            "questions": [{"start": e.start.isoformat(), "end": e.end.isoformat(), "guess": e.guess} for e in episodes]
        }

    def fingerprints(self, task: Task) -> dict[str, str]:
        return home_fingerprints(task)

    def size(self, task: Task) -> Size:
        def shape(minutes: Minutes, labels: Labels) -> tuple[int, int]:
            rows = np.bincount(labels.codes[labels.codes != UNLABELLED]).clip(max=TABLE_ROWS).sum()
            return int(rows), minutes.features(np.arange(1)).shape[1]

        problem, sources = task.splits[-1].problem, [shape(source.minutes, source.labels) for source in task.sources]
        return Size.of(task, shape(problem.features, problem.labels), sources, UNLABELLED_ROWS)

    def adapt_space(self, method: Method, space: MethodSpace, is_default: bool) -> MethodSpace:
        if is_default and not isinstance(method, HomeMethod):
            return MethodSpace({**space.dimensions, **home_features(method.transfers).dimensions})
        return space

    def notes(self, task: Task, finalists: Finalists) -> list[str]:
        model, notes = finalists.winning_model, []
        if task.simulation and task.sources and task.is_validated:
            notes.append("The verdict is on all sources together. With --no-simulation it is on yours alone.")
        if (task.sources or task.simulation) and not isinstance(model, HomePredictor):
            return [
                *notes,
                "Only the method home borrows activities: this model predicts those that the target has shown.",
            ]
        borrowed = [name for name in model.classes if name not in task.splits[-1].problem.labels.classes]
        if borrowed and task.is_labelled:
            notes.append(f"Borrowed from a source, since the target's labels never show them: {listing(borrowed, 20)}.")
        for source in model.sources:
            if not source["weight"]:
                notes.append(f"The source {source['source']} fits too poorly to be used.")
            elif unused := [match["source"] for match in source["activities"] if match["target"] is None]:
                notes.append(
                    f"These activities of {source['source']} match none of the target's, and are never predicted: "
                    f"{listing(unused)}. `hdatune homes map` writes a file in which you can match them."
                )
        return notes

    def describe(self, task: Task, model: Model) -> dict[str, Any]:
        assert isinstance(task.schema, HomeSchema)
        roles = zip(task.schema.sensors, task.schema.roles, strict=True)
        return {
            "left_out_sensors": describe_left_out(task.schema.left_out),
            "sensor_roles": [{"sensor": each["name"], **asdict(role)} for each, role in roles if role != Role()],
            **{"ties": [], "untold": [], "alike": [], "next_sensor": None},
            **getattr(model, "findings", {}),
        }

    def preview(self, task: Task, model: Model, judged: Predictions, seed: int) -> tuple[list[Any], list[Any]]:
        days = suggest_days(task, model)[0]
        return days, timelines(task, model, judged, [each["day"] for each in days])

    def advice(self, label_next: list[dict[str, Any]]) -> str:
        days = ", ".join(each["day"] for each in label_next)
        return (
            "To improve the model, answer the questions that `hdatune ask` writes, and hand them to `hdatune update`. "
            f"The whole days that would teach it most, best first: {days}."
        )
