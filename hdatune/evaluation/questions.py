"""Which episodes of a home to ask about."""

import numpy as np
import pandas as pd

from hdatune.days.timeline import Told
from hdatune.methods.domain import UNLABELLED
from hdatune.methods.matrices import softmax
from hdatune.models.home.episodes import bounds_of, with_neighbours
from hdatune.models.predictor import Model
from hdatune.tasks.homes.answers import answered
from hdatune.tasks.homes.minutes import DAY_MINUTES, MINUTE, Minutes
from hdatune.tasks.homes.schema import HomeSchema
from hdatune.tasks.homes.silences import NO_EVIDENCE
from hdatune.tasks.task import Task

# People remember recent days best, so a day's chance halves with every so many, and the oldest are not asked about.
HALF_LIFE_DAYS, LATEST_DAYS = 28, 28
SWITCH_COST = 0.5
LEAST_DOUBT, TEMPERATURE = 0.5, 0.5
# An answer names only what fills most of an episode, so a long one with a trace of an activity is worth less.
PURITY_POWER = 0.3
# A question lies this many minutes from any other, where the log allows, so that each is an occasion of its own.
APART = 15


def choose_episodes(task: Task, model: Model, asked: pd.DataFrame, count: int, seed: int) -> pd.DataFrame:
    """Return start, end and guess of predicted episodes, best first.

    The activities take turns, and one of which the model is less sure has more. For an activity, an episode is drawn
    by how many of that activity's minutes it is expected to hold, whatever it is called now. So the questions also
    find what the model has missed.
    """
    assert isinstance(task.schema, HomeSchema)
    problem, minutes = task.splits[-1].problem, task.splits[-1].problem.features
    is_closed = (problem.labels.codes != UNLABELLED) | pd.notna(answered(asked.assign(activity="asked"), minutes))
    for split in task.splits:
        is_closed[split.held_out.rows if split.held_out else []] = True
    last = np.flatnonzero(~is_closed)[-1] if not is_closed.all() else 0
    rows = np.arange(max(last + 1 - LATEST_DAYS * DAY_MINUTES, 0), last + 1)
    told, scores = Told.by(model, task.schema, minutes, rows), model.own_scores(minutes, rows)
    guess = with_neighbours(scores, SWITCH_COST, look_ahead=True).argmax(axis=1)
    guess[is_closed[rows] | (told.names == NO_EVIDENCE)] = -1
    firsts, stops = bounds_of(guess + len(model.classes) * 2 * (minutes.slices.numbers[rows] - rows))
    expected = np.add.reduceat(softmax(scores / TEMPERATURE), firsts)
    expected *= (expected / (stops - firsts)[:, None]) ** PURITY_POWER
    sureness = np.add.reduceat(softmax(scores), firsts)[np.arange(len(firsts)), guess[firsts]] / (stops - firsts)
    chances = (guess[firsts] >= 0) * 0.5 ** ((len(rows) - stops) / DAY_MINUTES / HALF_LIFE_DAYS)
    chances *= _lived_in(minutes, rows[(firsts + stops) // 2])

    by_class = pd.Series(sureness).groupby(guess[firsts]).mean().reindex(range(len(model.classes)), fill_value=0)
    doubt, turns = LEAST_DOUBT + 1 - by_class.to_numpy(), _turns_taken(asked, model.classes)
    random, chosen = np.random.default_rng([seed, len(asked)]), list[int]()
    while len(chosen) < count and chances.any():
        column = np.argmin((turns + 0.1 * random.random(len(turns))) / doubt)
        weights = (expected[:, column] + 1e-12) * chances
        chosen.append(episode := random.choice(len(weights), p=weights / weights.sum()))
        turns[column] += 1
        chances[(stops > firsts[episode] - APART) & (firsts < stops[episode] + APART)] *= 0.2
        chances[episode] = 0
    starts, firsts, stops = minutes.slices.starts[rows], firsts[chosen], stops[chosen]
    return pd.DataFrame(
        {"start": starts[firsts], "end": starts[stops - 1] + MINUTE, "guess": model.classes[guess[firsts]]}
    )


def _lived_in(minutes: Minutes, rows: np.ndarray) -> np.ndarray:
    """Return how busy the day around each row is, as a share of a busy day. A holiday has little to teach."""
    firings, now = np.unique(np.floor(np.concatenate(minutes.slices.firings()))), minutes.slices.numbers[rows]
    busy = 1 + firings.searchsorted(now + DAY_MINUTES / 2) - firings.searchsorted(now - DAY_MINUTES / 2)
    return np.minimum(busy / np.quantile(busy, 0.75), 1)


def _turns_taken(asked: pd.DataFrame, classes: np.ndarray) -> np.ndarray:
    """An activity that the answers have not yet found is still looked for."""
    return asked["activity"].value_counts().reindex(classes, fill_value=0).to_numpy(dtype=float, copy=True)
