"""Which episodes of a home to ask about."""

import numpy as np
import pandas as pd

from hdatune.methods.domain import UNLABELLED
from hdatune.models.predictor import Model
from hdatune.tasks.homes.answers import answered
from hdatune.tasks.task import Task


def choose_episodes(task: Task, model: Model, asked: pd.DataFrame, count: int, seed: int) -> pd.DataFrame:
    """Return start, end and guess, best first: predicted episodes of each activity in turn, the most doubted first."""
    problem, minutes = task.splits[-1].problem, task.splits[-1].problem.features
    is_closed = (problem.labels.codes != UNLABELLED) | pd.notna(answered(asked.assign(activity="asked"), minutes))
    for split in task.splits:
        is_closed[split.held_out.rows if split.held_out else []] = True
    guess, confidence = model.predict(minutes, np.arange(len(minutes)))
    episodes = minutes.present(np.where(is_closed, "", guess), confidence).query("activity != ''")
    doubt = (1 - episodes["confidence"]) * np.log1p((episodes["end"] - episodes["start"]).dt.total_seconds() / 60)
    episodes = episodes.loc[doubt.sort_values(ascending=False, kind="stable").index]
    chosen = episodes.iloc[episodes.groupby("activity").cumcount().to_numpy().argsort(kind="stable")[:count]]
    return chosen.rename(columns={"activity": "guess"})[["start", "end", "guess"]].reset_index(drop=True)
