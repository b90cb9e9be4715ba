"""A run's predictions for new data, with each class's probability if that is wanted."""

import warnings
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hdatune.days.timeline import Told, cut_off, end_of, silence_warning
from hdatune.errors import InputError, excerpt
from hdatune.models.predictor import Model
from hdatune.tasks.homes.answers import answered
from hdatune.tasks.homes.minutes import Minutes
from hdatune.tasks.homes.schema import HomeSchema
from hdatune.tasks.task import Rows

PREFIX = "p_"


class Prediction(NamedTuple):
    """A ``table`` of predictions or a timeline. The ``probabilities`` have its index, and no column unless wanted."""

    table: pd.DataFrame
    probabilities: pd.DataFrame

    def joined(self) -> pd.DataFrame:
        """Return the table with a column p_LABEL for each class."""
        if self.probabilities.columns.empty:
            return self.table
        added = self.probabilities.add_prefix(PREFIX)
        if taken := [name for name in added if name in self.table]:
            raise InputError(
                f"The probabilities have a column '{excerpt(taken[0])}' of their own. Rename it in the input."
            )
        return pd.concat([self.table, added], axis=1)


def predict_rows(model: Model, rows: Rows, probabilities: bool) -> Prediction:
    which = np.arange(len(rows))
    if not probabilities:
        return Prediction(rows.present(*model.predict(rows, which)), pd.DataFrame())
    labels, confidence, values = model.predict_with_probabilities(rows, which)
    table, typed = rows.present(labels, confidence), getattr(rows, "label_values", {})
    classes = [typed.get(name, name) for name in model.classes]
    # A model sorts its classes as text, but numbers belong in their own order, as in scikit-learn's classes_.
    order = sorted(range(len(classes)), key=lambda column: (isinstance(classes[column], str), classes[column]))
    return Prediction(table, pd.DataFrame(values, table.index, classes, copy=False).iloc[:, order])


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
