"""The model that a search chose, fitted again on more data. Nothing is validated, so no score changes."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from joblib import parallel_config
from threadpoolctl import threadpool_limits

from hdatune.config import SearchOptions
from hdatune.errors import SearchError
from hdatune.evaluation.finalists import Finalist, Finalists, averaged
from hdatune.evaluation.learnt import describe_learnt
from hdatune.evaluation.predictions import Predictions
from hdatune.kinds import Kind
from hdatune.models.average import members_of
from hdatune.models.candidate import OK, TRANSFER, Trial
from hdatune.models.heads.delegate import Delegate
from hdatune.models.own.method import OwnMethod
from hdatune.models.predictor import Model
from hdatune.models.registry import METHODS
from hdatune.runs.layout import DETAILS, SIMILARITY_ORIGIN, read_output
from hdatune.tasks.label_similarity import LabelComparer, LabelSimilarity
from hdatune.tasks.parts import Loaded
from hdatune.tasks.task import Task

NO_ROWS = Predictions("none", np.empty(0, dtype=int), *np.empty((2, 0), dtype=object))


def refit(run: Path, result: dict[str, Any], old: Model, kind: Kind, task: Task, options: SearchOptions) -> Finalists:
    """The confidence keeps the calibration that validation gave the ``old`` model."""
    chosen = enumerate(result["members"] or [result])
    trials = [Trial(number, each["role"], each["method"], each["params"], OK) for number, each in chosen]
    own = _own_methods(old)
    methods = [own.get(trial.method) or METHODS[trial.method] for trial in trials if trial.role == TRANSFER]
    is_needed = any(kind.matches_labels or method.compares_labels for method in methods)
    matrices, notes = _similarities(run, task, options) if is_needed else ({}, [])
    problems = [split.problem for split in task.splits]
    simulation = task.simulation and task.simulation.after(old.classes.tolist())
    fitter = kind.fitter(problems, task.sources, task.metric, options.seed, matrices, simulation)
    fitter.own_methods = own
    try:
        # One thread, as in the search: the order of a sum must not depend on the machine's size.
        # Trees are seeded one by one, so two can grow at once.
        with threadpool_limits(1), parallel_config("threading", n_jobs=2):
            models: list[Any] = [fitter.fit(trial, len(problems) - 1) for trial in trials]
    except Exception as error:
        raise SearchError(f"The refit failed, so the run is unchanged. {type(error).__name__}: {error}.") from error
    model: Any = averaged(task, len(problems) - 1, models)
    if model.is_calibrated:
        model = replace(model, temperature=old.temperature)
    finalists = [Finalist(trial, np.empty(0), np.empty(0)) for trial in trials]
    remarks = [*notes, *sorted({remark for each in models for remark in each.remarks})]
    return Finalists(finalists, finalists[0], trials, None, model, [], remarks)


def _own_methods(model: Model) -> dict[str, OwnMethod]:
    """A user's method is refitted by the code that the model holds, so its author's files are not needed."""
    heads = [getattr(each, "head", None) for each in members_of(model)]
    return {head.method: OwnMethod.wrapping(head.method, head.unfitted) for head in heads if isinstance(head, Delegate)}


def _similarities(run: Path, task: Task, options: SearchOptions) -> tuple[dict[str, Any], list[str]]:
    """Pairs that the search compared keep their values. New names are compared offline."""
    file = run / SIMILARITY_ORIGIN
    stored = LabelSimilarity.restore(read_output(file)) if file.exists() else LabelSimilarity({}, {}, [], [])
    sources = {name for source in task.sources for name in source.classes}
    targets = set(task.splits[-1].problem.labels.classes)
    if any(sources <= set(known.index) and targets <= set(known) for known in stored.matrices.values()):
        return stored.matrices, stored.notes
    if (fresh := LabelComparer(options).compare(task)) is None:
        return {}, []
    matrices = {name: stored.matrices.get(name, own).combine_first(own) for name, own in fresh.matrices.items()}
    return matrices, fresh.notes


def describe_refit(
    run: Path, result: dict[str, Any], kind: Kind, loaded: Loaded, final: Finalists, seed: int, update: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the result and the details: the search's scores, and all else of the new model.

    ``update`` has the number of ``answers`` that the search lacked, and what else has ``changed``.
    """
    task, model, count = loaded.task, final.model, update["answers"]
    with threadpool_limits(1):
        label_next, days = kind.preview(task, model, NO_ROWS, seed)
        details = read_output(run / DETAILS) | {"days": days} | kind.details(loaded, model, seed)
    since = " and ".join([f"{count:,} answer{'s' * (count != 1)}"] * bool(count) + update["changed"]) or "an update"
    caveat = f"The scores and the verdict are those of the search, before {since}."
    summary = result.get("update", result)["summary"]
    scored = {each["label"]: each for each in result["per_class"] if each["rows"]}
    unscored = {"precision": None, "recall": None, "f1": None, "rows": 0}
    advice = "`hdatune score` measures the updated model on labels that it has not seen."
    return result | kind.describe(task, final.winning_model) | {
        "summary": f"{caveat} {summary}",
        "per_class": [scored.get(name, {"label": name, **unscored}) for name in sorted({*model.classes, *scored})],
        "borrowed": sorted(set(model.classes) - set(task.splits[-1].problem.labels.classes)),
        "sources": list(final.winning_model.sources),
        "learnt_from": describe_learnt(task),
        "label_next": label_next,
        "notes": [*task.notes, *final.remarks, *kind.notes(task, final), f"{caveat} {advice}"],
        "update": update | {"classes": model.classes.tolist(), "summary": summary},
    }, details
