"""A home's days as spans of labelled and of predicted activities, so that the report needs no data to draw them."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from hdatune.days.spans import by_day, clock_minutes
from hdatune.days.timeline import Told
from hdatune.evaluation.predictions import Predictions
from hdatune.models.predictor import Model
from hdatune.tasks.homes.schema import HomeSchema
from hdatune.tasks.homes.silences import NO_EVIDENCE
from hdatune.tasks.task import Task

LATEST_DAYS, MOST_LABELLED_DAYS = 28, 60


def timelines(task: Task, model: Model, judged: Predictions, wanted: list[str]) -> list[dict[str, Any]]:
    """Describe the latest days, the labelled ones, and those that are ``wanted``.

    A day that is labelled throughout has predictions only from models that were not shown its labels.
    """
    assert isinstance(task.schema, HomeSchema)
    problem = task.splits[-1].problem
    minutes, days = problem.features, problem.features.slices.days
    truth, unseen_guess = problem.labels.names(np.arange(len(minutes))), np.full(len(minutes), "", dtype=object)
    truth[judged.rows], unseen_guess[judged.rows] = judged.truth, judged.guess
    labelled_days = np.unique(days[pd.notna(truth)])[-MOST_LABELLED_DAYS:]
    chosen = np.concatenate([np.unique(days)[-LATEST_DAYS:], labelled_days, np.array(wanted, dtype=days.dtype)])
    rows = np.flatnonzero(np.isin(days, chosen))
    told = Told.by(model, task.schema, minutes, rows)
    is_open = np.isin(days[rows], days[rows][pd.isna(truth[rows])])
    guess = np.where(is_open | (told.names == NO_EVIDENCE), told.names, unseen_guess[rows])
    labelled, predicted = minutes.spans(rows, truth[rows], told.confidence), replace(told, names=guess).timeline()
    timeline = told.corrected(truth[rows]).timeline()
    described = describe_days(timeline, labelled.dropna(), predicted[predicted["activity"] != ""])
    # Of a gap of months, the days that lie before the latest ones would all look the same.
    latest = {each["day"] for each in described[-LATEST_DAYS:]} | set(chosen.astype(str))
    return [each for each in described if each["day"] in latest]


def describe_days(timeline: pd.DataFrame, labelled: pd.DataFrame, predicted: pd.DataFrame) -> list[dict[str, Any]]:
    """Return each day's part of three timelines. The first is the best that is known, and keeps its exact times.

    The others give, for each activity, the minute of the clock at which each of its spans starts, and its length.
    """
    zone, days = timeline["start"].dt.tz, dict[str, dict[str, Any]]()
    for day, start, end, name in by_day(timeline)[["day", "start", "end", "activity"]].itertuples(index=False):
        empty = {"day": day, "zone": zone and str(zone), "timeline": [], "labelled": {}, "predicted": {}}
        days.setdefault(day, empty)["timeline"].append([start.isoformat(), end.isoformat(), name])
    for strip, spans in (("labelled", labelled), ("predicted", predicted)):
        parts = by_day(spans)
        starts = clock_minutes(parts["start"], parts["day"])
        for day, name, start, length in zip(parts["day"], parts["activity"], starts, parts["minutes"], strict=True):
            days[day][strip].setdefault(name, []).append([round(start), round(length)])
    return list(days.values())
