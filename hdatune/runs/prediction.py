"""A run's predictions for new data, with each class's probability and each row's reasons if those are wanted."""

import warnings
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hdatune.days.timeline import Told, cut_off, end_of, silence_warning
from hdatune.errors import InputError, excerpt
from hdatune.models.predictor import Model
from hdatune.models.reasons import Reasons
from hdatune.runs.surprises import surprises
from hdatune.tasks.homes.answers import answered
from hdatune.tasks.homes.minutes import Minutes
from hdatune.tasks.homes.schema import HomeSchema
from hdatune.tasks.tables.named_columns import NamedColumns
from hdatune.tasks.tables.profile import Profile
from hdatune.tasks.tables.schema import TableRows

PREFIX = "p_"
REASONS, EFFECT_DECIMALS = 3, 3
TOO_OLD = (
    "This run is too old to know how its columns' values are spread. So its reasons compare a row with the columns' "
    "means, or with 0 if it has none, which is rough for a forest, and it cannot notice drift. A new search has both."
)


class Prediction(NamedTuple):
    """A ``table`` of predictions or a timeline. The ``probabilities`` have its index, and no column unless wanted."""

    table: pd.DataFrame
    probabilities: pd.DataFrame

    def joined(self) -> pd.DataFrame:
        """Return the table with a column p_LABEL for each class."""
        if self.probabilities.columns.empty:
            return self.table
        return _beside(self.table, self.probabilities.add_prefix(PREFIX), "probabilities")


def _beside(table: pd.DataFrame, added: pd.DataFrame, noun: str) -> pd.DataFrame:
    if taken := [name for name in added if name in table]:
        raise InputError(f"The {noun} have a column '{excerpt(taken[0])}' of their own. Rename it in the input.")
    return pd.concat([table, added.set_axis(table.index)], axis=1)


def predict_rows(
    model: Model, columns: NamedColumns, profile: Profile | None, rows: TableRows, probabilities: bool, explain: bool
) -> Prediction:
    which = np.arange(len(rows))
    if probabilities:
        labels, confidence, values = model.predict_with_probabilities(rows, which)
    else:
        labels, confidence = model.predict(rows, which)
    for warning in [*surprises(model, columns, profile, rows, labels), *[TOO_OLD] * (explain and profile is None)]:
        warnings.warn(warning, stacklevel=4)
    table = rows.present(labels, confidence)
    if explain:
        table = _beside(table, _reasons(model, columns, profile, rows), "reasons")
    if not probabilities:
        return Prediction(table, pd.DataFrame())
    classes = [rows.label_values.get(name, name) for name in model.classes]
    # A model sorts its classes as text, but numbers belong in their own order, as in scikit-learn's classes_.
    order = sorted(range(len(classes)), key=lambda column: (isinstance(classes[column], str), classes[column]))
    return Prediction(table, pd.DataFrame(values, table.index, classes, copy=False).iloc[:, order])


def _reasons(model: Model, columns: NamedColumns, profile: Profile | None, rows: TableRows) -> pd.DataFrame:
    """Return each row's strongest columns, with their values and effects. Where there is no effect, all are empty."""
    parts = []
    for X, _, effects in Reasons(model, columns, profile).effects(rows, np.arange(len(rows))):
        sizes, strongest = np.abs(effects), np.empty((len(X), min(REASONS, len(columns))), dtype=int)
        for place in range(strongest.shape[1]):  # far quicker than sorting a wide table
            strongest[:, place] = sizes.argmax(axis=1)
            sizes[np.arange(len(X)), strongest[:, place]] = -1
        parts.append((strongest, columns.cells(X, strongest), np.take_along_axis(effects, strongest, axis=1)))
    strongest, cells, effects = map(np.concatenate, zip(*parts, strict=True))
    distinct, places = np.unique(strongest, return_inverse=True)
    names, effects = np.array([*map(columns.name, distinct)], dtype=object)[places], effects.round(EFFECT_DECIMALS)
    fields = {"": names, "_value": cells, "_effect": effects}
    return pd.DataFrame(
        {
            f"reason_{place + 1}{suffix}": pd.Series(values[:, place]).where(effects[:, place] != 0)
            for place in range(strongest.shape[1])
            for suffix, values in fields.items()
        }
    )


def predict_timeline(
    model: Model, schema: HomeSchema, minutes: Minutes, answers: Any, until: str | datetime | None, probabilities: bool
) -> Prediction:
    """The ``answers`` that the run keeps, if any, stand above the model."""
    end = end_of(minutes, until)
    told = Told.by(model, schema, minutes.until(end), probabilities=probabilities)
    if answers is not None:
        told = told.corrected(answered(answers, told.minutes))
    told = told.before(end)
    timeline = cut_off(told.timeline(), end)
    if warning := silence_warning(timeline, told.limit):
        warnings.warn(warning, stacklevel=4)
    return Prediction(timeline, told.span_probabilities(timeline) if probabilities else pd.DataFrame())
