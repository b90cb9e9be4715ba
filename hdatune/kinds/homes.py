"""Homes: each minute is an example, and is much like its neighbours."""

from typing import Any

import numpy as np

from hdatune.config import SearchOptions
from hdatune.errors import listing
from hdatune.evaluation.finalists import Finalists
from hdatune.evaluation.next_labels import suggest_days
from hdatune.evaluation.predictions import Predictions
from hdatune.evaluation.timelines import timelines
from hdatune.kinds.base import Kind
from hdatune.methods.domain import UNLABELLED
from hdatune.models.costs import Size
from hdatune.models.fitters.homes import HomeFitter
from hdatune.models.home.predictor import HomePredictor
from hdatune.models.home.sample import TABLE_ROWS, UNLABELLED_ROWS
from hdatune.models.method import HomeMethod, Method
from hdatune.models.predictor import Model
from hdatune.tasks.datasets.catalogue import find_homes
from hdatune.tasks.homes.identity import home_fingerprints
from hdatune.tasks.homes.minutes import Minutes
from hdatune.tasks.homes.schema import HomeSchema
from hdatune.tasks.homes.selection import describe_left_out
from hdatune.tasks.homes.splits import benchmark_task, home_task
from hdatune.tasks.task import Labels, Task
from searchspaces import MethodSpace, home_features


class Homes(Kind):
    name, rows_noun, class_noun, classes_noun, prints_classes = "homes", "Minutes", "Activity", "Activities", True
    fitter, is_competitive, fewest_candidates, matches_labels = HomeFitter, False, 2, True

    def built_in_task(self, name: str, options: SearchOptions) -> Task:
        return benchmark_task(name, *find_homes(name, options.data_dir, options.progress), options)

    def own_task(self, name: str, sources: list[Any], target: Any, options: SearchOptions) -> Task:
        options.refuse("id_column", "category", "unlabelled", goes_with="tables, not with homes")
        return home_task(name, sources, target, options)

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
        if task.sources and not isinstance(model, HomePredictor):
            return ["Only the method home borrows activities: this model predicts those that the target has shown."]
        if borrowed := [name for name in model.classes if name not in task.splits[-1].problem.labels.classes]:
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

    def describe(self, task: Task) -> dict[str, Any]:
        assert isinstance(task.schema, HomeSchema)
        return {"left_out_sensors": describe_left_out(task.schema.left_out)}

    def preview(self, task: Task, model: Model, judged: Predictions, seed: int) -> tuple[list[Any], list[Any]]:
        days, rows, guess = suggest_days(task, model)
        return days, timelines(task, judged, rows, guess)

    def advice(self, label_next: list[dict[str, Any]]) -> str:
        days = ", ".join(each["day"] for each in label_next)
        return f"The days that would teach the model most, best first: {days}. Label one, and search again."
