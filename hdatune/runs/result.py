"""The content of result.json."""

from collections import Counter
from dataclasses import asdict
from typing import Any

import numpy as np

from hdatune.errors import listing
from hdatune.models.candidate import FAILED, SHUFFLED_SOURCE, TARGET_ONLY, TRANSFER, Record
from hdatune.models.finalists import Finalist, Finalists
from hdatune.models.metrics import METRIC_NAMES, score
from hdatune.models.verdict import Gain, compare, verdict
from hdatune.tasks.task import HeldOut, Task

ROLES = (TRANSFER, TARGET_ONLY, SHUFFLED_SOURCE)


def build_result(task: Task, records: list[list[Record]], finalists: list[Finalists], seed: int) -> dict[str, Any]:
    pairs = zip(task.splits, finalists, strict=True)
    tested = [(split, split.held_out, outcome) for split, outcome in pairs if split.held_out is not None]
    parts, outcomes = [part for _, part, _ in tested], [outcome for _, _, outcome in tested]

    def held_out(entrants: list[Finalist | None], metric: str = task.metric) -> float | None:
        """The mean over the parts, if every part has such a finalist."""
        scores = [_score(metric, part, entrant) for part, entrant in zip(parts, entrants, strict=True)]
        return round(float(np.mean(scores)), 12) if scores and None not in scores else None  # type: ignore[arg-type]

    by_role = {role: [outcome.best(role) for outcome in outcomes] for role in ROLES}
    role_scores = {role: held_out(by_role[role]) for role in ROLES}
    gains = {}
    if None not in role_scores.values() and _is_validated(task):
        guesses = {role: [each.guess for each in by_role[role] if each] for role in ROLES}
        gains = {role: compare(task.metric, parts, guesses[TRANSFER], guesses[role], seed) for role in ROLES[1:]}

    winners: list[Finalist | None] = [outcome.chosen for outcome in outcomes]
    test, accuracy = (held_out(winners), held_out(winners, "accuracy")) if task.basis == "test" else (None, None)
    chosen = finalists[-1].chosen.record
    return {
        "task": task.name,
        "method": chosen.method,
        "params": chosen.params,
        "role": chosen.role,
        "members": None,
        "metric": task.metric,
        "validation": chosen.score,
        "test": test,
        "test_error": None if accuracy is None else round(1 - accuracy, 12),
        "outer_split": held_out(winners) if task.basis == "outer_split" else None,
        **role_scores,
        "gain_over": {role: asdict(gain) for role, gain in gains.items()} or None,
        "verdict": verdict(*gains.values()) if gains else "unknown",
        "basis": task.basis if gains else "none",
        "summary": _sentence(task, gains) if gains else _why_unknown(task, records[-1]),
        "best_by_method": [
            {**_describe(each.record), "held_out": held_out([_like(each, outcome) for outcome in outcomes])}
            for each in finalists[-1].all
        ],
        "folds": [
            {
                **_describe(outcome.chosen.record),
                "held_out": _score(task.metric, part, outcome.chosen),
                "error": round(float(np.mean(part.labels != outcome.chosen.guess)), 12),
                **{role: _score(task.metric, part, outcome.best(role)) for role in ROLES},
                "rows": len(part.rows),
                **split.details,
            }
            for split, part, outcome in tested
        ],
        "candidates": dict(Counter(record.role for record in records[-1])),
        "notes": [*task.notes, *_class_notes(task, finalists[-1]), *_failure_notes(records)],
    }


def _is_validated(task: Task) -> bool:
    return any(split.problem.folds for split in task.splits)


def _score(metric: str, part: HeldOut, finalist: Finalist | None) -> float | None:
    return None if finalist is None else score(metric, part.labels, finalist.guess)


def _describe(record: Record) -> dict[str, Any]:
    return {"method": record.method, "role": record.role, "params": record.params, "validation": record.score}


def _like(finalist: Finalist, outcome: Finalists) -> Finalist | None:
    """Return the counterpart of a finalist in another split."""
    role, method = finalist.record.role, finalist.record.method
    if role == SHUFFLED_SOURCE:
        return outcome.best(role)
    return next((each for each in outcome.all if (each.record.role, each.record.method) == (role, method)), None)


def _sentence(task: Task, gains: dict[str, Gain]) -> str:
    def points(gain: Gain) -> str:
        return f"{100 * gain.difference:+.1f} points (95% interval {100 * gain.low:+.1f} to {100 * gain.high:+.1f})"

    alone, shuffled = gains[TARGET_ONLY], gains[SHUFFLED_SOURCE]
    rows = "the test rows" if task.basis == "test" else "rows held out from the whole search"
    measured = (
        f"on {rows}, transfer's {METRIC_NAMES[task.metric]} is {points(alone)} against the best target-only model"
    )
    outcome = verdict(alone, shuffled)
    if outcome == "helped":
        return f"The source helped: {measured}, and {points(shuffled)} against a source with shuffled labels."
    if outcome == "hurt":
        return f"Transfer hurt: {measured}."
    if alone.low > 0:
        return (
            f"The source made no measurable difference: {measured}, but only {points(shuffled)} against a source "
            "with shuffled labels, so the gain may be the method's own."
        )
    return f"The source made no measurable difference: {measured}."


def _why_unknown(task: Task, records: list[Record]) -> str:
    if not task.sources:
        return "No source was given, so this is a target-only model and there is no verdict on transfer."
    if not any(record.role == TRANSFER for record in records):
        return "No transfer method was searched, so whether the source helps is unknown."
    if task.basis == "none" or not _is_validated(task):
        return "Too few target rows are labelled to choose and compare models, so whether the source helped is unknown."
    return "One side of the comparison has no candidate that could be fitted, so whether the source helped is unknown."


def _class_notes(task: Task, finalists: Finalists) -> list[str]:
    notes = []
    problem = task.splits[-1].problem
    if not problem.folds:
        notes.append("The labels allow no validation fold, so the model has its default parameters.")
    if untuned := [number for number, split in enumerate(task.splits[:-1], 1) if not split.problem.folds]:
        notes.append(f"These held-out folds had too few labels for validation, and used defaults: {listing(untuned)}.")
    for source in task.sources if finalists.best(TRANSFER) else []:
        unseen = [name for name in source.classes if name not in problem.labels.classes]
        if len(unseen) == len(source.classes):
            notes.append(
                f"No label of the source ({listing(unseen, 3)}) is spelt as in the target "
                f"({listing(problem.labels.classes, 3)}), so only label similarity, which SCP does not use, ties them."
            )
        elif unseen:
            notes.append(
                f"These classes of the source have no labelled target row and are never predicted: {listing(unseen)}."
            )
    return notes


def _failure_notes(records: list[list[Record]]) -> list[str]:
    failed = [record for split in records for record in split if record.status == FAILED]
    if not failed:
        return []
    first = min(failed, key=lambda record: record.id)
    return [f"Failed candidates: {len(failed)}; candidates.jsonl has the causes. One of {first.method}: {first.error}"]
