"""A last look at the model that is saved, after a search or an update: what it has seen, reads and gets wrong."""

from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from hdatune.errors import excerpt
from hdatune.methods.domain import UNLABELLED
from hdatune.methods.matrices import is_sparse
from hdatune.metrics import METRIC_NAMES
from hdatune.models.predictor import Model
from hdatune.models.reasons import Reasons
from hdatune.runs.summary import percent, score_basis
from hdatune.runs.surprises import class_counts, dominant_class, far_values, fences_of, usual_spread
from hdatune.tasks.tables.named_columns import NamedColumns
from hdatune.tasks.tables.profile import Profile
from hdatune.tasks.tables.schema import TableRows
from hdatune.tasks.task import Task
from hdatune.utils.foreign_code import MethodError

MOST_LISTED = 20
# The most rows that are predicted, and that are explained. Wide tables give fewer of the latter.
PREDICTED_ROWS, EXPLAINED_ROWS = 2000, 300
# Sparse rows each show few of their columns, so it takes more cells to rank those.
DENSE_CELLS, SPARSE_CELLS = 2**15, 2**22
FEWEST_EXPLAINED, FEWEST_FOR_ONE_CLASS = 20, 10
# A number favours a class only if its effect follows its value so closely.
STEADY_CORRELATION = 0.6


def inspect_model(task: Task, model: Model, result: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any] | None]:
    """Return the result with its ``warnings``, which also lead the notes, and ``columns``; and a table's profile."""
    warnings, notes, profile = _guessing_warnings(result), result["notes"], None
    listed: list[dict[str, Any]] | None = None
    if isinstance(rows := task.rows, TableRows):
        training, columns = task.splits[-1].problem.training, NamedColumns.of(task.schema)
        # One thread, as in the search: the order of a sum must not depend on the machine's size.
        with threadpool_limits(1):
            expected, one_class = _expected_classes(task, model)
            warnings, profile = (
                one_class + warnings,
                Profile.of(rows.features(training), columns, expected, usual_spread),
            )
            notes = [*(f"In the target, {each}" for each in far_values(columns, fences_of(profile), rows)), *notes]
            cells = SPARSE_CELLS if is_sparse(rows.matrix) else DENSE_CELLS
            count = int(np.clip(cells // rows.matrix.shape[1], FEWEST_EXPLAINED, EXPLAINED_ROWS))
            try:
                listed = _columns_that_matter(model, columns, profile, rows, _sample(training, count))
            except MethodError as error:
                notes = [f"The method fails on rows with other values, so its columns are not ranked. {error}", *notes]
    described = None if profile is None else profile.describe()
    return result | {"columns": listed, "warnings": warnings, "notes": warnings + notes}, described


def _sample(rows: np.ndarray, count: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).permutation(rows)[:count])


def _expected_classes(task: Task, model: Model) -> tuple[list[int], list[str]]:
    """Return how many rows each class can expect, and any warning that the model predicts one alone.

    A model may repeat the labels that it learnt, and give one class to all else. So it is tried on the unlabelled rows.
    """
    problem = task.splits[-1].problem
    unlabelled = np.flatnonzero(problem.labels.codes == UNLABELLED)
    tried = unlabelled if len(unlabelled) >= FEWEST_FOR_ONE_CLASS else np.arange(len(task.rows))
    sample = _sample(tried, PREDICTED_ROWS)
    predicted = class_counts(model.predict(task.rows, sample)[0], model.classes)
    labels = [problem.labels] if task.is_labelled else [source.labels for source in filter(None, task.shared)]
    names = np.concatenate([each.classes[each.codes[each.codes != UNLABELLED]] for each in labels])
    labelled = class_counts(names, model.classes)
    if (top := dominant_class(predicted, labelled)) is None:
        return predicted, []
    return labelled, [
        f"The model predicts one class, '{excerpt(model.classes[top])}', for {predicted[top] / len(sample):.0%} of the "
        f"target's {'unlabelled ' * (tried is unlabelled)}rows, though it has {labelled[top] / sum(labelled):.0%} of "
        f"the labels{' in the source' * (not task.is_labelled)}. Do not rely on it to find the other classes. Label "
        f"more rows of those{', or search with --metric macro_f1' * (task.metric == 'accuracy')}."
    ]


def _guessing_warnings(result: dict[str, Any]) -> list[str]:
    if not (guessing := result.get("guessing")) or guessing["is_better"]:
        return []
    basis = score_basis(result)
    subject = "Before its update, the model was" if "update" in result else "The model is"
    how = "always naming the commonest class" if result["metric"] == "accuracy" else "chance"
    scores = (
        f"its {'validation' if basis == 'validation' else 'held-out'} {METRIC_NAMES[result['metric']]} is "
        f"{percent(result[basis])}%, and {how} gives {percent(guessing['score'])}%"
    )
    if guessing["is_better"] is None:
        return [
            f"{subject} perhaps no better than guessing: {scores}, a lead that may be luck. Label more to find out."
        ]
    return [f"{subject} no better than guessing: {scores}. Check the labels, or add more of them."]


def _columns_that_matter(
    model: Model, columns: NamedColumns, profile: Profile, rows: TableRows, sample: np.ndarray
) -> list[dict[str, Any]]:
    """A column's ``share`` is that of the absolute effects. Of two classes, a higher number may steadily favour one."""
    sizes, moments = np.zeros(len(columns)), np.zeros((6, columns.n_numbers))
    for X, predicted, effects in Reasons(model, columns, profile).effects(rows, sample):
        sizes += np.abs(effects).sum(axis=0)
        values = columns.numbers(X)
        x, y = np.nan_to_num(values), (2 * predicted[:, None] - 1) * effects[:, : columns.n_numbers] * ~np.isnan(values)
        moments += [each.sum(axis=0) for each in (~np.isnan(values), x, y, x * x, y * y, x * y)]

    def favoured(column: int) -> str | None:
        if len(model.classes) != 2 or column >= columns.n_numbers:
            return None
        n, x, y, xx, yy, xy = moments[:, column]
        is_steady = (n * xy - x * y) ** 2 > STEADY_CORRELATION**2 * (n * xx - x * x) * (n * yy - y * y) > 0
        return model.classes[int(n * xy > x * y)] if is_steady else None

    shares = (sizes / (sizes.sum() or 1)).round(6)
    return [
        {"column": columns.name(at), "share": float(shares[at]), "higher_favours": favoured(at)}
        for at in np.argsort(-shares, kind="stable")[:MOST_LISTED]
        if shares[at] > 0
    ]
