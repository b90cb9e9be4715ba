"""Why a model of a table predicts what it does, in the user's columns. It is plain NumPy, as `predict` uses it."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from hdatune.methods.matrices import Matrix, dense, softmax
from hdatune.models.average import Average, members_of
from hdatune.models.predictor import Model, Predictor
from hdatune.models.reasons.heads import Tracer, tracer_for
from hdatune.models.reasons.replacing import by_replacing
from hdatune.tasks.tables.named_columns import NamedColumns
from hdatune.tasks.tables.profile import Profile
from hdatune.tasks.tables.schema import TableRows

TYPICAL_ROWS = 40
CELLS_AT_ONCE, ROWS_AT_ONCE = 2**21, 4096


class Effects(NamedTuple):
    """For the rows ``X``: the index of each one's ``predicted`` class, and the effect of each column, in ``values``."""

    X: np.ndarray
    predicted: np.ndarray
    values: np.ndarray


class Reasons:
    """A column's effect is what its value adds to the log-odds of a row's predicted class, against typical values.

    To first order, the log-odds of class c are the class scores times a *direction*: 1 for c, and for each other class
    minus its share among the others. Each kind of head traces that product back to its features. An average has the
    mean of its members' effects.
    """

    def __init__(self, model: Model, columns: NamedColumns, profile: Profile | None) -> None:
        self._model, self._columns = model, columns
        members = members_of(model)
        typical = partial(typical_rows, members[0], columns, profile)
        self._members = [(member, self._tracer(member, typical)) for member in members]

    def _tracer(self, member: Any, typical: Any) -> Tracer:
        scale = member.scaler.transform
        if (trace := tracer_for(member.head, scale(typical(TYPICAL_ROWS)))) is None:
            return by_replacing(lambda X: member.scaled_scores(scale(X)), self._columns, typical)
        return lambda X, directions: self._columns.summed(trace(scale(X), directions))

    def effects(self, rows: TableRows, which: np.ndarray) -> Iterator[Effects]:
        """Go through the rows in parts that fit in memory."""
        model, step = self._model, int(np.clip(CELLS_AT_ONCE // rows.matrix.shape[1], 1, ROWS_AT_ONCE))
        for part in np.split(which, range(step, len(which), step)):
            X, scores = dense(rows.features(part)), model.scores(rows, part)
            is_predicted = scores.argmax(axis=1)[:, None] == np.arange(len(model.classes))
            directions = is_predicted - softmax(np.where(is_predicted, -np.inf, scores / model.temperature))
            total = np.zeros((len(part), len(self._columns)))
            for member, trace in self._members:
                own = directions[:, [model.classes.tolist().index(name) for name in member.classes]]
                total += trace(X, own / member.temperature)
            sharpness = len(self._members) * model.temperature if isinstance(model, Average) else 1
            yield Effects(X, scores.argmax(axis=1), total / sharpness)


def typical_rows(model: Any, columns: NamedColumns, profile: Profile | None, count: int) -> Matrix:
    """Make up rows whose columns have the profile's distributions, each by itself.

    Without one there is a single row: the means that the ``model`` is scaled by, or for sparse data, zeros.
    """
    assert isinstance(model, Predictor)
    means = model.scaler.offset if model.scaler.fill is None else model.scaler.fill
    if profile is None or not (profile.numbers or profile.categories):
        return means[None]
    rows, random, edges = np.tile(means, (count, 1)), np.random.default_rng(0), columns.edges
    for at, spread in enumerate(profile.numbers):
        if spread:
            mean, deviation = columns.moments[at] if columns.moments else (0, 1)
            rows[:, at] = (random.permutation(spread.typical(count)) - mean) / deviation
    for at, shares in enumerate(profile.categories, columns.n_numbers):
        codes = np.cumsum(shares).searchsorted((random.permutation(count) + 0.5) / count)
        rows[:, edges[at] : edges[at + 1]] = codes[:, None] == np.arange(len(shares))
    return rows
